//! I/O by driver location.
//!
//! Its intrinsics are declared beside the passes that make them, so they are read here by their
//! traits and the names of their indices. An access reaches the slot that its semantics name. The
//! driver goes by `base + offset` instead, so the two must never tell a different story.

use ir_core::{IoAccess, IoFlags, IoKind, IoSemantics, Modes, Stage, Traits};

use super::Machine;
use crate::Stop;

/// A legacy load or store.
pub(super) struct LegacyAccess {
    /// Its offset counts the driver's units, and not slots.
    access: IoAccess,
    base: u32,
    /// The units in a slot.
    stride: u32,
}

impl Machine<'_, '_> {
    /// The current instruction, if it is a legacy access.
    pub(super) fn as_legacy_access(&self) -> Option<LegacyAccess> {
        let shader = self.shader;
        let effects = shader.effects(self.inst);
        if !effects.has(Traits::LEGACY_IO) {
            return None;
        }
        let io: IoSemantics = shader.index_of(self.inst)?;
        let is_store = effects.writes.intersects(Modes::OUTPUT);
        let is_output = is_store || effects.reads.intersects(Modes::OUTPUT);
        let mut srcs = shader.srcs(self.inst);
        let value = if is_store { srcs.next() } else { None };
        let offset = srcs.next()?;
        let is_per_primitive = io.flags.contains(IoFlags::PER_PRIMITIVE);
        let kind = match srcs.next_back() {
            None if is_output => IoKind::Output,
            None if is_per_primitive => IoKind::PerPrimitiveInput,
            None => IoKind::Input,
            Some(index) if is_output && is_per_primitive => IoKind::PerPrimitiveOutput(index),
            Some(index) if is_output && io.flags.contains(IoFlags::PER_VIEW) => {
                IoKind::PerViewOutput(index)
            }
            Some(index) if is_output => IoKind::PerVertexOutput(index),
            Some(weights) if shader.ty(weights).is_float() => IoKind::Interpolated(weights),
            Some(index) if self.program.stage() == Stage::Fragment => IoKind::InputVertex(index),
            Some(index) => IoKind::PerVertexInput(index),
        };
        Some(LegacyAccess {
            access: match value {
                Some(value) => IoAccess::store(kind, io, offset, value),
                None => IoAccess::load(kind, io, offset),
            },
            base: shader.index_named(self.inst, "base")?,
            stride: shader
                .index_named(self.inst, "stride")
                .filter(|&stride| stride != 0)?,
        })
    }

    pub(super) fn legacy_access(&mut self, legacy: &LegacyAccess) -> Result<(), Stop> {
        let access = &legacy.access;
        let ty = access.ty(self.shader, self.inst);
        let scalar = ty.scalar().ok_or_else(|| self.unsupported())?;
        self.for_each_lane(|machine, lane| {
            let units = machine.defined(lane, access.offset)? as u32;
            let slots = units / legacy.stride;
            if slots < access.io.slots.into() {
                machine.check_driver_location(legacy, units)?;
            }
            machine.semantic_access_in(lane, access, slots, ty, scalar)
        })
    }

    /// Checks an access that lies `units` past its base against those before it.
    fn check_driver_location(&mut self, legacy: &LegacyAccess, units: u32) -> Result<(), Stop> {
        let IoAccess { io, kind, .. } = legacy.access;
        let driver_location = legacy.base.wrapping_add(units);
        if !units.is_multiple_of(legacy.stride) {
            return Err(Stop::fault(format!(
                "driver location {driver_location} is not the start of a slot"
            )));
        }
        let Some(slot) = io.location.offset_by(units / legacy.stride) else {
            return Ok(());
        };
        let key = (self.program.stage(), kind.is_output(), driver_location);
        let earlier = *self.device.driver_locations.entry(key).or_insert(slot);
        if earlier != slot {
            return Err(Stop::fault(format!(
                "driver location {driver_location} stands for both `{earlier}` and `{slot}`"
            )));
        }
        Ok(())
    }
}
