//! What every subcommand does first with a case: read both pipelines and lay out A's interface.

use crate::cases::Case;
use crate::gpu::device::{Gpu, Purpose};
use crate::gpu::layout::Layout;
use crate::gpu::pipeline::Compiler;
use crate::plan::Plan;
use crate::spv::shader::Shader;
use crate::verdict::{Blame, Failure, Side, Verdict};
use crate::worker::now_running;
use anyhow::{Result, ensure};
use ash::vk;

pub(crate) struct Setup<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) plan: Plan,
    pub(crate) layout: Layout,
    pub(crate) a: Vec<Shader>,
    /// Empty if the case has no candidate.
    pub(crate) b: Vec<Shader>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(gpu: &'a Gpu, case: &Case) -> Result<Self, Failure> {
        now_running(Side::A);
        let a = Shader::read_all(&case.a).or_skip()?;
        gpu.check_support(&a, Purpose::Run).or_skip()?;
        let plan = Plan::reflect(&a).or_skip()?;
        let layout = Layout::new(gpu, &plan).or_skip()?;
        if let Some(path) = case.b.iter().find(|path| !path.is_file()) {
            return Err(Failure::new(Verdict::Missing, Side::B, path.display()));
        }
        now_running(Side::B);
        let b = Shader::read_all(&case.b).or_fail(Side::B)?;
        check_entry_points(&a, &b).or_fail(Side::B)?;
        now_running(Side::A);
        Ok(Self {
            gpu,
            plan,
            layout,
            a,
            b,
        })
    }

    pub(crate) fn compiler(&self) -> Compiler<'_> {
        Compiler {
            gpu: self.gpu,
            plan: &self.plan,
            layout: &self.layout,
            flags: vk::PipelineCreateFlags::empty(),
            from_libraries: false,
        }
    }

    /// Measures A, and B if there is one.
    pub(crate) fn measure<T>(
        &self,
        measure: impl Fn(&[Shader]) -> Result<T>,
    ) -> Result<(T, Option<T>), Failure> {
        let measure_side = |side, shaders| {
            now_running(side);
            measure(shaders).or_fail(side)
        };
        let of_a = measure_side(Side::A, &self.a)?;
        if self.b.is_empty() {
            return Ok((of_a, None));
        }
        Ok((of_a, Some(measure_side(Side::B, &self.b)?)))
    }
}

fn check_entry_points(a: &[Shader], b: &[Shader]) -> Result<()> {
    let entries = |shaders: &[Shader]| {
        shaders
            .iter()
            .map(|shader| (shader.stage, shader.entry.clone()))
            .collect::<Vec<_>>()
    };
    ensure!(
        b.is_empty() || entries(a) == entries(b),
        "entry points are {:?}, not {:?}",
        entries(b),
        entries(a)
    );
    Ok(())
}
