//! Promotes parts of uniform buffers to the constant file.
//!
//! An instruction can take a constant as its operand, where a uniform buffer needs a load from
//! memory. So the driver copies what is read at known offsets into the file, in units of four vec4s,
//! as far as there is room (compare `ir3_nir_analyze_ubo_ranges.c`). Any other load stays one.
//!
//! With bytes 64 to 127 of the buffer copied to vec4 0:
//!
//! ```text
//! %y: f32 = load_ubo %buffer, 68    =>    %y: f32 = load_const_ir3 0, base=1
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::LoadUbo;
use ir_core::{Inst, Shader};

use super::{from_dwords, load_dword};
use crate::hardware::{DWORD_BYTES, UPLOAD_VEC4S, VEC4_BYTES, VEC4_DWORDS, limits};
use crate::layout::{ConstantFile, Handle, Section, UboRange};

const UNIT_DWORDS: u32 = UPLOAD_VEC4S * VEC4_DWORDS;

/// The part of a uniform buffer that is promoted as one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unit {
    buffer: Handle,
    index: u32,
}

/// A load from a buffer and an offset that are both constant.
struct KnownLoad {
    buffer: Handle,
    dwords: Range<u32>,
}

impl KnownLoad {
    fn of(shader: &Shader, inst: Inst) -> Option<Self> {
        let load: LoadUbo = shader.intrinsic(inst)?;
        let buffer = Handle::of(shader, load.buffer)?;
        let offset = shader
            .const_u32(load.offset)
            .filter(|&offset| offset < limits::UBO_BYTES)?;
        let first = offset / DWORD_BYTES;
        Some(Self {
            buffer,
            dwords: first..first + shader.ty(inst).components(),
        })
    }

    fn unit_of(&self, dword: u32) -> Unit {
        Unit {
            buffer: self.buffer,
            index: dword / UNIT_DWORDS,
        }
    }

    /// The dword of the file for each of its own, if all of them were promoted.
    fn dwords_in_file(&self, promoted: &BTreeMap<Unit, Section>) -> Option<Vec<u32>> {
        let in_file = |dword| {
            let copy = promoted.get(&self.unit_of(dword))?;
            Some(copy.first_dword() + dword % UNIT_DWORDS)
        };
        self.dwords.clone().map(in_file).collect()
    }
}

/// Promotes up to `room` vec4s, in order of buffer and offset.
pub(super) fn promote(shader: &mut Shader, room: u32, file: &mut ConstantFile) {
    let mut wanted = BTreeSet::new();
    for inst in shader.all_insts() {
        if let Some(load) = KnownLoad::of(shader, inst) {
            wanted.extend(load.dwords.clone().map(|dword| load.unit_of(dword)));
        }
    }
    let mut promoted = BTreeMap::new();
    for unit in wanted.into_iter().take((room / UPLOAD_VEC4S) as usize) {
        promoted.insert(unit, add_to_file(file, unit));
    }
    rewrite_each(shader, |b, inst| {
        let in_file = KnownLoad::of(b, inst).and_then(|load| load.dwords_in_file(&promoted));
        let Some(in_file) = in_file else {
            return Rewrite::Keep;
        };
        let value = from_dwords(b, b.ty(inst), |b, ty, dword| {
            load_dword(b, ty, in_file[dword as usize])
        });
        Rewrite::Value(value)
    });
}

/// Gives `unit` the next rows of the file. It joins the last range if it continues that.
fn add_to_file(file: &mut ConstantFile, unit: Unit) -> Section {
    let section = file.reserve_aligned(UNIT_DWORDS);
    let offset = DWORD_BYTES * UNIT_DWORDS * unit.index;
    if let Some(last) = file.ubo_ranges.last_mut()
        && last.buffer == unit.buffer
        && last.offset + VEC4_BYTES * last.section.vec4s == offset
    {
        last.section.vec4s += section.vec4s;
    } else {
        file.ubo_ranges.push(UboRange {
            buffer: unit.buffer,
            offset,
            section,
        });
    }
    section
}
