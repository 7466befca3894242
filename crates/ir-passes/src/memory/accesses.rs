//! Rebuilds the instructions that use a deref on the address that [`Lowering`] has found for it.

use ir_builder::{Builder, PassError, Rewrite};
use ir_core::intrinsics::{CopyDeref, DerefOp, EmitMeshTasks, Load, Store, WriteMask};
use ir_core::{Flags, Inst, Mode, Op, Shader, TypeKind, Value, Values};

use super::address::Address;
use super::emit;
use super::explicit::{Lowering, unsupported_use};
use super::transfer::Transfer;

impl Lowering {
    pub(super) fn lower_access(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
    ) -> Result<Rewrite, PassError> {
        match b.intrinsic_of(inst) {
            Some(DerefOp::Load(load)) if let Some(address) = self.accessed(b, load.pointer)? => {
                let address = address.with_promised_alignment(load.align);
                let value = Transfer::new(b, &mut self.layouts).load(address, load.access)?;
                Ok(Rewrite::Value(value))
            }
            Some(DerefOp::Store(store))
                if let Some(address) = self.accessed(b, store.pointer)? =>
            {
                let address = address.with_promised_alignment(store.align);
                let value = self.as_value(b, store.value)?;
                let mut transfer = Transfer::new(b, &mut self.layouts);
                transfer.store(address, value, store.mask, store.access)?;
                Ok(Rewrite::Remove)
            }
            Some(DerefOp::CopyDeref(copy)) => {
                self.lower_copy(b, copy)?;
                Ok(Rewrite::Remove)
            }
            Some(DerefOp::DerefAtomic(atomic))
                if let Some(address) = self.accessed(b, atomic.pointer)? =>
            {
                emit::atomic(b, address, b.ty(inst), atomic).map(Rewrite::Value)
            }
            Some(DerefOp::ArrayLength(query))
                if let Some(block) = self.accessed(b, query.block)? =>
            {
                let length = emit::array_length(b, &mut self.layouts, block)?;
                let scalar = b.ty(inst).scalar().expect("a length is an integer");
                Ok(Rewrite::Value(b.convert(length, scalar)))
            }
            _ => self.lower_other_user(b, inst),
        }
    }

    /// An instruction that has a pointer among its sources, but is no access through it.
    fn lower_other_user(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Rewrite, PassError> {
        if let Some(mut launch) = b.intrinsic::<EmitMeshTasks>(inst) {
            // Every payload starts at offset 0, so there is no need to say which.
            launch.payload = None;
            b.set_intrinsic(inst, launch);
            return Ok(Rewrite::Changed);
        }
        let old_srcs: Values = b.srcs(inst).collect();
        let mut new_srcs = Values::new();
        for &src in &old_srcs {
            new_srcs.push(self.as_value(b, src)?);
        }
        if new_srcs == old_srcs {
            return Ok(Rewrite::Keep);
        }
        b.set_srcs(inst, &new_srcs);
        Ok(Rewrite::Changed)
    }

    /// One side of the copy may be in memory that is not lowered. That side keeps its deref.
    fn lower_copy(&mut self, b: &mut Builder<'_>, copy: CopyDeref) -> Result<(), PassError> {
        let target = self.accessed(b, copy.target)?;
        let source = self.accessed(b, copy.source)?;
        match (target, source) {
            (Some(target), Some(source)) => {
                Transfer::new(b, &mut self.layouts).copy(target, source, copy)
            }
            (Some(target), None) => {
                let mut load = Load::plain(copy.source);
                load.access = copy.source_access;
                let value = b.emit(target.ty, load);
                let mut transfer = Transfer::new(b, &mut self.layouts);
                transfer.store(target, value, WriteMask::ALL, copy.access)
            }
            (None, Some(source)) => {
                let value = Transfer::new(b, &mut self.layouts).load(source, copy.source_access)?;
                let mut store = Store::plain(copy.target, value);
                store.access = copy.access;
                b.effect(store);
                Ok(())
            }
            (None, None) => unreachable!("a copy is visited only if it uses a lowered pointer"),
        }
    }

    /// The address that the current instruction reaches through `pointer`, if that is lowered.
    pub(super) fn accessed(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
    ) -> Result<Option<Address>, PassError> {
        if self.lowered_pointer(b, pointer).is_none() {
            return Ok(None);
        }
        let mut address = self.address(b, pointer)?;
        address.flags |= b.flags(b.current()) & Flags::NON_UNIFORM;
        Ok(Some(address))
    }

    /// `value` with the type that it had, for an instruction that needs a pointer as a pointer.
    fn as_value(&mut self, b: &mut Builder<'_>, value: Value) -> Result<Value, PassError> {
        let Some(pointer) = self.lowered_pointer(b, value) else {
            return Ok(value);
        };
        if pointer.mode != Mode::Global {
            if let Some(address) = self.accessed(b, value)?
                && moves_cooperative_matrix(b, b.current())
                && let Some(explicit) = emit::explicit_pointer(b, address, pointer)
            {
                return Ok(explicit);
            }
            return Err(unsupported_use(b, b.current(), pointer.mode));
        }
        let is_untouched = self.states[value].is_none();
        if is_untouched {
            return Ok(value);
        }
        let address = self.address(b, value)?.pack(b)?;
        let ty = b.intern_type(TypeKind::Pointer(pointer));
        let cast = b.push(Op::Cast, ty, &[address]);
        self.old_derefs.push(cast);
        Ok(cast.value())
    }
}

/// Whether `inst` loads or stores a cooperative matrix, which says itself how memory is laid out.
fn moves_cooperative_matrix(shader: &Shader, inst: Inst) -> bool {
    let name = shader.op_name(inst);
    matches!(shader.op(inst), Op::Opaque(_))
        && (name.contains("CooperativeMatrixLoad") || name.contains("CooperativeMatrixStore"))
}
