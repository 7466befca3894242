//! Joins accesses to one slot into vector accesses.
//!
//! Only accesses in one straight run of code are joined: loads where the first was, and stores where
//! the last was. Anything else that touches outputs ends the run for them.

use indexmap::IndexMap;
use ir_builder::{Builder, PassError, Progress, require_io_form};
use ir_core::intrinsics::WriteMask;
use ir_core::{
    Flags, Inst, IoAccess, IoForm, IoKind, IoSemantics, Modes, Scalar, Shader, Type, Value,
};

use super::lanes::{lane, moved_type};

/// What accesses must share to be joined: all but the component.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slot {
    kind: IoKind,
    /// Those of its first component, without the capture's offset.
    io: IoSemantics,
    /// Where the first component would be captured, which may be before the record.
    captured_at: Option<i32>,
    offset: Value,
    scalar: Option<Scalar>,
}

impl Slot {
    fn of(access: IoAccess, ty: Type) -> Self {
        let (mut io, first) = (
            access.io,
            u32::from(access.io.component) / IoSemantics::width(ty),
        );
        let before = (first * ty.bits() / 8) as i32;
        let captured_at = io
            .xfb
            .as_mut()
            .map(|xfb| i32::from(std::mem::take(&mut xfb.offset)) - before);
        io.component = 0;
        Self {
            kind: access.kind,
            io,
            captured_at,
            offset: access.offset,
            scalar: ty.scalar(),
        }
    }

    /// Whether a store to `other` may write the same bytes, although it cannot be joined with this.
    fn may_alias(&self, other: &Self) -> bool {
        let is_indirect = self.io.slots > 1 || other.io.slots > 1;
        self != other && (is_indirect || self.io.location == other.io.location)
    }
}

/// The most slots with stores waiting, which keeps the search for aliases linear.
const MAX_WAITING: usize = 128;

type Groups = IndexMap<Slot, Vec<Inst>>;

/// Joins loads of inputs, and stores of outputs, that differ only in their components.
///
/// Number values first, so that equal barycentrics and indices are the same value.
#[tracing::instrument(level = "debug", skip_all)]
pub fn vectorize_io(shader: &mut Shader) -> Result<Progress, PassError> {
    require_io_form(shader, "vectorize_io", IoForm::Semantic)?;
    let (mut loads, mut stores, mut finished) = (Groups::new(), Groups::new(), Vec::new());
    for inst in shader.all_insts() {
        let (effects, is_control) = (shader.effects(inst), shader.op(inst).is_control());
        match shader
            .io_access(inst)
            .map(|it| (it, Slot::of(it, moved_type(shader, inst, it))))
        {
            Some((access, slot)) if !access.kind.is_output() => {
                loads.entry(slot).or_default().push(inst)
            }
            Some((access, slot)) if access.value.is_some() => {
                let is_full = stores.len() >= MAX_WAITING;
                let ended = stores.extract_if(.., |other, _| is_full || slot.may_alias(other));
                finished.extend(ended.map(|(_, group)| group));
                stores.entry(slot).or_default().push(inst);
            }
            _ if is_control => {
                finished.extend(loads.drain(..).chain(stores.drain(..)).map(|it| it.1))
            }
            _ if (effects.reads | effects.writes).contains(Modes::OUTPUT) => {
                finished.extend(stores.drain(..).map(|(_, group)| group));
            }
            _ => {}
        }
    }
    finished.retain(|group| group.len() > 1);
    finished.iter().for_each(|group| join(shader, group));
    Ok((!finished.is_empty()).into())
}

fn join(shader: &mut Shader, group: &[Inst]) {
    let access = |shader: &Shader, inst| shader.io_access(inst).expect("a group holds accesses");
    let sample = access(shader, group[0]);
    let ty = moved_type(shader, group[0], sample);
    let first_of = |io: IoSemantics| u32::from(io.component) / IoSemantics::width(ty);
    // For each component of the slot, the last access to it and its index there.
    let mut lanes = [None; 4];
    for &inst in group {
        let it = access(shader, inst);
        for index in (0..moved_type(shader, inst, it).components()).filter(|&i| it.mask.contains(i))
        {
            lanes[(first_of(it.io) + index) as usize] = Some((it, index));
        }
    }
    let first = lanes.iter().position(Option::is_some).unwrap_or(0);
    let lanes = &lanes[first..=lanes.iter().rposition(Option::is_some).unwrap_or(0)];
    let (mut joined, index) = lanes[0].unwrap_or((sample, 0));
    joined.io = lane(joined.io, ty, index);

    if sample.value.is_none() {
        let flags = group
            .iter()
            .map(|&inst| shader.flags(inst))
            .reduce(Flags::merge);
        let mut b = Builder::at(shader, group[0]);
        b.use_flags(flags.unwrap_or_default());
        let vector = b.emit_io(ty.with_components(lanes.len() as u32), joined);
        for &inst in group {
            let start = first_of(access(shader, inst).io) - first as u32;
            let mut b = Builder::replacing(shader, inst);
            let part = b.swizzle(vector, start..start + b.ty(inst).components());
            b.replace(inst.value(), part);
        }
        return;
    }
    let mut b = Builder::at(shader, group[group.len() - 1]);
    let (mut parts, mut written) = (Vec::new(), 0);
    for (at, lane) in lanes.iter().enumerate() {
        written |= u32::from(lane.is_some()) << at;
        parts.push(
            match lane.and_then(|(it, index)| Some((it.value?, index))) {
                Some((value, index)) => b.extract(value, index),
                None => b.undef(ty.with_components(1)),
            },
        );
    }
    (joined.value, joined.mask) = (
        Some(b.vector(&parts)),
        WriteMask::new(written, lanes.len() as u32),
    );
    b.emit_io(Type::VOID, joined);
    group.iter().for_each(|&inst| shader.remove(inst));
}
