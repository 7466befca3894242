//! Module-level instructions that Vulkan has rules of its own for.

use spirv::Op;

use crate::written::{Written, compute, parse};

#[test]
fn shared_memory_starts_as_a_null_constant() {
    let written = Written::new(&compute("var shared @sum: f32 = 0.0", "store @sum, 1.0"));
    let shared = written.all(Op::Variable)[1];
    assert_eq!(shared[3], written.only(Op::ConstantNull)[1]);
    let float = written.only(Op::TypeFloat)[0];
    let is_float_zero = |constant: &&[u32]| constant[0] == float && constant[2] == 0;
    assert!(!written.all(Op::Constant).iter().any(is_float_zero));
}

#[test]
fn a_value_comes_after_the_pointer_type_that_was_announced_for_it() {
    let written = Written::new(&compute(
        "origin addressing=5348
         struct $Node [block] {
           next: ptr<global, $Node> [offset=0]
         }",
        "%address: u64 = address undef(ptr<global, $Node>)
         %low: u32 = u2u %address
         store %out, %low",
    ));
    let pointer = written.only(Op::TypeForwardPointer)[0];
    assert_eq!(written.only(Op::Undef)[0], pointer);
    ir_spirv::read_words(&written.words).unwrap();
}

#[test]
fn no_access_goes_straight_through_an_undefined_address() {
    let store = "store undef(ptr<global, u32>), %x, align=4";
    let written = Written::new(&compute("origin addressing=5348", store));
    assert_eq!(written.only(Op::Store)[0], written.only(Op::Select)[1]);
}

#[test]
fn before_version_1_4_an_untyped_buffer_is_not_in_the_interface() {
    let listed = |version| {
        let pure = "reads=none, writes=none, traits=can_eliminate|can_reorder";
        let declarations = format!(
            "origin version={version}
             const @pointer: void = opaque \"TypeUntypedPointerKHR\" 4417 (#12), {pure}
             const @heap: opaque<@pointer> = opaque \"UntypedVariableKHR\" 4418 (#12)"
        );
        let written = Written::new(&compute(&declarations, "opaque \"Store\" 62 (@heap, %x)"));
        written.only(Op::EntryPoint)[4..].contains(&written.only(Op::UntypedVariableKHR)[1])
    };
    assert_eq!(["1.3", "1.4"].map(listed), [false, true]);
}

#[test]
fn an_untyped_local_is_initialised_where_it_stood() {
    let pointer = "const @pointer: void = opaque \"TypeUntypedPointerKHR\" 4417 (#7)";
    let with_data_type = |data_type| {
        let local = format!("opaque \"UntypedVariableKHR\" 4418 (#7, {data_type}, 5)");
        compute(
            pointer,
            &format!("store %out, %x\n %local: opaque<@pointer> = {local}"),
        )
    };
    let written = Written::new(&with_data_type("type(u32)"));
    let code = written.code();
    assert!(
        code.starts_with("UntypedVariableKHR") && code.ends_with("Store Store Return"),
        "{code}"
    );
    let &[_, local, _, _] = written.only(Op::UntypedVariableKHR) else {
        panic!("an initialiser")
    };
    assert_eq!(written.all(Op::Store)[1][0], local);
    assert!(ir_spirv::write(&parse(&with_data_type("%x"))).is_err());
}
