//! Where each variable's memory is.

use ir_core::{Attr, Handle, Mode, Qualifiers, Shader, Type, TypeKind, Variable};

use super::interface::Port;
use super::types::round_up;
use super::{Program, too_large};
use crate::inputs::seed::Seed;
use crate::inputs::world::{Space, World};
use crate::{Binding, Stop, Word};

/// The most scalars in an input or output variable.
const MAX_PORT_CELLS: u32 = 1 << 17;
/// How many elements a run-time array says that it has.
const RUNTIME_ELEMENTS: u32 = 24;

impl Program<'_> {
    /// Places a variable, and returns its deref: an offset, under whatever names the memory.
    pub(super) fn add_variable(
        &mut self,
        variable: Variable,
        world: &mut World,
    ) -> Result<Word, Stop> {
        let (shader, decl) = (self.shader, &self.shader[variable]);
        let (shape, inner) = (
            self.types.shape(decl.ty()),
            shader.without_arrays(decl.ty()),
        );
        let (upper, offset) = match decl.mode() {
            Mode::Function | Mode::Private => (0, self.reserve(shape.cells)?),
            Mode::Input | Mode::Output => {
                if shape.cells > MAX_PORT_CELLS {
                    return Err(too_large());
                }
                self.ports
                    .push((variable, Port::new(&self.types, self.entry.stage, variable)));
                (self.ports.len() as u32 - 1, 0)
            }
            // Shared blocks all start at the same byte.
            Mode::Shared if is_block(shader, inner) => (0, 0),
            Mode::Shared => {
                let start = round_up(self.shared_bytes, 16);
                self.shared_bytes = start.saturating_add(shape.bytes);
                (1, start)
            }
            Mode::AtomicCounter => (
                binding_of(shader, variable).binding,
                decl.attrs.get(Attr::Offset).unwrap_or(0),
            ),
            Mode::Uniform if !is_handle(shader, inner) => (uniform_key(shader, variable), 0),
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                let binding = binding_of(shader, variable);
                if let Some((last, offset, matrix)) = self.types.members(inner).last()
                    && self.types.shape(last.ty).parts == u32::MAX
                {
                    let tail = self
                        .types
                        .stride(last.ty, matrix)
                        .saturating_mul(RUNTIME_ELEMENTS);
                    world
                        .sizes
                        .entry((binding.set, binding.binding))
                        .or_insert(offset.saturating_add(tail));
                }
                (world.descriptor(binding), 0)
            }
            _ => (0, 0),
        };
        Ok(Word::new(u64::from(upper) << 32 | u64::from(offset)))
    }
}

fn is_block(shader: &Shader, ty: Type) -> bool {
    shader
        .as_struct(ty)
        .is_some_and(|it| it.attrs.has(Qualifiers::BLOCK | Qualifiers::BUFFER_BLOCK))
}

pub(super) fn is_handle(shader: &Shader, ty: Type) -> bool {
    use TypeKind::*;
    matches!(
        shader.kind(ty),
        Image(_) | Sampler | SampledImage(_) | Opaque(_)
    )
}

pub(super) fn is_descriptor_array(shader: &Shader, mode: Mode, ty: Type) -> bool {
    let inner = shader.without_arrays(ty);
    match mode {
        Mode::Ubo | Mode::Ssbo => inner != ty && is_block(shader, inner),
        _ => is_handle(shader, inner),
    }
}

/// A variable's first descriptor. OpenGL may give a sampler only a location.
fn binding_of(shader: &Shader, variable: Variable) -> Binding {
    let attrs = &shader[variable].attrs;
    match attrs.get(Attr::Binding) {
        Some(binding) => Binding::new(attrs.get(Attr::Set).unwrap_or(0), binding),
        None => Binding::new(u32::MAX, uniform_key(shader, variable)),
    }
}

/// What identifies a loose uniform: its location, or failing that its name or its position.
fn uniform_key(shader: &Shader, variable: Variable) -> u32 {
    const UNLOCATED: u32 = 1 << 30;
    let decl = &shader[variable];
    let unlocated = || match shader.name(decl.name) {
        "" => UNLOCATED + variable.index() as u32,
        name => UNLOCATED + Seed(0).below(name, UNLOCATED),
    };
    decl.attrs
        .get(Attr::Location)
        .filter(|&location| location < UNLOCATED)
        .unwrap_or_else(unlocated)
}

/// The memory of a variable that the application can see, and where in it the variable starts.
pub(crate) fn memory_of(shader: &Shader, variable: Variable) -> Option<(Space, u64)> {
    let (decl, binding) = (&shader[variable], binding_of(shader, variable));
    Some(match decl.mode() {
        Mode::Ubo | Mode::Ssbo => (Space::Buffer(binding), 0),
        Mode::PushConstant => (Space::PushConstants, 0),
        Mode::Uniform if is_handle(shader, shader.without_arrays(decl.ty())) => {
            (Space::Image(binding), 0)
        }
        Mode::Uniform => (Space::Uniform(uniform_key(shader, variable)), 0),
        Mode::AtomicCounter => (
            Space::Counters(binding.binding),
            decl.attrs.get(Attr::Offset).unwrap_or(0).into(),
        ),
        Mode::TaskPayload => (Space::Payload, 0),
        _ => return None,
    })
}
