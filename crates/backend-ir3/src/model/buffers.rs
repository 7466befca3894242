//! Uniform and storage buffers.

use ir_core::intrinsics::AtomicOp;
use ir_core::{Scalar, Type, Value};
use ir_exec::{AtomicUpdate, Invocation, Memory, Stop, Word};

use super::Ir3Model;
use super::descriptors::{DescriptorKind, decode};
use crate::hardware::{DWORD_BYTES, VEC4_DWORDS};
use crate::intrinsics::{LoadSsboIr3, LoadUboVec4Ir3, SsboAtomicIr3, SsboSizeIr3, StoreSsboIr3};
use crate::layout::CONSTANT_DATA_BUFFER;

/// What one access reaches of a storage buffer.
struct StorageAccess {
    buffer: Memory,
    scalar: Scalar,
    first_element: u64,
}

impl StorageAccess {
    fn byte_of(&self, component: u32) -> u64 {
        (self.first_element + u64::from(component)) * u64::from(self.scalar.bits() / u8::BITS)
    }
}

/// The update of an atomic on a dword.
pub(super) fn atomic_update(
    run: &dyn Invocation,
    op: AtomicOp,
    data: Value,
    compare: Option<Value>,
) -> AtomicUpdate {
    AtomicUpdate {
        op,
        scalar: Scalar::U32,
        data: run.src(data)[0],
        compare: compare.map_or(Word::UNDEFINED, |compare| run.src(compare)[0]),
    }
}

impl Ir3Model {
    pub(super) fn load_uniforms(
        &self,
        run: &mut dyn Invocation,
        load: LoadUboVec4Ir3,
    ) -> Result<(), Stop> {
        let ty = run.result_type();
        if ty.bits() != u32::BITS || load.component + ty.components() > VEC4_DWORDS {
            return Err(Stop::fault("`ldc` loads only dwords of one vec4"));
        }
        let handle = decode(run, load.buffer)?;
        let memory = match (handle.base, handle.index) {
            (None, CONSTANT_DATA_BUFFER) => Memory::ConstantData,
            _ => Memory::Buffer(self.descriptor(
                run.stage(),
                handle,
                DescriptorKind::UniformBuffer,
            )?),
        };
        let first =
            u64::from(run.u32(load.offset)?) * u64::from(VEC4_DWORDS) + u64::from(load.component);
        let scalar = ty.scalar().expect("the result is of numbers");
        for component in 0..ty.components() {
            let word = run.read(
                memory,
                u64::from(DWORD_BYTES) * (first + u64::from(component)),
                scalar,
            );
            run.set_result(component, word);
        }
        Ok(())
    }

    /// The model takes only the offset in elements, as the hardware does.
    fn storage_access(
        &self,
        run: &dyn Invocation,
        buffer: Value,
        element: Value,
        ty: Type,
    ) -> Result<StorageAccess, Stop> {
        let narrowest = u8::BITS * self.layout.storage_descriptors.unit_bytes();
        if !(narrowest..=u32::BITS).contains(&ty.bits()) || ty.components() > VEC4_DWORDS {
            return Err(Stop::fault("a storage buffer has no access of this size"));
        }
        Ok(StorageAccess {
            buffer: Memory::Buffer(self.operand(run, buffer, DescriptorKind::StorageBuffer)?),
            scalar: ty
                .scalar()
                .expect("a buffer access is of a scalar or a vector"),
            first_element: run.u32(element)?.into(),
        })
    }

    pub(super) fn load_storage(
        &self,
        run: &mut dyn Invocation,
        load: LoadSsboIr3,
    ) -> Result<(), Stop> {
        let ty = run.result_type();
        let access = self.storage_access(run, load.buffer, load.element, ty)?;
        for component in 0..ty.components() {
            let word = run.read(access.buffer, access.byte_of(component), access.scalar);
            run.set_result(component, word);
        }
        Ok(())
    }

    pub(super) fn store_storage(
        &self,
        run: &mut dyn Invocation,
        store: StoreSsboIr3,
    ) -> Result<(), Stop> {
        let ty = run.shader().ty(store.value);
        let access = self.storage_access(run, store.buffer, store.element, ty)?;
        for component in 0..ty.components() {
            let word = run.src(store.value)[component as usize];
            run.write(
                access.buffer,
                access.byte_of(component),
                access.scalar,
                word,
            )?;
        }
        Ok(())
    }

    pub(super) fn update_storage(
        &self,
        run: &mut dyn Invocation,
        atomic: SsboAtomicIr3,
    ) -> Result<(), Stop> {
        let access = self.storage_access(run, atomic.buffer, atomic.element, Type::U32)?;
        let update = atomic_update(run, atomic.op, atomic.data, atomic.compare);
        let before = run.atomic(access.buffer, access.byte_of(0), update)?;
        run.set_result(0, before);
        Ok(())
    }

    pub(super) fn storage_size(
        &self,
        run: &mut dyn Invocation,
        query: SsboSizeIr3,
    ) -> Result<(), Stop> {
        let buffer = self.operand(run, query.buffer, DescriptorKind::StorageBuffer)?;
        let units = run
            .buffer_size(buffer)
            .div_ceil(self.layout.storage_descriptors.unit_bytes());
        run.set_result(0, units.into());
        Ok(())
    }
}
