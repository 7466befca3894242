//! Alias analysis: what a load or a store touches, and whether two of them overlap.
//!
//! Two references are disjoint only for one of these reasons:
//!
//! - They are in kinds of memory that cannot be the same. All device memory counts as one kind,
//!   since an application may bind one buffer as a storage buffer, an address and a texel buffer.
//! - They are in different variables, each of which has memory of its own. In device memory that
//!   takes a `restrict` on one of them.
//! - They are in one variable, and their paths differ in a constant index: `a[i].x` and `a[j].y`.
//! - They are outputs in different slots or components.
//!
//! [`Overlap::Unknown`] is always a safe answer.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use ir_core::intrinsics::Access;
use ir_core::{IoAccess, IoSemantics, Location, Mode, Modes, Op, Shader, Type, Value, Values};

use crate::analysis::globals::overlays_others;

/// The memory that a write to `modes` may change, given what an application can bind twice.
#[inline]
pub(super) fn with_aliases(modes: Modes) -> Modes {
    modes | Modes::DEVICE.when(modes.intersects(Modes::DEVICE))
}

/// What one load or store touches.
#[derive(Clone)]
pub(super) enum MemoryRef {
    Deref(DerefRef),
    Output(OutputRef),
}

/// Memory that is reached through a pointer.
#[derive(Clone)]
pub(super) struct DerefRef {
    /// Where the path starts: a variable, or a pointer that could be anything.
    root: Value,
    /// The member and element derefs from there.
    steps: Values,
    modes: Modes,
    restrict: bool,
}

/// An output in semantic form.
#[derive(Clone)]
pub(super) struct OutputRef {
    access: IoAccess,
    /// The type that is read or written.
    ty: Type,
}

/// How one reference relates to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    Disjoint,
    Same,
    /// The other is a part of this one. Its path starts with the same steps, and goes on.
    Contains {
        common_steps: usize,
    },
    Unknown,
}

impl MemoryRef {
    pub(super) fn deref(shader: &Shader, pointer: Value, access: Access) -> Self {
        let path = shader.deref_path(pointer);
        Self::Deref(DerefRef {
            root: path.root,
            steps: path.steps,
            modes: shader.mode(pointer).map_or(Modes::ALL, Mode::set),
            restrict: access.contains(Access::RESTRICT),
        })
    }

    pub(super) fn output(access: IoAccess, ty: Type) -> Self {
        Self::Output(OutputRef { access, ty })
    }

    #[inline]
    pub(super) fn modes(&self) -> Modes {
        match self {
            Self::Deref(deref) => deref.modes,
            Self::Output(_) => Modes::OUTPUT,
        }
    }

    /// The derefs on its path.
    #[inline]
    pub(super) fn steps(&self) -> &[Value] {
        match self {
            Self::Deref(deref) => &deref.steps,
            Self::Output(_) => &[],
        }
    }

    #[inline]
    pub(super) fn overlap(&self, shader: &Shader, other: &Self) -> Overlap {
        if !with_aliases(self.modes()).intersects(other.modes()) {
            return Overlap::Disjoint;
        }
        match (self, other) {
            (Self::Deref(ours), Self::Deref(theirs)) => ours.overlap(shader, theirs),
            (Self::Output(ours), Self::Output(theirs)) => ours.overlap(shader, theirs),
            _ => Overlap::Unknown,
        }
    }
}

impl DerefRef {
    fn is_in_device_memory(&self) -> bool {
        self.modes.intersects(Modes::DEVICE)
    }

    /// Whether its root is a variable that is not declared to share its memory.
    fn has_own_variable(&self, shader: &Shader) -> bool {
        match shader.op(self.root) {
            Op::Local(_) => true,
            Op::Variable(variable) => !overlays_others(shader, variable),
            _ => false,
        }
    }

    #[inline]
    fn overlap(&self, shader: &Shader, other: &Self) -> Overlap {
        if self.root == other.root {
            return self.overlap_of_paths(shader, other);
        }
        let may_be_bound_twice = self.is_in_device_memory() && !self.restrict && !other.restrict;
        if !may_be_bound_twice && self.has_own_variable(shader) && other.has_own_variable(shader) {
            Overlap::Disjoint
        } else {
            Overlap::Unknown
        }
    }

    /// Compares two paths from one root.
    fn overlap_of_paths(&self, shader: &Shader, other: &Self) -> Overlap {
        // The leading element steps into a buffer variable pick a descriptor. Two descriptors may be
        // bound to the same buffer, at any offsets, so nothing after them tells the paths apart.
        let mut picks_descriptor =
            self.is_in_device_memory() && shader.as_variable(self.root).is_some();
        let mut all_same = true;
        for (&ours, &theirs) in self.steps.iter().zip(&other.steps) {
            picks_descriptor &= shader.op(ours) == Op::Element;
            let same = match (shader.step_index(ours), shader.step_index(theirs)) {
                (Some(our_index), Some(their_index)) if our_index == their_index => true,
                (Some(_), Some(_)) if !picks_descriptor => return Overlap::Disjoint,
                (Some(_), Some(_)) => false,
                // Indices that are only known at run time are equal if they are one value.
                _ => shader.src(ours, 1) == shader.src(theirs, 1),
            };
            if !same && picks_descriptor {
                return Overlap::Unknown;
            }
            // A later step may still differ in a constant, so this goes on.
            all_same &= same;
        }
        match self.steps.len().cmp(&other.steps.len()) {
            Ordering::Equal if all_same => Overlap::Same,
            Ordering::Less if all_same => Overlap::Contains {
                common_steps: self.steps.len(),
            },
            _ => Overlap::Unknown,
        }
    }
}

impl OutputRef {
    fn overlap(&self, shader: &Shader, other: &Self) -> Overlap {
        let in_other_slots = match (self.slots(shader), other.slots(shader)) {
            (Some(ours), Some(theirs)) => {
                ours.end() < theirs.start() || theirs.end() < ours.start()
            }
            _ => false,
        };
        if in_other_slots || self.component_mask() & other.component_mask() == 0 {
            Overlap::Disjoint
        } else if self.is_same(other) {
            Overlap::Same
        } else {
            Overlap::Unknown
        }
    }

    /// The slots that it may touch: one, or with a dynamic offset any of its array.
    fn slots(&self, shader: &Shader) -> Option<RangeInclusive<Location>> {
        let io = self.access.io;
        let offsets = match shader.const_u32(self.access.offset) {
            Some(offset) => offset..=offset,
            None => 0..=u32::from(io.slots).saturating_sub(1),
        };
        let first = io.location.offset_by(*offsets.start())?;
        let last = io.location.offset_by(*offsets.end())?;
        Some(first..=last)
    }

    /// A bit for each 32-bit component that it touches.
    fn component_mask(&self) -> u32 {
        let count = IoSemantics::width(self.ty) * self.ty.components();
        ((1 << count) - 1) << self.access.io.component
    }

    fn is_same(&self, other: &Self) -> bool {
        let mut our_io = self.access.io;
        let mut their_io = other.access.io;
        // Only stores say where transform feedback captures them.
        if !self.access.is_store() || !other.access.is_store() {
            our_io.xfb = None;
            their_io.xfb = None;
        }
        self.access.kind == other.access.kind
            && our_io == their_io
            && self.access.offset == other.access.offset
            && self.ty == other.ty
    }
}
