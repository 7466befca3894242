//! Changes to the instructions and operands of SPIR-V.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::{Decoration, Op};

use super::{number, rearrange};

const HEADER_WORDS: usize = 5;
/// Where the header has the version, as `0x00MMmm00`.
const VERSION: usize = 1;
const VERSION_1_0: u32 = 0x1_0000;
/// Where it has the number that all ids are below.
const BOUND: usize = 3;
/// An instruction's first word has the opcode in its low bits, and the count of words above them.
const OPCODE_BITS: u32 = 16;
const OPCODE_MASK: u32 = (1 << OPCODE_BITS) - 1;
/// The decorations of SPIR-V 1.0 are below this.
const CORE_DECORATIONS: u32 = 45;
/// Later opcodes belong to extensions, and most of those are opaque.
const CORE_OPCODES: u32 = 404;

static GRAMMAR: LazyLock<BTreeMap<u32, &[LogicalOperand]>> = LazyLock::new(|| {
    INSTRUCTION_TABLE
        .iter()
        .map(|entry| (entry.opcode as u32, entry.operands))
        .collect()
});

#[derive(Clone)]
struct Instruction {
    opcode: u32,
    operands: Vec<u32>,
}

impl Instruction {
    /// The kind of an operand. The last kind in the grammar stands for any operands after it.
    fn kind(&self, position: usize) -> Option<OperandKind> {
        let operands = GRAMMAR.get(&self.opcode)?;
        operands
            .get(position)
            .or(operands.last())
            .map(|operand| operand.kind)
    }

    /// The result or its type, which come first if the instruction has them.
    fn operand(&self, kind: OperandKind) -> Option<u32> {
        (0..2)
            .find(|&at| self.kind(at) == Some(kind))
            .and_then(|at| self.operands.get(at).copied())
    }

    fn result_type(&self) -> Option<u32> {
        self.operand(OperandKind::IdResultType)
    }

    fn result(&self) -> Option<u32> {
        self.operand(OperandKind::IdResult)
    }
}

struct Module {
    header: [u32; HEADER_WORDS],
    code: Vec<Instruction>,
}

/// One change to a stage. It gives no bytes if the change that it chose does not apply.
pub(super) fn change(stage: &[u8], rng: &mut Rng) -> Vec<u8> {
    let Some(mut module) = Module::parse(stage) else {
        return Vec::new();
    };
    match module.change(rng) {
        Some(()) => module.bytes(),
        None => Vec::new(),
    }
}

impl Module {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (chunks, _) = bytes.as_chunks();
        let words: Vec<_> = chunks.iter().copied().map(u32::from_le_bytes).collect();
        let (&header, mut rest) = words.split_first_chunk()?;
        let mut code = Vec::new();
        while let Some((&first, after)) = rest.split_first() {
            let operand_count = (first >> OPCODE_BITS).checked_sub(1)?;
            let (operands, next) = after.split_at_checked(operand_count as usize)?;
            code.push(Instruction {
                opcode: first & OPCODE_MASK,
                operands: operands.to_vec(),
            });
            rest = next;
        }
        Some(Self { header, code })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut words = self.header.to_vec();
        for Instruction { opcode, operands } in &self.code {
            words.push((operands.len() as u32 + 1) << OPCODE_BITS | opcode);
            words.extend(operands);
        }
        slotwise::bytes_from_words(&words)
    }

    /// `None` if the change that it chose does not apply.
    fn change(&mut self, rng: &mut Rng) -> Option<()> {
        let at = rng.choice(0..self.code.len())?;
        match rng.u8(..32) {
            0 => self.header[VERSION] = VERSION_1_0 | rng.u32(..7) << 8,
            1..5 => rearrange(&mut self.code, rng),
            5 => rearrange(&mut self.code[at].operands, rng),
            6 => {
                let operand = if rng.bool() {
                    self.any_result(at, rng)?
                } else {
                    number(0, rng)
                };
                self.code[at].operands.push(operand);
            }
            7..10 => self.code[at].opcode = similar_opcode(self.code[at].opcode, rng)?,
            10..13 => self.decorate(at, rng)?,
            13..16 => self.invent(at, rng)?,
            16 | 17 => self.wrap_type(at, rng)?,
            _ => self.change_operand(at, rng)?,
        }
        Some(())
    }

    fn fresh_id(&mut self) -> u32 {
        let id = self.header[BOUND];
        self.header[BOUND] = id.wrapping_add(1);
        id
    }

    /// The result of a random instruction that is `wanted`, and lies before position `before`.
    fn result_where(
        &self,
        before: usize,
        rng: &mut Rng,
        wanted: impl Fn(&Instruction) -> bool,
    ) -> Option<u32> {
        let earlier = self.code[..before].iter().filter(|inst| wanted(inst));
        rng.choice(earlier.filter_map(Instruction::result).collect::<Vec<_>>())
    }

    fn any_result(&self, before: usize, rng: &mut Rng) -> Option<u32> {
        self.result_where(before, rng, |_| true)
    }

    fn change_operand(&mut self, at: usize, rng: &mut Rng) -> Option<()> {
        let position = rng.choice(0..self.code[at].operands.len())?;
        let old = self.code[at].operands[position];
        let is_id = matches!(
            self.code[at].kind(position),
            Some(OperandKind::IdRef | OperandKind::IdResultType)
        );
        let old_definition = self.code.iter().find(|inst| inst.result() == Some(old));
        let new = match (old_definition, rng.u8(..8)) {
            (Some(like), 0..3) if is_id => {
                self.result_where(at, rng, |inst| inst.result_type() == like.result_type())?
            }
            (Some(like), 3..6) if is_id => {
                self.result_where(self.code.len(), rng, |inst| inst.opcode == like.opcode)?
            }
            (_, 6) => self.any_result(self.code.len(), rng)?,
            _ => number(old, rng),
        };
        self.code[at].operands[position] = new;
        Some(())
    }

    fn decorate(&mut self, at: usize, rng: &mut Rng) -> Option<()> {
        let kinds = [Op::Variable, Op::TypeStruct, Op::TypeArray].map(|op| op as u32);
        let takes_any = rng.u8(..4) == 0;
        let target =
            self.result_where(at, rng, |inst| takes_any || kinds.contains(&inst.opcode))?;
        let mut operands = vec![target];
        let opcode = rng.choice([Op::Decorate, Op::Decorate, Op::MemberDecorate])?;
        if opcode == Op::MemberDecorate {
            operands.push(rng.u32(..3));
        }
        let of_extensions = [
            Decoration::PerPrimitiveEXT,
            Decoration::PerViewNV,
            Decoration::PerVertexKHR,
        ];
        operands.push(match rng.u8(..8) {
            0 => rng.choice(of_extensions)? as u32,
            _ => rng.u32(..CORE_DECORATIONS),
        });
        if rng.u8(..4) > 0 {
            operands.push(number(0, rng));
        }
        let first_type = self
            .code
            .iter()
            .position(|inst| inst.opcode == Op::TypeVoid as u32)?;
        self.code.insert(
            first_type,
            Instruction {
                opcode: opcode as u32,
                operands,
            },
        );
        Some(())
    }

    /// Adds an instruction with operands of the kinds that its grammar asks for, and uses its result.
    fn invent(&mut self, at: usize, rng: &mut Rng) -> Option<()> {
        let opcode = if rng.u8(..4) == 0 {
            *rng.choice(GRAMMAR.keys())?
        } else {
            rng.u32(..CORE_OPCODES)
        };
        let ty = self.code[at].result_type();
        let id = self.fresh_id();
        let mut operands = Vec::new();
        for operand in *GRAMMAR.get(&opcode)? {
            if operand.quantifier != OperandQuantifier::One && rng.bool() {
                break;
            }
            let wants_same_type = rng.bool();
            operands.push(match operand.kind {
                OperandKind::IdResult => id,
                OperandKind::IdResultType => ty?,
                OperandKind::IdRef => self.result_where(at, rng, |inst| {
                    inst.result_type().is_some() && (!wants_same_type || inst.result_type() == ty)
                })?,
                OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                    self.result_where(at, rng, |inst| inst.opcode == Op::Constant as u32)?
                }
                _ => number(0, rng),
            });
        }
        let old = self.code[at].result();
        self.code.insert(at, Instruction { opcode, operands });
        self.redirect(at + 2, old, id, rng);
        Some(())
    }

    /// Puts an array or a struct of a type in the place of some of its uses.
    fn wrap_type(&mut self, before: usize, rng: &mut Rng) -> Option<()> {
        let types = Op::TypeBool as u32..=Op::TypePointer as u32;
        let inner = self.result_where(before, rng, |inst| types.contains(&inst.opcode))?;
        let at = self
            .code
            .iter()
            .position(|inst| inst.result() == Some(inner))?
            + 1;
        let int = self.fresh_id();
        let length = self.fresh_id();
        let id = self.fresh_id();
        let (op, operands) = match rng.u8(..4) {
            0 => (Op::TypeRuntimeArray, vec![id, inner]),
            1 => (
                Op::TypeStruct,
                [vec![id], vec![inner; rng.usize(..4)]].concat(),
            ),
            _ => (Op::TypeArray, vec![id, inner, length]),
        };
        let constant = rng.choice([Op::Constant, Op::Constant, Op::SpecConstant])?;
        let added = [
            (Op::TypeInt, vec![int, 32, 0]),
            (constant, vec![int, length, number(2, rng)]),
            (op, operands),
        ];
        self.code.splice(
            at..at,
            added.map(|(op, operands)| Instruction {
                opcode: op as u32,
                operands,
            }),
        );
        self.redirect(at + 3, Some(inner), id, rng);
        Some(())
    }

    /// From `start` on, changes one use of `old`, or all of them.
    fn redirect(&mut self, start: usize, old: Option<u32>, new: u32, rng: &mut Rng) {
        let operands = self
            .code
            .iter_mut()
            .skip(start)
            .flat_map(|inst| &mut inst.operands);
        let uses: Vec<_> = operands.filter(|operand| Some(**operand) == old).collect();
        if rng.u8(..4) == 0 {
            for operand in uses {
                *operand = new;
            }
        } else if let Some(operand) = rng.choice(uses) {
            *operand = new;
        }
    }
}

/// A neighbour, or one with the same kinds of operand.
fn similar_opcode(old: u32, rng: &mut Rng) -> Option<u32> {
    if rng.bool() {
        return Some(old.wrapping_add_signed(rng.i32(-4..=4)) & OPCODE_MASK);
    }
    let kinds = |operands: &'static [LogicalOperand]| operands.iter().map(|operand| operand.kind);
    let wanted = kinds(GRAMMAR.get(&old)?);
    let alike = GRAMMAR
        .iter()
        .filter(|(_, operands)| kinds(operands).eq(wanted.clone()));
    rng.choice(alike.map(|(&opcode, _)| opcode).collect::<Vec<_>>())
}
