//! What cannot be written is named.

use crate::written::{compute, parse};

fn error(declarations: &str, body: &str) -> String {
    ir_spirv::write(&parse(&compute(declarations, body)))
        .unwrap_err()
        .to_string()
}

#[test]
fn lowered_memory() {
    assert!(error("", "store_shared %x, 0, align=4").contains("`store_shared`"));
}

#[test]
fn lowered_io() {
    let mut shader = parse(&compute("", ""));
    shader.io_form = ir_core::IoForm::Semantic;
    let error = ir_spirv::write(&shader).unwrap_err().to_string();
    assert!(error.contains("raise_io_to_variables"), "{error}");
}

#[test]
fn a_choice_of_pointers_needs_variable_pointers() {
    let body = "%c: bool = ult %x, 9\n %p: ptr<ssbo, u32> = select %c, %in, %out\n store %p, 1";
    assert!(error("", body).contains("cannot choose between pointers"));
    assert!(ir_spirv::write(&parse(&compute("origin capabilities=(1, 4441)", body))).is_ok());
}

#[test]
fn float_arithmetic_on_specialisation_constants() {
    let declarations =
        "spec @A = 1.0 [spec_id=0]\n const @b: f32 = fadd @A, @A\n var private @v: f32 = @b";
    assert!(error(declarations, "").contains("`OpFAdd` from specialisation constants"));
}

#[test]
fn control_flow_that_nests_too_deep() {
    let nest = |depth| {
        format!(
            "%c: bool = ult %x, 9\n{}{}",
            "if %c {\n".repeat(depth),
            "}\n".repeat(depth)
        )
    };
    assert!(ir_spirv::write(&parse(&compute("", &nest(1023)))).is_ok());
    // Only text that a backend could have written may nest deeper.
    let mut deeper = parse(&compute("io driver", &nest(1024)));
    deeper.io_form = ir_core::IoForm::Variables;
    let error = ir_spirv::write(&deeper).unwrap_err().to_string();
    assert!(error.contains("limit of 1023"), "{error}");
}

#[test]
fn an_instruction_of_too_many_words() {
    let body = format!(
        "%a: array<u32, 65536> = construct {}",
        ["%x"; 65536].join(", ")
    );
    assert!(error("", &body).contains("`OpCompositeConstruct` would take more"));
}
