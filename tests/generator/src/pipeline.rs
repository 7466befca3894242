//! Random graphics pipelines, whose varyings are dead, constant, copied, flat, packed or indexed.

use std::fmt::Write;

use fastrand::Rng;
use ir_builder::Builder;
use ir_core::intrinsics::{EmitVertex, EndPrimitive};
use ir_core::{AluOp, Mode, Scalar, Shader, Stage, Type, Value, Values};

use crate::program::Program;

/// One variable of an interface, as the text form declares it.
struct Varying {
    ty: String,
    attrs: String,
}

/// A vertex and a fragment shader, sometimes with tessellation or geometry between them.
pub fn pipeline(seed: u64) -> Vec<Shader> {
    let mut rng = Rng::with_seed(seed);
    let mut stages = vec![Stage::Vertex];
    stages.extend([Stage::TessControl, Stage::TessEval].into_iter().filter({
        let tessellates = rng.u32(0..4) == 0;
        move |_| tessellates
    }));
    stages.extend((rng.u32(0..4) == 0).then_some(Stage::Geometry));
    stages.push(Stage::Fragment);
    let attribute = |ty: &str, location| Varying {
        ty: ty.into(),
        attrs: format!("location={location}"),
    };
    let mut inputs = vec![
        attribute("f32x4", 1),
        attribute("f32x2", 2),
        attribute("u32", 3),
    ];
    let shaders = stages.into_iter().map(|stage| {
        let outputs = match stage {
            Stage::Fragment => {
                vec![
                    attribute("f32x4", 0),
                    attribute("f32x4", 1),
                    attribute("u32", 2),
                ]
            }
            _ => interface(&mut rng),
        };
        let shader = stage_shader(stage, &inputs, &outputs, rng.u64(..));
        inputs = outputs;
        shader
    });
    shaders.collect()
}

fn interface(rng: &mut Rng) -> Vec<Varying> {
    let (mut varyings, mut location) = (Vec::new(), 0);
    for _ in 0..rng.u32(2..7) {
        let scalar = rng.choice(["f32", "f32", "f32", "u32"]).unwrap();
        let mode = if scalar == "u32" {
            ", flat"
        } else {
            rng.choice(["", "", "", ", flat", ", no_perspective", ", centroid"])
                .unwrap()
        };
        let mut add = |ty: String, component: u32| {
            varyings.push(Varying {
                ty,
                attrs: format!("location={location}, component={component}{mode}"),
            })
        };
        let vector = |count| {
            if count == 1 {
                scalar.to_owned()
            } else {
                format!("{scalar}x{count}")
            }
        };
        let count = rng.u32(1..5);
        match rng.u32(0..6) {
            0 => {
                varyings.push(Varying {
                    ty: format!("array<{}, 2>", vector(count)),
                    attrs: format!("location={location}{mode}"),
                });
                location += 1;
            }
            1 if count < 4 => {
                add(vector(count), 0);
                add(vector(1), 3);
            }
            _ => add(vector(count), 0),
        }
        location += rng.u32(1..3);
    }
    varyings
}

/// The declarations of a stage, and an empty `main`.
fn frame(stage: Stage, inputs: &[Varying], outputs: &[Varying]) -> Shader {
    let (modes, capability) = match stage {
        Stage::TessControl => ("output_vertices(3)", 3),
        Stage::TessEval => ("triangles, spacing_equal, vertex_order_cw", 3),
        Stage::Geometry => (
            "triangles, invocations(1), output_triangle_strip, output_vertices(3)",
            2,
        ),
        Stage::Fragment => ("origin_upper_left", 1),
        _ => ("", 1),
    };
    let mut text = format!(
        "origin capabilities=({capability})\nshader {stage} [{modes}]\nfn @main() {{\n}}\n\
         struct $Push [block] {{\nscale: f32x4 [offset=0]\ncount: u32 [offset=16]\n}}\n\
         var push_constant @push: $Push\n"
    );
    let mut declare = |mode: &str, name: &str, ty: &str, attrs: &str, arrayed: bool| {
        let ty = if arrayed {
            format!("array<{ty}, 3>")
        } else {
            ty.to_owned()
        };
        writeln!(text, "var {mode} @{name}: {ty} [{attrs}]").unwrap();
    };
    let (from_many, to_many) = (
        !matches!(stage, Stage::Vertex | Stage::Fragment),
        stage == Stage::TessControl,
    );
    if stage != Stage::Fragment {
        declare(
            "input",
            "position_in",
            "f32x4",
            if from_many {
                "builtin=position"
            } else {
                "location=0"
            },
            from_many,
        );
        declare("output", "position", "f32x4", "builtin=position", to_many);
    }
    if stage == Stage::TessControl {
        declare("input", "invocation", "u32", "builtin=invocation_id", false);
        declare(
            "output",
            "outer",
            "array<f32, 4>",
            "builtin=tess_level_outer, patch",
            false,
        );
        declare(
            "output",
            "inner",
            "array<f32, 2>",
            "builtin=tess_level_inner, patch",
            false,
        );
    }
    if stage == Stage::TessEval {
        declare("input", "coord", "f32x3", "builtin=tess_coord", false);
    }
    for (at, input) in inputs.iter().enumerate() {
        declare(
            "input",
            &format!("in{at}"),
            &input.ty,
            &input.attrs,
            from_many,
        );
    }
    for (at, output) in outputs.iter().enumerate() {
        declare(
            "output",
            &format!("out{at}"),
            &output.ty,
            &output.attrs,
            to_many,
        );
    }
    ir_core::text::parse(&text, &[]).expect("the frame is valid")
}

fn stage_shader(stage: Stage, inputs: &[Varying], outputs: &[Varying], seed: u64) -> Shader {
    let mut shader = frame(stage, inputs, outputs);
    let (main, program) = (
        shader.entry_points[0].function,
        Program::new(&mut shader, seed),
    );
    let mut writer = StageWriter {
        program,
        stage,
        floats: Vec::new(),
        vertex: None,
    };
    let b = &mut Builder::at_start(&mut shader, main);
    match stage {
        Stage::Geometry if writer.program.rng.bool() => {
            let corners = b.imm_u32(3);
            b.for_each(corners, |b, corner| writer.vertex(b, Some(corner)));
        }
        Stage::Geometry => (0..3).for_each(|corner| {
            let corner = b.imm_u32(corner);
            writer.vertex(b, Some(corner));
        }),
        Stage::TessControl => {
            for (name, count) in [("outer", 3), ("inner", 1)] {
                for index in 0..count {
                    let (level, two) = (b.part(named(b, name), index), b.imm_f32(2.0));
                    b.store(level, two);
                }
            }
            let invocation = b.load(named(b, "invocation"));
            writer.vertex(b, Some(invocation));
        }
        _ => writer.vertex(b, None),
    }
    if stage == Stage::Geometry {
        b.effect(EndPrimitive { stream: 0 });
    }
    shader
}

fn named(shader: &Shader, name: &str) -> Value {
    let variable = shader
        .variables()
        .find(|&variable| shader.name(shader[variable].name) == name);
    shader[variable.expect("the frame declares it")].pointer()
}

struct StageWriter {
    program: Program,
    stage: Stage,
    /// Scalars and vectors that may be rounded, and so reach only float outputs.
    floats: Vec<Value>,
    vertex: Option<Value>,
}

impl StageWriter {
    /// Reads some inputs, computes, and writes every output of one vertex or fragment.
    fn vertex(&mut self, b: &mut Builder<'_>, vertex: Option<Value>) {
        self.vertex = vertex;
        let varyings = |b: &Builder<'_>, mode| -> Vec<Value> {
            let decls = b.variables().map(|variable| &b[variable]);
            let located =
                decls.filter(|decl| decl.mode() == mode && decl.attrs.builtin().is_none());
            located.map(|decl| decl.pointer()).collect()
        };
        let push = named(b, "push");
        let (scale, count) = (b.part(push, 0), b.part(push, 1));
        (self.floats, self.program.sources, self.program.values) =
            (vec![b.load(scale)], vec![count], Vec::new());
        for input in varyings(b, Mode::Input) {
            if !self.program.one_in(4) {
                let value = self.read(b, input);
                let scalars = b.components(value);
                if b.ty(value).is_float() {
                    self.floats.push(value)
                } else {
                    self.program.values.extend(&scalars)
                }
            }
        }
        let globals = self.program.pointers.len();
        self.program.budget = 8;
        self.program.statements(b, 2, 4);
        for output in varyings(b, Mode::Output) {
            let output = self.own(b, output);
            self.write(b, output);
        }
        self.program.pointers.truncate(globals);
        if self.stage != Stage::Fragment {
            let (position, output) = (
                self.read(b, named(b, "position_in")),
                self.own(b, named(b, "position")),
            );
            b.store(output, position);
        }
        if self.stage == Stage::Geometry {
            b.effect(EmitVertex { stream: 0 });
        }
    }

    fn own(&self, b: &mut Builder<'_>, output: Value) -> Value {
        self.vertex
            .filter(|_| self.stage == Stage::TessControl)
            .map_or(output, |vertex| b.element(output, vertex))
    }

    fn read(&mut self, b: &mut Builder<'_>, input: Value) -> Value {
        let index = if self.program.one_in(3) {
            self.program.index(b, 2)
        } else {
            b.imm_u32(self.program.rng.u32(0..2))
        };
        let load = |b: &mut Builder<'_>, vertex: Option<Value>| {
            let pointer = vertex.map_or(input, |vertex| b.element(input, vertex));
            let is_array = b.as_array(b.pointee(pointer).unwrap()).is_some();
            let pointer = if is_array {
                b.element(pointer, index)
            } else {
                pointer
            };
            b.load(pointer)
        };
        if self.stage != Stage::TessEval {
            return load(b, self.vertex);
        }
        let coord = b.load(named(b, "coord"));
        let corners: Values = (0..3).map(|corner| b.imm_u32(corner)).collect();
        let corners: Values = corners
            .iter()
            .map(|&corner| load(b, Some(corner)))
            .collect();
        if !b.ty(corners[0]).is_float() {
            return corners[1];
        }
        let weighted = (0..).zip(&corners).map(|(at, &corner)| {
            let weight = b.extract(coord, at);
            b.alu(
                if b.ty(corner).is_scalar() {
                    AluOp::FMul
                } else {
                    AluOp::Scale
                },
                &[corner, weight],
            )
        });
        let terms: Values = weighted.collect();
        let two = b.fadd(terms[0], terms[1]);
        b.fadd(two, terms[2])
    }

    fn write(&mut self, b: &mut Builder<'_>, output: Value) {
        let ty = b.pointee(output).unwrap();
        if b.as_array(ty).is_some() || (ty.is_vector() && self.program.one_in(6)) {
            for index in 0..b.part_count(ty).unwrap() {
                let part = b.part(output, index);
                self.write(b, part);
            }
            return;
        }
        let value = self.output_value(b, ty);
        b.store(output, value);
        if self.program.one_in(6) {
            let (condition, other) = (self.program.fresh(b, Type::BOOL), self.output_value(b, ty));
            b.if_then(condition, |b| _ = b.store(output, other));
        }
    }

    fn output_value(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        if ty.scalar() == Some(Scalar::U32) {
            let scalars: Values = (0..ty.components())
                .map(|_| self.program.value(b, Type::U32))
                .collect();
            return b.vector(&scalars);
        }
        let mut value = self.operand(b, ty);
        for _ in 0..self
            .program
            .rng
            .u32(0..if self.stage == Stage::Fragment { 5 } else { 3 })
        {
            let op = self
                .program
                .rng
                .choice([
                    AluOp::FAdd,
                    AluOp::FAdd,
                    AluOp::FMul,
                    AluOp::FSub,
                    AluOp::FMax,
                ])
                .unwrap();
            let other = self.operand(b, ty);
            value = b.alu(op, &[value, other]);
        }
        self.floats.push(value);
        value
    }

    fn operand(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let rng = &mut self.program.rng;
        let from = *rng.choice(&self.floats).unwrap();
        let (width, first) = (
            b.ty(from).components(),
            if rng.bool() { 0 } else { rng.u32(0..4) },
        );
        match rng.u32(0..5) {
            0 => b.imm_float(ty, f64::from(rng.u32(0..5)) / 4.0),
            _ => b.swizzle(
                from,
                (0..ty.components()).map(|lane| (first + lane) % width),
            ),
        }
    }
}
