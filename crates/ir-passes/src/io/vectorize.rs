//! Joins accesses to one slot into vector accesses.
//!
//! Linking works on single components, but NVIDIA, Intel and AMD can move several with one
//! instruction, and SPIR-V is smaller that way too.
//!
//! ```text
//! store_output %a, 0, io=generic1        =>    %v = construct %a, %b
//! store_output %b, 0, io=generic1.y            store_output %v, 0, io=generic1
//! ```
//!
//! Only accesses in one straight run of code are joined. Inputs never change, so their loads can all
//! move up to the first. Stores move down to the last, where all their values exist, so a group of
//! them ends at anything that could tell: a store that may overlap, or whatever else touches outputs.

use indexmap::IndexMap;
use ir_builder::{Builder, PassError, Progress, require_io_form};
use ir_core::intrinsics::WriteMask;
use ir_core::{
    Flags, Inst, IoAccess, IoForm, IoKind, IoSemantics, Modes, Scalar, Shader, Type, Value, Values,
};

use super::components::{component_semantics, touched_components};
use super::sizes::SLOT_COMPONENTS;

/// The most groups of stores that may be open, which keeps the search for overlaps linear.
const MAX_OPEN_STORES: usize = 128;

/// What accesses must share to be joined: all but the component.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct GroupKey {
    kind: IoKind,
    /// Those of the slot's first component, without the capture's offset.
    io: IoSemantics,
    /// Where the slot's first component would be captured, which may be before the record.
    capture_offset: Option<i32>,
    offset: Value,
    scalar: Option<Scalar>,
}

impl GroupKey {
    fn of(access: IoAccess, ty: Type) -> Self {
        let mut io = access.io;
        io.component = 0;
        let mut capture_offset = None;
        if let Some(xfb) = &mut io.xfb {
            let bytes_before = first_element(access.io, ty) * ty.bits() / 8;
            capture_offset = Some(i32::from(xfb.offset) - bytes_before as i32);
            xfb.offset = 0;
        }
        Self {
            kind: access.kind,
            io,
            capture_offset,
            offset: access.offset,
            scalar: ty.scalar(),
        }
    }

    /// Whether a store of `other` may write the same bytes, although it cannot be joined with this.
    fn may_overlap(&self, other: &Self) -> bool {
        let is_indirect = self.io.slots > 1 || other.io.slots > 1;
        self != other && (is_indirect || self.io.location == other.io.location)
    }
}

/// Where an access starts, if its slot is seen as a vector of the scalars of `ty`.
fn first_element(io: IoSemantics, ty: Type) -> u32 {
    u32::from(io.component) / IoSemantics::width(ty)
}

/// Joins loads of inputs, and stores of outputs, that differ only in their components.
///
/// Run value numbering first, so that equal barycentrics and indices are the same value.
#[tracing::instrument(level = "debug", skip_all)]
pub fn vectorize_io(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "vectorize_io", IoForm::Semantic)?;
    let groups = find_groups(shader);
    for group in &groups {
        let joined = JoinedAccess::of(shader, group);
        if joined.first.is_store() {
            joined.replace_stores(shader, group);
        } else {
            joined.replace_loads(shader, group);
        }
    }
    Ok((!groups.is_empty()).into())
}

/// Each set of two or more accesses that can become one, in program order.
fn find_groups(shader: &Shader) -> Vec<Vec<Inst>> {
    let mut open_loads = IndexMap::<GroupKey, Vec<Inst>>::new();
    let mut open_stores = IndexMap::<GroupKey, Vec<Inst>>::new();
    let mut closed = Vec::new();
    let members = |(_, group): (GroupKey, Vec<Inst>)| group;
    for inst in shader.all_insts() {
        match shader.io_access(inst) {
            Some(access) if !access.kind.is_output() => {
                let key = GroupKey::of(access, access.ty(shader, inst));
                open_loads.entry(key).or_default().push(inst);
            }
            Some(access) if access.is_store() => {
                let key = GroupKey::of(access, access.ty(shader, inst));
                let is_full = open_stores.len() >= MAX_OPEN_STORES;
                let ended =
                    open_stores.extract_if(.., |other, _| is_full || key.may_overlap(other));
                closed.extend(ended.map(members));
                open_stores.entry(key).or_default().push(inst);
            }
            None if shader.op(inst).is_control() => {
                closed.extend(open_loads.drain(..).map(members));
                closed.extend(open_stores.drain(..).map(members));
            }
            _ => {
                let effects = shader.effects(inst);
                if (effects.reads | effects.writes).contains(Modes::OUTPUT) {
                    closed.extend(open_stores.drain(..).map(members));
                }
            }
        }
    }
    closed.retain(|group| group.len() > 1);
    closed
}

/// One component of an old access.
#[derive(Clone, Copy)]
struct OldComponent {
    access: IoAccess,
    index: u32,
}

/// The one access that replaces a group.
struct JoinedAccess {
    /// An old access, moved to the first element that the group touches.
    first: IoAccess,
    ty: Type,
    /// For each element of the slot, the last of the group to touch it.
    elements: [Option<OldComponent>; SLOT_COMPONENTS as usize],
}

impl JoinedAccess {
    fn of(shader: &Shader, group: &[Inst]) -> Self {
        let mut elements = [None; SLOT_COMPONENTS as usize];
        for &inst in group {
            let access = access_of(shader, inst);
            let ty = access.ty(shader, inst);
            for index in touched_components(access, ty) {
                let element = first_element(access.io, ty) + index;
                elements[element as usize] = Some(OldComponent { access, index });
            }
        }
        // Stores with empty masks touch nothing. They become one such store, of one component.
        let model = access_of(shader, group[0]);
        let start = elements.iter().position(Option::is_some).unwrap_or(0);
        let last = elements.iter().rposition(Option::is_some).unwrap_or(0);
        let ty = model
            .ty(shader, group[0])
            .with_components((last - start + 1) as u32);
        let mut first = model;
        if let Some(old) = elements[start] {
            first = old.access;
            first.io = component_semantics(first.io, ty, old.index);
        }
        Self {
            first,
            ty,
            elements,
        }
    }

    fn replace_loads(&self, shader: &mut Shader, loads: &[Inst]) {
        let all_flags = loads.iter().map(|&load| shader.flags(load));
        let flags = all_flags
            .reduce(Flags::merge)
            .expect("a group is not empty");
        let mut b = Builder::at(shader, loads[0]);
        b.use_flags(flags);
        let vector = b.emit_io(self.ty, self.first);
        let vector_start = first_element(self.first.io, self.ty);
        for &load in loads {
            let start = first_element(access_of(shader, load).io, self.ty) - vector_start;
            let mut b = Builder::replacing(shader, load);
            let part = b.swizzle(vector, start..start + b.ty(load).components());
            b.replace(load.value(), part);
        }
    }

    fn replace_stores(&self, shader: &mut Shader, stores: &[Inst]) {
        let last_store = *stores.last().expect("a group is not empty");
        let mut b = Builder::at(shader, last_store);
        let start = first_element(self.first.io, self.ty) as usize;
        let count = self.ty.components();
        let mut scalars = Values::new();
        let mut mask = 0;
        for (position, element) in self.elements[start..]
            .iter()
            .take(count as usize)
            .enumerate()
        {
            scalars.push(match element {
                Some(old) => {
                    mask |= 1 << position;
                    let value = old.access.value.expect("the group is of stores");
                    b.extract(value, old.index)
                }
                None => b.undef(self.ty.with_components(1)),
            });
        }
        let mut joined = self.first;
        joined.value = Some(b.vector(&scalars));
        joined.mask = WriteMask::new(mask, count);
        b.emit_io(Type::VOID, joined);
        for &store in stores {
            shader.remove(store);
        }
    }
}

fn access_of(shader: &Shader, inst: Inst) -> IoAccess {
    shader.io_access(inst).expect("a group holds only accesses")
}
