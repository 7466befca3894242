//! The steps of a road.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spirv::{ExecutionModel, Op};

use super::compile::Compiler;
use super::hlsl::with_vulkan_attributes;
use super::{Compare, Outcome, Rewrite, Road, Translators};
use crate::guard::run_guarded;
use crate::{instructions, read_words};

/// Stages to translate, and the stages whose results they must keep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trip<'a> {
    pub(super) reference: &'a [PathBuf],
    pub(super) stages: &'a [PathBuf],
}

impl<'a> Trip<'a> {
    /// The original's trip, and the output's.
    pub(super) fn both(rewrite: &'a Rewrite) -> [Self; 2] {
        let reference = &rewrite.original;
        [reference, &rewrite.output].map(|stages| Self { reference, stages })
    }
}

impl Translators {
    /// Takes several trips down a road together, with their files in `folder`.
    pub(super) fn travel(
        &self,
        road: Road,
        trips: &[Trip<'_>],
        compare: Compare<'_>,
        folder: &Path,
    ) -> Vec<Outcome> {
        let translations: Vec<Result<Vec<String>, String>> = trips
            .iter()
            .enumerate()
            .map(|(number, trip)| {
                let stages = trip.stages.iter().enumerate();
                stages
                    .map(|(position, file)| {
                        translate(road, file, folder, &format!("{number}-{position}"))
                    })
                    .collect()
            })
            .collect();

        let compiler = Compiler {
            judges: &self.judges,
            road,
            folder,
        };
        let all: Vec<String> = translations.iter().flatten().flatten().cloned().collect();
        let errors = compiler.compile(&all);

        let finish = |(trip, translation): (&Trip<'_>, Result<Vec<String>, String>)| {
            let names = match translation {
                Ok(names) => names,
                Err(why) => return Outcome::Refused(why),
            };
            if let Some(why) = names.iter().find_map(|name| errors.get(name)) {
                return Outcome::NotCompiled(why.clone());
            }
            if road.links(names.len())
                && let Err(why) = compiler.link(&names)
            {
                return Outcome::NotLinked(why);
            }
            if !road.compares() {
                return Outcome::Passed;
            }
            let compiled: Vec<_> = names.iter().map(|name| compiler.output(name)).collect();
            compare(trip.reference, &compiled)
        };
        trips.iter().zip(translations).map(finish).collect()
    }
}

/// Translates one module into `folder`, and gives the name of the translation.
fn translate(road: Road, module: &Path, folder: &Path, stem: &str) -> Result<String, String> {
    // Under a plain name, since naga goes by the extension and its messages quote the name.
    let input = format!("{stem}.in.spv");
    fs::copy(module, folder.join(&input)).expect("a module can be copied");

    let Some(flags) = road.spirv_cross_flags() else {
        let name = format!(
            "{stem}.{}",
            if road == Road::Wgsl {
                "wgsl"
            } else {
                "naga.spv"
            }
        );
        run_guarded(naga(&input, &name).current_dir(folder)).into_result()?;
        return Ok(name);
    };
    let name = format!("{stem}.{}", stage_extension(module)?);
    let mut command = Command::new("spirv-cross");
    command
        .current_dir(folder)
        .args(flags)
        .args([&input, "--output", &name]);
    run_guarded(&mut command).into_result()?;
    if road == Road::Hlsl {
        let path = folder.join(&name);
        let hlsl = fs::read(&path).expect("SPIRV-Cross wrote its output");
        let hlsl = with_vulkan_attributes(&String::from_utf8_lossy(&hlsl));
        fs::write(path, hlsl).expect("the translation can be written");
    }
    Ok(name)
}

/// naga, told not to flip the position's y axis on the way in or out.
pub(super) fn naga(input: &str, output: &str) -> Command {
    let mut command = Command::new("naga");
    // Its warnings would come before its errors.
    command.env("RUST_LOG", "error");
    command.args(["--keep-coordinate-space", input, output]);
    command
}

/// The extension by which glslang knows the stage of the module's first entry point.
fn stage_extension(module: &Path) -> Result<&'static str, String> {
    let words = read_words(module);
    let entry = instructions(&words).find(|(op, _)| *op == Op::EntryPoint);
    let model = entry.and_then(|(_, operands)| ExecutionModel::from_u32(*operands.first()?));
    Ok(match model.ok_or("it has no entry point")? {
        ExecutionModel::Vertex => "vert",
        ExecutionModel::TessellationControl => "tesc",
        ExecutionModel::TessellationEvaluation => "tese",
        ExecutionModel::Geometry => "geom",
        ExecutionModel::Fragment => "frag",
        ExecutionModel::GLCompute | ExecutionModel::Kernel => "comp",
        ExecutionModel::TaskNV | ExecutionModel::TaskEXT => "task",
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => "mesh",
        ExecutionModel::RayGenerationKHR => "rgen",
        ExecutionModel::IntersectionKHR => "rint",
        ExecutionModel::AnyHitKHR => "rahit",
        ExecutionModel::ClosestHitKHR => "rchit",
        ExecutionModel::MissKHR => "rmiss",
        ExecutionModel::CallableKHR => "rcall",
    })
}
