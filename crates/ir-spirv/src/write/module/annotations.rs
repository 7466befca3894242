//! Names and decorations.

use ir_core::intrinsics::Load;
use ir_core::{AluOp, Attrs, Flags, Name, Op, Qualifiers, StructDecl, Value};
use spirv::{Decoration, Op as Spv};

use crate::tables;
use crate::write::Writer;
use crate::write::words::Id;

/// Each decoration that `attrs` stands for, with its operand.
fn decorations(attrs: &Attrs) -> impl Iterator<Item = (Decoration, Option<u32>)> {
    let plain = attrs.qualifiers.iter().filter_map(tables::qualifier_to_spirv).map(|it| (it, None));
    let numbered = attrs.numbers();
    plain.chain(numbered.filter_map(|(attr, n)| Some((tables::attr_to_spirv(attr)?, Some(n)))))
}

impl Writer<'_> {
    pub(in crate::write) fn name(&mut self, id: Id, name: Name) {
        if name != Name::NONE {
            self.sections.names.push_text(Spv::Name, &[id], self.shader.name(name));
        }
    }

    pub(in crate::write) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        let first = [id, decoration as u32];
        self.sections.decorations.push_parts(Spv::Decorate as u32, &first, operands);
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
                self.sections.names.push_text(Spv::MemberName, &[id, index], name);
            }
            for (decoration, number) in decorations(&member.attrs) {
                let (opcode, first) = (Spv::MemberDecorate as u32, [id, index, decoration as u32]);
                self.sections.decorations.push_parts(opcode, &first, number.as_slice());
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
            if flags.contains(Flags::NON_UNIFORM) {
                self.mark_non_uniform(value);
            }
        }
    }

    /// Decorates `id`, which computes `value` or a step towards it, with those flags that suit it.
    pub(in crate::write) fn decorate_result(&mut self, value: Value, id: Id, flags: Flags) {
        use AluOp::*;
        let (shader, op) = (self.shader, self.shader.op(value));
        let can_wrap = self.is_at_least((1, 4))
            || shader.origin.extensions.iter().any(|it| it == "SPV_KHR_no_integer_wrap_decoration");
        let is_local = matches!(op, Op::Local(_));
        let computes = matches!(op, Op::Alu(_) | Op::Intrinsic(..) | Op::Opaque(_));
        let suitable = Flags::RELAXED
            | Flags::EXACT.when(computes && !flags.contains(Flags::OWN_FLOAT_MODE))
            | (Flags::ALIASED_POINTER | Flags::RESTRICT_POINTER).when(is_local)
            | Flags::NO_SIGNED_WRAP
                .when(can_wrap && matches!(op, Op::Alu(IAdd | ISub | IMul | IShl | INeg)))
            | Flags::NO_UNSIGNED_WRAP
                .when(can_wrap && matches!(op, Op::Alu(IAdd | ISub | IMul | IShl)));
        for decoration in (flags & suitable).iter().filter_map(tables::flag_to_spirv) {
            self.decorate(id, decoration, &[]);
        }
        if computes && flags.contains(Flags::OWN_FLOAT_MODE) {
            // SPIR-V allows one of the two decorations, and a transform only with the other two.
            let rewrites = Flags::NO_CONTRACT | Flags::NO_REASSOCIATE;
            let strict = flags
                | rewrites.when(flags.contains(Flags::EXACT))
                | Flags::NO_TRANSFORM.when(flags.intersects(rewrites | Flags::EXACT));
            let allowed = Flags::FAST_MATH_BITS.iter().filter(|&&(_, flag)| !strict.contains(flag));
            self.decorate(id, Decoration::FPFastMathMode, &[allowed.map(|&(bit, _)| bit).sum()]);
        }
    }

    /// Decorates a result as `NonUniform`, and the image, sampler and chain that it comes from.
    pub(in crate::write) fn mark_non_uniform(&mut self, value: Value) {
        let shader = self.shader;
        let mut pending: smallvec::SmallVec<[Value; 4]> = smallvec::smallvec![value];
        while let Some(value) = pending.pop() {
            let value = self.flow.resolve(value);
            if shader.is_global(value) || std::mem::replace(&mut self.non_uniform[value], true) {
                continue;
            }
            let own = Some(self.values[value]).filter(|&id| id != 0);
            if let Some(id) = own.or_else(|| self.block.find(value, shader.ty(value))) {
                self.decorate(id, Decoration::NonUniform, &[]);
            }
            pending.extend(shader.srcs(value).filter(|&src| self.may_select_resource(value, src)));
        }
    }

    /// Whether `src` is an image, a sampler or a deref through which `user` reaches one of several.
    fn may_select_resource(&self, user: Value, src: Value) -> bool {
        use ir_core::TypeKind::{Image, Opaque, Pointer, SampledImage, Sampler};
        let shader = self.shader;
        let src = self.flow.resolve(src);
        let is_whole = |pointer| shader.is_global(self.flow.resolve(pointer));
        matches!(shader.op(user), Op::Intrinsic(..) | Op::Opaque(_))
            && match shader.kind(shader.ty(src)) {
                Image(_) | Sampler | SampledImage(_) | Opaque(_) => {
                    !shader.intrinsic::<Load>(src).is_some_and(|load| is_whole(load.pointer))
                }
                Pointer(pointer) => {
                    use ir_core::Mode::{Function, Input, Output, Private};
                    !matches!(pointer.mode, Function | Private | Input | Output)
                }
                _ => false,
            }
    }
}
