//! Switches, and the order that their cases fall through in.
//!
//! In the IR a case can fall through only to the case after it. So cases are added in chains: each
//! starts at a case that nothing falls into, and follows the fall-throughs from there.

use hashbrown::HashMap;
use indexmap::IndexMap;
use ir_core::{Construct, Label, Selectors};
use spirv::Op;

use super::tree::{Edge, Task};
use super::{BlockId, Role, UNSTRUCTURED};
use crate::grammar;
use crate::read::Reader;
use crate::read::error::{Fallible, fault};
use crate::read::ids::Def;
use crate::read::stream::{HEADER_WORDS, Instruction, first, number, word};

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

    /// Adds the switch that ends `header`, and queues a task for each case. `next` follows it.
    pub(super) fn open_switch(
        &mut self,
        header: BlockId,
        inst: Instruction,
        next: Option<BlockId>,
        tasks: &mut Vec<Task>,
    ) -> Fallible<Label> {
        let selector = self.value(word(inst.operands, 0)?)?;
        // The validator refuses a selector that is no number.
        let literal_mask = self
            .shader
            .ty(selector)
            .scalar()
            .map_or(0, |scalar| scalar.mask());
        // A target's selectors are taken out when its case is added.
        let mut targets = self.selectors(inst, literal_mask)?;
        let head = self.open_construct(Construct::Switch, &[selector], next, tasks)?;
        let first_task = tasks.len();
        for position in 0..targets.len() {
            let (&start, _) = targets.get_index(position).expect("no target is removed");
            // Other targets, such as the merge block, get a case that only jumps there.
            let is_case = self.owned_by(start, Role::Case, header).is_some();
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
                    let edge = Edge {
                        from: header,
                        to,
                        loc: self.loc,
                    };
                    tasks.push(Task::Arm(label, edge));
                } else {
                    // This case has two ways in, so its phis become parameters. Their values
                    // on the way in from the switch are the sources of the case's marker.
                    self.route(to, label)?;
                    let arguments = self.phi_arguments(header, to)?;
                    self.shader.set_srcs(self.shader.marker(label), &arguments);
                    tasks.push(Task::Case(label, to));
                }
                chain = self.block(to).falls_into.filter(|_| is_case);
            }
        }
        // A case that no chain reached lies on a cycle of fall-throughs, or the like.
        if targets.values().any(Option::is_some) {
            fault!("{UNSTRUCTURED}");
        }
        // The tasks are a stack, and the first case has to be built first.
        tasks[first_task..].reverse();
        Ok(head)
    }

    /// The values that select each target of the switch `inst`, in the order of first mention.
    /// The default's target comes last, unless a literal names it too.
    fn selectors(
        &self,
        inst: Instruction,
        literal_mask: u64,
    ) -> Fallible<IndexMap<BlockId, Option<Selectors>>> {
        let ([_selector, default], cases) = first(inst.operands)?;
        let width = self.literal_words(inst);
        let mut targets: IndexMap<_, Option<Selectors>> = IndexMap::new();
        for case in cases.chunks(width + 1) {
            let target = self.block_named(word(case, width)?)?;
            let selectors = targets.entry(target).or_default().get_or_insert_default();
            selectors.values.push(number(&case[..width]) & literal_mask);
        }
        let target = self.block_named(default)?;
        let selectors = targets.entry(target).or_default().get_or_insert_default();
        selectors.default = true;
        Ok(targets)
    }

    /// How many words each literal of `switch` has: 2 for a 64-bit selector, and otherwise 1.
    ///
    /// The selector may not have been read yet. But the wrong width nearly always finds something
    /// other than a block where a target belongs, so the type is seldom needed.
    pub(super) fn literal_words(&self, switch: Instruction) -> usize {
        let [selector, _default, ref cases @ ..] = *switch.operands else {
            return 1;
        };
        let fits = |width: usize| {
            let names_block = |case: &[u32]| matches!(self.ids.def(case[width]), Def::Block(_));
            cases.len().is_multiple_of(width + 1) && cases.chunks(width + 1).all(names_block)
        };
        let is_wide = !cases.is_empty() && fits(2) && (!fits(1) || self.is_64_bit(selector));
        if is_wide { 2 } else { 1 }
    }

    /// Whether the result `id`, which may not have been read yet, has a 64-bit type.
    #[cold]
    fn is_64_bit(&self, id: u32) -> bool {
        let ty = match self.ids.def(id) {
            Def::Value(value) => Some(self.shader.ty(value)),
            _ => self
                .result_types()
                .get(&id)
                .and_then(|&ty| self.ty(ty).ok()),
        };
        ty.is_some_and(|ty| ty.bits() == 64)
    }

    /// The id of each result's type. The first call walks the whole module.
    fn result_types(&self) -> &HashMap<u32, u32> {
        self.scopes.result_types.get_or_init(|| {
            let mut types = HashMap::new();
            let mut offset = HEADER_WORDS;
            while let Ok(inst) = Instruction::at(self.words, offset) {
                let has_type = grammar::layout(inst.opcode).is_some_and(|layout| layout.has_type);
                if has_type && let [ty, id, ..] = *inst.operands {
                    types.insert(id, ty);
                }
                offset = inst.end();
            }
            types
        })
    }
}
