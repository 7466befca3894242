//! The flags of `spirv-opt`, so that `slotwise opt` can take its place in a build script.

use anyhow::{Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command};
use slotwise::ir_core::Scalar;
use slotwise::ir_passes::algebra::{Dialect, parse_literal};
use slotwise::{Options, Strip};

/// Flags that ask for what slotwise always does, or that relax checks which it does not make.
const WITHOUT_EFFECT: &[&str] = &[
    "preserve-interface",
    "before-hlsl-legalization",
    "relax-block-layout",
    "relax-logical-pointer",
    "relax-struct-store",
    "scalar-block-layout",
    "skip-block-layout",
    "skip-validation",
    "uniform-buffer-standard-layout",
    "workgroup-scalar-block-layout",
];

/// Passes that only optimise, and their settings. A few take `=N`.
const PASSES: &[&str] = &[
    "ccp",
    "cfg-cleanup",
    "combine-access-chains",
    "compact-ids",
    "convert-local-access-chains",
    "copy-propagate-arrays",
    "eliminate-dead-branches",
    "eliminate-dead-code-aggressive",
    "eliminate-dead-const",
    "eliminate-dead-functions",
    "eliminate-dead-inserts",
    "eliminate-dead-members",
    "eliminate-dead-variables",
    "eliminate-insert-extract",
    "eliminate-local-multi-store",
    "eliminate-local-single-block",
    "eliminate-local-single-store",
    "fold-spec-const-op-composite",
    "if-conversion",
    "inline-entry-points-exhaustive",
    "inline-entry-points-opaque",
    "local-redundancy-elimination",
    "loop-invariant-code-motion",
    "loop-peeling",
    "loop-unroll",
    "loop-unswitch",
    "max-id-bound",
    "merge-blocks",
    "merge-return",
    "private-to-local",
    "reduce-load-size",
    "redundancy-elimination",
    "remove-duplicates",
    "scalar-replacement",
    "simplify-instructions",
    "ssa-rewrite",
    "strength-reduction",
    "unify-const",
    "vector-dce",
];

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "As in spirv-opt")]
pub(super) struct SpirvOptFlags {
    /// Accepted, as are -Os and the common pass names: slotwise always optimises
    #[arg(short = 'O')]
    optimize: bool,
    /// The second letter of -Os.
    #[arg(short = 's', requires = "optimize", hide = true)]
    size: bool,
    /// Refuse a module whose SPIR-V version is too new for ENV, such as vulkan1.1 or spv1.3
    #[arg(long, value_name = "ENV", value_parser = Environment::parse)]
    target_env: Vec<Environment>,
    /// Leave out names, source text and line numbers
    #[arg(long)]
    strip_debug: bool,
    /// Leave out non-semantic instructions, and what --strip-reflect does
    #[arg(long)]
    strip_nonsemantic: bool,
    /// Leave out HLSL semantics, user types and counter buffers
    #[arg(long)]
    strip_reflect: bool,
    /// Change the defaults of those of these specialisation constants that the module has
    #[arg(long, value_name = "ID:VALUE ...", value_parser = SpecDefaults::parse)]
    set_spec_const_default_value: Vec<SpecDefaults>,
    /// Make every specialisation constant an ordinary one, with its default
    #[arg(long)]
    freeze_spec_const: bool,
    /// Accepted: unused bindings always stay, without --remove-unused
    #[arg(long, conflicts_with = "remove_unused")]
    preserve_bindings: bool,
    /// Accepted: unused specialisation constants always stay, without --remove-unused
    #[arg(long, conflicts_with = "remove_unused")]
    preserve_spec_constants: bool,
    #[command(flatten)]
    ignored: IgnoredFlags,
}

impl SpirvOptFlags {
    /// Adds what these flags ask for.
    pub(super) fn extend(&self, mut options: Options) -> Options {
        for SpecDefaults(defaults) in &self.set_spec_const_default_value {
            for SpecDefault { constant, value } in defaults {
                options = options.spirv_opt_default(constant, value);
            }
        }
        if self.strip_nonsemantic {
            options = options.strip(Strip::NonSemantic);
        }
        if self.strip_reflect {
            options = options.strip(Strip::Reflection);
        }
        if self.strip_debug {
            options = options.strip(Strip::Debug);
        }
        options.freeze_specs(self.freeze_spec_const)
    }

    /// Whether a flag asks for more than optimisation.
    pub(super) fn asks_for_change(&self) -> bool {
        self.strip_nonsemantic
            || self.strip_reflect
            || self.strip_debug
            || self.freeze_spec_const
            || !self.set_spec_const_default_value.is_empty()
    }

    /// Refuses a version of SPIR-V that is too new for any `--target-env`.
    pub(super) fn check_version(&self, (major, minor): (u8, u8)) -> Result<()> {
        for Environment { name, max_minor } in &self.target_env {
            ensure!(
                (major, minor) <= (1, *max_minor),
                "the module is SPIR-V {major}.{minor}, and {name} takes 1.{max_minor} at most"
            );
        }
        Ok(())
    }
}

/// The value of one `--set-spec-const-default-value`.
#[derive(Clone, Debug)]
struct SpecDefaults(Vec<SpecDefault>);

#[derive(Clone, Debug)]
struct SpecDefault {
    /// A name, or an id in decimal.
    constant: String,
    /// It is read later, when the constant's type is known.
    value: String,
}

impl SpecDefaults {
    fn parse(text: &str) -> Result<Self, String> {
        let mut defaults: Vec<SpecDefault> = Vec::new();
        for pair in text.split_whitespace() {
            let new = SpecDefault::parse(pair)?;
            if defaults.iter().any(|old| old.constant == new.constant) {
                return Err("a constant is given two values".to_owned());
            }
            defaults.push(new);
        }
        Ok(Self(defaults))
    }
}

impl SpecDefault {
    fn parse(pair: &str) -> Result<Self, String> {
        let (constant, value) = pair
            .split_once(':')
            .filter(|(constant, value)| !constant.is_empty() && !value.is_empty())
            .ok_or("expected pairs such as \"0:true 1:0.5\"")?;
        let is_name = constant.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let constant = if is_name {
            constant.to_owned()
        } else {
            let id = parse_literal(constant, Scalar::U32, Dialect::SpirvOpt)
                .map_err(|why| format!("an id cannot be read: {why}"))?;
            id.to_string()
        };
        let value = value.to_owned();
        Ok(Self { constant, value })
    }
}

/// The value of one `--target-env`.
#[derive(Clone, Debug)]
struct Environment {
    name: String,
    /// The minor number of the newest SPIR-V that it takes.
    max_minor: u8,
}

impl Environment {
    fn parse(name: &str) -> Result<Self, &'static str> {
        let max_minor = match name.to_lowercase().as_str() {
            "spv1.0" | "vulkan1.0" => 0,
            "opengl4.0" | "opengl4.1" | "opengl4.2" | "opengl4.3" | "opengl4.5" => 0,
            "spv1.1" => 1,
            "spv1.2" => 2,
            "spv1.3" | "vulkan1.1" => 3,
            "spv1.4" | "vulkan1.1spv1.4" => 4,
            "spv1.5" | "vulkan1.2" => 5,
            "spv1.6" | "vulkan1.3" | "vulkan1.4" => 6,
            _ => return Err("expected vulkan1.0 to vulkan1.4, spv1.0 to spv1.6, or opengl4.5"),
        };
        Ok(Self {
            name: name.to_owned(),
            max_minor,
        })
    }
}

/// Accepts [`WITHOUT_EFFECT`] and [`PASSES`], and keeps nothing of them.
#[derive(Debug)]
struct IgnoredFlags;

/// One hidden flag with all these names, since nothing needs to know which was given.
fn flag_with_names(names: &'static [&'static str]) -> Arg {
    let (&first, others) = names.split_first().expect("the list has names");
    Arg::new(first)
        .long(first)
        .aliases(others)
        .overrides_with(first)
        .hide(true)
}

impl clap::Args for IgnoredFlags {
    fn augment_args(command: Command) -> Command {
        let switches = flag_with_names(WITHOUT_EFFECT).action(ArgAction::SetTrue);
        let passes = flag_with_names(PASSES).num_args(0..=1).require_equals(true);
        command.arg(switches).arg(passes)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for IgnoredFlags {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}
