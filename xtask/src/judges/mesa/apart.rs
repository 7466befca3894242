//! A driver's final NIR for each stage, compiled without knowledge of the stage's neighbours.
//!
//! Pipeline libraries part the fragment stage from the rest. That is all that a vertex and a
//! fragment shader need, and NVK never links stages anyway. The other drivers do link the stages
//! before the rasteriser, so for those more is asked:
//!
//! - The vertex shader is compiled once more, alone, to see all that it fetches.
//! - ANV compiles the other stages as shader objects. Its log shows them before their outputs have
//!   addresses, except for a control shader, so the outputs come from a pipeline that ends there.
//! - Turnip has no shader objects, and RADV's take the layout of memory at run time. On those two,
//!   what passes between two shaders through memory is not compared.

use std::path::PathBuf;

use ir_core::Stage;
use spirv::{ExecutionModel, Op};

use super::code::stage_of_nir;
use super::{Compiled, Detail, Driver, Drivers, Grouping};
use crate::{instructions, read_words};

/// What a driver makes of a pipeline's stages, each on its own.
#[derive(Clone, Debug)]
pub struct Apart {
    /// The driver.
    pub driver: Driver,
    /// The stages, in pipeline order.
    pub stages: Vec<ApartStage>,
    /// Fields of a backend's key, with the values that the driver's pipeline has.
    pub key: Vec<(&'static str, String)>,
    pub(super) fragment_scalar_arguments: Option<u32>,
}

/// One stage's final NIR.
#[derive(Clone, Debug)]
pub struct ApartStage {
    /// Which stage it is.
    pub stage: Stage,
    /// As part of the whole pipeline.
    pub nir: String,
    /// A listing that shows better what it reads.
    pub(super) for_reads: Option<String>,
    /// A listing that shows better what it writes.
    pub(super) for_writes: Option<String>,
}

impl ApartStage {
    /// Every listing that the comparison reads.
    pub fn listings(&self) -> impl Iterator<Item = &str> {
        let others = self.for_reads.iter().chain(&self.for_writes);
        [&self.nir].into_iter().chain(others).map(String::as_str)
    }
}

impl Drivers {
    /// Each stage's final NIR, or why the driver makes nothing of the pipeline.
    pub fn compile_apart(&self, driver: Driver, files: &[PathBuf]) -> Result<Apart, String> {
        let compile =
            |files: &[PathBuf], grouping| self.compile(driver, files, grouping, Detail::FinalNir);
        let whole = compile(files, Grouping::Libraries)?;

        let mut ordered: Vec<_> = files
            .iter()
            .map(|file| (stage_of(file), file.clone()))
            .collect();
        ordered.sort();
        let (order, files): (Vec<_>, Vec<_>) = ordered.into_iter().unzip();

        let mut stages = Vec::new();
        for (position, &stage) in order.iter().enumerate() {
            let mut apart = ApartStage {
                stage,
                nir: nir_of(&whole, stage)?,
                for_reads: None,
                for_writes: None,
            };
            let feeds_shader = order
                .get(position + 1)
                .is_some_and(|&next| next != Stage::Fragment);
            let ending_here = || nir_of(&compile(&files[..=position], Grouping::Libraries)?, stage);
            let as_object = || nir_of(&compile(&files, Grouping::Objects)?, stage);
            match (driver, stage) {
                (Driver::Brw, Stage::Vertex) if feeds_shader => apart.nir = ending_here()?,
                (Driver::Ir3 | Driver::Aco, Stage::Vertex) if feeds_shader => {
                    apart.for_reads = Some(ending_here()?);
                }
                (Driver::Brw, Stage::TessControl) => apart.nir = as_object()?,
                (Driver::Brw, Stage::TessEval | Stage::Geometry) => {
                    apart.for_reads = Some(as_object()?);
                    apart.for_writes = feeds_shader.then(ending_here).transpose()?;
                }
                _ => {}
            }
            stages.push(apart);
        }

        let gpu = gpu_fields(driver).iter();
        let mut key: Vec<_> = gpu
            .map(|&(field, value)| (field, value.to_owned()))
            .collect();
        key.push(("may_draw_points", whole.may_draw_points.to_string()));
        key.push(("view_mask", whole.view_mask.to_string()));
        key.extend(
            whole
                .patch_vertices
                .map(|count| ("patch_vertices", count.to_string())),
        );
        key.extend(tess_domain(&stages).map(|domain| ("tess_domain", domain.to_owned())));
        Ok(Apart {
            driver,
            stages,
            key,
            fragment_scalar_arguments: whole.fragment_scalar_arguments(),
        })
    }
}

/// The fields of a backend's key that describe the GPU which its driver is run as.
fn gpu_fields(driver: Driver) -> &'static [(&'static str, &'static str)] {
    match driver {
        Driver::Nak => &[("sm", "80")],
        Driver::Ir3 => &[("a650", "true")],
        // The GPU has mesh shaders, so ANV lays out any stage that it compiles apart to suit one.
        Driver::Brw => &[("chip", "meteor_lake"), ("mesh_shader", "true")],
        Driver::Aco | Driver::Agx => &[],
    }
}

/// The first listing of a stage. Later ones are other SIMD widths, or variants with fewer constants.
fn nir_of(compiled: &Compiled, stage: Stage) -> Result<String, String> {
    let found = compiled
        .final_nir
        .iter()
        .find(|nir| stage_of_nir(nir) == Some(stage));
    found
        .cloned()
        .ok_or_else(|| format!("the driver shows no NIR for the {stage} stage"))
}

/// The domain, from the numbers of Mesa's `tess_primitive_mode`.
fn tess_domain(stages: &[ApartStage]) -> Option<&'static str> {
    let mut lines = stages.iter().flat_map(|stage| stage.nir.lines());
    lines.find_map(|line| match line {
        "primitive_mode: 1" => Some("triangles"),
        "primitive_mode: 2" => Some("quads"),
        "primitive_mode: 3" => Some("isolines"),
        _ => None,
    })
}

/// The stage of a module that a driver has compiled, and which therefore has one entry point.
fn stage_of(file: &std::path::Path) -> Stage {
    let words = read_words(file);
    let entry = instructions(&words).find(|&(op, _)| op == Op::EntryPoint);
    match entry.and_then(|(_, operands)| ExecutionModel::from_u32(operands[0])) {
        Some(ExecutionModel::Vertex) => Stage::Vertex,
        Some(ExecutionModel::TessellationControl) => Stage::TessControl,
        Some(ExecutionModel::TessellationEvaluation) => Stage::TessEval,
        Some(ExecutionModel::Geometry) => Stage::Geometry,
        Some(ExecutionModel::TaskEXT) => Stage::Task,
        Some(ExecutionModel::MeshEXT) => Stage::Mesh,
        Some(ExecutionModel::Fragment) => Stage::Fragment,
        Some(ExecutionModel::GLCompute) => Stage::Compute,
        other => unreachable!("vkjudge refuses the execution model {other:?}"),
    }
}
