//! Keeps every access within the variable that it starts from, as `robustBufferAccess` would.
//!
//! ```text
//! %p = element %items, %i      =>      %p = element %items, (sclamp %i, 0, length - 1)
//! ```
//!
//! Every pointer is a variable followed by members and elements. A member is always in range, so it
//! is enough to clamp each element's index. An index in range is not changed. SPIR-V reads an index
//! as signed, so a negative one becomes 0.
//!
//! Nothing should optimise the result: a clamp of an undefined value may be folded away.

use ir_builder::{Builder, PassError, Progress, Rewrite, Signedness, try_rewrite_each};
use ir_core::intrinsics::{ArrayLength, ImageAtomic, ImageSamples, ImageSize, Load};
use ir_core::{
    AluOp, BuiltIn, Dim, Flags, ImageTraits, Inst, Length, Mode, Op, Shader, Type, Value, Values,
};

use super::shared::{refuse, require_capability};

/// `ImageQuery`, by its number in the Khronos registry.
const IMAGE_QUERY_CAPABILITY: u32 = 50;
const CUBE_FACES: u32 = 6;

const ADVICE: &str = "its bounds are not known, so leave robust access to the device";

/// Clamps each index into an array, a matrix or a vector, and the coordinates of image atomics.
///
/// # Errors
/// Where the shader cannot know the bounds: for buffer addresses, pointer arithmetic, and arrays of
/// descriptors that have no length.
#[tracing::instrument(level = "debug", skip_all)]
pub fn clamp_indices(shader: &mut Shader) -> Result<Progress, PassError> {
    try_rewrite_each(shader, |b, inst| {
        if let Some(construct) = unbounded_access(b, inst) {
            return Err(refuse(b, inst, &format!("clamping {construct}"), ADVICE));
        }
        let position = match b.op(inst) {
            Op::Element | Op::Alu(AluOp::ExtractDynamic) => 1,
            Op::Alu(AluOp::InsertDynamic) => 2,
            _ => {
                let Some(atomic) = b.intrinsic(inst) else {
                    return Ok(Rewrite::Keep);
                };
                clamp_texel(b, inst, atomic);
                return Ok(Rewrite::Changed);
            }
        };
        let index = b.src(inst, position);
        // A clamp at relaxed precision might not clamp at all.
        let flags = (b.flags(inst) | b.flags(index)) & Flags::NON_UNIFORM;
        b.use_flags(flags);
        let clamped = clamp_index(b, inst, index)?;
        if clamped == index {
            return Ok(Rewrite::Keep);
        }
        b.set_src(inst, position, clamped);
        Ok(Rewrite::Changed)
    })
}

/// What to call `inst`, if it reaches memory in a way that no clamp can bound.
fn unbounded_access(shader: &Shader, inst: Inst) -> Option<&'static str> {
    let takes_address = || {
        let mut srcs = shader.srcs(inst);
        srcs.any(|src| shader.mode(src) == Some(Mode::Global))
    };
    match shader.op(inst) {
        Op::Element | Op::Intrinsic(..) | Op::Opaque(_) if takes_address() => {
            Some("an access by buffer address")
        }
        Op::Offset => Some("pointer arithmetic"),
        Op::Opaque(_) if shader.op_name(inst).contains("AccessChain") => {
            Some("an access chain that slotwise does not model")
        }
        _ => None,
    }
}

/// `index`, kept within the parts of what the first source of `inst` is or points at.
fn clamp_index(b: &mut Builder<'_>, inst: Inst, index: Value) -> Result<Value, PassError> {
    let whole = b.src(inst, 0);
    let ty = b.pointee(whole).unwrap_or(b.ty(whole));
    if is_own_control_point(b, whole, index) {
        return Ok(index);
    }
    if let Some(count) = b.part_count(ty) {
        return Ok(clamp_below_constant(b, index, count));
    }
    let count = match (b.as_array(ty).map(|array| array.length), b.op(whole)) {
        (Some(Length::Spec(count)), _) => b.resolve(count),
        (Some(Length::Runtime), Op::Member(member)) if ends_buffer(b, b.src(whole, 0), member) => {
            let block = b.src(whole, 0);
            b.emit(Type::U32, ArrayLength { block })
        }
        _ => {
            let construct = "clamping an index into an array that has no length";
            return Err(refuse(b, inst, construct, ADVICE));
        }
    };
    Ok(clamp_below(b, index, count))
}

/// Whether `member` is the last of the block that `block` points at. Only that one has a length to ask for.
fn ends_buffer(shader: &Shader, block: Value, member: u32) -> bool {
    let count = shader.pointee(block).and_then(|ty| shader.part_count(ty));
    count == Some(member + 1) && shader.mode(block) != Some(Mode::Function)
}

/// Whether a tessellation control shader picks its own output vertex. That is in range, and GLSL
/// allows no other expression there.
fn is_own_control_point(shader: &Shader, array: Value, index: Value) -> bool {
    let builtin = || {
        let load: Load = shader.intrinsic(index)?;
        shader[shader.as_variable(load.pointer)?].attrs.builtin()
    };
    let Some(output) = shader.as_variable(array) else {
        return false;
    };
    let entry = shader.entry_point();
    let control = entry.filter(|entry| entry.stage == ir_core::Stage::TessControl);
    let vertices =
        control.and_then(|entry| entry.mode_number(ir_core::ExecModeKind::OUTPUT_VERTICES));
    shader[output].mode() == Mode::Output
        && vertices.is_some()
        && shader.part_count(shader[output].ty()) >= vertices
        && builtin() == Some(BuiltIn::INVOCATION_ID)
}

/// The largest positive value of the integer type `ty`, read as signed.
fn signed_max(ty: Type) -> i64 {
    i64::MAX >> (i64::BITS - ty.bits())
}

fn clamp_below_constant(b: &mut Builder<'_>, index: Value, count: u32) -> Value {
    let ty = b.ty(index);
    let last = i64::from(count - 1).min(signed_max(ty));
    let last = b.imm_int(ty, last);
    clamp_up_to(b, index, last)
}

/// `index`, from 0 to one less than the unsigned `count`. If that is 0, so is the result.
fn clamp_below(b: &mut Builder<'_>, mut index: Value, count: Value) -> Value {
    if b.ty(index).bits() < b.ty(count).bits() {
        index = b.resize(index, b.ty(count), Signedness::Signed);
    }
    let ty = b.ty(index);
    let count = b.resize(count, ty, Signedness::Unsigned);
    let one = b.imm_int(ty, 1);
    let most = b.imm_int(ty, signed_max(ty));
    let count = b.alu(AluOp::UClamp, &[count, one, most]);
    let last = b.isub(count, one);
    clamp_up_to(b, index, last)
}

fn clamp_up_to(b: &mut Builder<'_>, index: Value, last: Value) -> Value {
    let ty = b.ty(index);
    let zero = b.zero(ty);
    if b.op(index) == Op::Undef || last == zero {
        return zero;
    }
    b.alu(AluOp::SClamp, &[index, zero, last])
}

/// An image atomic goes through a pointer to its texel, which the device does not check.
fn clamp_texel(b: &mut Builder<'_>, inst: Inst, mut atomic: ImageAtomic) {
    let flags = (b.flags(inst) | b.flags(atomic.image)) & Flags::NON_UNIFORM;
    b.use_flags(flags);
    let image = b.load(atomic.image);
    let image_type = b.as_image(b.ty(image)).expect("the validator checks it");
    let is_cube = image_type.dim == Dim::Cube;
    let is_arrayed = image_type.traits.contains(ImageTraits::ARRAYED);
    let dimensions = match image_type.dim {
        Dim::D1 | Dim::Buffer => 1,
        Dim::D3 => 3,
        _ => 2,
    };
    let size_type = Type::U32.with_components(dimensions + u32::from(is_arrayed));
    let size = b.emit(size_type, ImageSize { image, lod: None });
    let mut counts = b.components(size);
    // A cube's third coordinate counts faces, through all its layers.
    if is_cube && is_arrayed {
        counts[2] = b.imul_imm(counts[2], CUBE_FACES);
    } else if is_cube {
        counts.push(b.imm_u32(CUBE_FACES));
    }

    let coords = b.components(atomic.coord);
    let pairs = coords.iter().zip(&counts);
    let clamped: Values = pairs
        .map(|(&coord, &count)| clamp_below(b, coord, count))
        .collect();
    atomic.coord = b.vector(&clamped);
    if image_type.traits.contains(ImageTraits::MULTISAMPLED) {
        let samples = b.emit(Type::U32, ImageSamples { image });
        atomic.sample = clamp_below(b, atomic.sample, samples);
    }
    b.set_intrinsic(inst, atomic);
    require_capability(b, IMAGE_QUERY_CAPABILITY);
}
