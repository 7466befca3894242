//! Parsing: function bodies and their control flow.

use hashbrown::HashMap;

use super::line::{Line, ROUND};
use super::{Item, Parser, Result, bind};
use crate::{Construct, Flags, Inst, Label, LoopHints, Op, Selectors, Type, Value, Values};

/// `%name: type [flags]`, not yet defined.
struct Binding<'t> {
    name: &'t str,
    ty: Type,
    flags: Flags,
}

/// The constructs that are open.
#[derive(Default)]
struct Nest<'t> {
    /// The label of the region that the parser is in, for each construct.
    regions: Vec<Label>,
    /// The constructs that have a name, such as `^0`. An entry stays when its construct closes.
    names: HashMap<&'t str, NamedConstruct>,
}

#[derive(Clone, Copy)]
struct NamedConstruct {
    /// Its position in `regions`.
    depth: usize,
    head: Label,
}

impl<'t> Parser<'t> {
    /// Last round: the code.
    pub(super) fn read_code(&mut self, item: &Item<'_, 't>) -> Result<()> {
        let mut head = item.head;
        if !head.eat_word("fn") {
            return Ok(());
        }
        let function = self.function(&mut head)?;
        let mut nest = Nest {
            regions: vec![self.shader[function].body()],
            ..Nest::default()
        };
        self.locals.clear();
        for &start in item.inside {
            let mut line = start;
            let first_new = self.shader.inst_bound();
            self.statement(&mut nest, &mut line)?;
            line.finish()?;
            for inst in (first_new..self.shader.inst_bound()).map(Inst::at) {
                self.lines.insts[inst].get_or_insert(start);
            }
        }
        Ok(())
    }

    /// What the next instruction of a region goes before.
    fn cursor(&self, region: Label) -> Inst {
        self.shader.marker(self.shader.next_label(region))
    }

    fn statement(&mut self, nest: &mut Nest<'t>, line: &mut Line<'t>) -> Result<()> {
        let region = *nest
            .regions
            .last()
            .ok_or_else(|| line.error("the function has ended"))?;
        if line.eat('}') || line.peek() == "case" {
            nest.regions.pop();
            nest.regions.extend(self.next_region(region, line)?);
            return Ok(());
        }
        if line.eat_word("debug") {
            // It waits at the end of the region, for the next instruction to take it.
            return self.record(self.cursor(region), line);
        }
        let mut results = Vec::new();
        if line.at('%') {
            line.separated(|line| {
                results.push(self.binding(line)?);
                Ok(())
            })?;
            line.expect('=')?;
        }
        let Some(kind) = Construct::named(line.peek()) else {
            return self.instruction(nest, region, &results, line);
        };
        line.word("a construct")?;
        let head = self.shader.insert_construct(self.cursor(region), kind, &[]);
        self.shader
            .move_debug_records(self.cursor(region), self.shader.marker(head));
        if line.at('^') {
            let depth = nest.regions.len();
            nest.names
                .insert(line.symbol('^')?, NamedConstruct { depth, head });
        }
        if kind == Construct::Loop {
            self.params(head, line)?;
            self.loop_hints(head, line)?;
        } else {
            let srcs = self.values(line)?;
            self.shader.set_srcs(self.shader.marker(head), &srcs);
        }
        for result in results {
            self.add_param(self.shader.end(head), result, line)?;
        }
        nest.regions.push(head);
        self.trailer(self.shader.marker(head), line)?;
        line.expect('{')
    }

    fn instruction(
        &mut self,
        nest: &Nest<'t>,
        region: Label,
        results: &[Binding<'t>],
        line: &mut Line<'t>,
    ) -> Result<()> {
        let (op, srcs) = match self.terminator(nest, region, line)? {
            Some(op) => (op, self.values(line)?),
            None => self.operation(line)?,
        };
        let ty = results.first().map_or(Type::VOID, |result| result.ty);
        let inst = self.shader.insert(self.cursor(region), op, ty, &srcs);
        self.shader.move_debug_records(self.cursor(region), inst);
        if let Op::Jump(case) = op
            && let Op::Case(_) = self.shader.label_op(case)
        {
            self.fallthroughs[case].push(inst);
        }
        match results {
            [] => {}
            [result] if result.flags.is_empty() => {
                bind(&mut self.locals, line, result.name, inst.value())?
            }
            _ => {
                return Err(
                    line.error("an instruction has one result, and its flags follow its operands")
                );
            }
        }
        self.trailer(inst, line)
    }

    fn terminator(
        &self,
        nest: &Nest<'t>,
        region: Label,
        line: &mut Line<'t>,
    ) -> Result<Option<Op>> {
        let shader = &self.shader;
        let word = line.peek();
        let plain = match word {
            "return" => Some(Op::Return),
            "unreachable" => Some(Op::Unreachable),
            "yield" => Some(Op::Jump(shader.natural_target(region))),
            "break" | "continue" | "fallthrough" => None,
            _ => return Ok(None),
        };
        line.word("a terminator")?;
        if plain.is_some() {
            return Ok(plain);
        }
        let name = line.symbol('^')?;
        // The region of that construct which the parser is in, if it is still open.
        let region_in = |named: &NamedConstruct| {
            let region = *nest.regions.get(named.depth)?;
            (shader.head(region) == named.head).then_some(region)
        };
        let outer = nest
            .names
            .get(name)
            .and_then(region_in)
            .ok_or_else(|| line.error(format!("`{name}` does not enclose this")))?;
        let target = match (word, shader.label_op(outer)) {
            ("break", _) => shader.end(outer),
            ("continue", Op::Loop(_)) => shader.next_label(outer),
            // The next case does not exist yet; `case` corrects this.
            ("fallthrough", Op::Case(_)) => outer,
            _ => return Err(line.error(format!("`{word}` needs the body of a loop, or a case"))),
        };
        line.eat(',');
        Ok(Some(Op::Jump(target)))
    }

    /// Ends `region`, and opens the construct's next one if the line asks for that.
    fn next_region(&mut self, mut region: Label, line: &mut Line<'t>) -> Result<Option<Label>> {
        let op = self.shader.label_op(region);
        self.terminate(region);
        if line.eat_word("case") {
            if !matches!(op, Op::Switch(_) | Op::Case(_)) {
                return Err(line.error("`case` stands directly in a switch"));
            }
            return self.case(region, line).map(Some);
        }
        let second = match op {
            Op::If(_) => "else",
            Op::Loop(_) => "continue",
            _ => return Ok(None),
        };
        region = self.shader.next_label(region);
        if line.eat_word(second) {
            self.params(region, line)?;
            line.expect('{')?;
            return Ok(Some(region));
        }
        self.terminate(region);
        Ok(None)
    }

    fn case(&mut self, previous: Label, line: &mut Line<'t>) -> Result<Label> {
        let mut selectors = Selectors::default();
        // A case that lists nothing is reached only from the one before it.
        if !(line.at(':') || line.at('(')) {
            line.separated(|line| {
                if line.eat_word("default") {
                    selectors.default = true;
                } else {
                    selectors
                        .values
                        .push(line.parse("the selector's bits, or `default`")?);
                }
                Ok(())
            })?;
        }
        let case = self.shader.add_case(previous, selectors);
        for jump in std::mem::take(&mut self.fallthroughs[previous]) {
            self.shader.set_op(jump, Op::Jump(case));
        }
        self.params(case, line)?;
        line.expect(':')?;
        Ok(case)
    }

    /// Supplies the `yield` or `return` that may be left out at the end of a region.
    fn terminate(&mut self, region: Label) {
        let last = self.shader.terminator(region);
        if self.shader.op(last).is_terminator() {
            return;
        }
        let op = match self.shader.label_op(region) {
            // No code stands between a switch and its first case.
            Op::Switch(_) => return,
            Op::Body(_) => Op::Return,
            _ => Op::Jump(self.shader.natural_target(region)),
        };
        let inst = self.shader.insert(self.cursor(region), op, Type::VOID, &[]);
        self.shader.move_debug_records(self.cursor(region), inst);
    }

    fn binding(&mut self, line: &mut Line<'t>) -> Result<Binding<'t>> {
        let name = line.symbol('%')?;
        line.expect(':')?;
        Ok(Binding {
            name,
            ty: self.ty(line)?,
            flags: line.flags()?,
        })
    }

    fn add_param(&mut self, label: Label, binding: Binding<'t>, line: &Line<'t>) -> Result<()> {
        let param: Value = self.shader.add_param(label, binding.ty);
        self.shader.set_flags(param, binding.flags);
        bind(&mut self.locals, line, binding.name, param)
    }

    /// `(%p: type = first, ...)`, or nothing.
    fn params(&mut self, label: Label, line: &mut Line<'t>) -> Result<()> {
        let mut firsts = Values::new();
        line.list(ROUND, |line| {
            let binding = self.binding(line)?;
            if line.eat('=') {
                firsts.push(self.value(line)?);
            }
            self.add_param(label, binding, line)
        })?;
        self.shader.set_srcs(self.shader.marker(label), &firsts);
        Ok(())
    }

    /// An instruction's flags and source location.
    fn trailer(&mut self, inst: Inst, line: &mut Line<'t>) -> Result<()> {
        self.shader.set_flags(inst, line.flags()?);
        let loc = self.loc(line)?;
        self.shader.set_loc(inst, loc);
        Ok(())
    }

    /// `hints(mask, operand, ...)`, or nothing.
    fn loop_hints(&mut self, head: Label, line: &mut Line<'t>) -> Result<()> {
        if !line.eat_word("hints") {
            return Ok(());
        }
        let words: Vec<u32> = line.items(ROUND, |line| line.parse("a number"))?;
        let (&mask, operands) = words.split_first().ok_or_else(|| line.expected("a mask"))?;
        let operands = operands.to_vec();
        self.shader
            .set_loop_hints(head, Some(LoopHints { mask, operands }));
        Ok(())
    }
}
