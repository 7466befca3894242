//! The type rules of ALU operations.

use crate::{AluOp, Scalar, Shader, Signature, Type, TypeKind};

fn floats(ty: Type) -> bool {
    ty.is_float() && ty.is_scalar_or_vector()
}

fn ints(ty: Type) -> bool {
    ty.is_int() && ty.is_scalar_or_vector()
}

fn index(ty: Type) -> bool {
    ty.is_int() && ty.is_scalar()
}

fn alike(a: Type, b: Type) -> bool {
    ints(a) && ints(b) && a.bits() == b.bits() && a.components() == b.components()
}

fn matrix(ty: Type) -> bool {
    ty.is_float() && ty.is_matrix() && ty.components() > 1
}

/// Whether `op` can have this result and these sources, of which there are as many as it takes.
pub(super) fn fits(shader: &Shader, op: AluOp, ty: Type, srcs: &[Type]) -> bool {
    let (a, last) = (srcs[0], srcs[srcs.len() - 1]);
    let all = |expected: Type| srcs.iter().all(|&src| src == expected);
    let lanes = a.components() == ty.components();
    match op.signature() {
        Signature::Float => floats(ty) && all(ty),
        Signature::Int => srcs.iter().all(|&src| alike(src, ty)),
        Signature::Bool => ty.is_bool() && ty.is_scalar_or_vector() && all(ty),
        Signature::FloatTest => floats(a) && all(a) && ty == a.with_scalar(Scalar::Bool),
        Signature::IntTest => alike(a, last) && ty == a.with_scalar(Scalar::Bool),
        Signature::Shift => alike(a, ty) && ints(last) && last.components() == ty.components(),
        Signature::Bitfield => {
            let (values, field) = srcs.split_at(srcs.len() - 2);
            values.iter().all(|&src| alike(src, ty)) && field.iter().all(|&src| index(src))
        }
        Signature::Ldexp => {
            floats(ty) && a == ty && ints(last) && last.components() == ty.components()
        }
        Signature::FloatToInt => floats(a) && ints(ty) && lanes,
        Signature::IntToFloat => ints(a) && floats(ty) && lanes,
        Signature::IntToInt => ints(a) && ints(ty) && lanes,
        Signature::FloatToFloat => floats(a) && floats(ty) && lanes,
        Signature::Select => {
            let condition =
                a == Type::BOOL || (ty.is_vector() && a == ty.with_scalar(Scalar::Bool));
            condition && srcs[1] == ty && last == ty && ty != Type::VOID
        }
        Signature::FloatReduce => floats(a) && all(a) && ty == a.with_components(1),
        Signature::BoolReduce => a.is_bool() && a.is_vector() && ty == Type::BOOL,
        Signature::FloatVector => {
            floats(ty) && all(ty) && (op != AluOp::Cross || ty.components() == 3)
        }
        Signature::Pair => match shader.as_struct(ty).map(|decl| &decl.members[..]) {
            Some([first, second]) if first.ty == a && all(a) => match op {
                AluOp::Modf => floats(a) && second.ty == a,
                AluOp::Frexp => {
                    floats(a) && ints(second.ty) && second.ty.components() == a.components()
                }
                _ => ints(a) && second.ty == a,
            },
            _ => false,
        },
        Signature::Pack(count) => a == Type::vector(Scalar::F32, count) && alike(ty, Type::U32),
        Signature::Unpack(count) => ty == Type::vector(Scalar::F32, count) && alike(a, Type::U32),
        Signature::Special => special(shader, op, ty, srcs),
    }
}

fn special(shader: &Shader, op: AluOp, ty: Type, srcs: &[Type]) -> bool {
    let (a, b) = (srcs[0], srcs[srcs.len() - 1]);
    let product = |rows, columns| {
        a.scalar() == b.scalar()
            && a.scalar()
                .is_some_and(|s| ty == Type::matrix(s, rows, columns))
    };
    match op {
        AluOp::Bitcast => {
            let size = |t: Type| (floats(t) || ints(t)).then(|| t.bits() * t.components());
            size(a).is_some() && size(a) == size(ty)
        }
        // Passes take it that no arithmetic but `select` hands on a deref.
        AluOp::CopyLogical => shader.as_pointer(a).is_none() && same_but_for_layout(shader, a, ty),
        AluOp::ExtractDynamic => a.is_vector() && index(b) && ty == a.with_components(1),
        AluOp::InsertDynamic => {
            a.is_vector() && index(b) && ty == a && srcs[1] == a.with_components(1)
        }
        AluOp::Refract => floats(ty) && a == ty && srcs[1] == ty && b.is_float() && b.is_scalar(),
        AluOp::Scale => a.is_float() && !a.is_scalar() && a == ty && b == a.with_components(1),
        AluOp::MatTimesVec => {
            matrix(a)
                && b.is_vector()
                && b.components() == a.columns()
                && product(a.components(), 1)
        }
        AluOp::VecTimesMat => {
            a.is_vector()
                && matrix(b)
                && a.components() == b.components()
                && product(b.columns(), 1)
        }
        AluOp::MatTimesMat => {
            matrix(a)
                && matrix(b)
                && a.columns() == b.components()
                && product(a.components(), b.columns())
        }
        AluOp::OuterProduct => {
            a.is_vector() && b.is_vector() && matrix(ty) && product(a.components(), b.components())
        }
        AluOp::Transpose => matrix(a) && product(a.columns(), a.components()),
        AluOp::Determinant => matrix(a) && a.columns() == a.components() && product(1, 1),
        AluOp::Inverse => matrix(a) && a.columns() == a.components() && a == ty,
        _ => false,
    }
}

fn same_but_for_layout(shader: &Shader, a: Type, b: Type) -> bool {
    // Each pair is looked at once: a few nested structs can spell out exponentially many leaves.
    let mut seen = hashbrown::HashSet::new();
    let mut pending = vec![(a, b)];
    while let Some((a, b)) = pending.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        match (shader.kind(a), shader.kind(b)) {
            (TypeKind::Array(a), TypeKind::Array(b)) if a.length == b.length => {
                pending.push((a.element, b.element))
            }
            (TypeKind::Struct(a), TypeKind::Struct(b))
                if shader[a].members.len() == shader[b].members.len() =>
            {
                pending.extend(
                    shader[a]
                        .members
                        .iter()
                        .zip(&shader[b].members)
                        .map(|(a, b)| (a.ty, b.ty)),
                );
            }
            _ => return false,
        }
    }
    true
}
