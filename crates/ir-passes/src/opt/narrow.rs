//! Loading only the part of a value that is used.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Align, Load};
use ir_core::{Inst, Op, Shader, Table, Type, Value};

use crate::analysis::parts::leaf_count_is_within;

/// An aggregate with more leaves than this is not loaded whole just to be taken apart.
const MAX_WHOLE_LEAVES: u32 = 32;

#[derive(Clone, Copy, Default)]
struct Uses {
    extracts: u32,
    /// How many of those have not become loads.
    extracts_left: u32,
    others: bool,
}

/// Whether `whole` is a load of which a part could be cheaper to load. A part of a whole vector
/// variable takes an access chain, which saves nothing.
#[inline]
pub(super) fn may_be_narrowed(shader: &Shader, whole: Value) -> bool {
    shader.is::<Load>(whole)
        && (!shader.ty(whole).is_vector() || shader.deref_parent(shader.src(whole, 0)).is_some())
}

/// Whether a value of type `ty` with these uses is better loaded in parts.
fn pays(shader: &Shader, ty: Type, uses: Uses) -> bool {
    !uses.others && (uses.extracts == 1 || !leaf_count_is_within(shader, ty, MAX_WHOLE_LEAVES))
}

/// Turns an extract from a load into a load of that part, if it is the load's only user, or if the
/// load is of a large aggregate that is only taken apart.
#[tracing::instrument(level = "debug", skip_all)]
pub fn narrow_loads(shader: &mut Shader) -> Progress {
    let mut uses = Table::<Value, Uses>::with_bound(shader.inst_bound());
    let mut extracts = Vec::new();
    for function in shader.functions() {
        for inst in shader.body(function) {
            if let Op::Extract(index) = shader.op(inst) {
                let whole = &mut uses[shader.src(inst, 0)];
                whole.extracts += 1;
                whole.extracts_left += 1;
                extracts.push((inst, index));
            } else {
                shader.srcs(inst).for_each(|src| uses[src].others = true);
            }
        }
    }
    let mut emptied = Vec::<Inst>::new();
    for (extract, index) in extracts {
        let whole = shader.src(extract, 0);
        let Some(load) = shader.intrinsic::<Load>(whole) else {
            continue;
        };
        let part_type = shader.ty(extract);
        // SPIRV-Cross misreads an array that is loaded by itself from a buffer, in HLSL.
        let leaves_array =
            shader.as_array(part_type).is_some() && !pays(shader, part_type, uses[extract.value()]);
        if !may_be_narrowed(shader, whole)
            || !pays(shader, shader.ty(whole), uses[whole])
            || leaves_array
            || shader.as_pointer(part_type).is_some()
            || load.access.is_volatile()
            || load.align != Align::NATURAL
        {
            continue;
        }
        // The part is read where the whole was, since memory may change in between.
        let mut b = Builder::replacing(shader, whole.inst());
        let pointer = b.part(load.pointer, index);
        let access = load.access | b.declared_access(pointer);
        let part = b.emit(
            b.ty(extract),
            Load {
                pointer,
                access,
                ..load
            },
        );
        uses[part] = uses[extract.value()];
        crate::edit::replace_value(shader, extract.value(), part);
        uses[whole].extracts_left -= 1;
        emptied.push(whole.inst());
    }
    // A load stays if one of its parts is still taken from it.
    emptied
        .iter()
        .filter(|load| uses[load.value()].extracts_left == 0)
        .for_each(|&load| shader.remove(load));
    (!emptied.is_empty()).into()
}
