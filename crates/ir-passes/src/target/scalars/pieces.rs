//! Values as flat lists of *pieces*, each of which the target can select or pass to a label.
//!
//! A piece is a scalar, a 16-bit pair if the target has those, or one word of a 64-bit scalar if
//! the target cannot select 64 bits at once.

use ir_builder::{Builder, PassError};
use ir_core::{AluOp, Scalar, Shader, Type, Value, Values};

use super::MAX_PARTS;
use crate::analysis::inserts::Inserts;
use crate::target::AluSet;

const TWO_WORDS: Type = Type::vector(Scalar::U32, 2);

/// How a value of some type comes apart, one level down.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Split {
    OnePiece,
    TwoWords,
    Parts(u32),
}

/// What counts as a piece on one target.
#[derive(Clone, Copy)]
pub(super) struct Pieces {
    keeps_pairs: bool,
    keeps_64_bits: bool,
}

impl Pieces {
    pub(super) fn for_target(set: &AluSet) -> Self {
        Self {
            keeps_pairs: set.has_pairs(),
            keeps_64_bits: set.has(AluOp::Select, 64),
        }
    }

    fn split(self, shader: &Shader, ty: Type) -> Split {
        match shader.part_count(ty) {
            Some(2) if self.keeps_pairs && ty.is_vector() && ty.bits() == 16 => Split::OnePiece,
            Some(count) => Split::Parts(count),
            None if ty.bits() == 64 && !self.keeps_64_bits => Split::TwoWords,
            None => Split::OnePiece,
        }
    }

    pub(super) fn is_one_piece(self, shader: &Shader, ty: Type) -> bool {
        self.split(shader, ty) == Split::OnePiece
    }

    /// The types of the pieces of `ty`, in order.
    pub(super) fn types(self, shader: &Shader, ty: Type) -> Result<Vec<Type>, PassError> {
        let mut pending = vec![ty];
        let mut types = Vec::new();
        // The limit is on parts, not pieces, so that it also bounds a walk over empty structs.
        let mut parts_seen = 0u64;
        while let Some(ty) = pending.pop() {
            match self.split(shader, ty) {
                Split::OnePiece => types.push(ty),
                Split::TwoWords => types.extend([Type::U32; 2]),
                Split::Parts(count) => {
                    parts_seen += u64::from(count);
                    PassError::check_limit("parts in one value", parts_seen, MAX_PARTS)?;
                    pending.extend((0..count).rev().map(|index| part_type(shader, ty, index)));
                }
            }
        }
        Ok(types)
    }

    /// The pieces of `value`, in order.
    pub(super) fn take_apart(
        self,
        b: &mut Builder<'_>,
        long_inserts: &Inserts,
        value: Value,
    ) -> Result<Values, PassError> {
        // This checks the size before any code is built.
        self.types(b, b.ty(value))?;
        let mut pending = vec![value];
        let mut pieces = Values::new();
        while let Some(value) = pending.pop() {
            match self.split(b, b.ty(value)) {
                Split::OnePiece => pieces.push(value),
                Split::TwoWords => pending.push(b.bitcast(value, TWO_WORDS)),
                Split::Parts(count) => {
                    for index in (0..count).rev() {
                        pending.push(long_inserts.part(b, value, index));
                    }
                }
            }
        }
        Ok(pieces)
    }

    /// Undoes [`Pieces::take_apart`].
    pub(super) fn assemble(self, b: &mut Builder<'_>, ty: Type, pieces: &[Value]) -> Value {
        self.assemble_next(b, ty, &mut pieces.iter())
    }

    fn assemble_next(
        self,
        b: &mut Builder<'_>,
        ty: Type,
        pieces: &mut std::slice::Iter<'_, Value>,
    ) -> Value {
        match self.split(b, ty) {
            Split::OnePiece => *pieces.next().expect("there is a value for each piece"),
            Split::TwoWords => {
                let words = self.assemble_next(b, TWO_WORDS, pieces);
                b.bitcast(words, ty)
            }
            Split::Parts(count) => {
                let mut parts = Values::new();
                for index in 0..count {
                    parts.push(self.assemble_next(b, part_type(b, ty, index), pieces));
                }
                b.construct(ty, &parts)
            }
        }
    }
}

fn part_type(shader: &Shader, ty: Type, index: u32) -> Type {
    shader
        .part_type(ty, index)
        .expect("the index is below the part count")
}
