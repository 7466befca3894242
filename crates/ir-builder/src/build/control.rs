//! Building structured control flow.
//!
//! Each closure fills one region, and returns what that region yields. If it ends the region
//! itself, with a jump or a return, what it returns is ignored.

use ir_core::{Construct, Inst, Label, Op, Selectors, Type, Value, Values};

use crate::Builder;

/// Where jumps in a loop's body can go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoopLabels {
    /// The continue part. It takes what the body yields.
    pub next: Label,
    /// The loop's end. It takes the results.
    pub exit: Label,
}

impl Builder<'_> {
    /// Ends the region with a jump.
    pub fn jump(&mut self, target: Label, arguments: &[Value]) -> Inst {
        self.push(Op::Jump(target), Type::VOID, arguments)
    }

    /// Jumps if `condition` holds, and otherwise goes on.
    pub fn jump_if(&mut self, condition: Value, target: Label, arguments: &[Value]) {
        self.if_then(condition, |b| _ = b.jump(target, arguments));
    }

    /// Ends the region by leaving the function.
    pub fn ret(&mut self, result: Option<Value>) -> Inst {
        self.push(Op::Return, Type::VOID, result.as_slice())
    }

    /// Ends a region whose end is never reached.
    pub fn unreachable(&mut self) -> Inst {
        self.push(Op::Unreachable, Type::VOID, &[])
    }

    /// Adds a construct with empty regions and results of these types, and returns its head. The
    /// cursor stays after it; [`Builder::fill`] writes each region.
    pub fn open(&mut self, kind: Construct, srcs: &[Value], results: &[Type]) -> Label {
        let head = self.shader.insert_construct(self.before, kind, srcs);
        let marker = self.marker(head);
        let end = self.end(head);
        self.shader.set_loc(marker, self.loc);
        for &ty in results {
            self.add_param(end, ty);
        }
        head
    }

    /// Writes the empty region that `region` opens, and ends it with a jump to its natural target
    /// unless `body` ends it. The cursor comes back to where it was.
    pub fn fill(&mut self, region: Label, body: impl FnOnce(&mut Self) -> Values) {
        let outside = self.before;
        let closing = self.marker(self.next_label(region));
        self.before = closing;
        let yielded = body(self);
        if !self.shader.op(self.terminator(region)).is_terminator() {
            self.before = closing;
            self.jump(self.natural_target(region), &yielded);
        }
        self.before = outside;
    }

    /// The results of the construct that `label` belongs to.
    pub fn results(&self, label: Label) -> Values {
        self.params(self.end(label)).into()
    }

    /// Code that runs only if `condition` holds.
    pub fn if_then(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let then = |b: &mut Self| {
            then(b);
            Values::new()
        };
        self.if_else(condition, &[], then, |_| Values::new());
    }

    /// A two-way branch with results of these types.
    pub fn if_else(
        &mut self,
        condition: Value,
        results: &[Type],
        then: impl FnOnce(&mut Self) -> Values,
        otherwise: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        let head = self.open(Construct::If, &[condition], results);
        self.fill(head, then);
        self.fill(self.next_label(head), otherwise);
        self.results(head)
    }

    /// A block. `body` gets its end, to leave early by.
    pub fn block(
        &mut self,
        results: &[Type],
        body: impl FnOnce(&mut Self, Label) -> Values,
    ) -> Values {
        let head = self.open(Construct::Block, &[], results);
        let end = self.end(head);
        self.fill(head, |b| body(b, end));
        self.results(head)
    }

    /// A loop over variables that begin as `first`. `body` gets their current values and yields the
    /// next; the loop ends only by a jump to [`LoopLabels::exit`].
    pub fn repeat(
        &mut self,
        first: &[Value],
        results: &[Type],
        body: impl FnOnce(&mut Self, &[Value], LoopLabels) -> Values,
    ) -> Values {
        let head = self.open(Construct::Loop, first, results);
        let labels = LoopLabels {
            next: self.next_label(head),
            exit: self.end(head),
        };
        let mut current = Values::new();
        let mut next = Values::new();
        for &value in first {
            let ty = self.ty(value);
            current.push(self.add_param(head, ty));
            next.push(self.add_param(labels.next, ty));
        }
        self.fill(head, |b| body(b, &current, labels));
        // The continue part only hands what the body yields to the next iteration.
        self.fill(labels.next, |_| next);
        self.results(head)
    }

    /// Runs `body` for each index from 0 up to the integer `count`.
    pub fn for_each(&mut self, count: Value, body: impl FnOnce(&mut Self, Value)) {
        let ty = self.ty(count);
        let zero = self.zero(ty);
        self.repeat(&[zero], &[], |b, current, labels| {
            let done = b.uge(current[0], count);
            b.jump_if(done, labels.exit, &[]);
            body(b, current[0]);
            [b.iadd_imm(current[0], 1)].into()
        });
    }

    /// A switch. `case` fills each region, and gets that case's position in `cases`.
    pub fn switch(
        &mut self,
        selector: Value,
        results: &[Type],
        cases: impl IntoIterator<Item = Selectors>,
        mut case: impl FnMut(&mut Self, usize) -> Values,
    ) -> Values {
        let head = self.open(Construct::Switch, &[selector], results);
        for (position, selectors) in cases.into_iter().enumerate() {
            let label = self.add_case(head, selectors);
            self.fill(label, |b| case(b, position));
        }
        self.results(head)
    }

    /// Turns a dynamic index into a balanced tree of ifs, with `leaf` run for each constant index
    /// in `range`, which is not empty. An index outside it picks an end of the range.
    pub fn if_tree(
        &mut self,
        index: Value,
        range: std::ops::Range<u32>,
        results: &[Type],
        leaf: &mut dyn FnMut(&mut Self, u32) -> Values,
    ) -> Values {
        if range.len() <= 1 {
            return leaf(self, range.start);
        }
        let middle = range.start.midpoint(range.end);
        let is_low = self.ult_imm(index, middle);
        let head = self.open(Construct::If, &[is_low], results);
        self.fill(head, |b| {
            b.if_tree(index, range.start..middle, results, leaf)
        });
        self.fill(self.next_label(head), |b| {
            b.if_tree(index, middle..range.end, results, leaf)
        });
        self.results(head)
    }
}
