//! Attribute set-up, barycentrics and render targets.

use ir_backend::model::narrowed;
use ir_backend::slot::{DEPTH, POINT_COORD, PRIMITIVE_ID, SAMPLE_MASK, STENCIL};
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, ExecModeKind, Location, Scalar, Stage, Value};
use ir_exec::{Invocation, Outputs, Place, Stop, Word};

use super::{BrwModel, defined, require, set_results};
use crate::hardware::{OFFSET_STEPS, SLOT_DWORDS};
use crate::intrinsics::{
    LoadBarycentricAtOffsetIntel, LoadBarycentricAtSampleIntel, LoadBarycentricIntel,
    LoadFsInputFlatIntel, LoadFsInputInterpDeltasIntel, StoreRenderTargetIntel, fs_config,
};
use crate::layout::{FragmentLayout, TableEntry};

/// The samples that the hardware would cover for each sixteenth of alpha. The table is in a comment of
/// Mesa's `brw_nir_lower_alpha_to_coverage.c`.
const COVERAGE: [u32; 17] = [
    0x0000, 0x0100, 0x1010, 0x1110, 0x8888, 0x8988, 0x9898, 0x9998, 0xaaaa, 0xabaa, 0xbaba, 0xbbba,
    0xeeee, 0xefee, 0xfefe, 0xfffe, 0xffff,
];
const ALPHA: u32 = 3;
/// The dwords of a plane in the payload. The last has the value at the first vertex.
const PLANE_DWORDS: u32 = 4;

/// Makes the barycentrics at `place` the result.
fn set_weights(run: &mut dyn Invocation, mode: Interpolation, place: Place) {
    let weights = run.barycentric(mode, place);
    set_results(run, weights.map(Word::from));
}

pub(super) fn load_pixel(run: &mut dyn Invocation) -> Result<(), Stop> {
    require(
        run.result_type().bits() == u16::BITS,
        "a pixel's coordinates have 16 bits",
    )?;
    let entry = &run.shader().entry_points[0];
    let shift = entry
        .mode(ExecModeKind::PIXEL_CENTER_INTEGER)
        .map_or(0.0, |_| 0.5);
    let pixel = [0, 1].map(|axis| {
        let coord = run
            .system_value(BuiltIn::FRAG_COORD, axis)
            .float(Scalar::F32);
        coord.map_or(Word::UNDEFINED, |coord| Word::new((coord + shift) as u64))
    });
    set_results(run, pixel);
    Ok(())
}

impl BrwModel {
    fn fragment(&self) -> Result<&FragmentLayout, Stop> {
        let layout = self.stage(Stage::Fragment)?.fragment.as_ref();
        layout.ok_or_else(|| Stop::fault("the fragment stage has no state"))
    }

    fn is_dispatched_per_sample(&self, run: &dyn Invocation) -> Result<bool, Stop> {
        let layout = self.fragment()?;
        Ok(layout.state.per_sample
            || (layout.dynamic_sample_shading && run.draw_state().forces_sample_shading))
    }

    fn programmed_barycentrics(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        Ok(self
            .fragment()?
            .barycentric_mask_for(run.draw_state().forces_sample_shading))
    }

    pub(super) fn check_dispatch(&self, run: &dyn Invocation) -> Result<(), Stop> {
        if self.is_dispatched_per_sample(run)? {
            return Ok(());
        }
        require(
            !run.draw_state().forces_sample_shading,
            "the shader is not dispatched for each sample",
        )?;
        let at_sample = [Interpolation::Perspective, Interpolation::Linear]
            .map(|mode| FragmentLayout::barycentric_bit(mode, Sampling::Sample));
        require(
            self.programmed_barycentrics(run)? & (at_sample[0] | at_sample[1]) == 0,
            "weights at the sample need a dispatch for each sample",
        )
    }

    /// What the driver pushes as `fs_config`, from the draw's state and the stage before.
    pub(super) fn fs_config(&self, run: &dyn Invocation) -> Result<u32, Stop> {
        require(
            self.fragment()?.reads_config,
            "the driver pushes no `fs_config`",
        )?;
        let mesh = self
            .layout
            .producer(Stage::Fragment)
            .and_then(|producer| producer.mesh);
        let flags = [
            (
                fs_config::PER_SAMPLE_DISPATCH,
                self.is_dispatched_per_sample(run)?,
            ),
            (
                fs_config::PER_SAMPLE_INTERPOLATION,
                run.draw_state().forces_sample_shading,
            ),
            (
                fs_config::PER_PRIMITIVE_REMAPPING,
                mesh.is_some_and(|mesh| mesh.remaps_primitives),
            ),
        ];
        let set: u32 = flags
            .iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(bit, _)| bit)
            .sum();
        let id = self
            .primitive_id_attribute()
            .unwrap_or(fs_config::PRIMITIVE_ID_IN_RECORD);
        Ok(set | id << fs_config::PRIMITIVE_ID_SHIFT)
    }

    /// The attribute that the driver gives an unlinked shader's primitive id, unless the id is in a
    /// record: that of its slot in the VUE, or else one more that set-up fills.
    fn primitive_id_attribute(&self) -> Option<u32> {
        let setup = &self.fragment().ok()?.urb_setup;
        let producer = self.layout.producer(Stage::Fragment)?;
        match producer.outputs.slot(PRIMITIVE_ID) {
            Some(slot) => slot.checked_sub(setup.first_slot?),
            None => producer.mesh.is_none().then_some(setup.count),
        }
    }

    fn primitive_id(&self, run: &mut dyn Invocation) -> Word {
        let written = self.primitive_built_in(run, PRIMITIVE_ID);
        written.unwrap_or_else(|| run.system_value(BuiltIn::PRIMITIVE_ID, 0))
    }

    /// A dword of the attributes' planes. Only the primitive id is ever read so.
    pub(super) fn attribute_register(&self, run: &mut dyn Invocation, dword: u32) -> Word {
        let id_dword = self
            .primitive_id_attribute()
            .map(|number| number * SLOT_DWORDS * PLANE_DWORDS + PLANE_DWORDS - 1);
        if id_dword == Some(dword) {
            self.primitive_id(run)
        } else {
            Word::UNDEFINED
        }
    }

    /// One dword of an attribute at each corner, as set-up hands it over. A flat one has the provoking
    /// vertex's value at all three.
    fn corners(
        &self,
        run: &mut dyn Invocation,
        number: u32,
        component: u32,
    ) -> Result<[Word; 3], Stop> {
        let layout = self.fragment()?;
        let setup = &layout.urb_setup;
        if number >= setup.count {
            return Ok([Word::UNDEFINED; 3]);
        }
        let location = setup
            .attributes
            .iter()
            .find_map(|(&location, &own_number)| (own_number == number).then_some(location));
        let slot = match (location, setup.first_slot) {
            (Some(PRIMITIVE_ID), _) => return Ok([self.primitive_id(run); 3]),
            (Some(POINT_COORD), _) => {
                return Ok([run.system_value(BuiltIn::POINT_COORD, component); 3]);
            }
            (_, Some(first)) => Some(first + number),
            (_, None) => location.and_then(|location| self.reordered_slot(location)),
        };
        let corners = match layout.flat_mask >> number & 1 {
            0 => [0, 1, 2],
            _ => [run.draw_state().provoking_corner() as u32; 3],
        };
        let dword = slot.map(|slot| SLOT_DWORDS * slot + component);
        Ok(corners.map(|corner| self.record_dword(self.input_vue(run, corner), dword)))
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
        let number = constant(run, load.attribute)?;
        let [first, second, third] = self.corners(run, number, load.component)?;
        let delta = |corner: Word| {
            // Negative zero is the one number that changes no float when it is added.
            if corner == first {
                return Word::from(-0.0f32);
            }
            match (first.float(Scalar::F32), corner.float(Scalar::F32)) {
                (Some(from), Some(to)) => Word::from_float(Scalar::F32, to - from),
                _ => Word::UNDEFINED,
            }
        };
        set_results(run, [first, delta(third), delta(second)]);
        Ok(())
    }

    /// The result is undefined unless the layout marks the attribute as flat.
    pub(super) fn load_flat(
        &self,
        run: &mut dyn Invocation,
        load: LoadFsInputFlatIntel,
    ) -> Result<Word, Stop> {
        require(
            constant(run, load.vertex)? == 0,
            "only the provoking vertex's value can be read",
        )?;
        let number = constant(run, load.attribute)?;
        if self.fragment()?.flat_mask.unbounded_shr(number) & 1 == 0 {
            return Ok(Word::UNDEFINED);
        }
        Ok(self.corners(run, number, load.component)?[0])
    }

    /// The payload has the programmed weights in order, and the code counts by the layout's mask.
    pub(super) fn load_barycentrics(
        &self,
        run: &mut dyn Invocation,
        load: LoadBarycentricIntel,
    ) -> Result<(), Stop> {
        let compiled = self.fragment()?.barycentric_mask;
        let bit = FragmentLayout::barycentric_bit(load.mode, load.place);
        require(compiled & bit != 0, "the payload lacks these weights")?;
        let position = (compiled & (bit - 1)).count_ones();

        let programmed = self.programmed_barycentrics(run)?;
        let places = [Sampling::Pixel, Sampling::Centroid, Sampling::Sample];
        let mut in_payload = [Interpolation::Perspective, Interpolation::Linear]
            .into_iter()
            .flat_map(|mode| places.map(|place| (mode, place)))
            .filter(|&(mode, place)| {
                programmed & FragmentLayout::barycentric_bit(mode, place) != 0
            });
        if let Some((mode, place)) = in_payload.nth(position as usize) {
            set_weights(run, mode, Place::Standard(place));
        }
        Ok(())
    }

    fn require_interpolator(&self, mode: Interpolation) -> Result<(), Stop> {
        let is_enabled = self.fragment()?.last_place(mode).is_some();
        require(
            is_enabled,
            "the pixel interpolator is asked in a mode that is not enabled",
        )
    }

    pub(super) fn load_at_sample(
        &self,
        run: &mut dyn Invocation,
        load: LoadBarycentricAtSampleIntel,
    ) -> Result<(), Stop> {
        self.require_interpolator(load.mode)?;
        run.require_uniform(load.sample)?;
        let place = Place::Sample(run.u32(load.sample)?);
        set_weights(run, load.mode, place);
        Ok(())
    }

    pub(super) fn load_at_offset(
        &self,
        run: &mut dyn Invocation,
        load: LoadBarycentricAtOffsetIntel,
    ) -> Result<(), Stop> {
        /// The bits of an offset that the message drops.
        const DROPPED: u32 = u32::BITS - 4;
        self.require_interpolator(load.mode)?;
        if let [Some(x), Some(y)] = [0, 1].map(|axis| run.src(load.offset)[axis].u32()) {
            let pixels = [x, y]
                .map(|steps| ((steps << DROPPED) as i32 >> DROPPED) as f32 / OFFSET_STEPS as f32);
            set_weights(run, load.mode, Place::Offset(pixels));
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
        self.check_write(store)?;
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
        if layout.alpha_to_coverage && store.target == 0 && enabled >> ALPHA & 1 == 1 {
            check_coverage(run, store, &mut outputs)?;
        }
        self.fragments.insert(run.lane(), outputs);
        Ok(())
    }

    fn check_write(&self, store: StoreRenderTargetIntel) -> Result<(), Stop> {
        let stage = self.stage(Stage::Fragment)?;
        require(
            stage.dispatch_width == 8 || (store.second.is_none() && store.stencil.is_none()),
            "only a thread of 8 lanes can write a second source or a stencil reference",
        )?;
        let table = &stage.tables.surfaces;
        require(
            table.is_empty()
                || table.get(store.target as usize)
                    == Some(&TableEntry::RenderTarget(store.target)),
            "the binding table lacks the render target",
        )
    }
}

/// An operand that the instruction encodes.
fn constant(run: &dyn Invocation, value: Value) -> Result<u32, Stop> {
    let number = run.shader().const_u32(value);
    number
        .ok_or_else(|| Stop::fault("an attribute is a register, and cannot be chosen at run time"))
}

/// With a sample mask in the write, the hardware ignores alpha. So the mask must lack the samples that
/// alpha does not cover, and says nothing of what the source had for those.
fn check_coverage(
    run: &dyn Invocation,
    store: StoreRenderTargetIntel,
    outputs: &mut Outputs,
) -> Result<(), Stop> {
    let Some(mask) = store.sample_mask else {
        return Ok(());
    };
    let Some(alpha) = run.src(store.color)[ALPHA as usize].float(Scalar::F32) else {
        outputs.ignore(SAMPLE_MASK, 0);
        return Ok(());
    };
    let uncovered = !COVERAGE[(16.0 * alpha.clamp(0.0, 1.0)) as usize];
    outputs.ignore_bits(SAMPLE_MASK, 0, uncovered);
    require(
        defined(run, mask).is_none_or(|mask| mask & uncovered == 0),
        "the sample mask has samples that alpha does not cover",
    )
}
