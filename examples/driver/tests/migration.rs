//! The legacy and the migrated driver give the same layout, code and results.

use example_driver::intrinsics::LoadVaryingDemo;
use example_driver::{Gpu, Layout, legacy, migrated};
use ir_builder::{PassError, Rewrite, rewrite};
use ir_core::{BuiltIn, Location, Shader};
use ir_exec::{Options, Pipeline, Verdict, compare};
use ir_passes::io::lower_io_semantics;
use ir_passes::legacy_io::{StoreOutputLegacy, scalar_size, semantic_io_to_legacy};
use pretty_assertions::assert_eq;

type Compile = fn(&mut Shader, &mut Shader) -> Result<Layout, PassError>;

/// The fragment shader skips a varying, so the two stages number their slots differently.
fn sparse() -> [Shader; 2] {
    let vertex = "shader vertex
        var input @corner: f32x4 [location=2]
        var input @ramp: array<f32, 2> [location=5]
        var output @position: f32x4 [builtin=position]
        var output @unread: f32x4 [location=1]
        var output @steps: array<f32, 2> [location=4, component=1]
        var output @pick: u32 [location=9]
        fn @main() {
          copy @position, @corner
          copy @unread, @corner
          copy @steps, @ramp
          %id: u32 = load_system_value which=vertex_index
          %odd: u32 = iand %id, 1
          store @pick, %odd
        }";
    let fragment = "shader fragment
        var input @steps: array<f32, 2> [location=4, component=1]
        var input @pick: u32 [location=9, flat]
        var output @color: f32 [location=3]
        fn @main() {
          %pick: u32 = load @pick
          %step: ptr<input, f32> = element @steps, %pick
          copy @color, %step
        }";
    [vertex, fragment].map(|text| ir_core::text::parse(text, &[]).unwrap())
}

fn lit() -> [Shader; 2] {
    let files: [&[u8]; 2] = [
        include_bytes!("../../lit.vert.spv"),
        include_bytes!("../../lit.frag.spv"),
    ];
    files.map(|bytes| ir_spirv::read(bytes).unwrap().shader)
}

fn compiled(source: &[Shader; 2], compile: Compile) -> ([Shader; 2], Layout) {
    let [mut vertex, mut fragment] = source.clone();
    let layout = compile(&mut vertex, &mut fragment).unwrap();
    vertex.validate().and(fragment.validate()).unwrap();
    ([vertex, fragment], layout)
}

fn verdict(source: &[Shader], lowered: &[Shader], layout: Layout) -> Verdict {
    let on_gpu = Pipeline::new(lowered).with_model(Gpu::new(layout));
    compare(&Pipeline::new(source), &on_gpu, &Options::default())
}

#[test]
fn both_versions_give_the_same_layout_and_code() {
    for source in [sparse(), lit()] {
        let [old, new] =
            [legacy::compile, migrated::compile].map(|compile| compiled(&source, compile));
        assert_eq!(old.1, new.1);
        assert_eq!(
            old.0.map(|stage| stage.to_string()),
            new.0.map(|stage| stage.to_string())
        );
    }
}

#[test]
fn both_versions_behave_as_the_source_does() {
    for source in [sparse(), lit()] {
        for compile in [legacy::compile, migrated::compile] {
            let (lowered, layout) = compiled(&source, compile);
            let verdict = verdict(&source, &lowered, layout);
            assert!(matches!(verdict, Verdict::Same { .. }), "{verdict:?}");
        }
    }
}

#[test]
fn a_vertex_holds_only_the_slots_that_are_written() {
    let generic = [1, 4, 5, 9].map(Location::Generic);
    let slots = compiled(&sparse(), migrated::compile).1.slots;
    assert_eq!(
        slots.split_first(),
        Some((&Location::BuiltIn(BuiltIn::POSITION), &generic[..]))
    );
}

#[test]
fn a_wrong_address_is_caught() {
    let source = sparse();
    let (mut lowered, layout) = compiled(&source, migrated::compile);
    rewrite(&mut lowered[1], |b, load: LoadVaryingDemo| {
        let word = load.word - if load.barycentric.is_some() { 4 } else { 0 };
        Rewrite::Value(b.emit(b.current_type(), LoadVaryingDemo { word, ..load }))
    });
    assert!(matches!(
        verdict(&source, &lowered, layout),
        Verdict::Differs(_)
    ));
}

#[test]
fn legacy_io_runs_without_a_model_and_its_driver_locations_are_checked() {
    let source = sparse();
    let against_source = |stages: &[Shader; 2]| {
        compare(
            &Pipeline::new(&source),
            &Pipeline::new(stages),
            &Options::default(),
        )
        .to_string()
    };
    let mut stages = source.clone();
    for stage in &mut stages {
        let _ = lower_io_semantics(stage).unwrap();
        semantic_io_to_legacy(stage, &scalar_size).unwrap();
    }
    assert!(against_source(&stages).starts_with("same"));

    rewrite(&mut stages[0], |b, store: StoreOutputLegacy| {
        let inst = b.current();
        b.set_intrinsic(inst, StoreOutputLegacy { base: 0, ..store });
        Rewrite::Changed
    });
    let verdict = against_source(&stages);
    assert!(
        verdict.contains("driver location 0 stands for both"),
        "{verdict}"
    );
}
