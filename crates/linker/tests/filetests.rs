//! Runs the files under `filetests/`. Each holds a pipeline, with a `shader` line to start a stage.
//!
//! - `; options: a, b` turns on link options and packing rules, by their fields' names.
//! - `; check:` and its kin are matched against the report, and then the linked stages.
//! - `; as variables` matches them against the result for SPIR-V, and not the semantic one.
//! - `; unmodelled` is the same, for a pipeline that has no semantic form and that the executor
//!   need not be able to run. Linking it for a backend must fail.
//! - `; unchanged` says that each stage's code must be what it would be if it were linked alone.
//! - `; error: text` says that linking must fail with a message that holds the text.
//!
//! The linked stages must behave as the originals do, in semantic form and as variables.

use std::process::ExitCode;

use filetest::{Failed, directive, match_checks};
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict, compare};
use linker::{LinkOptions, Report, link, link_to_variables};

fn main() -> ExitCode {
    filetest::run_files("tests/filetests", test)
}

fn test(text: &str) -> Result<(), Failed> {
    let (original, options) = (stages(text)?, options(text)?);
    let mut linked = original.clone();
    if directive(text, "unmodelled").is_some() {
        if link(&mut original.clone(), &options, &mut ()).is_ok() {
            return Err("it should have no semantic form".into());
        }
        let report = link_to_variables(&mut linked, &options, &mut ())?;
        linker::check(&linked)?;
        return match_checks(text, &printed(&report, &linked)?);
    }
    let report = match (
        link(&mut linked, &options, &mut ()),
        directive(text, "error:"),
    ) {
        (Err(error), Some(expected)) if error.to_string().contains(expected) => return Ok(()),
        (Ok(_), Some(expected)) => return Err(format!("it should fail with: {expected}").into()),
        (outcome, _) => outcome?,
    };
    let mut result = printed(&report, &linked)?;
    let mut raised = original.clone();
    let report = link_to_variables(&mut raised, &options, &mut ())?;
    if directive(text, "as variables").is_some() {
        result = printed(&report, &raised)?;
    }
    linker::check(&raised)?;
    for stages in [&linked, &raised] {
        same_behaviour(&original, stages, &options)?;
    }
    if directive(text, "unchanged").is_some() {
        for (mut alone, linked) in original.into_iter().zip(&linked) {
            link(std::slice::from_mut(&mut alone), &options, &mut ())?;
            pretty_assertions::assert_eq!(code(&alone), code(linked));
        }
        if directive(text, "check:").is_none() {
            return Ok(());
        }
    }
    match_checks(text, &result)
}

/// The report and then the stages, which must be valid.
fn printed(report: &Report, stages: &[Shader]) -> Result<String, Failed> {
    let mut text = report.to_string();
    for shader in stages {
        shader
            .validate()
            .map_err(|error| format!("{error}\n{shader}"))?;
        text += &shader.to_string();
    }
    Ok(text)
}

fn same_behaviour(
    original: &[Shader],
    linked: &[Shader],
    options: &LinkOptions,
) -> Result<(), Failed> {
    linked.iter().try_for_each(Shader::validate)?;
    let mut settings = ir_exec::Options::default();
    settings.exact = options.exact;
    match compare(&Pipeline::new(original), &Pipeline::new(linked), &settings) {
        Verdict::Same { .. } => Ok(()),
        other => Err(format!("{other:?}").into()),
    }
}

fn stages(text: &str) -> Result<Vec<Shader>, Failed> {
    let parse = |stage| Ok(ir_core::text::parse(&format!("shader {stage}"), &[])?);
    text.split("\nshader ").skip(1).map(parse).collect()
}

fn options(text: &str) -> Result<LinkOptions, Failed> {
    let mut options = LinkOptions::default();
    for name in directive(text, "options:")
        .into_iter()
        .flat_map(|list| list.split(", "))
    {
        *match name {
            "exact" => &mut options.exact,
            "keep_locations" => &mut options.keep_locations,
            "move_uniforms" => &mut options.move_uniforms,
            "mix_interpolation" => &mut options.packing.mix_interpolation,
            "mix_sampling" => &mut options.packing.mix_sampling,
            "mix_flat" => &mut options.packing.mix_flat,
            "mix_types" => &mut options.packing.mix_types,
            "separate_patch_locations" => &mut options.packing.separate_patch_locations,
            "vectorize" => &mut options.packing.vectorize,
            _ => return Err(format!("there is no option `{name}`").into()),
        } = true;
    }
    Ok(options)
}

/// A stage's functions, less the flags that only say who reads an output.
fn code(shader: &Shader) -> String {
    let text = shader
        .to_string()
        .replace("|no_varying", "")
        .replace("|no_system_value", "");
    text[text.find("\nfn ").expect("a function")..].into()
}
