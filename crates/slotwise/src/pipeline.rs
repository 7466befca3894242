//! The stages of one pipeline.

use ir_builder::{Observer, PassError};
use ir_core::{ResourceLayout, Shader, Stage};

use crate::{Backend, Compiled, Error, Linked, Module, Options, stamp};

/// Modules that make one pipeline, ready to link or compile.
///
/// They are held in *pipeline order*, which is the order that data flows through them. An [`Error`]
/// counts them in the order that they were given.
///
/// ```
/// use slotwise::{Form, Module, Options, Pipeline};
///
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders"))?;
/// let fragment = Module::from_bytes(&std::fs::read("lit.frag.spv")?)?;
/// let vertex = Module::from_bytes(&std::fs::read("lit.vert.spv")?)?;
/// let mut pipeline = Pipeline::new(vec![fragment, vertex])?;
/// assert_eq!(pipeline.positions(), [1, 0]);
///
/// let options = Options::default().specialize("SPECULAR", false);
/// pipeline.specialize(&options)?;
/// let linked = pipeline.link(&options, &mut ())?;
/// println!("{}", linked.report());
/// let files = linked.to_bytes(|_| Form::Spirv, &options)?;
/// assert_eq!(files.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pipeline {
    modules: Vec<Module>,
    positions: Vec<usize>,
    fragments: Fragments,
}

/// What is known of the fragment shaders that a pipeline's other stages are used with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fragments {
    /// There is one at most. Without it, any may follow.
    OneOrAny,
    /// They are all there, and may be several or none.
    AllGiven,
}

impl Pipeline {
    /// Takes stages in any order. They must pass the checks of [`pipeline_order`].
    pub fn new(modules: Vec<Module>) -> Result<Self, Error> {
        Self::of(modules, Fragments::OneOrAny)
    }

    /// Takes the stages before the rasteriser, with all the fragment shaders that they are ever
    /// used with: several, one or none. The fragment shaders keep their order among themselves.
    ///
    /// [`Pipeline::link`] then makes one set of shared stages that works with each, as pipeline
    /// libraries and shader objects need. With none, as for a depth pass, it removes the varyings.
    pub fn shared(modules: Vec<Module>) -> Result<Self, Error> {
        Self::of(modules, Fragments::AllGiven)
    }

    fn of(mut modules: Vec<Module>, fragments: Fragments) -> Result<Self, Error> {
        // Linking, lowering and running all start from variables or semantic I/O.
        #[cfg(feature = "legacy_io")]
        for (position, module) in modules.iter_mut().enumerate() {
            if module.shader().io_form == ir_core::IoForm::Legacy {
                ir_passes::legacy_io::legacy_io_to_semantic(module.shader_mut())
                    .map_err(|error| Error::from(error).in_stage(position))?;
            }
        }
        let positions = order_of(&modules, fragments)?;
        modules.sort_by_key(|module| module.shader().stage());
        Ok(Self {
            modules,
            positions,
            fragments,
        })
    }

    /// Reads stages from SPIR-V, in any order.
    pub fn from_words(stages: &[impl AsRef<[u32]>]) -> Result<Self, Error> {
        Self::new(read_stages(stages)?)
    }

    /// The stages, in pipeline order.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// The stages, in pipeline order, to keep.
    pub fn into_modules(self) -> Vec<Module> {
        self.modules
    }

    /// For each pipeline that can be made of the stages, their indices among
    /// [`Pipeline::modules`]. There is one, unless several fragment shaders share the rest.
    pub fn pairings(&self) -> Vec<Vec<usize>> {
        let is_shared = |module: &Module| module.shader().stage() != Some(Stage::Fragment);
        let shared = self.modules.partition_point(is_shared);
        if shared == self.modules.len() {
            return vec![(0..shared).collect()];
        }
        let pairing = |fragment| (0..shared).chain([fragment]).collect();
        (shared..self.modules.len()).map(pairing).collect()
    }

    /// Where each of [`Pipeline::modules`] was among the stages given.
    pub fn positions(&self) -> &[usize] {
        &self.positions
    }

    /// Applies what `options` say about specialisation constants to each stage that has them. A
    /// value for one that no stage has is an error.
    pub fn specialize(&mut self, options: &Options) -> Result<(), Error> {
        for value in &options.specs.baked {
            let has_it = |module: &Module| value.applies_to(module.shader());
            if !self.modules.iter().any(has_it) {
                let constant = value.key().to_string();
                return Err(Error::UnknownConstant { constant });
            }
        }
        for (module, &position) in self.modules.iter_mut().zip(&self.positions) {
            let applied = options.specs.apply_to_stage(module.shader_mut());
            applied.map_err(|error| Error::from(error).in_stage(position))?;
        }
        Ok(())
    }

    /// Only checks that every input has an output that matches it.
    pub fn check(self) -> Result<(), Error> {
        let positions = self.positions;
        let stages = into_shaders(self.modules);
        let check = match self.fragments {
            Fragments::OneOrAny => linker::check,
            Fragments::AllGiven => linker::check_shared,
        };
        check(&stages).map_err(|error| Error::Link { error, positions })
    }

    /// Checks that every stage fits a resource layout.
    pub fn check_resources(&self, layout: &ResourceLayout) -> Result<(), Error> {
        for (module, &position) in self.modules.iter().zip(&self.positions) {
            let fit = layout.check(module.shader()).map_err(PassError::Layout);
            fit.map_err(|error| Error::from(error).in_stage(position))?;
        }
        Ok(())
    }

    /// The resource layout that [`Pipeline::link`] works under: that of `options`, which the stages
    /// must fit, or else the one that is derived from them. An array whose length is a
    /// specialisation constant has its default length.
    pub fn resource_layout(&self, options: &Options) -> Result<ResourceLayout, Error> {
        let mut frozen = self.clone();
        frozen.specialize(&Options::default().freeze_specs(true))?;
        let positions = frozen.positions;
        let stages = into_shaders(frozen.modules);
        linker::resource_layout(&stages, &options.for_linker())
            .map_err(|error| Error::Link { error, positions })
    }

    /// [`Pipeline::resource_layout`], for [`Pipeline::compile`]. A backend also gives a binding to
    /// what OpenGL keeps outside any buffer.
    pub fn compiled_resource_layout(&self, options: &Options) -> Result<ResourceLayout, Error> {
        let mut bound = self.clone();
        for (module, &position) in bound.modules.iter_mut().zip(&self.positions) {
            ir_backend::bind_loose_resources(module.shader_mut())
                .map_err(|error| Error::from(error).in_stage(position))?;
        }
        bound.resource_layout(options)
    }

    /// See [`Module::prepare_for_variants`].
    pub fn prepare_for_variants(&mut self, options: &Options) {
        for module in &mut self.modules {
            module.prepare_for_variants(options);
        }
    }

    /// Optimises the stages together. Pass `&mut ()` to watch nothing.
    ///
    /// It does not specialise: call [`Pipeline::specialize`] first.
    pub fn link(self, options: &Options, observer: &mut dyn Observer) -> Result<Linked, Error> {
        if options.skips_optimizer() {
            return Err(Error::LinkWithoutOptimizer);
        }
        let positions = self.positions;
        let mut stages = into_shaders(self.modules);
        let link = match self.fragments {
            Fragments::OneOrAny => linker::link_to_variables,
            Fragments::AllGiven => linker::link_shared,
        };
        match link(&mut stages, &options.for_linker(), observer) {
            Ok(report) => Linked::new(stages, positions, report).transformed(options, observer),
            Err(error) => Err(Error::Link { error, positions }),
        }
    }

    /// Links the stages, unless [`Options::separate`] is set, and lowers them for a GPU.
    ///
    /// Specialisation constants take their defaults: call [`Pipeline::specialize`] first.
    pub fn compile<B: Backend>(
        self,
        key: &B::Key,
        options: &Options,
        observer: &mut dyn Observer,
    ) -> Result<Compiled<B::Layout>, Error> {
        let positions = self.positions;
        let stages = into_shaders(self.modules);
        B::compile(stages, key, &options.for_backend(), observer).map_err(|error| match error {
            ir_backend::CompileError::Link(error) => Error::Link { error, positions },
            error => Error::Compile { error, positions },
        })
    }
}

pub(crate) fn read_stages(stages: &[impl AsRef<[u32]>]) -> Result<Vec<Module>, Error> {
    let mut modules = Vec::with_capacity(stages.len());
    for (position, words) in stages.iter().enumerate() {
        let module = Module::from_words(words.as_ref());
        modules.push(module.map_err(|error| error.in_stage(position))?);
    }
    Ok(modules)
}

fn into_shaders(modules: Vec<Module>) -> Vec<Shader> {
    modules.into_iter().map(Module::into_shader).collect()
}

/// The positions of the modules in the order that data flows through them.
///
/// Each must have one entry point, and together they must be stages of one pipeline. A stage that
/// has been linked must be beside the partners that it was linked with.
pub fn pipeline_order(modules: &[Module]) -> Result<Vec<usize>, Error> {
    order_of(modules, Fragments::OneOrAny)
}

fn order_of(modules: &[Module], fragments: Fragments) -> Result<Vec<usize>, Error> {
    let mut stage_at = Vec::with_capacity(modules.len());
    for (position, module) in modules.iter().enumerate() {
        stage_at.push(module.stage().map_err(|error| error.in_stage(position))?);
    }
    let mut order: Vec<usize> = (0..modules.len()).collect();
    order.sort_by_key(|&position| stage_at[position]);

    let mut neighbours: Vec<[usize; 2]> = order.array_windows().copied().collect();
    let is_shared = |&position: &usize| stage_at[position] != Stage::Fragment;
    if fragments == Fragments::AllGiven
        && let Some(last_shared) = order.iter().copied().rfind(is_shared)
    {
        for [producer, consumer] in &mut neighbours {
            if !is_shared(producer) && !is_shared(consumer) {
                *producer = last_shared;
            }
        }
    }
    for &positions in &neighbours {
        let stages = positions.map(|position| stage_at[position]);
        let [earlier, later] = stages;
        if earlier == later {
            let stage = earlier;
            return Err(Error::RepeatedStage { stage, positions });
        }
        if !can_share_pipeline(earlier, later) {
            return Err(Error::MixedStages { stages, positions });
        }
    }
    for &positions in &neighbours {
        let [producer, consumer] = positions.map(|position| modules[position].shader());
        if !stamp::are_partners(producer, consumer) {
            let stages = positions.map(|position| stage_at[position]);
            return Err(Error::NotLinkedTogether { stages, positions });
        }
    }
    Ok(order)
}

/// Whether two stages that sort next to each other belong to the same kind of pipeline. [`Stage`]
/// sorts the graphics stages first, and the ray-tracing ones last.
fn can_share_pipeline(earlier: Stage, later: Stage) -> bool {
    match later {
        Stage::TessControl | Stage::TessEval | Stage::Geometry | Stage::Fragment => true,
        Stage::Mesh => earlier == Stage::Task,
        Stage::LegacyMesh => earlier == Stage::LegacyTask,
        _ => earlier >= Stage::RayGeneration,
    }
}
