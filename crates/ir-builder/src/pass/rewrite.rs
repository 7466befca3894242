//! The walk that most lowering passes share. A pass is a callback that handles one instruction.

use std::convert::Infallible;
use std::ops::{BitOr, BitOrAssign};

use ir_core::intrinsic::Intrinsic;
use ir_core::{Inst, Shader, Value};

use crate::Builder;

/// Whether a pass changed the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Progress {
    /// It did not.
    #[default]
    Unchanged,
    /// It did.
    Changed,
}

impl Progress {
    /// Whether this is [`Progress::Changed`].
    pub fn changed(self) -> bool {
        self == Self::Changed
    }
}

impl From<bool> for Progress {
    fn from(changed: bool) -> Self {
        if changed {
            Self::Changed
        } else {
            Self::Unchanged
        }
    }
}

impl BitOr for Progress {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        (self.changed() || other.changed()).into()
    }
}

impl BitOrAssign for Progress {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// What becomes of the instruction that a callback was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// It stays as it is.
    Keep,
    /// The callback has edited it, or added code around it.
    Changed,
    /// This value replaces it. A scalar or vector of the same size is bitcast to its type.
    Value(Value),
    /// It is removed. Nothing may use its result.
    Remove,
}

/// Calls `lower` for each intrinsic `I`, with a builder just before it.
///
/// The code that `lower` adds is not visited.
pub fn rewrite<I: Intrinsic>(
    shader: &mut Shader,
    mut lower: impl FnMut(&mut Builder<'_>, I) -> Rewrite,
) -> Progress {
    rewrite_each(shader, |b, inst| match b.intrinsic(inst) {
        Some(intrinsic) => lower(b, intrinsic),
        None => Rewrite::Keep,
    })
}

/// [`rewrite`], for a callback that can fail.
pub fn try_rewrite<I: Intrinsic, E>(
    shader: &mut Shader,
    mut lower: impl FnMut(&mut Builder<'_>, I) -> Result<Rewrite, E>,
) -> Result<Progress, E> {
    try_rewrite_each(shader, |b, inst| match b.intrinsic(inst) {
        Some(intrinsic) => lower(b, intrinsic),
        None => Ok(Rewrite::Keep),
    })
}

/// Calls `lower` for each instruction and terminator, in program order, with a builder just before
/// it. `lower` must leave the instruction after it in place.
pub fn rewrite_each(
    shader: &mut Shader,
    mut lower: impl FnMut(&mut Builder<'_>, Inst) -> Rewrite,
) -> Progress {
    let Ok(progress) = try_rewrite_each(shader, |b, inst| Ok::<_, Infallible>(lower(b, inst)));
    progress
}

/// [`rewrite_each`], for a callback that can fail.
pub fn try_rewrite_each<E>(
    shader: &mut Shader,
    mut lower: impl FnMut(&mut Builder<'_>, Inst) -> Result<Rewrite, E>,
) -> Result<Progress, E> {
    let mut progress = Progress::Unchanged;
    for function in shader.functions_to_edit() {
        let mut inst = shader.body_start(function);
        // `next` is taken before the callback runs, so that the walk skips the code that it adds.
        while let Some(next) = shader.next(inst) {
            // The markers that open and close regions are not handed to the callback.
            if shader.op(inst).label().is_none() {
                let mut b = Builder::replacing(shader, inst);
                let outcome = lower(&mut b, inst)?;
                progress |= (outcome != Rewrite::Keep).into();
                match outcome {
                    Rewrite::Keep | Rewrite::Changed => {}
                    Rewrite::Remove => b.remove(inst),
                    Rewrite::Value(value) => {
                        let value = b.bitcast(value, b.ty(inst));
                        b.replace(inst.value(), value);
                    }
                }
            }
            inst = next;
        }
    }
    Ok(progress)
}
