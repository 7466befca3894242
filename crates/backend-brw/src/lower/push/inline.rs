//! The first range of a compute, task or mesh shader, as inline data.
//!
//! This generation pushes nothing to those stages. The command that starts them carries eight dwords
//! instead. As in `anv_nir_compute_push_layout.c`, those are all the dwords that are read, if they fit.
//! Otherwise they are the range's address, and the driver's own values if those fit.

use std::collections::BTreeSet;
use std::ops::Range;

use ir_backend::lowering::bytes_at;
use ir_builder::{Rewrite, rewrite};
use ir_core::intrinsics::Align;
use ir_core::{Scalar, Shader, Type};

use super::load_within_4_gib;
use crate::hardware::{DWORD_BYTES, INLINE_DWORDS};
use crate::intrinsics::{LoadInlineDataIntel, LoadPushDataIntel};
use crate::layout::{InlineData, PushLayout};

/// The dwords of the range that a load can reach.
fn reach(load: LoadPushDataIntel) -> Range<u32> {
    load.base / DWORD_BYTES..(load.base + load.range).div_ceil(DWORD_BYTES)
}

fn choose(shader: &Shader, push: &PushLayout) -> InlineData {
    let loads = shader.all_insts().filter_map(|inst| shader.intrinsic(inst));
    let read: BTreeSet<u32> = loads.flat_map(reach).collect();
    let mut inline = InlineData {
        has_address: read.len() > INLINE_DWORDS,
        dwords: read.into_iter().collect(),
    };
    if inline.has_address {
        inline
            .dwords
            .retain(|dword| DWORD_BYTES * dword >= push.constant_bytes);
        if inline.address_dwords() as usize + inline.dwords.len() > INLINE_DWORDS {
            inline.dwords.clear();
        }
    }
    inline
}

/// Replaces each `load_push_data_intel`.
pub(super) fn lower(shader: &mut Shader, push: &PushLayout) -> InlineData {
    let inline = choose(shader, push);
    rewrite(shader, |b, load: LoadPushDataIntel| {
        let ty = b.current_type();
        // The dwords are in order, and a load has either all of its own among them or none.
        if let Ok(position) = inline.dwords.binary_search(&reach(load).start) {
            let dword = inline.address_dwords() + position as u32;
            let from_inline = LoadInlineDataIntel {
                offset: load.offset,
                base: DWORD_BYTES * dword + load.base % DWORD_BYTES,
                range: load.range,
            };
            return Rewrite::Value(b.emit(ty, from_inline));
        }
        let address_type = Type::vector(Scalar::U32, 2);
        let address = LoadInlineDataIntel {
            offset: b.imm_u32(0),
            base: 0,
            range: bytes_at(0, address_type).end,
        };
        let address = b.emit(address_type, address);
        let halves = [0, 1].map(|half| b.extract(address, half));
        let offset = b.iadd_imm(load.offset, load.base);
        let align = Align::bytes(ty.bits() / u8::BITS);
        Rewrite::Value(load_within_4_gib(b, halves, offset, align))
    });
    inline
}
