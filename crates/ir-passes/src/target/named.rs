//! The target passes by name.

use ir_builder::{Pass, PassArgs, PassError, Progress};

use super::*;
use crate::analysis::divergence::{Divergence, mark_uniform};

/// The set that `minimal`, `doubles` and `pairs` describe.
fn alu_set(args: &mut PassArgs<'_>) -> Result<AluSet, PassError> {
    use ir_core::AluOp::{FAdd, FFma, FMul};
    let mut flag = |name| Ok::<_, PassError>(args.optional(name)?.unwrap_or(false));
    let set = if flag("minimal")? {
        AluSet::minimal()
    } else {
        AluSet::common()
    };
    let set = if flag("doubles")? {
        set.with_doubles()
    } else {
        set
    };
    Ok(set.with(
        (Widths::B16 | Widths::PAIR16).when(flag("pairs")?),
        &[FAdd, FMul, FFma],
    ))
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "lower_to_scalars",
        "Splits composite arithmetic and parameters (pairs keeps 16-bit sums and products in twos)",
        |shader, args| lower_to_scalars(shader, &alu_set(args)?),
    ),
    Pass::new(
        "lower_alu",
        "Lowers scalar arithmetic to what most GPUs have (minimal, doubles, pairs)",
        |shader, args| Ok(lower_alu(shader, &alu_set(args)?)),
    ),
    Pass::new("lower_switches", "Turns switches into ifs", |shader, _| {
        Ok(lower_switches(shader))
    }),
    Pass::new(
        "lower_jumps",
        "Leaves only ifs, loops, breaks and continues",
        |shader, _| Ok(lower_jumps(shader)),
    ),
    Pass::new(
        "lower_discard_to_demote",
        "Turns discards into demotions",
        |shader, _| lower_discard_to_demote(shader),
    ),
    Pass::new(
        "lower_system_values",
        "Computes system values from others (lower=vertex_index|global_id|...; all by default)",
        |shader, args| {
            lower_system_values(
                shader,
                args.optional("lower")?.unwrap_or(SystemValueLowering::ALL),
            )
        },
    ),
    Pass::new(
        "lower_subgroups",
        "Fits subgroup operations to a size (size=N, lower=elect|reduce|...; all by default)",
        |shader, args| {
            let lowering = args.optional("lower")?.unwrap_or(SubgroupLowering::ALL);
            lower_subgroups(shader, args.required("size")?, lowering)
        },
    ),
    Pass::new(
        "lower_geometry_counters",
        "Counts each stream's vertices",
        |shader, _| lower_geometry_counters(shader),
    ),
    Pass::new(
        "lower_clip_planes",
        "Writes clip distances for user clip planes (planes=MASK)",
        |shader, args| lower_clip_planes(shader, args.required("planes")?),
    ),
    Pass::new(
        "lower_alpha_test",
        "Discards fragments that fail the alpha test (compare=less, greater_equal, ...)",
        |shader, args| lower_alpha_test(shader, args.required("compare")?),
    ),
    Pass::new(
        "lower_constant_blend",
        "Blends by the constant colour (source=FACTOR, destination=FACTOR, attachment=N, unorm8)",
        |shader, args| {
            let attachment = args.optional("attachment")?.unwrap_or(0);
            let (source, destination) = (args.required("source")?, args.required("destination")?);
            let unorm8 = args.optional("unorm8")?.unwrap_or(false);
            lower_constant_blend(
                shader,
                ConstantBlend {
                    attachment,
                    source,
                    destination,
                    unorm8,
                },
            )
        },
    ),
    Pass::new(
        "mark_uniform",
        "Flags the values that a whole subgroup shares",
        |shader, _| Ok(mark_uniform(shader, Divergence::of)),
    ),
    Pass::new(
        "check_legal",
        "Fails on arithmetic or control flow that most GPUs lack (minimal, doubles, pairs)",
        |shader, args| {
            check_legal(shader, &alu_set(args)?, |_, _| true).map(|()| Progress::Unchanged)
        },
    ),
];
