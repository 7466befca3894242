//! Attribute set-up, barycentrics and render targets.

use ir_backend::model::narrowed;
use ir_backend::slot::{DEPTH, PRIMITIVE_ID, SAMPLE_MASK, STENCIL};
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Place, Stop, Word};

use super::BrwModel;
use crate::hardware::{OFFSET_STEPS, SLOT_DWORDS};
use crate::intrinsics::{
    LoadBarycentricAtOffsetIntel, LoadBarycentricIntel, LoadFsInputFlatIntel,
    LoadFsInputInterpDeltasIntel, StoreRenderTargetIntel,
};
use crate::layout::FragmentLayout;

/// One dword of an attribute, as set-up hands it to a fragment.
struct AttributeDword {
    /// Its value at each corner of the primitive.
    corners: [Word; 3],
    is_flat: bool,
}

/// Makes the barycentrics at `place` the result.
pub(super) fn set_weights(run: &mut dyn Invocation, mode: Interpolation, place: Place) {
    for (component, weight) in (0..).zip(run.barycentric(mode, place)) {
        run.set_result(component, weight.into());
    }
}

pub(super) fn load_at_offset(run: &mut dyn Invocation, load: LoadBarycentricAtOffsetIntel) {
    if let [Some(x), Some(y)] = [0, 1].map(|axis| run.src(load.offset)[axis].u32()) {
        let pixels = [x, y].map(|steps| steps as i32 as f32 / OFFSET_STEPS as f32);
        set_weights(run, load.mode, Place::Offset(pixels));
    }
}

impl BrwModel {
    fn fragment(&self) -> Result<&FragmentLayout, Stop> {
        let layout = self.stage(Stage::Fragment)?.fragment.as_ref();
        layout.ok_or_else(|| Stop::fault("the fragment stage has no state"))
    }

    fn attribute_dword(
        &self,
        run: &mut dyn Invocation,
        attribute: Value,
        component: u32,
    ) -> Result<AttributeDword, Stop> {
        let layout = self.fragment()?;
        let setup = &layout.urb_setup;
        let number = match run.u32(attribute) {
            Ok(number) if number < setup.count => number,
            _ => {
                return Ok(AttributeDword {
                    corners: [Word::UNDEFINED; 3],
                    is_flat: false,
                });
            }
        };
        let location = setup
            .attributes
            .iter()
            .find_map(|(&location, &own_number)| (own_number == number).then_some(location));
        let corners = if location == Some(PRIMITIVE_ID) {
            let written = self.primitive_built_in(run, PRIMITIVE_ID);
            [written.unwrap_or_else(|| run.system_value(BuiltIn::PRIMITIVE_ID, 0)); 3]
        } else {
            let slot = match setup.first_slot {
                Some(first) => Some(first + number),
                None => location.and_then(|location| self.reordered_slot(location)),
            };
            let dword = slot.map(|slot| SLOT_DWORDS * slot + component);
            [0, 1, 2].map(|corner| self.record_dword(self.input_vue(run, corner), dword))
        };
        Ok(AttributeDword {
            corners,
            is_flat: layout.flat_mask >> number & 1 == 1,
        })
    }

    /// The VUE slot that the driver would have the hardware take `location` from.
    fn reordered_slot(&self, location: Location) -> Option<u32> {
        let producer = self.layout.producer(Stage::Fragment)?;
        producer.outputs.slot(location)
    }

    pub(super) fn load_deltas(
        &self,
        run: &mut dyn Invocation,
        load: LoadFsInputInterpDeltasIntel,
    ) -> Result<(), Stop> {
        let dword = self.attribute_dword(run, load.attribute, load.component)?;
        let [first, second, third] = dword.corners;
        let delta = |corner: Word| {
            // Negative zero is the one number that changes no float when it is added.
            if dword.is_flat || corner == first {
                return Word::from(-0.0f32);
            }
            match (first.float(Scalar::F32), corner.float(Scalar::F32)) {
                (Some(from), Some(to)) => Word::from_float(Scalar::F32, to - from),
                _ => Word::UNDEFINED,
            }
        };
        for (component, word) in (0..).zip([first, delta(third), delta(second)]) {
            run.set_result(component, word);
        }
        Ok(())
    }

    /// The result is undefined unless the layout marks the attribute as flat.
    pub(super) fn load_flat(
        &self,
        run: &mut dyn Invocation,
        load: LoadFsInputFlatIntel,
    ) -> Result<(), Stop> {
        let dword = self.attribute_dword(run, load.attribute, load.component)?;
        let word = match run.u32(load.vertex) {
            Ok(vertex) if dword.is_flat => dword.corners.get(vertex as usize).copied(),
            _ => None,
        };
        run.set_result(0, word.unwrap_or(Word::UNDEFINED));
        Ok(())
    }

    /// The result is undefined unless the layout asks for these barycentrics.
    pub(super) fn load_barycentrics(
        &self,
        run: &mut dyn Invocation,
        load: LoadBarycentricIntel,
    ) -> Result<(), Stop> {
        let bit = FragmentLayout::barycentric_bit(load.mode, load.place);
        if self.fragment()?.barycentric_mask & bit != 0 {
            set_weights(run, load.mode, Place::Standard(load.place));
        }
        Ok(())
    }

    /// Takes from a write only what the layout enables.
    pub(super) fn write_target(
        &mut self,
        run: &mut dyn Invocation,
        store: StoreRenderTargetIntel,
    ) -> Result<(), Stop> {
        let mut outputs = self.fragments.remove(&run.lane()).unwrap_or_default();
        let layout = self.fragment()?;
        let state = &layout.state;
        let color = Location::Color(store.target as u16);
        let read = |value, component: u32| {
            let word = run.src(value)[component as usize];
            narrowed(&self.layout.io, color, component, word)
        };
        let first_bit = store.target.saturating_mul(SLOT_DWORDS);
        let enabled = layout.color_mask.unbounded_shr(first_bit);
        for component in 0..SLOT_DWORDS {
            if enabled >> component & 1 == 1 {
                outputs.set(color, component, read(store.color, component));
            }
            if state.dual_source
                && let Some(second) = store.second
            {
                outputs.set_dual_source(color, component, read(second, component));
            }
        }
        for (slot, operand, is_enabled) in [
            (DEPTH, store.depth, state.writes_depth),
            (STENCIL, store.stencil, state.writes_stencil),
            (SAMPLE_MASK, store.sample_mask, state.writes_sample_mask),
        ] {
            if is_enabled && let Some(value) = operand {
                outputs.set(slot, 0, run.src(value)[0]);
            }
        }
        self.fragments.insert(run.lane(), outputs);
        Ok(())
    }
}
