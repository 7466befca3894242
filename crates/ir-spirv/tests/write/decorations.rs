//! What no execution would show the loss of.

use pretty_assertions::assert_eq;
use spirv::{Decoration, FPFastMathMode as FastMath, ImageOperands, MemoryAccess, Op, Scope};

use crate::written::{Written, compute};

#[test]
fn non_uniform_on_a_sample_reaches_its_chain_image_and_pair_in_another_block() {
    let written = Written::new(&compute(
        "origin version=1.5, capabilities=(1, 5301, 5307)
         var uniform @images: array<image<2d, f32>, 8> [set=0, binding=1]
         var uniform @sampler: sampler [set=0, binding=2]",
        "%at: ptr<uniform, image<2d, f32>> = element @images, %x
         %image: image<2d, f32> = load %at
         %sampler: sampler = load @sampler
         %pair: sampled_image<2d, f32> = combine_sampler %image, %sampler
         %c: bool = ult %x, 9
         if %c {
           %texel: f32x4 = tex_sample_lod %pair, f32x2(0.5, 0.5), lod=0.0 [non_uniform]
         }",
    ));
    assert!(
        written
            .code()
            .contains("| Load Load SampledImage ImageSampleExplicitLod")
    );
    assert_eq!(
        written.decorated(Decoration::NonUniform),
        [
            Op::AccessChain,
            Op::Load,
            Op::SampledImage,
            Op::ImageSampleExplicitLod
        ]
    );
}

#[test]
fn non_uniform_on_a_store_reaches_its_chain() {
    let written = Written::new(&compute(
        "origin version=1.5, capabilities=(1, 5301, 5308)
         var ssbo @many: array<$Data, 8> [set=0, binding=1]",
        "%one: ptr<ssbo, $Data> = element @many, %x
         %word: ptr<ssbo, u32> = member %one, 1
         store %word, %x [non_uniform]",
    ));
    assert_eq!(written.decorated(Decoration::NonUniform), [Op::AccessChain]);
}

#[test]
fn precision_exactness_and_wrapping_stay_on_their_instructions() {
    let written = Written::new(&compute(
        "origin version=1.4",
        "%a: u32 = iadd %x, 1 [no_unsigned_wrap]
         %b: u32 = imul %a, 3 [no_signed_wrap]
         %f: f32 = u2f %b [relaxed]
         %g: f32 = fmul %f, %f [exact]
         %h: f32 = fadd %g, %f [invariant]",
    ));
    assert_eq!(written.decorated(Decoration::NoUnsignedWrap), [Op::IAdd]);
    assert_eq!(written.decorated(Decoration::NoSignedWrap), [Op::IMul]);
    assert_eq!(
        written.decorated(Decoration::RelaxedPrecision),
        [Op::ConvertUToF]
    );
    assert_eq!(written.decorated(Decoration::NoContraction), [Op::FMul]);
}

#[test]
fn a_fast_math_mode_allows_what_the_flags_do_not_forbid() {
    let written = Written::new(&compute(
        "origin capabilities=(1, 6029), extensions=(\"SPV_KHR_float_controls2\")",
        "%f: f32 = u2f %x\n %g: f32 = fmul %f, %f [own_float_mode, keep_nan, no_reassociate]",
    ));
    assert_eq!(written.decorated(Decoration::FPFastMathMode), [Op::FMul]);
    let allowed =
        FastMath::NOT_INF | FastMath::NSZ | FastMath::ALLOW_RECIP | FastMath::ALLOW_CONTRACT;
    assert_eq!(written.all(Op::Decorate).last().unwrap()[2], allowed.bits());
}

#[test]
fn restrictions_without_a_mode_of_their_own_add_to_the_default() {
    let mask = |body| {
        let origin = "origin capabilities=(1, 6029), extensions=(\"SPV_KHR_float_controls2\")";
        let written = Written::new(&compute(origin, body));
        let decorations = written.all(Op::Decorate);
        let mode = decorations
            .iter()
            .find(|operands| operands[1] == Decoration::FPFastMathMode as u32);
        mode.map(|mode| mode[2])
    };
    let all_but_reciprocal = FastMath::all() - FastMath::FAST - FastMath::ALLOW_RECIP;
    assert_eq!(
        mask("%f: f32 = u2f %x [no_reciprocal]"),
        Some(all_but_reciprocal.bits())
    );
    assert_eq!(mask("%f: f32 = u2f %x"), None);
    assert_eq!(
        mask("%y: u32 = iadd %x, 1 [own_float_mode, keep_nan]"),
        None,
        "it has no float"
    );
}

#[test]
fn an_atomic_on_a_parameter_is_non_uniform_only_if_it_says_so() {
    let decorated = |flags: &str| {
        let written = Written::new(&compute(
            &format!(
                "var uniform @image: image<2d, u32, traits=storage, format=r32ui> [set=0, binding=1]
                 fn @bump(image: ptr<uniform, image<2d, u32, traits=storage, format=r32ui>>) {{
                   %image: ptr<uniform, image<2d, u32, traits=storage, format=r32ui>> = load_param
                   %old: u32 = image_atomic %image, u32x2(0, 0), 0, data=1, op=add, scope=device {flags}
                 }}"
            ),
            "call @bump, @image",
        ));
        written
            .all(Op::Decorate)
            .iter()
            .filter(|operands| operands[1] == Decoration::NonUniform as u32)
            .count()
    };
    assert_eq!(decorated(""), 0);
    assert_eq!(
        decorated("[non_uniform]"),
        3,
        "the parameter, the texel pointer and the result"
    );
}

#[test]
fn memory_operands_have_their_alignment_and_scope() {
    let written = Written::new(&compute(
        "origin version=1.5, memory_model=3, capabilities=(1, 5345)",
        "store %out, %x, access=volatile|non_private|make_available, align=4, scope=workgroup",
    ));
    let &[_, _, mask, align, scope] = written.only(Op::Store) else {
        panic!("three more words")
    };
    let expected = MemoryAccess::VOLATILE
        | MemoryAccess::ALIGNED
        | MemoryAccess::MAKE_POINTER_AVAILABLE
        | MemoryAccess::NON_PRIVATE_POINTER;
    assert_eq!(mask, expected.bits());
    assert_eq!(align, 4);
    assert!(
        written
            .all(Op::Constant)
            .iter()
            .any(|constant| constant[1..] == [scope, Scope::Workgroup as u32])
    );
}

#[test]
fn an_offset_is_constant_if_it_can_be() {
    let written = Written::new(&compute(
        "origin capabilities=(1, 25)\n var uniform @t: sampled_image<2d, f32> [set=0, binding=1]",
        "%t: sampled_image<2d, f32> = load @t
         %a: f32x4 = tex_gather %t, f32x2(0.5, 0.5), component=0, offset=u32x2(1, 2)
         %by: u32x2 = construct %x, %x
         %b: f32x4 = tex_gather %t, f32x2(0.5, 0.5), component=0, offset=%by",
    ));
    let masks: Vec<u32> = written
        .all(Op::ImageGather)
        .iter()
        .map(|gather| gather[5])
        .collect();
    assert_eq!(
        masks,
        [
            ImageOperands::CONST_OFFSET.bits(),
            ImageOperands::OFFSET.bits()
        ]
    );
}

#[test]
fn lines_are_written_where_they_change_and_make_no_block() {
    let written = Written::new(&compute(
        "",
        "%a: u32 = iadd %x, 1 at \"a.comp\":3:1
         %c: bool = ult %a, 9 at \"a.comp\":3:1
         if %c {
           store %out, %a at \"a.comp\":4:2
           store %out, %x
         } else {
           yield at \"a.comp\":5:1
         }",
    ));
    assert!(written.code().ends_with(
        "Line IAdd ULessThan SelectionMerge BranchConditional | Line Store NoLine Store Branch | Return"
    ));
    let lines: Vec<_> = written
        .all(Op::Line)
        .iter()
        .map(|line| (line[1], line[2]))
        .collect();
    assert_eq!(lines, [(3, 1), (4, 2)]);
}
