//! Runs the files under `filetests/`. Each holds a pipeline, with a `shader` line to start a stage.
//!
//! The pipeline is linked twice: to semantic I/O, as for a backend, and to variables, as for SPIR-V.
//! Both results must behave as the original does. Besides the directives of [`filetest`]:
//!
//! | directive | meaning |
//! |---|---|
//! | `; options: a, b` | turns on link options and packing rules, by their fields' names, or tunes for a family of GPUs |
//! | `; layout: JSON` | gives the resource layout, which the results must fit too |
//! | `; check:` and its kin | see the report, and then the stages with semantic I/O |
//! | `; as variables` | makes them see the result with variables instead |
//! | `; unmodelled` | the same, for a pipeline that has no semantic form: linking it for a backend must fail |
//! | `; shared` | links for all its fragment shaders at once, and compares the result beside each, and beside none |
//! | `; unchanged` | each stage's code must be what it would be if it were linked alone |

use std::process::ExitCode;

use filetest::{Comparisons, Failed, TestFile, checked_text, require_same_text};
use ir_core::{Shader, Stage};
use ir_exec::{Pipeline, Verdict};
use linker::{LinkOptions, Report, link, link_shared, link_to_variables};

fn main() -> ExitCode {
    filetest::run_files("tests/filetests", test)
}

fn test(file: TestFile<'_>) -> Result<(), Failed> {
    let original = file.stages(&[])?;
    let options = options(file)?;
    let mut comparisons = Comparisons::new(file)?;

    if file.has_flag("shared") {
        return test_shared(file, &original, &options, comparisons);
    }

    let mut semantic = original.clone();
    let outcome = link(&mut semantic, &options, &mut ());
    let semantic_text = if file.has_flag("unmodelled") {
        if outcome.is_ok() {
            return Err("it should have no semantic form".into());
        }
        None
    } else {
        let Some(report) = file.unless_expected_error(outcome)? else {
            return Ok(());
        };
        let text = printed(&report, &semantic, "link")?;
        comparisons.record("link", compare(&original, &semantic, &options), &text)?;
        Some(text)
    };

    let mut variables = original.clone();
    let report = link_to_variables(&mut variables, &options, &mut ())?;
    let variables_text = printed(&report, &variables, "link_to_variables")?;
    linker::check(&variables)?;
    linker::check_resources(&variables, &linker::resource_layout(&original, &options)?)?;
    let verdict = compare(&original, &variables, &options);
    comparisons.record("link_to_variables", verdict, &variables_text)?;
    comparisons.finish()?;

    if file.has_flag("unchanged") {
        require_same_as_alone(original, &semantic, &options)?;
        if !file.has_checks()? {
            return Ok(());
        }
    }
    match semantic_text {
        Some(text) if !file.has_flag("as variables") => file.match_checks(&text),
        _ => file.match_checks(&variables_text),
    }
}

fn test_shared(
    file: TestFile<'_>,
    original: &[Shader],
    options: &LinkOptions,
    mut comparisons: Comparisons<'_>,
) -> Result<(), Failed> {
    let mut linked = original.to_vec();
    let outcome = link_shared(&mut linked, options, &mut ());
    let Some(report) = file.unless_expected_error(outcome)? else {
        return Ok(());
    };
    let text = printed(&report, &linked, "link_shared")?;
    linker::check_shared(&linked)?;

    let shared = original.partition_point(|shader| shader.stage() != Some(Stage::Fragment));
    let idle = ir_core::text::parse("shader fragment\nfn @main() {\n}", &[])?;
    let fragments = original[shared..].iter().zip(&linked[shared..]);
    for (old, new) in fragments.chain([(&idle, &idle)]) {
        let before = [&original[..shared], std::slice::from_ref(old)].concat();
        let after = [&linked[..shared], std::slice::from_ref(new)].concat();
        comparisons.record("link_shared", compare(&before, &after, options), &text)?;
    }
    comparisons.finish()?;
    file.match_checks(&text)
}

/// The report and then the stages, which must be valid and survive both stored forms.
fn printed(report: &Report, stages: &[Shader], step: &str) -> Result<String, Failed> {
    let mut text = report.to_string();
    for stage in stages {
        text += &checked_text(stage, &[], step)?;
    }
    Ok(text)
}

fn compare(original: &[Shader], linked: &[Shader], options: &LinkOptions) -> Verdict {
    let mut settings = ir_exec::Options::default();
    settings.exact = options.exact;
    ir_exec::compare(&Pipeline::new(original), &Pipeline::new(linked), &settings)
}

fn require_same_as_alone(
    original: Vec<Shader>,
    linked: &[Shader],
    options: &LinkOptions,
) -> Result<(), Failed> {
    for (mut alone, linked) in original.into_iter().zip(linked) {
        link(std::slice::from_mut(&mut alone), options, &mut ())?;
        require_same_text(&code(&alone), &code(linked), "linking changed a stage")?;
    }
    Ok(())
}

fn options(file: TestFile<'_>) -> Result<LinkOptions, Failed> {
    let mut options = LinkOptions::default();
    options.resources = file.resource_layout()?;
    for name in file.options() {
        match name {
            "exact" => options.exact = true,
            "keep_locations" => options.keep_locations = true,
            "move_uniforms" => options.move_uniforms = true,
            "mix_interpolation" => options.packing.mix_interpolation = true,
            "mix_sampling" => options.packing.mix_sampling = true,
            "mix_flat" => options.packing.mix_flat = true,
            "mix_convergent_flat" => options.packing.mix_convergent_flat = true,
            "mix_types" => options.packing.mix_types = true,
            "separate_patch_locations" => options.packing.separate_patch_locations = true,
            "vectorize" => options.packing.vectorize = true,
            _ => {
                let tuning = name
                    .parse()
                    .map_err(|_| format!("there is no option `{name}`"))?;
                options.optimizer.tuning = Some(tuning);
            }
        }
    }
    Ok(options)
}

/// The text of a stage's functions, without the flags that only say who reads an output.
fn code(shader: &Shader) -> String {
    let text = shader
        .to_string()
        .replace("|no_varying", "")
        .replace("|no_system_value", "");
    let first_function = text.find("\nfn ").expect("a stage has a function");
    text[first_function..].to_owned()
}
