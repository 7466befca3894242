//! The back of every backend.

use ir_builder::{Observer, PassError, Progress, rewrite_each};
use ir_core::{AluOp, Inst, Shader, Type};
use ir_passes::algebra::Algebra;
use ir_passes::analysis::divergence::{Divergence, mark_uniform};
use ir_passes::opt;
use ir_passes::target::{self, AluSet};

use crate::backend::Options;

/// What a driver selects instructions for.
#[derive(Clone, Debug)]
pub struct InstructionSet {
    alu: AluSet,
    has_intrinsic: fn(&Shader, Inst) -> bool,
    divergence: fn(&Shader, Inst) -> Divergence,
}

impl InstructionSet {
    /// The arithmetic of `alu`, and the intrinsics that `has_intrinsic` accepts.
    pub fn new(alu: AluSet, has_intrinsic: fn(&Shader, Inst) -> bool) -> Self {
        Self {
            alu,
            has_intrinsic,
            divergence: Divergence::of,
        }
    }

    /// This set, with a refinement of [`Divergence::of`] for intrinsics whose indices say more.
    #[must_use]
    pub fn with_divergence(self, divergence: fn(&Shader, Inst) -> Divergence) -> Self {
        Self { divergence, ..self }
    }
}

/// Makes a stage ready for instruction selection: scalar, with only the arithmetic of `set`, only
/// ifs and loops, and uniform values flagged. Anything left that `set` lacks is an error that names
/// it. Locals that earlier lowering made become values. Every handle changes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn finish(
    shader: &mut Shader,
    set: &InstructionSet,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let alu = &set.alu;
    opt::clean_up(shader, &options.optimizer(), observer);
    observer.try_run("lower_to_scalars", shader, |s| {
        target::lower_to_scalars(s, alu)
    })?;
    observer.run("lower_switches", shader, target::lower_switches);
    observer.run("lower_alu", shader, |s| target::lower_alu(s, alu));
    if observer
        .run("algebra", shader, |s| {
            simplify_scalars(s, alu, options.exact)
        })
        .changed()
    {
        observer.run("lower_alu", shader, |s| target::lower_alu(s, alu));
    }
    observer.run("tidy", shader, opt::tidy);
    if observer
        .run("lower_jumps", shader, target::lower_jumps)
        .changed()
    {
        observer.run("remove_dead_code", shader, opt::remove_dead_code);
    }
    shader.sweep();
    observer.run("mark_uniform", shader, |s| mark_uniform(s, set.divergence));
    target::check_legal(shader, alu, set.has_intrinsic)
}

/// Splitting vectors shows constants, such as the 1 of a position, that rules can now use.
fn simplify_scalars(shader: &mut Shader, alu: &AluSet, exact: bool) -> Progress {
    let algebra = Algebra::new(shader, exact);
    let is_legal = |op: AluOp, ty: Type| ty.is_scalar() && alu.has(op, ty.bits());
    rewrite_each(shader, |b, inst| {
        algebra.simplify_lowered(b, inst, &is_legal)
    })
}
