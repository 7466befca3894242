//! Which workgroup and thread an invocation of the executor is.

use ir_core::Stage;
use ir_exec::{Invocation, Stop};

use super::{AcoModel, Space, require};
use crate::NextStage;
use crate::hardware::{limits, primitive};

/// Where no other stage is merged with it, a workgroup of vertices is one triangle.
pub(super) const TRIANGLE_THREADS: u32 = 3;
/// That triangle as it is exported: the vertices of threads 0, 1 and 2.
pub(super) const TRIANGLE: u32 = 1 << primitive::corner(1).first | 2 << primitive::corner(2).first;

/// A thread of the hardware.
#[derive(Clone, Copy)]
pub(super) struct Thread {
    /// The LDS of its workgroup, if that runs two merged stages.
    pub(super) lds: Option<Space>,
    /// Its number in the workgroup.
    pub(super) number: u32,
}

impl Thread {
    /// Thread `in_draw` of the draw, where each workgroup has `group_size` and ends with `stage`.
    fn merged(stage: Stage, in_draw: u32, group_size: u32) -> Self {
        Self {
            lds: Some(Space::Lds(stage, in_draw / group_size)),
            number: in_draw % group_size,
        }
    }
}

impl AcoModel {
    pub(super) fn thread(&self, run: &dyn Invocation) -> Result<Thread, Stop> {
        Ok(match (run.stage(), self.stage(run)?.feeds) {
            (_, Some(NextStage::TessControl)) => {
                let layout = self.tessellation()?;
                let group_size = layout.patches * layout.input_vertices;
                Thread::merged(Stage::TessControl, run.index(), group_size)
            }
            (Stage::TessControl, _) => {
                let layout = self.tessellation()?;
                let in_draw = run.primitive() * layout.output_vertices + run.index();
                let group_size = layout.patches * layout.output_vertices;
                Thread::merged(Stage::TessControl, in_draw, group_size)
            }
            (_, Some(NextStage::Geometry)) => {
                let layout = self.geometry()?;
                let group_size = layout.primitives * layout.input_corners;
                Thread::merged(Stage::Geometry, run.index(), group_size)
            }
            (Stage::Geometry, _) if self.geometry()?.group_per_invocation => {
                Thread::merged(Stage::Geometry, run.primitive(), 1)
            }
            (Stage::Geometry, _) => {
                let layout = self.geometry()?;
                let in_draw = run.primitive() * layout.invocations + run.index();
                let group_size = layout.primitives * layout.invocations;
                Thread::merged(Stage::Geometry, in_draw, group_size)
            }
            (_, Some(_)) => Thread {
                lds: None,
                number: run.index() % TRIANGLE_THREADS,
            },
            (_, None) => Thread {
                lds: None,
                number: run.index(),
            },
        })
    }

    /// The LDS of an invocation of a merged stage.
    pub(super) fn lds(&self, run: &dyn Invocation) -> Result<Space, Stop> {
        require(self.thread(run)?.lds)
    }

    /// The *exporter* of an invocation: a number for the thread whose exports these are, which no
    /// other thread in the draw or mesh has.
    pub(super) fn exporter(&self, run: &dyn Invocation) -> u32 {
        let own = run.index();
        let thread = self.exporting_as.get(&own).copied().unwrap_or(own);
        if run.stage() == Stage::Geometry {
            self.geometry_exporter(thread)
        } else {
            thread
        }
    }

    /// The exporter of `thread`, during the current geometry invocation.
    pub(super) fn geometry_exporter(&self, thread: u32) -> u32 {
        self.geometry_invocations * limits::THREADS + thread
    }
}
