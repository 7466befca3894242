//! The registers that a shader finds filled, and those that it leaves.

use ir_backend::model::widened;
use ir_backend::slot;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Stage};
use ir_exec::{Invocation, Outputs, Place, Stop, Word, interpolate};

use super::Ir3Model;
use super::constants::BASE_GROUP;
use crate::hardware::VEC4_DWORDS;
use crate::hardware::header::HeaderField;
use crate::intrinsics::StoreOutputRegIr3;
use crate::layout::{NO_REGISTER, Preload};

impl Ir3Model {
    /// The hardware fills only the components that the layout's masks name.
    pub(super) fn input_register(
        &self,
        run: &mut dyn Invocation,
        register: u32,
    ) -> Result<Word, Stop> {
        for input in &self.stage(run.stage())?.inputs {
            if let Some(component) = register.checked_sub(input.register)
                && component < VEC4_DWORDS
                && input.mask >> component & 1 == 1
            {
                return Ok(self.preloaded(run, input.value, component));
            }
        }
        Ok(Word::UNDEFINED)
    }

    fn preloaded(&self, run: &mut dyn Invocation, preload: Preload, component: u32) -> Word {
        use Interpolation::{Linear, Perspective};
        let weight = |run: &dyn Invocation, mode, sampling| {
            let pair = run.barycentric(mode, Place::Standard(sampling));
            Word::from(pair[component as usize % pair.len()])
        };
        match preload {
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
            Preload::InstanceId => run.system_value(BuiltIn::INSTANCE_ID, 0),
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
            Preload::FragCoord => run.system_value(BuiltIn::FRAG_COORD, component),
            // The front is 0, and the back all ones.
            Preload::Face => run
                .system_value(BuiltIn::FRONT_FACING, 0)
                .map(|is_front| is_front.wrapping_sub(1)),
            Preload::SampleId => run.system_value(BuiltIn::SAMPLE_ID, 0),
            Preload::SampleMask => run.system_value(BuiltIn::SAMPLE_MASK, 0),
            Preload::ShadingRate => run.system_value(BuiltIn::SHADING_RATE, 0),
            Preload::LocalInvocationId => run.system_value(BuiltIn::LOCAL_INVOCATION_ID, component),
            Preload::WorkgroupId => run
                .system_value(BuiltIn::WORKGROUP_ID, component)
                .map(|id| id.wrapping_sub(BASE_GROUP.into())),
            // These have intrinsics of their own.
            Preload::Header | Preload::RelPatchId => Word::UNDEFINED,
        }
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
            other_fields = run.index() << HeaderField::INVOCATION.shift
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
        registers.insert(store.register, word);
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
            let bits = if color.half { 16 } else { 32 };
            let word = read(color.register + component).field(0, bits);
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
