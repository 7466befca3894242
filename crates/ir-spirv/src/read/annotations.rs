//! Names and decorations, which come before what they describe.

use ir_core::{Attrs, Flags, Name, Value};
use smallvec::SmallVec;
use spirv::{Decoration, Op};

use super::Reader;
use super::error::{Fallible, fault};
use super::ids::Def;
use super::stream::{Instruction, first, word};
use crate::tables;

/// A decoration of an id, or a decoration or the name of one of its members.
#[derive(Clone, Copy)]
pub(super) struct Annotation<'w> {
    pub(super) offset: u32,
    /// The instruction that would say this by itself, outside a decoration group.
    pub(super) op: Op,
    pub(super) member: Option<u32>,
    /// The decoration and its operands, or the name. Never empty.
    pub(super) words: &'w [u32],
    /// One more than the position of the target's previous annotation, or 0 if there is none.
    previous: u32,
}

impl Annotation<'_> {
    pub(super) fn decoration(&self) -> Option<Decoration> {
        Decoration::from_u32(self.words[0]).filter(|_| self.op != Op::MemberName)
    }

    /// The decoration's first operand.
    pub(super) fn number(&self) -> Fallible<u32> {
        word(self.words, 1)
    }

    /// Adds this to `attrs`. Returns whether they can hold it.
    pub(super) fn apply(&self, attrs: &mut Attrs) -> Fallible<bool> {
        let Some(decoration) = self.decoration() else {
            return Ok(false);
        };
        if let Some(attr) = tables::attr_from_spirv(decoration) {
            attrs.set(attr, self.number()?);
        } else if let Some(qualifier) = tables::qualifier_from_spirv(decoration) {
            attrs.qualifiers |= qualifier;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// What this says about a result, if flags can hold it.
    pub(super) fn flags(&self) -> Option<Flags> {
        /// The bit of a fast-math mode that implies all the others.
        const FAST: u32 = spirv::FPFastMathMode::FAST.bits();
        match (self.decoration()?, self.words) {
            (Decoration::FPFastMathMode, &[_, mode]) => {
                // SPIR-V lists what is allowed, and the IR's flags what is not.
                let mut flags = Flags::OWN_FLOAT_MODE;
                for &(bit, restriction) in Flags::FAST_MATH_BITS.iter() {
                    flags |= restriction.when(mode & (bit | FAST) == 0);
                }
                Some(flags)
            }
            (decoration, _) => tables::flag_from_spirv(decoration),
        }
    }

    /// Whether a result means the same without this.
    pub(super) fn is_hint(&self) -> bool {
        use Decoration::*;
        match self.decoration() {
            Some(Uniform | UniformId | UserSemantic | UserTypeGOOGLE) => true,
            Some(Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId) => true,
            Some(decoration) => tables::qualifier_from_spirv(decoration).is_some(),
            None => false,
        }
    }
}

pub(super) type Annotations<'w> = SmallVec<[Annotation<'w>; 4]>;

impl<'w> Reader<'w> {
    /// Files `inst` under its target. Returns whether it was a name or a decoration.
    pub(super) fn annotate(&mut self, op: Op, inst: Instruction<'w>) -> Fallible<bool> {
        let offset = inst.offset as u32;
        let annotation = |member, words| Annotation {
            offset,
            op,
            member,
            words,
            previous: 0,
        };
        match op {
            Op::Name => self.ids.entry_mut(word(inst.operands, 0)?)?.name = offset,
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                let ([target], words) = first(inst.operands)?;
                self.attach(target, annotation(None, words))?;
            }
            Op::MemberName
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::MemberDecorateIdEXT => {
                let ([target, member], words) = first(inst.operands)?;
                self.attach(target, annotation(Some(member), words))?;
            }
            Op::DecorationGroup => self.ids.define(word(inst.operands, 0)?, Def::Other)?,
            Op::GroupDecorate => self.apply_group(inst, false)?,
            Op::GroupMemberDecorate => self.apply_group(inst, true)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Copies the decorations of a group to each target, which is an id, or an id and a member.
    fn apply_group(&mut self, inst: Instruction, to_members: bool) -> Fallible {
        let ([group], targets) = first(inst.operands)?;
        let shared = self.annotations_of(group);
        let has_members = shared.iter().any(|annotation| annotation.member.is_some());
        if self.ids.def(group) != Def::Other || has_members {
            fault!("id %{group} is not a decoration group");
        }
        let words_per_target = if to_members { 2 } else { 1 };
        if !targets.len().is_multiple_of(words_per_target) {
            fault!("its last target has no member");
        }
        let copies = (shared.len() + 1) * (targets.len() + 1);
        self.budget
            .spend(copies, "applying this decoration group")?;
        for target in targets.chunks(words_per_target) {
            let member = target.get(1).copied();
            for &annotation in &shared {
                let op = match annotation.op {
                    op if !to_members => op,
                    Op::DecorateString => Op::MemberDecorateString,
                    Op::DecorateId => Op::MemberDecorateIdEXT,
                    _ => Op::MemberDecorate,
                };
                let copy = Annotation {
                    op,
                    member,
                    ..annotation
                };
                self.attach(target[0], copy)?;
            }
        }
        Ok(())
    }

    /// Adds `annotation` to the list of `target`.
    fn attach(&mut self, target: u32, annotation: Annotation<'w>) -> Fallible {
        if annotation.words.is_empty() {
            fault!("it has too few operands");
        }
        let has_literals = matches!(
            annotation.op,
            Op::Decorate | Op::MemberDecorate | Op::MemberName
        );
        // The decorations that the IR models take only literals, and would misread an id as one.
        if !has_literals
            && (annotation.flags().is_some() || annotation.apply(&mut Attrs::default())?)
        {
            fault!("its decoration takes no id and no string");
        }
        let last = &mut self.ids.entry_mut(target)?.annotations;
        self.annotations.push(Annotation {
            previous: *last,
            ..annotation
        });
        *last = self.annotations.len() as u32;
        Ok(())
    }

    /// The annotations of `id`, last first.
    #[inline]
    pub(super) fn annotations_backwards(&self, id: u32) -> impl Iterator<Item = &Annotation<'w>> {
        let at = |link: u32| self.annotations.get((link as usize).wrapping_sub(1));
        std::iter::successors(at(self.ids.entry(id).annotations), move |later| {
            at(later.previous)
        })
    }

    /// Charges the budget for another walk over the annotations of `id`. A module can give an id
    /// any number of them, and then use it any number of times.
    pub(super) fn revisit_annotations(&mut self, id: u32) -> Fallible {
        let count = self.annotations_backwards(id).count();
        self.budget
            .spend(count, "reading the decorations of its operand")
    }

    /// The annotations of `id`, in the module's order.
    #[inline]
    pub(super) fn annotations_of(&self, id: u32) -> Annotations<'w> {
        let mut found = Annotations::new();
        for &annotation in self.annotations_backwards(id) {
            found.push(annotation);
        }
        if found.len() > 1 {
            found.reverse();
        }
        found
    }

    /// What `OpName` calls `id`, or `Name::NONE`.
    pub(super) fn name_of(&mut self, id: u32) -> Fallible<Name> {
        let offset @ 1.. = self.ids.entry(id).name else {
            return Ok(Name::NONE);
        };
        let inst = Instruction::at(self.words, offset as usize)?;
        let ([_target], text) = first(inst.operands)?;
        let (name, _) = self.string(text)?;
        Ok(name)
    }

    /// The flags that the decorations of `id` give its value.
    #[inline]
    pub(super) fn flags_of(&self, id: u32) -> Flags {
        let flags = self.annotations_backwards(id).filter_map(Annotation::flags);
        flags.fold(Flags::NONE, Flags::with)
    }

    #[inline]
    pub(super) fn add_flags(&mut self, value: Value, flags: Flags) {
        if !flags.is_empty() {
            self.shader
                .set_flags(value, self.shader.flags(value) | flags);
        }
    }

    /// The attributes of the declaration `id`. What they cannot hold is kept, as said of `target`.
    pub(super) fn attrs_of(&mut self, id: u32, target: Value) -> Fallible<Attrs> {
        let mut attrs = Attrs::default();
        for annotation in self.annotations_of(id) {
            if !annotation.apply(&mut attrs)? {
                self.keep_annotation(target, annotation);
            }
        }
        Ok(attrs)
    }
}
