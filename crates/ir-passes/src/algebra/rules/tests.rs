//! Checks every rule of the table, with the ALU that the executor runs, on edge values.

use ir_builder::eval::{Evaluator, Number, Operand, expand};
use ir_core::intrinsics::LoadParam;
use ir_core::{Name, Scalar};

use super::*;

/// The scalars of a value, with `None` for those that are undefined.
type Lanes = Vec<Option<Number>>;

const FLOATS: [f64; 12] = [
    0.5,
    -3.0,
    1.0,
    2.25,
    0.0,
    -0.0,
    -1.0,
    0.3,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    6e-8,
];
/// How many of `FLOATS`, from the first, an inexact rule has to get nearly right.
const ORDINARY_FLOATS: usize = 8;
/// How many sets of inputs each instance of a rule is run on.
const RUNS: usize = 24;

/// The values of a type that are most likely to break a rule.
fn edges(scalar: Scalar) -> Vec<u64> {
    let mask = scalar.mask();
    let top = 1 << (scalar.bits() - 1);
    match scalar {
        Scalar::Bool => vec![0, 1],
        _ if scalar.is_float() => FLOATS
            .iter()
            .map(|&value| scalar.float_bits(value))
            .collect(),
        _ => vec![
            0,
            1,
            2,
            3,
            7,
            31,
            100,
            top - 1,
            top,
            top + 1,
            mask - 1,
            mask,
        ],
    }
}

/// One instance of a rule's left side.
struct Instance {
    shader: Shader,
    float: Scalar,
    int: Scalar,
    names: [Option<Value>; NAMES],
    seed: usize,
}

impl Instance {
    /// A number below `count`, from Knuth's linear congruential generator.
    fn pick(&mut self, count: usize) -> usize {
        self.seed = self
            .seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 40) % count
    }

    /// Adds code of type `ty` that `pattern` matches, if it can have that type.
    fn build(&mut self, pattern: &Pattern, ty: Type, before: Inst) -> Option<Value> {
        match *pattern {
            Pattern::Number(number) => {
                Some(self.shader.splat_constant(ty, pattern::bits(ty, number)?))
            }
            Pattern::Any(name) | Pattern::Constant(name) if self.names[name].is_some() => {
                self.names[name]
            }
            Pattern::Constant(name) => {
                let edges = edges(ty.scalar()?);
                let bits = edges[self.pick(edges.len())];
                self.names[name] = Some(self.shader.splat_constant(ty, bits));
                self.names[name]
            }
            Pattern::Any(name) => {
                let (op, _) = self.shader.encode(LoadParam { index: name as u32 });
                self.names[name] = Some(self.shader.insert(before, op, ty, &[]).value());
                self.names[name]
            }
            Pattern::Op(op, operands) => {
                let mut srcs = Values::new();
                for (position, operand) in operands.iter().enumerate() {
                    let source_type = self.source_type(op, position, ty);
                    srcs.push(self.build(operand, source_type, before)?);
                }
                let inst = self.shader.insert(before, Op::Alu(op), ty, &srcs);
                self.shader.check_types(inst).is_ok().then(|| inst.value())
            }
        }
    }

    fn source_type(&self, op: AluOp, at: usize, result: Type) -> Type {
        match (op, at, op.signature()) {
            (AluOp::Select, 0, _) => result.with_scalar(Scalar::Bool),
            (AluOp::Scale, 1, _) => result.with_components(1),
            (AluOp::MatTimesVec, 0, _) | (AluOp::VecTimesMat, 1, _) => {
                Type::matrix(self.float, 2, 2)
            }
            (.., Signature::FloatTest) => result.with_scalar(self.float),
            (.., Signature::IntTest | Signature::IntToFloat) => result.with_scalar(self.int),
            (.., Signature::FloatReduce) => result.with_components(2),
            _ => result,
        }
    }
}

fn evaluate(shader: &Shader, value: Value, inputs: &[(Value, Lanes)]) -> Lanes {
    let ty = shader.ty(value);
    let srcs: Vec<Lanes> = shader
        .srcs(value)
        .map(|src| evaluate(shader, src, inputs))
        .collect();
    match shader.op(value) {
        Op::Alu(op) => {
            let operands: Vec<_> = shader
                .srcs(value)
                .zip(&srcs)
                .map(|(src, lanes)| Operand::new(shader.ty(src), lanes))
                .collect();
            expand(&mut Evaluator, op, &[ty], &operands).to_vec()
        }
        Op::Composite => srcs.concat(),
        Op::Const(_) => vec![
            ty.scalar()
                .zip(shader.const_bits(value))
                .map(|(scalar, bits)| Number::new(scalar, bits)),
        ],
        _ => {
            let (_, lanes) = inputs.iter().find(|(input, _)| *input == value).unwrap();
            lanes.clone()
        }
    }
}

/// Whether `rule` may turn the result `before` into `after`.
fn agrees(rule: &Rule, before: Number, after: Option<Number>) -> bool {
    let Some(after) = after else { return false };
    let a = before.float();
    let b = after.float();
    let tolerance = if before.scalar() == Scalar::F16 {
        1e-2
    } else {
        1e-5
    };
    let both_nan = before.scalar().is_float() && a.is_nan() && b.is_nan();
    let is_inexact = !rule.assumes_no.is_empty();
    let is_close = !a.is_finite() || (a - b).abs() <= tolerance * a.abs().max(1.0);
    before.bits() == after.bits() || both_nan || (is_inexact && is_close)
}

/// Builds `rule`'s left side with the type `ty`, applies the rule, and compares the two on edge
/// values. Returns whether the rule applied.
fn check(rule: &Rule, mut instance: Instance, ty: Type) -> bool {
    let main = instance.shader.add_function(Name::NONE);
    let Some(root) = instance.build(&rule.from, ty, instance.shader.body_end(main)) else {
        return false;
    };
    let mut after = instance.shader.clone();
    let strict = FloatRules::new(&after, true);
    let applies_strictly =
        try_rule(&mut after.clone(), root.inst(), rule, &strict, &|_, _| true).is_some();
    let loose = FloatRules::new(&after, false);
    let result = match try_rule(&mut after, root.inst(), rule, &loose, &|_, _| true) {
        Some(Rewrite::Value(value)) => value,
        Some(_) => root,
        None => return false,
    };
    assert_eq!(applies_strictly, rule.assumes_no.is_empty(), "{rule:?}");
    assert_eq!(
        (after.check_types(result), after.ty(result)),
        (Ok(()), ty),
        "{rule:?}"
    );
    let variables: Vec<_> = instance.names[..4].iter().flatten().copied().collect();
    for _ in 0..RUNS {
        let mut inputs = Vec::new();
        for &variable in &variables {
            let ty = after.ty(variable);
            let scalar = ty.scalar().unwrap();
            let count = ty.components() * ty.columns();
            let edges = edges(scalar);
            let choices = if rule.assumes_no.is_empty() {
                edges.len()
            } else {
                ORDINARY_FLOATS
            };
            let lane = |_| Some(Number::new(scalar, edges[instance.pick(choices)]));
            inputs.push((variable, (0..count).map(lane).collect()));
        }
        let expected = evaluate(&instance.shader, root, &inputs);
        let actual = evaluate(&after, result, &inputs);
        for (before, after) in expected.into_iter().zip(actual) {
            assert!(
                before.is_none_or(|before| agrees(rule, before, after)),
                "{rule:?}\n{inputs:?}\n{before:?} became {after:?}"
            );
        }
    }
    true
}

#[test]
fn every_rule_applies_and_keeps_its_promise() {
    for rule in AluOp::ALL.iter().flat_map(|&op| table::rules_for(op)) {
        let mut applied = 0;
        for (float, int) in [
            (Scalar::F32, Scalar::U32),
            (Scalar::F16, Scalar::I8),
            (Scalar::F64, Scalar::I64),
        ] {
            let shapes = [float, int, Scalar::Bool]
                .into_iter()
                .flat_map(|scalar| [Type::of(scalar), Type::vector(scalar, 2)]);
            for ty in shapes.chain([Type::matrix(float, 2, 2)]) {
                let instance = |seed| Instance {
                    shader: Shader::new(),
                    float,
                    int,
                    names: [None; NAMES],
                    seed,
                };
                applied += (0..8)
                    .filter(|&seed| check(rule, instance(seed), ty))
                    .count();
            }
        }
        assert!(applied > 0, "{rule:?} never applies");
    }
}
