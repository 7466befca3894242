//! Logs what the debug information says, as the lanes pass it.

use ir_core::intrinsics::DerefOp;
use ir_core::{DebugEvent, DebugRecord, Loc, Mode, Modes, Op, Type, Value};

use super::{Lanes, Machine};
use crate::Word;
use crate::state::watch::{Event, Log, Part, Resident, Shown, Watched};

/// A larger part of a variable is not watched.
const MAX_CELLS: u32 = 256;

impl Machine<'_, '_> {
    /// Runs `write` on the log of each active lane that has one. It can read the rest of the machine.
    fn log_lanes(&mut self, mut write: impl FnMut(&Self, u32, &mut Log)) {
        let mut watch = self.device.watch.take().expect("the run is watched");
        for lane in Lanes(self.subgroup.active) {
            let log = watch.logs.get_mut(&self.watched(lane));
            if let Some(log) = log.filter(|log| !log.is_full()) {
                write(self, lane, log);
            }
        }
        self.device.watch = Some(watch);
    }

    fn watched(&self, lane: u32) -> Watched {
        Watched {
            stage: self.program.stage(),
            group: self.subgroup.group_number,
            index: self.index(lane),
        }
    }

    /// Starts the logs of a subgroup, with the source's global variables.
    #[cold]
    pub(super) fn begin_watch(&mut self) {
        for lane in Lanes(self.subgroup.all) {
            let invocation = self.watched(lane);
            let watch = self.device.watch.as_mut().expect("the run is watched");
            watch.begin(invocation);
        }
        let shader = self.shader;
        self.log_lanes(|machine, lane, log| {
            for variable in shader.debug_nodes() {
                let source = shader.source_variable(variable);
                if let Some(pointer) = source.and_then(|source| source.global) {
                    let part = Part {
                        variable,
                        call: None,
                        path: Vec::new(),
                    };
                    machine.declare(lane, log, part, pointer);
                }
            }
        });
    }

    /// Drops the log of a lane that has met undefined behaviour, after which it may have any values.
    pub(super) fn stop_watching(&mut self, lane: u32) {
        let invocation = self.watched(lane);
        if let Some(watch) = &mut self.device.watch {
            watch.logs.shift_remove(&invocation);
        }
    }

    /// Logs the records before the current instruction, and its line.
    #[cold]
    pub(super) fn watch_before(&mut self) {
        let shader = self.shader;
        let inst = self.inst;
        let op = shader.op(inst);
        // The lanes that were active at the end of a region have jumped away before its marker.
        if op.label().is_some() && !op.is_head() {
            return;
        }
        let has_visible_effect = matches!(op, Op::Intrinsic(..))
            && shader.effects(inst).writes.intersects(Modes::DEVICE);
        self.log_lanes(|machine, lane, log| {
            for record in shader.debug_records(inst) {
                machine.log_record(lane, log, record);
            }
            machine.log_line(log, shader.loc(inst));
            if has_visible_effect {
                log.events.push(Event::Stop(shader.loc(inst)));
            }
        });
    }

    /// Logs what the current instruction has stored in variables.
    #[cold]
    pub(super) fn watch_after(&mut self) {
        let target = match self.shader.intrinsic_of(self.inst) {
            Some(DerefOp::Store(store)) => store.pointer,
            Some(DerefOp::CopyDeref(copy)) => copy.target,
            // A local starts undefined each time, before its variable is declared again.
            _ if matches!(self.shader.op(self.inst), Op::Local(_)) => self.inst.value(),
            _ => return,
        };
        self.log_lanes(|machine, lane, log| {
            let Some((first, ty)) = machine.frame_pointer(lane, target) else {
                return;
            };
            let end = first + u64::from(machine.program.types.size(ty).cells);
            let nearby = first.saturating_sub(MAX_CELLS.into())..end;
            for (&start, residents) in log.residents.range(nearby) {
                for resident in residents {
                    let cells = machine.program.types.size(resident.ty).cells;
                    if start + u64::from(cells) > first {
                        log.events.push(machine.stored(lane, start, resident));
                    }
                }
            }
        });
    }

    fn log_line(&self, log: &mut Log, loc: Loc) {
        let line = |loc| self.shader.position(loc).map(|at| (at.file, at.line));
        if line(loc).is_some() && line(loc) != line(log.line) {
            log.line = loc;
            log.events.push(Event::Line(loc));
        }
    }

    fn log_record(&self, lane: u32, log: &mut Log, record: &DebugRecord) {
        let shader = self.shader;
        if record.event == DebugEvent::Note {
            return;
        }
        self.log_line(log, record.loc);
        let part = Part {
            variable: record.node,
            call: shader.debug_place(record.loc).inlined_at,
            path: record.path.clone(),
        };
        // An expression with operations says how to compute the variable, which is not followed.
        let is_plain = record
            .expression
            .is_none_or(|expression| shader[expression].operands.is_empty());
        let value = shader.described_value(record.values[0]);
        match (record.event, value.filter(|_| is_plain)) {
            (DebugEvent::Declare, Some(pointer)) => self.declare(lane, log, part, pointer),
            (DebugEvent::Assign, Some(value)) => {
                let shown = self.scalars(shader.ty(value), self.get(lane, value), &part);
                log.events.push(Event::Assigned(part, shown));
                log.events.push(Event::Stop(record.loc));
            }
            _ => log.events.push(Event::Assigned(part, Vec::new())),
        }
    }

    /// Notes that `part` lives where `pointer` points. Only the invocation's own memory is watched.
    fn declare(&self, lane: u32, log: &mut Log, part: Part, pointer: Value) {
        let place = self.frame_pointer(lane, pointer);
        let Some((start, ty)) =
            place.filter(|&(_, ty)| self.program.types.size(ty).cells <= MAX_CELLS)
        else {
            return log.events.push(Event::Stored(part, Vec::new()));
        };
        let resident = Resident { part, ty };
        log.events.push(self.stored(lane, start, &resident));
        let residents = log.residents.entry(start).or_default();
        residents.retain(|other| other.part.variable != resident.part.variable);
        residents.push(resident);
    }

    /// The cell of the frame that `pointer` points at, and the type there.
    fn frame_pointer(&self, lane: u32, pointer: Value) -> Option<(u64, Type)> {
        let pointer_type = self.shader.as_pointer(self.shader.ty(pointer))?;
        let cell = self.word(lane, pointer, 0).bits()?;
        let cells = self.program.types.size(pointer_type.pointee).cells;
        let is_in_frame = matches!(pointer_type.mode, Mode::Function | Mode::Private)
            && cell.saturating_add(cells.into()) <= self.program.frame_cells.into();
        is_in_frame.then_some((cell, pointer_type.pointee))
    }

    fn stored(&self, lane: u32, start: u64, resident: &Resident) -> Event {
        let first = self.program.constants.len() + self.frame(lane) + start as usize;
        let cells = self.program.types.size(resident.ty).cells as usize;
        let words = &self.subgroup.registers[first..first + cells];
        let shown = self.scalars(resident.ty, words, &resident.part);
        Event::Stored(resident.part.clone(), shown)
    }

    /// The scalars of `part`, which has the type `ty` and the cells `words`.
    fn scalars(&self, ty: Type, words: &[Word], part: &Part) -> Vec<Shown> {
        let mut shown = Vec::new();
        if words.len() <= MAX_CELLS as usize {
            self.list_scalars(ty, words, &mut part.path.clone(), &mut shown);
        }
        shown
    }

    fn list_scalars(&self, ty: Type, words: &[Word], path: &mut Vec<u32>, shown: &mut Vec<Shown>) {
        let types = &self.program.types;
        let Some(&word) = words.first() else {
            return;
        };
        if let Some(scalar) = ty.scalar().filter(|_| ty.is_scalar()) {
            let path = path.clone();
            return shown.push(Shown { path, scalar, word });
        }
        let mut rest = words;
        for index in 0..types.size(ty).parts {
            let part_type = self.shader.part_type(ty, index).unwrap_or_default();
            let Some(words) = rest.split_off(..types.size(part_type).cells as usize) else {
                return;
            };
            path.push(index);
            self.list_scalars(part_type, words, path, shown);
            path.pop();
        }
    }
}
