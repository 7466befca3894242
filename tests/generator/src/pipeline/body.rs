//! The code of one stage of a random pipeline.

use ir_builder::Builder;
use ir_core::intrinsics::{EmitVertex, EndPrimitive};
use ir_core::{AluOp, Mode, Scalar, Shader, Stage, Type, Value, Values};

use super::CORNERS;
use crate::program::{Program, global};

const STATEMENTS_FOR_A_VERTEX: u32 = 8;

/// Writes the body of `main`, in a shader that has its declarations.
pub(super) fn fill_main(shader: &mut Shader, stage: Stage, seed: u64) {
    let main = shader.entry_points[0].function;
    let mut writer = StageWriter {
        program: Program::new(shader, seed),
        stage,
        floats: Vec::new(),
        vertex: None,
    };
    let b = &mut Builder::at_start(shader, main);
    match stage {
        Stage::Geometry => {
            if writer.program.rng.bool() {
                let corners = b.imm_u32(CORNERS);
                b.for_each(corners, |b, corner| writer.vertex(b, Some(corner)));
            } else {
                for corner in 0..CORNERS {
                    let corner = b.imm_u32(corner);
                    writer.vertex(b, Some(corner));
                }
            }
            b.effect(EndPrimitive { stream: 0 });
        }
        Stage::TessControl => {
            // The levels that a triangle has.
            for (name, count) in [("outer", 3), ("inner", 1)] {
                for index in 0..count {
                    let level = b.part(global(b, name), index);
                    let two = b.imm_f32(2.0);
                    b.store(level, two);
                }
            }
            let invocation = b.load(global(b, "invocation"));
            writer.vertex(b, Some(invocation));
        }
        _ => writer.vertex(b, None),
    }
}

/// Pointers to the inputs, or the outputs, that are not built-ins.
fn located_variables(shader: &Shader, mode: Mode) -> Vec<Value> {
    shader
        .variables()
        .map(|variable| &shader[variable])
        .filter(|decl| decl.mode() == mode && decl.attrs.builtin().is_none())
        .map(|decl| decl.pointer())
        .collect()
}

struct StageWriter {
    program: Program,
    stage: Stage,
    /// Floats that interpolation may have rounded. They reach only float outputs, never a branch.
    floats: Vec<Value>,
    /// Which vertex of its input a control or geometry shader is working on.
    vertex: Option<Value>,
}

impl StageWriter {
    /// Reads some inputs, computes, and writes every output of one vertex or fragment.
    fn vertex(&mut self, b: &mut Builder<'_>, vertex: Option<Value>) {
        self.vertex = vertex;
        let push = global(b, "push");
        let scale = b.part(push, 0);
        let count = b.part(push, 1);
        self.floats = vec![b.load(scale)];
        self.program.sources = vec![count];
        self.program.values.clear();
        for input in located_variables(b, Mode::Input) {
            // Some inputs stay unread, which makes their varyings dead.
            if self.program.one_in(4) {
                continue;
            }
            let value = self.read(b, input);
            let scalars = b.components(value);
            if b.ty(value).is_float() {
                self.floats.push(value);
            } else {
                self.program.values.extend(&scalars);
            }
        }

        let global_count = self.program.pointers.len();
        self.program.budget = STATEMENTS_FOR_A_VERTEX;
        self.program.statements(b, 2, 4);
        for output in located_variables(b, Mode::Output) {
            let output = self.own_part(b, output);
            self.write(b, output);
        }
        self.program.pointers.truncate(global_count);

        if self.stage != Stage::Fragment {
            let position = self.read(b, global(b, "position_in"));
            let output = self.own_part(b, global(b, "position"));
            b.store(output, position);
        }
        if self.stage == Stage::Geometry {
            b.effect(EmitVertex { stream: 0 });
        }
    }

    /// The part of an output that this invocation writes: in a control shader, its own vertex.
    fn own_part(&self, b: &mut Builder<'_>, output: Value) -> Value {
        match self.vertex {
            Some(vertex) if self.stage == Stage::TessControl => b.element(output, vertex),
            _ => output,
        }
    }

    /// The value of an input, or of one element if it is an array. An evaluation shader interpolates it.
    fn read(&mut self, b: &mut Builder<'_>, input: Value) -> Value {
        let index = if self.program.one_in(3) {
            self.program.index(b, 2)
        } else {
            b.imm_u32(self.program.rng.u32(0..2))
        };
        let load = |b: &mut Builder<'_>, vertex: Option<Value>| {
            let mut pointer = vertex.map_or(input, |vertex| b.element(input, vertex));
            if b.as_array(b.pointee(pointer).unwrap()).is_some() {
                pointer = b.element(pointer, index);
            }
            b.load(pointer)
        };
        if self.stage != Stage::TessEval {
            return load(b, self.vertex);
        }

        let weights = b.load(global(b, "coord"));
        let corners: Values = (0..CORNERS).map(|corner| b.imm_u32(corner)).collect();
        let values: Values = corners
            .iter()
            .map(|&corner| load(b, Some(corner)))
            .collect();
        let ty = b.ty(values[0]);
        if !ty.is_float() {
            return values[1];
        }
        let multiply = if ty.is_scalar() {
            AluOp::FMul
        } else {
            AluOp::Scale
        };
        let mut terms = Values::new();
        for (corner, &value) in (0..).zip(&values) {
            let weight = b.extract(weights, corner);
            terms.push(b.alu(multiply, &[value, weight]));
        }
        let first_two = b.fadd(terms[0], terms[1]);
        b.fadd(first_two, terms[2])
    }

    /// Writes all of an output: sometimes in parts, and sometimes again under a condition.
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
            let condition = self.program.fresh(b, Type::BOOL);
            let other = self.output_value(b, ty);
            b.if_then(condition, |b| _ = b.store(output, other));
        }
    }

    fn output_value(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        use AluOp::{FAdd, FMax, FMul, FSub};
        if ty.scalar() == Some(Scalar::U32) {
            let scalars: Values = (0..ty.components())
                .map(|_| self.program.value(b, Type::U32))
                .collect();
            return b.vector(&scalars);
        }
        let mut value = self.float_operand(b, ty);
        let step_limit = if self.stage == Stage::Fragment { 5 } else { 3 };
        for _ in 0..self.program.rng.u32(0..step_limit) {
            let op = self
                .program
                .rng
                .choice([FAdd, FAdd, FMul, FSub, FMax])
                .unwrap();
            let other = self.float_operand(b, ty);
            value = b.alu(op, &[value, other]);
        }
        self.floats.push(value);
        value
    }

    /// A constant, or a run of lanes from one of [`Self::floats`].
    fn float_operand(&mut self, b: &mut Builder<'_>, ty: Type) -> Value {
        let rng = &mut self.program.rng;
        let source = *rng.choice(&self.floats).unwrap();
        let width = b.ty(source).components();
        let first = if rng.bool() { 0 } else { rng.u32(0..4) };
        if rng.u32(0..5) == 0 {
            return b.imm_float(ty, f64::from(rng.u32(0..5)) / 4.0);
        }
        b.swizzle(
            source,
            (0..ty.components()).map(|lane| (first + lane) % width),
        )
    }
}
