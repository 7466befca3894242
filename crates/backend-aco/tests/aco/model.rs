//! The hardware model passes right code and catches wrong code.

use backend_aco::Aco;
use backend_aco::intrinsics::{ExportAmd, LoadBufferAmd};
use backend_aco::layout::FragmentInput;
use ir_builder::{Rewrite, rewrite};
use ir_core::intrinsics::StoreShared;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX, tessellated};

#[test]
fn a_shifted_ring_or_lds_address_is_caught() {
    let case = tessellated("quads");
    case.assert_caught(|compiled| {
        rewrite(&mut compiled.stages[2], |b, load: LoadBufferAmd| {
            let base = load.base + 4;
            Rewrite::Value(b.emit(b.current_type(), LoadBufferAmd { base, ..load }))
        });
    });
    case.assert_caught(|compiled| {
        rewrite(&mut compiled.stages[0], |b, store: StoreShared| {
            let offset = b.iadd_imm(store.offset, 4);
            b.effect(StoreShared { offset, ..store });
            Rewrite::Remove
        });
    });
}

#[test]
fn a_shifted_export_or_a_wrong_layout_is_caught() {
    let case = Case::parse(&[VERTEX, FRAGMENT]);
    // The distances, the primitive, and the second parameter.
    for moved in [14, 20, 33] {
        case.assert_caught(|compiled| {
            rewrite(&mut compiled.stages[0], |b, export: ExportAmd| {
                b.effect(ExportAmd {
                    target: export.target + u32::from(export.target == moved),
                    ..export
                });
                Rewrite::Remove
            });
        });
    }
    case.assert_caught(|compiled| {
        compiled.layout.fragment.as_mut().unwrap().inputs[0].word |= FragmentInput::FLAT
    });
    let only_linear_weights = 0x20;
    case.assert_caught(|compiled| {
        compiled.layout.fragment.as_mut().unwrap().input_enable = only_linear_weights
    });
    case.assert_caught(|compiled| compiled.layout.vertex_input.buffers.swap(0, 1));
}

#[test]
fn random_programs_keep_their_results() {
    trial::random_programs::<Aco>(generator::compute, generator::pipeline, &[32, 64]);
}

#[test]
fn a_shader_may_return_early() {
    trial::geometry_returns_early::<Aco>();
    trial::mesh_returns_early::<Aco>();
}

#[test]
fn unwritten_distances_are_not_enabled() {
    trial::unwritten_distances::<Aco>(|layout| {
        layout
            .raster
            .as_ref()
            .map(|raster| (raster.clip_mask, raster.cull_mask))
            .unwrap()
    });
}

#[test]
fn the_hard_cases_keep_their_results() {
    trial::hard_cases::<Aco>(|_| None);
}

#[test]
fn weights_follow_their_qualifier() {
    trial::weights_follow_their_qualifier::<Aco>();
}
