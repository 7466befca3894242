//! Geometry threads. The executor runs one invocation again for each, in order.

use ir_core::Stage;
use ir_core::intrinsics::MemoryOp;
use ir_exec::{Invocation, Stop};

use super::Ir3Model;
use crate::hardware::{STARTS_STRIP, STREAM_MASK};
use crate::intrinsics::Ir3Op;
use crate::layout::GeometryLayout;

/// The geometry thread that is running.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GeometryThread {
    pub(super) number: u32,
    pub(super) is_killed: bool,
    has_emitted: bool,
    /// The stream of the last thread's vertex.
    last_stream: Option<u32>,
}

impl Ir3Model {
    /// Emits the vertex in the thread's registers, unless the thread was killed.
    pub(super) fn end_thread(
        &mut self,
        run: &mut dyn Invocation,
        geometry: GeometryLayout,
    ) -> Result<(), Stop> {
        if self.thread.is_killed {
            return Ok(());
        }
        let registers = self
            .registers
            .remove(&(Stage::Geometry, run.index()))
            .unwrap_or_default();
        let flags = registers
            .get(&geometry.flags_register)
            .and_then(|word| word.u32())
            .ok_or_else(|| Stop::undefined("a vertex's flags are undefined"))?;
        let stream = flags & STREAM_MASK;
        if flags & STARTS_STRIP != 0 {
            run.end_primitive(stream);
        } else if self.thread.last_stream != Some(stream) {
            return Err(Stop::fault(
                "a vertex continues a strip that is not the open one",
            ));
        }
        self.thread.last_stream = Some(stream);
        self.emitted.insert(run.emit_vertex(stream), registers);
        self.thread.has_emitted = true;
        Ok(())
    }

    /// Whether the invocation has another thread to run. After a thread without a vertex, no later
    /// one has one, so those are skipped.
    pub(super) fn start_next_thread(&mut self) -> bool {
        let geometry = self
            .layout
            .stage(Stage::Geometry)
            .and_then(|stage| stage.geometry);
        let next = self.thread.number + 1;
        let has_next =
            self.thread.has_emitted && geometry.is_some_and(|geometry| next < geometry.threads);
        let last_stream = self.thread.last_stream;
        self.thread = GeometryThread::default();
        if has_next {
            self.thread.number = next;
            self.thread.last_stream = last_stream;
        }
        has_next
    }
}

/// The API allows a geometry invocation to run many times, but if it writes memory, the result cannot
/// be compared with that of one run.
pub(super) fn refuse_repeated_write(run: &dyn Invocation) -> Result<(), Stop> {
    if run.stage() != Stage::Geometry {
        return Ok(());
    }
    let shader = run.shader();
    let inst = run.inst();
    let writes_global = matches!(
        shader.intrinsic_of(inst),
        Some(MemoryOp::GlobalAtomic(_) | MemoryOp::StoreGlobal(_))
    );
    let writes_resource = matches!(
        shader.intrinsic_of(inst),
        Some(
            Ir3Op::StoreSsboIr3(_)
                | Ir3Op::SsboAtomicIr3(_)
                | Ir3Op::ImageStoreIr3(_)
                | Ir3Op::ImageAtomicIr3(_)
        )
    );
    if writes_global || writes_resource {
        return Err(Stop::unsupported(
            "each geometry thread repeats its writes to memory",
        ));
    }
    Ok(())
}
