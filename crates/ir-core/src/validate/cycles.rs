//! Finds types that depend on themselves by way of a module-level value.
//!
//! An array's length, or an opaque type, is a value, and that value has a type of its own. If that
//! leads back to the array, no order of declarations exists. Chains can be as long as the input, so
//! the search has a stack of its own.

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

/// What the search has left to do with a node.
enum Task {
    Enter(Node),
    Leave(Node),
}

#[derive(Default)]
struct Visits {
    types: Table<Type, Visit>,
    values: Table<Value, Visit>,
}

impl Visits {
    fn of(&mut self, node: Node) -> &mut Visit {
        match node {
            Node::Type(ty) => &mut self.types[ty],
            Node::Value(value) => &mut self.values[value],
        }
    }
}

/// A type that depends on itself, if there is one.
pub(super) fn circular_type(shader: &Shader) -> Option<Type> {
    let mut visits = Visits::default();
    let mut stack = Vec::new();
    for root in (0..shader.types.len()).map(Type::interned) {
        if value_in(shader, root).is_some() {
            stack.push(Task::Enter(Node::Type(root)));
        }
        while let Some(task) = stack.pop() {
            match task {
                Task::Leave(node) => *visits.of(node) = Visit::Done,
                Task::Enter(node) => match *visits.of(node) {
                    Visit::Done => {}
                    Visit::Open => return Some(root),
                    Visit::Never => {
                        *visits.of(node) = Visit::Open;
                        stack.push(Task::Leave(node));
                        needs(shader, node, |need| stack.push(Task::Enter(need)));
                    }
                },
            }
        }
    }
    None
}

/// The module-level value that `ty` names directly.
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
    shader.as_pointer(ty).is_some_and(|pointer| {
        pointer.mode == Mode::Global && shader.as_struct(pointer.pointee).is_some()
    })
}

/// Shows `need` what must be declared before `node`.
fn needs(shader: &Shader, node: Node, mut need: impl FnMut(Node)) {
    match node {
        Node::Type(ty) => {
            if let Some(value) = value_in(shader, ty) {
                need(Node::Value(value));
            }
            match shader.kind(ty) {
                TypeKind::Array(array) => need(Node::Type(array.element)),
                TypeKind::Pointer(pointer) if !is_address_of_struct(shader, ty) => {
                    need(Node::Type(pointer.pointee))
                }
                TypeKind::Struct(handle) => {
                    for member in &shader[handle].members {
                        need(Node::Type(member.ty));
                    }
                }
                _ => {}
            }
        }
        Node::Value(value) => {
            need(Node::Type(shader.ty(value)));
            let initializer = shader
                .as_variable(value)
                .and_then(|variable| shader[variable].initializer);
            for src in shader.srcs(value).chain(initializer) {
                need(Node::Value(shader.resolve(src)));
            }
        }
    }
}
