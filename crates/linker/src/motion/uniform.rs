//! Reading in one stage a uniform that another stage read.
//!
//! A load can move if it gives the same value in the other stage, and is allowed there:
//!
//! - It reads a fixed place in a uniform buffer or the push constants, which no shader writes.
//! - Every invocation ran it, so the place is known to be in bounds.
//! - The resource layout shows the buffer, or that member of the push constants, to the other stage.
//!
//! The two stages declare their blocks apart, and may list different members. So a member's *twin* in
//! the other stage is found by its binding, offset and layout, and never by name or position.

use std::cell::OnceCell;

use ir_builder::Builder;
use ir_core::intrinsics::{Access, DiscardIf, Load};
use ir_core::{
    Attr, Copier, DerefPath, Length, Member, Mode, Op, Qualifiers, ResourceLayout, Shader, Table,
    Traits, Type, TypeKind, Value, Variable,
};

/// How many types one block may be made of before it is too large to bother with.
const MAX_TYPES: u32 = 1024;

/// What says that memory may be written during the draw, so that it matters who reads it, and when.
const SEES_WRITES: Access = Access::VOLATILE
    .with(Access::DECLARED_VOLATILE)
    .with(Access::COHERENT)
    .with(Access::MAKE_VISIBLE)
    .with(Access::NON_PRIVATE);

/// A member of a block.
#[derive(Clone, Copy)]
struct BlockMember {
    block: Variable,
    index: u32,
}

/// Which of one stage's uniform loads the other stage may make.
pub(super) struct Uniforms<'s> {
    from: &'s Shader,
    to: &'s Shader,
    resources: &'s ResourceLayout,
    /// The values of `from` that every invocation computes.
    unguarded: OnceCell<Table<Value, bool>>,
}

impl<'s> Uniforms<'s> {
    pub(super) fn new(from: &'s Shader, to: &'s Shader, resources: &'s ResourceLayout) -> Self {
        Self {
            from,
            to,
            resources,
            unguarded: OnceCell::new(),
        }
    }

    /// Whether `value` is a load of a uniform, which `to` may make as well.
    pub(super) fn can_read(&self, value: Value) -> bool {
        let Self { from, to, .. } = *self;
        let Some((block, path)) = uniform_path(from, value) else {
            return false;
        };
        let is_visible = first_member(from, block, &path)
            .is_some_and(|member| is_shown(self.resources, from, block, member, to));
        // The bound range may end before the block does, and the guard may be what knows that.
        if !is_visible || !self.unguarded.get_or_init(|| unguarded(from))[value] {
            return false;
        }
        if let Some(twin) = find_twin(from, block, &path, to) {
            return !may_change(to, twin);
        }
        // A stage has one block of push constants at most, and a binding should mean one thing.
        let is_declared = to
            .variables()
            .any(|other| same_resource(from, block, to, other));
        !is_declared && is_plain(from, from[block].ty(), &mut TypeBudget::new())
    }
}

/// Whether `resources` let the stage `to` read a member of one of the blocks of `from`.
fn is_shown(
    resources: &ResourceLayout,
    from: &Shader,
    block: Variable,
    member: &Member,
    to: &Shader,
) -> bool {
    let stage = to.stage().expect("a linked stage has one entry point");
    if from[block].mode() == Mode::PushConstant {
        return resources.shows_push_constants(stage, from.member_bytes(member));
    }
    let attrs = &from[block].attrs;
    let set = attrs.get(Attr::Set).unwrap_or(0);
    let binding = attrs.get(Attr::Binding);
    binding.is_some_and(|binding| resources.shows_binding(stage, set, binding))
}

/// Makes the load `value` of `from` again, which [`Uniforms::can_read`] has allowed.
pub(super) fn copy_load(
    from: &Shader,
    value: Value,
    resources: &ResourceLayout,
    b: &mut Builder<'_>,
) -> Value {
    let (block, path) = uniform_path(from, value).expect("a load that may move");
    let twin = find_twin(from, block, &path, b).unwrap_or_else(|| {
        declare_block(from, block, resources, b);
        find_twin(from, block, &path, b).expect("the new block has each member that is shown")
    });
    let mut pointer = b[twin.block].pointer();
    let listed = &mut b.entry_points[0].interface;
    if !listed.contains(&pointer) {
        listed.push(pointer);
    }
    pointer = b.part(pointer, twin.index);
    for &step in &path.steps[1..] {
        pointer = b.part(pointer, from.step_index(step).expect("a constant index"));
    }
    b.load(pointer)
}

/// Declares a block of `from` in `to`, with the members that `resources` show there. Vulkan wants
/// all of a stage's block of push constants inside that stage's range.
fn declare_block(from: &Shader, block: Variable, resources: &ResourceLayout, to: &mut Shader) {
    let members = from.as_struct(from[block].ty()).map(|decl| &decl.members);
    let members = members.expect("a block is a struct").iter();
    let shown: Vec<bool> = members
        .map(|member| is_shown(resources, from, block, member, to))
        .collect();

    let pointer = Copier::from_shader(from).value(to, from[block].pointer());
    let copy = to.as_variable(pointer).expect("the copy of a variable");
    let TypeKind::Struct(decl) = to.kind(to[copy].ty()) else {
        unreachable!("the copy of a block is a struct");
    };
    // The struct is as new as the variable, so no code counts its members yet.
    let mut shown = shown.into_iter();
    to[decl].members.retain(|_| shown.next() == Some(true));
}

/// The member of `block` where `path` starts, if it has an offset to be known by.
fn first_member<'s>(shader: &'s Shader, block: Variable, path: &DerefPath) -> Option<&'s Member> {
    let index = shader.step_index(path.steps[0])? as usize;
    let member = shader.as_struct(shader[block].ty())?.members.get(index)?;
    member.attrs.get(Attr::Offset).and(Some(member))
}

/// If `value` loads a fixed place in a uniform buffer or the push constants, which.
fn uniform_path(shader: &Shader, value: Value) -> Option<(Variable, DerefPath)> {
    let load = shader.intrinsic::<Load>(value)?;
    let path = shader.deref_path(load.pointer);
    let block = shader.as_variable(path.root)?;
    let is_bound = match shader[block].mode() {
        Mode::Ubo => shader[block].attrs.get(Attr::Binding).is_some(),
        mode => mode == Mode::PushConstant,
    };
    let access = load.access | shader.declared_access(load.pointer);
    let is_constant =
        shader.effects(value).has(Traits::CAN_REORDER) && !access.intersects(SEES_WRITES);
    let is_fixed_member = shader.as_struct(shader[block].ty()).is_some()
        && !path.steps.is_empty()
        && path
            .steps
            .iter()
            .all(|&step| shader.step_index(step).is_some());
    (is_bound && is_constant && is_fixed_member).then_some((block, path))
}

/// Whether a member of a block is declared so that a plain load of it would be wrong.
fn may_change(shader: &Shader, member: BlockMember) -> bool {
    let variable = &shader[member.block];
    let block = shader
        .as_struct(variable.ty())
        .expect("what has members is a struct");
    let qualifiers =
        variable.attrs.qualifiers | block.members[member.index as usize].attrs.qualifiers;
    Access::declared_by(qualifiers).intersects(SEES_WRITES)
}

/// Marks the instructions that every invocation runs.
fn unguarded(shader: &Shader) -> Table<Value, bool> {
    let mut runs = Table::with_bound(shader.inst_bound());
    let mut depth = 0;
    // The first marker opens the body itself.
    for inst in shader.body(shader.entry_points[0].function).skip(1) {
        match shader.op(inst) {
            // Some invocations may end here, which guards all that follows.
            Op::Return | Op::Unreachable | Op::Call(_) => break,
            Op::Intrinsic(..) if shader.is::<DiscardIf>(inst) => break,
            Op::End(_) => depth -= 1,
            op if op.is_head() => depth += 1,
            _ => runs[inst.value()] = depth == 0,
        }
    }
    runs
}

/// The member of a block of `to` that is the same memory as the one where `path` starts.
fn find_twin(from: &Shader, block: Variable, path: &DerefPath, to: &Shader) -> Option<BlockMember> {
    let member = first_member(from, block, path)?;
    let is_twin = |other| {
        let mut comparison = LayoutComparison {
            from,
            to,
            budget: TypeBudget::new(),
        };
        comparison.same_member(member, other)
    };
    let mut candidates = to
        .variables()
        .filter(|&other| same_resource(from, block, to, other));
    candidates.find_map(|block| {
        let members = &to.as_struct(to[block].ty())?.members;
        let index = members.iter().position(is_twin)? as u32;
        Some(BlockMember { block, index })
    })
}

fn same_resource(from: &Shader, block: Variable, to: &Shader, other: Variable) -> bool {
    let same = |attr| from[block].attrs.get(attr) == to[other].attrs.get(attr);
    from[block].mode() == to[other].mode() && same(Attr::Set) && same(Attr::Binding)
}

/// Compares types of `from` with types of `to`.
struct LayoutComparison<'s> {
    from: &'s Shader,
    to: &'s Shader,
    budget: TypeBudget,
}

impl LayoutComparison<'_> {
    fn same_member(&mut self, own: &Member, other: &Member) -> bool {
        let same_attr = |attr| own.attrs.get(attr) == other.attrs.get(attr);
        let relevant = Qualifiers::ROW_MAJOR | Qualifiers::RELAXED;
        own.attrs.get(Attr::Offset).is_some()
            && same_attr(Attr::Offset)
            && same_attr(Attr::MatrixStride)
            && own.attrs.qualifiers & relevant == other.attrs.qualifiers & relevant
            && self.same_type(own.ty, other.ty)
    }

    fn same_type(&mut self, own: Type, other: Type) -> bool {
        let Self { from, to, .. } = *self;
        if !self.budget.spend() {
            false
        } else if let Some((own, other)) = from.as_array(own).zip(to.as_array(other)) {
            matches!(own.length, Length::Fixed(_))
                && own.length == other.length
                && own.stride == other.stride
                && self.same_type(own.element, other.element)
        } else if let Some((own, other)) = from.as_struct(own).zip(to.as_struct(other)) {
            let mut pairs = own.members.iter().zip(&other.members);
            own.members.len() == other.members.len()
                && pairs.all(|(own, other)| self.same_member(own, other))
        } else {
            // Only a numeric type has the same handle in every shader.
            own.is_numeric() && own == other
        }
    }
}

/// Whether any stage can declare this type, with no capability and no specialisation.
fn is_plain(shader: &Shader, ty: Type, budget: &mut TypeBudget) -> bool {
    if !budget.spend() {
        false
    } else if let Some(array) = shader.as_array(ty) {
        matches!(array.length, Length::Fixed(_)) && is_plain(shader, array.element, budget)
    } else if let Some(decl) = shader.as_struct(ty) {
        let mut members = decl.members.iter();
        members.all(|member| {
            member.attrs.get(Attr::Offset).is_some() && is_plain(shader, member.ty, budget)
        })
    } else {
        super::needs_no_capability(ty)
    }
}

/// Bounds a walk over a type. Structs that repeat each other could otherwise take exponential time.
struct TypeBudget(u32);

impl TypeBudget {
    fn new() -> Self {
        Self(MAX_TYPES)
    }

    /// Counts one type, and says whether the walk may go on.
    fn spend(&mut self) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 > 0
    }
}
