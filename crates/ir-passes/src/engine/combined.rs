//! Declares an image and a sampler for each combined image sampler, which WebGPU does not have.
//!
//! ```text
//! %map = load @albedo      =>      %map = combine_sampler (load @albedo_image), (load @albedo_sampler)
//! ```
//!
//! Both keep the set and the binding. Vulkan lets them share a combined descriptor, so the pipeline
//! layout need not change.

use hashbrown::HashMap;
use ir_builder::{Builder, PassError, Progress};
use ir_core::intrinsics::{CombineSampler, ImageOf, Load};
use ir_core::{Dim, Inst, Mode, Op, Shader, Type, TypeKind, Value, Variable};

use super::shared::{Decorations, inline_if_passed, refuse, remove_unused, suffixed};

/// What stands for a pointer to combined image samplers, or for a value that holds some.
#[derive(Clone, Copy)]
struct Pair {
    image: Value,
    /// A texel buffer has none, even where its type says so.
    sampler: Option<Value>,
}

/// Replaces each combined image sampler, or array of them, by two variables.
///
/// # Errors
/// If one is stored, or chosen by a branch, which Vulkan does not allow either.
#[tracing::instrument(level = "debug", skip_all)]
pub fn split_combined_image_samplers(shader: &mut Shader) -> Result<Progress, PassError> {
    let is_candidate = |shader: &Shader, variable: Variable| {
        shader[variable].mode() == Mode::Uniform && is_combined(shader, shader[variable].ty())
    };
    if !shader.variables().any(|one| is_candidate(shader, one)) {
        return Ok(Progress::Unchanged);
    }
    inline_if_passed(shader, |shader, ty| {
        let pointee = shader.as_pointer(ty).map(|pointer| pointer.pointee);
        is_combined(shader, pointee.unwrap_or(ty))
    })?;

    let decorations = Decorations::of(shader);
    let mut pairs = HashMap::new();
    for variable in shader.variables().collect::<Vec<_>>() {
        if is_candidate(shader, variable) {
            let pair = declare_pair(shader, variable, &decorations);
            pairs.insert(shader[variable].pointer(), pair);
        }
    }
    let mut added = Vec::new();
    for inst in shader.all_insts().collect::<Vec<Inst>>() {
        rewrite_use(shader, inst, &mut pairs, &mut added)?;
    }
    // A fetch or a query needs no sampler.
    remove_unused(shader, &added);
    shader.retain_variables(|shader, variable| !pairs.contains_key(&shader[variable].pointer()));
    Ok(Progress::Changed)
}

fn is_combined(shader: &Shader, ty: Type) -> bool {
    let element = shader.without_arrays(ty);
    matches!(shader.kind(element), TypeKind::SampledImage(_))
}

fn declare_pair(shader: &mut Shader, variable: Variable, decorations: &Decorations) -> Pair {
    let decl = shader[variable].clone();
    let image = shader.as_image(shader.without_arrays(decl.ty()));
    let image = image.expect("a combined image sampler has an image");
    let mut declare = |suffix: &str, element: TypeKind| {
        let name = suffixed(shader.name(decl.name), suffix);
        let ty = with_element(shader, decl.ty(), element);
        decorations.declare_like(shader, variable, &name, ty, decl.attrs)
    };
    Pair {
        image: declare("_image", TypeKind::Image(image)),
        sampler: (image.dim != Dim::Buffer).then(|| declare("_sampler", TypeKind::Sampler)),
    }
}

/// `element`, inside the same levels of array as `ty` has.
fn with_element(shader: &mut Shader, ty: Type, element: TypeKind) -> Type {
    let Some(array) = shader.as_array(ty) else {
        return shader.intern_type(element);
    };
    let inner = with_element(shader, array.element, element);
    shader.array_type(inner, array.length, array.stride)
}

/// Rewrites `inst`, if it uses any of `pairs`. New instructions go into `added`.
fn rewrite_use(
    shader: &mut Shader,
    inst: Inst,
    pairs: &mut HashMap<Value, Pair>,
    added: &mut Vec<Value>,
) -> Result<(), PassError> {
    let mut b = Builder::replacing(shader, inst);
    for position in 0..b.srcs(inst).len() {
        let combined = b.src(inst, position);
        let Some(&pair) = pairs.get(&combined) else {
            continue;
        };
        if b.is::<ImageOf>(inst) {
            b.replace(inst.value(), pair.image);
            return Ok(());
        }
        if let Some(image) = repeat_step(&mut b, inst, pair.image) {
            let sampler = pair
                .sampler
                .and_then(|half| repeat_step(&mut b, inst, half));
            added.push(image);
            added.extend(sampler);
            pairs.insert(inst.value(), Pair { image, sampler });
            b.remove(inst);
            return Ok(());
        }

        let is_single = matches!(b.kind(b.ty(combined)), TypeKind::SampledImage(_));
        let samples =
            b.is_of::<ir_core::intrinsics::ImageOp>(inst) || matches!(b.op(inst), Op::Opaque(_));
        let Some(sampler) = pair.sampler.filter(|_| is_single && samples) else {
            let user = b.op_name(inst);
            let construct = format!("splitting a combined image sampler that `{user}` takes");
            let advice = "sample from the variable itself";
            return Err(refuse(&b, inst, &construct, advice));
        };
        // The pair is as uniform as the value that it replaces, whatever this user's flags are.
        let flags = b.flags(pair.image);
        b.use_flags(flags);
        let ty = b.ty(combined);
        let image = pair.image;
        let recombined = b.emit(ty, CombineSampler { image, sampler });
        b.set_src(inst, position, recombined);
    }
    Ok(())
}

/// Does to `half` what `inst` does to its first source, if `inst` picks or loads a descriptor.
fn repeat_step(b: &mut Builder<'_>, inst: Inst, half: Value) -> Option<Value> {
    match b.op(inst) {
        Op::Element => {
            let index = b.src(inst, 1);
            Some(b.element(half, index))
        }
        Op::Extract(index) => Some(b.extract(half, index)),
        _ if b.is::<Load>(inst) => Some(b.load(half)),
        _ => None,
    }
}
