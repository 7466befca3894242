//! The two worked examples of the manual.

use std::cell::RefCell;
use std::collections::BTreeSet;

use backend_aco::intrinsics::{ExportFlags, LoadBufferAmd, StoreBufferAmd};
use backend_aco::{Aco, Backend};
use ir_core::Stage;
use ir_core::intrinsics::LoadShared;
use ir_exec::{Handled, Inputs, Invocation, Model, Outputs, Pipeline, Source, Stop, Work};
use pretty_assertions::assert_eq;

use crate::{Case, exports, input_words};

pub(crate) const VERTEX: &str = r#"
    var input @a: f32x4 [location=0]
    var input @b: f32x4 [location=1]
    var input @c: f32x2 [location=2]
    var output @position: f32x4 [builtin=position]
    var output @size: f32 [builtin=point_size]
    var output @clips: array<f32, 2> [builtin=clip_distance]
    var output @tint: f32x4 [location=1]
    var output @cell: f32x2 [location=5, flat]
    entry vertex "main" @main(@a, @b, @c, @position, @size, @clips, @tint, @cell)
    fn @main() {
      %a: f32x4 = load @a
      %b: f32x4 = load @b
      %c: f32x2 = load @c
      %x: f32 = extract %a, 0
      %y: f32 = extract %a, 1
      %clips: array<f32, 2> = construct %y, %x
      store @position, %a
      store @size, %x
      store @clips, %clips
      store @tint, %b
      store @cell, %c
    }"#;

pub(crate) const FRAGMENT: &str = r#"
    var input @tint: f32x4 [location=1]
    var input @cell: f32x2 [location=5, flat]
    var output @first: f32x4 [location=0]
    var output @second: f32x2 [location=2]
    entry fragment "main" @main(@tint, @cell, @first, @second) [origin_upper_left]
    fn @main() {
      %tint: f32x4 = load @tint
      %cell: f32x2 = load @cell
      store @first, %tint
      store @second, %cell
    }"#;

pub(crate) const CONTROL: &str = r#"
    var input @id: i32 [builtin=invocation_id]
    var input @positions: array<f32x4, 32> [builtin=position]
    var input @tints: array<f32x4, 32> [location=1]
    var output @corners: array<f32x4, 3> [location=0]
    var output @colors: array<f32x4, 3> [location=1]
    var output @bias: f32 [location=2, patch]
    var output @outer: array<f32, 4> [builtin=tess_level_outer, patch]
    var output @inner: array<f32, 2> [builtin=tess_level_inner, patch]
    entry tess_control "main" @main(@id, @positions, @tints, @corners, @colors, @bias, @outer, @inner) [output_vertices(3)]
    fn @main() {
      %id: i32 = load @id
      %position_at: ptr<input, f32x4> = element @positions, %id
      %tint_at: ptr<input, f32x4> = element @tints, %id
      %position: f32x4 = load %position_at
      %tint: f32x4 = load %tint_at
      %corner: ptr<output, f32x4> = element @corners, %id
      %color: ptr<output, f32x4> = element @colors, %id
      store %corner, %position
      store %color, %tint
      %is_first: bool = ieq %id, 0i32
      if %is_first {
        %x: f32 = extract %position, 0
        %y: f32 = extract %tint, 1
        %outer: array<f32, 4> = construct %x, %y, 3.0, 4.0
        %inner: array<f32, 2> = construct 5.0, %x
        store @bias, %y
        store @outer, %outer
        store @inner, %inner
      }
    }"#;

pub(crate) const EVALUATION: &str = r#"
    var input @corners: array<f32x4, 32> [location=0]
    var input @colors: array<f32x4, 32> [location=1]
    var input @bias: f32 [location=2, patch]
    var input @weights: f32x3 [builtin=tess_coord]
    var output @position: f32x4 [builtin=position]
    entry tess_eval "main" @main(@corners, @colors, @bias, @weights, @position) [triangles]
    fn @main() {
      %corner_at: ptr<input, f32x4> = element @corners, 2
      %color_at: ptr<input, f32x4> = element @colors, 1
      %corner: f32x4 = load %corner_at
      %color: f32x4 = load %color_at
      %bias: f32 = load @bias
      %weights: f32x3 = load @weights
      %blend: f32x4 = construct %weights, %bias
      %position: f32x4 = ffma %corner, %blend, %color
      store @position, %position
    }"#;

pub(crate) fn tessellated(domain: &str) -> Case {
    Case::parse(&[VERTEX, CONTROL, &EVALUATION.replace("triangles", domain)])
}

#[test]
fn positions_come_before_parameters_and_flat_has_its_own() {
    let layout = Case::parse(&[VERTEX, FRAGMENT]).layout();
    assert_eq!(
        exports(&layout, 0),
        [
            (20, 1),
            (12, 0xf),
            (13, 0x1),
            (14, 0x3),
            (32, 0xf),
            (33, 0x3)
        ]
    );
    let done = layout.stages[0]
        .exports
        .iter()
        .filter(|export| export.flags == ExportFlags::DONE);
    assert_eq!(
        done.map(|export| export.target).collect::<Vec<_>>(),
        [20, 14]
    );
    assert_eq!(input_words(&layout), [0x0, 0x401]);
}

/// One dword of LDS or of a ring that an invocation reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    stage: Stage,
    kind: AccessKind,
    lane: u32,
    byte: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum AccessKind {
    LdsLoad,
    RingLoad,
    RingStore,
}

/// The patch whose accesses are recorded.
const WATCHED_PATCH: u32 = 2;

thread_local! {
    static ACCESSES: RefCell<BTreeSet<Access>> = RefCell::default();
}

/// Adds what the current instruction reads or writes to [`ACCESSES`].
fn record_accesses(run: &dyn Invocation) -> Result<(), Stop> {
    let shader = run.shader();
    let inst = run.inst();
    let record = |kind, first: u32, value| {
        for component in 0..shader.ty(value).components() {
            let access = Access {
                stage: run.stage(),
                kind,
                lane: run.lane(),
                byte: first + 4 * component,
            };
            ACCESSES.with_borrow_mut(|accesses| accesses.insert(access));
        }
    };
    if let Some(load) = shader.intrinsic::<LoadShared>(inst) {
        record(AccessKind::LdsLoad, run.u32(load.offset)?, inst.value());
    } else if let Some(load) = shader.intrinsic::<LoadBufferAmd>(inst) {
        let byte = run.u32(load.vector_offset)? + load.base;
        record(AccessKind::RingLoad, byte, inst.value());
    } else if let Some(store) = shader.intrinsic::<StoreBufferAmd>(inst) {
        let byte = run.u32(store.vector_offset)? + store.base;
        record(AccessKind::RingStore, byte, store.value);
    }
    Ok(())
}

/// A model that also records accesses.
#[derive(Clone)]
struct Watched<M>(M);

impl<M: Model> Model for Watched<M> {
    fn intrinsic(&mut self, run: &mut dyn Invocation) -> Result<Handled, Stop> {
        if run.primitive() == WATCHED_PATCH && !run.is_spare() {
            record_accesses(run)?;
        }
        self.0.intrinsic(run)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        self.0.outputs(source, outputs)
    }

    fn threads(&mut self, work: Work) -> Result<u32, Stop> {
        self.0.threads(work)
    }
}

#[test]
fn a_patch_lies_where_the_formulas_say() {
    let compiled = tessellated("triangles").with("patches=8").checked();
    let layout = compiled.layout.tessellation.as_ref().unwrap();
    assert_eq!(layout.input_stride, 36);
    assert_eq!(layout.vertex_slot_bytes(), 512);
    assert_eq!(layout.patch_data_offset, 1024);

    let mut options = ir_exec::Options::default();
    options.inputs = Inputs::from_json(r#"{"primitives": 3}"#).unwrap();
    let model = Watched(Aco::model(&compiled.layout));
    let pipeline = Pipeline::new(&compiled.stages).with_model(model);
    ir_exec::run(&pipeline, &options, 0).unwrap();
    let accesses = ACCESSES.take();
    let assert_reached = |stage, kind, lane, byte| {
        let access = Access {
            stage,
            kind,
            lane,
            byte,
        };
        assert!(
            accesses.contains(&access),
            "{access:?} is not in {accesses:?}"
        );
    };
    // The z of slot 1 of vertex 1, on its way through.
    assert_reached(Stage::TessControl, AccessKind::LdsLoad, 1, 292);
    assert_reached(Stage::TessControl, AccessKind::RingStore, 1, 632);
    assert_reached(Stage::TessEval, AccessKind::RingLoad, 0, 632);
    // The first per-patch slot.
    assert_reached(Stage::TessEval, AccessKind::RingLoad, 0, 1056);
    // The first and the last factor.
    assert_reached(Stage::TessControl, AccessKind::RingStore, 0, 32);
    assert_reached(Stage::TessControl, AccessKind::RingStore, 0, 44);
}
