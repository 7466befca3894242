//! The last shared step: from lowered I/O to code that an instruction selector can take.

use ir_builder::{Observer, PassError, Progress, rewrite_each};
use ir_core::{AluOp, Modes, Shader, Type};
use ir_passes::algebra::Algebra;
use ir_passes::analysis::divergence::mark_uniform;
use ir_passes::target::{self, AluSet};
use ir_passes::{opt, variable};

use crate::{InstructionSet, Options};

/// Leaves a stage scalar, with only the arithmetic of `instructions`, only ifs and loops, and uniform
/// values flagged. Anything left that the target lacks is an error that names it. Locals that earlier
/// lowering made become values. Every handle changes.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn finish(
    shader: &mut Shader,
    instructions: &InstructionSet,
    lower_late: &mut dyn FnMut(&mut Shader) -> Result<Progress, PassError>,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<(), PassError> {
    let alu = &instructions.alu;
    let lower_alu = |shader: &mut Shader| target::lower_alu(shader, alu);

    opt::clean_up(shader, &options.optimizer(), observer);
    if let Some(rule) = instructions.access_rule {
        // The lowering of descriptors and of I/O has added accesses since they were last fitted.
        observer.run("fit_accesses", shader, |shader| {
            target::fit_accesses(shader, rule)
        });
    }
    observer.try_run("lower_to_scalars", shader, |shader| {
        target::lower_to_scalars(shader, alu)
    })?;
    observer.run("lower_switches", shader, target::lower_switches);
    observer.run("lower_alu", shader, lower_alu);

    let simplified = observer.run("algebra", shader, |shader| {
        simplify_scalars(shader, alu, options.exact)
    });
    if simplified.changed() {
        observer.run("lower_alu", shader, lower_alu);
    }
    // Unlike `clean_up`, this makes no operation that was not there.
    observer.run("tidy", shader, opt::tidy);

    let shortened = observer.run("shorten_scalars", shader, |shader| {
        target::shorten_scalars(shader, alu, options.exact)
    });
    if shortened.changed() {
        observer.run("tidy", shader, opt::tidy);
    }
    let fused = observer.run("fuse_multiply_add", shader, |shader| {
        target::fuse_multiply_add(shader, alu, options.exact)
    });
    if fused.changed() {
        observer.run("remove_dead_code", shader, opt::remove_dead_code);
    }
    if observer
        .try_run("lower_late", shader, lower_late)?
        .changed()
    {
        observer.run("tidy", shader, opt::tidy);
    }

    let jumps_lowered = observer.run("lower_jumps", shader, target::lower_jumps);
    if jumps_lowered.changed() {
        observer.run("remove_dead_code", shader, opt::remove_dead_code);
    }
    // The layout has taken the place of the declarations.
    variable::remove_dead_variables(shader, Modes::ALL);
    // The driver indexes its own tables by handle, so the handles should be dense.
    shader.sweep();
    observer.run("mark_uniform", shader, |shader| {
        mark_uniform(shader, instructions.divergence)
    });
    instructions.check(shader)
}

/// Splitting vectors shows constants, such as the 1 of a position, that rules can now use.
fn simplify_scalars(shader: &mut Shader, alu: &AluSet, exact: bool) -> Progress {
    let algebra = Algebra::new(shader, exact);
    let is_legal = |op: AluOp, ty: Type| ty.is_scalar() && alu.has(op, ty.bits());
    rewrite_each(shader, |b, inst| {
        algebra.simplify_lowered(b, inst, &is_legal)
    })
}
