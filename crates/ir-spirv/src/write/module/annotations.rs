//! Names and decorations.

use ir_core::{AluOp, Attrs, Flags, Name, Op, Qualifiers, StructDecl, Value};
use spirv::{Capability, Decoration, Op as Spv};

use crate::tables;
use crate::write::words::Id;
use crate::write::{SPIRV_1_4, Writer};

/// Each decoration that `attrs` stands for, with its operand.
fn decorations(attrs: &Attrs) -> impl Iterator<Item = (Decoration, Option<u32>)> {
    let plain = attrs
        .qualifiers
        .iter()
        .filter_map(|qualifier| Some((tables::qualifier_to_spirv(qualifier)?, None)));
    let numbered = attrs
        .numbers()
        .filter_map(|(attr, number)| Some((tables::attr_to_spirv(attr)?, Some(number))));
    plain.chain(numbered)
}

impl Writer<'_> {
    pub(in crate::write) fn name(&mut self, id: Id, name: Name) {
        if name != Name::NONE {
            self.sections
                .names
                .push_text(Spv::Name, &[id], self.shader.name(name));
        }
    }

    pub(in crate::write) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let first = [id, decoration as u32];
        self.sections
            .decorations
            .push_parts(Spv::Decorate as u32, &first, operands);
    }

    pub(super) fn qualify(&mut self, id: Id, qualifiers: Qualifiers) {
        for decoration in qualifiers.iter().filter_map(tables::qualifier_to_spirv) {
            self.decorate(id, decoration, &[]);
        }
    }

    pub(super) fn annotate(&mut self, id: Id, name: Name, attrs: &Attrs) {
        self.name(id, name);
        for (decoration, number) in decorations(attrs) {
            self.decorate(id, decoration, number.as_slice());
        }
    }

    pub(super) fn annotate_struct(&mut self, id: Id, decl: &StructDecl) {
        self.annotate(id, decl.name, &decl.attrs);
        for (index, member) in (0..).zip(&decl.members) {
            if member.name != Name::NONE {
                let name = self.shader.name(member.name);
                self.sections
                    .names
                    .push_text(Spv::MemberName, &[id, index], name);
            }
            for (decoration, number) in decorations(&member.attrs) {
                let opcode = Spv::MemberDecorate as u32;
                let first = [id, index, decoration as u32];
                self.sections
                    .decorations
                    .push_parts(opcode, &first, number.as_slice());
            }
        }
    }

    /// Makes the new result `id` stand for `value`, with the decorations that its flags ask for.
    #[inline]
    pub(in crate::write) fn define(&mut self, value: Value, id: Id) {
        self.values[value] = id;
        let flags = self.shader.flags(value);
        if !flags.is_empty() {
            self.decorate_result(value, id, flags);
        }
        self.inherit_non_uniform(id, value);
    }

    /// Decorates `id`, which computes `value` or a step towards it, with those flags that suit it.
    pub(in crate::write) fn decorate_result(&mut self, value: Value, id: Id, flags: Flags) {
        use AluOp::*;
        let op = self.shader.op(value);
        let mut extensions = self.shader.origin.extensions.iter();
        let has_wrap_decorations = self.is_at_least(SPIRV_1_4)
            || extensions.any(|name| name == "SPV_KHR_no_integer_wrap_decoration");
        let is_local = matches!(op, Op::Local(_));
        let computes = matches!(op, Op::Alu(_) | Op::Intrinsic(..) | Op::Opaque(_));
        let float_mode = self.float_mode(value, flags).filter(|_| computes);
        let suitable = Flags::RELAXED
            | Flags::EXACT.when(computes && float_mode.is_none())
            | (Flags::ALIASED_POINTER | Flags::RESTRICT_POINTER).when(is_local)
            | Flags::NO_SIGNED_WRAP.when(
                has_wrap_decorations && matches!(op, Op::Alu(IAdd | ISub | IMul | IShl | INeg)),
            )
            | Flags::NO_UNSIGNED_WRAP
                .when(has_wrap_decorations && matches!(op, Op::Alu(IAdd | ISub | IMul | IShl)));
        for decoration in (flags & suitable).iter().filter_map(tables::flag_to_spirv) {
            self.decorate(id, decoration, &[]);
        }
        if let Some(mode) = float_mode {
            self.decorate(id, Decoration::FPFastMathMode, &[mode]);
        }
    }

    /// The fast-math mask that `value` needs, unless the entry point's default will do.
    fn float_mode(&self, value: Value, flags: Flags) -> Option<u32> {
        let is_own = flags.contains(Flags::OWN_FLOAT_MODE);
        // An instruction that a pass merged from two has the restrictions of both, which may be
        // more than the default has.
        let adds_to_default = flags.intersects(Flags::STRICT_FLOAT)
            && self.has_capability(Capability::FloatControls2);
        if !is_own && !adds_to_default {
            return None;
        }
        let default = match self.shader.float_width(value) {
            Some(bits) => self.float_defaults.restrictions(bits),
            // It may work on floats inside a type that is not modelled, or inside a struct.
            None if is_own && !matches!(self.shader.op(value), Op::Alu(_)) => Flags::NONE,
            None => return None,
        };
        let mut strict = flags | default.when(!is_own);
        // SPIR-V forbids `NoContraction` beside a mask, so the mask has to say it. And a mask may
        // have `AllowTransform` only if it also has `AllowContract` and `AllowReassoc`.
        let rewrites = Flags::NO_CONTRACT | Flags::NO_REASSOCIATE;
        strict |= rewrites.when(flags.contains(Flags::EXACT));
        strict |= Flags::NO_TRANSFORM.when(strict.intersects(rewrites));
        let allowed = Flags::FAST_MATH_BITS
            .iter()
            .filter(|&&(_, flag)| !strict.contains(flag));
        Some(allowed.map(|&(bit, _)| bit).sum())
    }
}
