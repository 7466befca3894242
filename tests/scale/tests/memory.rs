//! Memory follows the size of the input. These tests count the heap, which unlike time is the same in
//! every run.

mod glslang;

use ir_core::intrinsic::IntrinsicSet;
use judges::Judges;
use scale::{Job, SHAPES, Verify};
use slotwise::{Module, Options, Target};

const MEBIBYTE: u64 = 1 << 20;

#[test]
fn ten_times_the_size_takes_at_most_fifteen_times_the_memory() {
    let Some(judges) = Judges::find() else { return };
    for (shape, &target) in SHAPES.iter().zip(Target::ALL.iter().cycle()) {
        // Smaller than the benchmark's, to be quick without optimisation.
        let size = shape.usual / 10;
        let words = [size, 10 * size].map(|size| glslang::compile(&judges, shape, size));
        for job in [Job::Opt, Job::Compile(target)] {
            let small = job.run(&words[0], Verify::No);
            let large = job.run(&words[1], Verify::Yes);
            let linear = large.peak <= 15 * small.peak && large.allocated <= 15 * small.allocated;
            assert!(
                linear,
                "{} for {}: {small:?}, then {large:?}",
                shape.name,
                job.name()
            );
        }
    }
}

#[test]
fn what_cannot_be_expanded_stays_as_it_is() {
    let Some(judges) = Judges::find() else { return };
    for shape in SHAPES
        .iter()
        .filter(|shape| ["call_tree", "unroll_bomb"].contains(&shape.name))
    {
        let words = glslang::compile(&judges, shape, 1_000_000_000_000);
        assert!(
            Job::Opt.run(&words, Verify::No).peak < 64 * MEBIBYTE,
            "{}",
            shape.name
        );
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
    let shader = Module::from_words(&judges::read_words(&path))
        .unwrap()
        .into_shader();
    let text = shader.to_string();
    let binary = ir_core::binary::write(&shader);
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

/// SPIR-V for a shader whose `body` has an input in `%x`, and a place for its result in `%at`.
fn from_text(body: String) -> Vec<u32> {
    let text = format!(
        "struct $Data [block] {{\n v: array<u32, 64, stride=4> [offset=0]\n}}
        var ssbo @data: $Data [set=0, binding=0]
        shader compute [local_size(1, 1, 1)]
        fn @main() {{
          %v: ptr<ssbo, array<u32, 64, stride=4>> = member @data, 0
          %at: ptr<ssbo, u32> = element %v, 0
          %x: u32 = load %at
          {body}
        }}"
    );
    Module::from_bytes(text.as_bytes())
        .unwrap()
        .to_words(&Options::default())
        .unwrap()
}

fn lines(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

#[test]
fn locals_that_would_each_cross_every_jump_stay_in_memory() {
    let count = 6000;
    let declare = |i| format!("%l{i}: ptr<function, u32> = local\nstore %l{i}, {i}");
    let leave =
        |i| format!("store %l{i}, %x\n%c{i}: bool = ieq %x, {i}\nif %c{i} {{\nbreak ^b\n}}");
    let add = |i| {
        format!(
            "%v{i}: u32 = load %l{i}\n%s{}: u32 = ixor %s{i}, %v{i}",
            i + 1
        )
    };
    let declare = lines(count, declare);
    let leave = lines(count, leave);
    let add = lines(count, add);
    let body = format!(
        "{declare}block ^b {{\n{leave}}}\n%s0: u32 = iadd %x, 1\n{add}store %at, %s{count}"
    );
    // As values, they would take 36 million arguments.
    let cost = Job::Opt.run(&from_text(body), Verify::Yes);
    assert!(cost.peak < 128 * MEBIBYTE, "{cost:?}");
}

#[test]
fn many_changes_to_a_long_array_take_no_copy_each() {
    let array = "array<u32, 16000>";
    let insert = |i| format!("%a{}: {array} = insert %a{i}, %x, {i}", i + 1);
    let words = from_text(format!(
        "%l: ptr<function, {array}> = local\n%p: ptr<function, u32> = element %l, %x
        store %p, 1\n%a0: {array} = load %l\n{}%c: bool = ieq %x, 1
        %b: {array} = select %c, %a0, %a2200\nstore %l, %b\n%y: u32 = load %p\nstore %at, %y",
        lines(2200, insert)
    ));
    // A copy for each insert would take 35 million operands.
    let cost = Job::Compile(Target::ALL[0]).run(&words, Verify::No);
    assert!(cost.peak < 32 * MEBIBYTE, "{cost:?}");
}

#[test]
fn many_choices_between_long_arrays_are_refused_by_a_limit() {
    let array = "array<u32, 16000>";
    let choose = |i| {
        format!(
            "%c{i}: bool = ieq %x, {i}\n%a{}: {array} = select %c{i}, null({array}), %a{i}",
            i + 1
        )
    };
    let words = from_text(format!(
        "%l: ptr<function, {array}> = local\n%p: ptr<function, u32> = element %l, %x
        store %p, 1\n%a0: {array} = load %l
        {}store %l, %a2200\n%y: u32 = load %p\nstore %at, %y",
        lines(2200, choose)
    ));
    let compiled =
        slotwise::compile::<slotwise::nak::Nak>(&[words], &<_>::default(), &<_>::default());
    let error = compiled.err().unwrap().to_string();
    assert!(
        error.contains("once its arrays and structs are split"),
        "{error}"
    );
}
