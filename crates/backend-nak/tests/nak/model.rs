//! The hardware model passes right code and catches wrong code.

use backend_nak::intrinsics::{AstNv, FsOutNv, IpaNv};
use backend_nak::{Key, Options};
use ir_core::intrinsic::Intrinsic;
use ir_exec::Verdict;

use crate::examples::{FRAGMENT, VERTEX};
use crate::{parse, separate, verdict, verified};

/// Edits the last `I` of one stage, and expects a difference.
fn assert_caught<I: Intrinsic>(stage: usize, edit: impl FnOnce(I) -> I) {
    let source = parse(&[VERTEX, FRAGMENT]);
    let mut compiled = verified(&source, &Key::default(), &separate());
    let shader = &mut compiled.stages[stage];
    let last = shader.all_insts().filter(|&inst| shader.is::<I>(inst)).last().unwrap();
    shader.set_intrinsic(last, edit(shader.intrinsic(last).unwrap()));
    assert!(matches!(verdict(&source, &compiled), Verdict::Differs(_)));
}

#[test]
fn one_shifted_address_is_caught() {
    assert_caught(0, |it: AstNv| AstNv { base: it.base + 16, ..it });
    assert_caught(1, |it: IpaNv| IpaNv { base: it.base - 4, ..it });
    assert_caught(1, |it: FsOutNv| FsOutNv { base: it.base + 4, ..it });
}

#[test]
fn a_header_that_lacks_an_output_is_caught() {
    let source = parse(&[VERTEX, FRAGMENT]);
    let mut compiled = verified(&source, &Key::default(), &separate());
    compiled.layout.stages[0].header = {
        let silent = parse(&[&VERTEX.replace("store @tint, %normal", "")]);
        backend_nak::compile(silent, &Key::default(), &separate(), &mut ())
            .unwrap()
            .layout
            .stages
            .remove(0)
            .header
    };
    assert!(matches!(verdict(&source, &compiled), Verdict::Differs(_)));
}

#[test]
fn random_programs_keep_their_results() {
    for seed in 0..12 {
        let options = Options::default().with_separate(seed % 2 == 1);
        verified(&[generator::compute(seed)], &Key::default(), &options);
        verified(&generator::pipeline(seed), &Key::default(), &options);
    }
}

#[cfg(feature = "legacy_io")]
#[test]
fn legacy_io_gives_the_same_headers_and_results() {
    use ir_passes::legacy_io::{scalar_size, semantic_io_to_legacy};
    let source = parse(&[VERTEX, FRAGMENT]);
    let mut legacy = source.clone();
    for shader in &mut legacy {
        ir_passes::io::lower_io_semantics(shader).unwrap();
        semantic_io_to_legacy(shader, &scalar_size).unwrap();
    }
    let compiled = backend_nak::compile(legacy, &Key::default(), &separate(), &mut ()).unwrap();
    assert!(matches!(verdict(&source, &compiled), Verdict::Same { .. }));
    assert_eq!(compiled.layout, verified(&source, &Key::default(), &separate()).layout);
}
