//! The instructions of function bodies, and module-level expressions.

mod alu;
mod composite;
mod image;
mod memory;
mod opaque;
mod stage;
mod subgroup;
mod uses;

use ir_core::intrinsics::{Barrier, DerefOp, ImageOp, StageOp, SubgroupOp};
use ir_core::{Inst, Loc, Op, Type, Value};
use smallvec::SmallVec;
use spirv::Op as Spv;

use super::module::Node;
use super::shapes::is_made_in_each_block;
use super::words::{Id, Operands, Section};
use super::{Cause, Writer};
pub(super) use uses::{Uses, is_step};

/// What writing an instruction gave.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    /// A new id, which gets the decorations that the instruction's flags ask for.
    New(Id),
    /// An id that exists already. Other values share it, so it gets no such decorations.
    Same(Id),
    /// No result, or one in the other signedness, which has been recorded already.
    Done,
}

impl Outcome {
    /// The result, or for a module-level instruction with none, a mark that it has been written.
    pub(super) fn id(self) -> Id {
        match self {
            Self::New(id) | Self::Same(id) => id,
            Self::Done => Id::MAX,
        }
    }
}

/// What holds only until the current block ends.
#[derive(Default)]
pub(super) struct BlockCache {
    /// The location that the last `OpLine` gave.
    line: Loc,
    /// The latest few ids that were made on demand, oldest first.
    made: SmallVec<[Made; BlockCache::SIZE]>,
}

/// An id that stands for `value` as a `ty`.
struct Made {
    value: Value,
    ty: Type,
    id: Id,
}

impl BlockCache {
    const SIZE: usize = 16;

    fn find(&self, value: Value, ty: Type) -> Option<Id> {
        let found = self
            .made
            .iter()
            .find(|made| made.value == value && made.ty == ty)?;
        Some(found.id)
    }
}

impl Writer<'_> {
    /// The id of a value, which is written now if it is made on demand.
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> Id {
        match self.values[value] {
            0 => self.make(value),
            id => id,
        }
    }

    /// The id of a value that has none in `values`.
    #[inline(never)]
    fn make(&mut self, value: Value) -> Id {
        let value = self.flow.resolve(value);
        if self.values[value] != 0 {
            // It was a parameter that needs no phi.
            self.values[value]
        } else if self.is_restride(value) && !self.at_module_level {
            // Only a function can hold the access chain that this takes.
            let ty = self.shader.ty(value);
            self.once_in_block(value, ty, |writer| writer.convert_pointer(value).id())
        } else if self.shader.is_global(value) {
            self.global(value)
        } else if is_made_in_each_block(self.shader, value) {
            self.descriptor(value)
        } else if let Some(id) = self.cast_back(value) {
            id
        } else {
            self.unwritable(value).id()
        }
    }

    /// The id of a module-level value that has not been declared.
    fn global(&mut self, value: Value) -> Id {
        let ty = self.shader.ty(value);
        let in_function = !self.at_module_level && self.cursor.is_in_function();
        if in_function && self.is_non_finite(value) {
            return self.non_finite(value);
        }
        // A type that is only for storage can have no `OpUndef` and no constant.
        if in_function
            && self.shader.op(value) == Op::Undef
            && let Some(wide) = self.widened(ty)
        {
            let zero = self.splat(wide, 0);
            return self.convert_width(zero, ty);
        }
        self.declared_value(value)
    }

    /// The id of a module-level value, for an operand that no function's instruction can serve.
    pub(super) fn declared_value(&mut self, value: Value) -> Id {
        if self.values[value] == 0 {
            self.declare(Node::Value(value));
        }
        self.values[value]
    }

    /// What `make` gives for `value` as a `ty`, unless this block has it already.
    pub(super) fn once_in_block(
        &mut self,
        value: Value,
        ty: Type,
        make: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        if self.at_module_level {
            return make(self);
        }
        if let Some(id) = self.block.find(value, ty) {
            return id;
        }
        let id = make(self);
        if self.block.made.len() == BlockCache::SIZE {
            self.block.made.remove(0);
        }
        self.block.made.push(Made { value, ty, id });
        id
    }

    pub(super) fn forget_block(&mut self) {
        self.block.line = Loc::NONE;
        self.block.made.clear();
    }

    /// The operands of the `OpLine` that the current instruction needs, if any.
    pub(super) fn new_line(&mut self) -> Option<[u32; 3]> {
        let position = self
            .shader
            .position(self.loc)
            .filter(|_| self.loc != self.block.line)?;
        self.block.line = self.loc;
        Some([self.string(position.file), position.line, position.column])
    }

    /// Where the next instruction of the current block goes.
    #[inline(always)]
    pub(super) fn code(&mut self) -> &mut Section {
        if self.loc != self.block.line {
            self.change_line();
        }
        &mut self.graph.code
    }

    #[inline(never)]
    fn change_line(&mut self) {
        match self.new_line() {
            Some(line) => self.graph.code.push(Spv::Line, &line),
            None => self.graph.code.push(Spv::NoLine, &[]),
        }
        self.block.line = self.loc;
    }

    /// Writes an instruction that has a result.
    #[inline]
    pub(super) fn op(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Id {
        let ty = self.ty(ty);
        self.typed_op(op, ty, operands)
    }

    /// [`Writer::op`], for a type that is given by its id.
    #[inline]
    fn typed_op(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        if self.at_module_level {
            return self.spec_op(op, ty, operands);
        }
        let id = self.ids.next();
        self.code().push_parts(op as u32, &[ty, id], operands);
        id
    }

    /// Writes an operation on specialisation constants. `OpSpecConstantOp` takes only those listed.
    fn spec_op(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        use Spv::*;
        let id = self.ids.next();
        let globals = &mut self.sections.globals;
        match op {
            CompositeConstruct => {
                globals.push_parts(SpecConstantComposite as u32, &[ty, id], operands)
            }
            SConvert | UConvert | FConvert | QuantizeToF16 | SNegate | Not | IAdd | ISub | IMul
            | UDiv | SDiv | UMod | SRem | SMod | ShiftRightLogical | ShiftRightArithmetic
            | ShiftLeftLogical | BitwiseOr | BitwiseXor | BitwiseAnd | VectorShuffle
            | CompositeExtract | CompositeInsert | LogicalOr | LogicalAnd | LogicalNot
            | LogicalEqual | LogicalNotEqual | Select | IEqual | INotEqual | ULessThan
            | SLessThan | UGreaterThan | SGreaterThan | ULessThanEqual | SLessThanEqual
            | UGreaterThanEqual | SGreaterThanEqual => {
                globals.push_parts(SpecConstantOp as u32, &[ty, id, op as u32], operands);
            }
            _ => _ = self.fail(Cause::SpecOperation(format!("Op{op:?}"))),
        }
        id
    }

    /// Writes an instruction that has no result.
    #[inline]
    fn effect(&mut self, op: Spv, operands: &[u32]) -> Outcome {
        self.code().push(op, operands);
        Outcome::Done
    }

    /// Fails, naming the operation of `value`.
    fn unwritable(&mut self, value: Value) -> Outcome {
        Outcome::Same(self.fail(Cause::Unwritable(self.shader.op_name(value).to_owned())))
    }

    /// The ids of the sources of `value`.
    #[inline]
    fn srcs(&mut self, value: Value) -> Operands {
        let mut ids = Operands::new();
        for src in self.shader.srcs(value) {
            ids.push(self.value(src));
        }
        ids
    }

    /// Writes `op` with the type and the sources of `value`.
    #[inline]
    fn plain(&mut self, op: Spv, value: Value) -> Outcome {
        let operands = self.srcs(value);
        Outcome::New(self.op(op, self.shader.ty(value), &operands))
    }

    /// Writes one instruction of a body.
    pub(super) fn inst(&mut self, inst: Inst, op: Op) {
        let value = inst.value();
        // A step that has no use of its own is written as part of the instruction that continues
        // it.
        let is_optional =
            matches!(op, Op::Extract(_) | Op::Insert(_) | Op::Local(_)) || is_step(op);
        if (is_optional && !self.uses.is_used(value)) || is_made_in_each_block(self.shader, value) {
            return;
        }
        match self.compute(value, op) {
            Outcome::New(id) => self.define(value, id),
            Outcome::Same(id) => {
                self.values[value] = id;
                if !self.is_constant_source(value) {
                    self.inherit_non_uniform(id, value);
                }
            }
            Outcome::Done => {}
        }
    }

    /// Whether `value` only passes on a module-level value, which is uniform whatever it says.
    fn is_constant_source(&self, value: Value) -> bool {
        let source = self.shader.srcs(value).next();
        source.is_some_and(|source| self.shader.is_global(self.flow.resolve(source)))
    }

    /// Writes the operation `op` of `value`, in a function or at module level.
    #[inline]
    pub(super) fn compute(&mut self, value: Value, op: Op) -> Outcome {
        match op {
            Op::Alu(alu) => self.alu(value, alu),
            Op::Construct => self.construct(value),
            Op::Extract(_) => self.extract(value),
            Op::Insert(_) => self.insert(value),
            Op::Shuffle(lanes) => self.shuffle(value, lanes),
            Op::Local(name) => self.local(value, name),
            Op::Member(_) | Op::Element | Op::Offset => self.access_chain(value),
            Op::Cast | Op::Address => self.convert_pointer(value),
            Op::Call(callee) => {
                let mut operands = self.srcs(value);
                operands.insert(0, self.function_id(callee));
                Outcome::New(self.op(Spv::FunctionCall, self.shader.ty(value), &operands))
            }
            Op::Intrinsic(..) => self.intrinsic(value),
            Op::Opaque(opaque) => self.opaque(value, &self.shader[opaque]),
            _ => self.unwritable(value),
        }
    }

    fn intrinsic(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        if let Some(op) = shader.intrinsic_of::<DerefOp>(value) {
            self.deref_intrinsic(value, op)
        } else if let Some(op) = shader.intrinsic_of::<ImageOp>(value) {
            self.image_intrinsic(value, op)
        } else if let Some(op) = shader.intrinsic_of::<StageOp>(value) {
            self.stage_intrinsic(value, op)
        } else if let Some(op) = shader.intrinsic_of::<SubgroupOp>(value) {
            self.subgroup_intrinsic(value, op)
        } else if let Some(barrier) = shader.intrinsic::<Barrier>(value) {
            self.barrier(barrier)
        } else {
            self.unwritable(value)
        }
    }
}
