//! Keeps records true, and in their places, while the code is edited.

use hashbrown::HashSet;

use crate::{DebugEvent, DebugRecord, Described, Function, Inst, Op, Shader, Table, Value};

impl Shader {
    /// Moves the records before `from` to before `to`, ahead of those that are there.
    #[inline]
    pub fn move_debug_records(&mut self, from: Inst, to: Inst) {
        if self.has_debug_info() {
            self.splice_records(from, to);
        }
    }

    #[cold]
    fn splice_records(&mut self, from: Inst, to: Inst) {
        let records = &mut self.debug_mut().records;
        let Some(mut earlier) = records.remove(&from) else {
            return;
        };
        let later = records.entry(to).or_default();
        // Moving the shorter list keeps the removal of a long run of code cheap, in either direction.
        if earlier.len() > later.len() {
            earlier.append(later);
            *later = earlier;
        } else {
            while let Some(record) = earlier.pop_back() {
                later.push_front(record);
            }
        }
    }

    /// Leaves the records before `inst` where they are, as it is taken from its list.
    #[inline]
    pub(crate) fn leave_debug_records(&mut self, inst: Inst) {
        if self.has_debug_info()
            && let Some(next) = self.next(inst)
        {
            self.splice_records(inst, next);
        }
    }

    /// Removes the records of `first`, `last` and all between them: for code that never runs.
    #[inline]
    pub fn remove_debug_records(&mut self, first: Inst, last: Inst) {
        if self.has_debug_info() {
            self.take_records_of_range(first, last);
        }
    }

    #[cold]
    fn take_records_of_range(&mut self, first: Inst, last: Inst) -> Vec<DebugRecord> {
        let insts: Vec<Inst> = self.range(first, last).collect();
        let records = insts.into_iter();
        records
            .flat_map(|inst| self.take_debug_records(inst))
            .collect()
    }

    /// Replaces the records of `first`, `last` and all between them by ones before `first`, which
    /// say that the variables assigned there are optimised out. It is for code of which it is no
    /// longer known whether, or how often, it runs.
    #[inline]
    pub fn blur_debug_records(&mut self, first: Inst, last: Inst) {
        if self.has_debug_info() {
            self.blur_records(first, last);
        }
    }

    #[cold]
    fn blur_records(&mut self, first: Inst, last: Inst) {
        let mut seen = HashSet::new();
        for mut record in self.take_records_of_range(first, last) {
            // Each inlined copy of a function has variables of its own.
            let variable = (record.node, self.debug_place(record.loc).inlined_at);
            if record.event == DebugEvent::Assign && seen.insert(variable) {
                record.values = [Described::GONE].into();
                record.path.clear();
                self.add_debug_record(first, record);
            }
        }
    }

    /// Keeps what can be kept of the records of a range that is about to be removed.
    #[cold]
    pub(crate) fn rescue_debug_records(&mut self, first: Inst, last: Inst) {
        let Some(next) = self.next(last) else {
            return;
        };
        if first != last {
            let second = self.after(first);
            self.blur_records(second, last);
            self.splice_records(second, next);
        }
        // Those before the first instruction are not in the range.
        self.splice_records(first, next);
    }

    /// Makes every record fit to be written: it stands before an instruction of a region, and each
    /// of its values is in scope there, or else is optimised out. A sweep does this too.
    pub fn settle_debug_records(&mut self) {
        if !self.has_debug_info() {
            return;
        }
        for function in self.functions_to_edit() {
            self.move_records_off_markers(function);
            self.forget_values_out_of_scope(function);
        }
    }

    /// Edits can leave records between a terminator and the marker that closes its region.
    fn move_records_off_markers(&mut self, function: Function) {
        let closes_region = |op: Op| op.label().is_some() && !op.is_head();
        let body = self.body(function);
        let markers: Vec<Inst> = body.filter(|&inst| closes_region(self.op(inst))).collect();
        for marker in markers {
            let before = self.before(marker);
            // Only the first case of a switch follows no terminator, and no code stands there.
            for record in self.take_debug_records(marker) {
                self.add_debug_record(before, record);
            }
        }
    }

    fn forget_values_out_of_scope(&mut self, function: Function) {
        let mut scopes = Scopes::default();
        let insts: Vec<Inst> = self.body(function).collect();
        for inst in insts {
            for mut record in self.take_debug_records(inst) {
                for described in &mut record.values {
                    *described = match self.described_value(*described) {
                        Some(value) if self.is_global(value) || scopes.holds[value] => {
                            self.describe(value)
                        }
                        _ => Described::GONE,
                    };
                }
                self.add_debug_record(inst, record);
            }
            scopes.pass(self, inst);
        }
    }
}

/// The values that are in scope, during a walk in program order.
#[derive(Default)]
struct Scopes {
    holds: Table<Value, bool>,
    values: Vec<Value>,
    /// How many of `values` there were as each open region began.
    starts: Vec<usize>,
}

impl Scopes {
    fn pass(&mut self, shader: &Shader, inst: Inst) {
        let op = shader.op(inst);
        let Some(label) = op.label() else {
            return self.define(&[inst.value()]);
        };
        if !op.is_head() {
            let start = self.starts.pop().expect("a head opened the region");
            for value in self.values.drain(start..) {
                self.holds[value] = false;
            }
        }
        if !matches!(op, Op::End(_)) {
            self.starts.push(self.values.len());
        }
        if let Op::Continue(_) = op {
            self.define(shader.params(shader.head(label)));
        }
        self.define(shader.params(label));
    }

    fn define(&mut self, values: &[Value]) {
        for &value in values {
            self.holds[value] = true;
            self.values.push(value);
        }
    }
}
