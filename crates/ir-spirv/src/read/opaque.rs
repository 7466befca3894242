//! Instructions that are not modelled: they keep their operands, and a bound on their effects.

use ir_core::{
    Effects, Modes, Name, Op as IrOp, OpaqueDecl, OpaqueOperand, Traits, Type, TypeKind, Value,
    Values,
};
use rspirv::grammar::ext_inst_table;
use spirv::Op;

use super::Reader;
use super::annotations::Annotation;
use super::error::{Fallible, fault};
use super::ids::Def;
use super::stream::{Instruction, first, text};
use crate::grammar::{self, Layout, Operand};
use crate::tables;

/// An opaque instruction while its operands are gathered.
struct Draft {
    decl: OpaqueDecl,
    srcs: Values,
}

/// Whether `op` is a terminator that does something.
#[inline]
pub(super) fn ends_invocation(op: Op) -> bool {
    matches!(
        op,
        Op::Kill | Op::TerminateInvocation | Op::EmitMeshTasksEXT
    ) || matches!(op, Op::IgnoreIntersectionKHR | Op::TerminateRayKHR)
}

impl<'w> Reader<'w> {
    #[inline]
    pub(super) fn layout(&self, inst: Instruction) -> Fallible<&'static Layout> {
        match grammar::layout(inst.opcode) {
            Some(layout) => Ok(layout),
            None => fault!("its opcode is unknown"),
        }
    }

    /// Whatever `id` stands for, as a source.
    pub(super) fn source(&mut self, id: u32) -> Fallible<Value> {
        Ok(match self.ids.def(id) {
            Def::Type(ty) => self.shader.type_ref(ty),
            Def::Function(function) => self.shader.function_ref(function),
            Def::String(text) => self.shader.string_ref(text),
            _ => self.value(id)?,
        })
    }

    fn draft(&mut self, name: &str, number: u32, effects: Effects) -> Draft {
        let mut decl = OpaqueDecl::new(self.shader.intern_name(name), number);
        decl.effects = effects;
        Draft {
            decl,
            srcs: Values::new(),
        }
    }

    fn push_operands(&mut self, draft: &mut Draft, operands: &[Operand]) -> Fallible {
        for &operand in operands {
            match operand {
                Operand::Id(id) => draft.push_src(self.source(id)?),
                Operand::Word(word) => draft.decl.operands.push(OpaqueOperand::Word(word)),
                Operand::Text(words) => match text(words, &mut self.text)?.0 {
                    std::borrow::Cow::Borrowed(text) => {
                        draft
                            .decl
                            .operands
                            .push(OpaqueOperand::Text(self.shader.intern_name(text)));
                    }
                    // Long source text is cut into pieces wherever they fill up, even inside a character.
                    _ => draft
                        .decl
                        .operands
                        .extend(words.iter().copied().map(OpaqueOperand::Word)),
                },
            }
        }
        Ok(())
    }

    fn emit_draft(&mut self, Draft { decl, srcs }: Draft, ty: Type) -> Value {
        let opaque = self.shader.intern_opaque(decl);
        self.emit(IrOp::Opaque(opaque), ty, &srcs)
    }

    /// `inst` less its result, with that result's type and id.
    fn draft_of(&mut self, inst: Instruction) -> Fallible<(Draft, Type, Option<u32>)> {
        let layout = self.layout(inst)?;
        let (ty, id, words) = self.result_of(layout, inst)?;
        let (mut draft, operands) = match inst.op() {
            Some(Op::ExtInst) => {
                let ([set, number], ids) = first(words)?;
                let Def::Set(_, set) = self.ids.def(set) else {
                    return Err(self.ids.misuse(set, "an instruction set"));
                };
                (
                    self.extended_draft(set, number),
                    Some(ids.iter().copied().map(Operand::Id).collect()),
                )
            }
            Some(Op::SpecConstantOp) => {
                let ([opcode], rest) = first(words)?;
                let mut draft = self.draft(layout.name, inst.opcode, Effects::PURE);
                draft.decl.operands.push(OpaqueOperand::Word(opcode));
                (
                    draft,
                    grammar::layout(opcode).and_then(|inner| grammar::split(inner, rest)),
                )
            }
            op => {
                let effects = effects(op, layout.name, words, self.cursor.is_none());
                (
                    self.draft(layout.name, inst.opcode, effects),
                    grammar::split(layout, words),
                )
            }
        };
        let Some(operands) = operands else {
            fault!(
                "its operands do not fit its grammar; the module is corrupt, or newer than slotwise"
            );
        };
        self.push_operands(&mut draft, &operands)?;
        Ok((draft, ty, id))
    }

    fn extended_draft(&mut self, set: Name, number: u32) -> Draft {
        let spelt = self.shader.name(set);
        let known = ext_inst_table(spelt).and_then(|table| table.lookup_opcode(number));
        let effects = match spelt {
            _ if self.cursor.is_none() => Effects::ANYTHING,
            "SPV_AMD_shader_trinary_minmax" => Effects::PURE,
            tables::GLSL_SET
                if spirv::GlslStd450Op::from_u32(number)
                    .and_then(tables::alu_from_glsl)
                    .is_some() =>
            {
                Effects::PURE
            }
            "NonSemantic.DebugPrintf" => Effects::new(Modes::NONE, Modes::OTHER, Traits::NONE),
            _ => Effects::ANYTHING,
        };
        let mut draft = self.draft(known.map_or("ExtInst", |it| it.opname), number, effects);
        draft.decl.set = set;
        draft
    }

    /// Adds `inst` at the cursor.
    pub(super) fn opaque(&mut self, inst: Instruction) -> Fallible<Value> {
        let (mut draft, mut ty, id) = self.draft_of(inst)?;
        for annotation in id.map(|id| self.annotations_of(id)).unwrap_or_default() {
            if annotation.flags().is_none() && !annotation.is_hint() {
                if annotation.op != Op::Decorate {
                    fault!(
                        "its result has a decoration with an id or a string, which cannot be kept"
                    );
                }
                draft.decl.operands.push(OpaqueOperand::Note);
                draft
                    .decl
                    .operands
                    .extend(annotation.words.iter().copied().map(OpaqueOperand::Word));
            }
        }
        match (inst.op(), self.shader.kind(ty)) {
            // The Uniform class holds both kinds of buffer, and only the base says which.
            (Some(Op::AccessChain | Op::InBoundsAccessChain), TypeKind::Pointer(pointer)) => {
                let mode = self.shader.mode(draft.srcs[0]).unwrap_or(pointer.mode);
                ty = self
                    .shader
                    .strided_pointer_type(mode, pointer.pointee, pointer.stride);
            }
            // No shader writes a descriptor, so one from a heap can be loaded again anywhere.
            (Some(Op::Load), TypeKind::Image(_) | TypeKind::Sampler) => {
                draft.decl.effects = Effects::PURE;
            }
            _ => {}
        }
        Ok(self.emit_draft(draft, ty))
    }

    /// Adds `inst` at module level.
    pub(super) fn opaque_declaration(&mut self, inst: Instruction) -> Fallible {
        let (mut draft, ty, id) = self.draft_of(inst)?;
        let annotations = id.map(|id| self.annotations_of(id)).unwrap_or_default();
        if annotations.iter().any(|it| it.flags().is_none()) {
            // Its decorations set it apart from any twin.
            draft.decl.effects.traits = draft.decl.effects.traits.without(Traits::CAN_REORDER);
        }
        let stays = id.is_none() || !draft.decl.effects.has(Traits::CAN_ELIMINATE);
        let mut value = self.emit_draft(draft, ty);
        if stays {
            self.declared.kept.push((inst.offset as u32, value));
        }
        let Some(id) = id else { return Ok(()) };
        if inst.op() == Some(Op::TypeUntypedPointerKHR) {
            self.note_untyped_pointer(&inst.operands[1..])?;
        }
        if self.layout(inst)?.name.starts_with("Type") {
            let ty = self.shader.intern_type(TypeKind::Opaque(value));
            self.declared.opaque_types = true;
            self.ids.define(id, Def::Type(ty))?;
            value = self.shader.type_ref(ty);
        } else {
            self.ids.define(id, Def::Value(value))?;
        }
        for annotation in annotations {
            if stays || annotation.flags().is_none() {
                self.keep_annotation(value, annotation);
            }
        }
        self.keep_name(id, value)
    }

    /// Keeps a decoration that is not modelled. It may name ids that are not declared yet.
    pub(super) fn keep_annotation(&mut self, target: Value, annotation: Annotation<'w>) {
        self.unmodelled.push((target, annotation));
    }

    /// Turns the decorations that [`Reader::keep_annotation`] took into instructions.
    pub(super) fn emit_kept_annotations(&mut self) -> Fallible {
        for (target, annotation) in std::mem::take(&mut self.unmodelled) {
            self.offset = annotation.offset as usize;
            self.budget
                .spend(annotation.words.len(), "keeping this decoration")?;
            let words = [&[0], annotation.member.as_slice(), annotation.words].concat();
            let layout = grammar::layout(annotation.op as u32).expect("a decorating instruction");
            let Some(operands) = grammar::split(layout, &words) else {
                fault!("its operands do not fit its grammar");
            };
            self.keep_about(target, annotation.op, annotation.offset, &operands[1..])?;
        }
        Ok(())
    }

    /// Keeps the name of something that has no place for one.
    pub(super) fn keep_name(&mut self, id: u32, target: Value) -> Fallible {
        let offset @ 1.. = self.ids.slot(id).name else {
            return Ok(());
        };
        let words = &Instruction::at(self.words, offset as usize)?.operands[1..];
        self.keep_about(target, Op::Name, offset, &[Operand::Text(words)])
    }

    fn keep_about(&mut self, target: Value, op: Op, offset: u32, operands: &[Operand]) -> Fallible {
        let name = grammar::layout(op as u32).map_or("", |layout| layout.name);
        let mut draft = self.draft(name, op as u32, Effects::PURE);
        draft.push_src(target);
        self.push_operands(&mut draft, operands)?;
        // A note goes when what it names does, and a type would then change under its users.
        let may_go = |&src: &Value| {
            matches!(
                self.shader.op(src),
                IrOp::Variable(_) | IrOp::FunctionRef(_)
            )
        };
        if self.shader.op(target) == IrOp::TypeRef && draft.srcs.iter().any(may_go) {
            fault!("a decoration of a type cannot take a variable or a function");
        }
        let note = self.emit_draft(draft, Type::VOID);
        self.declared.kept.push((offset, note));
        Ok(())
    }
}

impl Draft {
    fn push_src(&mut self, src: Value) {
        self.decl.operands.push(OpaqueOperand::Src);
        self.srcs.push(src);
    }
}

/// The most that an instruction can do. Families are told by name, so that a new member is covered.
fn effects(op: Option<Op>, name: &str, operands: &[u32], at_module_level: bool) -> Effects {
    let family = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let own = Modes::FUNCTION | Modes::PRIVATE;
    let together = Traits::CONVERGENT | Traits::DIVERGENT;
    let query = Traits::CAN_ELIMINATE | Traits::DIVERGENT;
    if at_module_level {
        let is_pure = family(&["Type", "Constant", "SpecConstantComposite"]);
        return if is_pure {
            Effects::PURE
        } else {
            Effects::ANYTHING
        };
    }
    match op {
        Some(op) if ends_invocation(op) => {
            Effects::new(Modes::VISIBLE, Modes::OTHER, Traits::NO_RETURN | together)
        }
        // Arithmetic on a cooperative matrix is done by all of its invocations together.
        Some(op) if tables::alu_from_core(op).is_some() || op == Op::MatrixTimesScalar => {
            Effects::new(Modes::NONE, Modes::NONE, query | together)
        }
        Some(Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV) => {
            Effects::new(Modes::NONE, Modes::NONE, query | together)
        }
        Some(Op::Load) if operands.len() == 1 => {
            Effects::new(Modes::ALL, Modes::NONE, Traits::DIVERGENT)
        }
        Some(Op::CooperativeMatrixLoadKHR) => {
            Effects::new(Modes::ALL.without(own), Modes::VISIBLE, together)
        }
        Some(Op::CooperativeMatrixStoreKHR | Op::TraceRayKHR | Op::ExecuteCallableKHR)
        | Some(Op::ReportIntersectionKHR) => Effects::new(Modes::VISIBLE, Modes::VISIBLE, together),
        Some(Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain)
        | Some(Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR)
        | Some(Op::UntypedPtrAccessChainKHR | Op::ImageTexelPointer)
        | Some(Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff | Op::ExpectKHR)
        | Some(Op::ConvertUToAccelerationStructureKHR | Op::CooperativeMatrixLengthKHR)
        | Some(Op::VectorShuffle) => Effects::PURE,
        _ if family(&["SDot", "UDot", "SUDot", "FDot"]) => Effects::PURE,
        _ if family(&["CreateTensor", "TensorLayout", "TensorView"]) => Effects::PURE,
        _ if family(&["Composite", "SampledImage"]) => {
            Effects::new(Modes::NONE, Modes::NONE, query)
        }
        _ if family(&["RayQueryGet"]) => Effects::new(own, Modes::NONE, query),
        _ if family(&["RayQuery"]) => Effects::new(own, own, Traits::DIVERGENT),
        _ => Effects::ANYTHING,
    }
}
