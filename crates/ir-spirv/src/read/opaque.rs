//! Instructions and decorations that the IR does not model.
//!
//! An opaque instruction keeps its opcode and its literals. Its ids become sources, so that passes
//! see the uses, and [`effects`] bounds what it may do. An unmodelled decoration or
//! name becomes an opaque instruction at module level, a *note*, whose first source is its target.

use ir_core::{
    Effects, Name, Op as IrOp, OpaqueDecl, OpaqueOperand, Traits, Type, TypeKind, Value, Values,
};
use rspirv::grammar::ext_inst_table;
use spirv::Op;
use std::borrow::Cow;

use super::Reader;
use super::annotations::Annotation;
use super::effects;
use super::error::{Fallible, fault};
use super::ids::Def;
use super::ops::Parts;
use super::stream::{Instruction, first, text};
use crate::grammar::{self, Layout, Operand};

/// An opaque instruction while its operands are gathered.
struct Draft {
    decl: OpaqueDecl,
    srcs: Values,
}

/// The draft of a whole instruction of the module, with the type and the id of its result.
struct Drafted {
    draft: Draft,
    ty: Type,
    id: Option<u32>,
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
                Operand::Word(word) => draft.push_words(&[word]),
                Operand::Text(words) => match text(words, &mut self.text_buffer)? {
                    (Cow::Borrowed(text), _) => {
                        let text = self.shader.intern_name(text);
                        draft.decl.operands.push(OpaqueOperand::Text(text));
                    }
                    // Not UTF-8, so it is kept as words. Compilers cut long source text into
                    // pieces wherever an instruction is full, even inside a character.
                    (Cow::Owned(_), _) => draft.push_words(words),
                },
            }
        }
        Ok(())
    }

    fn emit_draft(&mut self, Draft { decl, srcs }: Draft, ty: Type) -> Value {
        let opaque = self.shader.intern_opaque(decl);
        self.emit(IrOp::Opaque(opaque), ty, &srcs)
    }

    /// Drafts `inst` with all of its operands.
    fn draft_of(&mut self, inst: Instruction) -> Fallible<Drafted> {
        let layout = self.layout(inst)?;
        let Parts {
            ty,
            id,
            operands: words,
        } = self.parts_of(layout, inst)?;
        let mut draft;
        let operands = match inst.op() {
            Some(Op::ExtInst) => {
                let ([set, number], ids) = first(words)?;
                let Def::Set(_, set) = self.ids.def(set) else {
                    return Err(self.ids.misuse(set, "an instruction set"));
                };
                draft = self.extended_draft(set, number);
                Some(ids.iter().copied().map(Operand::Id).collect())
            }
            // Its operands follow the grammar of the opcode that it wraps.
            Some(Op::SpecConstantOp) => {
                let ([opcode], rest) = first(words)?;
                draft = self.draft(layout.name, inst.opcode, Effects::PURE);
                draft.push_words(&[opcode]);
                grammar::layout(opcode).and_then(|inner| grammar::split(inner, rest))
            }
            op => {
                let effects = match self.cursor {
                    Some(_) => effects::of_instruction(op, layout.name, words),
                    None => effects::of_declaration(layout.name),
                };
                draft = self.draft(layout.name, inst.opcode, effects);
                grammar::split(layout, words)
            }
        };
        let Some(operands) = operands else {
            fault!(
                "its operands do not fit its grammar; the module is corrupt, or newer than slotwise"
            );
        };
        self.push_operands(&mut draft, &operands)?;
        Ok(Drafted { draft, ty, id })
    }

    /// An empty draft of instruction `number` of the extended set `set`.
    fn extended_draft(&mut self, set: Name, number: u32) -> Draft {
        let set_name = self.shader.name(set);
        let known = ext_inst_table(set_name).and_then(|table| table.lookup_opcode(number));
        let name = known.map_or("ExtInst", |instruction| instruction.opname);
        let effects = match self.cursor {
            Some(_) => effects::of_extended(set_name, number),
            None => Effects::ANYTHING,
        };
        let mut draft = self.draft(name, number, effects);
        draft.decl.set = set;
        draft
    }

    /// Adds `inst` at the cursor.
    pub(super) fn opaque(&mut self, inst: Instruction) -> Fallible<Value> {
        let Drafted {
            mut draft,
            mut ty,
            id,
        } = self.draft_of(inst)?;
        for annotation in id.map(|id| self.annotations_of(id)).unwrap_or_default() {
            if annotation.flags().is_none() && !annotation.is_hint() {
                if annotation.op != Op::Decorate {
                    fault!(
                        "its result has a decoration with an id or a string, which cannot be kept"
                    );
                }
                draft.decl.operands.push(OpaqueOperand::Note);
                draft.push_words(annotation.words);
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
        let Drafted { mut draft, ty, id } = self.draft_of(inst)?;
        let annotations = id.map(|id| self.annotations_of(id)).unwrap_or_default();
        if annotations
            .iter()
            .any(|annotation| annotation.flags().is_none())
        {
            // Its decorations set it apart from an equal declaration, so the two must not merge.
            draft.decl.effects.traits = draft.decl.effects.traits.without(Traits::CAN_REORDER);
        }
        let stays = id.is_none() || !draft.decl.effects.has(Traits::CAN_ELIMINATE);
        let mut value = self.emit_draft(draft, ty);
        if stays {
            self.declared.keep(inst.offset as u32, value);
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
            // The grammar starts with the target. A placeholder stands for it, and is dropped
            // below.
            let words = [&[0], annotation.member.as_slice(), annotation.words].concat();
            let layout =
                grammar::layout(annotation.op as u32).expect("the grammar has every annotation");
            let Some(operands) = grammar::split(layout, &words) else {
                fault!("its operands do not fit its grammar");
            };
            self.add_note(target, annotation.op, annotation.offset, &operands[1..])?;
        }
        Ok(())
    }

    /// Keeps the name of something that has no place for one.
    pub(super) fn keep_name(&mut self, id: u32, target: Value) -> Fallible {
        let offset @ 1.. = self.ids.entry(id).name else {
            return Ok(());
        };
        let words = &Instruction::at(self.words, offset as usize)?.operands[1..];
        self.add_note(target, Op::Name, offset, &[Operand::Text(words)])
    }

    /// Adds a note about `target`: the annotation `op` from `offset`, with `operands` after the
    /// target.
    fn add_note(&mut self, target: Value, op: Op, offset: u32, operands: &[Operand]) -> Fallible {
        let name = grammar::layout(op as u32)
            .expect("the grammar has every annotation")
            .name;
        let mut draft = self.draft(name, op as u32, Effects::PURE);
        draft.push_src(target);
        self.push_operands(&mut draft, operands)?;
        // A note is removed with any variable or function that it names. If the note described a
        // type, that would change the type for everything else that uses it.
        let is_removable = |&src: &Value| {
            matches!(
                self.shader.op(src),
                IrOp::Variable(_) | IrOp::FunctionRef(_)
            )
        };
        if self.shader.op(target) == IrOp::TypeRef && draft.srcs.iter().any(is_removable) {
            fault!("a decoration of a type cannot take a variable or a function");
        }
        let note = self.emit_draft(draft, Type::VOID);
        self.declared.keep(offset, note);
        Ok(())
    }
}

impl Draft {
    fn push_words(&mut self, words: &[u32]) {
        let operands = words.iter().copied().map(OpaqueOperand::Word);
        self.decl.operands.extend(operands);
    }

    fn push_src(&mut self, src: Value) {
        self.decl.operands.push(OpaqueOperand::Src);
        self.srcs.push(src);
    }
}
