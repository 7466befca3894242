//! Turns derefs into offsets and addresses, in one forward walk.
//!
//! ```text
//! %e = element @lights.colors, %i    =>    %b = vulkan_resource_index 0, set=0, binding=1
//! %c: f32x4 = load %e                      %o = iadd (imul %i, 16), 32
//!                                          %c: f32x4 = load_ssbo %b, %o, align=16
//! ```
//!
//! A deref comes after its parent, so the walk finds the [`Address`] of each from one that it already
//! has. An instruction that accesses memory through the deref is then rebuilt on that address, in
//! [`accesses`](super::accesses). The derefs stay in place until the end, when nothing uses them.
//!
//! A pointer that is selected, or passed to a label or a function, has no one address. It is
//! *packed* into a number: an offset, a buffer index and an offset, or a 64-bit address. Whoever
//! receives it unpacks an address again. [`pointers`](super::pointers) compares and stores them so.

use ir_builder::{Builder, PassError, Progress, Rewrite};
use ir_core::intrinsics::{Access, LoadParam, SharedPointer, SsboPointer, WriteMask};
use ir_core::{
    AluOp, Flags, Function, Inst, Mode, Modes, Op, PointerType, Shader, Table, Type, Value, Values,
};

use super::address::{Address, Base, packed_null, packed_type};
use super::allocate::{VariableOffsets, reserve};
use super::copies::large_loads_to_copies;
use super::emit::address_of;
use super::layout::{Layouts, holds_data};
use super::not_inlined;
use super::pointers::PointerLocals;
use super::transfer::Transfer;
use crate::growth::Growth;
use crate::variable::variables_to_ssa;

/// Every mode that [`lower_explicit_io`] lowers.
pub const EXPLICIT_MODES: Modes = Modes::UBO
    .with(Modes::SSBO)
    .with(Modes::PUSH_CONSTANT)
    .with(Modes::SHARED)
    .with(Modes::TASK_PAYLOAD)
    .with(Modes::GLOBAL)
    .with(Modes::FUNCTION)
    .with(Modes::PRIVATE);

/// Lowers accesses to the memory of `modes`, which are among [`EXPLICIT_MODES`].
///
/// | mode | reached by |
/// |---|---|
/// | uniform and storage buffers | `vulkan_resource_index` and a 32-bit offset |
/// | push constants, shared, task payload | a 32-bit offset |
/// | function and private | a 32-bit offset into scratch |
/// | global | a 64-bit address |
///
/// Types with no layout of their own get std430, and [`Shader::storage`] gets the sizes. Variables
/// stay declared, and those of opaque types, such as ray queries, keep their derefs. A cooperative
/// matrix is loaded and stored through `ssbo_pointer` or `shared_pointer`. Dead arithmetic is left
/// for a clean-up.
#[tracing::instrument(level = "debug", skip_all)]
pub fn lower_explicit_io(shader: &mut Shader, modes: Modes) -> Result<Progress, PassError> {
    if !EXPLICIT_MODES.contains(modes) {
        let others = modes.without(EXPLICIT_MODES);
        let message = format!("`lower_explicit_io` does not lower `{others}`");
        return Err(PassError::Usage(message));
    }
    large_loads_to_copies(shader, modes);
    lower_derefs(shader, modes)
}

pub(super) fn lower_derefs(shader: &mut Shader, modes: Modes) -> Result<Progress, PassError> {
    let mut layouts = Layouts::default();
    let offsets = VariableOffsets::allocate(shader, &mut layouts, modes)?;
    let mut lowering = Lowering {
        modes,
        layouts,
        offsets,
        addresses: Vec::new(),
        states: Table::new(),
        old_derefs: Vec::new(),
        pointer_locals: PointerLocals::find(shader, modes),
        progress: Progress::Unchanged,
    };
    let growth = Growth::from(shader);
    for function in shader.functions_to_edit() {
        lowering.pack_signature(shader, function);
        let mut inst = shader.body_start(function);
        while let Some(next) = shader.next(inst) {
            lowering.visit(shader, inst)?;
            growth.check(shader)?;
            inst = next;
        }
    }
    remove_unused(shader, &lowering.old_derefs);
    if !lowering.pointer_locals.is_empty() {
        variables_to_ssa(shader);
    }
    Ok(lowering.progress)
}

/// Removes those of `derefs`, which are in program order, that nothing uses any more. One may still
/// lead to an image in a struct of loose uniforms, or be a global pointer that is used as a value.
fn remove_unused(shader: &mut Shader, derefs: &[Inst]) {
    if derefs.is_empty() {
        return;
    }
    let mut use_counts: Table<Value, u32> = Table::new();
    for inst in shader.all_insts() {
        for src in shader.srcs(inst) {
            use_counts[src] += 1;
        }
    }
    for &deref in derefs.iter().rev() {
        if use_counts[deref.value()] == 0 {
            for src in shader.srcs(deref) {
                use_counts[src] -= 1;
            }
            shader.remove(deref);
        }
    }
}

/// What has become of a pointer.
#[derive(Clone, Copy)]
pub(super) enum PointerState {
    /// It is a deref, whose address has this position in [`Lowering::addresses`].
    Deref(u32),
    /// It is now a number, and had this type.
    Packed(Type),
    /// It is not lowered: it leads into an opaque object, or has been lowered before.
    Kept,
}

pub(super) struct Lowering {
    pub(super) modes: Modes,
    pub(super) layouts: Layouts,
    offsets: VariableOffsets,
    addresses: Vec<Address>,
    pub(super) states: Table<Value, Option<PointerState>>,
    /// The derefs and casts that go at the end, unless something still uses them.
    pub(super) old_derefs: Vec<Inst>,
    pub(super) pointer_locals: PointerLocals,
    progress: Progress,
}

impl Lowering {
    /// `ty`, if it is a type of pointer that is to be lowered.
    fn lowered_type(&self, shader: &Shader, ty: Type) -> Option<PointerType> {
        let pointer = shader.as_pointer(ty)?;
        let is_lowered = self.modes.contains(pointer.mode.set())
            && (pointer.mode == Mode::Global || holds_data(shader, pointer.pointee));
        is_lowered.then_some(pointer)
    }

    /// The type that `value` had before this pass, if it is a pointer to lower.
    pub(super) fn lowered_pointer(&self, shader: &Shader, value: Value) -> Option<PointerType> {
        match self.states[value] {
            Some(PointerState::Packed(ty)) => shader.as_pointer(ty),
            Some(PointerState::Kept) => None,
            Some(PointerState::Deref(_)) | None => self.lowered_type(shader, shader.ty(value)),
        }
    }

    /// Where a pointer to lower points.
    pub(super) fn address(
        &mut self,
        b: &mut Builder<'_>,
        value: Value,
    ) -> Result<Address, PassError> {
        let Some(pointer) = self.lowered_pointer(b, value) else {
            return Err(match (self.states[value], b.mode(value)) {
                (Some(PointerState::Kept), Some(mode)) => unsupported_use(b, value.inst(), mode),
                _ => not_inlined(),
            });
        };
        let packed = match (self.states[value], b.op(value)) {
            (Some(PointerState::Deref(position)), _) => {
                return Ok(self.addresses[position as usize]);
            }
            (Some(PointerState::Packed(_)), _) => value,
            (_, Op::Variable(variable)) => {
                return self.offsets.address(b, &mut self.layouts, variable);
            }
            (_, Op::Null | Op::Undef) => packed_null(b, pointer.mode),
            // A cast at module level gives a variable another type or a stride.
            (_, Op::Cast) if b.as_variable(b.src(value, 0)).is_some() => {
                return Ok(self.address(b, b.src(value, 0))?.holding(pointer.pointee));
            }
            _ if pointer.mode == Mode::Global => address_of(b, value),
            _ => return Err(unsupported_use(b, value.inst(), pointer.mode)),
        };
        Ok(Address::unpack(b, pointer, packed))
    }

    fn pack_signature(&mut self, shader: &mut Shader, function: Function) {
        let mut decl = shader[function].clone();
        let param_types = decl.params.iter_mut().map(|param| &mut param.ty);
        for ty in param_types.chain([&mut decl.result]) {
            if let Some(pointer) = self.lowered_type(shader, *ty) {
                *ty = packed_type(pointer.mode);
                self.progress = Progress::Changed;
            }
        }
        shader[function] = decl;
    }

    /// Gives `value` the type of a packed pointer, if it is a pointer to lower.
    pub(super) fn pack_result(&mut self, shader: &mut Shader, value: Value) {
        let ty = shader.ty(value);
        if let Some(pointer) = self.lowered_type(shader, ty) {
            self.states[value] = Some(PointerState::Packed(ty));
            shader.set_type(value, packed_type(pointer.mode));
            self.progress = Progress::Changed;
        }
    }

    /// Makes an instruction that only hands pointers on work on packed ones.
    fn pass_packed(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Rewrite, PassError> {
        let srcs: Values = b.srcs(inst).collect();
        for (position, &src) in srcs.iter().enumerate() {
            if self.lowered_type(b, b.ty(src)).is_some() {
                let packed = self.address(b, src)?.pack(b)?;
                b.set_src(inst, position, packed);
            }
        }
        self.pack_result(b, inst.value());
        Ok(Rewrite::Changed)
    }

    fn visit(&mut self, shader: &mut Shader, inst: Inst) -> Result<(), PassError> {
        let op = shader.op(inst);
        if let Some(label) = op.label() {
            for &param in &Values::from(shader.params(label)) {
                self.pack_result(shader, param);
            }
        }
        let result = self.lowered_type(shader, shader.ty(inst));
        let is_lowered = |src| self.lowered_pointer(shader, src).is_some();
        if !shader.srcs(inst).any(is_lowered) {
            let Some(pointer) = result else {
                return Ok(());
            };
            if makes_kept_pointer(shader, inst, pointer.mode) {
                self.states[inst.value()] = Some(PointerState::Kept);
                return Ok(());
            }
        }
        // Nothing may stand between a switch and its cases.
        let cursor = match op {
            Op::Case(label) => shader.marker(shader.head(label)),
            _ => inst,
        };
        let b = &mut Builder::at(shader, cursor);
        let rewrite = self.lower(b, inst, result)?;
        self.progress |= (rewrite != Rewrite::Keep).into();
        match rewrite {
            Rewrite::Value(value) => {
                // A global pointer that was loaded from memory.
                if b.op(value) == Op::Cast {
                    self.old_derefs.push(value.inst());
                }
                let value = b.bitcast(value, b.ty(inst));
                b.replace(inst.value(), value);
            }
            Rewrite::Remove => b.remove(inst),
            _ => {}
        }
        Ok(())
    }

    /// Lowers an instruction that uses a pointer to lower, or makes one of type `result`.
    fn lower(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        result: Option<PointerType>,
    ) -> Result<Rewrite, PassError> {
        let op = b.op(inst);
        match (op, result) {
            _ if let Some(rewrite) = self.lower_pointer_value(b, inst)? => Ok(rewrite),
            (Op::Member(_) | Op::Element, None) => {
                check_path_to_opaque_part(b, inst)?;
                Ok(Rewrite::Keep)
            }
            (Op::Local(_) | Op::Member(_) | Op::Element | Op::Offset | Op::Cast, Some(pointer)) => {
                let address = match op {
                    Op::Local(_) => self.allocate_local(b, inst, pointer)?,
                    _ => self.address_of_deref(b, inst, pointer)?,
                };
                self.states[inst.value()] = Some(PointerState::Deref(self.addresses.len() as u32));
                self.addresses.push(address);
                self.old_derefs.push(inst);
                Ok(Rewrite::Changed)
            }
            (Op::Address, _) => {
                // It stays a value of its own. If the packed pointer replaced it, its users would be
                // taken for users of a pointer.
                let address = self.address(b, b.src(inst, 0))?.pack(b)?;
                b.set_op(inst, Op::Alu(AluOp::Bitcast));
                b.set_srcs(inst, &[address]);
                Ok(Rewrite::Changed)
            }
            (Op::Alu(AluOp::Select) | Op::Call(_), _) => self.pass_packed(b, inst),
            _ if op.is_control() || b.is::<LoadParam>(inst) => self.pass_packed(b, inst),
            _ => self.lower_access(b, inst),
        }
    }

    /// Gives a local variable room in scratch, and stores its initialiser.
    fn allocate_local(
        &mut self,
        b: &mut Builder<'_>,
        local: Inst,
        pointer: PointerType,
    ) -> Result<Address, PassError> {
        let extent = self.layouts.extent(b, pointer.pointee);
        let offset = reserve(&mut b.storage.scratch_bytes, extent)?;
        let address = Address::fixed(pointer.mode, pointer.pointee, Base::None, offset);
        let initializer = b.srcs(local).next();
        if let Some(value) = initializer {
            let mut transfer = Transfer::new(b, &mut self.layouts);
            transfer.store(address, value, WriteMask::ALL, Access::NONE)?;
        }
        Ok(address)
    }

    fn address_of_deref(
        &mut self,
        b: &mut Builder<'_>,
        deref: Inst,
        pointer: PointerType,
    ) -> Result<Address, PassError> {
        let source = b.src(deref, 0);
        let parent_type = self.lowered_pointer(b, source);
        let Some(parent_type) = parent_type.filter(|parent| parent.mode == pointer.mode) else {
            // Only a global pointer can be made from anything else: from an integer, by a cast.
            if pointer.mode != Mode::Global || !b.ty(source).is_int() {
                return Err(unsupported_use(b, deref, pointer.mode));
            }
            let address = b.bitcast(source, Type::U64);
            return Ok(Address::unpack(b, pointer, address));
        };
        let mut parent = self.address(b, source)?;
        parent.flags |= b.flags(deref) & Flags::NON_UNIFORM;
        let layouts = &mut self.layouts;
        match b.op(deref) {
            Op::Member(index) => parent.part(b, layouts, index),
            Op::Element => parent.element(b, layouts, b.src(deref, 1)),
            Op::Offset => parent.sibling(b, layouts, b.src(deref, 1), parent_type.stride),
            Op::Cast => Ok(parent.holding(pointer.pointee)),
            other => unreachable!("{other:?} is no step from a pointer"),
        }
    }
}

/// The derefs on the way to an opaque part stay. They need a root that is still a pointer, which
/// only a variable is sure to be.
fn check_path_to_opaque_part(shader: &Shader, deref: Inst) -> Result<(), PassError> {
    match shader.op(shader.deref_root(deref.value())) {
        Op::Variable(_) | Op::Local(_) => Ok(()),
        _ => Err(PassError::unsupported(
            "reaching an opaque part of memory through a computed pointer",
            "reach it from its variable",
        )),
    }
}

/// Whether `inst`, which makes a pointer of `mode` from no lowered one, stays as it is.
fn makes_kept_pointer(shader: &Shader, inst: Inst, mode: Mode) -> bool {
    match shader.op(inst) {
        // An element of a cooperative matrix is in registers that only the driver knows.
        Op::Opaque(_) => matches!(mode, Mode::Function | Mode::Private),
        _ => shader.is::<SsboPointer>(inst) || shader.is::<SharedPointer>(inst),
    }
}

pub(super) fn unsupported_use(shader: &Shader, inst: Inst, mode: Mode) -> PassError {
    PassError::unsupported(
        format!("`{}` with a pointer to {mode} memory", shader.op_name(inst)),
        "only load, store, copy, select or pass such a pointer",
    )
}
