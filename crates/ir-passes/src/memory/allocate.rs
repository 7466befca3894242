//! Says where each variable starts: at a descriptor, or at an offset in memory that the shader lays
//! out itself.

use std::ops::Range;

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Barrier, Ordering, Scope};
use ir_core::{Attr, Mode, Modes, Op, Qualifiers, Shader, Table, Variable};

use super::address::{Address, Base, buffer_kind};
use super::emit::first_buffer;
use super::layout::{Extent, Layouts, MAX_ALIGN, WORD_BYTES, holds_data, unknown_size};
use super::zero::clear_shared;
use crate::analysis::globals::initializes_others;

/// Takes room at the end of a space that holds `used` bytes, and returns where it starts.
pub(super) fn reserve(used: &mut u32, extent: Extent) -> Result<u32, PassError> {
    let start = used
        .checked_next_multiple_of(extent.align)
        .ok_or_else(unknown_size)?;
    *used = start.checked_add(extent.size()?).ok_or_else(unknown_size)?;
    Ok(start)
}

/// Takes room from `start` on, which other variables may have too.
fn overlay(used: &mut u32, start: u32, extent: Extent) -> Result<u32, PassError> {
    let mut end = start;
    let offset = reserve(&mut end, extent)?;
    *used = end.max(*used);
    Ok(offset)
}

/// The offset of each private, shared and payload variable. Any other has 0.
pub(super) struct VariableOffsets(Table<Variable, u32>);

impl VariableOffsets {
    /// Makes room for the variables of `modes` that code uses, and stores their initialisers.
    pub(super) fn allocate(
        shader: &mut Shader,
        layouts: &mut Layouts,
        modes: Modes,
    ) -> Result<Self, PassError> {
        let variables = variables_needing_room(shader, modes);
        let mut offsets = Table::new();
        let blocks_start = shader
            .storage
            .shared_bytes
            .checked_next_multiple_of(MAX_ALIGN);
        for &variable in &variables {
            let mode = shader[variable].mode();
            let ty = shader[variable].ty();
            let extent = layouts.extent(shader, ty);
            let is_block = shader
                .as_struct(ty)
                .is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK));
            let storage = &mut shader.storage;
            // Shared blocks are views of the same bytes, and so are payloads.
            offsets[variable] = match mode {
                Mode::Private => reserve(&mut storage.scratch_bytes, extent)?,
                Mode::Shared if is_block => {
                    let start = blocks_start.ok_or_else(unknown_size)?;
                    overlay(&mut storage.shared_bytes, start, extent)?
                }
                Mode::Shared => reserve(&mut storage.shared_bytes, extent)?,
                Mode::TaskPayload => overlay(&mut storage.payload_bytes, 0, extent)?,
                _ => unreachable!("the shader does not lay out {mode} memory"),
            };
        }
        let zeroed = take_shared_zeros(shader, layouts, &variables, &offsets)?;
        store_initializers(shader, &variables, zeroed);
        Ok(Self(offsets))
    }

    pub(super) fn address(
        &self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        variable: Variable,
    ) -> Result<Address, PassError> {
        let mode = b[variable].mode();
        let ty = b[variable].ty();
        let attrs = b[variable].attrs;
        // OpenGL has no sets, and its bindings and offsets are 0 unless declared.
        let declared = |attr| attrs.get(attr).unwrap_or(0);
        let starting_at = |base, offset| Address::fixed(mode, ty, base, offset);
        Ok(match mode {
            Mode::Ubo | Mode::Ssbo => {
                let kind = buffer_kind(mode);
                let buffer = first_buffer(b, kind, declared(Attr::Set), declared(Attr::Binding));
                starting_at(Base::Buffer(buffer), 0)
            }
            Mode::AtomicCounter => {
                let counters = Base::Counters(declared(Attr::Binding));
                starting_at(counters, declared(Attr::Offset))
            }
            Mode::Uniform => {
                let base = declared(Attr::Offset);
                let range = layouts.extent(b, ty).size()?;
                starting_at(Base::Uniform { base, range }, 0)
            }
            _ => starting_at(Base::None, self.0[variable]),
        })
    }
}

fn variables_needing_room(shader: &Shader, modes: Modes) -> Vec<Variable> {
    let mut is_used: Table<Variable, bool> = Table::new();
    for src in shader.all_insts().flat_map(|inst| shader.srcs(inst)) {
        let is_global_cast = shader.op(src) == Op::Cast && shader.is_global(src);
        let pointer = if is_global_cast {
            shader.src(src, 0)
        } else {
            src
        };
        if let Some(variable) = shader.as_variable(pointer) {
            is_used[variable] = true;
        }
    }
    let laid_out_here = modes & (Modes::PRIVATE | Modes::SHARED | Modes::TASK_PAYLOAD);
    let needs_room = |&variable: &Variable| {
        laid_out_here.contains(shader[variable].mode().set())
            && (is_used[variable] || initializes_others(shader, variable))
            && holds_data(shader, shader[variable].ty())
    };
    shader.variables().filter(needs_room).collect()
}

/// The invocations in a workgroup of the shader's only entry point, if that is known.
fn workgroup_invocations(shader: &Shader) -> Option<u32> {
    let extents = shader.workgroup_size(shader.entry_point()?)?;
    let invocations = extents.into_iter().try_fold(1, u32::checked_mul);
    invocations.filter(|&count| count > 0)
}

/// Takes away the initialisers of shared variables if the workgroup can clear them together, and
/// returns the words to clear. Those may cover other variables too, which start undefined.
fn take_shared_zeros(
    shader: &mut Shader,
    layouts: &mut Layouts,
    variables: &[Variable],
    offsets: &Table<Variable, u32>,
) -> Result<Option<Range<u32>>, PassError> {
    let mut initialized = Vec::new();
    for &variable in variables {
        if let (Mode::Shared, Some(value)) = (shader[variable].mode(), shader[variable].initializer)
        {
            let ty = shader[variable].ty();
            if shader.resolve(value) != shader.zero(ty) {
                return Ok(None);
            }
            initialized.push(variable);
        }
    }
    if initialized.is_empty() || workgroup_invocations(shader).is_none() {
        return Ok(None);
    }

    let mut start = u32::MAX;
    let mut end = 0;
    for variable in initialized {
        shader[variable].initializer = None;
        let size = layouts.extent(shader, shader[variable].ty()).size()?;
        start = start.min(offsets[variable]);
        end = end.max(offsets[variable] + size);
    }
    let end = end
        .checked_next_multiple_of(WORD_BYTES)
        .ok_or_else(unknown_size)?;
    shader.storage.shared_bytes = shader.storage.shared_bytes.max(end);
    Ok(Some(start - start % WORD_BYTES..end))
}

/// Turns the initialisers of `variables` into stores at the start of each entry point, and clears the
/// `zeroed` bytes of shared memory there.
fn store_initializers(shader: &mut Shader, variables: &[Variable], zeroed: Option<Range<u32>>) {
    let mut initializers = Vec::new();
    let mut any_is_shared = zeroed.is_some();
    for &variable in variables {
        if let Some(value) = shader[variable].initializer.take() {
            initializers.push((variable, value));
            any_is_shared |= shader[variable].mode() != Mode::Private;
        }
    }
    let entry_points = shader.entry_points.iter();
    let mut functions: Vec<_> = entry_points.map(|entry| entry.function).collect();
    functions.sort_unstable();
    functions.dedup();
    for function in functions {
        let mut b = Builder::at_start(shader, function);
        for &(variable, value) in &initializers {
            b.store(b[variable].pointer(), b.resolve(value));
        }
        if let Some((bytes, invocations)) = zeroed.clone().zip(workgroup_invocations(&b)) {
            clear_shared(&mut b, bytes, invocations);
        }
        // Every invocation stores, and a late one must not undo what an early one went on to write.
        if any_is_shared {
            b.effect(Barrier {
                execution: Scope::Workgroup,
                memory: Scope::Workgroup,
                order: Ordering::ACQUIRE_RELEASE | Ordering::SHARED,
            });
        }
    }
}
