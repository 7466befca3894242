//! Turns derefs into offsets and addresses, in one forward walk.
//!
//! A pointer that is selected, or passed to a label or a function, becomes a number: an offset, a
//! buffer index and an offset, or an address.

use ir_builder::{Builder, PassError, Progress, Rewrite};
use ir_core::intrinsics::*;
use ir_core::{
    AluOp, Flags, Inst, Mode, Modes, Op, PointerType, Shader, Table, Type, Value, Values,
};

use super::address::{Address, Base, packed_type};
use super::allocate::{Offsets, take};
use super::copies::loads_to_copies;
use super::layout::{Layouts, holds_data};
use super::transfer::{Transfer, address_of, array_length, atomic, explicit_pointer};
use crate::growth::Growth;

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
        return Err(PassError::Usage(format!(
            "`lower_explicit_io` does not lower `{others}`"
        )));
    }
    loads_to_copies(shader, modes);
    lower_derefs(shader, modes)
}

pub(super) fn lower_derefs(shader: &mut Shader, modes: Modes) -> Result<Progress, PassError> {
    let mut layouts = Layouts::default();
    let offsets = Offsets::allocate(shader, &mut layouts, modes)?;
    let mut lowering = Lowering {
        modes,
        layouts,
        offsets,
        addresses: Vec::new(),
        known: Table::new(),
        derefs: Vec::new(),
        progress: Progress::Unchanged,
    };
    let growth = Growth::from(shader);
    for function in shader.functions_to_edit() {
        lowering.retype_signature(shader, function);
        let mut inst = shader.body_start(function);
        while let Some(next) = shader.next(inst) {
            lowering.visit(shader, inst)?;
            growth.check(shader)?;
            inst = next;
        }
    }
    remove_unused(shader, &lowering.derefs);
    Ok(lowering.progress)
}

/// A deref stays only on the way to a handle in a struct of loose uniforms.
fn remove_unused(shader: &mut Shader, derefs: &[Inst]) {
    let mut uses: Table<Value, u32> = Table::new();
    if !derefs.is_empty() {
        shader
            .all_insts()
            .flat_map(|inst| shader.srcs(inst))
            .for_each(|src| uses[src] += 1);
    }
    for &deref in derefs.iter().rev() {
        if uses[deref.value()] == 0 {
            shader.srcs(deref).for_each(|src| uses[src] -= 1);
            shader.remove(deref);
        }
    }
}

/// What has become of a pointer.
#[derive(Clone, Copy)]
enum Known {
    /// It is a deref, with this position in [`Lowering::addresses`].
    Deref(u32),
    /// It is now a number, and had this type.
    Packed(Type),
    /// It is not lowered: it leads into an opaque object, or is an explicit place already.
    Kept,
}

struct Lowering {
    modes: Modes,
    layouts: Layouts,
    offsets: Offsets,
    addresses: Vec<Address>,
    known: Table<Value, Option<Known>>,
    derefs: Vec<Inst>,
    progress: Progress,
}

impl Lowering {
    fn lowered(&self, shader: &Shader, ty: Type) -> Option<PointerType> {
        let pointer = shader
            .as_pointer(ty)
            .filter(|p| self.modes.contains(p.mode.set()))?;
        (pointer.mode == Mode::Global || holds_data(shader, pointer.pointee)).then_some(pointer)
    }

    /// The type that `value` had, if it is a pointer to lower.
    fn pointer(&self, shader: &Shader, value: Value) -> Option<PointerType> {
        match self.known[value] {
            Some(Known::Packed(ty)) => shader.as_pointer(ty),
            Some(Known::Kept) => None,
            _ => self.lowered(shader, shader.ty(value)),
        }
    }

    fn retype_signature(&mut self, shader: &mut Shader, function: ir_core::Function) {
        let mut decl = shader[function].clone();
        for ty in decl
            .params
            .iter_mut()
            .map(|param| &mut param.ty)
            .chain([&mut decl.result])
        {
            if let Some(pointer) = self.lowered(shader, *ty) {
                (*ty, self.progress) = (packed_type(pointer.mode), Progress::Changed);
            }
        }
        shader[function] = decl;
    }

    fn retype(&mut self, shader: &mut Shader, value: Value) {
        if let Some(pointer) = self.lowered(shader, shader.ty(value)) {
            self.known[value] = Some(Known::Packed(shader.ty(value)));
            shader.set_type(value, packed_type(pointer.mode));
            self.progress = Progress::Changed;
        }
    }

    fn address(&mut self, b: &mut Builder<'_>, value: Value) -> Result<Address, PassError> {
        let pointer =
            self.pointer(b, value)
                .ok_or_else(|| match (self.known[value], b.mode(value)) {
                    (Some(Known::Kept), Some(mode)) => escape(b, value.inst(), mode),
                    _ => super::not_inlined(),
                })?;
        let packed = match (self.known[value], b.op(value)) {
            (Some(Known::Deref(at)), _) => return Ok(self.addresses[at as usize]),
            (Some(Known::Packed(_)), _) => value,
            (_, Op::Variable(variable)) => {
                return self.offsets.address(b, &mut self.layouts, variable);
            }
            (_, Op::Null | Op::Undef) => b.zero(packed_type(pointer.mode)),
            _ if pointer.mode == Mode::Global => address_of(b, value),
            _ => return Err(escape(b, value.inst(), pointer.mode)),
        };
        Ok(Address::unpack(b, pointer, packed))
    }

    /// A pointer as a value of its own type, for an instruction that is not lowered.
    fn as_value(&mut self, b: &mut Builder<'_>, value: Value) -> Result<Value, PassError> {
        let Some(pointer) = self.pointer(b, value) else {
            return Ok(value);
        };
        if pointer.mode != Mode::Global {
            let at = self
                .target(b, value)?
                .filter(|_| moves_matrix(b, b.current()));
            let explicit = at.and_then(|at| explicit_pointer(b, at, pointer));
            return explicit.ok_or_else(|| escape(b, b.current(), pointer.mode));
        }
        if self.known[value].is_none() {
            return Ok(value);
        }
        let address = self.address(b, value)?.pack(b)?;
        let ty = b.intern_type(ir_core::TypeKind::Pointer(pointer));
        let cast = b.push(Op::Cast, ty, &[address]);
        self.derefs.push(cast);
        Ok(cast.value())
    }

    fn visit(&mut self, shader: &mut Shader, inst: Inst) -> Result<(), PassError> {
        let op = shader.op(inst);
        if let Some(label) = op.label() {
            for &param in &Values::from(shader.params(label)) {
                self.retype(shader, param);
            }
        }
        let makes = self.lowered(shader, shader.ty(inst));
        let uses = shader
            .srcs(inst)
            .any(|src| self.pointer(shader, src).is_some());
        if makes.is_some_and(|pointer| !uses && is_kept(shader, inst, pointer.mode)) {
            self.known[inst.value()] = Some(Known::Kept);
            return Ok(());
        }
        if makes.is_none() && !uses {
            return Ok(());
        }
        // Nothing may stand between a switch and its cases.
        let before = if let Op::Case(label) = op {
            shader.marker(shader.head(label))
        } else {
            inst
        };
        let b = &mut Builder::at(shader, before);
        let outcome = match (op, makes) {
            (Op::Member(_) | Op::Element, None) => {
                // The steps to an opaque part stay, and only a variable is still a deref to start from.
                if matches!(
                    b.op(b.deref_root(inst.value())),
                    Op::Variable(_) | Op::Local(_)
                ) {
                    return Ok(());
                }
                let construct = "reaching an opaque part of memory through a computed pointer";
                return Err(PassError::unsupported(
                    construct,
                    "reach it from its variable",
                ));
            }
            (Op::Local(_) | Op::Member(_) | Op::Element | Op::Offset | Op::Cast, Some(pointer)) => {
                let address = self.deref(b, inst, pointer)?;
                self.known[inst.value()] = Some(Known::Deref(self.addresses.len() as u32));
                self.addresses.push(address);
                self.derefs.push(inst);
                Rewrite::Changed
            }
            (Op::Address, _) => {
                // A value of its own, so that its users are not taken for users of a pointer.
                let address = self.address(b, b.src(inst, 0))?.pack(b)?;
                b.set_op(inst, Op::Alu(AluOp::Bitcast));
                b.set_srcs(inst, &[address]);
                Rewrite::Changed
            }
            (Op::Alu(AluOp::Select) | Op::Call(_), _) => self.pass_packed(b, inst)?,
            _ if op.is_control() || b.is::<LoadParam>(inst) => self.pass_packed(b, inst)?,
            // A buffer from a descriptor heap: the driver gives its index and an offset.
            (
                Op::Opaque(_),
                Some(PointerType {
                    mode: Mode::Ubo | Mode::Ssbo,
                    ..
                }),
            ) => {
                let outcome = self.access(b, inst)?;
                self.retype(b, inst.value());
                outcome
            }
            _ => self.access(b, inst)?,
        };
        self.progress |= (outcome != Rewrite::Keep).into();
        match outcome {
            Rewrite::Value(value) => {
                self.derefs
                    .extend((b.op(value) == Op::Cast).then_some(value.inst()));
                let value = b.bitcast(value, b.ty(inst));
                b.replace(inst.value(), value);
            }
            Rewrite::Remove => b.remove(inst),
            _ => {}
        }
        Ok(())
    }

    fn pass_packed(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Rewrite, PassError> {
        for (index, &src) in b.srcs(inst).collect::<Values>().iter().enumerate() {
            if self.lowered(b, b.ty(src)).is_some() {
                let packed = self.address(b, src)?.pack(b)?;
                b.set_src(inst, index, packed);
            }
        }
        self.retype(b, inst.value());
        Ok(Rewrite::Changed)
    }

    fn deref(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        pointer: PointerType,
    ) -> Result<Address, PassError> {
        let (op, srcs) = (b.op(inst), b.srcs(inst).collect::<Values>());
        if let Op::Local(_) = op {
            let extent = self.layouts.extent(b, pointer.pointee, Default::default());
            let offset = take(&mut b.storage.scratch_bytes, extent)?;
            let at = Address::fixed(pointer.mode, pointer.pointee, Base::None, offset);
            if let Some(&first) = srcs.first() {
                Transfer::new(b, &mut self.layouts).store(
                    at,
                    first,
                    WriteMask::ALL,
                    Access::NONE,
                )?;
            }
            return Ok(at);
        }
        let Some(from) = self
            .pointer(b, srcs[0])
            .filter(|from| from.mode == pointer.mode)
        else {
            if pointer.mode != Mode::Global || !b.ty(srcs[0]).is_int() {
                return Err(escape(b, inst, pointer.mode));
            }
            let address = b.bitcast(srcs[0], Type::U64);
            return Ok(Address::unpack(b, pointer, address));
        };
        let mut parent = self.address(b, srcs[0])?;
        parent.flags |= b.flags(inst) & Flags::NON_UNIFORM;
        match op {
            Op::Member(index) => parent.part(b, &mut self.layouts, index),
            Op::Element => parent.element(b, &mut self.layouts, srcs[1]),
            Op::Offset => parent.sibling(b, &mut self.layouts, srcs[1], from.stride),
            _ => Ok(parent.holding(pointer.pointee)),
        }
    }

    /// The address that the current instruction reaches through `pointer`, if that is lowered.
    fn target(
        &mut self,
        b: &mut Builder<'_>,
        pointer: Value,
    ) -> Result<Option<Address>, PassError> {
        if self.pointer(b, pointer).is_none() {
            return Ok(None);
        }
        let mut at = self.address(b, pointer)?;
        at.flags |= b.flags(b.current()) & Flags::NON_UNIFORM;
        Ok(Some(at))
    }

    fn access(&mut self, b: &mut Builder<'_>, inst: Inst) -> Result<Rewrite, PassError> {
        match b.intrinsic_of(inst) {
            Some(DerefOp::Load(it)) if let Some(at) = self.target(b, it.pointer)? => {
                let mut transfer = Transfer::new(b, &mut self.layouts);
                transfer
                    .load(at.promised(it.align), it.access)
                    .map(Rewrite::Value)
            }
            Some(DerefOp::Store(it)) if let Some(at) = self.target(b, it.pointer)? => {
                let value = self.as_value(b, it.value)?;
                let mut transfer = Transfer::new(b, &mut self.layouts);
                transfer.store(at.promised(it.align), value, it.mask, it.access)?;
                Ok(Rewrite::Remove)
            }
            Some(DerefOp::CopyDeref(it)) => self.copy(b, it).map(|()| Rewrite::Remove),
            Some(DerefOp::DerefAtomic(it)) if let Some(at) = self.target(b, it.pointer)? => {
                atomic(b, at, b.ty(inst), it).map(Rewrite::Value)
            }
            Some(DerefOp::ArrayLength(it)) if let Some(at) = self.target(b, it.block)? => {
                let length = array_length(b, &mut self.layouts, at)?;
                let scalar = b.ty(inst).scalar().expect("a length is an integer");
                Ok(Rewrite::Value(b.convert(length, scalar)))
            }
            _ if let Some(it) = b.intrinsic::<EmitMeshTasks>(inst) => {
                b.set_intrinsic(
                    inst,
                    EmitMeshTasks {
                        payload: None,
                        ..it
                    },
                );
                Ok(Rewrite::Changed)
            }
            _ => {
                let old: Values = b.srcs(inst).collect();
                let new = old.iter().map(|&src| self.as_value(b, src));
                let new = new.collect::<Result<Values, _>>()?;
                b.set_srcs(inst, &new);
                Ok(if new == old {
                    Rewrite::Keep
                } else {
                    Rewrite::Changed
                })
            }
        }
    }

    fn copy(&mut self, b: &mut Builder<'_>, it: CopyDeref) -> Result<(), PassError> {
        let value = match (self.target(b, it.target)?, self.target(b, it.source)?) {
            (Some(to), Some(from)) => {
                return Transfer::new(b, &mut self.layouts).copy(to, from, it);
            }
            (Some(to), None) => {
                let value = b.emit(
                    to.ty,
                    Load {
                        access: it.source_access,
                        ..Load::plain(it.source)
                    },
                );
                let mut transfer = Transfer::new(b, &mut self.layouts);
                return transfer.store(to, value, WriteMask::ALL, it.access);
            }
            (None, from) => {
                let from = from.expect("one side is lowered");
                Transfer::new(b, &mut self.layouts).load(from, it.source_access)?
            }
        };
        b.effect(Store {
            access: it.access,
            ..Store::plain(it.target, value)
        });
        Ok(())
    }
}

/// Whether `inst`, which makes a pointer of `mode` from no lowered one, stays as it is.
fn is_kept(shader: &Shader, inst: Inst, mode: Mode) -> bool {
    match shader.op(inst) {
        // An element of a cooperative matrix is in registers that only the driver knows.
        Op::Opaque(_) => matches!(mode, Mode::Function | Mode::Private),
        _ => shader.is::<SsboPointer>(inst) || shader.is::<SharedPointer>(inst),
    }
}

/// Whether `inst` loads or stores a cooperative matrix, which says itself how memory is laid out.
fn moves_matrix(shader: &Shader, inst: Inst) -> bool {
    let name = shader.op_name(inst);
    matches!(shader.op(inst), Op::Opaque(_))
        && ["CooperativeMatrixLoad", "CooperativeMatrixStore"]
            .iter()
            .any(|it| name.contains(it))
}

fn escape(shader: &Shader, inst: Inst, mode: Mode) -> PassError {
    PassError::unsupported(
        format!("`{}` with a pointer to {mode} memory", shader.op_name(inst)),
        "only load, store, copy, select or pass such a pointer",
    )
}
