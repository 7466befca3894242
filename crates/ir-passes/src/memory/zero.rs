//! Clears shared memory with all the invocations of a workgroup.
//!
//! Invocation `i` of `n` clears chunks `i`, `i + n` and so on, so neighbours write neighbouring banks.

use std::ops::Range;

use ir_builder::Builder;
use ir_core::intrinsics::{Access, Align, StoreShared, WriteMask};
use ir_core::{BuiltIn, Type, Value};

use super::layout::{MAX_ALIGN, WORD_BYTES};

/// Stores zeros to `bytes`, whose ends are multiples of a word. The caller adds the barrier.
pub(super) fn clear_shared(b: &mut Builder<'_>, bytes: Range<u32>, invocations: u32) {
    let chunk_bytes = 1 << (bytes.start | bytes.end | MAX_ALIGN).trailing_zeros();
    assert!(chunk_bytes >= WORD_BYTES, "only whole words are cleared");
    let chunks = bytes.len() as u32 / chunk_bytes;
    let clear = |b: &mut Builder<'_>, chunk: Value| {
        let distance = b.imul_imm(chunk, chunk_bytes);
        let store = StoreShared {
            value: b.zero(Type::U32.with_components(chunk_bytes / WORD_BYTES)),
            offset: b.iadd_imm(distance, bytes.start),
            align: Align::bytes(chunk_bytes),
            access: Access::NONE,
            mask: WriteMask::ALL,
        };
        b.effect(store);
    };

    let first = b.system_value(Type::U32, BuiltIn::LOCAL_INVOCATION_INDEX);
    if chunks <= invocations {
        let has_chunk = b.ult_imm(first, chunks);
        b.if_then(has_chunk, |b| clear(b, first));
        return;
    }
    b.repeat(&[first], &[], |b, current, labels| {
        clear(b, current[0]);
        let next = b.iadd_imm(current[0], invocations);
        let count = b.imm_u32(chunks);
        let is_done = b.uge(next, count);
        b.jump_if(is_done, labels.exit, &[]);
        [next].into()
    });
}
