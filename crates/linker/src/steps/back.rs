//! Moves code back: the producer computes what the consumer did, and passes the results.
//!
//! ```text
//!            before                     after
//! producer   out a = x; out b = y       out sum = x + y
//! consumer   color = sin(in a + in b)   color = sin(in sum)
//! ```
//!
//! [`Mobility`] finds the operations that would give the same result in the producer, and says why they
//! would. Their scalars form a graph, from the varyings to the code that has to stay. Any cut of that
//! graph carries all that this code needs, so passing it in place of the varyings is sound.
//!
//! The smallest cut is the fewest components that can be passed, whether that is one sum in place of two
//! terms or two results in place of three inputs. Between equal cuts the later one wins, since there are
//! more fragments than vertices.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_core::{Inst, Value};

use super::back_rewrite::{FIRST_TEMPORARY_LOCATION, MAX_RESULTS, MovedResult, Plan, apply};
use super::cut::{Network, Node, Side};
use super::mobility::{Dependence, Mobility};
use crate::analysis::demand::{LaneSet, operand_terms};
use crate::analysis::term::{Term, is_copy};
use crate::interface::{Cell, Class, Precision, SlotUsage};
use crate::pair::{Changed, Pair};

/// How often to look for another cut, when one runs through the middle of a vector operation.
const MAX_TRIES: usize = 3;
/// The most work, in float additions, that each vertex takes over. A dense mesh has about as many
/// vertices as fragments, and hidden ones are shaded too.
const MAX_MOVED_WORK: u32 = 1024;

/// Passes the fewest components that the consumer's results can be had from.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn move_back(pair: &mut Pair<'_>) -> Changed {
    let cells = pair.interface.varyings.keys();
    let highest = cells.filter_map(|cell| cell.location().number()).max();
    let has_room = highest.is_some_and(|highest| highest < FIRST_TEMPORARY_LOCATION);
    if pair.options.keep_locations || !has_room {
        return Changed::NONE;
    }
    let Some(plan) = find_plan(pair) else {
        return Changed::NONE;
    };
    apply(pair, &plan);
    Changed::ALL
}

/// What to move, if anything is worth it.
fn find_plan(pair: &Pair<'_>) -> Option<Plan> {
    let mut held = Vec::new();
    for _ in 0..MAX_TRIES {
        let mobility = Mobility::of(pair, &held);
        let Proposal {
            mut plan,
            straddling,
        } = Graph::of(&mobility)?.propose();
        if !straddling.is_empty() {
            // An operation is replaced whole, so these stay, and the cut goes before them.
            held.extend(straddling);
            continue;
        }
        if !pays(pair, &plan) {
            return None;
        }
        gather_code(pair, &mobility, &mut plan);
        return (plan.slice.work(pair.consumer) <= MAX_MOVED_WORK).then_some(plan);
    }
    None
}

/// What a cut would do.
struct Proposal {
    /// It has no code yet.
    plan: Plan,
    /// The operations that have some lanes on the cut, and others after it.
    straddling: Vec<Value>,
}

/// The consumer's scalars that could be passed, and which is computed from which.
struct Graph<'a> {
    mobility: &'a Mobility<'a>,
    network: Network,
    varyings: BTreeMap<Cell, Node>,
    operations: HashMap<Term, Node>,
}

impl<'a> Graph<'a> {
    /// There is none if nothing can move, or if some use of a scalar cannot be traced.
    fn of(mobility: &'a Mobility<'a>) -> Option<Self> {
        if mobility.operations.is_empty() {
            return None;
        }
        let shader = mobility.motion.from;
        let mut graph = Self {
            mobility,
            network: Network::new(),
            varyings: BTreeMap::new(),
            operations: HashMap::new(),
        };
        let mut movable = mobility
            .operations
            .iter()
            .map(|operation| operation.value)
            .peekable();
        for inst in shader.all_insts() {
            let value = inst.value();
            if movable.next_if_eq(&value).is_some() {
                graph.add_operation(value);
            } else if !mobility.demand.is_dead(shader, inst) && !is_copy(shader, value) {
                graph.add_outputs_read_by(inst)?;
            }
        }
        Some(graph)
    }

    /// Adds a node for each demanded lane of a movable operation.
    fn add_operation(&mut self, value: Value) {
        let shader = self.mobility.motion.from;
        // A varying cannot be a `bool`.
        let can_be_passed = !shader.ty(value).is_bool();
        for lane in self.mobility.demand.lanes(value).iter() {
            let term = Term { value, lane };
            let node = self.network.add_node(can_be_passed);
            self.operations.insert(term, node);
            for operand in operand_terms(shader, term) {
                if let Some(source) = self.node(operand) {
                    self.network.connect(source, node);
                }
            }
        }
    }

    /// Marks what `inst`, which stays, needs. Fails if a trace gives up, which could hide a use.
    fn add_outputs_read_by(&mut self, inst: Inst) -> Option<()> {
        let shader = self.mobility.motion.from;
        for (position, src) in shader.srcs(inst).enumerate() {
            if !self.mobility.may_be_passed(src) {
                continue;
            }
            for lane in self.mobility.demand.on_src(shader, inst, position).iter() {
                let term = Term::trace(shader, src, lane);
                if term.is_cut_short(shader) {
                    return None;
                }
                if let Some(node) = self.node(term) {
                    self.network.add_output(node);
                }
            }
        }
        Some(())
    }

    /// The node of `term`, if it is in the graph. All loads of one varying share a node.
    fn node(&mut self, term: Term) -> Option<Node> {
        let Some(cell) = self.mobility.cell(term) else {
            return self.operations.get(&term).copied();
        };
        if !matches!(self.mobility.dependence(term), Dependence::Passed(_)) {
            return None;
        }
        Some(
            *self
                .varyings
                .entry(cell)
                .or_insert_with(|| self.network.add_input()),
        )
    }

    fn propose(self) -> Proposal {
        let cut = self.network.cut();
        let mut plan = Plan::default();
        let mut straddling = Vec::new();
        for (&cell, &node) in &self.varyings {
            if cut.side(node) == Side::Before {
                plan.freed.push(cell);
            }
        }
        for operation in &self.mobility.operations {
            let value = operation.value;
            let mut lanes = LaneSet::NONE;
            let mut has_lanes_after = false;
            for lane in self.mobility.demand.lanes(value).iter() {
                match cut.side(self.operations[&Term { value, lane }]) {
                    Side::Before => {}
                    Side::On => lanes |= LaneSet::only(lane),
                    Side::After => has_lanes_after = true,
                }
            }
            if lanes.is_empty() {
                continue;
            }
            if has_lanes_after {
                straddling.push(value);
            } else {
                plan.results.push(MovedResult {
                    value,
                    lanes,
                    transport: operation.transport,
                });
            }
        }
        Proposal { plan, straddling }
    }
}

/// The cost model: never more slots or more bits, and fewer components unless fragments are spared
/// the work.
fn pays(pair: &Pair<'_>, plan: &Plan) -> bool {
    let rules = pair.options.packing;
    let before = SlotUsage::of(&pair.interface, rules);
    let mut after = before.clone();
    let mut freed_bits = 0;
    for cell in &plan.freed {
        let varying = &pair.interface.varyings[cell];
        after.remove(Class::of(varying, rules), 1);
        freed_bits += varying.precision().bits();
    }
    let mut added = 0;
    let mut added_bits = 0;
    for &MovedResult {
        value,
        lanes,
        transport,
    } in &plan.results
    {
        let scalar = pair
            .consumer
            .ty(value)
            .scalar()
            .expect("only numeric operations move");
        after.add(
            Class::new(transport.rate, scalar, transport.precision, rules),
            lanes.len(),
        );
        added += lanes.len() as usize;
        added_bits += lanes.len() * transport.precision.bits();
    }
    let freed = plan.freed.len();
    let gains = added < freed || (added == freed && pair.to_fragment());
    gains
        && (1..MAX_RESULTS).contains(&added)
        && after.slots() <= before.slots()
        && added_bits <= freed_bits
}

/// Fills in all that the results are computed from.
fn gather_code(pair: &Pair<'_>, mobility: &Mobility<'_>, plan: &mut Plan) {
    let shader = mobility.motion.from;
    let mut pending = Vec::new();
    for &MovedResult { value, lanes, .. } in &plan.results {
        pending.extend(lanes.iter().map(|lane| Term { value, lane }));
    }
    while let Some(term) = pending.pop() {
        if let Some(cell) = mobility.cell(term)
            && let Some(store) = pair.interface.sole_store(cell)
        {
            plan.leaves
                .insert(term, pair.interface.stored(pair.producer, store));
            continue;
        }
        if shader.is_global(term.value) {
            continue;
        }
        let is_new = plan.slice.insert(term);
        // What is in the slice and is no operation is a load of a uniform, which reads nothing more.
        if !is_new || !mobility.motion.can_move(term.value) {
            continue;
        }
        if let Dependence::Passed(transport) = mobility.dependence(term)
            && transport.rate.is_interpolated()
            && transport.precision == Precision::Full
        {
            plan.slice.widen(term.value);
        }
        pending.extend(operand_terms(shader, term));
    }
}
