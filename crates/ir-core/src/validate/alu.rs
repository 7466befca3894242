//! The type rules of ALU operations.

use crate::{AluOp, Scalar, Shader, Signature, Type};

/// The most sources of an operation: as many as `bitfield_insert` has.
pub(super) const MAX_SRCS: usize = 4;

fn is_floats(ty: Type) -> bool {
    ty.is_float() && ty.is_scalar_or_vector()
}

fn is_ints(ty: Type) -> bool {
    ty.is_int() && ty.is_scalar_or_vector()
}

pub(super) fn is_index(ty: Type) -> bool {
    ty.is_int() && ty.is_scalar()
}

/// Whether both are integers that differ at most in signedness.
fn are_alike(a: Type, b: Type) -> bool {
    let has_same_size = || a.bits() == b.bits() && a.components() == b.components();
    is_ints(a) && (a == b || (is_ints(b) && has_same_size()))
}

fn is_float_matrix(ty: Type) -> bool {
    ty.is_float() && ty.is_matrix() && ty.components() > 1
}

/// Whether `op` can have this result and these sources, of which there are as many as it takes.
pub(super) fn fits(shader: &Shader, op: AluOp, ty: Type, srcs: &[Type]) -> bool {
    let a = srcs[0];
    let last = srcs[srcs.len() - 1];
    let all_are = |expected: Type| srcs.iter().all(|&src| src == expected);
    let same_length = a.components() == ty.components();
    match op.signature() {
        Signature::Float => is_floats(ty) && all_are(ty),
        Signature::Int => srcs.iter().all(|&src| are_alike(src, ty)),
        Signature::Bool => ty.is_bool() && ty.is_scalar_or_vector() && all_are(ty),
        Signature::FloatTest => is_floats(a) && all_are(a) && ty == a.with_scalar(Scalar::Bool),
        Signature::IntTest => are_alike(a, last) && ty == a.with_scalar(Scalar::Bool),
        Signature::Shift => {
            are_alike(a, ty) && is_ints(last) && last.components() == ty.components()
        }
        Signature::Bitfield => {
            let (values, field) = srcs.split_at(srcs.len() - 2);
            values.iter().all(|&src| are_alike(src, ty)) && field.iter().all(|&src| is_index(src))
        }
        Signature::Ldexp => {
            is_floats(ty) && a == ty && is_ints(last) && last.components() == ty.components()
        }
        Signature::FloatToInt => is_floats(a) && is_ints(ty) && same_length,
        Signature::IntToFloat => is_ints(a) && is_floats(ty) && same_length,
        Signature::IntToInt => is_ints(a) && is_ints(ty) && same_length,
        Signature::FloatToFloat => is_floats(a) && is_floats(ty) && same_length,
        Signature::Select => {
            let condition =
                a == Type::BOOL || (ty.is_vector() && a == ty.with_scalar(Scalar::Bool));
            condition && srcs[1] == ty && last == ty && ty != Type::VOID
        }
        Signature::FloatReduce => is_floats(a) && all_are(a) && ty == a.with_components(1),
        Signature::BoolReduce => a.is_bool() && a.is_vector() && ty == Type::BOOL,
        Signature::FloatVector => {
            is_floats(ty) && all_are(ty) && (op != AluOp::Cross || ty.components() == 3)
        }
        Signature::Pair => match shader.as_struct(ty).map(|decl| &decl.members[..]) {
            Some([first, second]) if first.ty == a && all_are(a) => match op {
                AluOp::Modf => is_floats(a) && second.ty == a,
                AluOp::Frexp => {
                    is_floats(a) && is_ints(second.ty) && second.ty.components() == a.components()
                }
                _ => is_ints(a) && second.ty == a,
            },
            _ => false,
        },
        Signature::Pack(count) => a == Type::vector(Scalar::F32, count) && are_alike(ty, Type::U32),
        Signature::Unpack(count) => {
            ty == Type::vector(Scalar::F32, count) && are_alike(a, Type::U32)
        }
        Signature::Special => fits_special(shader, op, ty, srcs),
    }
}

fn fits_special(shader: &Shader, op: AluOp, ty: Type, srcs: &[Type]) -> bool {
    let a = srcs[0];
    let b = srcs[srcs.len() - 1];
    // Whether the result has this shape, and the scalar that both sources have.
    let result_is = |rows, columns| {
        a.scalar() == b.scalar()
            && a.scalar()
                .is_some_and(|scalar| ty == Type::matrix(scalar, rows, columns))
    };
    match op {
        AluOp::Bitcast => {
            let size =
                |ty: Type| (is_floats(ty) || is_ints(ty)).then(|| ty.bits() * ty.components());
            size(a).is_some() && size(a) == size(ty)
        }
        // Passes take it that no arithmetic but `select` hands on a deref.
        AluOp::CopyLogical => {
            shader.as_pointer(a).is_none() && shader.is_same_but_for_layout(a, ty)
        }
        AluOp::ExtractDynamic => a.is_vector() && is_index(b) && ty == a.with_components(1),
        AluOp::InsertDynamic => {
            a.is_vector() && is_index(b) && ty == a && srcs[1] == a.with_components(1)
        }
        AluOp::Refract => {
            is_floats(ty) && a == ty && srcs[1] == ty && b.is_float() && b.is_scalar()
        }
        AluOp::Scale => a.is_float() && !a.is_scalar() && a == ty && b == a.with_components(1),
        AluOp::MatTimesVec => {
            is_float_matrix(a)
                && b.is_vector()
                && b.components() == a.columns()
                && result_is(a.components(), 1)
        }
        AluOp::VecTimesMat => {
            a.is_vector()
                && is_float_matrix(b)
                && a.components() == b.components()
                && result_is(b.columns(), 1)
        }
        AluOp::MatTimesMat => {
            is_float_matrix(a)
                && is_float_matrix(b)
                && a.columns() == b.components()
                && result_is(a.components(), b.columns())
        }
        AluOp::OuterProduct => {
            a.is_vector()
                && b.is_vector()
                && is_float_matrix(ty)
                && result_is(a.components(), b.components())
        }
        AluOp::Transpose => is_float_matrix(a) && result_is(a.columns(), a.components()),
        AluOp::Determinant => {
            is_float_matrix(a) && a.columns() == a.components() && result_is(1, 1)
        }
        AluOp::Inverse => is_float_matrix(a) && a.columns() == a.components() && a == ty,
        _ => false,
    }
}
