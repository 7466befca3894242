//! Where each variable's memory is, and so what a deref of it holds.
//!
//! A deref is one 64-bit word. Its lower half is an offset, which steps to members and elements add
//! to. Its upper half says which memory of that mode it points into:
//!
//! | mode | upper half | lower half |
//! |---|---|---|
//! | function, private | 0 | cell in the invocation's frame |
//! | input, output | position in [`Program::io_variables`] | cell in the variable |
//! | buffer, image, sampler | descriptor | byte |
//! | loose uniform | its location, or a stand-in | byte |
//! | shared | [`SHARED_BLOCKS`] or [`SHARED_VARIABLES`] | byte |
//! | atomic counter | binding | byte |
//!
//! A deref of global memory is simply the address.

use ir_core::intrinsics::BufferKind;
use ir_core::{Attr, Handle, Mode, Qualifiers, Shader, Type, TypeKind, Value, Variable};

use super::io_variable::IoVariable;
use super::opaque_type::{OpaqueType, literals, mnemonic};
use super::types::{MatrixLayout, UNSIZED, round_up};
use super::{Program, too_large};
use crate::inputs::seed::Seed;
use crate::inputs::world::{NO_SET, Space, World};
use crate::state::word::from_halves;
use crate::{Binding, Stop, Word};

/// The most scalars in an input or output variable.
const MAX_IO_CELLS: u32 = 1 << 17;

/// Shared blocks all start at byte 0 of the memory that `load_shared` reaches. This is not 0, so
/// that no deref equals a null pointer.
pub(crate) const SHARED_BLOCKS: u32 = 2;
/// Other shared variables follow each other in a memory of their own.
const SHARED_VARIABLES: u32 = 1;
const SHARED_VARIABLE_ALIGN: u32 = 16;

impl Program<'_> {
    /// Gives a variable its memory, and returns its deref.
    pub(super) fn add_variable(
        &mut self,
        variable: Variable,
        world: &mut World,
    ) -> Result<Word, Stop> {
        let shader = self.shader;
        let decl = &shader[variable];
        let size = self.types.size(decl.ty());
        let element = shader.without_arrays(decl.ty());
        let deref = match decl.mode() {
            Mode::Function | Mode::Private => self.reserve(size.cells)?.into(),
            Mode::Input | Mode::Output => {
                if size.cells > MAX_IO_CELLS {
                    return Err(too_large());
                }
                let position = self.io_variables.len() as u32;
                self.io_variables
                    .push(IoVariable::new(&self.types, self.stage(), variable));
                from_halves(position, 0)
            }
            Mode::Shared if is_block(shader, element) => from_halves(SHARED_BLOCKS, 0),
            Mode::Shared => {
                let start = round_up(self.shared_bytes, SHARED_VARIABLE_ALIGN);
                self.shared_bytes = start.saturating_add(size.bytes);
                from_halves(SHARED_VARIABLES, start)
            }
            Mode::AtomicCounter => {
                let offset = decl.attrs.get(Attr::Offset).unwrap_or(0);
                from_halves(binding_of(shader, variable).binding, offset)
            }
            Mode::Uniform if !is_handle(shader, element) => {
                from_halves(uniform_key(shader, variable), 0)
            }
            Mode::Uniform | Mode::Ubo | Mode::Ssbo => {
                let binding = binding_of(shader, variable);
                self.declare(binding, decl.mode(), element, world);
                from_halves(world.descriptor(binding), 0)
            }
            _ => 0,
        };
        Ok(Word::new(deref))
    }

    /// The deref of an untyped variable, which has its set and binding as decorations.
    pub(super) fn add_untyped_variable(&self, variable: Value, world: &mut World) -> Word {
        // SPIR-V's numbers of the decorations.
        const BUILT_IN: u32 = 11;
        const BINDING: u32 = 33;
        const DESCRIPTOR_SET: u32 = 34;
        let shader = self.shader;
        let decorated = |number| self.kept_decoration(number, |target| target == variable);
        let mode = match self.pointer_mode(shader.ty(variable)) {
            Some(mode @ (Mode::Uniform | Mode::Ubo | Mode::Ssbo)) => mode,
            Some(Mode::Shared) => return Word::new(from_halves(SHARED_BLOCKS, 0)),
            Some(Mode::PushConstant) => return Word::ZERO,
            _ => return Word::UNDEFINED,
        };
        // A descriptor heap is a built-in, and counts as one array of descriptors.
        let binding = match decorated(BUILT_IN) {
            Some(heap) => Binding::new(NO_SET, heap),
            None => Binding::new(
                decorated(DESCRIPTOR_SET).unwrap_or(0),
                decorated(BINDING).unwrap_or(0),
            ),
        };
        if let Some(data_type) = shader.srcs(variable).next() {
            self.declare(
                binding,
                mode,
                shader.without_arrays(shader.ty(data_type)),
                world,
            );
        }
        Word::new(from_halves(world.descriptor(binding), 0))
    }

    /// The operand of the decoration `number` that the module keeps for something opaque.
    pub(super) fn kept_decoration(
        &self,
        number: u32,
        is_target: impl Fn(Value) -> bool,
    ) -> Option<u32> {
        let shader = self.shader;
        let mut notes = shader.globals().map(Value::inst).filter(|&note| {
            mnemonic(shader, note) == Some("Decorate")
                && shader.srcs(note).next().is_some_and(&is_target)
        });
        notes.find_map(|note| match literals(shader, note)[..] {
            [found, operand] if found == number => Some(operand),
            _ => None,
        })
    }

    /// Tells the world what the descriptors of a binding hold.
    fn declare(&self, binding: Binding, mode: Mode, element: Type, world: &mut World) {
        let kind = match mode {
            Mode::Ubo => BufferKind::Uniform,
            Mode::Ssbo => BufferKind::Storage,
            _ => {
                if let Some(image) = self.shader.as_image(element) {
                    world.descriptors.declare_image(binding, image);
                }
                return;
            }
        };
        let types = &self.types;
        let (fixed_bytes, stride) = match types.members(element).last() {
            Some(last) if types.size(last.decl.ty).parts == UNSIZED => {
                (last.offset, types.stride(last.decl.ty, last.matrix))
            }
            _ => (types.span(element, MatrixLayout::default()), 0),
        };
        world
            .descriptors
            .declare_buffer(binding, kind, fixed_bytes, stride);
    }
}

fn is_block(shader: &Shader, ty: Type) -> bool {
    shader
        .as_struct(ty)
        .is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK | Qualifiers::BUFFER_BLOCK))
}

pub(super) fn is_handle(shader: &Shader, ty: Type) -> bool {
    match shader.kind(ty) {
        TypeKind::Image(_) | TypeKind::Sampler | TypeKind::SampledImage(_) => true,
        TypeKind::Opaque(_) => OpaqueType::of(shader, ty).is_none(),
        _ => false,
    }
}

/// Whether a deref of this mode counts cells, and not bytes.
pub(super) fn counts_cells(mode: Mode) -> bool {
    matches!(
        mode,
        Mode::Function | Mode::Private | Mode::Input | Mode::Output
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
        None => Binding::new(NO_SET, uniform_key(shader, variable)),
    }
}

/// What identifies a loose uniform: its location, or failing that its name or its position.
fn uniform_key(shader: &Shader, variable: Variable) -> u32 {
    /// Stand-ins start here, far above any real location.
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

/// Where a variable lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VariableMemory {
    /// For an array of descriptors, the space of the first.
    pub(crate) space: Space,
    pub(crate) start: u64,
}

/// The memory of a variable, if the application can see it.
pub(crate) fn memory_of(shader: &Shader, variable: Variable) -> Option<VariableMemory> {
    let decl = &shader[variable];
    let binding = binding_of(shader, variable);
    let space = match decl.mode() {
        Mode::Ubo | Mode::Ssbo => Space::Buffer(binding),
        Mode::PushConstant => Space::PushConstants,
        Mode::Uniform if is_handle(shader, shader.without_arrays(decl.ty())) => {
            Space::Image(binding)
        }
        Mode::Uniform => Space::Uniform(uniform_key(shader, variable)),
        Mode::AtomicCounter => Space::Counters(binding.binding),
        Mode::TaskPayload => Space::Payload,
        _ => return None,
    };
    let start = match space {
        Space::Counters(_) => decl.attrs.get(Attr::Offset).unwrap_or(0).into(),
        _ => 0,
    };
    Some(VariableMemory { space, start })
}
