//! The registers that a shader finds filled, and those that it leaves.

use ir_backend::model::widened;
use ir_backend::slot;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Stage};
use ir_exec::{Invocation, Outputs, Place, Stop, Word, interpolate};

use super::Ir3Model;
use crate::hardware::VEC4_DWORDS;
use crate::hardware::header::HeaderField;
use crate::intrinsics::StoreOutputRegIr3;
use crate::layout::{NO_REGISTER, Preload, RegisterFile};

const HALF_BITS: u32 = 16;

/// A shading rate in the hardware's form from SPIR-V's, or the reverse (`freedreno_vrs.h`).
pub(super) fn converted_rate(rate: Word) -> Word {
    rate.map(|bits| (bits % 4) * 4 + (bits / 4) % 4)
}

impl Ir3Model {
    /// What the running instruction reads: a half register if its result has 16 bits.
    pub(super) fn input_register(
        &self,
        run: &mut dyn Invocation,
        register: u32,
    ) -> Result<Word, Stop> {
        let is_half = run.result_type().bits() == HALF_BITS;
        self.filled_register(run, register, is_half)
    }

    pub(super) fn full_register(
        &self,
        run: &mut dyn Invocation,
        register: u32,
    ) -> Result<Word, Stop> {
        self.filled_register(run, register, false)
    }

    /// The hardware fills only the components that the layout's masks name.
    fn filled_register(
        &self,
        run: &mut dyn Invocation,
        register: u32,
        is_half: bool,
    ) -> Result<Word, Stop> {
        for input in &self.stage(run.stage())?.inputs {
            if let Some(component) = register.checked_sub(input.register)
                && component < VEC4_DWORDS
                && input.mask >> component & 1 == 1
                && is_half == (input.file == RegisterFile::Half)
            {
                return self.preloaded(run, input.value, component);
            }
        }
        Ok(Word::UNDEFINED)
    }

    /// A stage that chains into another must leave that one's values where they were put.
    pub(super) fn check_chain(&self, run: &mut dyn Invocation) -> Result<(), Stop> {
        let own = self.stage(run.stage())?;
        if own.local.is_none() {
            return Ok(());
        }
        // Only a chain into a control shader has the patch's number, in the second register.
        let into_control =
            own.stage == Stage::Vertex && own.input_register(Preload::RelPatchId).is_some();
        let chained: &[Preload] = match into_control {
            true => &[Preload::Header, Preload::RelPatchId, Preload::PrimitiveId],
            false => &[Preload::Header, Preload::PrimitiveId],
        };
        let left = self.registers.get(&(run.stage(), run.index()));
        for (register, &value) in (0..).zip(chained) {
            let expected = self.preloaded(run, value, 0)?.field(0, u32::BITS);
            let is_kept = left.and_then(|left| left.get(&register)) == Some(&expected);
            if own.input_register(value) != Some(register) || !is_kept {
                return Err(Stop::fault(format!(
                    "the next stage does not get {value:?} in register {register}"
                )));
            }
        }
        Ok(())
    }

    fn preloaded(
        &self,
        run: &mut dyn Invocation,
        preload: Preload,
        component: u32,
    ) -> Result<Word, Stop> {
        use Interpolation::{Linear, Perspective};
        let weight = |run: &dyn Invocation, mode, sampling| {
            let pair = run.barycentric(mode, Place::Standard(sampling));
            Word::from(pair[component as usize % pair.len()])
        };
        Ok(match preload {
            Preload::Attribute(location) => {
                let fetched = run.attribute(location.into(), component);
                widened(
                    &self.layout.io,
                    Location::Attribute(location),
                    component,
                    fetched,
                )
            }
            Preload::VertexId => run.system_value(BuiltIn::VERTEX_INDEX, 0),
            Preload::InstanceIndex => run.system_value(BuiltIn::INSTANCE_INDEX, 0),
            // A shader that gives the positions of all views has no one view.
            Preload::ViewIndex if !self.stage(run.stage())?.view_positions.is_empty() => {
                Word::UNDEFINED
            }
            Preload::ViewIndex => run.system_value(BuiltIn::VIEW_INDEX, 0),
            Preload::PrimitiveId => self.primitive_id(run),
            Preload::TessCoord => run.system_value(BuiltIn::TESS_COORD, component),
            Preload::PerspectivePixel => weight(run, Perspective, Sampling::Pixel),
            Preload::PerspectiveCentroid => weight(run, Perspective, Sampling::Centroid),
            Preload::PerspectiveSample => weight(run, Perspective, Sampling::Sample),
            Preload::LinearPixel => weight(run, Linear, Sampling::Pixel),
            Preload::LinearCentroid => weight(run, Linear, Sampling::Centroid),
            Preload::LinearSample => weight(run, Linear, Sampling::Sample),
            Preload::CenterInverseW => {
                let weights = run.barycentric(Linear, Place::Standard(Sampling::Pixel));
                interpolate(Scalar::F32, run.inverse_w().map(Word::from), weights)
            }
            Preload::FragCoord if component < 2 => {
                let pixels = run
                    .system_value(BuiltIn::FRAG_COORD, component)
                    .float(Scalar::F32);
                pixels.map_or(Word::UNDEFINED, |pixels| Word::from((pixels * 16.0) as u32))
            }
            Preload::FragCoord => run.system_value(BuiltIn::FRAG_COORD, component),
            // The front is 0, and the back all ones.
            Preload::Face => run
                .system_value(BuiltIn::FRONT_FACING, 0)
                .map(|is_front| is_front.wrapping_sub(1)),
            Preload::SampleId => run.system_value(BuiltIn::SAMPLE_ID, 0),
            Preload::SampleMask => run.system_value(BuiltIn::SAMPLE_MASK, 0),
            Preload::ShadingRate => converted_rate(run.system_value(BuiltIn::SHADING_RATE, 0)),
            Preload::LocalInvocationId => self.local_id(run, component)?,
            Preload::WorkgroupId => {
                let base = run.draw_state().base_workgroup[component as usize];
                run.system_value(BuiltIn::WORKGROUP_ID, component)
                    .map(|id| id.wrapping_sub(base.into()))
            }
            Preload::Header => self.header(run)?,
            Preload::RelPatchId => run.primitive().into(),
            // It has an intrinsic of its own.
            Preload::Prefetch(_) => Word::UNDEFINED,
        })
    }

    pub(super) fn header(&self, run: &dyn Invocation) -> Result<Word, Stop> {
        let own = self.stage(run.stage())?;
        let primitive;
        let other_fields;
        if let Some(local) = &own.local {
            // The stage that writes local memory has one invocation for each vertex, in order.
            primitive = run.index() / local.vertices;
            other_fields = (run.index() % local.vertices) << HeaderField::VERTEX.shift;
        } else {
            primitive = run.primitive();
            let invocation = if run.is_spare() {
                run.thread()
            } else {
                run.index()
            };
            other_fields = invocation << HeaderField::INVOCATION.shift
                | self.thread.number << HeaderField::THREAD.shift;
        }
        let primitive_field = HeaderField::primitive(own.stage, self.layout.a650);
        if primitive > primitive_field.mask() {
            return Err(Stop::unsupported(
                "local memory holds no more than 64 primitives",
            ));
        }
        if own.input_register(Preload::Header).is_none() {
            return Ok(Word::UNDEFINED);
        }
        Ok(Word::from(
            primitive << primitive_field.shift | other_fields,
        ))
    }

    pub(super) fn store_register(&mut self, run: &dyn Invocation, store: StoreOutputRegIr3) {
        let bits = run.shader().ty(store.value).bits();
        let word = run.src(store.value)[0].field(0, bits);
        let registers = self
            .registers
            .entry((run.stage(), run.index()))
            .or_default();
        if bits == HALF_BITS {
            let full = registers
                .entry(store.register / 2)
                .or_insert(Word::UNDEFINED);
            *full = full.with_field(HALF_BITS * (store.register % 2), HALF_BITS, word);
        } else {
            registers.insert(store.register, word);
        }
    }

    pub(super) fn hand_over_fragment(&self, lane: u32, out: &mut Outputs) {
        let stage = self.layout.stage(Stage::Fragment);
        let Some(fragment) = stage.and_then(|stage| stage.fragment.as_ref()) else {
            return;
        };
        let outputs = &fragment.outputs;
        let registers = self.registers.get(&(Stage::Fragment, lane));
        let read = |register: u32| {
            let written = registers.and_then(|registers| registers.get(&register));
            written.copied().unwrap_or(Word::UNDEFINED)
        };
        for bit in (0..u32::BITS).filter(|bit| outputs.color_mask >> bit & 1 == 1) {
            let target = bit / VEC4_DWORDS;
            let component = bit % VEC4_DWORDS;
            let color = outputs.colors[target as usize];
            let register = color.register + component;
            let word = match color.half {
                true => read(register / 2).field(HALF_BITS * (register % 2), HALF_BITS),
                false => read(register).field(0, u32::BITS),
            };
            if fragment.state.dual_source && target == 1 {
                out.set_dual_source(Location::Color(0), component, word);
            } else {
                out.set(Location::Color(target as u16), component, word);
            }
        }
        for (slot, register) in [
            (slot::DEPTH, outputs.depth),
            (slot::SAMPLE_MASK, outputs.sample_mask),
            (slot::STENCIL, outputs.stencil),
        ] {
            if register != NO_REGISTER {
                out.set(slot, 0, read(register));
            }
        }
    }
}
