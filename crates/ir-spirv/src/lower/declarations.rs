//! Gives every constant, variable, function and result the type that [`TypeMap`] has for it.
//!
//! A reference to a type keeps the original, so a cooperative matrix still says what its elements are.

use hashbrown::{HashMap, HashSet};
use ir_builder::{PassError, Progress};
use ir_core::{Attrs, Name, Op, Shader, Type, Value, Values, Variable};
use spirv::{Decoration, Op as Spv};

use super::opcode_of;
use super::operation::Operation;
use super::types::TypeMap;
use crate::tables;

/// The most parts that one replicated value is spelt out as.
pub(super) const MAX_REPLICAS: u32 = 1 << 16;

/// Whether a module-level instruction with this opcode may need lowering.
fn is_lowered(opcode: Spv) -> bool {
    use Spv::*;
    matches!(
        opcode,
        TypeFloat | TypeVector | TypeVectorIdEXT | TypeUntypedPointerKHR
    ) || is_replicated(opcode)
}

fn is_replicated(opcode: Spv) -> bool {
    matches!(
        opcode,
        Spv::ConstantCompositeReplicateEXT | Spv::SpecConstantCompositeReplicateEXT
    )
}

pub(super) fn lower(shader: &mut Shader, types: &mut TypeMap) -> Result<Progress, PassError> {
    let needs_lowering = |global| opcode_of(shader, global).is_some_and(is_lowered);
    if !shader.globals().any(needs_lowering) {
        return Ok(Progress::Unchanged);
    }

    let mut decorations = HashMap::<Value, Attrs>::new();
    for &kept in &shader.kept {
        let note = Operation::read(shader, kept.inst()).expect("what is kept is opaque");
        types.read_note(&note);
        if let (Some(Spv::Decorate), Some(&target)) = (note.opcode, note.srcs.first()) {
            decorate(decorations.entry(target).or_default(), &note.words);
        }
    }
    lower_globals(shader, types, &decorations)?;

    for function in shader.functions_to_edit() {
        let mut decl = shader[function].clone();
        for param in &mut decl.params {
            param.ty = types.map(shader, param.ty);
        }
        decl.result = types.map(shader, decl.result);
        shader[function] = decl;
    }
    for inst in shader.all_insts().collect::<Vec<_>>() {
        let values = match shader.op(inst).label() {
            Some(label) => Values::from(shader.params(label)),
            None => Values::from([inst.value()]),
        };
        for &value in &values {
            let ty = types.map(shader, shader.ty(value));
            shader.set_type(value, ty);
        }
    }
    Ok(Progress::Changed)
}

/// Adds the decoration with these words to `attrs`, if they can hold it.
fn decorate(attrs: &mut Attrs, words: &[u32]) {
    let Some(decoration) = words.first().copied().and_then(Decoration::from_u32) else {
        return;
    };
    if let (Some(attr), Some(&number)) = (tables::attr_from_spirv(decoration), words.get(1)) {
        attrs.set(attr, number);
    } else if let Some(qualifier) = tables::qualifier_from_spirv(decoration) {
        attrs.qualifiers |= qualifier;
    }
}

fn lower_globals(
    shader: &mut Shader,
    types: &mut TypeMap,
    decorations: &HashMap<Value, Attrs>,
) -> Result<(), PassError> {
    let mut old_variables = HashSet::new();
    // Each comes after its sources, which have therefore been replaced by then.
    for old in shader.globals().collect::<Vec<_>>() {
        let op = shader.op(old);
        let ty = types.map(shader, shader.ty(old));
        let is_replicated =
            opcode_of(shader, old).is_some_and(is_replicated) && shader.part_count(ty).is_some();
        if op == Op::TypeRef || (ty == shader.ty(old) && !is_replicated) {
            continue;
        }
        let new = match op {
            Op::Variable(variable) => {
                old_variables.insert(variable);
                retyped_variable(shader, types, variable)
            }
            Op::Null => shader.zero(ty),
            Op::Opaque(_) => {
                let attrs = decorations.get(&old).copied().unwrap_or_default();
                lower_opaque_global(shader, types, old, attrs).ok_or_else(|| {
                    let construct =
                        format!("this `{}` of an extension's type", shader.op_name(old));
                    PassError::unsupported(construct, "compute the value in a function")
                })?
            }
            _ => {
                let srcs: Values = shader.srcs(old).collect();
                shader.global(op, ty, &srcs)
            }
        };
        shader.replace(old, new);
    }

    let mut entry_points = std::mem::take(&mut shader.entry_points);
    for listed in entry_points
        .iter_mut()
        .flat_map(|entry| &mut entry.interface)
    {
        *listed = shader.resolve(*listed);
        if shader.op(*listed) == Op::Cast {
            *listed = shader.src(*listed, 0);
        }
    }
    shader.entry_points = entry_points;
    let mut kept = std::mem::take(&mut shader.kept);
    kept.retain(|&value| !shader.is_removed(value));
    shader.kept = kept;
    shader.retain_variables(|_, variable| !old_variables.contains(&variable));
    Ok(())
}

fn retyped_variable(shader: &mut Shader, types: &mut TypeMap, variable: Variable) -> Value {
    let old = shader[variable].clone();
    let ty = types.map(shader, old.ty());
    let new = shader.add_variable(old.name, old.mode(), ty);
    shader[new].attrs = old.attrs;
    shader[new].initializer = old.initializer;
    shader[new].pointer()
}

fn lower_opaque_global(
    shader: &mut Shader,
    types: &mut TypeMap,
    old: Value,
    attrs: Attrs,
) -> Option<Value> {
    let declared = Operation::read(shader, old.inst())?;
    let ty = types.map(shader, declared.ty);
    match (declared.opcode?, &declared.srcs[..]) {
        (Spv::Constant | Spv::SpecConstant, []) if ty.is_scalar() => {
            Some(shader.splat_constant(ty, (*declared.words.first()?).into()))
        }
        (Spv::ConstantComposite | Spv::SpecConstantComposite, parts) => {
            composite(shader, ty, parts)
        }
        (opcode, &[part]) if is_replicated(opcode) => {
            let count = shader
                .part_count(ty)
                .filter(|&count| count <= MAX_REPLICAS)?;
            composite(shader, ty, &vec![part; count as usize])
        }
        (Spv::UntypedVariableKHR, &[data_type, ref initializer @ ..]) => {
            let mode = shader.as_pointer(ty)?.mode;
            let contents = types.map(shader, shader.ty(data_type));
            let variable = shader.add_variable(Name::NONE, mode, contents);
            shader[variable].attrs = attrs;
            shader[variable].initializer = initializer.first().copied();
            let pointer = shader[variable].pointer();
            Some(shader.global(Op::Cast, ty, &[pointer]))
        }
        _ => None,
    }
}

fn composite(shader: &mut Shader, ty: Type, parts: &[Value]) -> Option<Value> {
    let fits = |(index, &part)| shader.part_type(ty, index) == Some(shader.ty(part));
    let is_whole = shader.part_count(ty) == Some(parts.len() as u32) && (0..).zip(parts).all(fits);
    is_whole.then(|| shader.composite(ty, parts))
}
