//! Gives each integer operand the signedness that its instruction expects.
//!
//! In the IR, as in SPIR-V, the operation says whether it is signed, and the types need not agree.
//! naga goes by the types: to it, `OpShiftRightLogical` on a signed value is an arithmetic shift.
//!
//! So an integer is written in the signedness that suits the instruction which computes it. A user
//! that needs the other one gets an `OpBitcast`, which later users in the same region share:
//!
//! ```text
//!                                %u = OpBitcast %uint %x
//! %r: i32 = ushr %x, 4     =>    %r = OpShiftRightLogical %uint %u %4
//! store @out, %r                 %s = OpBitcast %int %r
//!                                OpStore %out %s
//! ```
//!
//! A bitcast keeps the bits, so a consumer that goes by the operation computes what it did before.

use ir_core::{AluOp, Flags, Label, Op, Scalar, Signature, Table, Type, Value};
use spirv::Op as Spv;

use crate::write::Writer;
use crate::write::code::Outcome;
use crate::write::words::{Id, Operands};

/// What has been written for integers, besides their ids in their own types.
#[derive(Default)]
pub(in crate::write) struct Signs {
    /// For a value, its id in the other signedness, where that needs no cast.
    opposite: Table<Value, Id>,
    /// For a value, the latest cast to the signedness that it lacks, and the region that holds it.
    casts: Table<Value, Option<Cast>>,
}

#[derive(Clone, Copy)]
struct Cast {
    id: Id,
    region: Label,
}

/// An id, and the type that it was written with.
#[derive(Clone, Copy)]
pub(in crate::write) struct TypedId {
    pub(in crate::write) id: Id,
    pub(in crate::write) ty: Type,
}

/// The signedness that an instruction wants.
#[derive(Clone, Copy)]
enum Sign {
    Signed,
    Unsigned,
    /// Either, as long as the operands and the result agree.
    Either,
}

/// `ty` with this signedness, if it is made of integers.
fn with_sign(ty: Type, is_signed: bool) -> Type {
    match Scalar::int(ty.bits(), is_signed) {
        Some(scalar) if ty.is_int() => ty.with_scalar(scalar),
        _ => ty,
    }
}

pub(in crate::write) fn unsigned(ty: Type) -> Type {
    with_sign(ty, false)
}

pub(in crate::write) fn signed(ty: Type) -> Type {
    with_sign(ty, true)
}

fn is_signed(ty: Type) -> bool {
    ty.scalar().is_some_and(Scalar::is_signed)
}

fn opposite(ty: Type) -> Type {
    with_sign(ty, !is_signed(ty))
}

/// What `op` wants of its integer result and of its values. Counts and offsets may have any sign.
fn expected_sign(op: AluOp) -> Sign {
    use AluOp::*;
    match op {
        INeg | IAbs | ISign | SDiv | SRem | SMod | SMin | SMax | SClamp | SShr
        | SBitfieldExtract | SLt | SLe | SGt | SGe | F2S | S2F | S2S | FindSMsb | FLdexp => {
            Sign::Signed
        }
        UDiv | UMod | UMin | UMax | UClamp | UShr | UBitfieldExtract | ULt | ULe | UGt | UGe
        | F2U | U2F | U2U | FindUMsb => Sign::Unsigned,
        _ if matches!(op.signature(), Signature::Pack(_) | Signature::Unpack(_)) => Sign::Unsigned,
        _ => Sign::Either,
    }
}

/// How many of the sources of `op` are values. The others are counts and offsets.
fn value_sources(op: AluOp) -> usize {
    match op.signature() {
        Signature::Shift => 1,
        Signature::Bitfield => op.arity() - 2,
        _ => op.arity(),
    }
}

impl Writer<'_> {
    /// The id that `value` has already, in either signedness. This writes nothing.
    pub(in crate::write) fn written_id(&self, value: Value) -> Option<Id> {
        let ids = [self.values[value], self.signs.opposite[value]];
        ids.into_iter().find(|&id| id != 0)
    }

    /// Writes `op`, some of whose sources or whose result are integers, in the signedness that it
    /// expects.
    pub(in crate::write) fn with_expected_sign(&mut self, value: Value, op: AluOp) -> TypedId {
        if let Some(result) = self.with_own_sign(value, op) {
            return result;
        }
        let shader = self.shader;
        let wants_signed = match expected_sign(op) {
            Sign::Signed => true,
            Sign::Unsigned => false,
            Sign::Either => self.cheaper_sign_is_signed(value, op),
        };
        // A type that is only for storage cannot be cast.
        let adjusted = |ty: Type| match shader.origin.can_compute(ty) {
            true => with_sign(ty, wants_signed),
            false => ty,
        };
        let mut operands = Operands::new();
        for (position, src) in shader.srcs(value).enumerate() {
            let TypedId { id, ty } = if position < value_sources(op) {
                let ty = adjusted(shader.ty(src));
                let id = self.value_as(src, ty);
                TypedId { id, ty }
            } else {
                self.value_of_either_sign(src)
            };
            let is_rejected = self.is_rejected_operand(op, position, src, shader.ty(value));
            operands.push(if is_rejected {
                self.disguise(id, ty)
            } else {
                id
            });
        }
        let ty = adjusted(shader.ty(value));
        let type_id = self.ty(ty);
        let id = self.direct(op, type_id, &operands);
        TypedId { id, ty }
    }

    /// The common case of [`Writer::with_expected_sign`]: two operands that are written already, in
    /// one type that suits `op` and its result.
    #[inline]
    fn with_own_sign(&mut self, value: Value, op: AluOp) -> Option<TypedId> {
        let shader = self.shader;
        if op.arity() != 2 {
            return None;
        }
        let left = shader.src(value, 0);
        let right = shader.src(value, 1);
        let operand_type = shader.ty(left);
        let ty = shader.ty(value);
        let suits_op = match expected_sign(op) {
            Sign::Signed => is_signed(operand_type),
            Sign::Unsigned => !is_signed(operand_type),
            Sign::Either => true,
        };
        let operands = [self.values[left], self.values[right]];
        let needs_no_cast = suits_op
            && shader.ty(right) == operand_type
            && (ty == operand_type || ty.is_bool())
            && !operands.contains(&0);
        if !needs_no_cast || self.is_rejected_operand(op, 1, right, ty) {
            return None;
        }
        let type_id = self.ty(ty);
        let id = self.direct(op, type_id, &operands);
        Some(TypedId { id, ty })
    }

    /// For an operation that takes either signedness, whether signed needs fewer casts.
    fn cheaper_sign_is_signed(&self, value: Value, op: AluOp) -> bool {
        let shader = self.shader;
        // A tie goes to the type of the result, or for a comparison to that of its first source.
        let own = if shader.ty(value).is_int() {
            value
        } else {
            shader.src(value, 0)
        };
        let own_is_signed = is_signed(shader.ty(own));
        // A relaxed result is extended to 32 bits as its type says.
        if shader.flags(value).contains(Flags::RELAXED) {
            return own_is_signed;
        }
        let casts_for = |wants_signed: bool| {
            let values = shader.srcs(value).take(value_sources(op));
            values
                .filter(|&src| self.needs_cast(src, wants_signed))
                .count()
        };
        let own_casts = casts_for(own_is_signed);
        if own_casts > 0 && casts_for(!own_is_signed) < own_casts {
            !own_is_signed
        } else {
            own_is_signed
        }
    }

    /// Whether using `value` with this signedness would take a new `OpBitcast`.
    fn needs_cast(&self, value: Value, wants_signed: bool) -> bool {
        let value = self.flow.resolve(value);
        let is_written = if is_signed(self.shader.ty(value)) == wants_signed {
            // A value with neither id is written in its own type when it is first used.
            self.values[value] != 0 || self.signs.opposite[value] == 0
        } else {
            self.signs.opposite[value] != 0
        };
        !is_written && !self.shader.is_constant(value) && self.cast_in_scope(value).is_none()
    }

    fn cast_in_scope(&self, value: Value) -> Option<Id> {
        let Cast { id, region } = self.signs.casts[value]?;
        self.cursor.is_open(region).then_some(id)
    }

    /// The outcome for `value`, which `id` computes as a `ty` of either signedness.
    pub(in crate::write) fn result_from(&mut self, value: Value, id: Id, ty: Type) -> Outcome {
        let own = self.shader.ty(value);
        if ty == own {
            return Outcome::New(id);
        }
        if self.at_module_level {
            return Outcome::New(self.reinterpret(id, ty, own));
        }
        self.signs.opposite[value] = id;
        // Relaxed, it would be extended by the wrong sign.
        self.decorate_result(value, id, self.shader.flags(value).without(Flags::RELAXED));
        self.inherit_non_uniform(id, value);
        Outcome::Done
    }

    /// The outcome for `value`, which has the bits of its source and the same width.
    pub(in crate::write) fn same_bits(&mut self, value: Value) -> Outcome {
        let source = self.flow.resolve(self.shader.src(value, 0));
        let from = self.shader.ty(source);
        let to = self.shader.ty(value);
        let id = self.value_as(source, to);
        if from.is_int() && to.is_int() {
            if from != to && !self.shader.is_global(source) {
                self.signs.opposite[value] = self.values[source];
            }
            Outcome::Same(id)
        } else if from == to || self.shader.is_global(source) {
            Outcome::Same(id)
        } else {
            Outcome::New(id)
        }
    }

    /// The id of `value` in its own type, if it was computed in the other signedness.
    pub(in crate::write) fn cast_back(&mut self, value: Value) -> Option<Id> {
        let id = Some(self.signs.opposite[value]).filter(|&id| id != 0)?;
        Some(self.shared_cast(value, id, self.shader.ty(value)))
    }

    /// An id for the integer `value` that needs no cast, and its type.
    pub(in crate::write) fn value_of_either_sign(&mut self, value: Value) -> TypedId {
        let value = self.flow.resolve(value);
        let ty = self.shader.ty(value);
        match self.signs.opposite[value] {
            id if id != 0 && self.values[value] == 0 => TypedId {
                id,
                ty: opposite(ty),
            },
            _ => TypedId {
                id: self.value(value),
                ty,
            },
        }
    }

    /// The bits of `value` as a `ty` of the same shape.
    pub(in crate::write) fn value_as(&mut self, value: Value, ty: Type) -> Id {
        let from = self.shader.ty(value);
        if from == ty {
            return self.value(value);
        }
        let value = self.flow.resolve(value);
        if !from.is_int() || !ty.is_int() {
            let id = if from.is_int() {
                self.value_of_either_sign(value).id
            } else {
                self.value(value)
            };
            return self.reinterpret(id, from, ty);
        }
        if self.shader.is_constant(value) || self.shader.op(value) == Op::Undef {
            return self.constant_as(value, ty);
        }
        if self.signs.opposite[value] != 0 {
            return self.signs.opposite[value];
        }
        let id = self.value(value);
        if self.at_module_level {
            return self.reinterpret(id, from, ty);
        }
        self.shared_cast(value, id, ty)
    }

    pub(in crate::write) fn unsigned_value(&mut self, value: Value) -> Id {
        self.value_as(value, unsigned(self.shader.ty(value)))
    }

    /// An integer constant in the other signedness. What is undefined becomes zero.
    fn constant_as(&mut self, constant: Value, ty: Type) -> Id {
        let shader = self.shader;
        if shader.op(constant) != Op::Composite {
            // A null and an undefined value have no bits.
            return self.splat(ty, shader.const_bits(constant).unwrap_or(0));
        }
        let scalar = ty.with_components(1);
        let parts: Operands = shader
            .srcs(constant)
            .map(|part| self.constant_as(part, scalar))
            .collect();
        self.constant(Spv::ConstantComposite, ty, &parts)
    }

    /// `id`, which stands for `value`, cast to the signedness of `ty`.
    fn shared_cast(&mut self, value: Value, id: Id, ty: Type) -> Id {
        if let Some(cast) = self.cast_in_scope(value) {
            return cast;
        }
        let cast = self.op(Spv::Bitcast, ty, &[id]);
        self.inherit_non_uniform(cast, value);
        self.signs.casts[value] = Some(Cast {
            id: cast,
            region: self.cursor.region(),
        });
        cast
    }

    /// A new instruction that gives `id` another type of the same shape, if the types differ.
    pub(in crate::write) fn reinterpret(&mut self, id: Id, from: Type, to: Type) -> Id {
        if from == to {
            id
        } else if self.at_module_level && from.is_int() && to.is_int() {
            // Shaders have no bitcast of specialisation constants.
            let zero = self.splat(to, 0);
            self.op(Spv::IAdd, to, &[id, zero])
        } else {
            self.op(Spv::Bitcast, to, &[id])
        }
    }

    /// `id`, an integer constant, in a form that no compiler takes for a constant expression.
    ///
    /// SPIRV-Cross makes a variable of a copy, and naga does not evaluate a bitcast.
    pub(in crate::write) fn disguise(&mut self, id: Id, ty: Type) -> Id {
        let cast = self.op(Spv::Bitcast, opposite(ty), &[id]);
        let copy = self.op(Spv::CopyObject, opposite(ty), &[cast]);
        self.op(Spv::Bitcast, ty, &[copy])
    }
}
