//! The layout of each SPIR-V instruction, found by opcode in constant time.

use std::sync::LazyLock;

use rspirv::grammar::{
    INSTRUCTION_TABLE, Instruction, LogicalOperand, OperandKind, OperandQuantifier,
};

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
        let (has_type, has_result) = (has(OperandKind::IdResultType), has(OperandKind::IdResult));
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

/// An opcode, its name and its operands.
type Entry = (u32, &'static str, &'static [LogicalOperand]);

/// Instructions that are newer than rspirv's grammar.
const NEWER: &[Entry] = &[
    (6916, "FDot2MixAcc32VALVE", THREE_IDS),
    (6917, "FDot2MixAcc16VALVE", THREE_IDS),
    (6918, "FDot4MixAcc32VALVE", THREE_IDS),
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
    index(all.filter(|entry| entry.0 >= CORE_OPCODES), CORE_OPCODES)
});

static CORE_OPS: LazyLock<[Option<spirv::Op>; CORE_OPCODES as usize]> = LazyLock::new(|| {
    let mut ops = [None; CORE_OPCODES as usize];
    core().for_each(|it| ops[it.opcode as usize] = Some(it.opcode));
    ops
});

/// The grammar lists these first.
fn core() -> impl Iterator<Item = &'static Instruction<'static>> {
    INSTRUCTION_TABLE
        .iter()
        .take_while(|it| (it.opcode as u32) < CORE_OPCODES)
}

fn entry(instruction: &'static Instruction<'static>) -> Entry {
    (
        instruction.opcode as u32,
        instruction.opname,
        instruction.operands,
    )
}

/// The opcode by name, as `Op::from_u32` gives it after a long chain of comparisons.
#[inline]
pub(crate) fn op(opcode: u32) -> Option<spirv::Op> {
    CORE_OPS
        .get(opcode as usize)
        .map_or_else(|| spirv::Op::from_u32(opcode), |&op| op)
}

/// The layouts by their opcodes less `first`. Of two names for an opcode, the first counts.
fn index(entries: impl Iterator<Item = Entry>, first: u32) -> Vec<Option<Layout>> {
    let mut table = Vec::with_capacity(CORE_OPCODES as usize);
    for (opcode, name, operands) in entries {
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
pub(crate) fn split<'w>(layout: &Layout, mut words: &'w [u32]) -> Option<Vec<Operand<'w>>> {
    let mut found = Vec::with_capacity(words.len());
    for operand in layout.operands {
        let (least, most) = match operand.quantifier {
            OperandQuantifier::One => (1, 1),
            OperandQuantifier::ZeroOrOne => (0, 1),
            OperandQuantifier::ZeroOrMore => (0, usize::MAX),
        };
        let mut count = 0;
        while count < least || (count < most && !words.is_empty()) {
            take(layout, operand.kind, &mut words, &mut found)?;
            count += 1;
        }
    }
    words.is_empty().then_some(found)
}

fn take<'w>(
    layout: &Layout,
    kind: OperandKind,
    words: &mut &'w [u32],
    found: &mut Vec<Operand<'w>>,
) -> Option<()> {
    use OperandKind::*;
    let first = *words.first()?;
    let mut parts = |kind, count: usize, words: &mut &'w [u32]| {
        for _ in 0..count {
            let length = if kind == LiteralString {
                text_length(words)?
            } else {
                1
            };
            let taken = words.split_off(..length)?;
            found.push(match kind {
                IdRef => Operand::Id(taken[0]),
                LiteralString => Operand::Text(taken),
                _ => Operand::Word(taken[0]),
            });
        }
        Some(())
    };
    let bits = |mask: u32| (first & mask).count_ones() as usize;
    let rest = words.len() - 1;
    let runs = match kind {
        IdRef | IdScope | IdMemorySemantics => [(0, IdRef), (1, IdRef)],
        LiteralString => [(0, IdRef), (1, LiteralString)],
        PairIdRefIdRef => [(0, IdRef), (2, IdRef)],
        PairLiteralIntegerIdRef => [(1, LiteralInteger), (1, IdRef)],
        PairIdRefLiteralInteger => [(1, IdRef), (1, LiteralInteger)],
        LiteralContextDependentNumber | LoopControl => [(1, kind), (rest, kind)],
        ImageOperands => [(1, kind), (rest, IdRef)],
        MemoryAccess => [(1 + bits(0x2), kind), (bits(0x3_0018), IdRef)],
        TensorAddressingOperands => [(1, kind), (bits(!0), IdRef)],
        TensorOperands => [(1, kind), (bits(0xe), IdRef)],
        Decoration | ExecutionMode if layout.name.contains("Id") => [(1, kind), (rest, IdRef)],
        Decoration if layout.name.ends_with("String") => [(1, kind), (1, LiteralString)],
        Decoration | ExecutionMode => [(1, kind), (rest, kind)],
        _ => [(1, kind), (0, kind)],
    };
    runs.into_iter()
        .try_for_each(|(count, kind)| parts(kind, count, words))
}

/// How many of `words` the string at their start takes.
#[inline]
pub(crate) fn text_length(words: &[u32]) -> Option<usize> {
    Some(
        words
            .iter()
            .position(|word| word.to_le_bytes().contains(&0))?
            + 1,
    )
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
