//! Rewriting loads and stores so that their components lie somewhere else.

use ir_builder::Builder;
use ir_core::intrinsics::WriteMask;
use ir_core::{Flags, IoAccess, IoFlags, IoKind, Scalar, Shader, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::{Access, Cell};
use crate::analysis::assemble::{Picks, assemble};
use crate::analysis::term::Term;

/// Where a scalar goes, and in what form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) cell: Cell,
    /// The type that it is bitcast to, to match the rest of its slot.
    pub(crate) cast: Option<Scalar>,
    /// It is no longer interpolated.
    pub(crate) flattened: bool,
}

impl Placement {
    /// In `cell`, and in the form that it has.
    pub(crate) fn at(cell: Cell) -> Self {
        Self {
            cell,
            cast: None,
            flattened: false,
        }
    }

    fn changes_type(self, access: &Access) -> bool {
        self.cast.is_some_and(|scalar| scalar != access.scalar())
    }
}

/// Lanes of an access that end up side by side, and so can be one access again.
struct Run {
    start: Placement,
    lanes: SmallVec<[u32; 4]>,
}

impl Run {
    /// The placement that would extend it, for an access of type `ty`.
    fn next(&self, ty: Type) -> Placement {
        let cell = self.start.cell.lane(ty, self.lanes.len() as u32);
        Placement { cell, ..self.start }
    }
}

/// Replaces `access` by one for each run of its live components. Returns whether it had to.
pub(crate) fn relocate(
    shader: &mut Shader,
    access: &Access,
    place: impl Fn(Cell) -> Placement,
) -> bool {
    let mut runs = SmallVec::<[Run; 2]>::new();
    for lane in access.live.iter() {
        let placement = place(access.cell(lane));
        match runs.last_mut() {
            Some(run) if run.next(access.ty) == placement => run.lanes.push(lane),
            _ => runs.push(Run {
                start: placement,
                lanes: smallvec![lane],
            }),
        }
    }
    // Earlier rewrites may have replaced its sources.
    let old = shader.io_access(access.inst).expect("a semantic access");
    if let [run] = &runs[..]
        && run.lanes.len() as u32 == access.ty.components()
        && !run.start.changes_type(access)
    {
        // It stays whole, so it can be changed in place.
        let new = moved(old, access, run);
        shader.set_io_access(access.inst, new);
        return new != old;
    }
    let mut b = Builder::replacing(shader, access.inst);
    if runs.iter().any(|run| run.start.changes_type(access)) {
        // Every bit of a bitcast value counts.
        let flags = b.use_flags(Flags::NONE);
        b.use_flags(flags.without(Flags::RELAXED));
    }
    let mut loaded: Picks = smallvec![None; access.ty.components() as usize];
    for run in &runs {
        let mut new = moved(old, access, run);
        let run_type = access.ty.with_components(run.lanes.len() as u32);
        let passed_type = run_type.with_scalar(run.start.cast.unwrap_or(access.scalar()));
        if let Some(value) = old.value {
            let part = narrowed(&mut b, run_type, value, &run.lanes);
            new.value = Some(b.bitcast(part, passed_type));
            b.emit_io(Type::VOID, new);
        } else {
            let value = b.emit_io(passed_type, new);
            for (lane, &original) in (0..).zip(&run.lanes) {
                loaded[original as usize] = Some(Term { value, lane });
            }
        }
    }
    if access.is_store() {
        b.remove(access.inst);
    } else {
        let value = assemble(&mut b, access.ty, &loaded);
        b.replace(access.inst.value(), value);
    }
    true
}

/// `lanes` of `value`, taken from where they are computed if that needs no more instructions.
fn narrowed(b: &mut Builder<'_>, ty: Type, value: Value, lanes: &[u32]) -> Value {
    let traced: Picks = lanes
        .iter()
        .map(|&lane| Some(Term::trace(b, value, lane)))
        .collect();
    let sources = || traced.iter().flatten().map(|term| term.value);
    let first = sources().next();
    let are_scalars = sources().all(|source| b.ty(source).is_scalar());
    if are_scalars || sources().all(|source| Some(source) == first) {
        assemble(b, ty, &traced)
    } else {
        b.swizzle(value, lanes.iter().copied())
    }
}

/// `op`, changed to reach only `run`, in its new place.
fn moved(mut op: IoAccess, access: &Access, run: &Run) -> IoAccess {
    let Placement {
        cell, flattened, ..
    } = run.start;
    if cell != access.cell(run.lanes[0]) {
        // Apart from the lower half of its vector, it is a varying in its own right.
        op.io.flags = op.io.flags.without(IoFlags::HIGH_HALF);
    }
    if let Some(xfb) = &mut op.io.xfb {
        let skipped_bytes = run.lanes[0] * access.ty.bits() / 8;
        xfb.offset = xfb.offset.saturating_add(skipped_bytes as u16);
    }
    if run.start.changes_type(access) {
        // Every bit of a bitcast value counts.
        op.io.flags = op.io.flags.without(IoFlags::MEDIUM_PRECISION);
    }
    if flattened && matches!(op.kind, IoKind::Interpolated(_)) {
        op.kind = IoKind::Input;
    }
    op.io.location = cell.location();
    op.io.component = cell.component();
    op.mask = WriteMask::ALL;
    op
}
