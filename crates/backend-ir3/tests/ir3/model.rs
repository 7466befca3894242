//! The hardware model passes right code and catches wrong code.

use backend_ir3::intrinsics::*;
use backend_ir3::{Key, Layout};
use ir_core::intrinsic::Intrinsic;
use ir_exec::Verdict;

use crate::Trial;
use crate::examples::TESSELLATION;

#[track_caller]
fn assert_caught(spoil: impl FnOnce(&mut Trial)) {
    let mut trial = Trial::verified(&TESSELLATION, &[]);
    spoil(&mut trial);
    let verdict = trial.verdict();
    assert!(matches!(verdict, Verdict::Differs(_)), "{verdict}");
}

fn edit_one<I: Intrinsic>(stage: usize, nth: usize, edit: fn(I) -> I) -> impl FnOnce(&mut Trial) {
    move |trial| {
        let shader = &mut trial.compiled.stages[stage];
        let inst = shader.all_insts().filter(|&inst| shader.is::<I>(inst)).nth(nth).unwrap();
        let edited = edit(shader.intrinsic(inst).unwrap());
        shader.set_intrinsic(inst, edited);
    }
}

#[test]
fn one_shifted_address_is_caught() {
    assert_caught(edit_one(0, 4, |it: LoadInputRegIr3| LoadInputRegIr3 {
        register: it.register + 40,
        ..it
    }));
    assert_caught(edit_one(0, 2, |it: StoreSharedIr3| StoreSharedIr3 { base: it.base + 4, ..it }));
    assert_caught(edit_one(1, 0, |it: LoadSharedIr3| LoadSharedIr3 { base: it.base + 4, ..it }));
    assert_caught(edit_one(3, 0, |it: LoadVaryingIr3| LoadVaryingIr3 {
        location: it.location ^ 1,
        ..it
    }));
    assert_caught(edit_one(3, 0, |it: StoreOutputRegIr3| StoreOutputRegIr3 {
        register: it.register + 1,
        ..it
    }));
}

#[test]
fn a_wrong_layout_is_caught() {
    let spoilers: [fn(&mut Layout); 4] = [
        |it| it.stages[0].local.as_mut().unwrap().map.entries[2].offset = 16,
        |it| it.stages[1].patch.as_mut().unwrap().map.entries[1].offset += 4,
        |it| it.vpc.as_mut().unwrap().modes[0] |= 3,
        |it| it.a650 = true,
    ];
    for spoil in spoilers {
        assert_caught(|trial| spoil(&mut trial.compiled.layout));
    }
}

#[test]
fn random_programs_keep_their_results() {
    for seed in 0..10 {
        for source in [vec![generator::compute(seed)], generator::pipeline(seed)] {
            Trial::new(source, Key::default(), seed % 2 == 0).assert_same(seed);
        }
    }
}

#[cfg(feature = "legacy_io")]
#[test]
fn legacy_io_gives_the_same_layout() {
    use crate::examples::{FRAGMENT, VERTEX};
    let mut legacy = crate::read(&[VERTEX, FRAGMENT]);
    for shader in &mut legacy {
        ir_passes::io::lower_io_semantics(shader).unwrap();
        ir_passes::legacy_io::semantic_io_to_legacy(shader, &ir_passes::legacy_io::vec4_size)
            .unwrap();
    }
    let direct = Trial::verified(&[VERTEX, FRAGMENT], &[]);
    assert_eq!(Trial::new(legacy, Key::default(), true).layout().vpc, direct.layout().vpc);
}
