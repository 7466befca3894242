//! The worked examples of `docs/backend-nak.md`.

use backend_nak::intrinsics::{Al2pNv, AldNv, AstNv, AttributeFlags, IpaNv, LoadSysvalNv};
use ir_core::{AluOp, Op, Value};
use ir_passes::io::Direction;
use pretty_assertions::assert_eq;
use trial::all;

use crate::both_ways;

pub(crate) const VERTEX: &str = r#"
    var input @normal: f32x3 [location=1]
    var output @position: f32x4 [builtin=position]
    var output @tint: f32x3 [location=2, component=1]
    entry vertex "main" @main(@normal, @position, @tint)
    fn @main() {
      %normal: f32x3 = load @normal
      %position: f32x4 = construct %normal, 1.0
      store @position, %position
      store @tint, %normal
    }"#;

pub(crate) const FRAGMENT: &str = r#"
    var input @tint: f32x3 [location=2, component=1]
    var output @color: f32x3 [location=0]
    entry fragment "main" @main(@tint, @color) [origin_upper_left]
    fn @main() {
      %tint: f32x3 = load @tint
      store @color, %tint
    }"#;

#[test]
fn a_vec3_at_component_1_is_stored_in_two_aligned_parts_and_interpolated_by_dwords() {
    let compiled = both_ways(&[VERTEX, FRAGMENT]);
    let vertex = &compiled.stages[0];
    let fragment = &compiled.stages[1];
    let vertex_layout = &compiled.layout.stages[0];
    let fragment_layout = &compiled.layout.stages[1];

    let loads: Vec<_> = all::<AldNv>(vertex)
        .iter()
        .map(|load| (load.base, load.range / 4))
        .collect();
    assert_eq!(loads, [(0x90, 3)]);
    let mut stores: Vec<_> = all::<AstNv>(vertex)
        .iter()
        .map(|store| (store.base, vertex.ty(store.data).components()))
        .collect();
    stores.sort_unstable();
    assert_eq!(stores, [(0x70, 4), (0xa4, 1), (0xa8, 2)]);
    assert_eq!(vertex_layout.header.generic_mask(Direction::Input), 0x70);
    assert_eq!(vertex_layout.header.generic_mask(Direction::Output), 0xe00);
    assert_eq!(
        vertex_layout.header.system_mask(Direction::Output),
        0xf000_0000
    );
    assert_eq!(vertex_layout.stored_dwords, Some([28, 43]));
    // Position is bits 428 to 431 of the header, and the varying bits 441 to 443.
    assert_eq!(vertex_layout.header.words()[13], 0xf << 12 | 0x7 << 25);

    let addresses: Vec<_> = all::<IpaNv>(fragment)
        .iter()
        .map(|load| load.base)
        .collect();
    assert_eq!(addresses, [0x7c, 0xa4, 0xa8, 0xac]);
    assert_eq!(fragment_layout.header.words()[6], 0x00a8_0000);
    assert_eq!(fragment_layout.header.color_mask(), 0x7);

    let table = compiled.layout.to_string();
    let row = table
        .lines()
        .find(|line| line.starts_with("fragment  in"))
        .unwrap();
    let cells: Vec<_> = row
        .split("  ")
        .map(str::trim)
        .filter(|cell| !cell.is_empty())
        .collect();
    assert_eq!(
        cells[2..],
        [
            "tint",
            "generic2",
            "generic2.yzw",
            "0x0a4",
            "perspective, pixel"
        ]
    );
}

#[test]
fn a_control_shader_reaches_its_patch_its_neighbours_and_an_array() {
    let vertex = r#"
        var input @all: array<f32x4, 3> [location=0]
        var output @a: array<f32x4, 3> [location=4]
        entry vertex "main" @main(@all, @a)
        fn @main() {
          %all: array<f32x4, 3> = load @all
          store @a, %all
        }"#;
    let control = r#"
        var input @id: u32 [builtin=invocation_id]
        var input @a: array<array<f32x4, 3>, 32> [location=4]
        var output @own: array<f32x4, 3> [location=0]
        var output @whole: f32x4 [location=1, patch]
        var output @outer: array<f32, 4> [builtin=tess_level_outer, patch]
        var output @inner: array<f32, 2> [builtin=tess_level_inner, patch]
        const @four: array<f32, 4> = composite 1.0, 2.0, 3.0, 4.0
        const @two: array<f32, 2> = composite 2.0, 3.0
        entry tess_control "main" @main(@id, @a, @own, @whole, @outer, @inner) [output_vertices(3)]
        fn @main() {
          %id: u32 = load @id
          %vertex: ptr<input, array<f32x4, 3>> = element @a, 1
          %element: ptr<input, f32x4> = element %vertex, %id
          %picked: f32x4 = load %element
          %mine: ptr<output, f32x4> = element @own, %id
          store %mine, %picked
          barrier execution=workgroup
          %third: ptr<output, f32x4> = element @own, 2
          %other: f32x4 = load %third
          store @whole, %other
          store @outer, @four
          store @inner, @two
        }"#;
    let evaluation = r#"
        var input @coord: f32x3 [builtin=tess_coord]
        var input @own: array<f32x4, 32> [location=0]
        var input @whole: f32x4 [location=1, patch]
        var output @position: f32x4 [builtin=position]
        entry tess_eval "main" @main(@coord, @own, @whole, @position) [triangles, spacing_equal, vertex_order_cw]
        fn @main() {
          %coord: f32x3 = load @coord
          %z: f32 = extract %coord, 2
          %second: ptr<input, f32x4> = element @own, 1
          %own: f32x4 = load %second
          %whole: f32x4 = load @whole
          %scaled: f32x4 = scale %own, %z
          %position: f32x4 = fadd %scaled, %whole
          store @position, %position
        }"#;
    let compiled = both_ways(&[vertex, control, evaluation]);
    let control = &compiled.stages[1];
    let patch = AttributeFlags::OUTPUT | AttributeFlags::PATCH;
    assert!(
        all::<AstNv>(control)
            .iter()
            .any(|store| store.base == 0x30 && store.range == 16 && store.flags == patch)
    );
    assert_eq!(compiled.layout.stages[1].patch_dwords, Some(16));

    let physical: Vec<_> = all::<Al2pNv>(control)
        .iter()
        .map(|convert| convert.base)
        .collect();
    assert_eq!(physical, [0xc0, 0xc4, 0xc8, 0xcc]);
    let loads = all::<AldNv>(control);
    let indexed = loads
        .iter()
        .filter(|load| load.flags == AttributeFlags::PHYS);
    let reach: Vec<_> = indexed
        .map(|load| (load.base, load.range_base, load.range))
        .collect();
    assert_eq!(reach, [(0, 0xc0, 48); 4]);

    let read_back = loads
        .iter()
        .find(|load| load.flags == AttributeFlags::OUTPUT)
        .unwrap();
    assert_eq!(in_lane_7_as_invocation_1(control, read_back.vertex), 8);
}

/// Evaluates sums of special registers and constants.
fn in_lane_7_as_invocation_1(shader: &ir_core::Shader, value: Value) -> u32 {
    const LANE: u32 = 0x00;
    const INVOCATION_ID: u32 = 0x11;
    let src = |index| in_lane_7_as_invocation_1(shader, shader.src(value, index));
    match (shader.op(value), shader.intrinsic(value)) {
        (Op::Alu(AluOp::IAdd), _) => src(0).wrapping_add(src(1)),
        (Op::Alu(AluOp::ISub), _) => src(0).wrapping_sub(src(1)),
        (_, Some(LoadSysvalNv { base: LANE, .. })) => 7,
        (
            _,
            Some(LoadSysvalNv {
                base: INVOCATION_ID,
                ..
            }),
        ) => 1,
        _ => shader.const_u32(value).unwrap(),
    }
}
