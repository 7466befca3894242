//! Printing: functions and their control flow.

use std::fmt::{self, Formatter};

use hashbrown::HashSet;

use super::{Printer, bracketed, join};
use crate::{Function, Inst, Label, Loc, Op, Table, Type};

/// Deeper code is indented no further, or the text would grow with the square of the nesting.
const MAX_INDENT: usize = 32;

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
        for inst in shader.body(function).skip(1) {
            let op = shader.op(inst);
            let is_marker = op.label().is_some();
            if is_marker && !op.is_head() {
                depth -= 1;
            }
            let indent = 2 * depth.min(MAX_INDENT);
            let records = shader.debug_records(inst).map(|record| self.record(record));
            for line in records.chain(self.line(&plan, inst, depth)) {
                writeln!(f, "{:indent$}{line}", "")?;
            }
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
        for inst in shader.body(function) {
            let op = shader.op(inst);
            let mut defined = Vec::new();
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
            for value in defined {
                self.values[value] = format!("%{value_count}");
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

    /// The text of an instruction or a marker, unless the parser would supply it by itself.
    fn line(&self, plan: &Plan, inst: Inst, depth: usize) -> Option<String> {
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
            _ => {
                let operation = self.operation(inst) + &self.trailer(inst);
                match self.values[inst.value()].as_str() {
                    "" => operation,
                    result => format!("{result}: {} = {operation}", self.ty(shader.ty(inst))),
                }
            }
        })
    }

    /// `^n`, if jumps name the construct that `label` belongs to.
    fn construct_name(&self, plan: &Plan, label: Label) -> Option<String> {
        plan.names[self.shader.head(label)].map(|number| format!("^{number}"))
    }

    fn terminator(&self, inst: Inst, word: &str, target: Option<String>) -> String {
        let srcs = self.shader.srcs(inst).map(|src| self.value(src));
        let operands = join(target.into_iter().chain(srcs));
        format!("{word} {operands}").trim_end().to_owned() + &self.trailer(inst)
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
        line + &self.trailer(marker) + " {"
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
            self.values[param],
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

    /// An instruction's flags and source location.
    fn trailer(&self, inst: Inst) -> String {
        bracketed(self.shader.flags(inst).iter()) + &self.loc(self.shader.loc(inst))
    }
}
