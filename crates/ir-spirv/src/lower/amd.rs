//! AMD's extensions. The numbers are those of each extended instruction set's specification.

use ir_builder::Builder;
use ir_core::intrinsics::{
    Ballot, BallotBitCount, BallotBitExtract, ImageLoad, ImageOf, Scan, Scope, ShaderClock,
    ShuffleKind, SubgroupShuffle, TexFetch,
};
use ir_core::{AluOp, BuiltIn, Dim, Scalar, Type, TypeKind, Value};
use spirv::Op as Spv;

use super::operation::{Operation, checked_alu};

const SWIZZLE_INVOCATIONS: u32 = 1;
const SWIZZLE_INVOCATIONS_MASKED: u32 = 2;
const WRITE_INVOCATION: u32 = 3;
const MBCNT: u32 = 4;

const CUBE_FACE_INDEX: u32 = 1;
const CUBE_FACE_COORD: u32 = 2;
const TIME: u32 = 3;

/// The fragment mask of an image that is not compressed: each sample is the fragment of its own number.
const IDENTITY_FRAGMENT_MASK: u32 = 0x7654_3210;

const U32X3: Type = Type::vector(Scalar::U32, 3);
const U32X4: Type = Type::vector(Scalar::U32, 4);

pub(super) fn lower(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    match (b.name(operation.set), operation.opcode) {
        ("SPV_AMD_shader_trinary_minmax", _) => trinary(b, operation),
        ("SPV_AMD_shader_ballot", _) => ballot(b, operation),
        ("SPV_AMD_gcn_shader", _) => gcn(b, operation),
        (_, Some(Spv::FragmentMaskFetchAMD)) => Some(b.imm_u32(IDENTITY_FRAGMENT_MASK)),
        (_, Some(Spv::FragmentFetchAMD)) => fragment_fetch(b, operation),
        _ => None,
    }
}

/// The set has the minimum, the maximum and the median, each of floats, unsigned and signed integers.
fn trinary(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    use AluOp::*;
    let &[x, y, z] = &operation.srcs[..] else {
        return None;
    };
    let position = operation.number.checked_sub(1)? as usize;
    let [min, max] = [[FMin, FMax], [UMin, UMax], [SMin, SMax]][position % 3];
    let mut apply = |op, first, second| checked_alu(b, op, operation.ty, &[first, second]);
    match position / 3 {
        0 => apply(min, y, z).and_then(|lesser| apply(min, x, lesser)),
        1 => apply(max, y, z).and_then(|greater| apply(max, x, greater)),
        2 => {
            let lesser = apply(min, y, z)?;
            let greater = apply(max, y, z)?;
            let raised = apply(max, x, lesser)?;
            apply(min, raised, greater)
        }
        _ => None,
    }
}

fn ballot(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let ty = operation.ty;
    if !ty.is_scalar_or_vector() {
        return None;
    }
    let own = b.system_value(Type::U32, BuiltIn::SUBGROUP_INVOCATION);
    match (operation.number, &operation.srcs[..]) {
        (SWIZZLE_INVOCATIONS, &[value, offsets]) => {
            let offsets = checked_alu(b, AluOp::Bitcast, U32X4, &[offsets])?;
            let within_quad = b.iand_imm(own, 3);
            let offset = b.alu(AluOp::ExtractDynamic, &[offsets, within_quad]);
            let quad = b.iand_imm(own, !3);
            let lane = b.iadd(quad, offset);
            read_if_active(b, ty, value, lane)
        }
        // The three masks work within each group of 32 invocations.
        (SWIZZLE_INVOCATIONS_MASKED, &[value, masks]) => {
            let masks = checked_alu(b, AluOp::Bitcast, U32X3, &[masks])?;
            let masks = b.components(masks);
            let kept = b.iand(own, masks[0]);
            let set = b.ior(kept, masks[1]);
            let flipped = b.ixor(set, masks[2]);
            let within_group = b.iand_imm(flipped, 31);
            let group = b.iand_imm(own, !31);
            let lane = b.ior(group, within_group);
            read_if_active(b, ty, value, lane)
        }
        (WRITE_INVOCATION, &[value, written, lane]) => {
            let is_written = checked_alu(b, AluOp::IEq, Type::BOOL, &[own, lane])?;
            checked_alu(b, AluOp::Select, ty, &[is_written, written, value])
        }
        (MBCNT, &[mask]) => {
            let wide = checked_alu(b, AluOp::U2U, Type::U64, &[mask])?;
            let low_words = b.bitcast(wide, Type::vector(Scalar::U32, 2));
            let high_words = b.zero(Type::vector(Scalar::U32, 2));
            let ballot = b.vector(&[low_words, high_words]);
            Some(b.emit(
                ty,
                BallotBitCount {
                    ballot,
                    scan: Scan::Exclusive,
                },
            ))
        }
        _ => None,
    }
}

/// The `value` of `lane`, or zero if that is not active.
fn read_if_active(b: &mut Builder<'_>, ty: Type, value: Value, lane: Value) -> Option<Value> {
    let condition = b.imm_bool(true);
    let ballot = b.emit(U32X4, Ballot { condition });
    let is_active = b.emit(Type::BOOL, BallotBitExtract { ballot, lane });
    let read = b.emit(
        ty,
        SubgroupShuffle {
            value,
            operand: lane,
            kind: ShuffleKind::Index,
        },
    );
    let zero = b.zero(ty);
    checked_alu(b, AluOp::Select, ty, &[is_active, read, zero])
}

fn gcn(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let direction = match (operation.number, &operation.srcs[..]) {
        (TIME, []) => {
            return Some(b.emit(
                operation.ty,
                ShaderClock {
                    scope: Scope::Subgroup,
                },
            ));
        }
        (CUBE_FACE_INDEX | CUBE_FACE_COORD, &[direction]) => direction,
        _ => return None,
    };
    if b.ty(direction) != Type::F32.with_components(3) {
        return None;
    }
    let face = cube_face(b, direction);
    if operation.number == CUBE_FACE_INDEX {
        return Some(b.extract(face, 3));
    }
    let on_face = b.swizzle(face, [0, 1]);
    let major = b.swizzle(face, [2, 2]);
    let half = b.imm_float(b.ty(on_face), 0.5);
    let centred = b.fdiv(on_face, major);
    Some(b.alu(AluOp::FFma, &[centred, half, half]))
}

/// The two coordinates on the cube's face, the magnitude of the major axis, and the face's number,
/// by Vulkan's table for the selection of a face. In a tie, z wins over y, and y over x.
fn cube_face(b: &mut Builder<'_>, direction: Value) -> Value {
    let positive = b.components(direction);
    let negated = b.fneg(direction);
    let negated = b.components(negated);
    let magnitudes = b.fabs(direction);
    let magnitudes = b.components(magnitudes);
    let coordinates = [
        [negated[2], negated[1]],
        [positive[2], negated[1]],
        [positive[0], positive[2]],
        [positive[0], negated[2]],
        [positive[0], negated[1]],
        [negated[0], negated[1]],
    ];
    let zero = b.imm_f32(0.0);
    let [mut face, along_y, along_z] = [0, 1, 2].map(|axis| {
        let [forward, backward] = [2 * axis, 2 * axis + 1].map(|number| {
            let [s, t] = coordinates[number];
            let number = b.imm_f32(number as f32);
            b.vector(&[s, t, magnitudes[axis], number])
        });
        let is_backward = b.flt(positive[axis], zero);
        b.select(is_backward, backward, forward)
    });
    for (other, magnitude) in [(along_y, magnitudes[1]), (along_z, magnitudes[2])] {
        let major = b.extract(face, 2);
        let wins = b.fge(magnitude, major);
        face = b.select(wins, other, face);
    }
    face
}

/// Under [`IDENTITY_FRAGMENT_MASK`], a fragment is the sample of the same number.
fn fragment_fetch(b: &mut Builder<'_>, operation: &Operation) -> Option<Value> {
    let &[mut image, coord, fragment] = &operation.srcs[..] else {
        return None;
    };
    let described = b.as_image(b.ty(image))?;
    let plain = b.intern_type(TypeKind::Image(described));
    if b.ty(image) != plain {
        image = b.emit(plain, ImageOf { texture: image });
    }
    let sample = Some(fragment);
    let flags = Default::default();
    Some(if described.dim == Dim::Subpass {
        b.emit(
            operation.ty,
            ImageLoad {
                image,
                coord,
                sample,
                flags,
                access: Default::default(),
                scope: Scope::None,
            },
        )
    } else {
        b.emit(
            operation.ty,
            TexFetch {
                image,
                coord,
                lod: None,
                sample,
                offset: None,
                flags,
            },
        )
    })
}
