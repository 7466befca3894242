//! The two worked examples of `docs/backend-ir3.md`.

use std::cell::RefCell;
use std::rc::Rc;

use backend_ir3::intrinsics::Ir3Op;
use backend_ir3::layout::{NO_LOCATION, PrimitiveMap};
use backend_ir3::{Backend, Ir3};
use ir_core::Stage;
use ir_exec::{Handled, Inputs, Invocation, Model, Outputs, Pipeline, Source, Stop};
use pretty_assertions::assert_eq;

use crate::{Case, both_ways};

pub(crate) const VERTEX: &str = r#"
    var input @a: f32x4 [location=0]
    var input @b: f32x4 [location=2]
    var output @position: f32x4 [builtin=position]
    var output @size: f32 [builtin=point_size]
    var output @uv: f32x2 [location=0]
    var output @tint: f32x4 [location=1]
    entry vertex "main" @main(@a, @b, @position, @size, @uv, @tint)
    fn @main() {
      %a: f32x4 = load @a
      %b: f32x4 = load @b
      %x: f32 = extract %a, 0
      %w: f32 = extract %b, 3
      %uv: f32x2 = construct %w, %x
      store @position, %a
      store @size, %x
      store @uv, %uv
      store @tint, %b
    }"#;

pub(crate) const FRAGMENT: &str = r#"
    var input @uv: f32x2 [location=0]
    var input @tint: f32x4 [location=1, flat]
    var output @color: f32x3 [location=0]
    entry fragment "main" @main(@uv, @tint, @color) [origin_upper_left]
    fn @main() {
      %uv: f32x2 = load @uv
      %tint: f32x4 = load @tint
      %z: f32 = extract %tint, 2
      %color: f32x3 = construct %uv, %z
      store @color, %color
    }"#;

const PATCH_VERTEX: &str = r#"
    var input @a: f32x4 [location=0]
    var input @b: f32x4 [location=1]
    var input @c: f32x4 [location=2]
    var output @position: f32x4 [builtin=position]
    var output @near: f32x4 [location=0]
    var output @far: f32x4 [location=3]
    entry vertex "main" @main(@a, @b, @c, @position, @near, @far)
    fn @main() {
      %a: f32x4 = load @a
      %b: f32x4 = load @b
      %c: f32x4 = load @c
      store @position, %a
      store @near, %b
      store @far, %c
    }"#;

const CONTROL: &str = r#"
    var input @id: u32 [builtin=invocation_id]
    var input @nears: array<f32x4, 32> [location=0]
    var input @fars: array<f32x4, 32> [location=3]
    var output @positions: array<f32x4, 3> [builtin=position]
    var output @depths: array<f32, 3> [location=0, component=2]
    var output @shade: f32 [location=1, patch]
    var output @inner: array<f32, 2> [builtin=tess_level_inner, patch]
    entry tess_control "main" @main(@id, @nears, @fars, @positions, @depths, @shade, @inner) [output_vertices(3)]
    fn @main() {
      %id: u32 = load @id
      %near: ptr<input, f32x4> = element @nears, %id
      %place: f32x4 = load %near
      %position: ptr<output, f32x4> = element @positions, %id
      store %position, %place
      %far: ptr<input, f32x4> = element @fars, %id
      %far_y: ptr<input, f32> = element %far, 1
      %y: f32 = load %far_y
      %depth: ptr<output, f32> = element @depths, %id
      store %depth, %y
      %second: bool = ieq %id, 1
      if %second {
        store @shade, %y
        %level: ptr<output, f32> = element @inner, 0
        store %level, %y
        %lacking: ptr<output, f32> = element @inner, 1
        store %lacking, %y
      }
    }"#;

const EVALUATION: &str = r#"
    var input @coord: f32x3 [builtin=tess_coord]
    var input @id: u32 [builtin=primitive_id]
    var input @positions: array<f32x4, 32> [builtin=position]
    var input @depths: array<f32, 32> [location=0, component=2]
    var input @shade: f32 [location=1, patch]
    var output @position: f32x4 [builtin=position]
    var output @uv: f32x2 [location=0]
    var output @tint: f32x4 [location=1]
    entry tess_eval "main" @main(@coord, @id, @positions, @depths, @shade, @position, @uv, @tint) [triangles]
    fn @main() {
      %corner: ptr<input, f32x4> = element @positions, 2
      %place: f32x4 = load %corner
      store @position, %place
      %second: ptr<input, f32> = element @depths, 1
      %depth: f32 = load %second
      %shade: f32 = load @shade
      %id: u32 = load @id
      %number: f32 = u2f %id
      %sum: f32 = fadd %shade, %number
      %uv: f32x2 = construct %depth, %sum
      store @uv, %uv
      %coord: f32x3 = load @coord
      %tint: f32x4 = construct %coord, 1.0
      store @tint, %tint
    }"#;

pub(crate) const TESSELLATION: [&str; 4] = [PATCH_VERTEX, CONTROL, EVALUATION, FRAGMENT];

#[test]
fn the_fragment_shader_picks_the_layout() {
    let compiled = both_ways(&Case::parse(&[VERTEX, FRAGMENT]));
    let vpc = compiled.layout.vpc.as_ref().unwrap();
    let entries: Vec<_> = vpc
        .entries
        .iter()
        .map(|entry| (entry.location, entry.mask))
        .collect();
    assert_eq!(entries, [(0, 0x3), (4, 0x7), (7, 0xf), (11, 0x1)]);
    assert_eq!(vpc.position, 7);
    assert_eq!(vpc.point_size, 11);
    assert_eq!(vpc.layer, NO_LOCATION);
    assert_eq!(vpc.stride, 12);
    assert_eq!(vpc.modes[0], 0x1500);
    assert_eq!(vpc.used, [0x73, 0, 0, 0]);

    let rows = compiled.layout.io.rows();
    let tint = rows
        .iter()
        .find(|row| row.stage == Stage::Fragment && row.name == "tint");
    assert_eq!(tint.unwrap().address, "vpc 6");
}

/// The addresses that one invocation uses, in order.
#[derive(Default)]
struct Accesses {
    local_bytes_loaded: Vec<u32>,
    buffer_dwords_stored: Vec<u32>,
}

/// A model that notes the addresses of the control shader's invocation 1, in patch 2.
#[derive(Clone)]
struct Spy<M> {
    model: M,
    seen: Rc<RefCell<Accesses>>,
}

impl<M: Model> Model for Spy<M> {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        if run.stage() == Stage::TessControl && run.primitive() == 2 && run.index() == 1 {
            let mut seen = self.seen.borrow_mut();
            match run.shader().intrinsic_of(run.inst()) {
                Some(Ir3Op::LoadSharedIr3(load)) => {
                    seen.local_bytes_loaded
                        .push(run.u32(load.offset)? + load.base);
                }
                Some(Ir3Op::StoreGlobalIr3(store)) => {
                    seen.buffer_dwords_stored.push(run.u32(store.offset)?);
                }
                _ => {}
            }
        }
        self.model.intrinsic(run)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.model.outputs(source, outputs)
    }
}

#[test]
fn patches_go_through_local_memory_and_the_tessellation_buffers() {
    let compiled = both_ways(&Case::parse(&TESSELLATION));
    let entries = |map: &PrimitiveMap| {
        map.entries
            .iter()
            .map(|entry| (entry.index, entry.offset))
            .collect::<Vec<_>>()
    };
    let local = compiled.layout.stages[0].local.as_ref().unwrap();
    assert_eq!(entries(&local.map), [(0, 0), (13, 16), (16, 32)]);
    assert_eq!(local.vertex_stride, 48);
    assert_eq!(local.primitive_stride, 144);
    let patch = compiled.layout.stages[1].patch.as_ref().unwrap();
    assert_eq!(entries(&patch.map), [(0, 8), (13, 20)]);
    assert_eq!(patch.stride, 32);

    let spy = Spy {
        model: Ir3::model(&compiled.layout),
        seen: Rc::default(),
    };
    let mut options = ir_exec::Options::default();
    options.inputs = Inputs::from_json(r#"{"primitives": 3}"#).unwrap();
    let pipeline = Pipeline::new(&compiled.stages).with_model(spy.clone());
    ir_exec::run(&pipeline, &options, 0).unwrap();

    let seen = spy.seen.borrow();
    // Location 0, and the y of location 3.
    assert_eq!(seen.local_bytes_loaded, [352, 372]);
    // The position, location 0's z, the patch varying and the one inner level of a triangle.
    assert_eq!(seen.buffer_dwords_stored, [76, 90, 68, 14]);
}
