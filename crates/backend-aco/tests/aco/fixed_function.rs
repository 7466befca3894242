//! Vertex fetch, push constants, and a fragment's inputs and exports.

use backend_aco::intrinsics::{ExportFlags, LoadTypedBufferAmd};
use backend_aco::layout::ArgumentKind;
use backend_aco::{Channels, ColorFormat};
use ir_core::Scalar;
use ir_exec::Verdict;
use pretty_assertions::assert_eq;

use crate::examples::{FRAGMENT, VERTEX};
use crate::{Case, exports, input_words, on_hardware};

// Bits of `SPI_PS_INPUT_ENA`.
const PERSPECTIVE_CENTRE: u32 = 1 << 1;
const LINEAR_CENTRE: u32 = 1 << 5;
const LINE_STIPPLE: u32 = 1 << 7;
const FRAG_COORD: u32 = 0xf << 8;
const FRONT_FACE: u32 = 1 << 12;

/// The first value of an output, when the hardware runs `case`.
fn first_output(case: &Case, name: &str, scalar: Scalar) -> Vec<f64> {
    let compiled = case.compile().unwrap();
    let results = ir_exec::run(&on_hardware(&compiled), &Default::default(), 0).unwrap();
    let found = results.outputs().iter().find(|output| output.name == name);
    let words = &found
        .unwrap_or_else(|| panic!("{:?}", results.outputs()))
        .words;
    let number = |word: &ir_exec::Word| match scalar {
        Scalar::F32 => word.float(scalar),
        _ => word.u32().map(|bits| f64::from(bits as i32)),
    };
    words.iter().filter_map(number).collect()
}

fn with_attributes(third_format: &str) -> Case {
    Case::parse(&[VERTEX, FRAGMENT])
        .with(r#"attributes.0={"binding": 7, "offset": 4, "format": "b8g8r8a8_unorm"}"#)
        .with(r#"attributes.1={"binding": 3, "format": "r16g16b16a16_sfloat"}"#)
        .with(&format!(
            r#"attributes.2={{"binding": 7, "offset": 8, "format": "{third_format}"}}"#
        ))
        .with("bindings.3.divisor=2")
}

#[test]
fn attributes_are_fetched_by_the_keys_formats() {
    let compiled = with_attributes("r16g16b16_snorm").checked();
    let code = &compiled.stages[0];
    let buffers = &compiled.layout.vertex_input.buffers;
    let fetches = code
        .all_insts()
        .filter_map(|inst| code.intrinsic::<LoadTypedBufferAmd>(inst));
    let mut fetches: Vec<_> = fetches.map(|load| (load.base, load.channels)).collect();
    fetches.sort();
    assert_eq!(
        fetches,
        [
            (0, Channels::Rgba16),
            (4, Channels::Rgba8),
            (8, Channels::R16),
            (10, Channels::R16)
        ]
    );
    let buffers: Vec<_> = buffers
        .iter()
        .map(|buffer| (buffer.binding, buffer.stride, buffer.divisor))
        .collect();
    assert_eq!(buffers, [(3, 8, Some(2)), (7, 14, None)]);
}

#[test]
fn missing_components_and_attributes_are_constants() {
    let case = Case::parse(&[VERTEX, FRAGMENT]).with("attributes.1.format=r32_float");
    let mut compiled = case.compile().unwrap();
    assert!(matches!(case.judge(&compiled), Verdict::NotChecked(_)));
    // Without this list, the model runs the code anyway.
    assert_eq!(
        std::mem::take(&mut compiled.layout.vertex_input.padded),
        [0, 1, 2]
    );
    let results = ir_exec::run(&on_hardware(&compiled), &Default::default(), 0).unwrap();
    let words = |name| {
        &results
            .outputs()
            .iter()
            .find(|output| output.name == name)
            .unwrap()
            .words
    };
    assert_eq!(words("color0")[1..], [0.0f32, 0.0, 1.0].map(Into::into));
    assert_eq!(words("color2")[..2], [0.0f32; 2].map(Into::into));
}

fn constant_color(ty: &str, value: &str, format: &str) -> Case {
    let fragment = format!(
        r#"var output @color: {ty} [location=0]
        entry fragment "main" @main(@color) [origin_upper_left]
        fn @main() {{
          store @color, {ty}({value})
        }}"#
    );
    Case::parse(&[VERTEX, &fragment]).with(&format!("colors.0={format}"))
}

#[test]
fn compressed_colours_are_clamped_and_rounded() {
    let floats = |format| {
        first_output(
            &constant_color("f32x4", "-2.0, 1.0009, 0.0, 1.0", format),
            "color0",
            Scalar::F32,
        )
    };
    assert_eq!(floats("fp16"), [-2.0, 1.0, 0.0, 1.0]);
    assert_eq!(floats("unorm16"), [0.0, 1.0, 0.0, 1.0]);
    assert_eq!(floats("snorm16"), [-1.0, 1.0, 0.0, 1.0]);
    let ints =
        |ty, value, format| first_output(&constant_color(ty, value, format), "color0", Scalar::I32);
    assert_eq!(
        ints("u32x4", "1, 70000, 3, 4", "uint16"),
        [1.0, 65535.0, 3.0, 4.0]
    );
    assert_eq!(
        ints("i32x2", "-70000i32, -2i32", "sint16"),
        [-32768.0, -2.0]
    );
}

#[test]
fn colour_targets_are_compacted_and_the_last_export_is_done() {
    let case = Case::parse(&[VERTEX, FRAGMENT]);
    let layout = case
        .clone()
        .with("colors.0=ra32")
        .with("colors.2=fp16")
        .layout();
    assert_eq!(exports(&layout, 1), [(0, 0x3), (1, 0x3)]);
    let flags: Vec<_> = layout.stages[1]
        .exports
        .iter()
        .map(|export| export.flags)
        .collect();
    let last = ExportFlags::COMPRESSED | ExportFlags::DONE | ExportFlags::VALID_MASK;
    assert_eq!(flags, [ExportFlags::NONE, last]);
    assert_eq!(exports(&case.with("colors.0=none").layout(), 1), [(0, 0x3)]);
}

#[test]
fn a_shader_that_only_discards_sends_a_null_export() {
    let fragment = r#"
        var input @front: bool [builtin=front_facing]
        entry fragment "main" @main(@front) [origin_upper_left]
        fn @main() {
          %front: bool = load @front
          demote_if %front
        }"#;
    let layout = Case::parse(&[VERTEX, fragment]).layout();
    assert_eq!(exports(&layout, 1), [(9, 0)]);
    assert_eq!(
        layout.fragment.unwrap().input_enable,
        FRONT_FACE | LINE_STIPPLE
    );
}

#[test]
fn depth_stencil_and_mask_share_the_first_export() {
    let fragment = r#"
        var input @id: i32 [builtin=primitive_id, flat]
        var input @sample: i32 [builtin=sample_id, flat]
        var input @tint: f32x4 [location=1, no_perspective, centroid]
        var output @depth: f32 [builtin=frag_depth]
        var output @stencil: i32 [builtin=frag_stencil_ref]
        var output @mask: array<i32, 1> [builtin=sample_mask]
        entry fragment "main" @main(@id, @sample, @tint, @depth, @stencil, @mask) [origin_upper_left]
        fn @main() {
          %id: i32 = load @id
          %sample: i32 = load @sample
          %tint: f32x4 = interp_at_sample @tint, 1
          %depth: f32 = extract %tint, 2
          %mask: array<i32, 1> = construct %sample
          store @depth, %depth
          store @stencil, %id
          store @mask, %mask
        }"#;
    let layout = Case::parse(&[VERTEX, fragment]).layout();
    assert_eq!(exports(&layout, 1), [(8, 0x7)]);
    assert_eq!(input_words(&layout), [0x0, 0x1]);
    assert_eq!(layout.fragment.unwrap().primitive_inputs, 1);
    assert!(layout.raster.unwrap().implicit_primitive_id);
    let layout = Case::parse(&[VERTEX, &fragment.replace("store @depth, %depth", "")]).layout();
    assert_eq!(exports(&layout, 1), [(8, 0xf)]);
    assert!(
        layout.stages[1].exports[0]
            .flags
            .contains(ExportFlags::COMPRESSED)
    );
    assert_eq!(layout.fragment.unwrap().depth_format, ColorFormat::Uint16);
}

#[test]
fn a_dynamic_push_constant_needs_a_pointer() {
    let vertex = r#"
        struct $Block [block] {
          rows: array<f32x4, 4, stride=16> [offset=0]
        }
        var push_constant @pushed: $Block
        var input @index: i32 [builtin=vertex_index]
        var output @position: f32x4 [builtin=position]
        entry vertex "main" @main(@index, @position)
        fn @main() {
          %index: i32 = load @index
          %row: i32 = iand %index, 3i32
          %rows: ptr<push_constant, array<f32x4, 4, stride=16>> = member @pushed, 0
          %at: ptr<push_constant, f32x4> = element %rows, %row
          %position: f32x4 = load %at
          store @position, %position
        }"#;
    let arguments = |text: &str| {
        Case::parse(&[text])
            .checked()
            .layout
            .stages
            .remove(0)
            .arguments
    };
    assert!(arguments(vertex).contains(&ArgumentKind::PushConstants.at(0)));
    let known = arguments(&vertex.replace("%rows, %row", "%rows, 3"));
    assert!(
        known.contains(&ArgumentKind::PushConstant.at(15))
            && !known.contains(&ArgumentKind::PushConstants.at(0))
    );
}

#[test]
fn the_fragments_w_needs_perspective_weights() {
    let fragment = r#"
        var input @tint: f32x4 [location=1, no_perspective]
        var input @coord: f32x4 [builtin=frag_coord]
        var output @color: f32x4 [location=0]
        entry fragment "main" @main(@tint, @coord, @color) [origin_upper_left]
        fn @main() {
          %tint: f32x4 = load @tint
          %coord: f32x4 = load @coord
          %color: f32x4 = fadd %tint, %coord
          store @color, %color
        }"#;
    let layout = Case::parse(&[VERTEX, fragment]).layout();
    assert_eq!(
        layout.fragment.unwrap().input_enable,
        FRAG_COORD | LINEAR_CENTRE | PERSPECTIVE_CENTRE
    );
}
