//! The layout of each SPIR-V instruction, found by opcode in constant time.

use std::sync::LazyLock;

use rspirv::grammar::{
    INSTRUCTION_TABLE, Instruction, LogicalOperand, OperandKind, OperandQuantifier,
};

/// An instruction's first word holds its opcode in these bits.
pub(crate) const OPCODE_MASK: u32 = 0xffff;
/// The rest of that word is the instruction's length in words.
pub(crate) const WORD_COUNT_SHIFT: u32 = 16;

/// The layout of one instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// Its name, without the `Op`.
    pub(crate) name: &'static str,
    pub(crate) has_type: bool,
    pub(crate) has_result: bool,
    /// The operands after the result type and the result id.
    pub(crate) operands: &'static [LogicalOperand],
}

impl Layout {
    fn new(name: &'static str, operands: &'static [LogicalOperand]) -> Self {
        let has = |kind| operands.iter().take(2).any(|operand| operand.kind == kind);
        let has_type = has(OperandKind::IdResultType);
        let has_result = has(OperandKind::IdResult);
        let operands = &operands[usize::from(has_type) + usize::from(has_result)..];
        Self {
            name,
            has_type,
            has_result,
            operands,
        }
    }
}

const fn one(kind: OperandKind) -> LogicalOperand {
    LogicalOperand {
        kind,
        quantifier: OperandQuantifier::One,
    }
}

const THREE_IDS: &[LogicalOperand] = &[
    one(OperandKind::IdResultType),
    one(OperandKind::IdResult),
    one(OperandKind::IdRef),
    one(OperandKind::IdRef),
    one(OperandKind::IdRef),
];

/// An instruction as a grammar lists it.
#[derive(Clone, Copy)]
struct Entry {
    opcode: u32,
    name: &'static str,
    operands: &'static [LogicalOperand],
}

const fn with_three_ids(opcode: u32, name: &'static str) -> Entry {
    Entry {
        opcode,
        name,
        operands: THREE_IDS,
    }
}

/// Instructions that are newer than rspirv's grammar.
const NEWER: &[Entry] = &[
    with_three_ids(6916, "FDot2MixAcc32VALVE"),
    with_three_ids(6917, "FDot2MixAcc16VALVE"),
    with_three_ids(6918, "FDot4MixAcc32VALVE"),
];

/// Opcodes below this are all that most shaders use, and have a table of their own so that a run
/// on one small file does not pay for the vendors' range.
const CORE_OPCODES: u32 = 512;

static CORE: LazyLock<Vec<Option<Layout>>> = LazyLock::new(|| index(core().map(entry), 0));
static VENDOR: LazyLock<Vec<Option<Layout>>> = LazyLock::new(|| {
    let all = INSTRUCTION_TABLE
        .iter()
        .map(entry)
        .chain(NEWER.iter().copied());
    index(
        all.filter(|entry| entry.opcode >= CORE_OPCODES),
        CORE_OPCODES,
    )
});

static CORE_OPS: LazyLock<[Option<spirv::Op>; CORE_OPCODES as usize]> = LazyLock::new(|| {
    let mut ops = [None; CORE_OPCODES as usize];
    for instruction in core() {
        ops[instruction.opcode as usize] = Some(instruction.opcode);
    }
    ops
});

/// The instructions below [`CORE_OPCODES`], which the grammar lists first.
fn core() -> impl Iterator<Item = &'static Instruction<'static>> {
    INSTRUCTION_TABLE
        .iter()
        .take_while(|instruction| (instruction.opcode as u32) < CORE_OPCODES)
}

fn entry(instruction: &'static Instruction<'static>) -> Entry {
    Entry {
        opcode: instruction.opcode as u32,
        name: instruction.opname,
        operands: instruction.operands,
    }
}

/// The opcode by name. This is `Op::from_u32`, with a table in place of its many comparisons.
#[inline]
pub(crate) fn op(opcode: u32) -> Option<spirv::Op> {
    CORE_OPS
        .get(opcode as usize)
        .map_or_else(|| spirv::Op::from_u32(opcode), |&op| op)
}

/// A table of layouts that starts at opcode `first`. If an opcode has two names, the first is kept.
fn index(entries: impl Iterator<Item = Entry>, first: u32) -> Vec<Option<Layout>> {
    let mut table = Vec::with_capacity(CORE_OPCODES as usize);
    for Entry {
        opcode,
        name,
        operands,
    } in entries
    {
        let at = (opcode - first) as usize;
        if at >= table.len() {
            table.resize(at + 1, None);
        }
        table[at].get_or_insert_with(|| Layout::new(name, operands));
    }
    table
}

/// The layout of the instruction with this opcode, if the grammar knows it.
#[inline]
pub(crate) fn layout(opcode: u32) -> Option<&'static Layout> {
    match opcode.checked_sub(CORE_OPCODES) {
        None => CORE.get(opcode as usize)?.as_ref(),
        Some(at) => VENDOR.get(at as usize)?.as_ref(),
    }
}

/// What a word, or a run of words, among an instruction's operands is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand<'w> {
    Id(u32),
    Word(u32),
    /// The words of a string, up to the one that holds its terminator.
    Text(&'w [u32]),
}

/// Splits `words`, which follow the result id, into operands. Returns `None` if they do not fit.
///
/// What follows a decoration or an execution mode depends on the instruction and not on the
/// enumerant, so enumerants that are newer than the grammar pass too.
pub(crate) fn split<'w>(layout: &Layout, words: &'w [u32]) -> Option<Vec<Operand<'w>>> {
    let mut found = Vec::with_capacity(words.len());
    split_into(layout, words, &mut found).map(|()| found)
}

/// [`split`], adding to a list that the caller has.
pub(crate) fn split_into<'w>(
    layout: &Layout,
    mut words: &'w [u32],
    found: &mut Vec<Operand<'w>>,
) -> Option<()> {
    for operand in layout.operands {
        let (least, most) = match operand.quantifier {
            OperandQuantifier::One => (1, 1),
            OperandQuantifier::ZeroOrOne => (0, 1),
            OperandQuantifier::ZeroOrMore => (0, usize::MAX),
        };
        let mut count = 0;
        while count < least || (count < most && !words.is_empty()) {
            take(layout, operand.kind, &mut words, found)?;
            count += 1;
        }
    }
    words.is_empty().then_some(())
}

/// Moves one logical operand of this `kind` from the front of `words` to `found`.
fn take<'w>(
    layout: &Layout,
    kind: OperandKind,
    words: &mut &'w [u32],
    found: &mut Vec<Operand<'w>>,
) -> Option<()> {
    let shape = Shape::of(layout, kind, words)?;
    let mut take_words = |count: usize, operand: fn(u32) -> Operand<'w>| {
        let taken = words.split_off(..count)?;
        found.extend(taken.iter().copied().map(operand));
        Some(())
    };
    match shape {
        Shape::LiteralsThenIds(literals, ids) => {
            take_words(literals, Operand::Word)?;
            take_words(ids, Operand::Id)
        }
        Shape::IdThenLiteral => {
            take_words(1, Operand::Id)?;
            take_words(1, Operand::Word)
        }
        Shape::LiteralsThenText(literals) => {
            take_words(literals, Operand::Word)?;
            let text = words.split_off(..text_length(words)?)?;
            found.push(Operand::Text(text));
            Some(())
        }
    }
}

/// The words that one logical operand consists of, with how many there are of each kind.
enum Shape {
    LiteralsThenIds(usize, usize),
    LiteralsThenText(usize),
    IdThenLiteral,
}

impl Shape {
    /// The shape of the operand at the front of `words`, or `None` if there are no words left.
    fn of(layout: &Layout, kind: OperandKind, words: &[u32]) -> Option<Self> {
        use OperandKind::*;
        use Shape::*;
        use spirv::{MemoryAccess as Memory, TensorOperands as Tensor};

        // Each of these bits of a mask is followed by one id.
        const MEMORY_BITS_WITH_ID: Memory = Memory::MAKE_POINTER_AVAILABLE
            .union(Memory::MAKE_POINTER_VISIBLE)
            .union(Memory::ALIAS_SCOPE_INTEL_MASK)
            .union(Memory::NO_ALIAS_INTEL_MASK);
        const TENSOR_BITS_WITH_ID: Tensor = Tensor::OUT_OF_BOUNDS_VALUE_ARM
            .union(Tensor::MAKE_ELEMENT_AVAILABLE_ARM)
            .union(Tensor::MAKE_ELEMENT_VISIBLE_ARM);

        let (&mask, rest) = words.split_first()?;
        let count_set = |bits: u32| (mask & bits).count_ones() as usize;
        Some(match kind {
            IdRef | IdScope | IdMemorySemantics => LiteralsThenIds(0, 1),
            LiteralString => LiteralsThenText(0),
            PairIdRefIdRef => LiteralsThenIds(0, 2),
            PairLiteralIntegerIdRef => LiteralsThenIds(1, 1),
            PairIdRefLiteralInteger => IdThenLiteral,
            LiteralContextDependentNumber | LoopControl => LiteralsThenIds(words.len(), 0),
            ImageOperands => LiteralsThenIds(1, rest.len()),
            MemoryAccess => {
                let literals = 1 + count_set(Memory::ALIGNED.bits());
                LiteralsThenIds(literals, count_set(MEMORY_BITS_WITH_ID.bits()))
            }
            TensorAddressingOperands => LiteralsThenIds(1, count_set(u32::MAX)),
            TensorOperands => LiteralsThenIds(1, count_set(TENSOR_BITS_WITH_ID.bits())),
            Decoration | ExecutionMode if layout.name.contains("Id") => {
                LiteralsThenIds(1, rest.len())
            }
            Decoration if layout.name.ends_with("String") => LiteralsThenText(1),
            Decoration | ExecutionMode => LiteralsThenIds(words.len(), 0),
            _ => LiteralsThenIds(1, 0),
        })
    }
}

/// How many of `words` the string at their start takes.
#[inline]
pub(crate) fn text_length(words: &[u32]) -> Option<usize> {
    let has_terminator = |word: &u32| word.to_le_bytes().contains(&0);
    Some(words.iter().position(has_terminator)? + 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_named_opcode_has_its_name_and_a_layout() {
        for opcode in 0..1 << 16 {
            let named = spirv::Op::from_u32(opcode);
            assert_eq!(super::op(opcode), named);
            assert!(
                named.is_none() || super::layout(opcode).is_some(),
                "{named:?}"
            );
        }
    }
}
