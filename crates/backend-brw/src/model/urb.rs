//! URB entries, and the messages that read and write them.

use ir_core::{Scalar, Stage, Value};
use ir_exec::{Invocation, Memory, Stop, Word};

use super::{BrwModel, defined, require};
use crate::hardware::{DWORD_BYTES, ENTRY_UNIT_BYTES, SLOT_DWORDS};
use crate::intrinsics::StoreUrbVec4Intel;
use crate::layout::StageLayout;

/// Where the payload starts in a task's entry (`BRW_PER_TASK_DATA_START_DW`).
const PAYLOAD_BYTE: u64 = 32;

/// A URB entry. Each is an address space of its own in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    /// The stage that writes it.
    pub(super) stage: Stage,
    /// Its number among that stage's entries.
    number: u32,
}

impl Entry {
    /// The executor runs one mesh at a time.
    pub(super) const MESH: Self = Self {
        stage: Stage::Mesh,
        number: 0,
    };
    /// And one task.
    pub(super) const TASK: Self = Self {
        stage: Stage::Task,
        number: 0,
    };
    /// The model's handles have the number in this many low bits, and the stage above them.
    const NUMBER_BITS: u32 = 24;

    pub(super) fn patch(number: u32) -> Self {
        Self {
            stage: Stage::TessControl,
            number,
        }
    }

    pub(super) fn handle(self) -> Word {
        ((self.stage as u32) << Self::NUMBER_BITS | self.number).into()
    }

    fn from_handle(handle: u32) -> Result<Self, Stop> {
        let Some(&stage) = Stage::ALL.get((handle >> Self::NUMBER_BITS) as usize) else {
            return Err(Stop::fault(format!("{handle:#x} is no URB handle")));
        };
        let number = handle % (1 << Self::NUMBER_BITS);
        Ok(Self { stage, number })
    }
}

/// Where a VUE, or a mesh primitive's record, starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub(super) entry: Entry,
    pub(super) slot: u32,
    /// The stream that a geometry shader emitted it to, or else 0.
    pub(super) stream: u32,
}

impl Record {
    pub(super) fn at(entry: Entry, slot: u32) -> Self {
        Self {
            entry,
            slot,
            stream: 0,
        }
    }
}

impl BrwModel {
    /// The entry that an invocation writes.
    pub(super) fn own_entry(&self, run: &dyn Invocation) -> Entry {
        let stage = run.stage();
        let number = match stage {
            Stage::Vertex | Stage::TessEval => run.index(),
            Stage::TessControl => run.primitive(),
            Stage::Geometry => self.geometry_entries,
            _ => 0,
        };
        Entry { stage, number }
    }

    /// The VUE of one of `producer`'s vertices.
    pub(super) fn vue(&self, producer: &StageLayout, number: u32) -> Option<Record> {
        let stage = producer.stage;
        if stage == Stage::Geometry {
            return self.emitted.get(&number).copied();
        }
        let Some(mesh) = producer.mesh else {
            return Some(Record::at(Entry { stage, number }, 0));
        };
        // The number comes from a mesh's indices, which may hold anything.
        let earlier_slots = number.checked_mul(producer.outputs.stride())?;
        let slot = earlier_slots.checked_add(mesh.vertex_slot)?;
        Some(Record::at(Entry::MESH, slot))
    }

    /// The VUE of one corner of an invocation's input primitive.
    pub(super) fn input_vue(&self, run: &dyn Invocation, corner: u32) -> Option<Record> {
        let producer = self.layout.producer(run.stage())?;
        let number = match producer.mesh {
            Some(mesh) => self
                .mesh_index(mesh, run.primitive(), corner.min(mesh.corners - 1))
                .u32()?,
            None => *run.input_vertices().get(corner as usize)?,
        };
        self.vue(producer, number)
    }

    /// The handle of one of a control or geometry shader's input vertices.
    pub(super) fn input_handle(&self, run: &dyn Invocation, vertex: Value) -> Result<Word, Stop> {
        let Some(vertex) = defined(run, vertex) else {
            return Ok(Word::UNDEFINED);
        };
        require(
            run.stage() != Stage::TessControl || (vertex as usize) < run.input_vertices().len(),
            "a control shader reads past its patch, which hangs the GPU",
        )?;
        Ok(self
            .input_vue(run, vertex)
            .map_or(Word::UNDEFINED, |vue| vue.entry.handle()))
    }

    /// The bytes that are programmed for an entry. A mesh shader may be run with no task before it.
    fn entry_bytes(&self, entry: Entry) -> u64 {
        let layout = self.layout.stage(entry.stage);
        layout.map_or(u64::MAX, |layout| {
            u64::from(ENTRY_UNIT_BYTES) * u64::from(layout.entry_size)
        })
    }

    pub(super) fn dword(&self, entry: Entry, dword: u64) -> Word {
        self.urb
            .read(entry, u64::from(DWORD_BYTES) * dword, u32::BITS)
    }

    /// A dword of a record, which is undefined if either does not exist.
    pub(super) fn record_dword(&self, record: Option<Record>, dword: Option<u32>) -> Word {
        let (Some(record), Some(dword)) = (record, dword) else {
            return Word::UNDEFINED;
        };
        self.dword(record.entry, first_dword(record.slot) + u64::from(dword))
    }

    /// Reads a slot. An undefined address leaves the result undefined.
    pub(super) fn load_urb(
        &self,
        run: &mut dyn Invocation,
        handle: Value,
        offset: Value,
        base: u32,
    ) -> Result<(), Stop> {
        let (Ok(handle), Ok(offset)) = (run.u32(handle), run.u32(offset)) else {
            return Ok(());
        };
        let entry = Entry::from_handle(handle)?;
        let first = first_dword(offset.wrapping_add(base));
        for channel in 0..SLOT_DWORDS {
            let dword = first + u64::from(channel);
            let byte = u64::from(DWORD_BYTES) * dword;
            let word = match payload_offset(entry, byte) {
                Some(offset) if byte < self.entry_bytes(entry) => {
                    run.read(Memory::TaskPayload, offset, Scalar::U32)
                }
                _ => self.dword(entry, dword),
            };
            run.set_result(channel, word);
        }
        Ok(())
    }

    /// Writes one slot or two. What lies past the entry's programmed size is lost.
    pub(super) fn store_urb(
        &mut self,
        run: &mut dyn Invocation,
        store: StoreUrbVec4Intel,
    ) -> Result<(), Stop> {
        let entry = Entry::from_handle(run.u32(store.handle)?)?;
        let channels = run.u32(store.channels)?;
        let first = first_dword(run.u32(store.offset)?.wrapping_add(store.base));
        let upper = store.upper.map_or(&[][..], |upper| run.src(upper));
        let words = [run.src(store.value), upper].concat();
        for (channel, word) in (0u64..).zip(words) {
            let byte = u64::from(DWORD_BYTES) * (first + channel);
            if channels >> channel & 1 == 0 || byte >= self.entry_bytes(entry) {
                continue;
            }
            if let Some(offset) = payload_offset(entry, byte) {
                run.write(Memory::TaskPayload, offset, Scalar::U32, word)?;
                continue;
            }
            if entry == Entry::MESH {
                self.note_replaced_index(first + channel, word);
            }
            self.urb.write(entry, byte, u32::BITS, word);
        }
        let writes_dword_0 = first == 0 && channels & 1 == 1;
        if writes_dword_0 {
            self.report_counts(run, entry)?;
        }
        Ok(())
    }

    /// The first dwords of a task's or a mesh's entry say how much work follows.
    fn report_counts(&self, run: &mut dyn Invocation, entry: Entry) -> Result<(), Stop> {
        let count = |dword| {
            let number = self.dword(entry, dword).u32();
            number.ok_or_else(|| Stop::undefined("a count is undefined"))
        };
        match entry.stage {
            Stage::Task => run.launch_meshes([count(1)?, count(2)?, count(3)?]),
            Stage::Mesh => run.set_mesh_primitives(count(0)?),
            _ => {}
        }
        Ok(())
    }
}

fn first_dword(slot: u32) -> u64 {
    u64::from(SLOT_DWORDS) * u64::from(slot)
}

/// Where a byte of an entry is in the task payload, which the executor keeps so that it can compare it.
fn payload_offset(entry: Entry, byte: u64) -> Option<u64> {
    byte.checked_sub(PAYLOAD_BYTE)
        .filter(|_| entry == Entry::TASK)
}
