//! Which components of vectors are read.

use ir_core::{Op, Shader, Table, Value};

/// For each vector, a bit for each component that something may read.
pub fn used_components(shader: &Shader) -> Table<Value, u8> {
    let mut used = Table::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Extract(index) => used[shader.src(inst, 0)] |= 1u8.unbounded_shl(index),
            Op::Insert(index) if shader.ty(inst).is_vector() => {
                used[shader.src(inst, 0)] |= !(1 << index);
                used[shader.src(inst, 1)] = u8::MAX;
            }
            Op::Shuffle(lanes) => {
                let in_first = shader.ty(shader.src(inst, 0)).components();
                for pick in (0..shader.ty(inst).components()).filter_map(|lane| lanes.get(lane)) {
                    match pick.checked_sub(in_first) {
                        None => used[shader.src(inst, 0)] |= 1 << pick,
                        Some(component) => used[shader.src(inst, 1)] |= 1 << component,
                    }
                }
            }
            _ => shader.srcs(inst).for_each(|src| used[src] = u8::MAX),
        }
    }
    used
}
