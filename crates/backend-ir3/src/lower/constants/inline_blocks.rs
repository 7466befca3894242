//! Reads inline uniform blocks from the constant file.
//!
//! Such a block has no descriptor. Its bytes lie in its set's memory, and the driver copies them into
//! the file (`lower_inline_ubo` in `tu_shader.cc`).

use ir_backend::lowering::bytes_at;
use ir_backend::resources::PlacedBinding;
use ir_builder::{Rewrite, rewrite};
use ir_core::Shader;

use super::load_bytes;
use crate::hardware::DWORD_BYTES;
use crate::intrinsics::LoadInlineBlockIr3;
use crate::layout::{ConstantFile, InlineBlock};

pub(super) fn lower(shader: &mut Shader, blocks: &[PlacedBinding], file: &mut ConstantFile) {
    if blocks.is_empty() {
        return;
    }
    let mut bytes_read = vec![0; blocks.len()];
    for inst in shader.all_insts() {
        if let Some(LoadInlineBlockIr3 { offset, block }) = shader.intrinsic(inst) {
            let end = shader
                .const_u32(offset)
                .map_or(u32::MAX, |start| bytes_at(start, shader.ty(inst)).end);
            bytes_read[block as usize] = end.max(bytes_read[block as usize]);
        }
    }
    for (block, read) in blocks.iter().zip(bytes_read) {
        let bytes = block.declared.count;
        let section = file.reserve_aligned(read.min(bytes).div_ceil(DWORD_BYTES));
        file.inline_blocks.push(InlineBlock {
            slot: block.slot,
            offset: block.offset,
            bytes,
            section,
        });
    }
    rewrite(shader, |b, load: LoadInlineBlockIr3| {
        let base = file.inline_blocks[load.block as usize]
            .section
            .first_dword();
        Rewrite::Value(load_bytes(b, b.current_type(), load.offset, base))
    });
}
