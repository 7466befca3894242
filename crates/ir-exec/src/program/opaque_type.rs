//! The types that the IR keeps as SPIR-V declared them, and that hold data which the executor knows.

use ir_core::{Inst, Mode, Op, OpaqueOperand, Scalar, Shader, Type, TypeKind, Value};

use crate::state::small_float::SmallFloat;

#[derive(Clone, Copy, Debug)]
pub(crate) enum OpaqueType {
    Float(SmallFloat),
    /// A vector of small floats, or one with more than four components.
    Vector {
        component: Type,
        count: Count,
    },
    UntypedPointer(Mode),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Fixed(u32),
    Constant(Value),
}

impl OpaqueType {
    #[inline]
    pub(crate) fn of(shader: &Shader, ty: Type) -> Option<Self> {
        let TypeKind::Opaque(declaration) = shader.kind(ty) else {
            return None;
        };
        let inst = shader.resolve(declaration).inst();
        let srcs: Vec<Value> = shader.srcs(inst).collect();
        let vector = |component: Value, count| Self::Vector {
            component: shader.ty(component),
            count,
        };
        Some(
            match (
                mnemonic(shader, inst)?,
                &srcs[..],
                &literals(shader, inst)[..],
            ) {
                ("TypeFloat", [], &[_, encoding]) => {
                    Self::Float(SmallFloat::of_encoding(encoding)?)
                }
                ("TypeVector", &[component], &[count]) => vector(component, Count::Fixed(count)),
                ("TypeVectorIdEXT" | "TypeCooperativeVectorNV", &[component, count], []) => {
                    vector(component, Count::Constant(count))
                }
                ("TypeUntypedPointerKHR", [], &[class]) => {
                    Self::UntypedPointer(mode_of_class(class)?)
                }
                _ => return None,
            },
        )
    }
}

/// What kind of number a scalar, or each component of a vector, is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Plain(Scalar),
    Small(SmallFloat),
}

impl Number {
    pub(crate) fn of(shader: &Shader, ty: Type) -> Option<Self> {
        match OpaqueType::of(shader, ty) {
            Some(OpaqueType::Float(format)) => Some(Self::Small(format)),
            Some(OpaqueType::Vector { component, .. }) => Self::of(shader, component),
            _ => ty.scalar().map(Self::Plain),
        }
    }

    /// The type that its bits are kept in.
    pub(crate) fn storage(self) -> Scalar {
        match self {
            Self::Plain(scalar) => scalar,
            Self::Small(format) => format.storage(),
        }
    }
}

/// The name of an opaque instruction.
pub(crate) fn mnemonic(shader: &Shader, inst: Inst) -> Option<&str> {
    match shader.op(inst) {
        Op::Opaque(opaque) => Some(shader.name(shader[opaque].mnemonic)),
        _ => None,
    }
}

/// The literal operands of an opaque instruction, and then the words of each of its decorations.
fn word_lists(shader: &Shader, inst: Inst) -> impl Iterator<Item = Vec<u32>> {
    let operands = match shader.op(inst) {
        Op::Opaque(opaque) => &shader[opaque].operands[..],
        _ => &[],
    };
    let as_word = |operand: &OpaqueOperand| match *operand {
        OpaqueOperand::Word(word) => Some(word),
        _ => None,
    };
    let lists = operands.split(|&operand| operand == OpaqueOperand::Note);
    lists.map(move |list| list.iter().filter_map(as_word).collect())
}

pub(crate) fn literals(shader: &Shader, inst: Inst) -> Vec<u32> {
    word_lists(shader, inst).next().unwrap_or_default()
}

/// The operands of a decoration of an opaque instruction's result, if it has that one.
pub(crate) fn decoration(shader: &Shader, inst: Inst, number: u32) -> Option<Vec<u32>> {
    let mut decorations = word_lists(shader, inst).skip(1);
    let words = decorations.find(|words| words.first() == Some(&number))?;
    Some(words[1..].to_vec())
}

/// The mode of a storage class that Vulkan allows untyped pointers into, by its number in SPIR-V.
fn mode_of_class(class: u32) -> Option<Mode> {
    Some(match class {
        0 => Mode::Uniform,
        2 => Mode::Ubo,
        4 => Mode::Shared,
        9 => Mode::PushConstant,
        12 => Mode::Ssbo,
        5349 => Mode::Global,
        _ => return None,
    })
}
