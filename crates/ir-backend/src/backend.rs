//! The steps that are particular to one GPU.

use ir_builder::{Observer, Pass, PassError, Progress};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::{ResourceLayout, Shader, Stage};

use crate::{
    Assumptions, Compilation, CompileError, Compiled, Component, DescriptorStep, DescriptorTable,
    Hardware, HardwareAddress, InstructionSet, IoTable, Options, PipelineKey, PipelineLayout,
    StageFacts,
};

/// One GPU's lowering.
///
/// To use a backend, call [`Backend::compile`]. To write one, implement the steps, which
/// [`compile`](crate::compile) calls in this order. Those marked "shared" are not the backend's.
///
/// | step | for | leaves |
/// |---|---|---|
/// | [`check_key`](Self::check_key) | the key | |
/// | [`place_descriptors`](Self::place_descriptors) | the resource layout | an offset for each binding |
/// | shared: optimise and link | the pipeline | one function a stage, with semantic I/O and explicit memory, within the [`Limits`](crate::Limits) |
/// | [`subgroup_size`](Self::subgroup_size) | each stage | the size that it is compiled for |
/// | [`lower_images`](Self::lower_images) | each stage | the backend's own texture and image intrinsics |
/// | shared: fit accesses | each stage | only loads and stores that the [`InstructionSet`] has |
/// | [`lower_descriptors`](Self::lower_descriptors) | each stage | no set and no binding |
/// | [`make_io_direct`](Self::make_io_direct) | each stage | only the dynamic I/O offsets that the hardware has |
/// | shared: normalise | each stage | only the system values and subgroup operations of the [`InstructionSet`]; the I/O that is left becomes the rows of the [`IoTable`] |
/// | [`shape_io`](Self::shape_io) | each stage | semantic I/O in the widths that the hardware has |
/// | [`plan`](Self::plan) | the pipeline | a place for everything that two stages must agree on |
/// | [`lower`](Self::lower) | each stage | the backend's own intrinsics in place of semantic I/O |
/// | shared: finish | that stage | scalar code with only the operations of the [`InstructionSet`]; it calls [`lower_late`](Self::lower_late) |
/// | [`record`](Self::record) | that stage | in the plan, what the final code uses |
/// | [`connect`](Self::connect) | the pipeline | in the plan, what depends on several lowered stages |
/// | [`locate`](Self::locate) | each component | the addresses in the [`IoTable`] |
/// | [`layout`](Self::layout) | the pipeline | the result |
///
/// A step that runs a pass does so through its `observer`, so that `--verify`, `--print-after` and
/// the like see it. An error from a step for one stage is blamed on that stage.
pub trait Backend: Sized {
    /// The pipeline state that the code depends on.
    type Key: PipelineKey;
    /// All that the driver must program.
    type Layout: PipelineLayout;
    /// What the backend keeps from [`Backend::plan`] to [`Backend::layout`]. It may be the layout
    /// itself, partly filled.
    type Plan;
    /// What [`Backend::lower_descriptors`] leaves for the plan, such as the buffers that it wants
    /// bound. It is the default if a driver's own step ran in that one's place.
    type Bound: Default;

    /// What `--target` calls it.
    const NAME: &'static str;
    /// Its intrinsics, for parsers.
    const SETS: &'static [&'static IntrinsicSet];
    /// Its passes that can be run by name. See [`compile_alone`](crate::compile_alone).
    const PASSES: &'static [Pass] = &[];
    /// Its stages, limits and rules for packing varyings.
    const HARDWARE: Hardware;

    /// Lowers a pipeline. The stages are in pipeline order, with one entry point each.
    fn compile(
        stages: Vec<Shader>,
        key: &Self::Key,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<Self::Layout>, CompileError> {
        crate::compile::<Self>(stages, key, options, observer)
    }

    /// [`Backend::compile`], with the driver's own lowering of descriptors. See
    /// [`compile_with_descriptors`](crate::compile_with_descriptors).
    fn compile_with_descriptors(
        stages: Vec<Shader>,
        key: &Self::Key,
        options: &Options,
        lower_descriptors: &mut DescriptorStep<'_>,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<Self::Layout>, CompileError> {
        crate::compile_with_descriptors::<Self>(stages, key, options, lower_descriptors, observer)
    }

    /// Brings a compiled stage back to the closed list. See [`legalize`](crate::legalize).
    fn legalize(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Self::Key,
        options: &Options,
    ) -> Result<(), PassError> {
        crate::legalize::<Self>(shader, facts, key, options, &mut ())
    }

    /// The hardware as the driver would program it from `layout`, for the executor. Without one,
    /// `--verify` says that the result is not checked.
    #[cfg(feature = "model")]
    fn model(_layout: &Self::Layout) -> impl ir_exec::Model + Clone + Send + Sync + 'static {
        crate::model::NoModel {
            backend: Self::NAME,
        }
    }

    /// What code that is compiled with `key` takes for granted.
    fn assumptions(key: &Self::Key) -> Assumptions;

    /// The closed list of operations that can remain in `stage`.
    fn instruction_set(stage: Stage, key: &Self::Key) -> InstructionSet;

    /// Refuses a key that the hardware cannot obey. What [`Backend::assumptions`] gives is checked
    /// against [`Backend::HARDWARE`] anyway.
    fn check_key(_key: &Self::Key) -> Result<(), PassError> {
        Ok(())
    }

    /// Says where each descriptor lies, with [`DescriptorTable::pack`]. It may depend on nothing but
    /// its arguments, so that stages which are compiled apart agree.
    fn place_descriptors(
        resources: &ResourceLayout,
        key: &Self::Key,
    ) -> Result<DescriptorTable, PassError>;

    /// The subgroup size to compile a linked stage for. `wanted` is the one that the key gives.
    fn subgroup_size(_shader: &Shader, wanted: u32, _key: &Self::Key) -> Result<u32, PassError> {
        Ok(wanted)
    }

    /// Turns texture and image operations into the backend's own intrinsics, with
    /// [`rewrite_images`](crate::resources::rewrite_images). A GPU without images leaves them, and
    /// they are refused.
    fn lower_images(
        _shader: &mut Shader,
        _facts: &StageFacts,
        _key: &Self::Key,
    ) -> Result<Progress, PassError> {
        Ok(Progress::Unchanged)
    }

    /// Replaces each `load_descriptor`, and each access to a buffer, by reads of the descriptors
    /// where [`Backend::place_descriptors`] put them. See [`resources`](crate::resources).
    fn lower_descriptors(
        _shader: &mut Shader,
        _facts: &StageFacts,
        _key: &Self::Key,
        _bound: &mut Self::Bound,
    ) -> Result<Progress, PassError> {
        Ok(Progress::Unchanged)
    }

    /// Turns each dynamic I/O offset that the hardware lacks into branches, and makes any other
    /// change that alters which components the stage uses.
    fn make_io_direct(
        shader: &mut Shader,
        facts: &StageFacts,
        key: &Self::Key,
        observer: &mut dyn Observer,
    ) -> Result<Progress, PassError>;

    /// Leaves I/O semantic, but in the dwords and slots that the hardware has. Every stage is shaped
    /// before [`Backend::plan`] sees any.
    fn shape_io(
        _shader: &mut Shader,
        _facts: &StageFacts,
        _observer: &mut dyn Observer,
    ) -> Result<(), PassError> {
        Ok(())
    }

    /// Decides what depends on more than one stage, such as the slots between them. `bound` has an
    /// entry for each stage.
    fn plan(
        stages: &[Shader],
        bound: Vec<Self::Bound>,
        compilation: &Compilation<'_, Self::Key>,
    ) -> Result<Self::Plan, CompileError>;

    /// Puts the backend's own intrinsics in place of one stage's semantic I/O and system values. The
    /// pass that does so must set `shader.io_form` to [`IoForm::Driver`](ir_core::IoForm::Driver).
    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        plan: &mut Self::Plan,
        compilation: &Compilation<'_, Self::Key>,
        observer: &mut dyn Observer,
    ) -> Result<(), PassError>;

    /// Has the last word on scalar code, once the shared steps have lowered its arithmetic: for what
    /// [`InstructionSet::replacing_late`] names, and for instructions that do the work of several. It
    /// may add only what is on the list, and must leave its own result alone if it runs again.
    fn lower_late(
        _shader: &mut Shader,
        _facts: &StageFacts,
        _key: &Self::Key,
    ) -> Result<Progress, PassError> {
        Ok(Progress::Unchanged)
    }

    /// Notes what a stage's final code uses, such as its [`Resources`](crate::Resources). It may
    /// renumber operands, and must add no instruction: the code has been checked already.
    fn record(
        shader: &mut Shader,
        facts: &StageFacts,
        plan: &mut Self::Plan,
    ) -> Result<(), PassError>;

    /// Decides what can only be known once every stage is lowered.
    fn connect(
        _plan: &mut Self::Plan,
        _compilation: &Compilation<'_, Self::Key>,
    ) -> Result<(), CompileError> {
        Ok(())
    }

    /// Where the hardware has one component of an input or output: nowhere if it drops it, and in
    /// several places if it is copied on its way.
    fn locate(plan: &Self::Plan, component: Component)
    -> impl IntoIterator<Item = HardwareAddress>;

    /// The finished layout, which holds `io`.
    fn layout(plan: Self::Plan, io: IoTable) -> Self::Layout;
}
