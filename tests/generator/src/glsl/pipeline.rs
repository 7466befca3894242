//! Random GLSL pipelines, whose varyings a linker will narrow, merge, pack and remove.

use fastrand::Rng;

use super::expression::{Kind, Type};
use super::{Source, Writer};

const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// A variable that both stages declare under one name, as GLSL ES 3.00 needs.
struct Varying {
    /// What comes before `in` or `out`.
    qualifiers: String,
    /// What comes after it.
    declaration: String,
    kind: Kind,
    /// An expression for each of its scalars.
    scalars: Vec<String>,
}

/// A vertex and a fragment shader.
pub fn pipeline(seed: u64) -> Vec<Source> {
    let mut rng = Rng::with_seed(seed);
    let varyings = interface(&mut rng);
    vec![
        vertex(rng.u64(..), &varyings),
        fragment(rng.u64(..), &varyings),
    ]
}

fn interface(rng: &mut Rng) -> Vec<Varying> {
    let mut varyings = Vec::new();
    let mut location = 0;
    for number in 0..rng.u32(2..7) {
        let kind = match rng.u32(0..6) {
            0 => Kind::Uint,
            1 => Kind::Int,
            _ => Kind::Float,
        };
        let ty = Type {
            kind,
            width: rng.usize(1..5),
        };
        let interpolation = match rng.u32(0..8) {
            _ if kind != Kind::Float => "flat",
            0 => "flat",
            1 => "centroid",
            _ => "",
        };
        let name = format!("varying{number}");
        let (declaration, elements) = if rng.u32(0..10) == 0 {
            (
                format!("{ty} {name}[2]"),
                vec![format!("{name}[0]"), format!("{name}[1]")],
            )
        } else {
            (format!("{ty} {name}"), vec![name])
        };
        let lanes = |element| {
            LANES[..ty.width]
                .iter()
                .map(move |lane| format!("{element}.{lane}"))
        };
        varyings.push(Varying {
            qualifiers: format!("layout(location = {location}) {interpolation}"),
            declaration,
            kind,
            scalars: elements.iter().flat_map(lanes).collect(),
        });
        location += elements.len() + rng.usize(0..2);
    }
    varyings
}

fn vertex(seed: u64, varyings: &[Varying]) -> Source {
    let mut writer = Writer::new(seed, false);
    writer.line("layout(location = 0) in vec4 position;");
    writer.line("layout(location = 1) in vec4 extra;");
    for varying in varyings {
        writer.line(&format!(
            "{} out {};",
            varying.qualifiers, varying.declaration
        ));
    }
    let function = writer.functions(2);
    writer.braces("void main()", "", |writer| {
        writer.line("gl_Position = position;");
        writer.line(&format!("uint hash = {function}(uint(extra.x > 0.0));"));
        for varying in varyings {
            let ty = Type {
                kind: varying.kind,
                width: 1,
            };
            for scalar in &varying.scalars {
                let lane = writer.pick(&LANES);
                let value = match writer.rng.u32(0..6) {
                    0 => writer.rng.u32(0..3).to_string(),
                    1 => format!("data.words[0].{lane} & 7u"),
                    2 if ty == Type::FLOAT => format!("extra.{lane}"),
                    3 | 4 if ty == Type::FLOAT => {
                        format!("extra.{lane} * position.{}", writer.pick(&LANES))
                    }
                    _ if ty == Type::FLOAT => format!("hash >> {} & 7u", writer.rng.u32(0..29)),
                    _ => format!("hash * {}u", writer.rng.u32(1..9)),
                };
                writer.line(&format!("{scalar} = {ty}({value});"));
            }
        }
    });
    Source {
        extension: "vert",
        text: writer.text,
    }
}

fn fragment(seed: u64, varyings: &[Varying]) -> Source {
    let mut writer = Writer::new(seed, false);
    writer.line("layout(set = 0, binding = 1) uniform texture2D image;");
    writer.line("layout(set = 0, binding = 2) uniform sampler filtering;");
    writer.line("layout(location = 0) out vec4 colour;");
    for varying in varyings {
        writer.line(&format!(
            "{} in {};",
            varying.qualifiers, varying.declaration
        ));
    }
    let function = writer.functions(2);
    writer.braces("void main()", "", |writer| {
        writer.line("vec4 sum = vec4(0.25);");
        writer.line("uint hash = 1u;");
        for varying in varyings {
            for scalar in &varying.scalars {
                let lane = writer.pick(&LANES);
                let statement = match (writer.rng.u32(0..4), varying.kind) {
                    (0, _) => continue,
                    (1, Kind::Float) => format!("sum.{lane} += sin({scalar});"),
                    (_, Kind::Float) => format!("sum.{lane} += {scalar} * 0.5;"),
                    _ => format!("hash = hash * 31u + uint({scalar} >> 3);"),
                };
                writer.line(&statement);
            }
        }
        if writer.rng.bool() {
            // The same image before a loop and in it, so that one load of it could serve both.
            let sample = "textureLod(sampler2D(image, filtering), sum.xy, 0.0)";
            writer.line(&format!("sum += {sample};"));
            writer.line(&format!(
                "for (uint n = 0u; n < (hash & 1u); n++) sum += {sample};"
            ));
        }
        writer.line(&format!(
            "colour = sum + float({function}(hash) % 61u) / 64.0;"
        ));
    });
    Source {
        extension: "frag",
        text: writer.text,
    }
}
