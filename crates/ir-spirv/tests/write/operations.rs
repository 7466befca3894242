//! Operations for which SPIR-V has no one instruction, or stricter types.

use pretty_assertions::assert_eq;
use spirv::Op;

use crate::written::{Written, compute};

/// The code for `body`, which does not use `%out`.
pub(crate) fn code(declarations: &str, body: &str) -> String {
    let code = Written::new(&compute(declarations, body)).code();
    code.strip_prefix("AccessChain Load ")
        .unwrap()
        .strip_suffix(" Return")
        .unwrap()
        .to_owned()
}

#[test]
fn a_conversion_is_written_for_the_widths_that_it_has() {
    let wide = "origin capabilities=(1, 11, 22)";
    assert_eq!(
        code(wide, "%a: i64 = u2u %x\n %b: i64 = iabs %a"),
        "UConvert Bitcast ExtInst"
    );
    assert_eq!(code(wide, "%a: i16 = u2u %x"), "Bitcast SConvert");
    assert_eq!(code(wide, "%a: u32 = s2s %x\n %b: i32 = u2u %a"), "Bitcast");
}

#[test]
fn operations_with_no_opcode_are_expanded() {
    assert_eq!(
        code("", "%h: u32 = umul_high %x, 7"),
        "UMulExtended CompositeExtract"
    );
    assert_eq!(
        code("", "%h: i32 = smul_high %x, 7"),
        "Bitcast SMulExtended CompositeExtract"
    );
    assert_eq!(
        code("", "%r: f32 = frcp 3.0\n %s: f32 = fsat %r"),
        "FDiv ExtInst"
    );
    assert_eq!(
        code("", "%m: f32 = fsignificand 3.0"),
        "ExtInst CompositeExtract"
    );
    assert_eq!(
        code("", "%e: u32 = fexponent 3.0"),
        "ExtInst CompositeExtract"
    );
}

#[test]
fn select_takes_one_condition_for_a_composite_only_from_1_4() {
    let vectors = "%c: bool = ult %x, 9\n %v: u32x2 = select %c, u32x2(1, 2), u32x2(3, 4)";
    assert_eq!(code("", vectors), "ULessThan CompositeConstruct Select");
    assert_eq!(code("origin version=1.4", vectors), "ULessThan Select");
    let arrays = "%c: bool = ult %x, 9
        %a: array<u32, 2> = construct %x, 1
        %b: array<u32, 2> = construct 2, %x
        %v: array<u32, 2> = select %c, %a, %b";
    assert!(code("", arrays).ends_with("SelectionMerge BranchConditional | Branch | Phi"));
}

#[test]
fn a_masked_store_leaves_shared_components_alone() {
    let body = "%v: u32x3 = construct %x, %x, %x\n store @v, %v, mask=x_zw";
    assert_eq!(
        code("var private @v: u32x3", body),
        "CompositeConstruct Load VectorShuffle Store"
    );
    assert_eq!(
        code("var shared @v: u32x3", body),
        "CompositeConstruct AccessChain CompositeExtract Store AccessChain CompositeExtract Store"
    );
}

#[test]
fn a_logical_copy_suits_the_types_and_the_version() {
    let twins = "struct $A {\n a: u32\n }\n struct $B {\n b: u32\n }";
    let copy = |to| format!("%a: $A = construct %x\n %b: ${to} = copy_logical %a");
    assert_eq!(code(twins, &copy("A")), "CompositeConstruct");
    assert_eq!(
        code(twins, &copy("B")),
        "CompositeConstruct CompositeExtract CompositeConstruct"
    );
    assert_eq!(
        code(&format!("origin version=1.4\n {twins}"), &copy("B")),
        "CompositeConstruct CopyLogical"
    );
}

#[test]
fn a_local_in_a_loop_is_initialised_each_time() {
    let written = Written::new(&compute(
        "",
        "%once: ptr<function, u32> = local \"once\", 1
         loop ^l {
           %each: ptr<function, u32> = local \"each\", 2
           copy %once, %each
           %c: bool = ult %x, 9
           if %c {
             break ^l
           }
         }",
    ));
    assert!(
        written
            .code()
            .starts_with("Variable Variable AccessChain Load Branch | Store CopyMemory")
    );
    let lengths: Vec<_> = written.all(Op::Variable)[1..]
        .iter()
        .map(|local| local.len())
        .collect();
    assert_eq!(lengths, [4, 3]);
}

#[test]
fn a_conditional_discard_in_a_continue_part_moves_to_the_body() {
    let written = Written::new(
        "shader fragment [origin_upper_left]
         var input @front: bool [builtin=front_facing]
         fn @main() {
           %c: bool = load @front
           loop {
           } continue {
             discard_if %c, kind=kill
           }
         }",
    );
    assert_eq!(
        written.code(),
        "Load Branch | LoopMerge Branch | SelectionMerge BranchConditional | Kill | Branch | Branch | Unreachable"
    );
    assert_eq!(written.only(Op::LoopMerge)[1], written.all(Op::Label)[5][0]);
}

#[test]
fn a_struct_that_points_at_itself_is_announced() {
    let written = Written::new(&compute(
        "origin version=1.5, addressing=5348, capabilities=(1, 5347)
         struct $Node [block] {
           next: ptr<global, $Node> [offset=0]
           value: u32 [offset=8]
         }",
        "%address: u32x2 = construct %x, 0
         %node: ptr<global, $Node> = cast %address
         %value: ptr<global, u32> = member %node, 1
         store %value, %x",
    ));
    assert_eq!(written.count(Op::TypeForwardPointer), 1);
    assert_eq!(
        written.only(Op::Store)[2..],
        [spirv::MemoryAccess::ALIGNED.bits(), 4],
        "an access by address is aligned"
    );
}

#[test]
fn a_long_chain_of_specialisation_expressions_needs_no_stack() {
    let chain: String = (0..20_000)
        .map(|n| format!("const @c{}: u32 = iadd @c{n}, 1\n", n + 1))
        .collect();
    let written = Written::new(&compute(
        &format!("spec @c0 = 1 [spec_id=0]\n{chain}"),
        "store %out, @c20000",
    ));
    assert_eq!(written.count(Op::SpecConstantOp), 20_000);
}
