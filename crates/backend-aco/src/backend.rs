//! The backend's steps, which `ir_backend` calls in order.

use ir_backend::lowering::system_values_to_inputs;
use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Compiled, Component, DescriptorTable,
    Hardware, HardwareAddress, InstructionSet, IoTable, Options, StageFacts, compile_alone,
};
use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, IoAccess, IoForm, ResourceLayout, Shader, Stage};
use ir_passes::io::{pack_clip_cull, vectorize_io};
use ir_passes::target;

use crate::hardware::{self, descriptor, instructions, limits};
use crate::layout::{Export, GeometryLayout, Layout};
use crate::{Key, intrinsics, lower};

/// The system values that take a fragment input, besides the point coordinate.
const FLAT_VALUES: [BuiltIn; 3] = [
    BuiltIn::PRIMITIVE_ID,
    BuiltIn::VIEWPORT_INDEX,
    BuiltIn::LAYER,
];

/// This backend, for code that works with any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aco;

/// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
pub fn compile(
    stages: Vec<Shader>,
    key: &Key,
    options: &Options,
    observer: &mut dyn Observer,
) -> Result<Compiled<Layout>, CompileError> {
    Aco::compile(stages, key, options, observer)
}

impl Backend for Aco {
    type Key = Key;
    type Layout = Layout;
    type Plan = Layout;
    type Bound = ();

    const NAME: &'static str = "aco";
    const SETS: &'static [&'static IntrinsicSet] = &[&intrinsics::ACO];
    const PASSES: &'static [Pass] = &[Pass::new(
        "lower_for_aco",
        "Compiles one stage on its own for AMD GPUs; takes the fields of the key",
        compile_alone::<Self>,
    )];
    const HARDWARE: Hardware = hardware::HARDWARE;

    #[cfg(feature = "model")]
    fn model(layout: &Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        crate::model::AcoModel::new(layout)
    }

    fn assumptions(key: &Key) -> Assumptions {
        key.assumptions()
    }

    fn instruction_set(_: Stage, _: &Key) -> InstructionSet {
        instructions::instruction_set()
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        limits::check_key(key)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        _: &Key,
    ) -> Result<DescriptorTable, PassError> {
        descriptor::place(resources)
    }

    fn subgroup_size(shader: &Shader, wanted: u32, _: &Key) -> Result<u32, PassError> {
        if GeometryLayout::may_be_legacy(shader) {
            Ok(limits::LEGACY_GEOMETRY_LANES)
        } else {
            Ok(wanted)
        }
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
    ) -> Result<Progress, PassError> {
        lower::check_atomics(shader)?;
        lower::lower_images(shader, facts)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
        _: &mut (),
    ) -> Result<Progress, PassError> {
        Ok(lower::lower_descriptors(shader, facts))
    }

    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        _: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        let stage = facts.stage;
        // Only a varying in LDS or in a ring has an address that the shader can compute.
        let needs_branches = |access: &IoAccess| {
            let is_memory = match stage {
                Stage::TessEval => !access.kind.is_output(),
                _ => stage.shares_outputs(),
            };
            !is_memory || !access.io.location.is_varying()
        };
        let mut progress = observer.try_run("lower_indirect_io", shader, |shader| {
            target::lower_indirect_io(shader, needs_branches)
        })?;
        if stage == Stage::Fragment {
            progress |= observer.run("system_values_to_inputs", shader, |shader| {
                system_values_to_inputs(shader, &FLAT_VALUES, Interpolation::Perspective)
            });
        }
        Ok(progress)
    }

    fn shape_io(
        shader: &mut Shader,
        facts: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        let input_clips = Some(facts.input_distances.clip);
        observer.try_run("lower_io_to_32_bits", shader, target::lower_io_to_32_bits)?;
        observer.try_run("pack_clip_cull", shader, |shader| {
            pack_clip_cull(shader, input_clips)
        })?;
        // A fragment shader loads its inputs a dword at a time anyway.
        if facts.stage != Stage::Fragment {
            observer.try_run("vectorize_io", shader, vectorize_io)?;
        }
        Ok(())
    }

    fn plan(
        stages: &[Shader],
        _: Vec<()>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Layout, CompileError> {
        Layout::plan(stages, compilation)
    }

    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        layout: &mut Layout,
        compilation: &Compilation<'_, Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        observer.try_run("lower_aco_io", shader, |shader| {
            lower::lower_io(
                shader,
                layout,
                &layout.stages[facts.position],
                compilation.key,
            )?;
            shader.io_form = IoForm::Driver;
            Ok(Progress::Changed)
        })?;
        Ok(())
    }

    fn lower_late(shader: &mut Shader, _: &StageFacts, _: &Key) -> Result<Progress, PassError> {
        Ok(lower::lower_arithmetic(shader))
    }

    fn record(
        shader: &mut Shader,
        facts: &StageFacts,
        layout: &mut Layout,
    ) -> Result<(), PassError> {
        let stage = &mut layout.stages[facts.position];
        stage.arguments = lower::number_arguments(shader)?;
        stage.exports = Export::all(shader);
        Ok(())
    }

    fn connect(layout: &mut Layout, _: &Compilation<'_, Key>) -> Result<(), CompileError> {
        layout.assign_registers()
    }

    fn locate(layout: &Layout, component: Component) -> impl IntoIterator<Item = HardwareAddress> {
        layout.locate(component)
    }

    fn layout(layout: Layout, io: IoTable) -> Layout {
        Layout { io, ..layout }
    }
}
