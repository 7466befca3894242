//! The shared steps, seen through a backend that only takes notes.

use std::fmt;

use ir_backend::resources::Footprint;
use ir_backend::{
    Assumptions, Backend, BufferTable, Compilation, CompileError, Component, DRIVER_SET,
    DescriptorTable, Hardware, HardwareAddress, InstructionSet, IoTable, LayoutText, Options,
    PipelineKey, PipelineLayout, StageFacts, listed,
};
use ir_builder::{Observer, PassError, Progress, Rewrite, rewrite_each};
use ir_core::intrinsic::IntrinsicSet;
use ir_core::intrinsics::{LoadInput, LoadUbo, StoreSsbo, VulkanResourceIndex};
use ir_core::{IoForm, ResourceLayout, Shader, Stage};
use ir_passes::io::Direction;
use ir_passes::target::AluSet;
use pretty_assertions::assert_eq;
use serde::{Deserialize, Serialize};

struct NoteTaker;

#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Key {
    is_refused: bool,
    forgets_io_form: bool,
    weights: [u32; 2],
}

impl PipelineKey for Key {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Notes {
    io: IoTable,
    buffers: BufferTable,
    descriptors: DescriptorTable,
    steps: Vec<String>,
    reads_uniforms: Vec<bool>,
}

impl fmt::Display for Notes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LayoutText::write(f, self, |_| {})
    }
}

impl PipelineLayout for Notes {
    fn io(&self) -> &IoTable {
        &self.io
    }

    fn buffers(&self) -> &BufferTable {
        &self.buffers
    }

    fn descriptors(&self) -> &DescriptorTable {
        &self.descriptors
    }
}

impl Backend for NoteTaker {
    type Key = Key;
    type Layout = Notes;
    type Plan = Notes;
    type Bound = ();

    const NAME: &'static str = "notes";
    const SETS: &'static [&'static IntrinsicSet] = &[];
    const HARDWARE: Hardware = Hardware::new("a GPU");

    fn assumptions(_: &Key) -> Assumptions {
        Assumptions::new(32)
    }

    fn instruction_set(_: Stage, _: &Key) -> InstructionSet {
        InstructionSet::new(
            AluSet::minimal(),
            listed![LoadUbo, VulkanResourceIndex, StoreSsbo, LoadInput],
        )
    }

    fn place_descriptors(
        resources: &ResourceLayout,
        _: &Key,
    ) -> Result<DescriptorTable, PassError> {
        DescriptorTable::pack(resources, u32::MAX, |_| Footprint::new(16, 16))
    }

    fn check_key(key: &Key) -> Result<(), PassError> {
        match key.is_refused {
            true => Err(PassError::unsupported("this key", "use another")),
            false => Ok(()),
        }
    }

    fn make_io_direct(
        _: &mut Shader,
        _: &StageFacts,
        _: &Key,
        _: &mut dyn Observer,
    ) -> Result<Progress, PassError> {
        Ok(Progress::Unchanged)
    }

    fn plan(
        stages: &[Shader],
        _: Vec<()>,
        compilation: &Compilation<'_, Key>,
    ) -> Result<Notes, CompileError> {
        let reads_uniforms =
            |stage: &Shader| stage.all_insts().any(|inst| stage.is::<LoadUbo>(inst));
        Ok(Notes {
            buffers: compilation.buffers.clone(),
            descriptors: compilation.descriptors.clone(),
            steps: vec!["plan".to_owned()],
            reads_uniforms: stages.iter().map(reads_uniforms).collect(),
            ..Notes::default()
        })
    }

    /// Drops every output, and with that all the code.
    fn lower(
        shader: &mut Shader,
        facts: &StageFacts,
        notes: &mut Notes,
        compilation: &Compilation<'_, Key>,
        _: &mut dyn Observer,
    ) -> Result<(), PassError> {
        rewrite_each(shader, |b, inst| match b.io_access(inst) {
            Some(access) if access.is_store() => Rewrite::Remove,
            _ => Rewrite::Keep,
        });
        if !compilation.key.forgets_io_form {
            shader.io_form = IoForm::Driver;
        }
        notes.steps.push(format!("lower {}", facts.stage));
        Ok(())
    }

    fn record(shader: &mut Shader, facts: &StageFacts, notes: &mut Notes) -> Result<(), PassError> {
        let accesses = shader.io_accesses().count();
        notes
            .steps
            .push(format!("record {} with {accesses} accesses", facts.stage));
        Ok(())
    }

    fn connect(notes: &mut Notes, _: &Compilation<'_, Key>) -> Result<(), CompileError> {
        notes.steps.push("connect".to_owned());
        Ok(())
    }

    fn locate(_: &Notes, component: Component) -> impl IntoIterator<Item = HardwareAddress> {
        let slot = component.slot.number().map(u32::from);
        slot.map(|slot| HardwareAddress::slot("slots", "slot ", slot, component.component))
    }

    fn layout(notes: Notes, io: IoTable) -> Notes {
        Notes { io, ..notes }
    }
}

fn try_compile(texts: &[&str], key: &Key, options: &Options) -> Result<Notes, CompileError> {
    let parse = |text: &&str| ir_core::text::parse(text, &[]).unwrap();
    let stages = texts.iter().map(parse).collect();
    Ok(NoteTaker::compile(stages, key, options, &mut ())?.layout)
}

fn compile(texts: &[&str], options: &Options) -> Notes {
    try_compile(texts, &Key::default(), options).unwrap()
}

const TINT_VERTEX: &str = "
shader vertex
struct $Data [block] {
  tint: f32x4 [offset=0]
}
var ubo @data: $Data [set=0, binding=0]
var output @tint: f32x4 [location=0]
fn @main() {
  %at: ptr<ubo, f32x4> = member @data, 0
  %tint: f32x4 = load %at
  store @tint, %tint
}";

const TINT_FRAGMENT: &str = "
shader fragment
var input @tint: f32x4 [location=0]
var output @color: f32x4 [location=0]
fn @main() {
  %tint: f32x4 = load @tint
  store @color, %tint
}";

const TINT: [&str; 2] = [TINT_VERTEX, TINT_FRAGMENT];

#[test]
fn each_stage_is_finished_between_its_lowering_and_its_record() {
    assert_eq!(
        compile(&TINT, &Options::default()).steps,
        [
            "plan",
            "lower vertex",
            "record vertex with 0 accesses",
            "lower fragment",
            "record fragment with 0 accesses",
            "connect"
        ]
    );
}

#[test]
fn uniforms_move_only_when_that_is_allowed() {
    let readers = |options| compile(&TINT, &options).reads_uniforms;
    assert_eq!(readers(Options::default()), [true, false]);
    assert_eq!(
        readers(Options::default().with_move_uniforms(true)),
        [false, true]
    );
}

#[test]
fn a_bad_key_blames_no_stage() {
    let key = Key {
        is_refused: true,
        ..Key::default()
    };
    let error = try_compile(&TINT, &key, &Options::default()).unwrap_err();
    assert!(error.stages().is_empty());
    assert!(
        error.to_string().starts_with("the key: this key"),
        "{error}"
    );
}

#[test]
fn a_stage_past_a_limit_is_named() {
    let fragment =
        TINT_FRAGMENT.replace("@color: f32x4 [location=0]", "@color: f32x4 [location=8]");
    let error = try_compile(
        &[TINT_VERTEX, &fragment],
        &Key::default(),
        &Options::default(),
    );
    let message = error.unwrap_err().naming(&["a.vert", "a.frag"]);
    assert!(
        message.starts_with("a.frag: ") && message.contains("colour outputs"),
        "{message}"
    );
}

#[test]
#[should_panic(expected = "must set the stage's I/O form")]
fn a_backend_must_leave_driver_form() {
    let key = Key {
        forgets_io_form: true,
        ..Key::default()
    };
    _ = try_compile(&TINT, &key, &Options::default());
}

#[test]
fn a_setting_reaches_into_lists_and_names_what_is_wrong() {
    let mut key = Key::default();
    key.set("weights.1=7").unwrap();
    key.set(" is-refused = true").unwrap();
    assert_eq!((key.weights, key.is_refused), ([0, 7], true));

    let mut error = |setting| key.set(setting).unwrap_err().to_string();
    assert_eq!(
        error("weights.2=1"),
        "`weights.2=1`: `2` is not an index below 2"
    );
    assert!(error("wieghts=1").starts_with("`wieghts=1`: unknown field `wieghts`"));
}

#[test]
fn loose_uniforms_have_a_binding_for_each_stage() {
    for (stage, binding) in [("vertex", 0), ("fragment", 8)] {
        let text = format!(
            "shader {stage}
             var uniform @gain: f32 [location=0]
             var output @out: f32 [location=0]
             fn @main() {{
               %gain: f32 = load @gain
               store @out, %gain
             }}"
        );
        let notes = compile(&[&text], &Options::default());
        let entry = notes.buffers.bindings()[0];
        assert_eq!((entry.set, entry.binding), (DRIVER_SET, binding));
    }
}

/// Three varyings that linking packs, with the names `@{a}`, `@{b}` and `@{c}`.
fn packed_pipeline([a, b, c]: [&str; 3]) -> [String; 2] {
    let declare = |mode: &str| {
        format!(
            "var {mode} @{a}: f32 [location=3, flat]
             var {mode} @{b}: f32 [location=7, flat]
             var {mode} @{c}: f64 [location=9, flat]"
        )
    };
    let vertex = format!(
        "shader vertex
         var input @first: f32 [location=0]
         var input @second: f32 [location=1]
         var input @third: f64 [location=2]
         {}
         fn @main() {{
           %first: f32 = load @first
           %second: f32 = load @second
           %third: f64 = load @third
           store @{a}, %first
           store @{b}, %second
           store @{c}, %third
         }}",
        declare("output")
    );
    let fragment = format!(
        "shader fragment
         {}
         fn @main() {{
           %a: f32 = load @{a}
           %b: f32 = load @{b}
           %c: f64 = load @{c}
           store_ssbo %a, 0, 0
           store_ssbo %b, 0, 4
           store_ssbo %c, 0, 8
         }}",
        declare("input")
    );
    [vertex, fragment]
}

/// The API location and the width of each varying of one side, in order of API location.
fn varyings(notes: &Notes, side: Direction) -> Vec<String> {
    let mut found: Vec<String> = notes
        .io
        .rows()
        .iter()
        .filter(|row| row.direction == side && row.slot.is_varying())
        .map(|row| format!("{} x{}", row.api_location.unwrap(), row.components))
        .collect();
    found.sort();
    found
}

#[test]
fn api_locations_do_not_depend_on_names() {
    // In the text IR, a variable with a number for a name has none.
    for names in [["near", "far", "depth"], ["0", "1", "2"]] {
        let [vertex, fragment] = packed_pipeline(names);
        for separate in [false, true] {
            let notes = compile(
                &[&vertex, &fragment],
                &Options::default().with_separate(separate),
            );
            let moved = notes
                .io
                .rows()
                .iter()
                .any(|row| Some(row.slot) != row.api_location);
            assert_eq!(moved, !separate);
            for side in [Direction::Input, Direction::Output] {
                assert_eq!(
                    varyings(&notes, side),
                    ["generic3 x1", "generic7 x1", "generic9 x2"]
                );
            }
        }
    }
}

#[test]
fn a_backend_without_a_model_is_not_checked() {
    use ir_exec::{Model, Outputs, Source, Stop};

    let mut model = NoteTaker::model(&Notes::default());
    let stopped = model.outputs(Source::Vertex(0), &mut Outputs::default());
    assert!(matches!(stopped, Err(Stop::Unsupported(why)) if why.contains("notes has no model")));
}
