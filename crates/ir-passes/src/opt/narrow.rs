//! Loading only the part of a value that is used.
//!
//! ```text
//! %light = load @light                      %at = member @light, 2
//! %range = extract %light, 2        =>      %range = load %at
//! ```
//!
//! The part is loaded where the whole was, and not where the extract was, so a store between the
//! two makes no difference. A volatile load stays as it is, since reading less of it is observable.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Align, Load};
use ir_core::{Inst, Op, Shader, Table, Type, Value};

use crate::analysis::parts::leaf_count_is_within;
use crate::edit::replace_value;

/// An aggregate with more leaves than this is not loaded whole just to be taken apart.
const MAX_WHOLE_LEAVES: u32 = 32;

/// How one value is used.
#[derive(Clone, Copy, Default)]
struct Uses {
    extracts: u32,
    /// How many of those have not become loads.
    extracts_left: u32,
    /// Whether anything but an extract uses it.
    used_whole: bool,
}

impl Uses {
    /// Whether a value of type `ty` with these uses is better loaded in parts.
    fn favour_parts(self, shader: &Shader, ty: Type) -> bool {
        !self.used_whole
            && (self.extracts == 1 || !leaf_count_is_within(shader, ty, MAX_WHOLE_LEAVES))
    }
}

/// Whether `whole` is a load of which a part could be cheaper to load.
#[inline]
pub(super) fn may_be_narrowed(shader: &Shader, whole: Value) -> bool {
    // To load one component of a vector variable takes an access chain, which saves nothing.
    let is_vector_variable =
        || shader.ty(whole).is_vector() && shader.deref_parent(shader.src(whole, 0)).is_none();
    shader.is::<Load>(whole) && !is_vector_variable()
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
                for src in shader.srcs(inst) {
                    uses[src].used_whole = true;
                }
            }
        }
    }

    // Extracts are in program order, so a chain of them narrows one load step by step.
    let mut narrowed = Vec::<Value>::new();
    for (extract, index) in extracts {
        let whole = shader.src(extract, 0);
        let Some(load) = load_to_narrow(shader, &uses, extract) else {
            continue;
        };
        let mut b = Builder::replacing(shader, whole.inst());
        let pointer = b.part(load.pointer, index);
        let part_load = Load {
            pointer,
            access: load.access | b.declared_access(pointer),
            ..load
        };
        let part = b.emit(b.ty(extract), part_load);
        uses[part] = uses[extract.value()];
        replace_value(shader, extract.value(), part);
        uses[whole].extracts_left -= 1;
        narrowed.push(whole);
    }

    for &whole in &narrowed {
        if uses[whole].extracts_left == 0 {
            shader.remove(whole.inst());
        }
    }
    (!narrowed.is_empty()).into()
}

/// The load that `extract` takes a part of, if that part should be loaded by itself.
fn load_to_narrow(shader: &Shader, uses: &Table<Value, Uses>, extract: Inst) -> Option<Load> {
    let whole = shader.src(extract, 0);
    let load = shader.intrinsic::<Load>(whole)?;
    let part_type = shader.ty(extract);

    let pays = may_be_narrowed(shader, whole) && uses[whole].favour_parts(shader, shader.ty(whole));
    // An explicit alignment is that of the whole, and says nothing about the part.
    let is_plain = !load.access.is_volatile() && load.align == Align::NATURAL;
    // SPIRV-Cross misreads an array that is loaded by itself from a buffer, in HLSL. So an array is
    // loaded only on the way to one of its elements.
    let leaves_array_load = shader.as_array(part_type).is_some()
        && !uses[extract.value()].favour_parts(shader, part_type);
    let is_pointer = shader.as_pointer(part_type).is_some();
    (pays && is_plain && !leaves_array_load && !is_pointer).then_some(load)
}
