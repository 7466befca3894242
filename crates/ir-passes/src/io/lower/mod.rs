//! Turns derefs of input and output variables into semantic loads and stores.
//!
//! Hardware has no variables between stages, only numbered slots, and linking has to move single
//! components. So each access becomes one for every slot that it touches, which names that slot:
//!
//! ```text
//! var output @uv: [f32x2; 3] [location=4]
//! %e = element @uv, %i                       =>    store_output %v, %i, io=generic4|slots3
//! store %e, %v
//! ```
//!
//! A dynamic index of an array or matrix becomes the slot offset. Where no offset can say it (a
//! component, an element of a built-in array, a captured output), it becomes a branch or a select.

mod builtin_types;
mod check;
mod initializers;
mod slot;
mod walk;

use ir_builder::{
    Builder, PassError, Progress, Rewrite, require_io_form, require_stage, try_rewrite_each,
};
use ir_core::intrinsics::{CopyDeref, DerefOp, Load, Store, WriteMask};
use ir_core::{Inst, IoForm, Mode, Op, Shader, Stage, Value};

use self::check::check_stage;
pub(super) use self::check::is_barycentric;
use self::initializers::store_initializers;
use self::walk::lower_access;
use super::extensions::unmodelled_qualifier;
use crate::growth::Growth;

const PASS: &str = "lower_io_semantics";

/// The most slots that one access to all vertices of a variable may reach.
const MAX_SLOTS_IN_ACCESS: u32 = 1 << 14;

/// What is done through a deref.
#[derive(Clone, Copy)]
enum Action {
    Load(SamplePoint),
    Store(Value, WriteMask),
}

/// Where a fragment input is interpolated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum SamplePoint {
    AsDeclared,
    Centroid,
    Sample(Value),
    Offset(Value),
}

impl Action {
    const PLAIN_LOAD: Self = Self::Load(SamplePoint::AsDeclared);

    fn is_load(self) -> bool {
        matches!(self, Self::Load(_))
    }
}

/// Lowers every input and output to semantic I/O, and the other built-in inputs to system values.
///
/// The variables stay declared, as the record of the source's interface. A deref of one that is
/// passed to a function is an error: inline first. So is an input, an output or a system value that
/// the stage cannot have, also in I/O that is already semantic.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_io_semantics(shader: &mut Shader) -> Result<Progress, PassError> {
    if shader.io_form == IoForm::Semantic {
        if let Some(stage) = shader.stage() {
            check_stage(shader, stage)?;
        }
        return Ok(Progress::Unchanged);
    }
    require_io_form(shader, PASS, IoForm::Variables)?;
    let stage = require_stage(shader, PASS)?;
    if let Some(qualifier) = unmodelled_qualifier(shader) {
        let construct = format!("lowering an input that is decorated `{qualifier}`");
        let advice = "use `opt` or `link`, which leave it alone";
        return Err(PassError::unsupported(construct, advice));
    }
    store_initializers(shader, stage)?;
    let growth = Growth::from(shader);
    let mut derefs = Vec::new();
    try_rewrite_each(shader, |b, inst| {
        if !b.srcs(inst).any(|src| is_io_pointer(b, src)) {
            return Ok(Rewrite::Keep);
        }
        // A deref stays until the end, since its users find their paths through it.
        if b.deref_parent(inst.value()).is_some() {
            derefs.push(inst);
            return Ok(Rewrite::Keep);
        }
        growth.check(b)?;
        let loaded = lower_user(b, stage, inst)?;
        Ok(loaded.map_or(Rewrite::Remove, Rewrite::Value))
    })?;
    for deref in derefs {
        shader.remove(deref);
    }
    shader.io_form = IoForm::Semantic;
    check_stage(shader, stage)?;
    Ok(Progress::Changed)
}

fn is_io_pointer(shader: &Shader, value: Value) -> bool {
    matches!(shader.mode(value), Some(Mode::Input | Mode::Output))
}

/// Lowers an instruction that uses a deref of an input or output, and returns what it loads.
fn lower_user(b: &mut Builder<'_>, stage: Stage, inst: Inst) -> Result<Option<Value>, PassError> {
    let (pointer, action) = match b.intrinsic_of(inst) {
        Some(DerefOp::Load(load)) => (load.pointer, Action::PLAIN_LOAD),
        Some(DerefOp::InterpAtCentroid(load)) => {
            (load.pointer, Action::Load(SamplePoint::Centroid))
        }
        Some(DerefOp::InterpAtSample(load)) => {
            (load.pointer, Action::Load(SamplePoint::Sample(load.sample)))
        }
        Some(DerefOp::InterpAtOffset(load)) => {
            (load.pointer, Action::Load(SamplePoint::Offset(load.offset)))
        }
        Some(DerefOp::Store(store)) if !is_io_pointer(b, store.value) => {
            (store.pointer, Action::Store(store.value, store.mask))
        }
        Some(DerefOp::CopyDeref(copy)) => {
            lower_copy(b, stage, copy)?;
            return Ok(None);
        }
        None if matches!(b.op(inst), Op::Call(_)) => return Err(not_inlined()),
        _ => {
            let construct = format!("`{}` on an input or output", b.op_name(inst));
            return Err(PassError::unsupported(construct, "use it on a local copy"));
        }
    };
    lower_access(b, stage, pointer, action)
}

/// A copy becomes a load and a store. One of them may be of other memory.
fn lower_copy(b: &mut Builder<'_>, stage: Stage, copy: CopyDeref) -> Result<(), PassError> {
    let value = if is_io_pointer(b, copy.source) {
        lower_access(b, stage, copy.source, Action::PLAIN_LOAD)?.expect("a load has a value")
    } else {
        let ty = b
            .pointee(copy.source)
            .expect("a copy reads through a pointer");
        let mut load = Load::plain(copy.source);
        load.access = copy.source_access;
        b.emit(ty, load)
    };
    if is_io_pointer(b, copy.target) {
        lower_access(b, stage, copy.target, Action::Store(value, WriteMask::ALL))?;
    } else {
        let mut store = Store::plain(copy.target, value);
        store.access = copy.access;
        b.effect(store);
    }
    Ok(())
}

fn not_inlined() -> PassError {
    let needs = "inputs and outputs that no function is passed";
    PassError::not_ready(PASS, needs, "inline_all")
}
