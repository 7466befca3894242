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
    /// The decoration and its operands, or the name.
    pub(super) words: &'w [u32],
    previous: u32,
}

impl Annotation<'_> {
    pub(super) fn decoration(&self) -> Option<Decoration> {
        Decoration::from_u32(self.words[0]).filter(|_| self.op != Op::MemberName)
    }

    pub(super) fn number(&self) -> Fallible<u32> {
        word(self.words, 1)
    }

    /// Adds this to `attrs`, if they can hold it.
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
        const FAST: u32 = 0x10;
        match (self.decoration()?, self.words) {
            (Decoration::FPFastMathMode, &[_, mode]) => {
                let strict = Flags::FAST_MATH_BITS
                    .iter()
                    .filter(|(bit, _)| mode & (bit | FAST) == 0);
                Some(strict.fold(Flags::OWN_FLOAT_MODE, |flags, &(_, flag)| flags | flag))
            }
            (decoration, _) => tables::flag_from_spirv(decoration),
        }
    }

    /// Whether a result means the same without this.
    pub(super) fn is_hint(&self) -> bool {
        use Decoration::*;
        self.decoration().is_some_and(|it| {
            matches!(it, Uniform | UniformId | UserSemantic | UserTypeGOOGLE)
                || matches!(
                    it,
                    Alignment | AlignmentId | MaxByteOffset | MaxByteOffsetId
                )
                || tables::qualifier_from_spirv(it).is_some()
        })
    }
}

pub(super) type Annotations<'w> = SmallVec<[Annotation<'w>; 4]>;

impl<'w> Reader<'w> {
    /// Files `inst` under its target. Returns whether it was a name or a decoration.
    pub(super) fn annotate(&mut self, op: Op, inst: Instruction<'w>) -> Fallible<bool> {
        let offset = inst.offset as u32;
        match op {
            Op::Name => self.ids.slot_mut(word(inst.operands, 0)?)?.name = offset,
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                let ([target], words) = first(inst.operands)?;
                self.attach(
                    target,
                    Annotation {
                        offset,
                        op,
                        member: None,
                        words,
                        previous: 0,
                    },
                )?;
            }
            Op::MemberName
            | Op::MemberDecorate
            | Op::MemberDecorateString
            | Op::MemberDecorateIdEXT => {
                let ([target, member], words) = first(inst.operands)?;
                let member = Some(member);
                self.attach(
                    target,
                    Annotation {
                        offset,
                        op,
                        member,
                        words,
                        previous: 0,
                    },
                )?;
            }
            Op::DecorationGroup => self.ids.define(word(inst.operands, 0)?, Def::Other)?,
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                let ([group], targets) = first(inst.operands)?;
                let shared = self.annotations_of(group);
                if self.ids.def(group) != Def::Other || shared.iter().any(|it| it.member.is_some())
                {
                    fault!("id %{group} is not a decoration group");
                }
                if op == Op::GroupMemberDecorate && targets.len() % 2 == 1 {
                    fault!("its last target has no member");
                }
                let copies = (shared.len() + 1) * (targets.len() + 1);
                self.budget
                    .spend(copies, "applying this decoration group")?;
                for target in targets.chunks(if op == Op::GroupDecorate { 1 } else { 2 }) {
                    let member = target.get(1).copied();
                    for &annotation in &shared {
                        let op = match (annotation.op, member) {
                            (op, None) => op,
                            (Op::DecorateString, _) => Op::MemberDecorateString,
                            (Op::DecorateId, _) => Op::MemberDecorateIdEXT,
                            _ => Op::MemberDecorate,
                        };
                        self.attach(
                            target[0],
                            Annotation {
                                op,
                                member,
                                ..annotation
                            },
                        )?;
                    }
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn attach(&mut self, target: u32, annotation: Annotation<'w>) -> Fallible {
        if annotation.words.is_empty() {
            fault!("it has too few operands");
        }
        let has_literals = matches!(
            annotation.op,
            Op::Decorate | Op::MemberDecorate | Op::MemberName
        );
        if !has_literals
            && (annotation.flags().is_some() || annotation.apply(&mut Attrs::default())?)
        {
            fault!("its decoration takes no id and no string");
        }
        let last = &mut self.ids.slot_mut(target)?.annotations;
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
        std::iter::successors(at(self.ids.slot(id).annotations), move |it| at(it.previous))
    }

    /// Pays for another look at the annotations of `id`, where input can ask for any number.
    pub(super) fn revisit_annotations(&mut self, id: u32) -> Fallible {
        let count = self.annotations_backwards(id).count();
        self.budget
            .spend(count, "reading the decorations of its operand")
    }

    #[inline]
    pub(super) fn annotations_of(&self, id: u32) -> Annotations<'w> {
        let mut found = Annotations::new();
        self.annotations_backwards(id)
            .for_each(|&annotation| found.push(annotation));
        if found.len() > 1 {
            found.reverse();
        }
        found
    }

    pub(super) fn name_of(&mut self, id: u32) -> Fallible<Name> {
        match self.ids.slot(id).name {
            0 => Ok(Name::NONE),
            offset => Ok(self
                .string(&Instruction::at(self.words, offset as usize)?.operands[1..])?
                .0),
        }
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
