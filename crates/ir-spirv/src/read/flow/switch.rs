//! Switches, and the order that their cases fall through in.

use indexmap::IndexMap;
use ir_core::{Construct, Label, Selectors};
use spirv::Op;

use super::tree::{Edge, Task, UNSTRUCTURED};
use super::{BlockId, Role};
use crate::read::Reader;
use crate::read::error::{Fallible, fault};
use crate::read::stream::{Instruction, first, number, word};

impl Reader<'_> {
    /// The block that the terminator `inst` goes to whatever happens, if there is one.
    pub(super) fn only_target(&self, inst: Instruction) -> Fallible<Option<BlockId>> {
        let only = match (inst.op(), inst.operands) {
            (Some(Op::Branch), &[target, ..]) => target,
            (Some(Op::BranchConditional), &[_, then, otherwise, ..]) if then == otherwise => then,
            (Some(Op::Switch), &[_, default, ref cases @ ..])
                if cases
                    .chunks(self.literal_words(inst) + 1)
                    .all(|case| case.last() == Some(&default)) =>
            {
                default
            }
            _ => return Ok(None),
        };
        self.block_named(only).map(Some)
    }

    pub(super) fn switch(
        &mut self,
        header: BlockId,
        inst: Instruction,
        next: Option<BlockId>,
        tasks: &mut Vec<Task>,
    ) -> Fallible<Label> {
        let selector = self.value(word(inst.operands, 0)?)?;
        let mask = self
            .shader
            .ty(selector)
            .scalar()
            .map_or(0, |scalar| scalar.mask());
        let mut targets = self.selectors(inst, mask)?;
        let head = self.open(Construct::Switch, &[selector], next, tasks)?;
        let first_task = tasks.len();
        for position in 0..targets.len() {
            let start = *targets.get_index(position).expect("a listed target").0;
            let is_case =
                self.block(start).role == Role::Case && self.block(start).parent == Some(header);
            if is_case && self.block(start).fallen_into {
                continue;
            }
            let mut chain = Some(start);
            while let Some(to) = chain {
                let Some(selectors) = targets.get_mut(&to).and_then(Option::take) else {
                    fault!("{UNSTRUCTURED}");
                };
                let label = self.shader.add_case(head, selectors);
                if to == start {
                    tasks.push(Task::Arm(
                        label,
                        Edge {
                            from: header,
                            to,
                            loc: self.loc,
                        },
                    ));
                } else {
                    self.route(to, label)?;
                    let arguments = self.phi_arguments(header, to)?;
                    self.shader.set_srcs(self.shader.marker(label), &arguments);
                    tasks.push(Task::Case(label, to));
                }
                chain = self.block(to).falls_into.filter(|_| is_case);
            }
        }
        if targets.values().any(Option::is_some) {
            fault!("{UNSTRUCTURED}");
        }
        tasks[first_task..].reverse();
        Ok(head)
    }

    /// When the switch goes to each of its targets, with the default's last unless it is listed.
    fn selectors(
        &self,
        inst: Instruction,
        mask: u64,
    ) -> Fallible<IndexMap<BlockId, Option<Selectors>>> {
        let ([_, default], cases) = first(inst.operands)?;
        let width = self.literal_words(inst);
        let mut targets: IndexMap<_, Option<Selectors>> = IndexMap::new();
        for case in cases.chunks(width + 1) {
            let target = targets
                .entry(self.block_named(word(case, width)?)?)
                .or_default();
            target
                .get_or_insert_default()
                .values
                .push(number(&case[..width]) & mask);
        }
        targets
            .entry(self.block_named(default)?)
            .or_default()
            .get_or_insert_default()
            .default = true;
        Ok(targets)
    }
}
