//! Interpolation.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Place, Stop, Word, interpolate};
use ir_passes::io::Direction;

use super::NakModel;
use super::arithmetic::product_to_zero;
use super::fixed_function::viewport_in;
use crate::hardware::{DWORD_BYTES, OFFSET_BITS, OFFSET_STEPS, address};
use crate::intrinsics::{IpaMode, IpaNv, IpaPlace, LdtramNv};

const CORNERS: usize = 3;
const POINT_COORD_END: u32 = address::POINT_COORD + 2 * DWORD_BYTES;

impl NakModel {
    /// What each corner of the primitive has at `address`.
    fn corners(&self, run: &mut dyn Invocation, address: u32) -> [Word; CORNERS] {
        if let Some(word) = self.of_whole_primitive(run, address) {
            return [word; CORNERS];
        }
        // A barycentric weight is an attribute that is 1 at its own corner, and 0 at the others.
        if (address::LINEAR_WEIGHTS..address::WEIGHTS_END).contains(&address) {
            let weight = (address - address::LINEAR_WEIGHTS) / DWORD_BYTES;
            let mut corners = [Word::ZERO; CORNERS];
            corners[weight as usize % CORNERS] = 1f32.into();
            return corners;
        }
        let mut corners = [Word::UNDEFINED; CORNERS];
        if let Some(producer) = self.layout.producer(Stage::Fragment) {
            for (corner, &vertex) in corners.iter_mut().zip(run.input_vertices()) {
                *corner = self.vertex_dword(producer, vertex, address);
            }
        }
        corners
    }

    /// The attribute at `address`, if it comes from a mesh's primitive or from the rasteriser.
    fn of_whole_primitive(&self, run: &mut dyn Invocation, address: u32) -> Option<Word> {
        if address == address::VIEWPORT
            && let Some(mask) = self.primitive_dword(run.primitive(), address::VIEWPORT_MASK)
        {
            return Some(viewport_in(mask));
        }
        if let Some(word) = self.primitive_dword(run.primitive(), address) {
            return Some(word);
        }
        let is_written = self
            .layout
            .producer(Stage::Fragment)
            .is_some_and(|producer| producer.header.uses(Direction::Output, address));
        match address {
            // True is all ones.
            address::FRONT_FACE => Some(
                run.system_value(BuiltIn::FRONT_FACING, 0)
                    .map(u64::wrapping_neg),
            ),
            address::PRIMITIVE_ID if !is_written => {
                Some(run.system_value(BuiltIn::PRIMITIVE_ID, 0))
            }
            address::LAYER | address::VIEWPORT if !is_written => Some(Word::ZERO),
            _ => None,
        }
    }

    pub(super) fn interpolate(&self, run: &mut dyn Invocation, load: IpaNv) -> Result<(), Stop> {
        let own = self.stage(Stage::Fragment)?;
        let address = load.base;
        let is_enabled = own.header.uses(Direction::Input, address)
            && own
                .header
                .mode(address)
                .is_none_or(|mode| mode == load.mode);
        if !is_enabled {
            return Err(Stop::fault(format!(
                "the header has no {} input at {address:#05x}",
                load.mode
            )));
        }
        let place = place_of(run, load)?;
        let linear = run.barycentric(Interpolation::Linear, place);
        let inverse_w = interpolate(Scalar::F32, run.inverse_w().map(Word::from), linear);
        let component_from = |first: u32| (address - first) / DWORD_BYTES;
        let word = match (address, load.mode) {
            (address::POSITION_W, _) => inverse_w,
            (address::POSITION..address::POSITION_W, _) => {
                run.system_value(BuiltIn::FRAG_COORD, component_from(address::POSITION))
            }
            (address::POINT_COORD..POINT_COORD_END, _) => {
                run.system_value(BuiltIn::POINT_COORD, component_from(address::POINT_COORD))
            }
            (_, IpaMode::Constant) => {
                self.corners(run, address)[run.draw_state().provoking_corner()]
            }
            (_, IpaMode::ScreenLinear) => {
                interpolate(Scalar::F32, self.corners(run, address), linear)
            }
            (_, IpaMode::Perspective) => {
                let weights = run.barycentric(Interpolation::Perspective, place);
                let value = interpolate(Scalar::F32, self.corners(run, address), weights);
                over_w(value, inverse_w)
            }
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn load_of_vertices(
        &self,
        run: &mut dyn Invocation,
        load: LdtramNv,
    ) -> Result<(), Stop> {
        let own = self.stage(Stage::Fragment)?;
        if (address::GENERIC..address::GENERIC_END).contains(&load.base) {
            let dword = (load.base - address::GENERIC) / DWORD_BYTES;
            if own.header.per_vertex_mask() >> dword & 1 == 0 {
                // The result stays undefined.
                return Ok(());
            }
        }
        let [first, second, third] = self.corners(run, load.base);
        if load.third {
            run.set_result(0, third);
        } else {
            run.set_result(0, first);
            run.set_result(1, second);
        }
        Ok(())
    }
}

/// Where in the pixel `load` evaluates its attribute.
fn place_of(run: &dyn Invocation, load: IpaNv) -> Result<Place, Stop> {
    Ok(match load.place {
        IpaPlace::Default => Place::Standard(Sampling::Pixel),
        IpaPlace::Centroid if run.shades_samples() => Place::Standard(Sampling::Sample),
        IpaPlace::Centroid => Place::Standard(Sampling::Centroid),
        IpaPlace::Offset => {
            let packed = run.u32(load.offset)?;
            let to_pixels = |steps: u32| f32::from(steps as i16) / OFFSET_STEPS as f32;
            Place::Offset([to_pixels(packed), to_pixels(packed >> OFFSET_BITS)])
        }
    })
}

/// `value / w`. The hardware's rounding is not specified, so of the neighbouring floats this picks
/// one that the shader's product with w turns back into `value`, if there is one.
fn over_w(value: Word, inverse_w: Word) -> Word {
    let (Some(value), Some(inverse_w)) = (value.float(Scalar::F32), inverse_w.float(Scalar::F32))
    else {
        return Word::UNDEFINED;
    };
    let w = (1.0 / inverse_w) as f32;
    let nearest = (value / f64::from(w)) as f32;
    let candidates = [nearest, nearest.next_up(), nearest.next_down()];
    let exact = candidates
        .into_iter()
        .find(|&candidate| product_to_zero(candidate, w) == value as f32);
    exact.unwrap_or(nearest).into()
}
