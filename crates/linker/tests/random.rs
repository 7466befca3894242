//! Random pipelines of small, mostly affine expressions, so that code often moves between stages.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use ir_core::Shader;
use ir_exec::{Pipeline, Verdict, compare};
use ir_passes::io::Interface;
use ir_passes::opt::Tuning;
use linker::{LinkOptions, link_shared, link_to_variables};

const SEEDS: u64 = 80;

const UNIFORMS: &str = "
struct $Data [block] {
  tint: f32x4 [offset=0]
  turn: f32x4x4 [offset=16, matrix_stride=16, column_major]
}
var ubo @data: $Data ";

/// A variable of an interface.
#[derive(Clone)]
struct Varying {
    components: u32,
    attrs: String,
}

fn vector_type(count: u32) -> String {
    if count == 1 {
        "f32".into()
    } else {
        format!("f32x{count}")
    }
}

/// A function body, and the `f32x4` values that it has so far.
struct Body<'a> {
    rng: &'a mut Rng,
    text: String,
    values: Vec<String>,
}

impl Body<'_> {
    /// Adds an instruction, and returns the name of its result.
    fn define(&mut self, ty: &str, operation: String) -> String {
        let name = format!("%v{}", self.text.len());
        writeln!(self.text, "{name}: {ty} = {operation}").unwrap();
        name
    }

    /// One of the values so far.
    fn pick(&mut self) -> String {
        self.rng.choice(&self.values).unwrap().clone()
    }

    /// A constant or a uniform: something that is the same at every vertex.
    fn factor(&mut self) -> String {
        if self.rng.u32(0..3) != 0 {
            return self
                .rng
                .choice(["f32x4(0.5, 2.0, -1.0, 4.0)", "f32x4(1.0, 3.0, 0.25, 2.0)"])
                .unwrap()
                .into();
        }
        let pointer = self.define("ptr<ubo, f32x4>", "member @data, 0".into());
        self.define("f32x4", format!("load {pointer}"))
    }

    fn matrix(&mut self) -> String {
        if self.rng.bool() {
            let columns = [(); 4].map(|()| self.pick()).join(", ");
            let matrix = self.define("f32x4x4", format!("construct {columns}"));
            return if self.rng.bool() {
                matrix
            } else {
                self.define("f32x4x4", format!("transpose {matrix}"))
            };
        }
        let pointer = self.define("ptr<ubo, f32x4x4>", "member @data, 1".into());
        self.define("f32x4x4", format!("load {pointer}"))
    }

    /// A list of `count` random numbers below `below`.
    fn lanes(&mut self, count: u32, below: u32) -> String {
        (0..count)
            .map(|_| self.rng.u32(0..below).to_string())
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Adds a random operation.
    fn compute(&mut self) {
        let a = self.pick();
        let b = self.pick();
        let operation = match self.rng.u32(0..13) {
            0 => format!("fneg {a}"),
            1 | 2 => format!("fadd {a}, {b}"),
            3 => format!("fsub {}, {a}", self.factor()),
            4 => format!("fmul {a}, {}", self.factor()),
            5 => format!("fmul {a}, {b}"),
            6 => format!("fmax {a}, {b}"),
            7 => format!("shuffle {a}, {b}, ({})", self.lanes(4, 8)),
            8 => format!("shuffle {a}, {}, ({})", self.factor(), self.lanes(4, 8)),
            9 => format!("mat_times_vec {}, {a}", self.matrix()),
            10 => format!("vec_times_mat {a}, {}", self.matrix()),
            11 => {
                let product = format!("mat_times_mat {}, {}", self.matrix(), self.matrix());
                format!(
                    "extract {}, {}",
                    self.define("f32x4x4", product),
                    self.lanes(1, 4)
                )
            }
            _ => {
                let factor = self.factor();
                format!(
                    "insert {b}, {}, 1",
                    self.define("f32", format!("dot {a}, {factor}"))
                )
            }
        };
        let value = self.define("f32x4", operation);
        self.values.push(value);
    }

    /// Loads an input of `count` components, and widens it to four.
    fn read(&mut self, pointer: &str, count: u32) {
        let value = self.define(&vector_type(count), format!("load {pointer}"));
        let widened = match count {
            1 => format!("construct {value}, {value}, 1.0, {value}"),
            _ => format!(
                "shuffle {value}, {value}, (0, 1, {}, {})",
                2 % count,
                3 % count
            ),
        };
        let widened = self.define("f32x4", widened);
        self.values.push(widened);
    }

    /// Stores `count` components of some value to the output at `position`.
    fn write(&mut self, position: usize, count: u32) {
        let value = if self.rng.u32(0..8) == 0 {
            self.factor()
        } else {
            self.pick()
        };
        let part = match count {
            1 => format!("extract {value}, {}", self.lanes(1, 4)),
            _ => format!("shuffle {value}, {value}, ({})", self.lanes(count, 4)),
        };
        let part = self.define(&vector_type(count), part);
        writeln!(self.text, "store @out{position}, {part}").unwrap();
    }
}

fn stage(rng: &mut Rng, kind: &str, inputs: &[Varying], outputs: &[Varying]) -> Shader {
    let is_geometry = kind.starts_with("geometry");
    let mut head = format!(
        "shader {kind}{UNIFORMS}[set=0, binding={}]\n",
        rng.u32(0..2)
    );
    for (position, Varying { components, attrs }) in inputs.iter().enumerate() {
        let ty = if is_geometry {
            format!("array<{}, 3>", vector_type(*components))
        } else {
            vector_type(*components)
        };
        writeln!(head, "var input @in{position}: {ty} [{attrs}]").unwrap();
    }
    for (position, Varying { components, attrs }) in outputs.iter().enumerate() {
        writeln!(
            head,
            "var output @out{position}: {} [{attrs}]",
            vector_type(*components)
        )
        .unwrap();
    }
    let mut body = Body {
        rng: &mut rng.fork(),
        text: String::new(),
        values: Vec::new(),
    };
    let repeated_seed = rng.u64(..);
    let vertices = if is_geometry { 3 } else { 1 };
    for vertex in 0..vertices {
        // Some vertices of a geometry shader are computed by the same code.
        if rng.bool() {
            body.rng.seed(repeated_seed);
            body.values.clear();
        }
        for (position, input) in inputs.iter().enumerate() {
            let count = input.components;
            let mut pointer = format!("@in{position}");
            if is_geometry {
                let ty = format!("ptr<input, {}>", vector_type(count));
                pointer = body.define(&ty, format!("element {pointer}, {vertex}"));
            }
            body.read(&pointer, count);
        }
        for _ in 0..body.rng.u32(1..7) {
            body.compute();
        }
        // The outputs come from the later values, so that most of the code is live.
        body.values.drain(..body.rng.usize(0..body.values.len()));
        for (position, output) in outputs.iter().enumerate() {
            body.write(position, output.components);
        }
        if is_geometry {
            body.text += "emit_vertex\n";
        }
    }
    ir_core::text::parse(&format!("{head}fn @main() {{\n{}}}", body.text), &[]).unwrap()
}

/// The stages before the rasteriser, and then this many fragment shaders for them.
fn pipeline(rng: &mut Rng, fragments: usize) -> Vec<Shader> {
    let mut interface = |count, modes: &[&str]| -> Vec<Varying> {
        let usual = *rng.choice(modes).unwrap();
        let varying = |location| {
            let mode = if rng.u32(0..4) == 0 {
                rng.choice(modes).unwrap()
            } else {
                usual
            };
            Varying {
                components: rng.u32(1..5),
                attrs: format!("location={location}{mode}"),
            }
        };
        (0..count).map(varying).collect()
    };
    let attributes = interface(3, &[""]);
    let middle = interface(3, &[""]);
    let colors = interface(3, &[""]);
    let last = interface(5, &["", "", ", flat", ", no_perspective"]);
    let mut stages = match rng.u32(0..3) {
        0 => vec![
            stage(rng, "vertex", &attributes, &middle),
            stage(
                rng,
                "geometry [triangles, output_triangle_strip, output_vertices(3)]",
                &middle,
                &last,
            ),
        ],
        _ => vec![stage(rng, "vertex", &attributes, &last)],
    };
    for number in 0..fragments {
        let mut inputs = last.clone();
        if number > 0 {
            // The others declare fewer varyings, and may interpolate one in another way.
            inputs.remove(rng.usize(..inputs.len()));
            if rng.u32(0..3) == 0 {
                inputs[0].attrs = inputs[0].attrs.split(',').next().unwrap().to_owned() + ", flat";
            }
        }
        stages.push(stage(rng, "fragment", &inputs, &colors));
    }
    stages
}

/// Each input is a whole location, and has the name and the type of its output.
fn assert_plain_interface(producer: &Shader, consumer: &Shader) {
    let outputs = Interface::of(producer).unwrap().outputs;
    let inputs = Interface::of(consumer).unwrap().inputs;
    for leaf in outputs.iter().chain(&inputs) {
        assert!(
            leaf.io.component == 0 && leaf.ty.is_scalar_or_vector(),
            "{leaf:?}"
        );
        assert!(!leaf.name.is_empty(), "{leaf:?}");
    }
    for input in &inputs {
        let output = outputs
            .iter()
            .find(|output| output.io.location == input.io.location)
            .unwrap();
        assert_eq!((&output.name, output.ty), (&input.name, input.ty));
    }
}

#[test]
fn linking_keeps_behaviour_and_takes_no_more_room() {
    let mut fates = BTreeSet::new();
    for seed in 0..SEEDS {
        let original = pipeline(&mut Rng::with_seed(seed), 1);
        let mut options = LinkOptions::default();
        options.exact = seed % 4 == 0;
        options.move_uniforms = seed % 3 == 0;
        // Half of the pipelines are not tuned.
        options.optimizer.tuning = Tuning::ALL
            .get(seed as usize % (2 * Tuning::ALL.len()))
            .copied();
        options.keep_locations = seed % 7 == 0;
        let mut settings = ir_exec::Options::default();
        settings.exact = options.exact;
        settings.seeds = 2;
        let mut linked = original.clone();
        let report = link_to_variables(&mut linked, &options, &mut ()).unwrap();
        for shader in &linked {
            shader.validate().unwrap();
        }
        linker::check(&linked).unwrap();
        for pair in linked.windows(2) {
            assert_plain_interface(&pair[0], &pair[1]);
        }
        let verdict = compare(
            &Pipeline::new(&original),
            &Pipeline::new(&linked),
            &settings,
        );
        assert!(
            matches!(verdict, Verdict::Same { .. }),
            "seed {seed}: {verdict:?}\n{report}"
        );
        for interface in &report.interfaces {
            assert!(
                interface.slots.after <= interface.slots.before,
                "seed {seed}\n{report}"
            );
            fates.extend(
                interface
                    .varyings
                    .iter()
                    .map(|varying| format!("{:?}", varying.fate)),
            );
        }
    }
    for fate in [
        "Constant",
        "Uniform",
        "Duplicate",
        "Flattened",
        "MovedBack",
        "MovedForward",
    ] {
        assert!(
            fates.contains(fate),
            "no pipeline has a varying that is {fate}"
        );
    }
}

#[test]
fn shared_stages_work_with_each_fragment_shader() {
    let mut fates = BTreeSet::new();
    for seed in 0..SEEDS {
        let count = [0, 2, 3][seed as usize % 3];
        let original = pipeline(&mut Rng::with_seed(seed), count);
        let shared = original.len() - count;
        let mut options = LinkOptions::default();
        options.move_uniforms = seed % 4 == 0;
        options.keep_locations = seed % 7 == 0;
        let mut linked = original.clone();
        let report = link_shared(&mut linked, &options, &mut ()).unwrap();
        linker::check_shared(&linked).unwrap();
        assert_eq!(report.interfaces.len(), shared - 1 + count.max(1));
        if count == 0 {
            assert_eq!(report.slots().after, 0, "seed {seed}\n{report}");
        }

        let mut settings = ir_exec::Options::default();
        settings.seeds = 2;
        for shader in &linked {
            shader.validate().unwrap();
        }
        for (old, new) in original[shared..].iter().zip(&linked[shared..]) {
            assert_plain_interface(&linked[shared - 1], new);
            let before = Pipeline::new(original[..shared].iter().chain([old]));
            let after = Pipeline::new(linked[..shared].iter().chain([new]));
            let verdict = compare(&before, &after, &settings);
            let is_same = matches!(verdict, Verdict::Same { .. });
            assert!(is_same, "seed {seed}: {verdict:?}\n{report}");
        }
        for interface in &report.interfaces {
            assert!(
                interface.slots.after <= interface.slots.before,
                "seed {seed}\n{report}"
            );
            let varyings = interface.varyings.iter();
            fates.extend(varyings.map(|varying| format!("{:?}", varying.fate)));
        }
    }
    for fate in [
        "Unread",
        "Constant",
        "Uniform",
        "Flattened",
        "Pinned(Disputed)",
    ] {
        assert!(fates.contains(fate), "no varying is {fate}");
    }
}
