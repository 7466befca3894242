//! Toy with one bug: its fragment shaders forget the slots that the driver reserves.
//!
//! Each stage is valid, and the table looks right. Only running the stages together shows the bug.

use ir_backend::ir_builder::{Observer, PassError, Progress};
use ir_backend::ir_core::intrinsic::IntrinsicSet;
use ir_backend::ir_core::{ResourceLayout, Shader, Stage};
use ir_backend::ir_exec::Model;
use ir_backend::{
    Assumptions, Backend, Compilation, CompileError, Component, DescriptorTable, Hardware,
    HardwareAddress, InstructionSet, IoTable, StageFacts,
};
use toy_backend::{Key, Layout, Toy};

fn main() -> std::process::ExitCode {
    slotwise::command::compile_main::<ToyWithBug>()
}

struct ToyWithBug;

impl Backend for ToyWithBug {
    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        layout: &mut Layout,
        compilation: &Compilation<'_, Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        let mut layout = layout.clone();
        if facts.stage == Stage::Fragment {
            layout.first_varying_slot -= compilation.key.reserved_slots;
        }
        Toy::lower(shader, facts, &mut layout, compilation, observer)
    }

    // All the rest is Toy's.
    type Key = Key;
    type Layout = Layout;
    type Plan = Layout;
    type Bound = ();

    const NAME: &'static str = Toy::NAME;
    const SETS: &'static [&'static IntrinsicSet] = Toy::SETS;
    const HARDWARE: Hardware = Toy::HARDWARE;

    fn assumptions(key: &Key) -> Assumptions {
        Toy::assumptions(key)
    }

    fn instruction_set(stage: Stage, key: &Key) -> InstructionSet {
        Toy::instruction_set(stage, key)
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        key: &Key,
    ) -> Result<DescriptorTable, PassError> {
        Toy::place_descriptors(resources, key)
    }

    fn lower_images(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
    ) -> Result<Progress, PassError> {
        Toy::lower_images(shader, facts, key)
    }

    fn lower_descriptors(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        bound: &mut (),
    ) -> Result<Progress, PassError> {
        Toy::lower_descriptors(shader, facts, key, bound)
    }

    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        Toy::make_io_direct(shader, facts, key, observer)
    }

    fn shape_io(
        shader: &mut Shader,
        facts: &StageFacts,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        Toy::shape_io(shader, facts, observer)
    }

    fn plan(
        stages: &[Shader],
        bound: Vec<()>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Layout, CompileError> {
        Toy::plan(stages, bound, compilation)
    }

    fn record(shader: &mut Shader, facts: &StageFacts, plan: &mut Layout) -> Result<(), PassError> {
        Toy::record(shader, facts, plan)
    }

    fn locate(plan: &Layout, used: Component) -> impl IntoIterator<Item = HardwareAddress> {
        Toy::locate(plan, used)
    }

    fn layout(plan: Layout, io: IoTable) -> Layout {
        Toy::layout(plan, io)
    }

    fn model(layout: &Layout) -> impl Model + Clone + Send + Sync + 'static {
        Toy::model(layout)
    }
}
