//! Which instruction does each operation on one GPU.
//!
//! A table is text. Each line has an operation's name, the widths that the line is for, and the
//! instruction. `#` starts a comment.
//!
//! ```text
//! fadd          b32          FADD
//! fadd          b16|pair16   HADD2
//! ald_nv        -            ALD       # An intrinsic has no widths.
//! ray_queries   -            CALL      # Nor has a feature that is left to the driver.
//! ```

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

use crate::api::ir_core::{AluOp, Inst, Shader, Signature, Type};
use crate::api::ir_passes::target::Widths;

/// One line of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row<'t> {
    /// The name of an ALU operation, an intrinsic, or a feature that is left to the driver.
    pub name: &'t str,
    /// For an ALU operation, the widths that the instruction has.
    pub widths: Widths,
    /// The instruction.
    pub mnemonic: &'t str,
}

/// The instructions of one GPU.
#[derive(Clone, Debug)]
pub struct Table<'t> {
    by_name: HashMap<&'t str, Vec<Row<'t>>>,
}

impl<'t> Table<'t> {
    /// Reads a table's text.
    pub fn parse(text: &'t str) -> Result<Self> {
        let mut by_name: HashMap<_, Vec<Row<'_>>> = HashMap::new();
        for (line, number) in text.lines().zip(1..) {
            let Some(row) =
                parse_row(line).with_context(|| format!("line {number} of the table"))?
            else {
                continue;
            };
            let rows = by_name.entry(row.name).or_default();
            if rows
                .iter()
                .any(|other| other.widths == row.widths || other.widths.intersects(row.widths))
            {
                bail!(
                    "line {number} of the table: `{}` has a line for that already",
                    row.name
                );
            }
            rows.push(row);
        }
        Ok(Self { by_name })
    }

    /// Its lines, in no order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'t>> {
        self.by_name.values().flatten().copied()
    }

    /// The instruction for an intrinsic or a feature.
    pub(crate) fn named(&self, name: &str) -> Option<&'t str> {
        Some(self.by_name.get(name)?.first()?.mnemonic)
    }

    /// The instruction for `inst`, which is the ALU operation `op`.
    pub(crate) fn arithmetic(&self, shader: &Shader, inst: Inst, op: AluOp) -> Option<&'t str> {
        let width = width(op, shader.ty(inst), shader.ty(shader.src(inst, 0)))?;
        let rows = self.by_name.get(op.name())?;
        Some(rows.iter().find(|row| row.widths.contains(width))?.mnemonic)
    }
}

fn parse_row(line: &str) -> Result<Option<Row<'_>>> {
    let before_comment = line.split_once('#').map_or(line, |(before, _)| before);
    let words: Vec<_> = before_comment.split_whitespace().collect();
    let (name, widths, mnemonic) = match words[..] {
        [] => return Ok(None),
        [name, "-", mnemonic] => (name, Widths::NONE, mnemonic),
        [name, widths, mnemonic] => (name, widths.parse()?, mnemonic),
        _ => bail!("it must have an operation, its widths and an instruction"),
    };
    Ok(Some(Row {
        name,
        widths,
        mnemonic,
    }))
}

/// The width that an operation is listed under, by the rule that `AluSet` documents. The only
/// vectors that a GPU computes on are pairs of 16 bits.
fn width(op: AluOp, result: Type, first_source: Type) -> Option<Widths> {
    if !result.is_scalar() || !first_source.is_scalar() {
        return (result.bits() == 16 && result.components() == 2).then_some(Widths::PAIR16);
    }
    let bits = match op.signature() {
        Signature::Select => result.bits(),
        Signature::FloatToInt if op != AluOp::FExponent => result.bits(),
        _ if matches!(op, AluOp::U2U | AluOp::S2S) => result.bits().max(first_source.bits()),
        Signature::FloatToFloat => result.bits().max(first_source.bits()),
        // Counting or finding bits.
        Signature::IntToInt if first_source.bits() == 32 => result.bits(),
        _ => first_source.bits(),
    };
    Some(match bits {
        1 => Widths::B1,
        8 => Widths::B8,
        16 => Widths::B16,
        32 => Widths::B32,
        _ => Widths::B64,
    })
}
