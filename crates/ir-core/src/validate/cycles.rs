//! A struct may not be needed to work out a length or an opaque type that it holds.

use crate::{Length, Mode, Shader, Table, Type, TypeKind, Value};

#[derive(Clone, Copy)]
enum Node {
    Type(Type),
    Value(Value),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Visit {
    #[default]
    Never,
    Open,
    Done,
}

/// A type that depends on itself by way of a module-level value. Such chains can be of any length.
pub(super) fn circular_type(shader: &Shader) -> Option<Type> {
    let (mut types, mut values) = (Table::<Type, Visit>::new(), Table::<Value, Visit>::new());
    let mut stack = Vec::new();
    for root in (0..shader.types.len()).map(Type::interned) {
        stack.extend(value_in(shader, root).map(|_| (Node::Type(root), Visit::Open)));
        while let Some((node, step)) = stack.pop() {
            let visit = match node {
                Node::Type(ty) if ty.interned_index().is_none() => continue,
                Node::Type(ty) => &mut types[ty],
                Node::Value(value) => &mut values[value],
            };
            match (*visit, step) {
                (Visit::Open, Visit::Open) => return Some(root),
                (Visit::Never, _) => {
                    *visit = Visit::Open;
                    stack.push((node, Visit::Done));
                    needs(shader, node, |need| stack.push((need, Visit::Open)));
                }
                _ => *visit = Visit::Done,
            }
        }
    }
    None
}

fn value_in(shader: &Shader, ty: Type) -> Option<Value> {
    match shader.kind(ty) {
        TypeKind::Array(array) if let Length::Spec(length) = array.length => {
            Some(shader.resolve(length))
        }
        TypeKind::Opaque(value) => Some(shader.resolve(value)),
        _ => None,
    }
}

/// Whether `ty` can be declared before what it points at, as the links of a list must be.
pub(super) fn is_address_of_struct(shader: &Shader, ty: Type) -> bool {
    shader
        .as_pointer(ty)
        .is_some_and(|it| it.mode == Mode::Global && shader.as_struct(it.pointee).is_some())
}

fn needs(shader: &Shader, node: Node, mut need: impl FnMut(Node)) {
    match node {
        Node::Type(ty) => {
            value_in(shader, ty)
                .into_iter()
                .for_each(|value| need(Node::Value(value)));
            match shader.kind(ty) {
                TypeKind::Array(array) => need(Node::Type(array.element)),
                TypeKind::Pointer(it) if !is_address_of_struct(shader, ty) => {
                    need(Node::Type(it.pointee))
                }
                TypeKind::Struct(handle) => shader[handle]
                    .members
                    .iter()
                    .for_each(|member| need(Node::Type(member.ty))),
                _ => {}
            }
        }
        Node::Value(value) => {
            need(Node::Type(shader.ty(value)));
            let start = shader
                .as_variable(value)
                .and_then(|variable| shader[variable].initializer);
            shader
                .srcs(value)
                .chain(start)
                .for_each(|src| need(Node::Value(shader.resolve(src))));
        }
    }
}
