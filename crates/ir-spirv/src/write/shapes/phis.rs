//! Orders the phis of each loop so that they can be assigned one after another.
//!
//! SPIRV-Cross assigns a loop's phis in order, and moves the expressions for their next values into
//! those assignments. With the counter's phi first, `sum += w[i]; i++` comes out as
//! `i++; sum += w[i]`. So a phi comes after all those whose next values read it. Where phis read
//! each other, one takes its next value through an `OpCopyObject`, which SPIRV-Cross evaluates
//! where it stands.
//!
//! In SPIR-V all the phis of a block take their values at once, so their order changes no result.

use ir_core::{Inst, Label, Op, Shader, Table, Value};
use smallvec::SmallVec;

use crate::write::control::Flow;

/// A set of one loop's first phis, a bit each.
type PhiSet = u64;

/// How many phis of a loop are ordered. Any others go last, and each gets a copy.
const MAX_ORDERED: usize = PhiSet::BITS as usize;

/// A parameter that is written as a phi.
#[derive(Clone, Copy)]
pub(in crate::write) struct Phi {
    /// Its position among the parameters of its label.
    pub(in crate::write) position: usize,
    /// Whether the back edge brings it a copy of its next value.
    pub(in crate::write) is_copied: bool,
}

type Phis = SmallVec<[Phi; 8]>;

/// The phis of each loop that has several.
#[derive(Default)]
pub(in crate::write) struct PhiOrder {
    of_loop: Table<Label, Vec<Phi>>,
}

impl PhiOrder {
    pub(in crate::write) fn new(shader: &Shader, flow: &Flow) -> Self {
        let mut order = Self::default();
        let mut search: Option<Search<'_>> = None;
        for &head in flow.heads() {
            if shader.label_op(head) != Op::Loop(head) {
                continue;
            }
            let phis = in_declared_order(shader, flow, head);
            if let Some(back_edge) = flow.jumps_to(head).next()
                && phis.len() > 1
            {
                let search = search.get_or_insert_with(|| Search::new(shader, flow));
                let reads = search.phis_read(head, back_edge.inst, &phis);
                order.of_loop[head] = arrange(&phis, reads);
            }
        }
        order
    }

    /// The phis of `label`, in the order to write them.
    pub(in crate::write) fn of(&self, shader: &Shader, flow: &Flow, label: Label) -> Phis {
        match &self.of_loop[label][..] {
            [] => in_declared_order(shader, flow, label),
            arranged => arranged.into(),
        }
    }
}

fn in_declared_order(shader: &Shader, flow: &Flow, label: Label) -> Phis {
    let params = shader.params(label).iter().enumerate();
    let needed = params.filter(|&(_, &param)| flow.needs_phi(param));
    needed
        .map(|(position, _)| Phi {
            position,
            is_copied: false,
        })
        .collect()
}

/// Orders `phis`, given the others that the next value of each reads.
fn arrange(phis: &[Phi], mut reads: Vec<PhiSet>) -> Vec<Phi> {
    let mut phis = phis.to_vec();
    let mut waiting: Vec<usize> = (0..reads.len()).collect();
    let mut arranged = Vec::with_capacity(phis.len());
    while !waiting.is_empty() {
        let still_read = waiting.iter().fold(0, |all, &phi| all | reads[phi]);
        if let Some(free) = waiting.iter().position(|&phi| still_read >> phi & 1 == 0) {
            arranged.push(phis[waiting.remove(free)]);
            continue;
        }
        // They read each other. A copy of the one that reads most breaks most cycles.
        let greediest = waiting
            .iter()
            .copied()
            .max_by_key(|&phi| reads[phi].count_ones());
        let copied = greediest.expect("some phi is waiting");
        reads[copied] = 0;
        phis[copied].is_copied = true;
    }
    arranged.extend(phis[reads.len()..].iter().map(|&phi| Phi {
        is_copied: true,
        ..phi
    }));
    arranged
}

/// Finds which of a loop's phis its values are computed from.
struct Search<'s> {
    shader: &'s Shader,
    flow: &'s Flow,
    /// Grows in program order. It is zero for parameters and module-level values.
    positions: Table<Inst, u32>,
    /// What the latest search through each value found.
    found: Table<Value, Option<Found>>,
}

/// The phis that a value reads, of the loop with this head.
#[derive(Clone, Copy)]
struct Found {
    head: Label,
    phis: PhiSet,
}

impl<'s> Search<'s> {
    fn new(shader: &'s Shader, flow: &'s Flow) -> Self {
        let mut positions = Table::with_bound(shader.inst_bound());
        let insts = shader.functions().flat_map(|function| flow.body(function));
        for (position, &inst) in (1..).zip(insts) {
            positions[inst] = position;
        }
        Self {
            shader,
            flow,
            positions,
            found: Table::with_bound(shader.inst_bound()),
        }
    }

    /// For each of the first `phis` of a loop, the others that its next value reads.
    fn phis_read(&mut self, head: Label, back_edge: Inst, phis: &[Phi]) -> Vec<PhiSet> {
        let ordered = &phis[..phis.len().min(MAX_ORDERED)];
        for (bit, phi) in ordered.iter().enumerate() {
            let param = self.shader.params(head)[phi.position];
            self.found[param] = Some(Found {
                head,
                phis: 1 << bit,
            });
        }
        let read_by = |(bit, phi): (usize, &Phi)| {
            let next = self.flow.resolve(self.shader.src(back_edge, phi.position));
            self.search(head, next) & !(1 << bit)
        };
        ordered.iter().enumerate().map(read_by).collect()
    }

    /// The phis that `value` reads, if that needs no more searching. Another label's phi is a
    /// variable of its own to SPIRV-Cross, and what stands before the loop cannot read its phis.
    fn known(&self, head: Label, value: Value) -> Option<PhiSet> {
        match self.found[value] {
            Some(found) if found.head == head => Some(found.phis),
            _ if self.positions[value.inst()] < self.positions[self.shader.marker(head)] => Some(0),
            _ => None,
        }
    }

    /// The phis of the loop `head` that `root` is computed from. A value stays on the stack until
    /// all of its sources are known.
    fn search(&mut self, head: Label, root: Value) -> PhiSet {
        let mut pending = vec![root];
        while let Some(&value) = pending.last() {
            let depth = pending.len();
            if self.known(head, value).is_none() {
                let mut phis = 0;
                for src in self.shader.srcs(value).map(|src| self.flow.resolve(src)) {
                    match self.known(head, src) {
                        Some(read) => phis |= read,
                        None => pending.push(src),
                    }
                }
                if pending.len() > depth {
                    continue;
                }
                self.found[value] = Some(Found { head, phis });
            }
            pending.pop();
        }
        self.known(head, root).expect("the search ends at its root")
    }
}
