//! Printing: functions and their control flow.

use std::fmt::{self, Formatter};

use hashbrown::HashSet;

use super::{Printer, bracketed, join};
use crate::{Function, Inst, Label, Loc, Op, Table, Type};

/// Deeper code is indented no further, or the text would grow with the square of the nesting.
const INDENT: &str = "                                                                ";

/// How a function's jumps are spelt.
#[derive(Default)]
struct Plan {
    /// The number of each construct that a jump names, by its head.
    names: Table<Label, Option<usize>>,
    /// The jumps that go where their region would go anyway, and so need name nothing.
    yields: HashSet<Inst>,
}

impl Printer<'_> {
    pub(super) fn function(&mut self, f: &mut Formatter<'_>, function: Function) -> fmt::Result {
        let shader = self.shader;
        let decl = &self.shader[function];
        let plan = self.plan(function);
        let params = decl.params.iter().map(|param| {
            format!(
                "{}: {}{}",
                self.field(param.name),
                self.ty(param.ty),
                bracketed(param.qualifiers.iter())
            )
        });
        let result = if decl.result == Type::VOID {
            String::new()
        } else {
            format!(": {}", self.ty(decl.result))
        };
        let symbol = self.declared(&self.functions[function], decl.name);
        writeln!(
            f,
            "\nfn {symbol}({}){result}{} {{",
            join(params),
            bracketed(decl.flags.iter())
        )?;
        let mut depth = 1;
        let mut text = String::new();
        for inst in shader.body(function).skip(1) {
            let op = shader.op(inst);
            let is_marker = op.label().is_some();
            if is_marker && !op.is_head() {
                depth -= 1;
            }
            let indent = &INDENT[..INDENT.len().min(2 * depth)];
            text.clear();
            for record in shader.debug_records(inst) {
                text.extend([indent, &self.record(record), "\n"]);
            }
            if !op.is_control() {
                text.push_str(indent);
                self.push_instruction(&mut text, inst);
                text.push('\n');
            } else if let Some(line) = self.control_line(&plan, inst, depth) {
                text.extend([indent, &line, "\n"]);
            }
            f.write_str(&text)?;
            if is_marker && !matches!(op, Op::End(_)) {
                depth += 1;
            }
        }
        Ok(())
    }

    /// Numbers the function's values and labels in the order that they are printed.
    fn plan(&mut self, function: Function) -> Plan {
        let shader = self.shader;
        let mut plan = Plan::default();
        let mut named_heads = HashSet::new();
        // An opaque instruction with no type can still be a source, and then needs a number.
        let mut used_without_type = HashSet::new();
        for inst in shader.body(function) {
            let described = shader
                .debug_records(inst)
                .flat_map(|record| &record.values)
                .filter_map(|&described| shader.described_value(described));
            let named = shader.srcs(inst).chain(described);
            used_without_type.extend(named.filter(|&value| shader.ty(value) == Type::VOID));
            if let Op::Jump(target) = shader.op(inst) {
                if self.is_yield(inst, target) {
                    plan.yields.insert(inst);
                } else {
                    named_heads.insert(shader.head(target));
                }
            }
        }

        let mut label_count = 0;
        let mut value_count = 0;
        let mut defined = Vec::new();
        for inst in shader.body(function) {
            let op = shader.op(inst);
            match op.label() {
                // A construct's results are printed at its head.
                Some(_) if matches!(op, Op::End(_)) => {}
                Some(head) if op.is_head() => {
                    if named_heads.contains(&head) {
                        plan.names[head] = Some(label_count);
                        label_count += 1;
                    }
                    defined.extend(shader.params(shader.end(head)));
                    defined.extend(shader.params(head));
                }
                Some(label) => defined.extend(shader.params(label)),
                None if shader.ty(inst) != Type::VOID
                    || used_without_type.contains(&inst.value()) =>
                {
                    defined.push(inst.value())
                }
                None => {}
            }
            for value in defined.drain(..) {
                self.numbers[value] = Some(value_count);
                value_count += 1;
            }
        }
        plan
    }

    /// Whether `jump` ends its region, and goes where that would go anyway.
    fn is_yield(&self, jump: Inst, target: Label) -> bool {
        let shader = self.shader;
        let closing = shader.op(shader.after(jump)).label();
        closing.is_some_and(|closing| shader.natural_target(shader.prev_label(closing)) == target)
    }

    /// Adds an instruction that is not control flow.
    fn push_instruction(&self, text: &mut String, inst: Inst) {
        if self.numbers[inst.value()].is_some() {
            self.push_value(text, inst.value());
            text.push_str(": ");
            self.push_ty(text, self.shader.ty(inst));
            text.push_str(" = ");
        }
        self.push_operation(text, inst);
        self.push_trailer(text, inst);
    }

    /// The text of a terminator or a marker, unless the parser would supply it by itself.
    fn control_line(&self, plan: &Plan, inst: Inst, depth: usize) -> Option<String> {
        let shader = self.shader;
        Some(match shader.op(inst) {
            Op::Jump(_) if self.is_implied(plan, inst) => return None,
            Op::Jump(_) if plan.yields.contains(&inst) => self.terminator(inst, "yield", None),
            Op::Jump(target) => {
                let word = match shader.label_op(target) {
                    Op::Continue(_) => "continue",
                    Op::Case(_) => "fallthrough",
                    _ => "break",
                };
                self.terminator(inst, word, self.construct_name(plan, target))
            }
            Op::Return if depth == 1 && self.is_bare(inst) => return None,
            Op::Return | Op::Unreachable => self.terminator(inst, shader.op_name(inst), None),
            Op::Else(label) | Op::Continue(label) => {
                if self.is_implied(plan, shader.after(inst)) && shader.params(label).is_empty() {
                    return None;
                }
                format!("}} {}{} {{", shader.op_name(inst), self.params(label))
            }
            Op::Case(label) => {
                let selectors = shader.selectors(label);
                let values = selectors.values.iter().map(u64::to_string);
                let default = selectors.default.then(|| "default".to_owned());
                format!(
                    "case {}{}:",
                    join(values.chain(default)),
                    self.params(label)
                )
            }
            Op::End(_) => "}".to_owned(),
            Op::Body(head) | Op::Block(head) | Op::If(head) | Op::Loop(head) | Op::Switch(head) => {
                self.head(plan, head)
            }
            op => unreachable!("{op:?} is not control flow"),
        })
    }

    /// `^n`, if jumps name the construct that `label` belongs to.
    fn construct_name(&self, plan: &Plan, label: Label) -> Option<String> {
        plan.names[self.shader.head(label)].map(|number| format!("^{number}"))
    }

    fn terminator(&self, inst: Inst, word: &str, target: Option<String>) -> String {
        let srcs = self.shader.srcs(inst).map(|src| self.value(src));
        let operands = join(target.into_iter().chain(srcs));
        let mut line = format!("{word} {operands}").trim_end().to_owned();
        self.push_trailer(&mut line, inst);
        line
    }

    /// The first line of a construct, such as `%3: f32 = if ^0 %2 {`.
    fn head(&self, plan: &Plan, head: Label) -> String {
        let shader = self.shader;
        let marker = shader.marker(head);
        let results = shader.params(shader.end(head));
        let mut line = join(results.iter().map(|&result| self.param(result)));
        if !results.is_empty() {
            line += " = ";
        }
        line += shader.op_name(marker);
        if let Some(name) = self.construct_name(plan, head) {
            line += &format!(" {name}");
        }
        if let Op::Loop(_) = shader.op(marker) {
            line += &self.params(head);
            if let Some(hints) = shader.loop_hints(head) {
                let words = std::iter::once(&hints.mask).chain(&hints.operands);
                line += &format!(" hints({})", join(words));
            }
        } else {
            for src in shader.srcs(marker) {
                line += &format!(" {}", self.value(src));
            }
        }
        self.push_trailer(&mut line, marker);
        line + " {"
    }

    /// Whether a terminator has nothing to print but its name.
    fn is_bare(&self, inst: Inst) -> bool {
        self.shader.srcs(inst).len() == 0
            && self.shader.loc(inst) == Loc::NONE
            && self.shader.flags(inst).is_empty()
            && self.shader.debug_records(inst).next().is_none()
    }

    /// Whether the parser would supply this jump by itself.
    fn is_implied(&self, plan: &Plan, inst: Inst) -> bool {
        plan.yields.contains(&inst) && self.is_bare(inst)
    }

    fn param(&self, param: crate::Value) -> String {
        format!(
            "{}: {}{}",
            self.value(param),
            self.ty(self.shader.ty(param)),
            bracketed(self.shader.flags(param).iter())
        )
    }

    /// ` (%p: T = first, ...)`, or nothing.
    fn params(&self, label: Label) -> String {
        let mut firsts = self.shader.srcs(self.shader.marker(label));
        let params = join(
            self.shader
                .params(label)
                .iter()
                .map(|&param| match firsts.next() {
                    Some(first) => format!("{} = {}", self.param(param), self.value(first)),
                    None => self.param(param),
                }),
        );
        if params.is_empty() {
            params
        } else {
            format!(" ({params})")
        }
    }

    /// Adds an instruction's flags and source location.
    fn push_trailer(&self, text: &mut String, inst: Inst) {
        let flags = self.shader.flags(inst);
        if !flags.is_empty() {
            let mut spellings = self.flag_spellings.borrow_mut();
            let spelling = spellings.entry(flags);
            text.push_str(spelling.or_insert_with(|| bracketed(flags.iter())));
        }
        if self.shader.loc(inst) != Loc::NONE {
            text.push_str(&self.loc(self.shader.loc(inst)));
        }
    }
}
