//! The comparison with Mesa's hardware drivers must see a fault that is planted in our code.
//! `cargo xtask mesa` is what runs it on all the cases.

use judges::mesa::{Agreement, Apart, Detail, Driver, Drivers, Grouping, Lowered, compare};
use judges::read_words;
use serde_json::json;
use slotwise::{Backend, ForBackend, Options, Pipeline, PipelineKey, Target};

use crate::own_pipeline;

fn drivers() -> Option<Drivers> {
    Drivers::find(env!("CARGO_BIN_EXE_vkjudge").as_ref())
}

/// Compiles a case's stages apart, for the state that the driver's pipeline has.
struct Lower<'a> {
    case: &'a str,
    theirs: &'a Apart,
}

impl ForBackend for Lower<'_> {
    type Output = Lowered;

    fn run<B: Backend>(self) -> Lowered {
        let mut key = B::Key::default();
        let fields = serde_json::to_value(&key).unwrap();
        for (field, value) in self
            .theirs
            .key
            .iter()
            .filter(|(field, _)| fields.get(field).is_some())
        {
            key.set(&format!("{field}={value}")).unwrap();
        }
        let words: Vec<_> = own_pipeline(self.case)
            .stages
            .iter()
            .map(|file| read_words(file))
            .collect();
        let pipeline = Pipeline::from_words(&words).unwrap();
        let compiled = pipeline
            .compile::<B>(&key, &Options::default().separate(true), &mut ())
            .unwrap();
        Lowered {
            stages: compiled.stages.iter().map(ToString::to_string).collect(),
            layout: json!({ "layout": compiled.layout }),
        }
    }
}

fn differences(ours: &Lowered, theirs: &Apart) -> String {
    let mut sentences = Vec::new();
    for stage in compare(ours, theirs).unwrap() {
        match stage.agreement {
            Agreement::Differs(more) => sentences.extend(more),
            agreement => assert!(matches!(agreement, Agreement::Agrees(1..)), "{agreement:?}"),
        }
    }
    sentences.join("\n")
}

/// Asserts that the case agrees, and that it no longer does after each fault. A fault is pairs of a
/// text in the code and what takes its place, and then a part of the message that it must cause.
fn assert_sees(driver: Driver, case: &str, faults: &[(&[[&str; 2]], &str)]) {
    let Some(drivers) = drivers() else { return };
    let theirs = drivers
        .compile_apart(driver, &own_pipeline(case).stages)
        .unwrap();
    let position = Target::NAMES
        .iter()
        .position(|&name| name == driver.to_string());
    let target = Target::ALL[position.unwrap()];
    let ours = target.dispatch(Lower {
        case,
        theirs: &theirs,
    });
    assert_eq!(differences(&ours, &theirs), "");

    for &(edits, message) in faults {
        let mut faulty = ours.clone();
        for &[right, wrong] in edits {
            assert!(
                faulty.stages.iter().any(|code| code.contains(right)),
                "no `{right}` in {:#?}",
                ours.stages
            );
            faulty
                .stages
                .iter_mut()
                .for_each(|code| *code = code.replace(right, wrong));
        }
        let found = differences(&faulty, &theirs);
        assert!(found.contains(message), "{edits:?} gives `{found}`");
    }
}

const INTERPOLATION: &str = "interpolation-qualifiers";
const TESSELLATION: &str = "tcs-reads-other-invocation";

#[test]
fn a_wrong_address_or_mode_is_seen_on_nak() {
    assert_sees(
        Driver::Nak,
        INTERPOLATION,
        &[
            (
                &[["base=208", "base=212"]],
                "only slotwise writes output 0x0d4",
            ),
            (
                &[["place=centroid", "place=default"]],
                "only the driver reads input 0x07c, screen_linear pass centroid",
            ),
            (
                &[["base=8\n", "base=24\n"]],
                "only slotwise writes output 0x018",
            ),
        ],
    );
}

#[test]
fn an_output_that_copies_the_wrong_input_is_seen() {
    // The control shader copies the position.
    let shift = [[
        "base=112, range_base=112, range=16\n",
        "base=116, range_base=116, range=16\n",
    ]];
    let message =
        "output 0x070 gets a copy of input 0x074 from slotwise, and a copy of input 0x070";
    assert_sees(Driver::Nak, TESSELLATION, &[(&shift, message)]);
}

#[test]
fn a_wrong_register_or_varying_is_seen_on_ir3() {
    assert_sees(
        Driver::Ir3,
        INTERPOLATION,
        &[
            (
                &[["location=20", "location=12"]],
                "only slotwise reads generic3.x, linear",
            ),
            (
                &[["register=24", "register=25"]],
                "register 25, which the layout lacks",
            ),
        ],
    );
}

#[test]
fn a_wrong_slot_or_mode_is_seen_on_brw() {
    assert_sees(
        Driver::Brw,
        INTERPOLATION,
        &[
            (
                &[["mode=linear", "mode=perspective"]],
                "only slotwise reads generic1.x, perspective",
            ),
            (
                &[["base=8", "base=9"]],
                "only slotwise writes output slot 10.x",
            ),
        ],
    );
    assert_sees(
        Driver::Brw,
        TESSELLATION,
        &[(
            &[["field=patch_slots", "field=built_in_slot"]],
            "only the driver reads input slot patch_slots + 1.w",
        )],
    );
}

#[test]
fn a_wrong_export_or_input_is_seen_on_aco() {
    assert_sees(
        Driver::Aco,
        INTERPOLATION,
        &[
            (
                &[["target=37", "target=39"]],
                "only slotwise writes export 39.x",
            ),
            (
                &[["flags=done|valid_mask", "flags=valid_mask"]],
                "only the driver writes export 0 done",
            ),
            (
                &[["load_flat_input_amd base=2", "load_flat_input_amd base=1"]],
                "only slotwise reads generic1.x, flat",
            ),
        ],
    );
}

#[test]
fn every_driver_counts_its_instructions_and_registers() {
    let Some(drivers) = drivers() else { return };
    let stages = own_pipeline("lit").stages;
    for driver in Driver::WITH_BACKENDS.into_iter().chain([Driver::Agx]) {
        let compiled = drivers
            .compile(driver, &stages, Grouping::Pipeline, Detail::Statistics)
            .unwrap();
        assert!(compiled.executables.len() >= 2, "{driver}");
        for executable in compiled.executables {
            assert!(executable.instructions() > Some(10), "{executable:?}");
            assert!(executable.registers() > Some(0), "{executable:?}");
            let estimates_cycles = !matches!(driver, Driver::Ir3 | Driver::Agx);
            assert_eq!(
                executable.cycles().is_some(),
                estimates_cycles,
                "{executable:?}"
            );
        }
    }
}

#[test]
fn a_feature_that_the_driver_lacks_is_its_refusal() {
    let Some(drivers) = drivers() else { return };
    let stages = own_pipeline("double-varying-spill").stages;
    let refusal = drivers.compile_apart(Driver::Ir3, &stages).unwrap_err();
    assert_eq!(refusal, "the driver lacks shaderFloat64");
}
