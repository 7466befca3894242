//! Promotes parts of uniform buffers to the constant file.
//!
//! An instruction can take a constant as its operand, where a uniform buffer needs a load from
//! memory. So the driver copies the vec4s that are read at known offsets into the file, as far as
//! there is room (compare `ir3_nir_analyze_ubo_ranges.c`). Any other load stays `load_ubo`.
//!
//! With bytes 32 to 47 of the buffer copied to vec4 0:
//!
//! ```text
//! %y: f32 = load_ubo 0, 36    =>    %y: f32 = load_const_ir3 0, base=1
//! ```

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::LoadUbo;
use ir_core::{Inst, Shader};

use super::constants::{from_dwords, load_dword};
use crate::hardware::{DWORD_BYTES, VEC4_BYTES, VEC4_DWORDS, limits};
use crate::layout::{ConstantFile, Section, UboRange};

/// One vec4 of a uniform buffer, which is the unit of promotion.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BufferVec4 {
    buffer: u32,
    index: u32,
}

/// A load of whole dwords, from a buffer and an offset that are both constant.
struct KnownLoad {
    buffer: u32,
    dwords: Range<u32>,
}

impl KnownLoad {
    fn of(shader: &Shader, inst: Inst) -> Option<Self> {
        let load: LoadUbo = shader.intrinsic(inst)?;
        let buffer = shader.const_u32(load.buffer)?;
        let offset = shader.const_u32(load.offset)?;
        let ty = shader.ty(inst);
        let is_whole_dwords = ty.bits() >= u32::BITS && offset.is_multiple_of(DWORD_BYTES);
        if !is_whole_dwords || offset >= limits::UBO_BYTES {
            return None;
        }
        let first = offset / DWORD_BYTES;
        let count = ty.components() * ty.bits() / u32::BITS;
        Some(Self {
            buffer,
            dwords: first..first + count,
        })
    }

    fn vec4_of(&self, dword: u32) -> BufferVec4 {
        BufferVec4 {
            buffer: self.buffer,
            index: dword / VEC4_DWORDS,
        }
    }

    /// The dword of the file for each of its own, if all of them were promoted.
    fn dwords_in_file(&self, promoted: &BTreeMap<BufferVec4, Section>) -> Option<Vec<u32>> {
        let in_file = |dword| {
            let copy = promoted.get(&self.vec4_of(dword))?;
            Some(copy.first_dword() + dword % VEC4_DWORDS)
        };
        self.dwords.clone().map(in_file).collect()
    }
}

/// Promotes up to `room` vec4s, in order of buffer and offset.
pub(super) fn promote(shader: &mut Shader, room: u32, file: &mut ConstantFile) {
    let mut wanted = BTreeSet::new();
    for inst in shader.all_insts() {
        if let Some(load) = KnownLoad::of(shader, inst) {
            wanted.extend(load.dwords.clone().map(|dword| load.vec4_of(dword)));
        }
    }
    let mut promoted = BTreeMap::new();
    for vec4 in wanted.into_iter().take(room as usize) {
        promoted.insert(vec4, add_to_file(file, vec4));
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

/// Gives `vec4` the next row of the file. It joins the last range if it continues that.
fn add_to_file(file: &mut ConstantFile, vec4: BufferVec4) -> Section {
    let section = file.reserve(VEC4_DWORDS);
    let offset = VEC4_BYTES * vec4.index;
    if let Some(last) = file.ubo_ranges.last_mut()
        && last.buffer == vec4.buffer
        && last.offset + VEC4_BYTES * last.section.vec4s == offset
    {
        last.section.vec4s += 1;
    } else {
        file.ubo_ranges.push(UboRange {
            buffer: vec4.buffer,
            offset,
            section,
        });
    }
    section
}
