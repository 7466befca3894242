//! The flags of `spirv-opt` that do more than optimise, and the lists of them that engines use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use judges::{instructions, own_pipelines, read_words};
use slotwise::{Options, Transform};

use crate::{Fixture, own_pipeline};

/// Those that leave a shader's results as they were.
const KEEP_BEHAVIOUR: &[&str] = &[
    "--split-combined-image-sampler",
    "--eliminate-dead-members",
    "--graphics-robust-access",
    "--wrap-opkill",
    "--remove-unused-interface-variables",
    "--trim-capabilities",
    "--canonicalize-ids",
];

fn options(flags: &[&str]) -> Options {
    Options::default().with_flags(flags).unwrap()
}

fn in_this_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn transformed_stages_behave_as_the_originals() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    fixture.assert_all_same(|pipeline| fixture.optimize_each(pipeline, &options(KEEP_BEHAVIOUR)));
}

#[test]
fn every_transform_is_valid_with_debug_information_and_without_the_optimiser() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let all = options(KEEP_BEHAVIOUR)
        .transform(Transform::RelaxFloatOps)
        .transform(Transform::ConvertRelaxedToHalf)
        .transform(Transform::EliminateDeadInputComponents)
        .transform(Transform::ResolveBindingConflicts);
    for pipeline in own_pipelines() {
        let last_stage = pipeline.stages.last().unwrap();
        let file = fixture.compile(&last_stage.with_extension(""), &["-gVS"]);
        fixture.optimize(&file, &all);
        fixture.optimize(&file, &all.clone().skip_optimizer(true));
    }
}

#[test]
fn the_list_of_each_engine_gives_valid_output() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let lists: Vec<_> = in_this_crate("flags").read_dir().unwrap().collect();
    assert!(!lists.is_empty());
    for list in lists {
        let flag = format!("-Oconfig={}", list.unwrap().path().display());
        fixture.optimize_each(&own_pipeline("lit"), &options(&[&flag]));
    }
}

#[test]
fn a_permutation_declares_only_the_features_that_it_uses() {
    let Some(fixture) = Fixture::open() else {
        return;
    };
    let file = fixture.compile(&in_this_crate("shaders/fallback.comp"), &[]);
    let features = |turned_on: &str| {
        let mut options = options(&[
            "--remove-unused",
            "--graphics-robust-access",
            "--canonicalize-ids",
        ]);
        for constant in ["WIDE", "WAVE", "ATOMIC", "IMAGE"] {
            options = options.specialize(constant, constant == turned_on);
        }
        let listing = fixture
            .judges
            .disassemble(&fixture.optimize(&file, &options));
        let declared = [
            listing.operands("OpCapability"),
            listing.operands("OpExtension"),
        ];
        let names = declared.concat().concat().into_iter();
        let names: BTreeSet<_> = names.map(|name| name.replace('"', "")).collect();
        Vec::from_iter(names).join(" ")
    };
    assert_eq!(features(""), "Shader");
    assert_eq!(
        features("WIDE"),
        "Float16 Float64 Int64 Shader StorageBuffer16BitAccess"
    );
    assert_eq!(
        features("WAVE"),
        "GroupNonUniformArithmetic GroupNonUniformQuad Shader"
    );
    assert_eq!(
        features("ATOMIC"),
        "AtomicFloat32AddEXT SPV_EXT_shader_atomic_float_add Shader"
    );
    assert_eq!(features("IMAGE"), "ImageCubeArray ImageQuery Shader");
}

#[test]
fn canonical_ids_leave_most_instructions_alike_in_two_permutations() {
    let fragment = read_words(&own_pipeline("lit").stages[1]);
    let shared_instructions = |options: Options| {
        let [with, without] = [true, false].map(|specular| {
            let options = options.clone().specialize("SPECULAR", specular);
            slotwise::optimize(&fragment, &options).unwrap()
        });
        let is_shared = |inst: &_| instructions(&with).any(|other| other == *inst);
        let count = instructions(&without).filter(is_shared).count();
        count as f64 / instructions(&without).count() as f64
    };
    let canonical = shared_instructions(options(&["--canonicalize-ids"]));
    let counted = shared_instructions(Options::default());
    assert!(
        canonical > 0.7 && canonical > counted,
        "{canonical} against {counted}"
    );
}
