//! The table of where each input and output ended up.

use std::collections::BTreeMap;
use std::fmt;

use ir_builder::{PassError, require_stage};
use ir_core::intrinsics::IoOp;
use ir_core::{IoFlags, IoKind, IoSemantics, Location, Scalar, Shader, Stage};
use ir_exec::Word;
use ir_passes::io::{Direction, Interface};
use serde::Serialize;

use super::as_text;
use crate::{InterfaceReport, Report, VaryingReport};

/// Neighbouring components of one slot that belong to one input or output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct IoRow {
    /// The stage that reads or writes it.
    #[serde(serialize_with = "as_text")]
    pub stage: Stage,
    /// Which side of that stage.
    #[serde(serialize_with = "as_text")]
    pub direction: Direction,
    /// The name in the source, which may be empty.
    pub name: String,
    /// The location that the source declared, unless the linker made the varying.
    pub api_location: Option<String>,
    /// Its slot after linking.
    #[serde(serialize_with = "as_text")]
    pub slot: Location,
    /// Whether it is the second source of dual-source blending.
    pub dual_source: bool,
    /// Its first 32-bit component in that slot.
    pub component: u8,
    /// How many 32-bit components it takes.
    pub components: u8,
    /// The type of each scalar, before any widening.
    #[serde(serialize_with = "as_text")]
    pub scalar: Scalar,
    /// Where the hardware has its first component, in the backend's own terms.
    pub address: String,
    /// For a fragment input, how it is interpolated.
    pub interpolation: Option<String>,
}

/// The inputs and outputs that a pipeline's code uses. It displays with aligned columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct IoTable(Vec<IoRow>);

impl IoTable {
    /// Adds rows for a stage whose I/O is still semantic. `declared` is its interface before
    /// linking, and `address` says where the hardware has one component.
    pub fn add(
        &mut self,
        shader: &Shader,
        declared: &Interface,
        address: impl Fn(Direction, IoSemantics) -> String,
    ) -> Result<(), PassError> {
        let (stage, linked) = (require_stage(shader, "compile")?, Interface::of(shader)?);
        for ((direction, slot, dual_source, component), used) in components_used(shader) {
            let io = IoSemantics::new(slot, component);
            let io = with_flags(io, used.flags);
            let leaf = linked.find(direction, io).map(|(leaf, _)| leaf);
            let name = leaf.map_or("", |leaf| &leaf.name);
            let is_source = |it: &&ir_passes::io::Leaf| !name.is_empty() && it.name == name;
            let api_location = match slot {
                Location::Generic(_) | Location::Patch(_) => {
                    let source = declared.leaves(direction).iter().find(is_source);
                    source.zip(leaf).and_then(|(source, leaf)| {
                        source
                            .io
                            .location
                            .offset_by((slot.number()? - leaf.io.location.number()?).into())
                    })
                }
                _ => Some(slot),
            };
            let row = IoRow {
                stage,
                direction,
                name: name.to_owned(),
                api_location: api_location.map(|location| location.to_string()),
                slot,
                dual_source,
                component,
                components: 1,
                scalar: used.scalar,
                address: address(direction, io),
                interpolation: used.interpolation,
            };
            match self.0.last_mut() {
                Some(last) if last.is_continued_by(&row) => last.components += 1,
                _ => self.0.push(row),
            }
        }
        Ok(())
    }

    /// Names the rows of varyings that linking split or merged, from what it reported.
    pub fn name_from(&mut self, report: &Report) {
        for row in self.0.iter_mut().filter(|row| row.api_location.is_none()) {
            let beside = |it: &&InterfaceReport| match row.direction {
                Direction::Input => it.consumer == row.stage,
                _ => it.producer == row.stage,
            };
            let (slot, letter) =
                (row.slot.to_string(), char::from(b"xyzw"[row.component as usize]));
            let is_here = |it: &&VaryingReport| {
                let place = it.after.as_ref().and_then(|after| after.split_once('.'));
                place.is_some_and(|(at, letters)| at == slot && letters.contains(letter))
            };
            let mut varyings = report.interfaces.iter().filter(beside).flat_map(|it| &it.varyings);
            if let Some(varying) = varyings.find(is_here) {
                (row.name, row.api_location) = (varying.name.clone(), varying.before.clone());
            }
        }
    }

    /// The rows, by stage, side and slot.
    pub fn rows(&self) -> &[IoRow] {
        &self.0
    }

    /// The rows, for a backend that learns addresses only after lowering.
    pub fn rows_mut(&mut self) -> &mut [IoRow] {
        &mut self.0
    }

    fn scalar(&self, slot: Location, component: u32) -> Option<Scalar> {
        let holds = |row: &&IoRow| {
            let first = u32::from(row.component);
            row.slot == slot && (first..first + u32::from(row.components)).contains(&component)
        };
        self.0.iter().find(holds).map(|row| row.scalar)
    }

    /// For hardware models: what vertex fetch makes of an attribute's component, for code that went
    /// through `lower_io_to_32_bits`.
    pub fn widened(&self, slot: Location, component: u32, word: Word) -> Word {
        match self.scalar(slot, component) {
            Some(Scalar::F16) => convert(word, Scalar::F16, Scalar::F32),
            Some(Scalar::I16) => word.field(0, 16).map(|bits| (bits as i16 as u32).into()),
            Some(Scalar::U16) => word.field(0, 16),
            _ => word,
        }
    }

    /// For hardware models: a colour's component as the source wrote it, before that widening.
    pub fn narrowed(&self, slot: Location, component: u32, word: Word) -> Word {
        match self.scalar(slot, component) {
            Some(Scalar::F16) => convert(word, Scalar::F32, Scalar::F16),
            Some(Scalar::I16 | Scalar::U16) => word.field(0, 16),
            _ => word,
        }
    }
}

fn convert(word: Word, from: Scalar, to: Scalar) -> Word {
    word.float(from).map_or(Word::UNDEFINED, |value| Word::from_float(to, value))
}

fn with_flags(mut io: IoSemantics, flags: IoFlags) -> IoSemantics {
    io.flags = flags;
    io
}

impl IoRow {
    fn is_continued_by(&self, next: &Self) -> bool {
        let key = |it: &Self| (it.stage, it.direction, it.slot, it.dual_source, it.scalar);
        key(self) == key(next)
            && self.component + self.components == next.component
            && (&self.name, &self.interpolation) == (&next.name, &next.interpolation)
    }
}

struct Used {
    scalar: Scalar,
    flags: IoFlags,
    interpolation: Option<String>,
}

fn components_used(shader: &Shader) -> BTreeMap<(Direction, Location, bool, u8), Used> {
    let mut used = BTreeMap::new();
    for inst in shader.all_insts() {
        let Some(access) = shader.io_access(inst) else { continue };
        let (io, ty) = (access.io, access.value.map_or(shader.ty(inst), |value| shader.ty(value)));
        let (width, second) = (IoSemantics::width(ty), io.flags.contains(IoFlags::DUAL_SOURCE));
        for slot in (0..io.slots).filter_map(|slots| io.location.offset_by(slots.into())) {
            for word in (0..ty.components() * width).filter(|at| access.mask.contains(at / width)) {
                let key = (Direction::of(access.kind), slot, second, io.component + word as u8);
                used.entry(key).or_insert_with(|| Used {
                    scalar: ty.scalar().unwrap_or(Scalar::U32),
                    flags: io.flags,
                    interpolation: interpolation(shader, access.kind),
                });
            }
        }
    }
    used
}

fn interpolation(shader: &Shader, kind: IoKind) -> Option<String> {
    Some(match kind {
        _ if shader.stage() != Some(Stage::Fragment) || kind.is_output() => return None,
        IoKind::Interpolated(weights) => match shader.intrinsic_of(weights)? {
            IoOp::LoadBarycentric(it) => format!("{}, {}", it.mode, it.place),
            IoOp::LoadBarycentricAtSample(it) => format!("{}, at a sample", it.mode),
            IoOp::LoadBarycentricAtOffset(it) => format!("{}, at an offset", it.mode),
            _ => return None,
        },
        IoKind::InputVertex(_) => "per vertex".into(),
        IoKind::PerPrimitiveInput => "per primitive".into(),
        _ => "flat".into(),
    })
}

impl fmt::Display for IoTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = ["stage", "", "name", "API location", "slot", "address", "interpolation"];
        let cells = |row: &IoRow| {
            let letters = "xyzw".chars().skip(row.component.into()).take(row.components.into());
            [
                row.stage.to_string(),
                if row.direction == Direction::Input { "in" } else { "out" }.to_owned(),
                if row.name.is_empty() { "-" } else { &row.name }.to_owned(),
                row.api_location.clone().unwrap_or_else(|| "-".into()),
                format!("{}.{}", row.slot, letters.collect::<String>()),
                row.address.clone(),
                row.interpolation.clone().unwrap_or_default(),
            ]
        };
        let lines: Vec<_> =
            [heading.map(String::from)].into_iter().chain(self.0.iter().map(cells)).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
        let widths: Vec<_> = (0..heading.len()).filter_map(width).collect();
        for line in lines.iter().filter(|_| !self.0.is_empty()) {
            let padded = line.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
