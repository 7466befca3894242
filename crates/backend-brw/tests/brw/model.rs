//! The hardware model passes right code and catches wrong code.

use std::path::Path;

use backend_brw::intrinsics::*;
use backend_brw::{Compiled, Layout};
use ir_core::Shader;
use ir_core::intrinsic::Intrinsic;
use ir_exec::Verdict;

use crate::examples::{FRAGMENT, VERTEX};
use crate::{judge, key, shaders, verified};

#[track_caller]
fn assert_caught(damage: impl Fn(&mut Compiled<Layout>)) {
    let (source, key) = (shaders(&[VERTEX, FRAGMENT]), key(&[]));
    for mut compiled in verified(&source, &key) {
        damage(&mut compiled);
        assert!(matches!(judge(&source, &compiled, &key), Verdict::Differs(_)));
    }
}

fn edit_last<I: Intrinsic>(shader: &mut Shader, edit: impl Fn(&mut I)) {
    let inst = shader.all_insts().filter(|&inst| shader.is::<I>(inst)).last().unwrap();
    let mut intrinsic = shader.intrinsic(inst).unwrap();
    edit(&mut intrinsic);
    shader.set_intrinsic(inst, intrinsic);
}

#[test]
fn one_shifted_address_is_caught() {
    assert_caught(|it| edit_last::<StoreUrbVec4Intel>(&mut it.stages[0], |store| store.base -= 1));
    assert_caught(|it| {
        edit_last::<LoadFsInputFlatIntel>(&mut it.stages[1], |load| load.component ^= 1)
    });
}

#[test]
fn a_wrong_layout_is_caught() {
    assert_caught(|it| it.layout.stages[1].fragment.as_mut().unwrap().flat_mask = 0x3);
    assert_caught(|it| it.layout.stages[0].elements.swap(0, 1));
}

#[test]
fn random_programs_keep_their_results() {
    for (seed, lanes) in (0..6).zip([8, 16, 32].into_iter().cycle()) {
        let key = key(&[&format!("subgroup_size={lanes}")]);
        verified(&[generator::compute(seed)], &key);
        verified(&generator::pipeline(seed), &key);
    }
}

#[test]
fn the_hard_cases_keep_their_results() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/judges/cases");
    let list = std::fs::read_to_string(folder.join("pipelines.txt")).unwrap();
    let pipelines: Vec<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
    assert!(!pipelines.is_empty());
    for line in pipelines {
        println!("{line}");
        let read =
            |file| ir_spirv::read(&std::fs::read(folder.join(file)).unwrap()).unwrap().shader;
        let mut source: Vec<_> = line.split_whitespace().map(read).collect();
        source.sort_by_key(Shader::stage);
        for shader in &mut source {
            let _ = ir_passes::algebra::freeze_spec_constants(shader).unwrap();
        }
        verified(&source, &key(&[]));
    }
}
