//! Gives variables their places: descriptors, or room in shared, scratch or uniform storage.

use ir_builder::{Builder, PassError};
use ir_core::intrinsics::{Barrier, Ordering, Scope, VulkanResourceIndex};
use ir_core::{Attr, Mode, Modes, Qualifiers, Shader, Table, Type, Variable};

use super::address::{Address, Base, buffer_kind};
use super::layout::{Extent, Layouts, holds_data, unknown_size};
use crate::analysis::globals::initializes_others;

/// Takes room at the end of a space that holds `used` bytes, and returns where it starts.
pub(super) fn take(used: &mut u32, extent: Extent) -> Result<u32, PassError> {
    let start = used
        .checked_next_multiple_of(extent.align)
        .ok_or_else(unknown_size)?;
    *used = start.checked_add(extent.size()?).ok_or_else(unknown_size)?;
    Ok(start)
}

/// The offset of each variable in the memory that the shader lays out itself.
pub(super) struct Offsets(Table<Variable, u32>);

impl Offsets {
    /// Makes room for the variables of `modes` that code uses, and stores their initialisers.
    pub(super) fn allocate(
        shader: &mut Shader,
        layouts: &mut Layouts,
        modes: Modes,
    ) -> Result<Self, PassError> {
        let mut is_used: Table<Variable, bool> = Table::new();
        for src in shader.all_insts().flat_map(|inst| shader.srcs(inst)) {
            if let Some(variable) = shader.as_variable(src) {
                is_used[variable] = true;
            }
        }
        let own = modes & (Modes::PRIVATE | Modes::SHARED | Modes::TASK_PAYLOAD);
        let mut variables: Vec<_> = shader.variables().collect();
        variables.retain(|&variable| own.contains(shader[variable].mode().set()));
        variables.retain(|&variable| is_used[variable] || initializes_others(shader, variable));
        variables.retain(|&variable| holds_data(shader, shader[variable].ty()));
        let mut offsets = Table::new();
        let blocks_start = shader.storage.shared_bytes.next_multiple_of(16);
        for &variable in &variables {
            let (mode, ty) = (shader[variable].mode(), shader[variable].ty());
            let extent = layouts.extent(shader, ty, Default::default());
            let is_block = shader
                .as_struct(ty)
                .is_some_and(|s| s.attrs.has(Qualifiers::BLOCK));
            let storage = &mut shader.storage;
            // Shared blocks are views of the same bytes, and so are payloads.
            let (used, mut start) = match mode {
                Mode::Private => (&mut storage.scratch_bytes, None),
                Mode::Shared => (&mut storage.shared_bytes, is_block.then_some(blocks_start)),
                _ => (&mut storage.payload_bytes, Some(0)),
            };
            let end = start.get_or_insert(*used);
            offsets[variable] = take(end, extent)?;
            *used = (*used).max(*end);
        }
        store_initializers(shader, &variables);
        Ok(Self(offsets))
    }

    pub(super) fn address(
        &self,
        b: &mut Builder<'_>,
        layouts: &mut Layouts,
        variable: Variable,
    ) -> Result<Address, PassError> {
        let (mode, ty, attrs) = (b[variable].mode(), b[variable].ty(), b[variable].attrs);
        let number = |attr| attrs.get(attr).unwrap_or(0);
        let (base, offset) = match mode {
            Mode::Ubo | Mode::Ssbo => {
                let (element, kind) = (b.imm_u32(0), buffer_kind(mode));
                let (set, binding) = (number(Attr::Set), number(Attr::Binding));
                let first = b.emit(
                    Type::U32,
                    VulkanResourceIndex {
                        element,
                        kind,
                        set,
                        binding,
                    },
                );
                (Base::Buffer(first), 0)
            }
            Mode::AtomicCounter => (Base::Counters(number(Attr::Binding)), number(Attr::Offset)),
            Mode::Uniform => {
                let range = layouts.extent(b, ty, Default::default()).size()?;
                (
                    Base::Uniform {
                        base: number(Attr::Offset),
                        range,
                    },
                    0,
                )
            }
            _ => (Base::None, self.0[variable]),
        };
        Ok(Address::fixed(mode, ty, base, offset))
    }
}

fn store_initializers(shader: &mut Shader, variables: &[Variable]) {
    let initialized: Vec<_> = (variables.iter())
        .filter_map(|&variable| Some((variable, shader[variable].initializer.take()?)))
        .collect();
    let mut functions: Vec<_> = shader
        .entry_points
        .iter()
        .map(|entry| entry.function)
        .collect();
    functions.sort_unstable();
    functions.dedup();
    for function in functions {
        let mut b = Builder::at_start(shader, function);
        for &(variable, value) in &initialized {
            b.store(b[variable].pointer(), b.resolve(value));
        }
        if initialized
            .iter()
            .any(|&(variable, _)| b[variable].mode() != Mode::Private)
        {
            let order = Ordering::ACQUIRE_RELEASE | Ordering::SHARED;
            b.effect(Barrier {
                execution: Scope::Workgroup,
                memory: Scope::Workgroup,
                order,
            });
        }
    }
}
