//! Questions and edits that several of these passes have in common.

use hashbrown::HashMap;
use ir_builder::PassError;
use ir_core::{
    Attrs, Inst, Mode, Op, Shader, Struct, Table, Traits, Type, TypeKind, Value, Values, Variable,
};

use crate::function::inline_all;

/// An error about `inst`, which names its line if the shader has lines.
pub(super) fn refuse(shader: &Shader, inst: Inst, construct: &str, advice: &str) -> PassError {
    let Some(position) = shader.position(shader.loc(inst)) else {
        return PassError::unsupported(construct, advice);
    };
    let file = shader.name(position.file);
    PassError::unsupported(format!("{construct} at {file}:{}", position.line), advice)
}

/// Declares a capability, given by its number in the Khronos registry.
pub(super) fn require_capability(shader: &mut Shader, capability: u32) {
    let declared = &mut shader.origin.capabilities;
    // The writer chooses the capabilities of a shader that declares none at all.
    if !declared.is_empty() && !declared.contains(&capability) {
        declared.push(capability);
    }
}

/// Inlines every call, if any function has a parameter for which `is_in_the_way` holds.
pub(super) fn inline_if_passed(
    shader: &mut Shader,
    is_in_the_way: impl Fn(&Shader, Type) -> bool,
) -> Result<(), PassError> {
    let is_passed = shader
        .functions()
        .flat_map(|function| &shader[function].params)
        .any(|param| is_in_the_way(shader, param.ty));
    if is_passed {
        inline_all(shader)?;
    }
    Ok(())
}

/// Removes those of `candidates` that nothing uses. Each must come after its sources.
pub(super) fn remove_unused(shader: &mut Shader, candidates: &[Value]) {
    let mut use_counts = Table::<Value, u32>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        shader.srcs(inst).for_each(|src| use_counts[src] += 1);
    }
    for &value in candidates.iter().rev() {
        if use_counts[value] == 0 && !shader.is_global(value) && !shader.is_removed(value) {
            shader.srcs(value).for_each(|src| use_counts[src] -= 1);
            shader.remove(value.inst());
        }
    }
}

/// The decorations that the IR does not model, such as HLSL's semantics, by their target.
pub(super) struct Decorations(HashMap<Value, Vec<Value>>);

impl Decorations {
    pub(super) fn of(shader: &Shader) -> Self {
        let mut by_target = HashMap::<Value, Vec<Value>>::new();
        for &kept in &shader.kept {
            if shader.effects(kept).has(Traits::CAN_ELIMINATE)
                && let Some(target) = shader.srcs(kept).next()
            {
                by_target.entry(target).or_default().push(kept);
            }
        }
        Self(by_target)
    }

    /// Declares a variable that takes over from `original`, in its memory and with its decorations.
    pub(super) fn declare_like(
        &self,
        shader: &mut Shader,
        original: Variable,
        name: &str,
        ty: Type,
        attrs: Attrs,
    ) -> Value {
        let name = shader.intern_name(name);
        let variable = shader.add_variable(name, shader[original].mode(), ty);
        shader[variable].attrs = attrs;
        let pointer = shader[variable].pointer();
        let decorations = self.0.get(&shader[original].pointer());
        for &decoration in decorations.into_iter().flatten() {
            let mut srcs: Values = shader.srcs(decoration).collect();
            srcs[0] = pointer;
            let copy = shader.global(shader.op(decoration), Type::VOID, &srcs);
            shader.kept.push(copy);
        }
        pointer
    }
}

/// `name` followed by `suffix`. What has no name gets none.
pub(super) fn suffixed(name: &str, suffix: &str) -> String {
    if name.is_empty() {
        return String::new();
    }
    format!("{name}{suffix}")
}

/// The structs that some types are, hold or point at.
#[derive(Default)]
pub(super) struct StructSet {
    is_seen: Table<Type, bool>,
    /// In the order that they were found.
    pub(super) structs: Vec<Struct>,
}

impl StructSet {
    pub(super) fn add_within(&mut self, shader: &Shader, ty: Type) {
        if ty.is_numeric() || self.is_seen[ty] {
            return;
        }
        // Pointers can make a chain of any length, so this does not recurse.
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if std::mem::replace(&mut self.is_seen[ty], true) {
                continue;
            }
            match shader.kind(ty) {
                TypeKind::Array(array) => pending.push(array.element),
                TypeKind::Pointer(pointer) => pending.push(pointer.pointee),
                TypeKind::Struct(found) => {
                    self.structs.push(found);
                    pending.extend(shader[found].members.iter().map(|member| member.ty));
                }
                _ => {}
            }
        }
    }

    /// Whether the struct type `ty` is among them.
    pub(super) fn contains(&self, ty: Type) -> bool {
        self.is_seen[ty]
    }
}

/// Whether `ty` is a scalar, a vector or a matrix of 32-bit floats.
pub(super) fn is_f32(ty: Type) -> bool {
    ty.scalar() == Some(ir_core::Scalar::F32)
}

/// Whether `op` only moves the parts of composites.
pub(super) fn is_move(op: Op) -> bool {
    matches!(
        op,
        Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_)
    )
}

/// Whether variables in `mode` are bound through descriptors.
pub(super) fn has_descriptors(mode: Mode) -> bool {
    matches!(mode, Mode::Uniform | Mode::Ubo | Mode::Ssbo)
}
