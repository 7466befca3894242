//! Attribute set-up, barycentrics and render targets.

use ir_backend::model::narrowed;
use ir_backend::slot::PRIMITIVE_ID;
use ir_core::intrinsics::Interpolation;
use ir_core::{BuiltIn, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Place, Stop, Word};

use super::BrwModel;
use crate::intrinsics::*;
use crate::layout::FragmentLayout;

pub(super) fn set_weights(run: &mut dyn Invocation, mode: Interpolation, place: Place) {
    for (at, weight) in (0..).zip(run.barycentric(mode, place)) {
        run.set_result(at, weight.into());
    }
}

pub(super) fn load_at_offset(run: &mut dyn Invocation, it: LoadBarycentricAtOffsetIntel) {
    if let [Some(x), Some(y)] = [0, 1].map(|axis| run.src(it.offset)[axis].u32()) {
        set_weights(
            run,
            it.mode,
            Place::Offset([x, y].map(|steps| steps as i32 as f32 / 16.0)),
        );
    }
}

impl BrwModel {
    fn fragment(&self) -> Result<&FragmentLayout, Stop> {
        let own = self.stage(Stage::Fragment)?.fragment.as_ref();
        own.ok_or_else(|| Stop::fault("the fragment stage has no state"))
    }

    /// One dword of an attribute at each corner, and whether the attribute is flat.
    fn corners(
        &self,
        run: &mut dyn Invocation,
        attribute: Value,
        component: u32,
    ) -> Result<([Word; 3], bool), Stop> {
        let own = self.fragment()?;
        let setup = &own.urb_setup;
        let Some(number) = run
            .u32(attribute)
            .ok()
            .filter(|&number| number < setup.count)
        else {
            return Ok(([Word::UNDEFINED; 3], false));
        };
        let varying = setup
            .attributes
            .iter()
            .find(|it| *it.1 == number)
            .map(|it| *it.0);
        let slot = match setup.first_slot {
            Some(first) => Some(first + number),
            None => self
                .layout
                .producer(Stage::Fragment)
                .zip(varying)
                .and_then(|(of, it)| of.outputs.slot(it)),
        };
        let words = if varying == Some(PRIMITIVE_ID) {
            let written = self.selector(run, PRIMITIVE_ID);
            [written.unwrap_or_else(|| run.system_value(BuiltIn::PRIMITIVE_ID, 0)); 3]
        } else {
            let dword = slot.map(|slot| 4 * slot + component);
            [0, 1, 2].map(|corner| self.vue_dword(self.input_vue(run, corner), dword))
        };
        Ok((words, own.flat_mask >> number & 1 == 1))
    }

    pub(super) fn load_deltas(
        &self,
        run: &mut dyn Invocation,
        it: LoadFsInputInterpDeltasIntel,
    ) -> Result<(), Stop> {
        let ([first, second, third], is_flat) = self.corners(run, it.attribute, it.component)?;
        let delta = |to: Word| match first.float(Scalar::F32).zip(to.float(Scalar::F32)) {
            _ if is_flat || to == first => Word::from(-0.0f32),
            Some((from, to)) => Word::from_float(Scalar::F32, to - from),
            None => Word::UNDEFINED,
        };
        (0..)
            .zip([first, delta(third), delta(second)])
            .for_each(|(at, word)| run.set_result(at, word));
        Ok(())
    }

    pub(super) fn load_flat(
        &self,
        run: &mut dyn Invocation,
        it: LoadFsInputFlatIntel,
    ) -> Result<(), Stop> {
        let (corners, is_flat) = self.corners(run, it.attribute, it.component)?;
        let word = run
            .u32(it.vertex)
            .ok()
            .and_then(|vertex| corners.get(vertex as usize));
        run.set_result(
            0,
            word.copied().filter(|_| is_flat).unwrap_or(Word::UNDEFINED),
        );
        Ok(())
    }

    pub(super) fn load_barycentrics(
        &self,
        run: &mut dyn Invocation,
        it: LoadBarycentricIntel,
    ) -> Result<(), Stop> {
        if self.fragment()?.barycentric_mask & FragmentLayout::barycentric_bit(it.mode, it.place)
            != 0
        {
            set_weights(run, it.mode, Place::Standard(it.place));
        }
        Ok(())
    }

    pub(super) fn write_target(
        &mut self,
        run: &mut dyn Invocation,
        it: StoreRenderTargetIntel,
    ) -> Result<(), Stop> {
        let mut out = self.fragments.remove(&run.lane()).unwrap_or_default();
        let (own, color) = (self.fragment()?, Location::Color(it.target as u16));
        let dword =
            |value, at: u32| narrowed(&self.layout.io, color, at, run.src(value)[at as usize]);
        let enabled = own
            .color_mask
            .checked_shr(it.target.saturating_mul(4))
            .unwrap_or(0);
        for at in 0..4 {
            if enabled >> at & 1 == 1 {
                out.set(color, at, dword(it.color, at));
            }
            if let Some(second) = it.second.filter(|_| own.state.dual_source) {
                out.set_dual_source(color, at, dword(second, at));
            }
        }
        let others = [
            (BuiltIn::FRAG_DEPTH, it.depth, own.state.writes_depth),
            (
                BuiltIn::FRAG_STENCIL_REF,
                it.stencil,
                own.state.writes_stencil,
            ),
            (
                BuiltIn::SAMPLE_MASK,
                it.sample_mask,
                own.state.writes_sample_mask,
            ),
        ];
        for (which, value, is_enabled) in others {
            if let Some(value) = value.filter(|_| is_enabled) {
                out.set(Location::BuiltIn(which), 0, run.src(value)[0]);
            }
        }
        self.fragments.insert(run.lane(), out);
        Ok(())
    }
}
