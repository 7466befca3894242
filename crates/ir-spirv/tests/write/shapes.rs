//! The plain shapes that translators need, and the rules that `spirv-val` does not check.

use pretty_assertions::assert_eq;
use spirv::{Decoration, Op};

use crate::jumps::round_trip;
use crate::operations::code;
use crate::written::{Written, compute};

/// Whether the integer `id` is of a signed type.
fn is_signed(written: &Written, id: u32) -> bool {
    let module = rspirv::dr::load_words(&written.words).unwrap();
    let definition = module
        .all_inst_iter()
        .find(|inst| inst.result_id == Some(id))
        .unwrap();
    let types = written.all(Op::TypeInt);
    let ty = types
        .iter()
        .find(|ty| Some(ty[0]) == definition.result_type);
    let &[_id, _width, signedness] = *ty.unwrap() else {
        panic!("`OpTypeInt` has three operands")
    };
    signedness == 1
}

#[test]
fn operands_and_results_have_the_signedness_of_their_operation() {
    let cases = [
        ("sdiv %x, 3", Op::SDiv, true),
        ("smod %x, 3", Op::SMod, true),
        ("sshr %x, 1i32", Op::ShiftRightArithmetic, true),
        ("udiv %signed, 3i32", Op::UDiv, false),
        ("ushr %signed, 1", Op::ShiftRightLogical, false),
        (
            "ubitfield_extract %signed, 1, 2",
            Op::BitFieldUExtract,
            false,
        ),
    ];
    for (operation, op, wants_signed) in cases {
        for ty in ["u32", "i32"] {
            let written = round_trip(
                "",
                &format!(
                    "%signed: i32 = isub 5i32, %x
                     %result: {ty} = {operation}
                     %bits: u32 = bitcast %result
                     store %out, %bits"
                ),
            );
            for &id in &written.only(op)[1..4] {
                assert_eq!(is_signed(&written, id), wants_signed, "{ty} = {operation}");
            }
        }
    }
}

#[test]
fn comparisons_and_conversions_take_their_own_signedness() {
    assert_eq!(code("", "%less: bool = slt %x, 3"), "Bitcast SLessThan");
    assert_eq!(code("", "%f: f32 = s2f %x"), "Bitcast ConvertSToF");
    assert_eq!(
        code("", "%s: i32 = iabs %x\n %f: f32 = u2f %s"),
        "Bitcast ExtInst Bitcast ConvertUToF"
    );
}

#[test]
fn a_cast_is_shared_and_is_not_undone() {
    let body = "%a: u32 = sshr %x, 1\n %b: u32 = sdiv %a, %x\n %c: bool = slt %b, %a";
    assert_eq!(
        code("", body),
        "Bitcast ShiftRightArithmetic SDiv SLessThan"
    );
}

#[test]
fn a_cast_in_one_arm_does_not_serve_the_other() {
    let written = round_trip(
        "",
        "%r: u32 = if %a {
           %p: u32 = sshr %x, 1
           yield %p
         } else {
           %q: u32 = sshr %x, 2
           yield %q
         }
         store %out, %r",
    );
    assert_eq!(written.count(Op::Bitcast), 4);
}

#[test]
fn an_unsigned_value_is_negated_by_subtraction() {
    assert_eq!(code("", "%n: u32 = ineg %x"), "ISub");
}

#[test]
fn a_relaxed_operation_keeps_its_type_or_is_not_relaxed() {
    let written = Written::new(&compute(
        "",
        "%kept: i32 = iadd %x, 1 [relaxed]\n %changed: u32 = sshr %x, 1 [relaxed]",
    ));
    assert_eq!(written.decorated(Decoration::RelaxedPrecision), [Op::IAdd]);
    assert!(is_signed(&written, written.only(Op::IAdd)[1]));
}

/// A loop over `%i` and `%sum`, whose next values are `%next` and `%more`.
fn summing_loop(step: &str) -> Written {
    round_trip(
        "",
        &format!(
            "%r: u32 = loop ^l (%i: u32 = 0, %sum: u32 = 77) {{
               %done: bool = ugt %i, %n
               if %done {{
                 break ^l, %sum
               }}
             }} continue {{
               {step}
               yield %next, %more
             }}
             store %out, %r"
        ),
    )
}

#[test]
fn a_phi_comes_after_those_whose_next_values_read_it() {
    let written = summing_loop("%next: u32 = iadd %i, 1\n %more: u32 = imul %sum, %i");
    let counter = written.only(Op::IAdd)[2];
    assert_eq!(written.all(Op::Phi)[1][1], counter);
    assert_eq!(written.count(Op::CopyObject), 0);
}

#[test]
fn one_of_two_phis_that_read_each_other_gets_a_copy() {
    let written = summing_loop("%next: u32 = iadd %i, %sum\n %more: u32 = imul %sum, %i");
    let copy = written.only(Op::CopyObject)[1];
    assert!(written.all(Op::Phi)[1].contains(&copy));
}

#[test]
fn a_loop_with_very_many_phis_in_a_ring_keeps_its_values() {
    const COUNT: usize = 70;
    let list = |item: &dyn Fn(usize) -> String| (0..COUNT).map(item).collect::<Vec<_>>().join(", ");
    let params = list(&|at| format!("%p{at}: u32 = {at}"));
    let rotated = list(&|at| format!("%p{}", (at + 1) % COUNT));
    let written = round_trip(
        "",
        &format!(
            "%r: u32 = loop ^l ({params}) {{
               %done: bool = ugt %p0, %x
               if %done {{
                 break ^l, %p66
               }}
             }} continue {{
               yield {rotated}
             }}
             store %out, %r"
        ),
    );
    assert_eq!(written.count(Op::Phi), COUNT);
}

#[test]
fn a_descriptor_is_loaded_in_each_block_that_uses_it() {
    let written = Written::new(&compute(
        "var uniform @t: sampled_image<2d, f32> [set=0, binding=1]",
        "%t: sampled_image<2d, f32> = load @t
         %a: f32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=0.0
         %b: f32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=1.0
         %c: bool = ult %x, 9
         if %c {
           %d: f32x4 = tex_sample_lod %t, f32x2(0.5, 0.5), lod=2.0
         }",
    ));
    let code = written.code().replace("ImageSampleExplicitLod", "Sample");
    assert!(code.contains("Load Load Sample Sample ULessThan"), "{code}");
    assert!(code.contains("| Load Sample Branch"), "{code}");
}

#[test]
fn a_constant_that_a_compiler_would_reject_is_no_constant_expression() {
    let table = "var private @table: array<u32, 4>";
    let access = |index| format!("%at: ptr<private, u32> = element @table, {index}\n store %at, 1");
    let disguised = "Bitcast CopyObject Bitcast";
    assert_eq!(code(table, &access("3")), "AccessChain Store");
    assert_eq!(
        code(table, &access("4")),
        format!("{disguised} AccessChain Store")
    );
    assert_eq!(
        code(table, &access("-1i32")),
        format!("{disguised} AccessChain Store")
    );
    assert_eq!(
        code("", "%q: u32 = udiv %x, 0"),
        format!("{disguised} UDiv")
    );
    assert_eq!(code("", "%q: u32 = ishl %x, 31"), "ShiftLeftLogical");
    assert_eq!(
        code("", "%q: u32 = ishl %x, 32"),
        format!("{disguised} ShiftLeftLogical")
    );
}

#[test]
fn an_infinity_is_made_from_its_bits() {
    let body = "%v: f32x2 = fadd f32x2(1.0, 2.0), f32x2(1.0, f32#7f800000)";
    assert_eq!(code("", body), "Bitcast CompositeConstruct FAdd");
}

#[test]
fn what_must_be_a_constant_is_never_undefined() {
    let written = Written::new(&compute(
        "var uniform @t: sampled_image<2d, f32> [set=0, binding=1]
         const @half: i32x2 = composite 1i32, undef(i32)",
        "%t: sampled_image<2d, f32> = load @t
         %a: f32x4 = tex_gather %t, f32x2(0.5, 0.5), component=0, offset=undef(i32x2)
         %b: f32x4 = tex_gather %t, f32x2(0.5, 0.5), component=0, offset=@half
         %local: ptr<function, u32> = local \"l\", undef(u32)
         store %local, %x",
    ));
    assert_eq!(written.count(Op::ImageGather), 2);
    assert_eq!(written.count(Op::Undef), 0);
}

#[test]
fn a_chain_by_address_into_a_matrix_starts_at_its_struct() {
    let written = Written::new(&compute(
        "origin version=1.5, addressing=5348, capabilities=(1, 5347)
         struct $Node [block] {
           m: f32x2x2 [offset=0, matrix_stride=8, row_major]
         }",
        "%address: u32x2 = construct %x, 0
         %node: ptr<global, $Node> = cast %address
         %m: ptr<global, f32x2x2> = member %node, 0
         %whole: f32x2x2 = load %m
         %column: ptr<global, f32x2> = element %m, 1
         %part: f32x2 = load %column",
    ));
    let chains = written.all(Op::AccessChain);
    assert_eq!(chains[1][2], chains[2][2]);
}

#[test]
fn code_takes_the_workgroup_size_from_its_built_in() {
    let written = Written::new(
        "spec @width = 8 [spec_id=0]
         const @size: u32x3 = construct @width, 1, 1
         var shared @seen: u32
         entry compute \"main\" @main() [local_size(1, 1, 1)] size=@size
         fn @main() {
           store @seen, @width
         }",
    );
    assert_eq!(written.code(), "CompositeExtract Store Return");
    assert_eq!(
        written.only(Op::CompositeExtract)[2],
        written.only(Op::SpecConstantComposite)[1]
    );
}

#[test]
fn a_double_and_its_halves_convert_by_extended_instructions() {
    let body = "%halves: u32x2 = construct %x, %x
                %double: f64 = bitcast %halves
                %back: u32x2 = bitcast %double";
    assert_eq!(code("", body), "CompositeConstruct ExtInst ExtInst");
}

#[test]
fn an_array_that_leaves_its_loop_is_copied() {
    let body = "%pair: array<u32, 2> = loop ^0 (%i: u32 = 0) {
                  %built: array<u32, 2> = construct %i, %x
                  %done: bool = uge %i, 3
                  if %done {
                    break ^0, %built
                  }
                } continue {
                  %next: u32 = iadd %i, 1
                  yield %next
                }
                %first: u32 = extract %pair, 0
                store %out, %first";
    let written = round_trip("", body);
    let copy = written.only(Op::CopyObject);
    assert_eq!(copy[2], written.only(Op::CompositeConstruct)[1]);
    assert_eq!(written.only(Op::CompositeExtract)[2], copy[1]);
}

#[test]
fn a_switch_whose_values_fall_through_has_a_signed_selector() {
    let body = "%result: u32 = switch ^0 %x {
                case 1:
                  fallthrough ^0, 5
                case default (%start: u32 = 7):
                  yield %start
                }
                store %out, %result";
    let written = round_trip("", body);
    assert!(is_signed(&written, written.only(Op::Switch)[0]));
}
