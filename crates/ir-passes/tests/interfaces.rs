//! The declared interface, the slots in use, and varyings that are declared afresh.

use ir_core::{Location, Shader};
use ir_passes::io::{
    Direction, Interface, IoUsage, lower_io_semantics, raise_io_to_variables, redeclare_varyings,
};
use pretty_assertions::assert_eq;

/// A shader with semantic I/O. `code` may use variables or semantic accesses.
fn shader(stage: &str, declarations: &str, code: &str) -> Shader {
    let form = if code.contains("io=") {
        "io semantic"
    } else {
        ""
    };
    let text = format!("shader {stage}\n{form}\n{declarations}\nfn @main() {{\n{code}\n}}");
    let mut shader = ir_core::text::parse(&text, &[]).unwrap();
    lower_io_semantics(&mut shader).unwrap();
    shader
}

/// The types and attributes of the producer's outputs and of the consumer's inputs, once raised.
fn redeclared(mut producer: Shader, mut consumer: Shader) -> [Vec<String>; 2] {
    redeclare_varyings(&mut producer, &mut consumer, &|_, _, _| None).unwrap();
    [(producer, "var output"), (consumer, "var input")].map(|(mut stage, side)| {
        raise_io_to_variables(&mut stage).unwrap();
        stage.validate().unwrap();
        let text = stage.to_string();
        let lines = text
            .lines()
            .filter(|line| line.starts_with(side) && line.contains("location"));
        lines
            .map(|line| line.split_once(": ").unwrap().1.to_owned())
            .collect()
    })
}

const PIXEL_WEIGHTS: &str = "%w: f32x2 = load_barycentric mode=perspective, place=pixel\n";

#[test]
fn leaves_are_named_and_placed_as_the_source_has_them() {
    let declarations = "struct $Light {\n color: f32x3\n basis: f32x2x2\n }
        var output @lights: array<$Light, 2> [location=1]";
    let interface = Interface::of(&shader("vertex", declarations, "")).unwrap();
    let leaves: Vec<_> = interface
        .outputs
        .iter()
        .map(|leaf| format!("{} {}", leaf.name, leaf.io))
        .collect();
    let expected = [
        "lights[0].color generic1",
        "lights[0].basis generic2|slots2",
        "lights[1].color generic4",
        "lights[1].basis generic5|slots2",
    ];
    assert_eq!(leaves, expected);
    let found = |io: &str| interface.find(Direction::Output, io.parse().unwrap());
    assert_eq!(found("generic6.y").unwrap().0.name, "lights[1].basis");
    assert!(found("generic6.z").is_none());
}

#[test]
fn usage_counts_words_in_every_slot_that_an_offset_reaches() {
    let code =
        "%i: u32 = load_input 0, io=attribute0.y\n store_output 1.0f64, %i, io=generic3.z|slots2";
    let usage = IoUsage::of(&shader("vertex", "", code)).unwrap();
    assert_eq!(usage.inputs[&Location::Attribute(0)].read, 0b0010);
    let outputs: Vec<_> = usage
        .outputs
        .iter()
        .map(|(&location, slot)| (location, slot.written, slot.is_indirect))
        .collect();
    assert_eq!(
        outputs,
        [3, 4].map(|slot| (Location::Generic(slot), 0b1100, true))
    );
}

#[test]
fn overlapping_accesses_share_a_variable_and_dead_declarations_go() {
    let stores =
        "store_output f32x2(1.0, 2.0), 0, io=generic0\n store_output 3.0, 0, io=generic0.w";
    let load = format!("{PIXEL_WEIGHTS} %a: f32x2 = load_interpolated_input %w, 0, io=generic0.y");
    let [outputs, inputs] = redeclared(
        shader("vertex", "var output @dead: f32x4 [location=5]", stores),
        shader("fragment", "var input @dead: f32x4 [location=5]", &load),
    );
    assert_eq!(
        outputs,
        ["f32x3 [location=0]", "f32 [location=0, component=3]"]
    );
    assert_eq!(inputs, ["f32x3 [location=0]"]);
}

#[test]
fn a_flat_location_has_one_type_and_is_decorated_on_both_sides() {
    let [outputs, inputs] = redeclared(
        shader(
            "vertex",
            "",
            "store_output 1.0, 0, io=generic0\n store_output 2, 0, io=generic0.y",
        ),
        shader(
            "fragment",
            "",
            "%a: f32 = load_input 0, io=generic0\n %b: u32 = load_input 0, io=generic0.y",
        ),
    );
    assert_eq!(
        outputs,
        [
            "u32 [location=0, flat]",
            "u32 [location=0, component=1, flat]"
        ]
    );
    assert_eq!(inputs, outputs);
}

#[test]
fn an_unread_sample_input_stays_and_the_producer_needs_no_new_capability() {
    let [outputs, inputs] = redeclared(
        shader("vertex", "var output @v: f32 [location=2]", ""),
        shader("fragment", "var input @v: f32 [location=2, sample]", ""),
    );
    assert_eq!(
        [outputs, inputs],
        [["f32 [location=2]"], ["f32 [location=2, sample]"]]
    );
}

#[test]
fn a_captured_array_keeps_its_place_when_it_is_read_indirectly() {
    let output =
        "var output @v: array<f32x2, 2> [location=1, offset=8, xfb_buffer=1, xfb_stride=32]";
    let load = "%i: u32 = load_system_value which=primitive_id
        %x: f32 = load_per_vertex_input 0, %i, io=generic1.y|slots2";
    let [outputs, inputs] = redeclared(
        shader("vertex", output, "store @v, null(array<f32x2, 2>)"),
        shader(
            "geometry",
            "var input @v: array<array<f32x2, 2>, 3> [location=1]",
            load,
        ),
    );
    assert_eq!(
        outputs,
        ["array<f32x2, 2> [location=1, offset=8, xfb_buffer=1, xfb_stride=32]"]
    );
    assert_eq!(inputs, ["array<array<f32x2, 2>, 3> [location=1]"]);
}

#[test]
fn a_matrix_that_is_read_whole_is_declared_whole() {
    let [outputs, inputs] = redeclared(
        shader(
            "vertex",
            "var output @m: f32x3x3 [location=0]\n var input @a: f32x3x3 [location=0]",
            "copy @m, @a",
        ),
        shader(
            "fragment",
            "var input @m: f32x3x3 [location=0]",
            "%m: f32x3x3 = load @m",
        ),
    );
    assert_eq!([outputs, inputs], [["f32x3x3 [location=0]"]; 2]);
}

#[test]
fn an_indexed_array_of_mixed_structs_is_split() {
    let pair = "struct $Pair {\n weight: f32\n id: u32 [flat]\n }\n";
    let load = "%i: u32 = load_system_value which=sample_id
        %pair: ptr<input, $Pair> = element @v, %i
        %both: $Pair = load %pair";
    let [_, inputs] = redeclared(
        shader(
            "vertex",
            &format!("{pair}var output @v: array<$Pair, 2> [location=0]"),
            "",
        ),
        shader(
            "fragment",
            &format!("{pair}var input @v: array<$Pair, 2> [location=0]"),
            load,
        ),
    );
    let expected = [
        "f32 [location=0]",
        "u32 [location=1, flat]",
        "f32 [location=2]",
        "u32 [location=3, flat]",
    ];
    assert_eq!(inputs, expected);
}
