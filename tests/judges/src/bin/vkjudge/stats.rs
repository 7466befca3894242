//! `vkjudge stats`: what a hardware compiler reports about the code that it made.
//!
//! It takes one pipeline and starts no worker, so that it can be run through another C library's
//! loader. `judges::mesa` does that, and guards against crashes itself.

use crate::gpu::device::{Gpu, LIBRARIES, Purpose, Robustness, SHADER_OBJECTS, STATISTICS};
use crate::gpu::layout::Layout;
use crate::gpu::pipeline::Compiler;
use crate::plan::Plan;
use crate::plan::launch::Launch;
use crate::spv::shader::{Shader, Stage};
use anyhow::{Context, Result, ensure};
use ash::khr::pipeline_executable_properties::Device as ExecutableApi;
use ash::vk;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The stages of one pipeline, in any order
    #[arg(value_name = "STAGE", required = true)]
    stages: Vec<PathBuf>,
    /// Which stages the driver sees together
    #[arg(long, value_enum, default_value_t = Grouping::Pipeline)]
    grouping: Grouping,
    /// Also report the driver's own listings, such as its final NIR and the machine code
    #[arg(long)]
    listings: bool,
    /// Where to write the report, as JSON; drivers print to standard output themselves
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Grouping {
    /// All of them
    Pipeline,
    /// Those before the rasteriser, as one pipeline library; targets have four samples
    Libraries,
    /// None: each is a shader object, of which a driver tells only in its debug log
    Objects,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Report {
    Compiled {
        view_mask: u32,
        patch_vertices: Option<u32>,
        may_draw_points: bool,
        executables: Vec<Executable>,
    },
    /// This program cannot describe the pipeline, or the driver lacks a feature or gave an error.
    Refused(String),
}

/// One hardware stage, which may hold two API stages.
#[derive(Serialize)]
struct Executable {
    name: String,
    statistics: BTreeMap<String, u64>,
    listings: BTreeMap<String, String>,
}

impl Options {
    pub(crate) fn run(&self) -> Result<()> {
        let gpu = Gpu::open(Robustness::Off)?;
        let needed = match self.grouping {
            Grouping::Pipeline => STATISTICS,
            Grouping::Libraries => LIBRARIES,
            Grouping::Objects => SHADER_OBJECTS,
        };
        for extension in [STATISTICS, needed] {
            ensure!(gpu.has(extension), "the driver lacks {extension:?}");
        }
        let report = self
            .compile(&gpu)
            .unwrap_or_else(|error| Report::Refused(format!("{error:#}")));
        std::fs::write(&self.output, serde_json::to_vec(&report)?)
            .with_context(|| self.output.display().to_string())
    }

    fn compile(&self, gpu: &Gpu) -> Result<Report> {
        let shaders = Shader::read_all(&self.stages)?;
        gpu.check_support(&shaders, Purpose::Compile)?;
        let mut plan = Plan::reflect(&shaders)?;
        if let (Some(graphics), Grouping::Libraries) = (&mut plan.graphics, self.grouping) {
            // With one sample, a driver may interpolate everything at the pixel's centre.
            graphics.samples = vk::SampleCountFlags::TYPE_4;
        }
        let layout = Layout::new(gpu, &plan)?;

        let mut flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        if self.listings {
            flags |= vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        }
        let compiler = Compiler {
            gpu,
            plan: &plan,
            layout: &layout,
            flags,
            from_libraries: self.grouping == Grouping::Libraries,
        };
        let executables = if self.grouping == Grouping::Objects {
            compiler.compile_objects(&shaders)?;
            Vec::new()
        } else {
            let pipeline = compiler.compile(&shaders, 0)?;
            executables(gpu, pipeline.handle, self.listings)?
        };

        let (topology, patch_size) = match &plan.launch {
            Launch::Draw {
                topologies,
                patch_size,
                ..
            } => (Some(topologies[0]), Some(*patch_size)),
            Launch::Dispatch(_) | Launch::MeshTasks(_) => (None, None),
        };
        let has_geometry = shaders.iter().any(|shader| shader.stage == Stage::Geometry);
        Ok(Report::Compiled {
            view_mask: plan.graphics.as_ref().map_or(0, |state| state.view_mask()),
            patch_vertices: patch_size
                .filter(|_| topology == Some(vk::PrimitiveTopology::PATCH_LIST)),
            may_draw_points: has_geometry || topology != Some(vk::PrimitiveTopology::TRIANGLE_LIST),
            executables,
        })
    }
}

fn executables(gpu: &Gpu, pipeline: vk::Pipeline, with_listings: bool) -> Result<Vec<Executable>> {
    let api = ExecutableApi::new(&gpu.instance, &gpu.device);
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
    // SAFETY: the pipeline is this device's.
    let all_properties = unsafe { api.get_pipeline_executable_properties(&info) }?;

    let mut executables = Vec::new();
    for (properties, index) in all_properties.iter().zip(0..) {
        let info = vk::PipelineExecutableInfoKHR::default()
            .pipeline(pipeline)
            .executable_index(index);
        executables.push(Executable {
            name: properties.name_as_c_str()?.to_string_lossy().into_owned(),
            statistics: statistics(&api, &info)?,
            listings: if with_listings {
                listings(&api, &info)?
            } else {
                BTreeMap::new()
            },
        });
    }
    Ok(executables)
}

/// The statistics that are counts.
fn statistics(
    api: &ExecutableApi,
    info: &vk::PipelineExecutableInfoKHR,
) -> Result<BTreeMap<String, u64>> {
    let mut counts = BTreeMap::new();
    // SAFETY: the pipeline was made to capture statistics.
    for statistic in unsafe { api.get_pipeline_executable_statistics(info) }? {
        if statistic.format == vk::PipelineExecutableStatisticFormatKHR::UINT64 {
            let name = statistic.name_as_c_str()?.to_string_lossy().into_owned();
            // SAFETY: the format says which member of the union is set.
            counts.insert(name, unsafe { statistic.value.u64 });
        }
    }
    Ok(counts)
}

fn listings(
    api: &ExecutableApi,
    info: &vk::PipelineExecutableInfoKHR,
) -> Result<BTreeMap<String, String>> {
    // SAFETY: the pipeline was made to capture them. With no buffers, this gives only their sizes.
    let mut forms = unsafe { api.get_pipeline_executable_internal_representations(info) }?;
    let mut texts: Vec<Vec<u8>> = forms.iter().map(|form| vec![0; form.data_size]).collect();
    for (form, text) in forms.iter_mut().zip(&mut texts) {
        form.p_data = text.as_mut_ptr().cast();
    }
    let fill = api
        .fp()
        .get_pipeline_executable_internal_representations_khr;
    let mut count = forms.len() as u32;
    // SAFETY: each form points at a buffer of the size that it states.
    unsafe { fill(api.device(), info, &mut count, forms.as_mut_ptr()) }.result()?;

    let mut listings = BTreeMap::new();
    for (form, text) in forms.iter().zip(&texts) {
        let name = form.name_as_c_str()?.to_string_lossy().into_owned();
        let text = String::from_utf8_lossy(text);
        listings.insert(name, text.trim_end_matches('\0').to_owned());
    }
    Ok(listings)
}
