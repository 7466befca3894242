//! The flags of `spirv-opt`, so that `slotwise opt` can take its place in a build script.

use anyhow::{Result, ensure};
use clap::{Arg, ArgAction, ArgMatches, Command};
use ir_core::Scalar;
use ir_passes::algebra::{Dialect, parse_literal};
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
pub(super) struct Compatible {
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
    #[arg(long, value_name = "ID:VALUE ...", value_parser = defaults)]
    set_spec_const_default_value: Vec<Defaults>,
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
    accepted: Accepted,
}

impl Compatible {
    /// Adds what these flags ask for.
    pub(super) fn extend(&self, mut options: Options) -> Options {
        for (id, value) in self.set_spec_const_default_value.iter().flatten() {
            options = options.spirv_opt_default(id, value);
        }
        self.strips()
            .fold(options.freeze_specs(self.freeze_spec_const), Options::strip)
    }

    pub(super) fn strips(&self) -> impl Iterator<Item = Strip> {
        let flags = [
            (self.strip_nonsemantic, Strip::NonSemantic),
            (self.strip_reflect, Strip::Reflection),
            (self.strip_debug, Strip::Debug),
        ];
        flags
            .into_iter()
            .filter_map(|(given, strip)| given.then_some(strip))
    }

    /// Whether a flag changes specialisation constants.
    pub(super) fn specializes(&self) -> bool {
        self.freeze_spec_const || !self.set_spec_const_default_value.is_empty()
    }

    /// Refuses a version of SPIR-V that is too new for any `--target-env`.
    pub(super) fn check_environment(&self, (major, minor): (u8, u8)) -> Result<()> {
        for Environment { name, newest } in &self.target_env {
            ensure!(
                (major, minor) <= (1, *newest),
                "the module is SPIR-V {major}.{minor}, and {name} takes 1.{newest} at most"
            );
        }
        Ok(())
    }
}

/// Constants, each with the text of its value.
type Defaults = Vec<(String, String)>;

fn defaults(text: &str) -> Result<Defaults, String> {
    let mut defaults = Defaults::new();
    for pair in text.split_whitespace() {
        let (constant, value) = pair
            .split_once(':')
            .filter(|(constant, value)| !constant.is_empty() && !value.is_empty())
            .ok_or("expected pairs such as \"0:true 1:0.5\"")?;
        let is_name = constant.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let constant = if is_name {
            constant.to_owned()
        } else {
            let id = parse_literal(constant, Scalar::U32, Dialect::SpirvOpt);
            id.map_err(|why| format!("an id cannot be read: {why}"))?
                .to_string()
        };
        if defaults.iter().any(|(earlier, _)| *earlier == constant) {
            return Err("a constant is given two values".to_owned());
        }
        defaults.push((constant, value.to_owned()));
    }
    Ok(defaults)
}

#[derive(Clone, Debug)]
struct Environment {
    name: String,
    /// The minor number of the newest SPIR-V that it takes.
    newest: u8,
}

impl Environment {
    fn parse(name: &str) -> Result<Self, &'static str> {
        let newest = match name.to_lowercase().as_str() {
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
            newest,
        })
    }
}

/// The flags that are taken and need no answer.
#[derive(Debug)]
struct Accepted;

impl clap::Args for Accepted {
    fn augment_args(command: Command) -> Command {
        // Aliases cost less at start-up than an argument each.
        let any = |names: &'static [&str]| Arg::new(names[0]).long(names[0]).aliases(&names[1..]);
        command
            .arg(any(WITHOUT_EFFECT).hide(true).action(ArgAction::SetTrue))
            .arg(
                any(PASSES)
                    .hide(true)
                    .num_args(0..=1)
                    .require_equals(true)
                    .overrides_with(PASSES[0]),
            )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Accepted {
    fn from_arg_matches(_: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self)
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}
