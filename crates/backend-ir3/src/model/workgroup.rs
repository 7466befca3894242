//! How a workgroup's invocations are dealt to lanes.

use ir_core::{BuiltIn, Stage};
use ir_exec::{Invocation, Stop, Word};

use super::Ir3Model;
use crate::layout::InvocationOrder;

impl Ir3Model {
    /// One component of the running lane's local id.
    ///
    /// Vulkan leaves open which quads share a subgroup. So that the source can be compared, the quads
    /// come in its order, row by row. If the code's subgroup ids rely on the hardware's larger tiles,
    /// and those give other subgroups, no comparison is possible.
    pub(super) fn local_id(&self, run: &mut dyn Invocation, axis: u32) -> Result<Word, Stop> {
        let stage = self.stage(Stage::Compute)?;
        let tiled = stage
            .compute
            .filter(|compute| compute.order == InvocationOrder::Tiled);
        let (Some(compute), Some([width, height, _])) = (tiled, stage.resources.workgroup_size)
        else {
            return Ok(run.system_value(BuiltIn::LOCAL_INVOCATION_ID, axis));
        };
        if width % 2 == 1 || height % 2 == 1 {
            return Err(Stop::unsupported("the workgroup cannot be cut into quads"));
        }
        let thread = run.thread();
        let quad = thread / 4;
        let x = quad % (width / 2) * 2 + thread % 2;
        let row = quad / (width / 2) * 2 + thread / 2 % 2;

        let [tile_width, tile_height] =
            [width, height].map(|extent| if extent % 4 == 0 { 4 } else { 2 });
        let tile = row / tile_height * (width / tile_width) + x / tile_width;
        let subgroup = tile * tile_width * tile_height / stage.subgroup_size;
        if compute.derives_subgroup_id && subgroup != thread / stage.subgroup_size {
            return Err(Stop::unsupported(
                "the hardware makes other subgroups of the quads than the executor",
            ));
        }
        Ok([x, row % height, row / height][axis as usize].into())
    }
}
