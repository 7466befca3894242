//! Scalars inside vectors, so that code can be reasoned about as if it were scalar.
//!
//! A [`Term`] is one lane of one value. Tracing looks through the instructions that only rearrange
//! lanes: given `%v = construct %a, %b` and `%w = shuffle %v, %v, (1, 0)`, lane 0 of `%w` is `%b`. Two
//! scalars that trace to the same term are equal.

use ir_core::{Op, Shader, Type, Value};

/// How many copies one trace looks through, which keeps tracing linear.
const MAX_TRACE: usize = 32;

/// One scalar of a value. A matrix's are counted a column at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Term {
    pub(crate) value: Value,
    pub(crate) lane: u32,
}

/// One lane of one source of an instruction.
pub(crate) struct SourceLane {
    pub(crate) position: usize,
    pub(crate) lane: u32,
}

impl Term {
    /// Component `lane` of `value`, followed back through copies to where it is computed.
    pub(crate) fn trace(shader: &Shader, value: Value, lane: u32) -> Self {
        let mut term = Self { value, lane };
        for _ in 1..MAX_TRACE {
            let Some(origin) = copied_from(shader, term.value, term.lane) else {
                break;
            };
            term = Self {
                value: shader.src(term.value, origin.position),
                lane: origin.lane,
            };
        }
        term
    }

    pub(crate) fn of_scalar(value: Value) -> Self {
        Self { value, lane: 0 }
    }

    /// Whether a trace gave up before it found where this is computed.
    pub(crate) fn is_cut_short(self, shader: &Shader) -> bool {
        copied_from(shader, self.value, self.lane).is_some()
    }
}

/// How many scalars a numeric type has. Any other type counts as one.
pub(crate) fn lane_count(ty: Type) -> u32 {
    if ty.is_numeric() {
        ty.components() * ty.columns()
    } else {
        1
    }
}

/// Whether `value` only rearranges the scalars of numeric values.
#[inline]
pub(crate) fn is_copy(shader: &Shader, value: Value) -> bool {
    match shader.op(value) {
        Op::Extract(_) => shader.ty(shader.src(value, 0)).is_numeric(),
        Op::Construct | Op::Composite | Op::Insert(_) | Op::Shuffle(_) => {
            shader.ty(value).is_numeric()
        }
        _ => false,
    }
}

/// If `value` is a copy, where it has `lane` from. A shuffle may leave a lane undefined.
#[inline]
pub(crate) fn copied_from(shader: &Shader, value: Value, lane: u32) -> Option<SourceLane> {
    if !is_copy(shader, value) {
        return None;
    }
    source_of_copy(shader, value, lane)
}

fn source_of_copy(shader: &Shader, value: Value, lane: u32) -> Option<SourceLane> {
    let size = |value| lane_count(shader.ty(value));
    // Counted through all the sources, one after the other.
    let mut lane = match shader.op(value) {
        Op::Extract(index) => {
            return Some(SourceLane {
                position: 0,
                lane: index * size(value) + lane,
            });
        }
        Op::Insert(index) => {
            let part_size = size(shader.src(value, 1));
            return Some(if lane / part_size == index {
                SourceLane {
                    position: 1,
                    lane: lane % part_size,
                }
            } else {
                SourceLane { position: 0, lane }
            });
        }
        Op::Shuffle(picks) => picks.get(lane)?,
        _ => lane,
    };
    for (position, src) in shader.srcs(value).enumerate() {
        if lane < size(src) {
            return Some(SourceLane { position, lane });
        }
        lane -= size(src);
    }
    None
}
