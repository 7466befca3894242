//! Does relaxed arithmetic in 16 bits, for targets that ignore `RelaxedPrecision`, such as Metal.
//!
//! ```text
//!                                             %x16: f16 = f2f %x
//! %y: f32 = fmul %x, %x [relaxed]      =>     %y16: f16 = fmul %x16, %x16
//! %z: f32 = fadd %y, 1.0 [relaxed]            %z16: f16 = fadd %y16, 1.0f16
//! store @out, %z                              store @out, (f2f %z16)
//! ```
//!
//! A relaxed operation may round its operands and its result to halves, so this is one of the
//! behaviours that the shader allowed. Memory, the interface and function signatures keep 32 bits,
//! and so do derivatives and texture operands, for which Vulkan has no other width.
//!
//! Each converted operation is replaced by a widening of its half, which the next one looks through.
//! A value is narrowed once, where it is defined, so that the half is in scope wherever the value is.

use hashbrown::HashMap;
use ir_builder::{Builder, Progress};
use ir_core::{
    Flags, Function, FunctionFlags, Inst, Label, Op, Qualifiers, Scalar, Shader, Signature, Table,
    Value, Values,
};

use super::relax::is_arithmetic;
use super::shared::{StructSet, is_f32, is_move, remove_unused, require_capability};

/// `Float16`, by its number in the Khronos registry.
const FLOAT16_CAPABILITY: u32 = 9;

/// Converts relaxed 32-bit float arithmetic to 16 bits, and then removes every mark of relaxed
/// precision. It works on values, so it finds little to join before locals have left memory.
///
/// An operation keeps 32 bits if an invariant output depends on it, or if a half would turn one of
/// its constants into zero or infinity.
#[tracing::instrument(level = "debug", skip_all)]
pub fn convert_relaxed_to_half(shader: &mut Shader) -> Progress {
    let mut converter = Converter::default();
    for function in shader.functions_to_edit() {
        converter.convert_function(shader, function);
    }
    let converted_any = !converter.conversions.is_empty();
    if converted_any {
        remove_unused(shader, &converter.conversions);
        require_capability(shader, FLOAT16_CAPABILITY);
        let storage_only = &mut shader.origin.storage_only;
        storage_only.retain(|&scalar| scalar != Scalar::F16);
    }
    let unmarked_any = converter.saw_marks | remove_declared_marks(shader);
    (converted_any || unmarked_any).into()
}

#[derive(Default)]
struct Converter {
    /// For a 32-bit value that only widens a half, that half.
    widened_from: Table<Value, Option<Value>>,
    /// For any other 32-bit value, its rounding to a half, once the current function has needed it.
    narrowed: HashMap<Value, Value>,
    /// For a label's parameter that has become a half, its widening.
    widened_params: Table<Value, Option<Value>>,
    /// For a loop's parameter, the start of the continue part, once the walk is there.
    continue_markers: Table<Value, Option<Inst>>,
    /// The instructions that change widths, each after its sources.
    conversions: Vec<Value>,
    saw_marks: bool,
}

impl Converter {
    fn convert_function(&mut self, shader: &mut Shader, function: Function) {
        self.narrowed = HashMap::new();
        let code: Vec<Inst> = shader.body(function).collect();
        // A jump may come before its label, and has to know the parameters' types.
        for &inst in &code {
            self.convert_params(shader, inst);
        }
        for &inst in &code {
            if let Op::Continue(label) = shader.op(inst) {
                self.enter_continue_part(shader, label);
            }
            for position in 0..shader.srcs(inst).len() {
                if let Some(wide) = self.widened_params[shader.src(inst, position)] {
                    shader.set_src(inst, position, wide);
                }
            }
            let is_relaxed = self.take_mark(shader, inst);
            if let Op::Jump(label) | Op::Loop(label) | Op::Case(label) = shader.op(inst) {
                for position in 0..shader.params(label).len() {
                    if self.widened_params[shader.params(label)[position]].is_some() {
                        let half = self.narrow(shader, function, shader.src(inst, position));
                        shader.set_src(inst, position, half);
                    }
                }
            } else if self.should_convert(shader, inst, is_relaxed) {
                self.convert_inst(shader, function, inst);
            }
        }
    }

    /// A loop's parameters are in scope in its continue part, but their conversions in the body are not.
    fn enter_continue_part(&mut self, shader: &mut Shader, label: Label) {
        let marker = shader.marker(label);
        for &param in &Values::from(shader.params(shader.head(label))) {
            self.narrowed.remove(&param);
            self.continue_markers[param] = Some(marker);
            if self.widened_params[param].is_some() {
                let wide = self.widen(&mut Builder::following(shader, marker), param);
                self.widened_params[param] = Some(wide);
            }
        }
    }

    /// Whether `inst` was marked as relaxed. It no longer is.
    fn take_mark(&mut self, shader: &mut Shader, inst: Inst) -> bool {
        let flags = shader.flags(inst);
        shader.set_flags(inst, flags.without(Flags::RELAXED));
        self.saw_marks |= flags.contains(Flags::RELAXED);
        flags.contains(Flags::RELAXED) && !flags.contains(Flags::INVARIANT)
    }

    /// Makes halves of the relaxed parameters of `marker`, if it is a marker.
    fn convert_params(&mut self, shader: &mut Shader, marker: Inst) {
        let Some(label) = shader.op(marker).label() else {
            return;
        };
        for &param in &Values::from(shader.params(label)) {
            let ty = shader.ty(param);
            if self.take_mark(shader, param.inst()) && is_f32(ty) {
                shader.set_type(param, ty.with_scalar(Scalar::F16));
                let wide = self.widen(&mut Builder::following(shader, marker), param);
                self.widened_params[param] = Some(wide);
            }
        }
    }

    fn should_convert(&self, shader: &Shader, inst: Inst, is_relaxed: bool) -> bool {
        let op = shader.op(inst);
        let gives_f32 = is_f32(shader.ty(inst));
        let computes = gives_f32 && matches!(op, Op::Alu(alu) if is_arithmetic(alu));
        let moves = gives_f32 && is_move(op);
        let compares = matches!(op, Op::Alu(alu) if alu.signature() == Signature::FloatTest);
        if !(computes || moves || compares) {
            return false;
        }
        if !shader.srcs(inst).all(|src| shader.ty(src).is_numeric()) {
            return false;
        }

        let floats = || shader.srcs(inst).filter(|&src| is_f32(shader.ty(src)));
        let is_half = |src: Value| self.widened_from[src].is_some();
        // Where nothing is computed, it would only add conversions to start using halves.
        if !computes && !floats().any(is_half) {
            return false;
        }
        if is_relaxed {
            return floats().all(|src| !has_constant(shader, src, is_out_of_range));
        }
        // Without leave to round, only what gives the same result is converted.
        let is_exact = |src| shader.is_constant(src) && !has_constant(shader, src, is_rounded);
        !computes && floats().all(|src| is_half(src) || is_exact(src))
    }

    fn convert_inst(&mut self, shader: &mut Shader, function: Function, inst: Inst) {
        let mut srcs: Values = shader.srcs(inst).collect();
        for src in srcs.iter_mut() {
            if is_f32(shader.ty(*src)) {
                *src = self.narrow(shader, function, *src);
            }
        }
        let ty = shader.ty(inst);
        if !is_f32(ty) {
            // It is a comparison, whose result does not change.
            return shader.set_srcs(inst, &srcs);
        }
        let op = shader.op(inst);
        let mut b = Builder::replacing(shader, inst);
        let half = b.push(op, ty.with_scalar(Scalar::F16), &srcs).value();
        b.use_flags(Flags::NONE);
        let wide = self.widen(&mut b, half);
        shader.replace(inst.value(), wide);
    }

    fn widen(&mut self, b: &mut Builder<'_>, half: Value) -> Value {
        let wide = self.change_width(b, half, Scalar::F32);
        self.widened_from[wide] = Some(half);
        wide
    }

    /// The 32-bit `value` as a half.
    fn narrow(&mut self, shader: &mut Shader, function: Function, value: Value) -> Value {
        let known = self.widened_from[value].or_else(|| self.narrowed.get(&value).copied());
        if let Some(half) = known {
            return half;
        }
        let definition = match shader.op(value) {
            _ if shader.is_global(value) => shader.body_start(function),
            Op::Param(label) => self.continue_markers[value].unwrap_or(shader.marker(label)),
            _ => value.inst(),
        };
        let mut b = Builder::following(shader, definition);
        let half = self.change_width(&mut b, value, Scalar::F16);
        self.narrowed.insert(value, half);
        half
    }

    /// SPIR-V cannot convert a whole matrix, so that goes a column at a time.
    fn change_width(&mut self, b: &mut Builder<'_>, value: Value, to: Scalar) -> Value {
        let ty = b.ty(value);
        let converted = if ty.is_matrix() {
            let mut columns = Values::new();
            for index in 0..ty.columns() {
                let column = b.extract(value, index);
                self.conversions.push(column);
                columns.push(self.change_width(b, column, to));
            }
            b.construct(ty.with_scalar(to), &columns)
        } else {
            b.convert(value, to)
        };
        self.conversions.push(converted);
        converted
    }
}

/// Whether `value` is a constant with a component for which `test` holds.
fn has_constant(shader: &Shader, value: Value, test: fn(f64) -> bool) -> bool {
    match shader.const_bits(value) {
        Some(bits) => test(Scalar::F32.float_value(bits)),
        None if shader.op(value) == Op::Composite => {
            let mut parts = shader.srcs(value);
            parts.any(|part| has_constant(shader, part, test))
        }
        None => false,
    }
}

fn nearest_half(number: f64) -> f64 {
    Scalar::F16.float_value(Scalar::F16.float_bits(number))
}

fn is_rounded(number: f64) -> bool {
    nearest_half(number) != number
}

/// Whether a half makes zero or infinity of a number that is neither. Subnormal halves count as
/// zero, since a device may flush them.
fn is_out_of_range(number: f64) -> bool {
    const SMALLEST_NORMAL_HALF: f64 = 1.0 / 16384.0;
    let half = nearest_half(number);
    let is_lost = half.is_infinite() || half.abs() < SMALLEST_NORMAL_HALF;
    is_lost && number.is_finite() && number != 0.0
}

/// Removes the marks of relaxed precision from declarations. Returns whether there were any.
fn remove_declared_marks(shader: &mut Shader) -> bool {
    let mut found_any = false;
    let mut unmark = |qualifiers: &mut Qualifiers| {
        found_any |= qualifiers.contains(Qualifiers::RELAXED);
        *qualifiers = qualifiers.without(Qualifiers::RELAXED);
    };
    for variable in shader.variables().collect::<Vec<_>>() {
        unmark(&mut shader[variable].attrs.qualifiers);
    }
    for spec in shader.specs().collect::<Vec<_>>() {
        unmark(&mut shader[spec].attrs.qualifiers);
    }
    let mut in_use = StructSet::default();
    for inst in shader.globals().map(Value::inst).chain(shader.all_insts()) {
        in_use.add_within(shader, shader.ty(inst));
    }
    for structure in in_use.structs {
        for member in &mut shader[structure].members {
            unmark(&mut member.attrs.qualifiers);
        }
    }
    let mut has_relaxed_result = false;
    for function in shader.functions_to_edit() {
        let decl = &mut shader[function];
        has_relaxed_result |= decl.flags.contains(FunctionFlags::RELAXED);
        decl.flags = decl.flags.without(FunctionFlags::RELAXED);
        for param in &mut decl.params {
            unmark(&mut param.qualifiers);
        }
    }
    found_any || has_relaxed_result
}
