//! The target passes by name, for `--passes` and file tests.

use ir_builder::{Pass, PassArgs, PassError, Progress};
use ir_core::AluOp;
use ir_core::intrinsics::{DotPacking, PackedDot};

use super::{
    AccessRequest, AccessRule, AccessShape, AluSet, ConstantBlend, MemorySpace, SubgroupLowering,
    SystemValueLowering, Widths, check_legal, fit_accesses, fuse_multiply_add, lower_alpha_test,
    lower_alu, lower_clip_planes, lower_constant_blend, lower_discard_to_demote,
    lower_geometry_counters, lower_jumps, lower_packed_dots, lower_subgroups, lower_switches,
    lower_system_values, lower_to_scalars, merge_accesses, narrow_accesses, shorten_scalars,
};
use crate::analysis::divergence::{Divergence, mark_uniform};

/// Whether the switch `name` is given.
fn is_on(args: &mut PassArgs<'_>, name: &'static str) -> Result<bool, PassError> {
    Ok(args.optional(name)?.unwrap_or(false))
}

/// The set that the switches `minimal`, `doubles` and `pairs` describe.
fn alu_set(args: &mut PassArgs<'_>) -> Result<AluSet, PassError> {
    let mut set = if is_on(args, "minimal")? {
        AluSet::minimal()
    } else {
        AluSet::common()
    };
    if is_on(args, "doubles")? {
        set = set.with_doubles();
    }
    if is_on(args, "pairs")? {
        let paired = [AluOp::FAdd, AluOp::FMul, AluOp::FFma];
        set = set.with(Widths::B16 | Widths::PAIR16, &paired);
    }
    Ok(set)
}

/// A power of two of up to 16 bytes, which is aligned to its size.
fn aligned_access(request: AccessRequest) -> AccessShape {
    let bytes = 1 << request.bytes.min(request.align).min(16).ilog2();
    AccessShape::of_bytes(bytes, bytes)
}

/// Up to four whole dwords. Only a store can be shorter.
fn dword_access(request: AccessRequest) -> AccessShape {
    if request.align >= 4 && request.bytes >= 4 {
        AccessShape::new(32, (request.bytes / 4).min(4), 4)
    } else if request.is_store {
        aligned_access(request)
    } else {
        AccessShape::DWORD
    }
}

/// The rule that the switch `dwords` picks.
fn access_rule(args: &mut PassArgs<'_>) -> Result<AccessRule, PassError> {
    Ok(if is_on(args, "dwords")? {
        dword_access
    } else {
        aligned_access
    })
}

pub(crate) const PASSES: &[Pass] = &[
    Pass::new(
        "narrow_accesses",
        "Drops the unused components at either end of explicit loads",
        |shader, _| Ok(narrow_accesses(shader)),
    ),
    Pass::new(
        "merge_accesses",
        "Joins neighbouring loads and stores (dwords as in `fit_accesses`; robust leaves buffers alone)",
        |shader, args| {
            let buffers = [MemorySpace::Ubo, MemorySpace::Ssbo];
            let bounds_checked = if is_on(args, "robust")? {
                &buffers[..]
            } else {
                &[]
            };
            Ok(merge_accesses(shader, access_rule(args)?, bounds_checked))
        },
    ),
    Pass::new(
        "fit_accesses",
        "Splits loads and stores into ones that are aligned to their size (dwords: into whole dwords)",
        |shader, args| Ok(fit_accesses(shader, access_rule(args)?)),
    ),
    Pass::new(
        "lower_packed_dots",
        "Expands `packed_dot` (keep=PACKING leaves that form, unless it saturates)",
        |shader, args| {
            let kept: Option<DotPacking> = args.optional("keep")?;
            let is_kept = |dot: PackedDot| Some(dot.packing) == kept && !dot.saturate;
            Ok(lower_packed_dots(shader, |shader, inst| {
                shader.intrinsic(inst).is_some_and(is_kept)
            }))
        },
    ),
    Pass::new(
        "shorten_scalars",
        "Shortens lowered scalar arithmetic (exact, minimal, doubles, pairs)",
        |shader, args| {
            Ok(shorten_scalars(
                shader,
                &alu_set(args)?,
                is_on(args, "exact")?,
            ))
        },
    ),
    Pass::new(
        "fuse_multiply_add",
        "Fuses products with the sums that use them (exact, minimal, doubles, pairs)",
        |shader, args| {
            Ok(fuse_multiply_add(
                shader,
                &alu_set(args)?,
                is_on(args, "exact")?,
            ))
        },
    ),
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
            let lowering = args.optional("lower")?.unwrap_or(SystemValueLowering::ALL);
            lower_system_values(shader, lowering)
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
            let blend = ConstantBlend {
                attachment: args.optional("attachment")?.unwrap_or(0),
                source: args.required("source")?,
                destination: args.required("destination")?,
                unorm8: is_on(args, "unorm8")?,
            };
            lower_constant_blend(shader, blend)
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
            check_legal(shader, &alu_set(args)?, |_, _| true)?;
            Ok(Progress::Unchanged)
        },
    ),
];
