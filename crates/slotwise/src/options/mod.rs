//! The choices that every job has.

mod config;
mod environment;
mod flags;
mod specs;
mod table;

use ir_core::ResourceLayout;
use ir_passes::algebra::Dialect;
use ir_passes::opt::{OptOptions, Tuning};
use linker::LinkOptions;

use self::environment::Environment;
pub use self::flags::{Flag, FlagError, Job};
use self::specs::{Specs, spec_value};
use crate::{Error, Strip, Transform};

/// How shaders are optimised and written. The default changes nothing that an application sees.
///
/// A specialisation constant is named by its id or its name, and its value is text, such as `true`,
/// `-3`, `3u`, `0x10` or `0.5f`. A value that the constant's type cannot hold is an error.
#[derive(Clone, Debug, Default)]
pub struct Options {
    exact: bool,
    pub(crate) tuning: Option<Tuning>,
    skip_optimizer: bool,
    remove_unused: bool,
    preserve_interface: bool,
    pub(crate) legalize_hlsl: bool,
    keep_locations: bool,
    move_uniforms: bool,
    separate: bool,
    resources: Option<ResourceLayout>,
    /// Where the output must be able to run.
    environments: Vec<Environment>,
    pub(crate) specs: Specs,
    pub(crate) strip: Vec<Strip>,
    transforms: Vec<Transform>,
}

impl Options {
    /// Whether to make only those rewrites that keep every bit of every floating-point result.
    #[must_use]
    pub fn exact(mut self, exact: bool) -> Self {
        self.exact = exact;
        self
    }

    /// Whether to leave the optimiser out, and do only what the other options ask. Stages cannot be
    /// linked without it.
    #[must_use]
    pub fn skip_optimizer(mut self, skip: bool) -> Self {
        self.skip_optimizer = skip;
        self
    }

    /// Asks for a change that goes beyond optimising.
    #[must_use]
    pub fn transform(mut self, transform: Transform) -> Self {
        self.transforms.push(transform);
        self
    }

    /// Whether a module keeps its unused inputs and outputs, whatever the other options ask.
    #[must_use]
    pub fn preserve_interface(mut self, preserve: bool) -> Self {
        self.preserve_interface = preserve;
        self
    }

    /// Shortens the machine code for one family of GPUs. The result still runs on any, but may be
    /// slower on the others. A backend always tunes for its own GPU, and ignores this.
    #[must_use]
    pub fn tune(mut self, tuning: Tuning) -> Self {
        self.tuning = Some(tuning);
        self
    }

    /// Whether to remove resources and specialisation constants that no code uses. That also asks for
    /// [`Transform::RemoveUnusedInterfaceVariables`] and [`Transform::TrimCapabilities`].
    #[must_use]
    pub fn remove_unused(mut self, remove: bool) -> Self {
        self.remove_unused = remove;
        self
    }

    /// Whether the output must be legal for any Vulkan device, though the input is the raw output of
    /// an HLSL front end. What cannot be made so is an error when the module is written.
    #[must_use]
    pub fn legalize_hlsl(mut self, legalize: bool) -> Self {
        self.legalize_hlsl = legalize;
        self
    }

    /// Whether linking leaves each varying that survives at its location and component.
    #[must_use]
    pub fn keep_locations(mut self, keep: bool) -> Self {
        self.keep_locations = keep;
        self
    }

    /// Whether linking may let a stage start to read uniforms that only its neighbour read. The
    /// application's pipeline layout must then show them to both.
    #[must_use]
    pub fn move_uniforms(mut self, allow: bool) -> Self {
        self.move_uniforms = allow;
        self
    }

    /// Gives the pipeline's resource layout. Every stage must fit it, and a stage starts to read a
    /// uniform buffer or push constants only where it shows them, whatever
    /// [`Options::move_uniforms`] says. The default is derived from the stages.
    #[must_use]
    pub fn resources(mut self, layout: ResourceLayout) -> Self {
        self.resources = Some(layout);
        self
    }

    /// Whether a backend lowers each stage without knowing its neighbours.
    #[must_use]
    pub fn separate(mut self, separate: bool) -> Self {
        self.separate = separate;
        self
    }

    /// Makes a specialisation constant an ordinary one, with this value.
    #[must_use]
    pub fn specialize(mut self, constant: impl ToString, value: impl ToString) -> Self {
        self.specs.baked.push(spec_value(constant, value));
        self
    }

    /// Changes a specialisation constant's default. The application can still override it. A
    /// module without that constant is left alone, so that one list can serve many.
    #[must_use]
    pub fn spec_default(mut self, constant: impl ToString, value: impl ToString) -> Self {
        self.specs.defaults.push(spec_value(constant, value));
        self
    }

    /// [`Options::spec_default`], with the value read as `spirv-opt` reads it: `010` is 8, and a
    /// 16-bit float rounds toward zero.
    #[must_use]
    pub fn spirv_opt_default(mut self, constant: &str, value: &str) -> Self {
        let default = spec_value(constant, value).in_dialect(Dialect::SpirvOpt);
        self.specs.defaults.push(default);
        self
    }

    /// Whether to make every other specialisation constant an ordinary one, with its default.
    #[must_use]
    pub fn freeze_specs(mut self, freeze: bool) -> Self {
        self.specs.freeze = freeze;
        self
    }

    /// Leaves a kind of information out of the output. The [`Stamp`](crate::Stamp) of a linked
    /// stage stays.
    #[must_use]
    pub fn strip(mut self, strip: Strip) -> Self {
        self.strip.push(strip);
        self
    }

    /// Whether [`Options::exact`] is set.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Whether a module would do as it is, but for its speed and size.
    pub fn only_optimizes(&self) -> bool {
        !self.legalize_hlsl
            && self.transforms().is_empty()
            && self.specs.is_empty()
            && self.strip.is_empty()
    }

    /// Whether `transform` is to be made.
    pub fn asks_for(&self, transform: Transform) -> bool {
        self.transforms().contains(&transform)
    }

    /// Why a result is meant to differ from its original on the same inputs, if it is. The reason
    /// is the rest of a sentence about an option, such as "rounds to 16 bits".
    pub fn intended_difference(&self) -> Option<&'static str> {
        let mut transforms = self.transforms.iter();
        transforms.find_map(|transform| transform.intended_difference())
    }

    pub(crate) fn skips_optimizer(&self) -> bool {
        self.skip_optimizer && !self.legalize_hlsl
    }

    /// The transforms that are asked for, in the order that they are made.
    pub(crate) fn transforms(&self) -> Vec<Transform> {
        use Transform::*;
        let mut transforms = self.transforms.clone();
        if self.remove_unused {
            transforms.extend([RemoveUnusedInterfaceVariables, TrimCapabilities]);
        }
        if self.preserve_interface {
            transforms.retain(|transform| {
                !matches!(
                    transform,
                    RemoveUnusedInterfaceVariables | EliminateDeadInputComponents
                )
            });
        }
        transforms.sort();
        transforms.dedup();
        transforms
    }

    /// Refuses a version of SPIR-V, as major and minor, that is too new for any `--target-env`.
    pub fn check_version(&self, version: (u8, u8)) -> Result<(), Error> {
        let mut environments = self.environments.iter();
        environments.try_for_each(|environment| environment.check(version))
    }

    pub(crate) fn for_optimizer(&self) -> OptOptions {
        let mut options = OptOptions::default().with_exact(self.exact);
        options.tuning = self.tuning;
        options.remove_unused_resources = self.remove_unused;
        options.legalize_hlsl = self.legalize_hlsl;
        options
    }

    /// The part of these options that a [`Backend`](crate::Backend) takes, to call one directly.
    pub fn for_backend(&self) -> ir_backend::Options {
        let mut options = ir_backend::Options::default()
            .with_exact(self.exact)
            .with_separate(self.separate)
            .with_move_uniforms(self.move_uniforms);
        options.resources = self.resources.clone();
        options
    }

    /// The part of these options that [`linker`] takes, to call it directly.
    pub fn for_linker(&self) -> LinkOptions {
        let mut options = LinkOptions::default();
        options.exact = self.exact;
        options.keep_locations = self.keep_locations;
        options.move_uniforms = self.move_uniforms;
        options.resources = self.resources.clone();
        options.optimizer = self.for_optimizer();
        options
    }
}
