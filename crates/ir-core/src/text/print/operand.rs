//! Printing: types, values and operations.

use super::{Printer, join, push_number};
use crate::intrinsic::{Indices, Opcode};
use crate::text::literal;
use crate::{
    Effects, Handle, ImageFormat, ImageType, Inst, Length, Op, Opaque, OpaqueOperand, Shader,
    Struct, Type, TypeKind, Value,
};

/// Whether a module-level value is spelt out at each use, and needs no declaration.
pub(super) fn is_inline(shader: &Shader, value: Value) -> bool {
    match shader.op(value) {
        Op::Composite => shader.ty(value).is_numeric(),
        op => matches!(
            op,
            Op::Const(_)
                | Op::Null
                | Op::Undef
                | Op::TypeRef
                | Op::FunctionRef(_)
                | Op::StringRef(_)
        ),
    }
}

fn image_arguments(image: ImageType) -> String {
    let traits = (!image.traits.is_empty()).then(|| format!("traits={}", image.traits));
    let format = (image.format != ImageFormat::UNKNOWN).then(|| format!("format={}", image.format));
    join(
        [image.dim.to_string(), image.texel.to_string()]
            .into_iter()
            .chain(traits)
            .chain(format),
    )
}

/// The operands after an operation's name.
struct Operands<'t> {
    text: &'t mut String,
    separator: &'static str,
}

impl Operands<'_> {
    /// Starts one more, and gives the text to add it to.
    fn next(&mut self) -> &mut String {
        let separator = std::mem::replace(&mut self.separator, ", ");
        self.text.push_str(separator);
        self.text
    }
}

impl Printer<'_> {
    pub(super) fn ty(&self, ty: Type) -> String {
        let stride = |stride: Option<u32>| {
            stride
                .map(|bytes| format!(", stride={bytes}"))
                .unwrap_or_default()
        };
        match self.shader.kind(ty) {
            TypeKind::Array(array) => {
                let length = match array.length {
                    Length::Fixed(count) => format!(", {count}"),
                    Length::Spec(count) => format!(", {}", self.value(count)),
                    Length::Runtime => String::new(),
                };
                format!(
                    "array<{}{length}{}>",
                    self.ty(array.element),
                    stride(array.stride)
                )
            }
            TypeKind::Struct(handle) => self.struct_symbol(handle),
            TypeKind::Pointer(to) => {
                format!(
                    "ptr<{}, {}{}>",
                    to.mode,
                    self.ty(to.pointee),
                    stride(to.stride)
                )
            }
            TypeKind::Image(image) => format!("image<{}>", image_arguments(image)),
            TypeKind::SampledImage(image) => format!("sampled_image<{}>", image_arguments(image)),
            TypeKind::Sampler => "sampler".to_owned(),
            TypeKind::Opaque(value) => format!("opaque<{}>", self.value(value)),
            _ => format!("{ty:?}"),
        }
    }

    /// A printer for messages has no symbols, and makes do with the struct's own name.
    fn struct_symbol(&self, handle: Struct) -> String {
        let symbol = &self.structs[handle];
        if !symbol.is_empty() {
            return symbol.clone();
        }
        match self.shader.name(self.shader[handle].name) {
            "" => format!("${}", handle.index()),
            name => format!("${}", name.escape_debug()),
        }
    }

    pub(super) fn push_ty(&self, text: &mut String, ty: Type) {
        match ty.scalar() {
            Some(scalar) if ty.is_scalar() => text.push_str(scalar.name()),
            _ => text.push_str(&self.ty(ty)),
        }
    }

    pub(super) fn push_value(&self, text: &mut String, value: Value) {
        let resolved = self.shader.resolve(value);
        if let Some(number) = self.numbers[resolved] {
            text.push('%');
            push_number(text, number);
        } else if self.globals[resolved].is_empty() {
            text.push_str(&self.spelt_out(value));
        } else {
            text.push_str(&self.globals[resolved]);
        }
    }

    pub(super) fn value(&self, value: Value) -> String {
        let mut text = String::new();
        self.push_value(&mut text, value);
        text
    }

    /// A value that has no symbol.
    fn spelt_out(&self, value: Value) -> String {
        let shader = self.shader;
        let ty = shader.ty(value);
        let value = shader.resolve(value);
        if let (Some(scalar), Some(bits)) = (ty.scalar(), shader.const_bits(value)) {
            return literal::print(scalar, bits);
        }
        // Invalid code is printed too, to find out what is wrong with it.
        if !shader.is_global(value) {
            return "%out_of_scope".to_owned();
        }
        match shader.op(value) {
            Op::Composite if ty.is_numeric() => {
                format!("{ty:?}({})", self.list(shader.srcs(value)))
            }
            Op::Null | Op::Undef | Op::TypeRef => {
                format!("{}({})", shader.op_name(value), self.ty(ty))
            }
            Op::FunctionRef(function) => self.functions[function].clone(),
            Op::StringRef(text) => format!("{:?}", shader.name(text)),
            _ => format!("@{}", shader.op_name(value).escape_debug()),
        }
    }

    pub(super) fn list(&self, values: impl Iterator<Item = Value>) -> String {
        join(values.map(|value| self.value(value)))
    }

    /// Adds what follows the `=` of an instruction that is not control flow.
    pub(super) fn push_operation(&self, text: &mut String, inst: Inst) {
        let shader = self.shader;
        let op = shader.op(inst);
        if let Op::Opaque(opaque) = op {
            let srcs = shader.srcs(inst).map(|src| self.value(src));
            return text.push_str(&self.opaque(opaque, srcs));
        }
        text.push_str(shader.op_name(inst));
        let mut operands = Operands {
            text,
            separator: " ",
        };
        match op {
            Op::Local(name) if name != crate::Name::NONE => {
                operands
                    .next()
                    .push_str(&format!("{:?}", shader.name(name)));
            }
            Op::Call(callee) => operands.next().push_str(&self.functions[callee]),
            Op::Intrinsic(opcode, indices) => {
                return self.push_intrinsic_operands(operands, inst, opcode, indices);
            }
            _ => {}
        }
        for src in shader.srcs(inst) {
            self.push_value(operands.next(), src);
        }
        match op {
            Op::Extract(part) | Op::Insert(part) | Op::Member(part) => {
                push_number(operands.next(), part);
            }
            Op::Shuffle(lanes) => {
                let lane = |index| {
                    lanes
                        .get(index)
                        .map_or("_".to_owned(), |pick| pick.to_string())
                };
                let lanes = join((0..shader.ty(inst).components()).map(lane));
                operands.next().extend(["(", &lanes, ")"]);
            }
            _ => {}
        }
    }

    fn push_intrinsic_operands(
        &self,
        mut operands: Operands<'_>,
        inst: Inst,
        opcode: Opcode,
        indices: Indices,
    ) {
        let shader = self.shader;
        let required_count = shader.intrinsic_info(opcode).srcs().len();
        let mut declared = shader.present_srcs(opcode, indices);
        for (position, src) in shader.srcs(inst).enumerate() {
            let text = operands.next();
            if let Some(optional) = declared.next().filter(|_| position >= required_count) {
                text.extend([optional.name(), "="]);
            }
            self.push_value(text, src);
        }
        for (key, spelling) in shader.spelled_indices(opcode, indices) {
            operands.next().extend([key, "=", &spelling]);
        }
    }

    fn opaque(&self, opaque: Opaque, mut srcs: impl Iterator<Item = String>) -> String {
        let shader = self.shader;
        let decl = &shader[opaque];
        let operands = join(decl.operands.iter().map(|operand| match *operand {
            OpaqueOperand::Src => srcs.next().unwrap_or_default(),
            OpaqueOperand::Word(word) => format!("#{word}"),
            OpaqueOperand::Text(text) => format!("text {:?}", shader.name(text)),
            OpaqueOperand::Note => "note".to_owned(),
        }));
        let mut text = format!(
            "opaque {:?} {} ({operands})",
            shader.name(decl.mnemonic),
            decl.number
        );
        if decl.set != crate::Name::NONE {
            text += &format!(", set={:?}", shader.name(decl.set));
        }
        if decl.effects != Effects::ANYTHING {
            let Effects {
                reads,
                writes,
                traits,
            } = decl.effects;
            text += &format!(", reads={reads}, writes={writes}, traits={traits}");
        }
        text
    }
}
