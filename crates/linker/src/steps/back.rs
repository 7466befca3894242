//! Moves code back: the producer computes what the consumer did, and passes the results.
//!
//! The scalars that could move form a graph, from the varyings to the code that has to stay. Its
//! smallest cut is the fewest components that can be passed, whether that is one sum in place of
//! two terms or two results in place of three inputs. Between equal cuts the later one wins, since
//! there are more fragments than vertices.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use ir_builder::Builder;
use ir_core::{IoAccess, IoFlags, IoKind, IoSemantics, Location, Type, Value};

use super::cut::{Network, Node, Side};
use super::mobility::{Kind, Mobility, Passage};
use crate::Fate;
use crate::analysis::demand::{LaneSet, terms_read};
use crate::analysis::term::{Picks, Term, assemble, is_copy, lane_count};
use crate::interface::{Cell, Census, Class, Precision, Rate};
use crate::motion::{Slice, Transplant};
use crate::pair::{Changed, Pair};

/// New varyings wait from this location on until they are packed.
const WAITING_ROOM: u16 = 1 << 15;
/// How often to look for another cut, when one runs through the middle of a vector operation.
const MAX_TRIES: usize = 3;
/// The most work, in float additions, that each vertex takes over. A dense mesh has about as many
/// vertices as fragments, and hidden ones are shaded too.
const MAX_MOVED_WORK: u32 = 1024;

/// What to move.
#[derive(Default)]
struct Plan {
    /// The components of each operation that become varyings.
    results: Vec<(Value, LaneSet, Passage)>,
    /// The varyings that are then unread.
    freed: Vec<Cell>,
    slice: Slice,
    /// The producer's term for each load that the slice reads.
    leaves: HashMap<Term, Term>,
}

/// Passes the fewest components that the consumer's results can be had from.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) fn move_back(pair: &mut Pair<'_>) -> Changed {
    let highest = pair
        .interface
        .varyings
        .keys()
        .map(|cell| cell.location().number())
        .max()
        .flatten();
    if pair.options.keep_locations || highest.is_none_or(|highest| highest >= WAITING_ROOM) {
        return Changed::NONE;
    }
    let mut held = Vec::new();
    for _ in 0..MAX_TRIES {
        let mobility = Mobility::of(pair, &held);
        let Some((mut plan, straddling)) = find_cut(&mobility) else {
            break;
        };
        if straddling.is_empty() {
            if !pays(pair, &plan) {
                break;
            }
            gather_code(pair, &mobility, &mut plan);
            if plan.slice.work(pair.consumer) > MAX_MOVED_WORK {
                break;
            }
            apply(pair, &plan);
            return Changed::ALL;
        }
        held.extend(straddling);
    }
    Changed::NONE
}

/// The scalars of the graph.
struct Graph {
    network: Network,
    cells: BTreeMap<Cell, Node>,
    operations: HashMap<Term, Node>,
}

impl Graph {
    fn node(&mut self, mobility: &Mobility<'_>, term: Term) -> Option<Node> {
        match mobility.cell(term) {
            None => self.operations.get(&term).copied(),
            Some(cell) => matches!(mobility.kind(term), Kind::Passed(_)).then(|| {
                *self
                    .cells
                    .entry(cell)
                    .or_insert_with(|| self.network.add_input())
            }),
        }
    }
}

/// The best cut, and the operations that it would leave partly in each stage.
fn find_cut(mobility: &Mobility<'_>) -> Option<(Plan, Vec<Value>)> {
    let (shader, demand) = (mobility.motion.from, mobility.demand);
    mobility.operations.first()?;
    let mut graph = Graph {
        network: Network::new(),
        cells: BTreeMap::new(),
        operations: HashMap::new(),
    };
    let mut movable = mobility.operations.iter().map(|it| it.0).peekable();
    for inst in shader.all_insts() {
        let (value, positions) = (inst.value(), 0..shader.srcs(inst).len());
        if movable.next_if_eq(&value).is_some() {
            let can_be_passed = !shader.ty(value).is_bool();
            for lane in demand.lanes(value).iter() {
                let node = graph.network.add_node(can_be_passed);
                graph.operations.insert(Term { value, lane }, node);
                let read = |position| terms_read(shader, value, LaneSet::only(lane), position);
                for term in positions.clone().flat_map(read) {
                    if let Some(src) = graph.node(mobility, term) {
                        graph.network.connect(src, node);
                    }
                }
            }
        } else if !demand.is_dead(shader, inst) && !is_copy(shader, value) {
            for position in positions.filter(|&at| mobility.may_be_passed(shader.src(inst, at))) {
                for lane in demand.on_src(shader, inst, position).iter() {
                    let term = Term::trace(shader, shader.src(inst, position), lane);
                    if term.is_cut_short(shader) {
                        return None;
                    }
                    if let Some(src) = graph.node(mobility, term) {
                        graph.network.add_output(src);
                    }
                }
            }
        }
    }

    let side = graph.network.cut();
    let (mut plan, mut straddling) = (Plan::default(), Vec::new());
    plan.freed.extend(
        graph
            .cells
            .iter()
            .filter(|it| side(*it.1) == Side::Before)
            .map(|it| *it.0),
    );
    for &(value, passage) in &mobility.operations {
        let on = |wanted| {
            let is_there = |&lane: &u32| side(graph.operations[&Term { value, lane }]) == wanted;
            demand
                .lanes(value)
                .iter()
                .filter(is_there)
                .collect::<LaneSet>()
        };
        match (on(Side::On), on(Side::After)) {
            (LaneSet::NONE, _) => {}
            (passed, LaneSet::NONE) => plan.results.push((value, passed, passage)),
            _ => straddling.push(value),
        }
    }
    Some((plan, straddling))
}

/// The cost model: never more slots or more bits, and fewer components unless fragments are spared
/// the work.
fn pays(pair: &Pair<'_>, plan: &Plan) -> bool {
    let rules = pair.options.packing;
    let before = Census::of(&pair.interface, rules);
    let mut after = before.clone();
    let mut freed_bits = 0;
    for cell in &plan.freed {
        let varying = &pair.interface.varyings[cell];
        after.add(Class::of(varying, rules), -1);
        freed_bits += varying.precision().bits();
    }
    let mut added = 0;
    let mut added_bits = 0;
    for &(value, lanes, passage) in &plan.results {
        let scalar = pair.consumer.ty(value).scalar().expect("a numeric result");
        after.add(
            Class::new(passage.rate, scalar, passage.precision, rules),
            lanes.len() as i32,
        );
        added += lanes.len() as usize;
        added_bits += lanes.len() * passage.precision.bits();
    }
    (1..usize::from(WAITING_ROOM / 4)).contains(&added)
        && after.slots() <= before.slots()
        && added_bits <= freed_bits
        && (added < plan.freed.len() || added == plan.freed.len() && pair.to_fragment())
}

/// Fills in all that the results are computed from.
fn gather_code(pair: &Pair<'_>, mobility: &Mobility<'_>, plan: &mut Plan) {
    let shader = mobility.motion.from;
    let terms = |&(value, lanes, _): &(Value, LaneSet, _)| {
        lanes.iter().map(move |lane| Term { value, lane })
    };
    let mut pending: Vec<_> = plan.results.iter().flat_map(terms).collect();
    while let Some(term) = pending.pop() {
        if let Some(store) = mobility
            .cell(term)
            .and_then(|cell| pair.interface.sole_store(cell))
        {
            plan.leaves
                .insert(term, pair.interface.stored(pair.producer, store));
        } else if !shader.is_global(term.value)
            && plan.slice.insert(term)
            && mobility.motion.can_move(term.value)
        {
            if let Kind::Passed(passage) = mobility.kind(term)
                && passage.rate.is_interpolated()
                && passage.precision == Precision::Full
            {
                plan.slice.widen(term.value);
            }
            let read =
                |position| terms_read(shader, term.value, LaneSet::only(term.lane), position);
            pending.extend((0..shader.srcs(term.value).len()).flat_map(read));
        }
    }
}

/// The new varyings for the result at `position`, and the lanes in each. A matrix may need four.
fn new_varyings(pair: &Pair<'_>, plan: &Plan, position: usize) -> Vec<(IoSemantics, LaneSet)> {
    let (_, lanes, passage) = plan.results[position];
    let slot = if passage.rate == Rate::Patch {
        Location::Patch
    } else {
        Location::Generic
    };
    let varying = |index: u32| {
        let mut io = IoSemantics::new(slot(WAITING_ROOM + 4 * position as u16 + index as u16), 0);
        io.flags = pair.interface.outputs[passage.store].op.io.flags & IoFlags::PER_PRIMITIVE;
        io.flags |= IoFlags::MEDIUM_PRECISION.when(passage.precision == Precision::Medium);
        (io, lanes.iter().skip(4 * index as usize).take(4).collect())
    };
    (0..lanes.len().div_ceil(4)).map(varying).collect()
}

fn apply(pair: &mut Pair<'_>, plan: &Plan) {
    let varyings: Vec<_> = (0..plan.results.len())
        .map(|at| new_varyings(pair, plan, at))
        .collect();
    // Results that are stored at one place share their code.
    let mut transplants = BTreeMap::new();
    for (&(value, _, passage), varyings) in plan.results.iter().zip(&varyings) {
        let store = &pair.interface.outputs[passage.store];
        let next = pair.producer.after(store.inst);
        let (copy, cursor) = transplants
            .entry(passage.store)
            .or_insert_with(|| (Transplant::new(pair.consumer, &plan.slice), next));
        let mut b = Builder::at(pair.producer, store.inst);
        b.move_before(*cursor);
        for &(io, lanes) in varyings {
            let mut pick = |lane| {
                copy.term(&mut b, Term { value, lane }, &mut |_, leaf| {
                    plan.leaves[&leaf]
                })
            };
            let picks: Picks = lanes.iter().map(|lane| Some(pick(lane))).collect();
            let result = assemble(
                &mut b,
                pair.consumer.ty(value).with_components(lanes.len()),
                &picks,
            );
            let offset = b.imm_u32(0);
            b.emit_io(
                Type::VOID,
                IoAccess::store(store.op.kind, io, offset, result),
            );
            for component in 0..lanes.len() as u8 {
                pair.ledger
                    .note(Cell::new(io.location, component), Fate::Added);
            }
        }
    }
    for (&(value, _, passage), varyings) in plan.results.iter().zip(&varyings) {
        let like = |load: usize| pair.consumer.io_access(pair.interface.inputs[load].inst);
        let kind = passage
            .load
            .and_then(like)
            .map_or(IoKind::Input, |load| load.kind);
        let mut b = Builder::at(pair.consumer, value.inst());
        let (ty, offset) = (b.ty(value), b.imm_u32(0));
        let mut picks = Picks::from_elem(None, lane_count(ty) as usize);
        for &(io, lanes) in varyings {
            let loaded = b.emit_io(
                ty.with_components(lanes.len()),
                IoAccess::load(kind, io, offset),
            );
            for (lane, original) in (0..).zip(lanes.iter()) {
                picks[original as usize] = Some(Term {
                    value: loaded,
                    lane,
                });
            }
        }
        let whole = assemble(&mut b, ty, &picks);
        b.replace(value, whole);
    }
    plan.freed
        .iter()
        .for_each(|&cell| pair.ledger.note(cell, Fate::MovedBack));
}
