//! Changes to the instructions and operands of SPIR-V.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fastrand::Rng;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use spirv::Op;

use super::{number, rearrange};

const HEADER_WORDS: usize = 5;
const BOUND: usize = 3;
/// Later opcodes belong to extensions, and most of those are opaque.
const CORE_OPCODES: u32 = 404;

static GRAMMAR: LazyLock<BTreeMap<u32, &[LogicalOperand]>> = LazyLock::new(|| {
    INSTRUCTION_TABLE
        .iter()
        .map(|it| (it.opcode as u32, it.operands))
        .collect()
});

#[derive(Clone)]
struct Instruction {
    opcode: u32,
    operands: Vec<u32>,
}

impl Instruction {
    fn kind(&self, position: usize) -> Option<OperandKind> {
        let operands = GRAMMAR.get(&self.opcode)?;
        operands
            .get(position)
            .or(operands.last())
            .map(|operand| operand.kind)
    }

    fn operand(&self, kind: OperandKind) -> Option<u32> {
        (0..2)
            .find(|&at| self.kind(at) == Some(kind))
            .and_then(|at| self.operands.get(at).copied())
    }

    fn result(&self) -> Option<u32> {
        self.operand(OperandKind::IdResult)
    }
}

struct Module {
    header: [u32; HEADER_WORDS],
    code: Vec<Instruction>,
}

pub(super) fn change(stage: &[u8], rng: &mut Rng) -> Vec<u8> {
    let changed = Module::parse(stage).and_then(|mut module| module.change(rng).map(|()| module));
    changed.map(|module| module.bytes()).unwrap_or_default()
}

impl Module {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let words: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect();
        let (&header, mut rest) = words.split_first_chunk()?;
        let mut code = Vec::new();
        while let Some((&first, after)) = rest.split_first() {
            let operands;
            (operands, rest) = after.split_at_checked((first as usize >> 16).checked_sub(1)?)?;
            code.push(Instruction {
                opcode: first & 0xffff,
                operands: operands.to_vec(),
            });
        }
        Some(Self { header, code })
    }

    fn bytes(&self) -> Vec<u8> {
        let mut words = self.header.to_vec();
        for Instruction { opcode, operands } in &self.code {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        slotwise::bytes_from_words(&words)
    }

    fn change(&mut self, rng: &mut Rng) -> Option<()> {
        let at = rng.choice(0..self.code.len())?;
        match rng.u8(..32) {
            0 => self.header[1] = 0x1_0000 | rng.u32(..7) << 8,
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

    fn result_where(
        &self,
        before: usize,
        rng: &mut Rng,
        wanted: impl Fn(&Instruction) -> bool,
    ) -> Option<u32> {
        let earlier = self.code[..before].iter().filter(|it| wanted(it));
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
        let ty = |it: &Instruction| it.operand(OperandKind::IdResultType);
        let new = match (
            self.code.iter().find(|it| it.result() == Some(old)),
            rng.u8(..8),
        ) {
            (Some(like), 0..3) if is_id => self.result_where(at, rng, |it| ty(it) == ty(like))?,
            (Some(like), 3..6) if is_id => {
                self.result_where(self.code.len(), rng, |it| it.opcode == like.opcode)?
            }
            (_, 6) => self.any_result(self.code.len(), rng)?,
            _ => number(old, rng),
        };
        self.code[at].operands[position] = new;
        Some(())
    }

    fn decorate(&mut self, at: usize, rng: &mut Rng) -> Option<()> {
        let kinds = [Op::Variable, Op::TypeStruct, Op::TypeArray].map(|op| op as u32);
        let any = rng.u8(..4) == 0;
        let mut operands =
            vec![self.result_where(at, rng, |it| any || kinds.contains(&it.opcode))?];
        let opcode = rng.choice([Op::Decorate, Op::Decorate, Op::MemberDecorate])?;
        operands.extend((opcode == Op::MemberDecorate).then(|| rng.u32(..3)));
        let per_something = [5271, 5272, 5285];
        operands.push(if rng.u8(..8) == 0 {
            rng.choice(per_something)?
        } else {
            rng.u32(..45)
        });
        operands.extend((rng.u8(..4) > 0).then(|| number(0, rng)));
        let first_type = self
            .code
            .iter()
            .position(|it| it.opcode == Op::TypeVoid as u32)?;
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
        let ty = self.code[at].operand(OperandKind::IdResultType);
        let (id, mut operands) = (self.fresh_id(), Vec::new());
        for operand in *GRAMMAR.get(&opcode)? {
            if operand.quantifier != OperandQuantifier::One && rng.bool() {
                break;
            }
            let same = rng.bool();
            operands.push(match operand.kind {
                OperandKind::IdResult => id,
                OperandKind::IdResultType => ty?,
                OperandKind::IdRef => self.result_where(at, rng, |it| {
                    it.operand(OperandKind::IdResultType)
                        .is_some_and(|it| !same || Some(it) == ty)
                })?,
                OperandKind::IdScope | OperandKind::IdMemorySemantics => {
                    self.result_where(at, rng, |it| it.opcode == Op::Constant as u32)?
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
        let inner = self.result_where(before, rng, |it| types.contains(&it.opcode))?;
        let at = self.code.iter().position(|it| it.result() == Some(inner))? + 1;
        let [int, length, id] = [(); 3].map(|()| self.fresh_id());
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
            .flat_map(|it| &mut it.operands);
        let uses: Vec<_> = operands.filter(|operand| Some(**operand) == old).collect();
        if rng.u8(..4) == 0 {
            uses.into_iter().for_each(|operand| *operand = new);
        } else if let Some(operand) = rng.choice(uses) {
            *operand = new;
        }
    }
}

/// A neighbour, or one with the same kinds of operand.
fn similar_opcode(old: u32, rng: &mut Rng) -> Option<u32> {
    if rng.bool() {
        return Some(old.wrapping_add_signed(rng.i32(-4..=4)) & 0xffff);
    }
    let kinds = |operands: &'static [LogicalOperand]| operands.iter().map(|operand| operand.kind);
    let wanted = kinds(GRAMMAR.get(&old)?);
    let alike = GRAMMAR
        .iter()
        .filter(|(_, operands)| kinds(operands).eq(wanted.clone()));
    rng.choice(alike.map(|(&opcode, _)| opcode).collect::<Vec<_>>())
}
