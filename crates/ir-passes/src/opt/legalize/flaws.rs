//! What raw HLSL output may have, and Vulkan does not allow.

use ir_builder::PassError;
use ir_core::intrinsics::{CopyDeref, ImageAtomic, ImageOp, Store};
use ir_core::{Inst, Mode, Modes, Op, Shader, Type, TypeKind, Value};

use super::origins::copied_operand;
use crate::analysis::handles::Handles;

/// An instruction that is not legal.
pub(super) struct Flaw {
    pub(super) inst: Inst,
    kind: FlawKind,
    /// The operand or the result that has to become simpler.
    pub(super) cause: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FlawKind {
    /// A variable is passed as if it were a local.
    ByReference,
    /// A copy is interpolated, or updated by an image atomic.
    Copy,
    /// A variable or a composite holds an image, a sampler or a buffer.
    HeldResource,
    /// A struct of resources is bound as one.
    ResourceStruct,
    /// A texel offset is not a constant.
    Offset,
}

impl Flaw {
    pub(super) fn is_never_legal(&self) -> bool {
        matches!(self.kind, FlawKind::ByReference | FlawKind::Copy)
    }

    pub(super) fn error(&self, shader: &Shader) -> PassError {
        let (construct, advice) = match self.kind {
            FlawKind::ByReference => (
                "this use of a variable that was passed by reference",
                "copy it into a local variable, and pass that",
            ),
            FlawKind::Copy if shader.is::<ImageAtomic>(self.inst) => (
                "an atomic on an image that is chosen at run time",
                "put the images in one array, or move the atomic into each branch",
            ),
            FlawKind::Copy => (
                "interpolating a value that is not just an input",
                "interpolate the input first, and then compute with it",
            ),
            FlawKind::HeldResource => (
                "a texture, sampler or buffer that is chosen at run time",
                "index one global array of them, or move the access into each branch",
            ),
            FlawKind::ResourceStruct => (
                "a global struct that holds a texture or a sampler",
                "pass --descriptor-scalar-replacement, or declare each by itself",
            ),
            FlawKind::Offset => (
                "a texel offset that is not a constant",
                "only a gather takes one; add it to the coordinate, or give its loop constant bounds",
            ),
        };
        let place = match shader.position(shader.loc(self.inst)) {
            Some(at) => format!("at {}:{}", shader.name(at.file), at.line),
            None => format!(
                "in `{}`; build with line numbers to see where",
                shader.op_name(self.inst)
            ),
        };
        PassError::unsupported(format!("{construct} ({place})"), advice)
    }
}

/// Whether the shader may have a flaw, other than an offset. Every shader is asked, so this reads
/// the arena straight through.
pub(in crate::opt) fn looks_raw(shader: &Shader) -> bool {
    /// `InterpolationFunction`, by its number in SPIR-V.
    const INTERPOLATION: u32 = 52;
    // An atomic on a copy of an image is found by that copy.
    let may_interpolate = shader.origin.capabilities.contains(&INTERPOLATION);
    let mut handles = Handles::default();
    shader.arena_ops().any(|(inst, op)| match op {
        Op::Local(_) | Op::Variable(_) => holds_resource(shader, inst.value(), &mut handles),
        Op::Cast => shader.is_reference_cast(inst),
        Op::Intrinsic(..) if may_interpolate => copied_operand(shader, inst).is_some(),
        _ => false,
    })
}

/// Whether `pointer` leads to an invocation's own memory, with a resource in it.
fn holds_resource(shader: &Shader, pointer: Value, handles: &mut Handles) -> bool {
    let pointer = shader.as_pointer(shader.ty(pointer));
    pointer.is_some_and(|pointer| {
        (Modes::FUNCTION | Modes::PRIVATE).contains(pointer.mode.set())
            && handles.are_in(shader, pointer.pointee)
    })
}

/// Whether `ty` is a struct, or an array of them, with a resource in it.
fn is_resource_struct(shader: &Shader, ty: Type, handles: &mut Handles) -> bool {
    let element = shader.without_arrays(ty);
    matches!(shader.kind(element), TypeKind::Struct(_)) && handles.are_in(shader, element)
}

/// The flaws, in program order.
pub(super) fn find_flaws(shader: &Shader, with_offsets: bool) -> Vec<Flaw> {
    let mut handles = Handles::default();
    let mut flaws = Vec::new();
    for inst in shader.all_insts() {
        let found = flaw_of(shader, inst, &mut handles);
        let found = found.filter(|&(kind, _)| with_offsets || kind != FlawKind::Offset);
        flaws.extend(found.map(|(kind, cause)| Flaw { inst, kind, cause }));
    }
    for variable in shader.variables().map(|variable| &shader[variable]) {
        if variable.mode() == Mode::Uniform
            && is_resource_struct(shader, variable.ty(), &mut handles)
        {
            let cause = variable.pointer();
            let is_user = |&inst: &Inst| shader.srcs(inst).any(|src| src == cause);
            let inst = shader.all_insts().find(is_user).unwrap_or(cause.inst());
            let kind = FlawKind::ResourceStruct;
            flaws.insert(0, Flaw { inst, kind, cause });
            break;
        }
    }
    flaws
}

fn flaw_of(shader: &Shader, inst: Inst, handles: &mut Handles) -> Option<(FlawKind, Value)> {
    if shader.is_reference_cast(inst) {
        return Some((FlawKind::ByReference, inst.value()));
    }
    if let Some(copy) = copied_operand(shader, inst) {
        return Some((FlawKind::Copy, copy));
    }
    let target = match (shader.intrinsic(inst), shader.intrinsic(inst)) {
        (Some(Store { pointer, .. }), _)
        | (
            _,
            Some(CopyDeref {
                target: pointer, ..
            }),
        ) => Some(pointer),
        _ => None,
    };
    if let Some(target) = target.filter(|&target| holds_resource(shader, target, handles))
        && !has_variable_pointers(shader, target)
    {
        return Some((FlawKind::HeldResource, target));
    }
    let label = shader.op(inst).label();
    let params = label.map_or(&[][..], |label| shader.params(label));
    for &value in params.iter().chain([&inst.value()]) {
        let ty = shader.ty(value);
        if !ty.is_numeric() && is_resource_struct(shader, ty, handles) {
            return Some((FlawKind::HeldResource, value));
        }
    }
    let offset = match shader.intrinsic_of(inst)? {
        ImageOp::TexSample(tex) => tex.offset,
        ImageOp::TexSampleLod(tex) => tex.offset,
        ImageOp::TexFetch(fetch) => fetch.offset,
        _ => None,
    };
    let computed = offset.filter(|&offset| !shader.is_global(offset))?;
    Some((FlawKind::Offset, computed))
}

/// Whether `target` holds a pointer, in a module that declares that it may.
fn has_variable_pointers(shader: &Shader, target: Value) -> bool {
    /// `VariablePointersStorageBuffer` and `VariablePointers`, by their numbers in SPIR-V.
    const CAPABILITIES: [u32; 2] = [4441, 4442];
    let held = shader.pointee(target);
    held.is_some_and(|held| shader.as_pointer(held).is_some())
        && CAPABILITIES
            .iter()
            .any(|capability| shader.origin.capabilities.contains(capability))
}
