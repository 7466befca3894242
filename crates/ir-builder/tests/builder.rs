//! Folding, structured control flow and copying.

use ir_builder::{Builder, Rewrite, fold, rewrite_each};
use ir_core::text::parse;
use ir_core::{Copier, Name, Op, Shader, Type, Values};

/// What `operation` folds to as a `ty`, in a shader that begins with `header`.
fn folded(header: &str, ty: &str, operation: &str) -> String {
    let text = format!(
        "{header}\nfn @f(): {ty} {{\n%r: {ty} = {operation}\nreturn %r\n}}\nfn @main() {{\n}}"
    );
    let mut shader = parse(&text, &[]).unwrap_or_else(|error| panic!("{operation}: {error}"));
    rewrite_each(&mut shader, |b, inst| {
        let op = b.op(inst);
        let ty = b.ty(inst);
        let srcs: Values = b.srcs(inst).collect();
        fold(b, op, ty, &srcs).map_or(Rewrite::Keep, Rewrite::Value)
    });
    shader.validate().unwrap();
    shader
        .to_string()
        .lines()
        .find_map(|line| line.strip_prefix("  return "))
        .unwrap()
        .to_owned()
}

/// What [`folded`] gives if the function still returns its own instruction.
const UNFOLDED: &str = "%0";

#[test]
fn constants_fold_to_the_values_that_the_specification_gives() {
    let cases = [
        ("i32", "smod -7i32, 3i32", "2i32"),
        ("i32", "srem -7i32, 3i32", "-1i32"),
        ("u8", "iadd 200u8, 100u8", "44u8"),
        ("i32", "sbitfield_extract 240, 4, 4", "-1i32"),
        ("u32", "bitfield_insert 4294967295, 0, 8, 16", "4278190335"),
        ("u32", "ubitfield_extract 7, 32, 0", "0"),
        ("i32", "find_smsb -1i32", "-1i32"),
        ("f32", "nmin f32#7fc00000, 2.0", "2.0"),
        ("f32", "fmod -1.0, 3.0", "2.0"),
        ("f16", "f2f_rtz 1e9", "65504.0f16"),
        (
            "f32x3",
            "cross f32x3(1.0, 0.0, 0.0), f32x3(0.0, 1.0, 0.0)",
            "f32x3(0.0, 0.0, 1.0)",
        ),
        (
            "f32x2",
            "mat_times_vec f32x2x2(f32x2(1.0, 2.0), f32x2(3.0, 4.0)), f32x2(1.0, 10.0)",
            "f32x2(31.0, 42.0)",
        ),
        (
            "f32x2x2",
            "inverse f32x2x2(f32x2(1.0, 2.0), f32x2(3.0, 4.0))",
            "f32x2x2(f32x2(-2.0, 1.0), f32x2(1.5, -0.5))",
        ),
        (
            "u32",
            "pack_snorm_4x8 f32x4(-1.0, 0.0, 1.0, 2.0)",
            "2139029633",
        ),
        ("f32x2", "unpack_half_2x16 3221240832", "f32x2(1.0, -2.0)"),
        ("f64", "bitcast u32x2(0, 1072693248)", "1.0f64"),
        ("u16x2", "bitcast 65538", "u16x2(2u16, 1u16)"),
        (
            "u32x2",
            "shuffle u32x2(1, 2), u32x2(3, 4), (3, 0)",
            "u32x2(4, 1)",
        ),
        ("u32x3", "construct u32x2(1, 2), 3", "u32x3(1, 2, 3)"),
        ("u32", "udiv 1, 0", UNFOLDED),
        ("i32", "sdiv -2147483648i32, -1i32", UNFOLDED),
        ("u32", "ishl 1, 32", UNFOLDED),
        ("u32", "f2u -1.0", UNFOLDED),
        ("f32", "fpow -2.0, 2.0", UNFOLDED),
    ];
    for (ty, operation, expected) in cases {
        assert_eq!(folded("", ty, operation), expected, "{operation}");
    }
}

#[test]
fn nothing_folds_that_the_module_could_not_hold_or_would_round_otherwise() {
    assert_eq!(
        folded("origin storage_only=(f16)", "f16", "f2f 1.0"),
        UNFOLDED
    );
    assert_eq!(
        folded(
            "shader compute [rounding_mode_rtz(32)]",
            "f32",
            "fdiv 1.0, 3.0"
        ),
        UNFOLDED
    );
}

#[test]
fn a_fold_does_not_look_through_thousands_of_modes() {
    let sum = |modes| {
        let stage = format!(
            "shader compute [{}]",
            vec!["denorm_preserve(16)"; modes].join(", ")
        );
        folded(&stage, "f32", "fadd 1.0, 2.0")
    };
    assert_eq!([sum(4000), sum(5000)], ["3.0", UNFOLDED]);
}

#[test]
fn built_control_flow_is_valid_and_can_be_copied() {
    let mut shader = Shader::new();
    let main = shader.add_function(Name::NONE);
    let mut b = Builder::at_start(&mut shader, main);
    let count = b.imm_u32(4);
    let total = b.local(Name::NONE, Type::U32);
    b.for_each(count, |b, index| {
        let picked = b.if_tree(index, 0..3, &[Type::U32], &mut |b, at| {
            [b.imm_u32(at * 10)].into()
        });
        b.store(total, picked[0]);
    });
    let last = b.ret(None);
    let first = shader.after(total.inst());
    let end = shader.before(last);
    Copier::within().copy_range(&mut shader, first, end, last);
    shader.validate().unwrap();
    // The loop's exit test and the two choices of the tree, each twice.
    let is_if = |&inst: &_| matches!(shader.op(inst), Op::If(_));
    assert_eq!(shader.all_insts().filter(is_if).count(), 6);
}
