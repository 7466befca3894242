//! The worked examples of `docs/backend-brw.md`.

use std::collections::BTreeSet;

use backend_brw::intrinsics::{LoadAttributePayloadIntel, LoadTessConfigIntel, StoreUrbVec4Intel};
use ir_core::{BuiltIn, Location, Shader};
use trial::all;

use crate::Case;

pub(crate) const VERTEX: &str = r#"
    var input @a: f32x4 [location=0]
    var input @b: f32x4 [location=4]
    var input @id: u32 [builtin=vertex_index]
    var output @position: f32x4 [builtin=position]
    var output @layer: u32 [builtin=layer]
    var output @clip: array<f32, 2> [builtin=clip_distance]
    var output @smooth: f32x4 [location=0]
    var output @flat: f32x4 [location=3]
    const @distances: array<f32, 2> = composite 1.0, 2.0
    entry vertex "main" @main(@a, @b, @id, @position, @layer, @clip, @smooth, @flat)
    fn @main() {
      %a: f32x4 = load @a
      %b: f32x4 = load @b
      %id: u32 = load @id
      %sum: f32x4 = fadd %a, %b
      store @position, %sum
      store @layer, %id
      store @clip, @distances
      store @smooth, %a
      store @flat, %b
    }"#;

pub(crate) const FRAGMENT: &str = r#"
    var input @smooth: f32x4 [location=0]
    var input @flat: f32x4 [location=3, flat]
    var output @color: f32x4 [location=0]
    entry fragment "main" @main(@smooth, @flat, @color) [origin_upper_left]
    fn @main() {
      %smooth: f32x4 = load @smooth
      %flat: f32x4 = load @flat
      %color: f32x4 = fmax %smooth, %flat
      store @color, %color
    }"#;

/// The base and the channels of each store.
fn stores(shader: &Shader) -> Vec<(u32, u32)> {
    all(shader)
        .into_iter()
        .map(|store: StoreUrbVec4Intel| (store.base, shader.const_u32(store.channels).unwrap()))
        .collect()
}

#[test]
fn a_vue_is_packed_when_linked_and_by_location_when_separate() {
    let [linked, separate] = Case::parse(&[VERTEX, FRAGMENT]).both_ways();
    assert_eq!(stores(&linked.stages[0]), [(0, 0xff), (2, 0x3), (4, 0xff)]);
    assert_eq!(
        stores(&separate.stages[0]),
        [(0, 0xff), (2, 0x3), (4, 0xf), (7, 0xf)]
    );
    for (compiled, slots) in [(&linked, 6), (&separate, 8)] {
        let vue = &compiled.layout.stages[0].outputs;
        assert_eq!(vue.slots(), slots);
        assert_eq!(vue.dword(Location::BuiltIn(BuiltIn::LAYER), 0), Some(1));
        assert_eq!(vue.slot(Location::ClipCull(0)), Some(2));
        let fragment = compiled.layout.stages[1].fragment.as_ref().unwrap();
        assert!(fragment.urb_setup.attributes.values().eq(&[0, 1]));
        assert_eq!(fragment.flat_mask, 0x2);
        assert_eq!(fragment.barycentric_mask, 0x1);
    }
    let table = separate.layout.to_string();
    for address in ["slot 7.x", "attribute 1.x", "element 1.x"] {
        assert!(table.contains(address), "{table}");
    }
}

#[test]
fn a_patch_entry_holds_levels_then_patch_varyings_then_vertices() {
    let control = r#"
        var input @id: u32 [builtin=invocation_id]
        var input @from: array<f32x4, 32> [location=0]
        var output @position: array<f32x4, 3> [builtin=position]
        var output @own: array<f32x4, 3> [location=2]
        var output @whole: f32x4 [location=1, patch]
        var output @outer: array<f32, 4> [builtin=tess_level_outer, patch]
        entry tess_control "main" @main(@id, @from, @position, @own, @whole, @outer) [output_vertices(3)]
        fn @main() {
          %id: u32 = load @id
          %source: ptr<input, f32x4> = element @from, %id
          %value: f32x4 = load %source
          %place: ptr<output, f32x4> = element @position, %id
          store %place, %value
          %sine: f32x4 = fsin %value
          %own: ptr<output, f32x4> = element @own, %id
          store %own, %sine
          %first: ptr<input, f32x4> = element @from, 0
          %shared: f32x4 = load %first
          store @whole, %shared
          %lines: ptr<output, f32> = element @outer, 0
          store %lines, 2.0
          barrier execution=workgroup
          %segments: ptr<output, f32> = element @outer, 1
          store %segments, 3.0
        }"#;
    let evaluation = r#"
        var input @places: array<f32x4, 32> [builtin=position]
        var input @own: array<f32x4, 32> [location=2]
        var input @whole: f32x4 [location=1, patch]
        var output @position: f32x4 [builtin=position]
        entry tess_eval "main" @main(@places, @own, @whole, @position) [isolines, spacing_equal]
        fn @main() {
          %second: ptr<input, f32x4> = element @places, 1
          %place: f32x4 = load %second
          %third: ptr<input, f32x4> = element @own, 2
          %own: f32x4 = load %third
          %whole: f32x4 = load @whole
          %most: f32x4 = fmax %place, %own
          %position: f32x4 = fadd %most, %whole
          store @position, %position
        }"#;
    let [linked, separate] = Case::parse(&[VERTEX, control, evaluation]).both_ways();
    let stage = &linked.layout.stages[1];
    assert_eq!(stage.outputs.patch_slots(), 3);
    assert_eq!(stage.outputs.vertex_slots(), 2);
    assert_eq!(stage.entry_bytes(), 144);
    assert_eq!(stage.entry_size, 3);
    // For isolines, the first outer level is y of slot 0.
    let first_level = stores(&linked.stages[1])
        .into_iter()
        .find(|&(base, _)| base == 0);
    assert_eq!(first_level, Some((0, 0b10)));
    let reader = &linked.stages[2];
    let pushed_slots: BTreeSet<_> = all(reader)
        .into_iter()
        .map(|load: LoadAttributePayloadIntel| reader.const_u32(load.offset).unwrap() / 16)
        .collect();
    assert_eq!(pushed_slots, BTreeSet::from([2, 5, 8]));
    assert_eq!(all::<LoadTessConfigIntel>(&separate.stages[2]).len(), 3);
}
