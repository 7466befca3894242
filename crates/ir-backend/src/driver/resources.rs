//! The shared steps around a backend's lowering of images and descriptors.

use std::sync::Arc;

use ir_builder::{Observer, PassError, Progress};
use ir_core::intrinsics::{AtomicOp, LoadDescriptor, VulkanResourceIndex};
use ir_core::{ResourceLayout, Scalar, Shader, Stages};
use ir_passes::target::MemorySpace;
use ir_passes::{algebra, opt, target};

use crate::hardware::operations::check_features;
use crate::resources::buffers::resolve_buffers;
use crate::{
    Backend, CompileError, DRIVER_SET, DescriptorTable, InstructionSet, Options, StageFacts,
    bind_loose_resources,
};

/// What a driver does in place of [`Backend::lower_descriptors`].
///
/// It must replace every `load_descriptor`, and every access to a buffer that a
/// `vulkan_resource_index` names; [`DescriptorRef::of`](crate::resources::DescriptorRef::of) finds
/// both. It may use any shared operation, and any intrinsic on the backend's list: what it adds is
/// lowered and checked like the rest of the code.
pub type DescriptorStep<'a> = dyn FnMut(&mut Shader, &StageFacts) -> Result<(), PassError> + 'a;

/// The resource layout that `stages` are compiled with when [`Options::resources`] gives none.
pub fn derive_resources(stages: &[Shader]) -> Result<ResourceLayout, CompileError> {
    let mut stages = stages.to_vec();
    for (position, shader) in stages.iter_mut().enumerate() {
        algebra::freeze_spec_constants(shader)
            .and_then(|_| ir_spirv::lower_opaque(shader))
            .and_then(|_| bind_loose_resources(shader))
            .map_err(|error| CompileError::in_stage(position, error))?;
    }
    Ok(ResourceLayout::derive(&stages))
}

/// The resources that one stage is compiled with.
#[derive(Clone)]
pub(crate) struct StageResources {
    pub(crate) layout: Arc<ResourceLayout>,
    pub(crate) descriptors: Arc<DescriptorTable>,
}

/// Gives each stage its resource layout, and the backend's arrangement of it. `stages` have not
/// been optimised, so they still use all that their source does.
pub(super) fn place_resources<B: Backend>(
    stages: &[Shader],
    key: &B::Key,
    options: &Options,
) -> Result<Vec<StageResources>, CompileError> {
    let place = |layout: ResourceLayout| {
        let descriptors = B::place_descriptors(&layout, key).map_err(CompileError::Resources)?;
        Ok(StageResources {
            layout: Arc::new(layout),
            descriptors: Arc::new(descriptors),
        })
    };
    let layout = match &options.resources {
        Some(given) => with_driver_set(given, stages)?,
        // A stage that is compiled apart must not depend on its neighbours, even for this.
        None if options.separate => {
            let own_layouts = stages.iter().map(|shader| ResourceLayout::derive([shader]));
            return own_layouts.map(place).collect();
        }
        None if options.move_uniforms => {
            let all: Stages = stages.iter().filter_map(Shader::stage).collect();
            ResourceLayout::derive(stages).showing_uniforms_to(all)
        }
        None => ResourceLayout::derive(stages),
    };
    Ok(vec![place(layout)?; stages.len()])
}

/// `given`, with the bindings of [`DRIVER_SET`] that it lacks. It is an error unless all stages fit.
fn with_driver_set(
    given: &ResourceLayout,
    stages: &[Shader],
) -> Result<ResourceLayout, CompileError> {
    let derived = ResourceLayout::derive(stages);
    let added = derived.bindings().iter().filter(|binding| {
        binding.set == DRIVER_SET && given.binding(binding.set, binding.binding).is_none()
    });
    let bindings = given.bindings().iter().chain(added).copied().collect();
    let layout = ResourceLayout::new(bindings, given.push_constants().to_vec())
        .expect("both layouts are valid, and no binding is in both");
    for (position, shader) in stages.iter().enumerate() {
        layout
            .check(shader)
            .map_err(|error| CompileError::in_stage(position, PassError::Layout(error)))?;
    }
    Ok(layout)
}

/// The table that the layout publishes.
pub(super) fn published_table(facts: &[StageFacts]) -> DescriptorTable {
    let Some(first) = facts.first() else {
        return DescriptorTable::default();
    };
    if facts
        .iter()
        .all(|facts| facts.descriptors == first.descriptors)
    {
        return DescriptorTable::clone(&first.descriptors);
    }
    let mut table = DescriptorTable::default();
    for facts in facts {
        table.add_for_stage(facts.stage, &facts.descriptors);
    }
    table
}

/// Fails unless each descriptor that lowered code names has a place. One that was declared without a
/// binding has none, since no resource layout can list it.
fn check_placed(shader: &Shader, facts: &StageFacts) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let (set, binding) = match (shader.intrinsic(inst), shader.intrinsic(inst)) {
            (Some(VulkanResourceIndex { set, binding, .. }), _)
            | (_, Some(LoadDescriptor { set, binding, .. })) => (set, binding),
            _ => continue,
        };
        if facts
            .descriptors
            .binding(facts.stage, set, binding)
            .is_none()
        {
            return Err(PassError::unsupported(
                "a resource that is declared without a binding",
                "give it a set and a binding",
            ));
        }
    }
    Ok(())
}

/// SPIR-V has atomics on vectors of halves, and on no other vector.
fn check_atomics(shader: &Shader) -> Result<(), PassError> {
    for inst in shader.all_insts() {
        let ty = shader.ty(inst);
        if ty.is_vector()
            && ty.scalar() != Some(Scalar::F16)
            && shader.index_of::<AtomicOp>(inst).is_some()
        {
            return Err(PassError::unsupported(
                "an atomic on this vector",
                "make one for each component",
            ));
        }
    }
    Ok(())
}

/// Leaves no image value, and only accesses of sizes that the hardware has, each with a known binding.
#[tracing::instrument(level = "debug", skip_all)]
pub(super) fn lower_images_and_accesses<B: Backend>(
    shader: &mut Shader,
    facts: &StageFacts,
    key: &B::Key,
    instructions: &InstructionSet,
    observer: &mut dyn Observer,
) -> Result<Progress, PassError> {
    check_features(shader, instructions.left_to_driver, B::HARDWARE.name)?;
    check_placed(shader, facts)?;
    check_atomics(shader)?;
    let mut progress = observer.try_run("resolve_buffers", shader, resolve_buffers)?;
    progress |= observer.try_run("lower_images", shader, |shader| {
        B::lower_images(shader, facts, key)
    })?;
    if progress.changed() {
        observer.run("remove_dead_code", shader, opt::remove_dead_code);
    }
    progress |= observer.run("lower_packed_dots", shader, |shader| {
        target::lower_packed_dots(shader, |shader, inst| instructions.has(shader, inst))
    });
    if let Some(rule) = instructions.access_rule {
        let robustness = facts.assumed.robustness;
        let mut bounds_checked = Vec::new();
        bounds_checked.extend(robustness.uniform_buffers.then_some(MemorySpace::Ubo));
        bounds_checked.extend(robustness.storage_buffers.then_some(MemorySpace::Ssbo));
        progress |= observer.run("narrow_accesses", shader, target::narrow_accesses);
        progress |= observer.run("merge_accesses", shader, |shader| {
            target::merge_accesses(shader, rule, &bounds_checked)
        });
        progress |= observer.run("fit_accesses", shader, |shader| {
            target::fit_accesses(shader, rule)
        });
    }
    Ok(progress)
}
