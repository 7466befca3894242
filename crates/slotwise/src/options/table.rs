//! Every flag that sets an option.
//!
//! A new entry in [`FLAGS`] is all that it takes for `opt`, `link`, a manifest's `flags` and
//! [`Options::with_flags`] to have a flag.

use ir_core::Scalar;
use ir_passes::algebra::{Dialect, parse_literal};

use super::config;
use super::environment::Environment;
use super::flags::Apply;
use crate::{Flag, Job, Options, Strip, Transform, Tuning};

/// Flags are applied in this order, whatever order they were given in.
pub(super) const FLAGS: &[Flag] = &[
    own(&["--exact"], |options, _| Ok(options.exact(true)))
        .help("Keep every bit of every floating-point result")
        .jobs(&[Job::Optimize, Job::Link, Job::Compile]),
    own(&["--tune"], tune)
        .value("GPU")
        .help("Shorten the machine code for nvidia, amd, intel, adreno or apple GPUs"),
    own(&["--spec"], specialize)
        .value("ID|NAME=VALUE")
        .help("Give a specialisation constant its value; the others stay symbolic")
        .jobs(&[Job::Optimize, Job::Link, Job::Compile]),
    own(&["--remove-unused"], |options, _| Ok(options.remove_unused(true)))
        .help("Remove the resources, specialisation constants, inputs and capabilities that no code uses"),
    own(&["--keep-locations"], |options, _| Ok(options.keep_locations(true)))
        .help("Leave each varying that survives at its location and component")
        .jobs(&[Job::Link]),
    own(&["--move-uniforms"], |options, _| Ok(options.move_uniforms(true)))
        .help("Let a stage start to read uniforms that only its neighbour read; the pipeline layout must show them to both")
        .jobs(&[Job::Link, Job::Compile]),
    // It comes before the flags that ask for the optimiser, which undo it.
    own(&["-O0"], |options, _| Ok(options.skip_optimizer(true))),
    spirv_opt(&["-O", "-Os"], optimize)
        .help("Optimise, which is the default; -Os and the common pass names do the same. With -O0, do only what other flags ask. -Oconfig=FILE reads flags from a file"),
    // The reader of flags puts the file's own in its place.
    spirv_opt(&[config::FLAG], no_effect).value("FILE"),
    spirv_opt(&["--target-env"], target_environment)
        .value("ENV")
        .help("Refuse a module whose SPIR-V version is too new for ENV, such as vulkan1.1 or spv1.3"),
    spirv_opt(&["--legalize-hlsl", "--interpolate-fixup", "--fix-storage-class"], |options, _| Ok(options.legalize_hlsl(true)))
        .help("Make the raw output of DXC or glslang legal for Vulkan, or fail and name the line"),
    spirv_opt(&["--strip-nonsemantic"], |options, _| Ok(options.strip(Strip::NonSemantic)))
        .help("Leave out non-semantic instructions, and what --strip-reflect does"),
    spirv_opt(&["--strip-reflect"], |options, _| Ok(options.strip(Strip::Reflection)))
        .help("Leave out HLSL semantics, user types and counter buffers"),
    spirv_opt(&["--strip-debug"], |options, _| Ok(options.strip(Strip::Debug)))
        .help("Leave out names, source text and line numbers"),
    spirv_opt(&["--set-spec-const-default-value"], spec_defaults)
        .value("ID:VALUE ...")
        .help("Change the defaults of those of these specialisation constants that the module has"),
    spirv_opt(&["--freeze-spec-const"], |options, _| Ok(options.freeze_specs(true)))
        .help("Make every specialisation constant an ordinary one, with its default"),
    spirv_opt(&["--trim-capabilities"], |options, _| Ok(options.transform(Transform::TrimCapabilities)))
        .help("Remove the capabilities and extensions that nothing needs"),
    spirv_opt(&["--remove-unused-interface-variables"], |options, _| Ok(options.transform(Transform::RemoveUnusedInterfaceVariables)))
        .help("Remove the inputs and outputs that have no use and no effect"),
    spirv_opt(&["--eliminate-dead-members"], |options, _| Ok(options.transform(Transform::EliminateDeadMembers)))
        .help("Remove unused members of uniform blocks and other structs; the rest keep their offsets"),
    spirv_opt(&["--eliminate-dead-input-components"], |options, _| Ok(options.transform(Transform::EliminateDeadInputComponents)))
        .help("Remove the unused last elements of arrays of vertex attributes"),
    spirv_opt(&["--relax-float-ops"], |options, _| Ok(options.transform(Transform::RelaxFloatOps)))
        .help("Give every 32-bit float operation relaxed precision"),
    spirv_opt(&["--convert-relaxed-to-half"], |options, _| Ok(options.transform(Transform::ConvertRelaxedToHalf)))
        .help("Do relaxed-precision arithmetic in 16 bits"),
    spirv_opt(&["--descriptor-scalar-replacement"], split_all_descriptors)
        .help("Give each descriptor in an array or a struct a binding of its own"),
    spirv_opt(&["--descriptor-array-scalar-replacement"], |options, _| Ok(options.transform(Transform::SplitDescriptorArrays)))
        .help("Do that for arrays only"),
    spirv_opt(&["--descriptor-composite-scalar-replacement"], |options, _| Ok(options.transform(Transform::SplitDescriptorStructs)))
        .help("Do that for structs only"),
    spirv_opt(&["--split-combined-image-sampler"], |options, _| Ok(options.transform(Transform::SplitCombinedImageSamplers)))
        .help("Declare an image and a sampler for each combined one, at its binding"),
    spirv_opt(&["--resolve-binding-conflicts"], |options, _| Ok(options.transform(Transform::ResolveBindingConflicts)))
        .help("Move a sampler that shares its binding to the next one, and later resources up"),
    spirv_opt(&["--graphics-robust-access"], |options, _| Ok(options.transform(Transform::RobustAccess)))
        .help("Clamp every index to its bounds"),
    spirv_opt(&["--wrap-opkill"], |options, _| Ok(options.transform(Transform::WrapOpKill)))
        .help("Give a function of its own to each discard that a loop's continue part can reach"),
    spirv_opt(&["--canonicalize-ids"], |options, _| Ok(options.transform(Transform::CanonicalizeIds)))
        .help("Number ids so that many modules compress better together"),
    spirv_opt(&["--preserve-interface"], |options, _| Ok(options.preserve_interface(true)))
        .help("Keep unused inputs and outputs, whatever other flags ask"),
    spirv_opt(&["--preserve-bindings"], no_effect)
        .help("Accepted: unused bindings always stay, without --remove-unused")
        .conflicts_with("--remove-unused"),
    spirv_opt(&["--preserve-spec-constants"], no_effect)
        .help("Accepted: unused specialisation constants always stay, without --remove-unused")
        .conflicts_with("--remove-unused"),
    spirv_opt(WITHOUT_EFFECT, no_effect),
    spirv_opt(&["--max-id-bound"], no_effect).optional_value("N"),
    spirv_opt(PASSES, optimize).optional_value("N"),
    // The command has flags of its own by these names. They change no result.
    spirv_opt(&["--validate-after-all", "--time-report", "--print-all"], no_effect).jobs(&[]),
];

/// Flags that ask for what slotwise always does, or that relax checks which it does not make.
const WITHOUT_EFFECT: &[&str] = &[
    "--compact-ids",
    "--flatten-decorations",
    "--remove-duplicates",
    "--unify-const",
    "--before-hlsl-legalization",
    "--relax-block-layout",
    "--relax-logical-pointer",
    "--relax-struct-store",
    "--scalar-block-layout",
    "--skip-block-layout",
    "--skip-validation",
    "--uniform-buffer-standard-layout",
    "--workgroup-scalar-block-layout",
];

/// Passes that only optimise, and their settings. A few take `=N`.
const PASSES: &[&str] = &[
    "--ccp",
    "--cfg-cleanup",
    "--combine-access-chains",
    "--convert-local-access-chains",
    "--copy-propagate-arrays",
    "--eliminate-dead-branches",
    "--eliminate-dead-code-aggressive",
    "--eliminate-dead-const",
    "--eliminate-dead-functions",
    "--eliminate-dead-inserts",
    "--eliminate-dead-variables",
    "--eliminate-insert-extract",
    "--eliminate-local-multi-store",
    "--eliminate-local-single-block",
    "--eliminate-local-single-store",
    "--fold-spec-const-op-composite",
    "--if-conversion",
    "--inline-entry-points-exhaustive",
    "--inline-entry-points-opaque",
    "--local-redundancy-elimination",
    "--loop-invariant-code-motion",
    "--loop-peeling",
    "--loop-unroll",
    "--loop-unswitch",
    "--merge-blocks",
    "--merge-return",
    "--private-to-local",
    "--reduce-load-size",
    "--redundancy-elimination",
    "--scalar-replacement",
    "--simplify-instructions",
    "--ssa-rewrite",
    "--strength-reduction",
    "--vector-dce",
];

/// The other flags of `spirv-opt`, which are refused by name.
pub(super) const UNSUPPORTED: &[&str] = &[
    "--amd-ext-to-khr",
    "--code-sink",
    "--convert-to-sampled-image",
    "--fix-func-call-param",
    "--legalize-multidim-array",
    "--loop-fission",
    "--loop-fusion",
    "--loop-peeling-threshold",
    "--loop-unroll-partial",
    "--modify-maximal-reconvergence",
    "--replace-desc-array-access-using-var-index",
    "--replace-invalid-opcode",
    "--spread-volatile-semantics",
    "--struct-packing",
    "--switch-descriptorset",
    "--upgrade-memory-model",
    "--workaround-1209",
];

/// A switch of slotwise's own, for the jobs that write SPIR-V.
const fn own(names: &'static [&'static str], apply: Apply) -> Flag {
    Flag {
        names,
        value_name: None,
        is_value_optional: false,
        help: None,
        is_from_spirv_opt: false,
        jobs: &[Job::Optimize, Job::Link],
        conflicts_with: None,
        apply,
    }
}

/// A switch that `spirv-opt` has too.
const fn spirv_opt(names: &'static [&'static str], apply: Apply) -> Flag {
    Flag {
        is_from_spirv_opt: true,
        ..own(names, apply)
    }
}

impl Flag {
    const fn value(mut self, name: &'static str) -> Self {
        self.value_name = Some(name);
        self
    }

    const fn optional_value(mut self, name: &'static str) -> Self {
        self.is_value_optional = true;
        self.value(name)
    }

    const fn help(mut self, help: &'static str) -> Self {
        self.help = Some(help);
        self
    }

    const fn jobs(mut self, jobs: &'static [Job]) -> Self {
        self.jobs = jobs;
        self
    }

    const fn conflicts_with(mut self, other: &'static str) -> Self {
        self.conflicts_with = Some(other);
        self
    }
}

fn no_effect(options: Options, _: &str) -> Result<Options, String> {
    Ok(options)
}

fn optimize(options: Options, _: &str) -> Result<Options, String> {
    Ok(options.skip_optimizer(false))
}

fn split_all_descriptors(options: Options, _: &str) -> Result<Options, String> {
    let options = options.transform(Transform::SplitDescriptorArrays);
    Ok(options.transform(Transform::SplitDescriptorStructs))
}

fn tune(options: Options, name: &str) -> Result<Options, String> {
    let tuning = name.trim().to_lowercase().parse::<Tuning>();
    let tuning = tuning.map_err(|unknown| unknown.to_string())?;
    if let Some(other) = options.tuning.filter(|&other| other != tuning) {
        return Err(format!("it is already tuned for {other}; give one family"));
    }
    Ok(options.tune(tuning))
}

/// The value is read later, when the constant's type is known.
fn specialize(options: Options, assignment: &str) -> Result<Options, String> {
    let (constant, value) = assignment
        .split_once('=')
        .ok_or("expected ID=VALUE or NAME=VALUE")?;
    Ok(options.specialize(constant.trim(), value.trim()))
}

fn target_environment(mut options: Options, name: &str) -> Result<Options, String> {
    options.environments.push(Environment::parse(name)?);
    Ok(options)
}

fn spec_defaults(mut options: Options, pairs: &str) -> Result<Options, String> {
    let mut seen = Vec::new();
    for pair in pairs.split_whitespace() {
        let (constant, value) = pair
            .split_once(':')
            .filter(|(constant, value)| !constant.is_empty() && !value.is_empty())
            .ok_or("expected pairs such as \"0:true 1:0.5\"")?;
        let constant = name_or_decimal_id(constant)?;
        if seen.contains(&constant) {
            return Err("a constant is given two values".to_owned());
        }
        options = options.spirv_opt_default(&constant, value);
        seen.push(constant);
    }
    Ok(options)
}

fn name_or_decimal_id(constant: &str) -> Result<String, String> {
    if constant.starts_with(|first: char| first.is_alphabetic() || first == '_') {
        return Ok(constant.to_owned());
    }
    let id = parse_literal(constant, Scalar::U32, Dialect::SpirvOpt)
        .map_err(|why| format!("an id cannot be read: {why}"))?;
    Ok(id.to_string())
}
