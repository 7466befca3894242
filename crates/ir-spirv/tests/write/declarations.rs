//! Module-level instructions that Vulkan has rules of its own for.

use spirv::Op;

use crate::written::{Written, compute};

#[test]
fn shared_memory_starts_as_a_null_constant() {
    let written = Written::new(&compute("var shared @sum: f32 = 0.0", "store @sum, 1.0"));
    let shared = written.all(Op::Variable)[1];
    assert_eq!(shared[3], written.only(Op::ConstantNull)[1]);
    assert!(
        !written
            .all(Op::Constant)
            .iter()
            .any(|it| it[0] == written.only(Op::TypeFloat)[0] && it[2] == 0)
    );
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
