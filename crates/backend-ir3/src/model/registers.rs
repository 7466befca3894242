//! The registers that a shader finds filled, and those that a fragment shader leaves.

use ir_backend::model::widened;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Stage};
use ir_exec::{Invocation, Outputs, Place, Stop, Word, interpolate};

use super::Ir3Model;
use super::constants::BASE_GROUP;
use crate::hardware::HeaderField;
use crate::layout::{NO_REGISTER, Preload};

impl Ir3Model {
    pub(super) fn input_register(
        &self,
        run: &mut dyn Invocation,
        register: u32,
    ) -> Result<Word, Stop> {
        let filled = self.stage(run.stage())?.inputs.iter().find_map(|it| {
            let component = register.checked_sub(it.register)?;
            (component < 4 && it.mask >> component & 1 == 1).then_some((it.value, component))
        });
        Ok(filled.map_or(Word::UNDEFINED, |(value, component)| {
            self.preload(run, value, component)
        }))
    }

    fn preload(&self, run: &mut dyn Invocation, value: Preload, component: u32) -> Word {
        use {BuiltIn as B, Interpolation::*, Preload as P, Sampling::*};
        let weights =
            |run: &dyn Invocation, mode, place| run.barycentric(mode, Place::Standard(place));
        let weight = |run: &dyn Invocation, mode, place| {
            Word::from(weights(run, mode, place)[component as usize % 2])
        };
        match value {
            P::Attribute(n) => {
                let fetched = run.attribute(n.into(), component);
                widened(&self.layout.io, Location::Attribute(n), component, fetched)
            }
            P::VertexId => run.system_value(B::VERTEX_INDEX, 0),
            P::InstanceId => run.system_value(B::INSTANCE_ID, 0),
            P::ViewIndex => run.system_value(B::VIEW_INDEX, 0),
            P::PrimitiveId => self.primitive_id(run),
            P::TessCoord => run.system_value(B::TESS_COORD, component),
            P::PerspectivePixel => weight(run, Perspective, Pixel),
            P::PerspectiveCentroid => weight(run, Perspective, Centroid),
            P::PerspectiveSample => weight(run, Perspective, Sample),
            P::LinearPixel => weight(run, Linear, Pixel),
            P::LinearCentroid => weight(run, Linear, Centroid),
            P::LinearSample => weight(run, Linear, Sample),
            P::CenterInverseW => interpolate(
                Scalar::F32,
                run.inverse_w().map(Word::from),
                weights(run, Linear, Pixel),
            ),
            P::FragCoord => run.system_value(B::FRAG_COORD, component),
            P::Face => run
                .system_value(B::FRONT_FACING, 0)
                .map(|front| front.wrapping_sub(1)),
            P::SampleId => run.system_value(B::SAMPLE_ID, 0),
            P::SampleMask => run.system_value(B::SAMPLE_MASK, 0),
            P::ShadingRate => run.system_value(B::SHADING_RATE, 0),
            P::LocalInvocationId => run.system_value(B::LOCAL_INVOCATION_ID, component),
            P::WorkgroupId => run
                .system_value(B::WORKGROUP_ID, component)
                .map(|id| id.wrapping_sub(BASE_GROUP.into())),
            // These have intrinsics of their own.
            P::Header | P::RelPatchId => Word::UNDEFINED,
        }
    }

    pub(super) fn header(&self, run: &dyn Invocation) -> Result<Word, Stop> {
        let (own, index) = (self.stage(run.stage())?, run.index());
        let (primitive, rest) = match &own.local {
            Some(local) => (
                index / local.vertices,
                (index % local.vertices) << HeaderField::VERTEX.shift,
            ),
            None => {
                let thread = self.thread.number << HeaderField::THREAD.shift;
                (
                    run.primitive(),
                    index << HeaderField::INVOCATION.shift | thread,
                )
            }
        };
        let field = HeaderField::primitive(own.stage, self.layout.a650);
        if primitive > field.mask() {
            return Err(Stop::unsupported(
                "local memory holds no more than 64 primitives",
            ));
        }
        let whole = own
            .input_register(Preload::Header)
            .map(|_| primitive << field.shift | rest);
        Ok(whole.map_or(Word::UNDEFINED, Word::from))
    }

    pub(super) fn hand_over_fragment(&self, lane: u32, out: &mut Outputs) {
        let Some(fragment) = self
            .layout
            .stage(Stage::Fragment)
            .and_then(|it| it.fragment.as_ref())
        else {
            return;
        };
        let (outputs, registers) = (
            &fragment.outputs,
            self.registers.get(&(Stage::Fragment, lane)),
        );
        let read = |register: u32| {
            registers
                .and_then(|it| it.get(&register))
                .copied()
                .unwrap_or_default()
        };
        for bit in (0..32u32).filter(|bit| outputs.color_mask >> bit & 1 == 1) {
            let (target, component) = (bit / 4, bit % 4);
            let color = outputs.colors[target as usize];
            let word = read(color.register + component).field(0, if color.half { 16 } else { 32 });
            if fragment.state.dual_source && target == 1 {
                out.set_dual_source(Location::Color(0), component, word);
            } else {
                out.set(Location::Color(target as u16), component, word);
            }
        }
        let others = [
            (BuiltIn::FRAG_DEPTH, outputs.depth),
            (BuiltIn::SAMPLE_MASK, outputs.sample_mask),
            (BuiltIn::FRAG_STENCIL_REF, outputs.stencil),
        ];
        for (which, register) in others.into_iter().filter(|it| it.1 != NO_REGISTER) {
            out.set(Location::BuiltIn(which), 0, read(register));
        }
    }
}
