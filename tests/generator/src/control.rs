//! Random control flow, with every kind of jump that the IR allows.

use ir_builder::Builder;
use ir_core::{Construct, Flags, Label, Selectors, Type, Value, Values};

use crate::program::Program;

impl Program {
    /// Up to `most` statements, with constructs nested up to `depth` deep.
    pub(crate) fn statements(&mut self, b: &mut Builder<'_>, depth: u32, most: u32) {
        for _ in 0..self.rng.u32(most / 2..=most).min(self.budget) {
            self.budget = self.budget.saturating_sub(1);
            match self.rng.u32(0..12) {
                0..2 if depth > 0 => self.branch(b, Construct::If, depth - 1),
                2 if depth > 0 => self.branch(b, Construct::Block, depth - 1),
                3 if depth > 0 => self.branch(b, Construct::Switch, depth - 1),
                4 if depth > 0 => self.repeat(b, depth - 1),
                5 => {
                    let condition = self.fresh(b, Type::BOOL);
                    b.if_then(condition, |b| self.scoped(|program| program.escape(b)));
                }
                _ => self.simple_statement(b),
            }
        }
    }

    /// Runs `inside`, and then forgets the values, variables and labels that it brought into scope.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let value_count = self.values.len();
        let pointer_count = self.pointers.len();
        let target_count = self.targets.len();
        let result = inside(self);
        self.values.truncate(value_count);
        self.pointers.truncate(pointer_count);
        self.targets.truncate(target_count);
        result
    }

    /// A value for each parameter of `label`.
    fn arguments(&mut self, b: &mut Builder<'_>, label: Label) -> Values {
        Values::from(b.params(label))
            .iter()
            .map(|&param| self.value(b, b.ty(param)))
            .collect()
    }

    /// Ends the region with a jump to somewhere outside it, or a return, if there is one to take.
    fn escape(&mut self, b: &mut Builder<'_>) {
        match (self.rng.choice(&self.targets).copied(), self.result) {
            (_, Some(result)) if self.one_in(6) => self.leave(b, result),
            (Some(target), _) => {
                let arguments = self.arguments(b, target);
                b.jump(target, &arguments);
            }
            _ => {}
        }
    }

    /// The statements of one region, and what it yields.
    fn region(&mut self, b: &mut Builder<'_>, label: Label, exits: &[Label], depth: u32) -> Values {
        self.scoped(|program| {
            program.values.extend(b.params(label));
            program.targets.extend(exits);
            program.statements(b, depth, 4);
            let yielded = program.arguments(b, b.natural_target(label));
            if program.one_in(5) {
                program.escape(b);
            }
            yielded
        })
    }

    /// An if, a block or a switch, which may have results.
    fn branch(&mut self, b: &mut Builder<'_>, kind: Construct, depth: u32) {
        let selector = match kind {
            Construct::If => Some(self.fresh(b, Type::BOOL)),
            Construct::Switch => Some(self.index(b, 6)),
            _ => None,
        };
        let head = b.open(kind, selector.as_slice(), &self.some_types());
        let end = b.end(head);
        if kind == Construct::Switch {
            self.add_cases(b, head);
        }
        // A switch's head has no region of its own: its cases do.
        let is_switch = kind == Construct::Switch;
        let labels = b.labels(head).skip(usize::from(is_switch));
        let regions: Vec<_> = labels.filter(|&label| label != end).collect();
        for label in regions {
            // A case may also fall through to the next.
            let exits = [end, if is_switch { b.next_label(label) } else { end }];
            b.fill(label, |b| self.region(b, label, &exits, depth));
        }
        self.values.extend(b.params(end));
    }

    /// Deals the selectors 0 to 4 out among some cases. Selector 5 always takes the default.
    fn add_cases(&mut self, b: &mut Builder<'_>, switch: Label) {
        let count = self.rng.u64(1..5);
        let default = self.rng.u64(0..count);
        for position in 0..count {
            let values = (0..5).filter(|value| value % count == position).collect();
            let case = b.add_case(
                switch,
                Selectors {
                    values,
                    default: position == default,
                },
            );
            if self.one_in(3) {
                // A case with a parameter needs a value for when the switch itself enters it.
                let marker = b.marker(switch);
                let outside = b.cursor();
                b.move_before(marker);
                let first = self.value(b, Type::U32);
                b.move_before(outside);
                b.add_param(case, Type::U32);
                let marker = b.marker(case);
                b.set_srcs(marker, &[first]);
            }
        }
    }

    /// A loop of at most three rounds, which tests its counter at the top or at the bottom.
    fn repeat(&mut self, b: &mut Builder<'_>, depth: u32) {
        let limit = if self.rng.bool() {
            self.index(b, 4)
        } else {
            b.imm_u32(self.rng.u32(0..4))
        };
        let mut first = Values::from([b.imm_u32(0)]);
        let carried = self.some_types();
        first.extend(carried.iter().map(|&ty| self.value(b, ty)));
        let head = b.open(Construct::Loop, &first, &self.some_types());
        let next = b.next_label(head);
        let end = b.end(head);
        let marker = b.marker(head);
        let hints = [Flags::NONE, Flags::NONE, Flags::UNROLL, Flags::DONT_UNROLL];
        b.set_flags(marker, self.rng.choice(hints).unwrap());
        let counter = b.add_param(head, Type::U32);
        for ty in carried {
            b.add_param(head, ty);
            b.add_param(next, ty);
        }
        let at_top = self.rng.bool();
        self.scoped(|program| {
            program.values.extend(b.params(head));
            b.fill(head, |b| {
                if at_top {
                    program.stop_at(b, counter, limit, end);
                }
                program.region(b, head, &[next, end], depth)
            });
            b.fill(next, |b| {
                program.values.extend(b.params(next));
                let exits = if program.one_in(4) {
                    program.targets.clone()
                } else {
                    Vec::new()
                };
                let outer = std::mem::replace(&mut program.targets, exits);
                program.statements(b, depth.min(1), 1);
                program.targets = outer;
                let mut again = Values::from([b.iadd_imm(counter, 1)]);
                again.extend(b.params(next).iter().copied());
                if !at_top {
                    program.stop_at(b, again[0], limit, end);
                }
                again
            });
        });
        self.values.extend(b.params(end));
    }

    /// Leaves the loop once `counter` has reached `limit`.
    fn stop_at(&mut self, b: &mut Builder<'_>, counter: Value, limit: Value, end: Label) {
        let done = b.uge(counter, limit);
        let results = self.scoped(|program| program.arguments(b, end));
        b.jump_if(done, end, &results);
    }
}
