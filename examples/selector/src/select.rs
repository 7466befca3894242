//! The part of the selector that is the same for every GPU.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, bail};

use crate::Table;
use crate::api::LeftToDriver;
use crate::api::ir_core::{AluOp, Inst, Op, Shader, Type};
use crate::api::ir_passes::analysis::selection::{BlockId, Blocks, Exit, Move, sequence_copies};
use crate::registers::{Operand, Registers, scalars};

/// The pseudo-assembly of a compiled stage. It is an error if `table` lacks one of its operations.
pub fn select(shader: &Shader, table: &Table<'_>) -> Result<String> {
    let stage = shader.stage().context("the shader has no entry point")?;
    let main = shader.entry_points[0].function;
    let blocks = Blocks::new(shader, main);
    let mut selector = Selector {
        shader,
        table,
        registers: Registers::new(shader),
        text: format!("{stage}:\n"),
    };

    // A parameter is written at the end of earlier blocks, so it needs its registers first.
    for block in blocks.ids() {
        for &parameter in blocks[block].params(shader) {
            selector.registers.define(parameter);
        }
    }
    for block in blocks.ids() {
        writeln!(selector.text, "{block}:")?;
        for &inst in &blocks[block].insts {
            selector.select_inst(inst)?;
        }
        selector.select_exit(&blocks, block)?;
    }
    Ok(selector.text)
}

struct Selector<'a> {
    shader: &'a Shader,
    table: &'a Table<'a>,
    registers: Registers<'a>,
    text: String,
}

impl Selector<'_> {
    fn select_inst(&mut self, inst: Inst) -> Result<()> {
        let shader = self.shader;
        let name = shader.op_name(inst);
        let unknown = || {
            anyhow!(
                "there is no instruction for `{name}` of `{}`",
                shader.type_name(shader.ty(inst))
            )
        };
        let sources: Vec<_> = shader
            .srcs(inst)
            .map(|source| self.registers.of(source))
            .collect();
        let mut operands: Vec<_> = sources.iter().map(|source| vector(source)).collect();

        let feature = LeftToDriver::of(shader, inst);
        let mnemonic = match shader.op(inst) {
            _ if !feature.is_empty() => {
                operands.insert(0, format!("{name:?}"));
                self.table.named(&feature.to_string()).ok_or_else(unknown)?
            }
            Op::Construct => {
                self.registers.alias(inst.value(), sources.concat());
                return Ok(());
            }
            Op::Extract(index) => {
                let part = self.part(shader.ty(shader.src(inst, 0)), index, &sources[0]);
                self.registers.alias(inst.value(), part);
                return Ok(());
            }
            Op::Alu(AluOp::Bitcast) => match sources[0]
                .len()
                .cmp(&(shader.ty(inst).components() as usize))
            {
                std::cmp::Ordering::Less => "SPLIT",
                std::cmp::Ordering::Greater => "JOIN",
                std::cmp::Ordering::Equal => {
                    self.registers.alias(inst.value(), sources[0].clone());
                    return Ok(());
                }
            },
            Op::Alu(op) => self
                .table
                .arithmetic(shader, inst, op)
                .ok_or_else(unknown)?,
            Op::Intrinsic(opcode, indices) => {
                let required = shader.intrinsic_info(opcode).srcs().len();
                for (operand, name) in operands
                    .iter_mut()
                    .zip(shader.src_names(opcode, indices))
                    .skip(required)
                {
                    *operand = format!("{name}={operand}");
                }
                let indices = shader.spelled_indices(opcode, indices);
                operands.extend(indices.map(|(name, value)| format!("{name}={value}")));
                self.table.named(name).ok_or_else(unknown)?
            }
            _ => return Err(unknown()),
        };

        let results = self.registers.define(inst.value());
        let instruction = format!("{mnemonic}{}", self.type_suffix(inst));
        self.emit(&results, &instruction, &operands);
        Ok(())
    }

    /// The operands of part `index` of a vector, a struct or an array of type `ty`.
    fn part(&self, ty: Type, index: u32, whole: &[Operand]) -> Vec<Operand> {
        let size_of = |index| {
            let part = self
                .shader
                .part_type(ty, index)
                .expect("the shader is valid");
            scalars(self.shader, part).len()
        };
        let first: usize = (0..index).map(size_of).sum();
        whole[first..first + size_of(index)].to_vec()
    }

    /// The result's scalar, and for arithmetic the first source's too if that is another: `.u32.f32`.
    fn type_suffix(&self, inst: Inst) -> String {
        let shader = self.shader;
        let result = shader.ty(inst).scalar();
        let source = match shader.op(inst) {
            Op::Alu(op) if op != AluOp::Select => shader.ty(shader.src(inst, 0)).scalar(),
            _ => None,
        };
        let scalars = result
            .into_iter()
            .chain(source.filter(|_| source != result));
        scalars.map(|scalar| format!(".{scalar}")).collect()
    }

    fn select_exit(&mut self, blocks: &Blocks, block: BlockId) -> Result<()> {
        match blocks[block].exit {
            Exit::Jump { target, .. } => {
                self.copy_to_parameters(blocks, block);
                self.emit(&[], "JUMP", &[target.to_string()]);
            }
            Exit::Branch {
                condition,
                then_block,
                else_block,
            } => {
                let condition = vector(&self.registers.of(condition));
                self.emit(
                    &[],
                    "BRANCH",
                    &[condition, then_block.to_string(), else_block.to_string()],
                );
            }
            Exit::Return(None) => self.emit(&[], "EXIT", &[]),
            Exit::Unreachable => self.emit(&[], "TRAP", &[]),
            Exit::Switch { .. } | Exit::Return(Some(_)) => {
                bail!("there is no instruction for a switch, or for returning a value")
            }
        }
        Ok(())
    }

    /// Leaves SSA form. The next block's parameters all get their values at once, so the moves are
    /// put in an order in which none overwrites what another has yet to read.
    fn copy_to_parameters(&mut self, blocks: &Blocks, block: BlockId) {
        let mut copies = Vec::new();
        for copy in blocks.copies(self.shader, block) {
            let pairs = self
                .registers
                .of(copy.to)
                .into_iter()
                .zip(self.registers.of(copy.from));
            let defined = pairs.filter(|&(_, from)| from != Operand::Undefined);
            copies.extend(defined.map(|(to, from)| Move { to, from }));
        }
        let moves = sequence_copies(copies, |saved| match saved {
            Operand::Register(file, _) => self.registers.fresh(file),
            _ => unreachable!("only registers are written, so only they form a cycle"),
        });
        for Move { to, from } in moves {
            self.emit(&[to], "MOV", &[from.to_string()]);
        }
    }

    fn emit(&mut self, results: &[Operand], instruction: &str, operands: &[String]) {
        self.text += "  ";
        if !results.is_empty() {
            self.text += &format!("{} = ", vector(results));
        }
        self.text += format!("{instruction} {}", operands.join(", ")).trim_end();
        self.text += "\n";
    }
}

/// `r1` for one scalar, and `{r1 r2}` for more.
fn vector(operands: &[Operand]) -> String {
    let spelled: Vec<_> = operands.iter().map(Operand::to_string).collect();
    match &spelled[..] {
        [scalar] => scalar.clone(),
        _ => format!("{{{}}}", spelled.join(" ")),
    }
}
