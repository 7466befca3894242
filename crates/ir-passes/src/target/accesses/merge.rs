//! Merges neighbouring loads, and neighbouring stores, into wider ones that the GPU has.
//!
//! ```text
//! %x: f32 = load_ssbo %b, %at, align=8           %v: f32x2 = load_ssbo %b, %at, align=8
//! %next = iadd %at, 4                      =>    %x: f32 = extract %v, 0
//! %y: f32 = load_ssbo %b, %next, align=4         %y: f32 = extract %v, 1
//! ```
//!
//! Accesses form a *group* if they go to one buffer, with the same qualifiers, at offsets that differ
//! by constants. A merged load stands where the first was, and a merged store where the last was. So
//! loads move up and stores move down, and a group is closed by whatever they may not pass:
//!
//! | instruction | closes |
//! |---|---|
//! | control flow, a discard, a barrier, a volatile or coherent access | every group |
//! | a write that is not in the group | the loads and the stores of memory that it may reach |
//! | a read | the stores of memory that it may reach |
//!
//! No byte is touched that the code did not touch, unless the target's rule would load it anyway. With
//! robust access a wide access can be out of bounds where one of its parts is not, so such memory is
//! left alone.

use indexmap::IndexMap;
use ir_builder::{Builder, Progress};
use ir_core::intrinsics::{Access, Align, LoadConstantData, WriteMask};
use ir_core::{Effects, Flags, Inst, Modes, Shader, Traits, Type, Value};

use super::bytes::Bytes;
use super::explicit::ExplicitAccess;
use super::{AccessRequest, AccessRule, AccessShape, MemorySpace};
use crate::analysis::linear::{LinearForm, Terms};

/// No access has more bytes than four 64-bit components.
const MAX_BYTES: i64 = 32;

/// The most accesses that become one.
const MAX_MERGED: usize = 16;

/// The kinds of memory that cannot overlap each other. Nothing writes the first.
const MEMORIES: [Modes; 5] = [
    Modes::NONE,
    Modes::DEVICE,
    Modes::SHARED,
    Modes::FUNCTION.with(Modes::PRIVATE),
    Modes::TASK_PAYLOAD,
];

/// The position in [`MEMORIES`] of what `space` reaches.
fn memory_of(space: MemorySpace) -> usize {
    match space {
        MemorySpace::Ubo | MemorySpace::PushConstant | MemorySpace::ConstantData => 0,
        MemorySpace::Ssbo | MemorySpace::Global => 1,
        MemorySpace::Shared => 2,
        MemorySpace::Scratch => 3,
        MemorySpace::TaskPayload => 4,
    }
}

/// Merges explicit accesses wherever `rule` makes one access of the result. Those to the spaces in
/// `bounds_checked` stay apart. It leaves dead code for a clean-up.
#[tracing::instrument(level = "debug", skip_all)]
pub fn merge_accesses(
    shader: &mut Shader,
    rule: AccessRule,
    bounds_checked: &[MemorySpace],
) -> Progress {
    let mut groups = Groups::default();
    for (position, inst) in shader.all_insts().enumerate() {
        groups.visit(shader, inst, position, bounds_checked);
    }
    let mut progress = Progress::Unchanged;
    for mut group in groups.closed {
        group.sort_by_key(|member| member.start);
        let mut rest = &group[..];
        while rest.len() > 1 {
            let mut counts = (2..=rest.len().min(MAX_MERGED)).rev();
            let widest = counts.find_map(|count| Some((count, Merged::of(&rest[..count], rule)?)));
            let Some((count, merged)) = widest else {
                rest = &rest[1..];
                continue;
            };
            merged.replace(shader, &rest[..count]);
            progress = Progress::Changed;
            rest = &rest[count..];
        }
    }
    progress
}

/// What the accesses of a group share.
#[derive(PartialEq, Eq, Hash)]
struct Base {
    space: MemorySpace,
    buffer: Option<Value>,
    terms: Terms,
    qualifiers: Option<Access>,
    flags: Flags,
}

/// One access of a group.
struct Member {
    inst: Inst,
    /// Its place in program order.
    position: usize,
    space: MemorySpace,
    is_store: bool,
    is_offset_constant: bool,
    ty: Type,
    /// Its bytes, counted from the group's base.
    start: i64,
    end: i64,
    align: u32,
}

/// The open groups of one kind of memory. Stores with two bases may overlap, so only one group of
/// them can be open.
#[derive(Default)]
struct OpenGroups {
    loads: IndexMap<Base, Vec<Member>, hashbrown::DefaultHashBuilder>,
    stores: Option<(Base, Vec<Member>)>,
}

#[derive(Default)]
struct Groups {
    open: [OpenGroups; MEMORIES.len()],
    closed: Vec<Vec<Member>>,
}

impl Groups {
    fn visit(
        &mut self,
        shader: &Shader,
        inst: Inst,
        position: usize,
        bounds_checked: &[MemorySpace],
    ) {
        let effects = shader.effects(inst);
        if effects == Effects::PURE && !shader.is::<LoadConstantData>(inst) {
            return;
        }
        let stops_invocations =
            effects.has(Traits::CONVERGENT) && !effects.has(Traits::CAN_ELIMINATE);
        let closes_all = shader.op(inst).is_control()
            || stops_invocations
            || shader.access(inst).is_some_and(Access::is_ordered);
        let candidate = ExplicitAccess::of(shader, inst)
            .filter(|access| !closes_all && !bounds_checked.contains(&access.space))
            .and_then(|access| describe(shader, inst, position, access));

        for (index, &memory) in MEMORIES.iter().enumerate() {
            let writes = effects.writes.intersects(memory);
            if closes_all || writes {
                self.close_loads(index);
            }
            let joins_stores = candidate
                .as_ref()
                .is_some_and(|(base, member)| self.open[index].takes_store(base, member));
            if closes_all || effects.reads.intersects(memory) || (writes && !joins_stores) {
                self.close_stores(index);
            }
        }

        if let Some((base, member)) = candidate {
            let open = &mut self.open[memory_of(member.space)];
            match member.is_store {
                true => open.stores.get_or_insert((base, Vec::new())).1.push(member),
                false => open.loads.entry(base).or_default().push(member),
            }
        }
    }

    fn close_loads(&mut self, memory: usize) {
        if !self.open[memory].loads.is_empty() {
            let groups = std::mem::take(&mut self.open[memory].loads);
            self.closed
                .extend(groups.into_values().filter(|group| group.len() > 1));
        }
    }

    fn close_stores(&mut self, memory: usize) {
        let group = self.open[memory].stores.take().map(|(_, group)| group);
        self.closed.extend(group.filter(|group| group.len() > 1));
    }
}

impl OpenGroups {
    /// Whether `store` can join the open stores, whose order then still does not matter.
    fn takes_store(&self, base: &Base, store: &Member) -> bool {
        /// Each store is compared with all of its group, so this keeps the pass linear.
        const MAX_STORES: usize = 64;

        let is_apart = |other: &Member| other.end <= store.start || store.end <= other.start;
        self.stores.as_ref().is_some_and(|(own_base, group)| {
            store.is_store
                && own_base == base
                && group.len() < MAX_STORES
                && group.iter().all(is_apart)
        })
    }
}

fn describe(
    shader: &Shader,
    inst: Inst,
    position: usize,
    access: ExplicitAccess,
) -> Option<(Base, Member)> {
    let ty = match access.stored {
        Some((value, WriteMask::ALL)) => shader.ty(value),
        Some(_) => return None,
        None => shader.ty(inst),
    };
    let offset = LinearForm::of(shader, access.offset);
    let member = Member {
        inst,
        position,
        space: access.space,
        is_store: access.stored.is_some(),
        is_offset_constant: shader.is_constant(access.offset),
        ty,
        start: offset.constant,
        end: offset
            .constant
            .checked_add((ty.components() * ty.bits() / 8).into())?,
        align: access.alignment(shader, ty),
    };
    let base = Base {
        space: access.space,
        buffer: ExplicitAccess::buffer(shader, inst),
        terms: offset.terms,
        qualifiers: shader.access(inst),
        flags: shader.flags(inst) & Flags::NON_UNIFORM,
    };
    Some((base, member))
}

/// One access that does the work of several.
struct Merged {
    shape: AccessShape,
    align: u32,
}

impl Merged {
    /// The access that covers `members`, which are in the order of their starts, if there is one.
    fn of(members: &[Member], rule: AccessRule) -> Option<Self> {
        let first = &members[0];
        let mut end = first.end;
        let mut align = first.align;
        for member in members {
            if member.start > end || member.end.checked_sub(first.start)? > MAX_BYTES {
                return None;
            }
            end = end.max(member.end);
            let distance = (member.start - first.start) as u32;
            align = align.max(1 << (member.align | distance).trailing_zeros());
        }
        let request = AccessRequest {
            space: first.space,
            is_store: first.is_store,
            bytes: (end - first.start) as u32,
            bits: members.iter().map(|member| member.ty.bits()).min()?,
            align,
            is_offset_constant: members.iter().all(|member| member.is_offset_constant),
        };
        let shape = rule(request);
        (shape.align <= align && shape.bytes() >= request.bytes).then_some(Self { shape, align })
    }

    fn replace(&self, shader: &mut Shader, members: &[Member]) {
        let first = &members[0];
        let anchor = match first.is_store {
            true => members.iter().max_by_key(|member| member.position),
            false => members.iter().min_by_key(|member| member.position),
        };
        let anchor = anchor.expect("a group has members");
        let access_of = |shader: &Shader, member: &Member| {
            ExplicitAccess::of(shader, member.inst).expect("it is an access")
        };
        let place_of = |member: &Member| (member.start - first.start) as u32;

        let b = &mut Builder::at(shader, anchor.inst);
        b.use_flags(b.flags(anchor.inst) & Flags::NON_UNIFORM);
        // The first member's own offset may not have been computed yet.
        let mut offset = access_of(b, anchor).offset;
        if anchor.start != first.start {
            let distance = b.imm_int(b.ty(offset), first.start - anchor.start);
            offset = b.iadd(offset, distance);
        }
        let ty = self.shape.type_like(first.ty);
        let align = Align::bytes(self.align);

        let mut bytes = Bytes::default();
        if first.is_store {
            for member in members {
                let (value, _) = access_of(b, member).stored.expect("it is a store");
                bytes.add(b, place_of(member), value);
            }
            let value = bytes.read(b, 0, ty);
            ExplicitAccess::emit_like(b, anchor.inst, Type::VOID, Some(value), offset, align);
            members.iter().for_each(|member| b.remove(member.inst));
        } else {
            let loaded = ExplicitAccess::emit_like(b, anchor.inst, ty, None, offset, align);
            bytes.add(b, 0, loaded);
            let values: Vec<_> = members
                .iter()
                .map(|member| bytes.read(b, place_of(member), member.ty))
                .collect();
            for (member, value) in members.iter().zip(values) {
                b.replace(member.inst.value(), value);
            }
        }
    }
}
