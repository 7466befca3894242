//! Alias analysis: what an access touches, and how two such places relate.

use ir_core::intrinsics::Access;
use ir_core::{IoAccess, IoSemantics, Mode, Modes, Op, Shader, Type, Value, Values};

use crate::analysis::globals::overlays_others;

/// The memory that a write to `modes` may change, given what an application can bind twice.
#[inline]
pub(super) fn with_aliases(modes: Modes) -> Modes {
    modes | Modes::DEVICE.when(modes.intersects(Modes::DEVICE))
}

/// What one load or store touches.
#[derive(Clone)]
pub(super) enum Place {
    Deref {
        root: Value,
        steps: Values,
        modes: Modes,
        restrict: bool,
    },
    /// A semantic output, with the type that is read or written.
    Output(IoAccess, Type),
}

/// How one place lies to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Disjoint,
    Same,
    /// The second is a part of the first, which takes this many of its steps to reach.
    Holds(usize),
    Unknown,
}

impl Place {
    pub(super) fn deref(shader: &Shader, pointer: Value, access: Access) -> Self {
        let path = shader.deref_path(pointer);
        let modes = shader.mode(pointer).map_or(Modes::ALL, Mode::set);
        let restrict = access.contains(Access::RESTRICT);
        Self::Deref {
            root: path.root,
            steps: path.steps,
            modes,
            restrict,
        }
    }

    #[inline]
    pub(super) fn modes(&self) -> Modes {
        match self {
            Self::Deref { modes, .. } => *modes,
            Self::Output(..) => Modes::OUTPUT,
        }
    }

    #[inline]
    pub(super) fn relation(&self, shader: &Shader, other: &Self) -> Relation {
        if !with_aliases(self.modes()).intersects(other.modes()) {
            return Relation::Disjoint;
        }
        match (self, other) {
            (
                Self::Deref {
                    root,
                    steps,
                    modes,
                    restrict,
                },
                Self::Deref {
                    root: other_root,
                    steps: other_steps,
                    restrict: other_restrict,
                    ..
                },
            ) => {
                let device = modes.intersects(Modes::DEVICE);
                if root == other_root {
                    return compare_steps(shader, *root, device, steps, other_steps);
                }
                let separate = [*root, *other_root]
                    .iter()
                    .all(|&root| is_declaration(shader, root))
                    && (!device || *restrict || *other_restrict);
                if separate {
                    Relation::Disjoint
                } else {
                    Relation::Unknown
                }
            }
            (Self::Output(a, a_type), Self::Output(b, b_type)) => {
                compare_outputs(shader, (a, *a_type), (b, *b_type))
            }
            _ => Relation::Unknown,
        }
    }
}

/// Whether `root` declares memory of its own. Shared blocks all start at the same address.
fn is_declaration(shader: &Shader, root: Value) -> bool {
    match shader.op(root) {
        Op::Local(_) => true,
        Op::Variable(variable) => !overlays_others(shader, variable),
        _ => false,
    }
}

fn compare_steps(shader: &Shader, root: Value, device: bool, a: &[Value], b: &[Value]) -> Relation {
    // Two elements of an array of descriptors may be bound to the same buffer, at any offsets.
    let mut picks_descriptor = device && shader.as_variable(root).is_some();
    let mut certain = true;
    for (&ours, &theirs) in a.iter().zip(b) {
        picks_descriptor &= shader.op(ours) == Op::Element;
        let same = match (shader.step_index(ours), shader.step_index(theirs)) {
            (Some(ours), Some(theirs)) if ours != theirs && !picks_descriptor => {
                return Relation::Disjoint;
            }
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => shader.src(ours, 1) == shader.src(theirs, 1),
        };
        if !same && picks_descriptor {
            return Relation::Unknown;
        }
        certain &= same;
    }
    match a.len().cmp(&b.len()) {
        std::cmp::Ordering::Equal if certain => Relation::Same,
        std::cmp::Ordering::Less if certain => Relation::Holds(a.len()),
        _ => Relation::Unknown,
    }
}

fn compare_outputs(shader: &Shader, a: (&IoAccess, Type), b: (&IoAccess, Type)) -> Relation {
    let slots = |it: &IoAccess| {
        let (first, last) = match shader.const_u32(it.offset) {
            Some(offset) => (offset, offset),
            None => (0, u32::from(it.io.slots).saturating_sub(1)),
        };
        it.io
            .location
            .offset_by(first)
            .zip(it.io.location.offset_by(last))
    };
    let lanes = |(it, ty): (&IoAccess, Type)| {
        ((1u32 << (IoSemantics::width(ty) * ty.components())) - 1) << it.io.component
    };
    let apart = slots(a.0)
        .zip(slots(b.0))
        .is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0);
    // Only stores say where they are captured.
    let capture_differs = a.0.value.is_some() && b.0.value.is_some() && a.0.io.xfb != b.0.io.xfb;
    let key = |(it, ty): (&IoAccess, Type)| {
        let mut io = it.io;
        io.xfb = None;
        (it.kind, io, it.offset, ty)
    };
    if apart || lanes(a) & lanes(b) == 0 {
        Relation::Disjoint
    } else if key(a) == key(b) && !capture_differs {
        Relation::Same
    } else {
        Relation::Unknown
    }
}
