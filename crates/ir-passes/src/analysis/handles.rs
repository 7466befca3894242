//! Types whose values must not depend on control flow.

use ir_core::{Mode, Shader, Table, Type, TypeKind};

/// Finds the types that hold a *handle*: an image, a sampler, or a pointer that is not a buffer
/// address. SPIR-V cannot choose between two of those, so no pass may make a parameter for one.
///
/// It remembers its answers, since a struct may hold the same type many times over.
#[derive(Default)]
pub(crate) struct Handles(Table<Type, Option<bool>>);

impl Handles {
    /// Whether `ty` is or holds a handle.
    pub(crate) fn are_in(&mut self, shader: &Shader, ty: Type) -> bool {
        if ty.is_numeric() {
            return false;
        }
        if let Some(known) = self.0[ty] {
            return known;
        }
        let found = match shader.kind(ty) {
            TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) => true,
            TypeKind::Pointer(pointer) => pointer.mode != Mode::Global,
            TypeKind::Array(array) => self.are_in(shader, array.element),
            TypeKind::Struct(structure) => {
                let mut members = shader[structure].members.iter();
                members.any(|member| self.are_in(shader, member.ty))
            }
            _ => false,
        };
        self.0[ty] = Some(found);
        found
    }
}
