//! The rules of types, module-level values, entry points and the call graph.

use super::body::Call;
use super::cycles::{circular_type, is_address_of_struct};
use super::{Culprit, MAX_TYPE_DEPTH, ValidationError, Verdict, require};
use crate::{
    ArrayType, EntryPoint, ExecMode, Function, Length, Mode, Op, Shader, Table, Type, TypeKind,
    Value, VariableDecl,
};

pub(super) fn check_declarations(shader: &Shader) -> Result<(), ValidationError> {
    let blame = |culprit| move |rule: &'static str| ValidationError::new(shader, culprit, rule);

    let mut depths = vec![None; shader.types.len()];
    for ty in (0..shader.types.len()).map(Type::interned) {
        // A pointer may point at a type of the greatest depth.
        let allowance = MAX_TYPE_DEPTH + u32::from(shader.as_pointer(ty).is_some());
        depth(shader, ty, allowance, &mut depths).map_err(blame(Culprit::Type(ty)))?;
    }
    if let Some(ty) = circular_type(shader) {
        return Err(ValidationError::new(
            shader,
            Culprit::Type(ty),
            "it is defined by a value that needs it",
        ));
    }
    for value in shader.globals() {
        check_global(shader, value).map_err(blame(Culprit::Inst(value.inst())))?;
    }
    for variable in shader.variables() {
        let decl = &shader[variable];
        check_variable(shader, decl).map_err(blame(Culprit::Inst(decl.pointer().inst())))?;
    }
    for function in shader.functions() {
        let are_typed = shader[function]
            .params
            .iter()
            .all(|param| param.ty != Type::VOID);
        require(are_typed, "a parameter has no type")
            .map_err(blame(Culprit::Function(function)))?;
    }
    for (position, entry) in shader.entry_points.iter().enumerate() {
        check_entry_point(shader, entry).map_err(blame(Culprit::EntryPoint(position)))?;
    }
    for (position, &kept) in shader.kept.iter().enumerate() {
        require(
            is_module_opaque(shader, kept),
            "it is not a module-level opaque instruction",
        )
        .map_err(blame(Culprit::Kept(position)))?;
    }
    Ok(())
}

fn check_global(shader: &Shader, value: Value) -> Verdict {
    let op = shader.op(value);
    let needs_body =
        op.is_control() || matches!(op, Op::Local(_) | Op::Call(_) | Op::Intrinsic(..));
    require(!needs_body, "it cannot stand at module level")?;
    require(
        shader.srcs(value).all(|src| shader.is_global(src)),
        "a source is not module-level",
    )?;
    for src in shader.srcs(value) {
        shader.check_reference(value.inst(), src)?;
    }
    shader.check_types(value)
}

fn check_variable(shader: &Shader, variable: &VariableDecl) -> Verdict {
    let fits = |value| is_module_value(shader, value) && shader.ty(value) == variable.ty();
    require(
        variable.initializer.is_none_or(fits),
        "its initialiser is not a module-level value of its type",
    )?;
    require(
        variable.mode() != Mode::Function,
        "only a `local` is in function memory",
    )?;
    require(
        variable.mode() != Mode::Global,
        "only an address reaches global memory",
    )
}

fn check_entry_point(shader: &Shader, entry: &EntryPoint) -> Verdict {
    let function = &shader[entry.function];
    let is_plain = !function.removed && function.params.is_empty() && function.result == Type::VOID;
    require(
        is_plain,
        "its function must exist, and have no parameters and no result",
    )?;

    let is_global = |value| shader.is_global(shader.resolve(value));
    require(entry.values().all(is_global), "it names a local value")?;

    let is_size = |value| {
        let ty = shader.ty(value);
        ty.is_int() && ty.is_vector() && ty.components() == 3 && is_module_value(shader, value)
    };
    require(
        entry.workgroup_size.is_none_or(is_size),
        "its size is not three integers",
    )?;

    // An untyped variable is an opaque instruction.
    let is_variable = |&value: &Value| matches!(shader.op(value), Op::Variable(_) | Op::Opaque(_));
    require(
        entry.interface.iter().all(is_variable),
        "its interface lists more than variables",
    )?;

    let has_one_kind = |mode: &ExecMode| mode.numbers.is_empty() || mode.values.is_empty();
    require(
        entry.modes.iter().all(has_one_kind),
        "a mode has both numbers and values",
    )
}

fn is_module_opaque(shader: &Shader, value: Value) -> bool {
    shader.is_global(value) && matches!(shader.op(value), Op::Opaque(_))
}

fn is_module_value(shader: &Shader, value: Value) -> bool {
    let value = shader.resolve(value);
    shader.is_global(value) && !shader.is_reference(value)
}

/// How deep `ty` nests. A struct that holds itself runs out of `allowance`.
fn depth(
    shader: &Shader,
    ty: Type,
    allowance: u32,
    known: &mut [Option<u32>],
) -> Result<u32, &'static str> {
    const TOO_DEEP: &str =
        "it holds itself, or passes the limit of 255 levels of struct and array nesting";
    let Some(index) = ty.interned_index() else {
        return Ok(0);
    };
    if let Some(depth) = known[index] {
        return require(depth <= allowance, TOO_DEEP).map(|()| depth);
    }
    let mut holding = |part: Type| -> Result<u32, &'static str> {
        require(part != Type::VOID, "it holds `void`")?;
        let left = allowance.checked_sub(1).ok_or(TOO_DEEP)?;
        Ok(depth(shader, part, left, known)? + 1)
    };
    let depth = match shader.kind(ty) {
        TypeKind::Array(array) => {
            check_length(shader, array)?;
            holding(array.element)?
        }
        TypeKind::Struct(handle) => {
            let mut deepest = 0;
            for member in &shader[handle].members {
                deepest = deepest.max(holding(member.ty)?);
            }
            deepest
        }
        // Types refer to themselves only through the address of a struct.
        TypeKind::Pointer(_) if is_address_of_struct(shader, ty) => 0,
        TypeKind::Pointer(pointer) => holding(pointer.pointee)?,
        TypeKind::Opaque(value) => {
            require(
                is_module_opaque(shader, value),
                "no module-level opaque instruction declares it",
            )?;
            0
        }
        _ => 0,
    };
    known[index] = Some(depth);
    Ok(depth)
}

fn check_length(shader: &Shader, array: ArrayType) -> Verdict {
    let positive = match array.length {
        Length::Fixed(count) => count > 0,
        Length::Spec(value) => {
            let ty = shader.ty(value);
            let value = shader.resolve(value);
            // Once specialisation has made it a constant, it can be checked.
            let may_be_positive =
                shader.const_bits(value).is_none() || shader.const_u32(value) > Some(0);
            is_module_value(shader, value) && ty.is_int() && ty.is_scalar() && may_be_positive
        }
        Length::Runtime => true,
    };
    require(
        positive,
        "an array's length is not a positive 32-bit integer",
    )
}

/// Peels off functions that nothing calls; whatever is left lies on a cycle or below one.
pub(super) fn check_call_graph(shader: &Shader, calls: Vec<Call>) -> Result<(), ValidationError> {
    if calls.is_empty() {
        return Ok(());
    }
    let mut callers: Table<Function, u32> = Table::new();
    for call in &calls {
        callers[call.callee] += 1;
    }
    let mut free: Vec<_> = shader
        .functions()
        .filter(|&function| callers[function] == 0)
        .collect();
    while let Some(function) = free.pop() {
        let first = calls.partition_point(|call| call.caller < function);
        for call in calls[first..]
            .iter()
            .take_while(|call| call.caller == function)
        {
            callers[call.callee] -= 1;
            if callers[call.callee] == 0 {
                free.push(call.callee);
            }
        }
    }
    match shader.functions().find(|&function| callers[function] > 0) {
        Some(function) => {
            let rule = "it is called recursively, which shaders may not do";
            Err(ValidationError::new(
                shader,
                Culprit::Function(function),
                rule,
            ))
        }
        None => Ok(()),
    }
}
