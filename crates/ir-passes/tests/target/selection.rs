//! The view of random programs as blocks, against liveness by the textbook's iteration.

use std::collections::BTreeSet;

use ir_core::{Handle, Shader, Type, Value};
use ir_passes::analysis::selection::{BlockId, Blocks, Exit, Liveness, UseCounts};

use crate::{lowered, parse};

type Live = BTreeSet<Value>;

fn programs() -> impl Iterator<Item = (Shader, Blocks)> {
    (0..30).map(|seed| {
        let shader = lowered(&generator::compute(seed), "inline_all, variables_to_ssa");
        let blocks = Blocks::new(&shader, shader.entry_points[0].function);
        (shader, blocks)
    })
}

/// Walks `block` backwards from what is live into its successors, and shows `on_write` each value that
/// is written with what is live just after. Returns what is live at the start, less the parameters.
fn walk_back(
    shader: &Shader,
    blocks: &Blocks,
    id: BlockId,
    live_in: &[Live],
    mut on_write: impl FnMut(Value, &Live),
) -> Live {
    let block = &blocks[id];
    let mut live: Live = block
        .successors()
        .flat_map(|next| &live_in[next.index()])
        .copied()
        .collect();
    let written: Vec<_> = blocks.copies(shader, id).map(|copy| copy.to).collect();
    let after_copies = live.iter().chain(&written).copied().collect();
    written
        .iter()
        .for_each(|&param| on_write(param, &after_copies));
    live.extend(blocks.copies(shader, id).map(|copy| copy.from));
    if let Exit::Branch {
        condition: read, ..
    }
    | Exit::Switch { selector: read, .. } = block.exit
    {
        live.insert(read);
    }
    for &inst in block.insts.iter().rev() {
        live.retain(|&value| !shader.is_global(value));
        if shader.ty(inst) != Type::VOID {
            on_write(inst.value(), &live);
        }
        live.remove(&inst.value());
        live.extend(shader.srcs(inst));
    }
    live.retain(|value| !shader.is_global(*value) && !block.params(shader).contains(value));
    live
}

fn live_in_sets(shader: &Shader, blocks: &Blocks) -> Vec<Live> {
    let mut live_in = vec![Live::new(); blocks.ids().len()];
    loop {
        let before = live_in.clone();
        for id in blocks.ids().rev() {
            live_in[id.index()] = walk_back(shader, blocks, id, &live_in, |_, _| {});
        }
        if live_in == before {
            return live_in;
        }
    }
}

#[test]
fn every_block_is_reached_and_no_edge_is_critical() {
    for (shader, blocks) in programs() {
        for id in blocks.ids() {
            let block = &blocks[id];
            assert_eq!(
                id == blocks.entry(),
                block.predecessors.iter().all(|&from| from >= id)
            );
            let needs_copies = block.predecessors.len() > 1 || !block.params(&shader).is_empty();
            for &from in &block.predecessors {
                assert!(blocks[from].successors().any(|to| to == id));
                assert!(!needs_copies || matches!(blocks[from].exit, Exit::Jump { .. }));
            }
            assert!(
                block
                    .successors()
                    .all(|to| blocks[to].predecessors.contains(&id))
            );
        }
    }
}

#[test]
fn values_that_are_live_together_have_overlapping_ranges() {
    for (shader, blocks) in programs() {
        let liveness = Liveness::new(&shader, &blocks);
        let live_in = live_in_sets(&shader, &blocks);
        for id in blocks.ids() {
            walk_back(&shader, &blocks, id, &live_in, |written, live| {
                let range = liveness.range(written).unwrap();
                for &other in live {
                    assert!(
                        range.overlaps(liveness.range(other).unwrap()),
                        "{written:?} {other:?}\n{shader}"
                    );
                }
                let expected: Vec<_> = blocks
                    .ids()
                    .filter(|id| live_in[id.index()].contains(&written))
                    .collect();
                assert_eq!(liveness.live_in_blocks(&blocks, written), expected);
            });
        }
    }
}

#[test]
fn a_result_can_take_the_register_of_its_last_source() {
    let shader =
        parse("fn @main(): u32 {\n%a: u32 = load_shared 0\n%b: u32 = imul %a, %a\nreturn %b\n}");
    let blocks = Blocks::new(&shader, shader.functions().next().unwrap());
    let [load, square] = blocks[blocks.entry()].insts[..] else {
        panic!("the block has two instructions");
    };
    let liveness = Liveness::new(&shader, &blocks);
    let [source, result] = [load, square].map(|inst| liveness.range(inst.value()).unwrap());
    assert!(liveness.ends_at(load.value(), square) && !source.overlaps(result));

    let uses = UseCounts::new(&shader);
    assert_eq!(
        [uses.count(load.value()), uses.count(square.value())],
        [2, 1]
    );
}
