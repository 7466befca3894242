//! What the heap shows, which unlike time is the same in every run.

mod glslang;

use ir_core::intrinsic::IntrinsicSet;
use judges::Judges;
use scale::{Job, SHAPES};
use slotwise::{Module, Options, Target};

#[test]
fn ten_times_the_size_takes_at_most_fifteen_times_the_memory() {
    let Some(judges) = Judges::find() else { return };
    for (shape, &target) in SHAPES.iter().zip(Target::ALL.iter().cycle()) {
        // Smaller than the benchmark's, to be quick without optimisation.
        let size = shape.usual / 10;
        let words = [size, 10 * size].map(|size| glslang::compile(&judges, shape, size));
        for job in [Job::Opt, Job::Compile(target)] {
            let (small, large) = (job.run(&words[0], false), job.run(&words[1], true));
            let linear = large.peak <= 15 * small.peak && large.allocated <= 15 * small.allocated;
            assert!(linear, "{} for {}: {small:?}, then {large:?}", shape.name, job.name());
        }
    }
}

#[test]
fn what_cannot_be_expanded_stays_as_it_is() {
    let Some(judges) = Judges::find() else { return };
    for shape in SHAPES.iter().filter(|shape| ["call_tree", "unroll_bomb"].contains(&shape.name)) {
        let words = glslang::compile(&judges, shape, 1_000_000_000_000);
        assert!(Job::Opt.run(&words, false).peak < 64 << 20, "{}", shape.name);
        let compiled =
            slotwise::compile::<slotwise::nak::Nak>(&[words], &<_>::default(), &<_>::default());
        match (shape.name, compiled) {
            ("call_tree", Err(error)) => assert!(error.to_string().contains("4000000"), "{error}"),
            ("unroll_bomb", Ok(_)) => {}
            (name, compiled) => panic!("{name}: {:?}", compiled.err()),
        }
    }
}

#[test]
fn unused_intrinsics_cost_a_shader_nothing() {
    let path = judges::root().join("examples/lit.frag.spv");
    let shader = Module::from_words(&judges::read_words(&path)).unwrap().into_shader();
    let (text, binary) = (shader.to_string(), ir_core::binary::write(&shader));
    let heap = |sets: &[&'static IntrinsicSet]| {
        allocation_counter::measure(|| {
            let parsed = ir_core::text::parse(&text, sets).unwrap();
            for shader in [parsed, ir_core::binary::read(&binary, sets).unwrap()] {
                Module::from(shader).optimize(&Options::default(), &mut ());
            }
        })
    };
    let all = slotwise::intrinsic_sets();
    assert!(all.iter().map(|set| set.intrinsics().len()).sum::<usize>() > 50);
    assert_eq!(heap(&all), heap(&[]));
}
