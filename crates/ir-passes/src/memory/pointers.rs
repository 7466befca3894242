//! Variable pointers as values: compared, subtracted, and kept in variables.
//!
//! All of that works on a pointer's packed form. Memory has room for 64 bits wherever a type has a
//! pointer, and every packed form fits in those.

use hashbrown::HashSet;
use ir_builder::{Builder, PassError, Rewrite, Signedness};
use ir_core::intrinsics::{DerefOp, Load, Store};
use ir_core::{AluOp, Inst, Length, Mode, Modes, Op, PointerType, Shader, Type, Value};

use super::address::{Address, packed_type};
use super::explicit::{Lowering, PointerState};
use super::layout::{MatrixLayout, holds_data};
use super::transfer::Transfer;

/// The memory that may hold a pointer which is no address.
const HOLDERS: Modes = Modes::FUNCTION.with(Modes::PRIVATE);

/// The locals that hold one pointer, and are only loaded and stored.
///
/// SPIR-V cannot always choose between pointers, so the optimiser leaves such a local in memory. Once
/// it holds a number, it can become a value, and needs no scratch.
pub(super) struct PointerLocals(HashSet<Value>);

impl PointerLocals {
    pub(super) fn find(shader: &Shader, modes: Modes) -> Self {
        let mut locals = HashSet::new();
        let holds_lowered_pointer = |local| {
            let held = shader.pointee(local).and_then(|ty| shader.as_pointer(ty));
            held.is_some_and(|held| {
                held.mode != Mode::Global
                    && modes.contains(held.mode.set())
                    && holds_data(shader, held.pointee)
            })
        };
        for inst in shader.all_insts() {
            if let Op::Local(_) = shader.op(inst) {
                if modes.contains(HOLDERS) && holds_lowered_pointer(inst.value()) {
                    locals.insert(inst.value());
                }
            } else if !locals.is_empty() {
                let is_access = shader.is::<Load>(inst) || shader.is::<Store>(inst);
                for src in shader.srcs(inst).skip(usize::from(is_access)) {
                    locals.remove(&src);
                }
            }
        }
        Self(locals)
    }

    /// Fails unless `holder` is one of them. Nothing else is known to have room for a packed pointer.
    fn require(&self, holder: Value) -> Result<(), PassError> {
        if self.0.contains(&holder) {
            return Ok(());
        }
        Err(PassError::unsupported(
            "a pointer that is kept behind a computed pointer",
            "keep it in a local variable",
        ))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Lowering {
    /// Lowers `inst`, if it compares, subtracts, loads or stores pointers, or is a local for one.
    pub(super) fn lower_pointer_value(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
    ) -> Result<Option<Rewrite>, PassError> {
        let rewrite = match (b.op(inst), b.intrinsic_of(inst)) {
            (Op::Opaque(_), _) => return self.lower_comparison(b, inst),
            (Op::Local(_), _) if self.pointer_locals.0.contains(&inst.value()) => {
                self.pack_local(b, inst)?;
                Rewrite::Changed
            }
            (_, Some(DerefOp::Load(load)))
                if let Some(held) = self.logical_pointer(b, inst.value()) =>
            {
                let packed = packed_type(held.mode);
                let Some(address) = self.accessed(b, load.pointer)? else {
                    self.pointer_locals.require(load.pointer)?;
                    self.pack_result(b, inst.value());
                    return Ok(Some(Rewrite::Changed));
                };
                let value = Transfer::new(b, &mut self.layouts)
                    .load(address.holding(packed), load.access)?;
                self.states[value] = Some(PointerState::Packed(b.ty(inst)));
                b.set_type(inst, packed);
                Rewrite::Value(value)
            }
            (_, Some(DerefOp::Store(store))) if self.logical_pointer(b, store.value).is_some() => {
                let value = self.address(b, store.value)?.pack(b)?;
                let Some(address) = self.accessed(b, store.pointer)? else {
                    self.pointer_locals.require(store.pointer)?;
                    b.set_intrinsic(inst, Store { value, ..store });
                    return Ok(Some(Rewrite::Changed));
                };
                let address = address.holding(b.ty(value));
                Transfer::new(b, &mut self.layouts).store(
                    address,
                    value,
                    store.mask,
                    store.access,
                )?;
                Rewrite::Remove
            }
            _ => return Ok(None),
        };
        Ok(Some(rewrite))
    }

    /// The type of `value`, if it is a pointer to lower that is no address.
    fn logical_pointer(&self, shader: &Shader, value: Value) -> Option<PointerType> {
        let pointer = self.lowered_pointer(shader, value)?;
        (pointer.mode != Mode::Global && self.modes.contains(HOLDERS)).then_some(pointer)
    }

    fn pack_local(&mut self, b: &mut Builder<'_>, local: Inst) -> Result<(), PassError> {
        let held = b.pointee(local.value()).and_then(|ty| b.as_pointer(ty));
        let held = held.expect("it was found to hold a pointer");
        let ty = b.pointer_type(Mode::Function, packed_type(held.mode));
        let initializer = b.srcs(local).next();
        b.set_type(local, ty);
        b.set_srcs(local, &[]);
        self.states[local.value()] = Some(PointerState::Kept);
        if let Some(pointer) = initializer {
            b.move_after(local);
            let packed = self.address(b, pointer)?.pack(b)?;
            b.store(local.value(), packed);
        }
        Ok(())
    }

    fn lower_comparison(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
    ) -> Result<Option<Rewrite>, PassError> {
        let name = b.op_name(inst);
        let (comparison, combination) = match name {
            "PtrEqual" => (AluOp::IEq, AluOp::All),
            "PtrNotEqual" => (AluOp::INe, AluOp::Any),
            "PtrDiff" => return self.lower_difference(b, inst),
            _ => return Ok(None),
        };
        let Some((_, [left, right])) = self.operands(b, inst)?.filter(|_| b.ty(inst) == Type::BOOL)
        else {
            return Ok(None);
        };
        let packed = [left.pack(b)?, right.pack(b)?];
        let mut result = b.alu(comparison, &packed);
        if b.ty(result).is_vector() {
            result = b.alu(combination, &[result]);
        }
        Ok(Some(Rewrite::Value(result)))
    }

    /// Both pointers are in one array, so their buffers do not matter.
    fn lower_difference(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
    ) -> Result<Option<Rewrite>, PassError> {
        let ty = b.ty(inst);
        let Some((pointer, [left, right])) = self
            .operands(b, inst)?
            .filter(|_| ty.is_int() && ty.is_scalar())
        else {
            return Ok(None);
        };
        let array = b.array_type(pointer.pointee, Length::Runtime, pointer.stride);
        let stride = self
            .layouts
            .array_stride(b, array, MatrixLayout::default())?;
        let left = left.offset(b);
        let right = right.offset(b);
        let bytes = b.isub(left, right);
        let stride = b.imm_int(b.ty(bytes), stride.max(1).into());
        let elements = b.alu(AluOp::SDiv, &[bytes, stride]);
        Ok(Some(Rewrite::Value(b.resize(
            elements,
            ty,
            Signedness::Signed,
        ))))
    }

    /// The type of the first source and the addresses of both, if they are two pointers into one kind of memory.
    fn operands(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
    ) -> Result<Option<(PointerType, [Address; 2])>, PassError> {
        let pointers: Vec<_> = b
            .srcs(inst)
            .map(|src| self.lowered_pointer(b, src))
            .collect();
        let [Some(left), Some(right)] = pointers[..] else {
            return Ok(None);
        };
        // An opaque instruction may name a type where a value belongs.
        let takes_type = b.srcs(inst).any(|src| b.op(src) == Op::TypeRef);
        if left.mode != right.mode || takes_type {
            return Ok(None);
        }
        let addresses = [
            self.address(b, b.src(inst, 0))?,
            self.address(b, b.src(inst, 1))?,
        ];
        Ok(Some((left, addresses)))
    }
}
