//! The inputs and outputs of a random pipeline's stages.

use fastrand::Rng;
use ir_core::{Shader, Stage};

use super::CORNERS;

// SPIR-V's numbers for these capabilities.
const SHADER: u32 = 1;
const GEOMETRY: u32 = 2;
const TESSELLATION: u32 = 3;

/// One variable of an interface, as the text form declares it.
pub(super) struct Varying {
    ty: String,
    attrs: String,
}

impl Varying {
    /// Variables of these types, one to a location.
    pub(super) fn in_a_row(first_location: u32, types: &[&str]) -> Vec<Self> {
        let declare = |(ty, location): (&&str, u32)| Self {
            ty: ty.to_string(),
            attrs: format!("location={location}"),
        };
        types.iter().zip(first_location..).map(declare).collect()
    }
}

/// A few varyings, with gaps between their locations. Some are arrays, and some share a location.
pub(super) fn random_interface(rng: &mut Rng) -> Vec<Varying> {
    let mut varyings = Vec::new();
    let mut location = 0;
    for _ in 0..rng.u32(2..7) {
        let scalar = rng.choice(["f32", "f32", "f32", "u32"]).unwrap();
        let interpolation = match scalar {
            "u32" => ", flat",
            _ => rng
                .choice(["", "", "", ", flat", ", no_perspective", ", centroid"])
                .unwrap(),
        };
        let at_component = |ty: &str, component: u32| Varying {
            ty: ty.to_owned(),
            attrs: format!("location={location}, component={component}{interpolation}"),
        };
        let count = rng.u32(1..5);
        let ty = match count {
            1 => scalar.to_owned(),
            _ => format!("{scalar}x{count}"),
        };
        match rng.u32(0..6) {
            0 => {
                varyings.push(Varying {
                    ty: format!("array<{ty}, 2>"),
                    attrs: format!("location={location}{interpolation}"),
                });
                location += 1;
            }
            1 if count < 4 => varyings.extend([at_component(&ty, 0), at_component(scalar, 3)]),
            _ => varyings.push(at_component(&ty, 0)),
        }
        location += rng.u32(1..3);
    }
    varyings
}

/// A stage with these inputs and outputs, the built-ins that it needs, and an empty `main`.
pub(super) fn empty_stage(stage: Stage, inputs: &[Varying], outputs: &[Varying]) -> Shader {
    let capability = match stage {
        Stage::TessControl | Stage::TessEval => TESSELLATION,
        Stage::Geometry => GEOMETRY,
        _ => SHADER,
    };
    let modes = match stage {
        Stage::TessControl => format!("output_vertices({CORNERS})"),
        Stage::TessEval => "triangles, spacing_equal, vertex_order_cw".to_owned(),
        Stage::Geometry => {
            format!("triangles, invocations(1), output_triangle_strip, output_vertices({CORNERS})")
        }
        Stage::Fragment => "origin_upper_left".to_owned(),
        _ => String::new(),
    };
    let mut text = format!(
        "origin capabilities=({capability})
        shader {stage} [{modes}]
        fn @main() {{
        }}
        struct $Push [block] {{
          scale: f32x4 [offset=0]
          count: u32 [offset=16]
        }}
        var push_constant @push: $Push\n"
    );

    let per_corner = |ty: &str| format!("array<{ty}, {CORNERS}>");
    let input_type = |ty: &str| match stage {
        Stage::Vertex | Stage::Fragment => ty.to_owned(),
        _ => per_corner(ty),
    };
    let output_type = |ty: &str| match stage {
        Stage::TessControl => per_corner(ty),
        _ => ty.to_owned(),
    };
    if stage != Stage::Fragment {
        let source = if stage == Stage::Vertex {
            "location=0"
        } else {
            "builtin=position"
        };
        text += &format!(
            "var input @position_in: {} [{source}]\n",
            input_type("f32x4")
        );
        text += &format!(
            "var output @position: {} [builtin=position]\n",
            output_type("f32x4")
        );
    }
    if stage == Stage::TessControl {
        text += "var input @invocation: u32 [builtin=invocation_id]
            var output @outer: array<f32, 4> [builtin=tess_level_outer, patch]
            var output @inner: array<f32, 2> [builtin=tess_level_inner, patch]\n";
    }
    if stage == Stage::TessEval {
        text += "var input @coord: f32x3 [builtin=tess_coord]\n";
    }
    for (number, Varying { ty, attrs }) in inputs.iter().enumerate() {
        text += &format!("var input @in{number}: {} [{attrs}]\n", input_type(ty));
    }
    for (number, Varying { ty, attrs }) in outputs.iter().enumerate() {
        text += &format!("var output @out{number}: {} [{attrs}]\n", output_type(ty));
    }
    ir_core::text::parse(&text, &[]).expect("the frame is valid")
}
