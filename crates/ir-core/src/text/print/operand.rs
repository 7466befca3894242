//! Printing: types, values and operations.

use super::{Printer, join};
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

    pub(super) fn value(&self, value: Value) -> String {
        let shader = self.shader;
        let ty = shader.ty(value);
        let value = shader.resolve(value);
        if let (Some(scalar), Some(bits)) = (ty.scalar(), shader.const_bits(value)) {
            return literal::print(scalar, bits);
        }
        if !self.values[value].is_empty() {
            return self.values[value].clone();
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

    /// What follows the `=` of an instruction that is not control flow.
    pub(super) fn operation(&self, inst: Inst) -> String {
        let shader = self.shader;
        let mut operands: Vec<_> = shader.srcs(inst).map(|src| self.value(src)).collect();
        match shader.op(inst) {
            Op::Opaque(opaque) => return self.opaque(opaque, operands),
            Op::Extract(part) | Op::Insert(part) | Op::Member(part) => {
                operands.push(part.to_string())
            }
            Op::Shuffle(lanes) => {
                let lane = |index| {
                    lanes
                        .get(index)
                        .map_or("_".to_owned(), |pick| pick.to_string())
                };
                operands.push(format!(
                    "({})",
                    join((0..shader.ty(inst).components()).map(lane))
                ));
            }
            Op::Local(name) if name != crate::Name::NONE => {
                operands.insert(0, format!("{:?}", shader.name(name)))
            }
            Op::Call(callee) => operands.insert(0, self.functions[callee].clone()),
            Op::Intrinsic(opcode, indices) => {
                let info = shader.intrinsic_info(opcode);
                let words = shader.words(indices);
                for (operand, src) in operands
                    .iter_mut()
                    .zip(shader.present_srcs(opcode, indices))
                    .skip(info.srcs().len())
                {
                    *operand = format!("{}={operand}", src.name());
                }
                operands.extend(info.spell(words).map(|(key, text)| format!("{key}={text}")));
            }
            _ => {}
        }
        format!("{} {}", shader.op_name(inst), operands.join(", "))
            .trim_end()
            .to_owned()
    }

    fn opaque(&self, opaque: Opaque, srcs: Vec<String>) -> String {
        let shader = self.shader;
        let mut srcs = srcs.into_iter();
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
