//! Printing: functions and their control flow.

use std::fmt::{self, Formatter};

use super::{Printer, bracketed, join};
use crate::{Function, Inst, Label, Loc, Op, Table, Type};

/// Deeper code is indented no further, or the text would grow with the square of the nesting.
const MAX_INDENT: usize = 32;

/// Which labels get a name, which values are used, and which jumps are a plain `yield`.
#[derive(Default)]
struct Plan {
    names: Table<Label, Option<usize>>,
    yields: hashbrown::HashSet<Inst>,
}

impl Printer<'_> {
    pub(super) fn function(&mut self, f: &mut Formatter<'_>, function: Function) -> fmt::Result {
        let (shader, decl) = (self.shader, &self.shader[function]);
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
            depth -= usize::from(op.label().is_some() && !op.is_head());
            if let Some(line) = self.line(&plan, inst, depth) {
                writeln!(
                    f,
                    "{:indent$}{line}",
                    "",
                    indent = 2 * depth.min(MAX_INDENT)
                )?;
            }
            depth += usize::from(op.label().is_some() && !matches!(op, Op::End(_)));
        }
        Ok(())
    }

    /// Numbers the function's values and labels in the order that they are printed.
    fn plan(&mut self, function: Function) -> Plan {
        let shader = self.shader;
        let (mut plan, mut named, mut used) = (
            Plan::default(),
            hashbrown::HashSet::new(),
            hashbrown::HashSet::new(),
        );
        for inst in shader.body(function) {
            used.extend(
                shader
                    .srcs(inst)
                    .filter(|&src| shader.ty(src) == Type::VOID),
            );
            if let Op::Jump(target) = shader.op(inst) {
                let region = shader
                    .op(shader.after(inst))
                    .label()
                    .map(|closing| shader.prev_label(closing));
                if region.is_some_and(|region| shader.natural_target(region) == target) {
                    plan.yields.insert(inst);
                } else {
                    named.insert(shader.head(target));
                }
            }
        }
        let (mut values, mut labels) = (0.., 0..);
        for inst in shader.body(function) {
            let mut defined = Vec::new();
            match shader.op(inst) {
                Op::End(_) => {}
                op if let Some(label) = op.label() => {
                    if op.is_head() {
                        plan.names[label] = named.contains(&label).then(|| labels.next()).flatten();
                        defined.extend(shader.params(shader.end(label)));
                    }
                    defined.extend(shader.params(label));
                }
                _ if shader.ty(inst) != Type::VOID || used.contains(&inst.value()) => {
                    defined.push(inst.value())
                }
                _ => {}
            }
            for (value, number) in defined.into_iter().zip(&mut values) {
                self.values[value] = format!("%{number}");
            }
        }
        plan
    }

    fn line(&self, plan: &Plan, inst: Inst, depth: usize) -> Option<String> {
        let shader = self.shader;
        let name = |label| plan.names[shader.head(label)].map(|number| format!("^{number}"));
        let with_srcs = |word: &str, label: Option<String>| {
            let operands = join(
                label
                    .into_iter()
                    .chain(shader.srcs(inst).map(|src| self.value(src))),
            );
            format!("{word} {operands}").trim_end().to_owned() + &self.trailer(inst)
        };
        Some(match shader.op(inst) {
            Op::Jump(_) if self.is_implied(plan, inst) => return None,
            Op::Jump(_) if plan.yields.contains(&inst) => with_srcs("yield", None),
            Op::Jump(target) => match shader.label_op(target) {
                Op::Continue(_) => with_srcs("continue", name(target)),
                Op::Case(_) => with_srcs("fallthrough", name(target)),
                _ => with_srcs("break", name(target)),
            },
            Op::Return if depth == 1 && self.is_bare(inst) => return None,
            Op::Return | Op::Unreachable => with_srcs(shader.op_name(inst), None),
            Op::Else(label) | Op::Continue(label) => {
                let empty =
                    self.is_implied(plan, shader.after(inst)) && shader.params(label).is_empty();
                (!empty).then(|| format!("}} {}{} {{", shader.op_name(inst), self.params(label)))?
            }
            Op::Case(label) => {
                let selectors = shader.selectors(label);
                let values = selectors.values.iter().map(u64::to_string);
                format!(
                    "case {}{}:",
                    join(values.chain(selectors.default.then(|| "default".into()))),
                    self.params(label)
                )
            }
            Op::End(_) => "}".to_owned(),
            op if let Some(head) = op.label() => {
                let results = join(
                    shader
                        .params(shader.end(head))
                        .iter()
                        .map(|&result| self.param(result)),
                );
                let assigns = if results.is_empty() {
                    results
                } else {
                    results + " = "
                };
                let label = name(head)
                    .map(|name| format!(" {name}"))
                    .unwrap_or_default();
                let operands = match op {
                    Op::Loop(_) => self.params(head),
                    _ => shader
                        .srcs(inst)
                        .map(|src| format!(" {}", self.value(src)))
                        .collect(),
                };
                format!(
                    "{assigns}{}{label}{operands}{} {{",
                    shader.op_name(inst),
                    self.trailer(inst)
                )
            }
            _ => match &self.values[inst.value()][..] {
                "" => self.operation(inst) + &self.trailer(inst),
                result => format!(
                    "{result}: {} = {}{}",
                    self.ty(shader.ty(inst)),
                    self.operation(inst),
                    self.trailer(inst)
                ),
            },
        })
    }

    fn is_bare(&self, inst: Inst) -> bool {
        self.shader.srcs(inst).len() == 0
            && self.shader.loc(inst) == Loc::NONE
            && self.shader.flags(inst).is_empty()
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
        let shader = self.shader;
        let position = shader.position(shader.loc(inst));
        let at =
            position.map(|at| format!(" at {:?}:{}:{}", shader.name(at.file), at.line, at.column));
        bracketed(shader.flags(inst).iter()) + &at.unwrap_or_default()
    }
}
