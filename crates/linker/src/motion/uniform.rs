//! Reading in one stage a uniform that another stage read.

use std::cell::OnceCell;

use ir_builder::Builder;
use ir_core::intrinsics::{Access, DiscardIf, Load};
use ir_core::{
    Attr, Copier, DerefPath, Length, Member, Mode, Op, Qualifiers, Shader, Table, Traits, Type,
    Value, Variable,
};

/// How many types one block may be made of before it is too large to bother with.
const MAX_TYPES: u32 = 1024;

/// What says that memory may be written during the draw, so that it matters who reads it, and when.
const SEES_WRITES: Access = Access::VOLATILE
    .with(Access::DECLARED_VOLATILE)
    .with(Access::COHERENT)
    .with(Access::MAKE_VISIBLE)
    .with(Access::NON_PRIVATE);

/// Which of one stage's uniform loads the other stage may make.
pub(super) struct Uniforms<'s> {
    from: &'s Shader,
    to: &'s Shader,
    /// `to` may start to read a resource.
    any_resource: bool,
    read_by_to: OnceCell<Vec<Variable>>,
    unguarded: OnceCell<Table<Value, bool>>,
}

impl<'s> Uniforms<'s> {
    pub(super) fn new(from: &'s Shader, to: &'s Shader, any_resource: bool) -> Self {
        Self {
            from,
            to,
            any_resource,
            read_by_to: OnceCell::new(),
            unguarded: OnceCell::new(),
        }
    }

    pub(super) fn can_read(&self, value: Value) -> bool {
        let (from, to) = (self.from, self.to);
        let Some((block, path)) = uniform_path(from, value) else {
            return false;
        };
        // The bound range may end before the block does, and the guard may be what knows that.
        if !self.unguarded.get_or_init(|| unguarded(from))[value] {
            return false;
        }
        let twin = find_twin(from, block, &path, to);
        if twin.is_some_and(|(twin, member)| may_change(to, twin, member)) {
            return false;
        }
        if !self.any_resource {
            // Each stage has its own range of push constants, and may not see the rest.
            let is_read = |(twin, _)| self.read_by_to.get_or_init(|| used(to)).contains(&twin);
            return from[block].mode() == Mode::Ubo && twin.is_some_and(is_read);
        }
        // A stage has one block of push constants at most, and a binding should mean one thing.
        let is_new = !to
            .variables()
            .any(|other| same_resource(from, block, to, other));
        twin.is_some() || is_new && is_plain(from, from[block].ty(), &mut { MAX_TYPES })
    }
}

/// Makes the load `value` of `from` again, which [`Uniforms::can_read`] has allowed.
pub(super) fn copy_load(from: &Shader, value: Value, b: &mut Builder<'_>) -> Value {
    let (block, path) = uniform_path(from, value).expect("a load that may move");
    let index = |step| from.step_index(step).expect("a constant index");
    let (twin, member) = find_twin(from, block, &path, b).unwrap_or_else(|| {
        let pointer = Copier::from_shader(from).value(b, path.root);
        (
            b.as_variable(pointer).expect("the copy of a variable"),
            index(path.steps[0]),
        )
    });
    let mut pointer = b[twin].pointer();
    let listed = &mut b.entry_points[0].interface;
    if !listed.contains(&pointer) {
        listed.push(pointer);
    }
    for index in [member]
        .into_iter()
        .chain(path.steps[1..].iter().map(|&step| index(step)))
    {
        pointer = b.part(pointer, index);
    }
    b.load(pointer)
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
    let fits = is_bound
        && shader.effects(value).has(Traits::CAN_REORDER)
        && !(load.access | shader.declared_access(load.pointer)).intersects(SEES_WRITES)
        && shader.as_struct(shader[block].ty()).is_some()
        && !path.steps.is_empty()
        && path
            .steps
            .iter()
            .all(|&step| shader.step_index(step).is_some());
    fits.then_some((block, path))
}

/// Whether a member of a block is declared so that a plain load of it would be wrong.
fn may_change(shader: &Shader, block: Variable, member: u32) -> bool {
    let decl = shader.as_struct(shader[block].ty()).expect("a block");
    let qualifiers =
        shader[block].attrs.qualifiers | decl.members[member as usize].attrs.qualifiers;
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

/// The block of `to` for the same resource, and its member that lies where the path starts.
fn find_twin(
    from: &Shader,
    block: Variable,
    path: &DerefPath,
    to: &Shader,
) -> Option<(Variable, u32)> {
    let index = from.step_index(path.steps[0])? as usize;
    let member = from.as_struct(from[block].ty())?.members.get(index)?;
    to.variables()
        .filter(|&twin| same_resource(from, block, to, twin))
        .find_map(|twin| {
            let mut members = to.as_struct(to[twin].ty())?.members.iter();
            let same = |other| same_member((from, member), (to, other), &mut { MAX_TYPES });
            Some((twin, members.position(same)? as u32))
        })
}

fn same_resource(from: &Shader, block: Variable, to: &Shader, other: Variable) -> bool {
    let same = |attr| from[block].attrs.get(attr) == to[other].attrs.get(attr);
    from[block].mode() == to[other].mode() && same(Attr::Set) && same(Attr::Binding)
}

fn same_member(a: (&Shader, &Member), b: (&Shader, &Member), fuel: &mut u32) -> bool {
    let layout = |it: &Member| {
        let order = it.attrs.qualifiers & (Qualifiers::ROW_MAJOR | Qualifiers::RELAXED);
        (
            it.attrs.get(Attr::Offset),
            it.attrs.get(Attr::MatrixStride),
            order,
        )
    };
    layout(a.1).0.is_some()
        && layout(a.1) == layout(b.1)
        && same_layout((a.0, a.1.ty), (b.0, b.1.ty), fuel)
}

fn same_layout(a: (&Shader, Type), b: (&Shader, Type), fuel: &mut u32) -> bool {
    if !spend(fuel) {
        false
    } else if let Some((x, y)) = a.0.as_array(a.1).zip(b.0.as_array(b.1)) {
        matches!(x.length, Length::Fixed(_))
            && (x.length, x.stride) == (y.length, y.stride)
            && same_layout((a.0, x.element), (b.0, y.element), fuel)
    } else if let Some((x, y)) = a.0.as_struct(a.1).zip(b.0.as_struct(b.1)) {
        let mut pairs = x.members.iter().zip(&y.members);
        x.members.len() == y.members.len()
            && pairs.all(|(x, y)| same_member((a.0, x), (b.0, y), fuel))
    } else {
        a.1.is_numeric() && a.1 == b.1
    }
}

/// Whether any stage can declare this type, with no capability and no specialisation.
fn is_plain(shader: &Shader, ty: Type, fuel: &mut u32) -> bool {
    spend(fuel)
        && match (shader.as_array(ty), shader.as_struct(ty)) {
            (Some(array), _) => {
                matches!(array.length, Length::Fixed(_)) && is_plain(shader, array.element, fuel)
            }
            (_, Some(decl)) => decl
                .members
                .iter()
                .all(|member| is_plain(shader, member.ty, fuel)),
            _ => super::needs_no_capability(ty),
        }
}

fn spend(fuel: &mut u32) -> bool {
    *fuel = fuel.saturating_sub(1);
    *fuel > 0
}

/// The variables that code mentions.
fn used(shader: &Shader) -> Vec<Variable> {
    let srcs = shader.all_insts().flat_map(|inst| shader.srcs(inst));
    let mut variables: Vec<_> = srcs.filter_map(|src| shader.as_variable(src)).collect();
    variables.sort_unstable();
    variables.dedup();
    variables
}
