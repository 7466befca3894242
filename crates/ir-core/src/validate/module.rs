//! The rules of types, module-level values, entry points and the call graph.

use super::cycles::{circular_type, is_address_of_struct};
use super::{Culprit, MAX_TYPE_DEPTH, ValidationError, Verdict, require};
use crate::{ArrayType, Function, Length, Mode, Op, Shader, Table, Type, TypeKind, Value};

pub(super) fn check_declarations(shader: &Shader) -> Result<(), ValidationError> {
    let blame = |culprit| move |rule: &'static str| ValidationError::new(shader, culprit, rule);
    let mut depths = vec![None; shader.types.len()];
    for ty in (0..shader.types.len()).map(Type::interned) {
        let allowance = MAX_TYPE_DEPTH + u32::from(shader.as_pointer(ty).is_some());
        depth(shader, ty, allowance, &mut depths).map_err(blame(Culprit::Type(ty)))?;
    }
    if let Some(ty) = circular_type(shader) {
        return Err(blame(Culprit::Type(ty))(
            "it is defined by a value that needs it",
        ));
    }
    for value in shader.globals() {
        let op = shader.op(value);
        let needs_body =
            op.is_control() || matches!(op, Op::Local(_) | Op::Call(_) | Op::Intrinsic(..));
        require(!needs_body, "it cannot stand at module level")
            .and(require(
                shader.srcs(value).all(|src| shader.is_global(src)),
                "a source is not module-level",
            ))
            .and(
                shader
                    .srcs(value)
                    .try_for_each(|src| shader.check_reference(value.inst(), src)),
            )
            .and_then(|()| shader.check_types(value))
            .map_err(blame(Culprit::Inst(value.inst())))?;
    }
    for variable in shader.variables().map(|variable| &shader[variable]) {
        let fits = |value| is_module_value(shader, value) && shader.ty(value) == variable.ty();
        require(
            variable.initializer.is_none_or(fits),
            "its initialiser is not a module-level value of its type",
        )
        .and(require(
            variable.mode() != Mode::Function,
            "only a `local` is in function memory",
        ))
        .and(require(
            variable.mode() != Mode::Global,
            "only an address reaches global memory",
        ))
        .map_err(blame(Culprit::Inst(variable.pointer().inst())))?;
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
        let function = &shader[entry.function];
        let takes_nothing =
            !function.removed && function.params.is_empty() && function.result == Type::VOID;
        let is_variable = |&value: &_| matches!(shader.op(value), Op::Variable(_) | Op::Opaque(_));
        let is_size = |ty: Type| ty.is_int() && ty.is_vector() && ty.components() == 3;
        require(
            takes_nothing,
            "its function must exist, and have no parameters and no result",
        )
        .and(require(
            entry.values().all(|v| shader.is_global(shader.resolve(v))),
            "it names a local value",
        ))
        .and(require(
            entry
                .workgroup_size
                .is_none_or(|v| is_size(shader.ty(v)) && is_module_value(shader, v)),
            "its size is not three integers",
        ))
        .and(require(
            entry.interface.iter().all(is_variable),
            "its interface lists more than variables",
        ))
        .and(require(
            entry
                .modes
                .iter()
                .all(|mode| mode.numbers.is_empty() || mode.values.is_empty()),
            "a mode has both numbers and values",
        ))
        .map_err(blame(Culprit::EntryPoint(position)))?;
    }
    let opaque = |&value: &_| shader.is_global(value) && matches!(shader.op(value), Op::Opaque(_));
    match shader.kept.iter().position(|value| !opaque(value)) {
        Some(at) => Err(blame(Culprit::Kept(at))(
            "it is not a module-level opaque instruction",
        )),
        None => Ok(()),
    }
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
        Ok(depth(
            shader,
            part,
            allowance.checked_sub(1).ok_or(TOO_DEEP)?,
            known,
        )? + 1)
    };
    let depth = match shader.kind(ty) {
        TypeKind::Array(array) => {
            check_length(shader, array).and_then(|()| holding(array.element))?
        }
        TypeKind::Struct(handle) => shader[handle]
            .members
            .iter()
            .try_fold(0, |most, member| holding(member.ty).map(|d| d.max(most)))?,
        // Types refer to themselves only through the address of a struct.
        TypeKind::Pointer(_) if is_address_of_struct(shader, ty) => 0,
        TypeKind::Pointer(pointer) => holding(pointer.pointee)?,
        TypeKind::Opaque(value) => {
            let declared = shader.is_global(value) && matches!(shader.op(value), Op::Opaque(_));
            require(declared, "no module-level opaque instruction declares it").map(|()| 0)?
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
            let (value, ty) = (shader.resolve(value), shader.ty(value));
            let counts = shader.const_bits(value).is_none() || shader.const_u32(value) > Some(0);
            is_module_value(shader, value) && ty.is_int() && ty.is_scalar() && counts
        }
        Length::Runtime => true,
    };
    require(
        positive,
        "an array's length is not a positive 32-bit integer",
    )
}

/// Peels off functions that nothing calls; whatever is left lies on a cycle or below one.
pub(super) fn check_call_graph(
    shader: &Shader,
    calls: Vec<(Function, Function)>,
) -> Result<(), ValidationError> {
    if calls.is_empty() {
        return Ok(());
    }
    let mut callers: Table<Function, u32> = Table::new();
    for &(_, callee) in &calls {
        callers[callee] += 1;
    }
    let mut free: Vec<_> = shader
        .functions()
        .filter(|&function| callers[function] == 0)
        .collect();
    while let Some(function) = free.pop() {
        let first = calls.partition_point(|&(caller, _)| caller < function);
        for &(_, callee) in calls[first..]
            .iter()
            .take_while(|&&(caller, _)| caller == function)
        {
            callers[callee] -= 1;
            free.extend((callers[callee] == 0).then_some(callee));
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
