//! Interpolation.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Scalar, Stage};
use ir_exec::{Invocation, Place, Stop, Word, interpolate};
use ir_passes::io::Direction;

use super::NakModel;
use crate::hardware::address::*;
use crate::intrinsics::{IpaMode, IpaNv, IpaPlace, LdtramNv};

impl NakModel {
    /// What each corner of the primitive has at `address`.
    fn corners(&self, run: &mut dyn Invocation, address: u32) -> [Word; 3] {
        let producer = self.layout.producer(Stage::Fragment);
        let written = producer.is_some_and(|of| of.header.uses(Direction::Output, address));
        let mask = self
            .primitive_dword(run.primitive(), VIEWPORT_MASK)
            .filter(|_| address == VIEWPORT);
        let shared = match address {
            _ if let Some(mask) = mask => mask.map(|mask| mask.trailing_zeros().into()),
            _ if let Some(word) = self.primitive_dword(run.primitive(), address) => word,
            FRONT_FACE => run
                .system_value(BuiltIn::FRONT_FACING, 0)
                .map(u64::wrapping_neg),
            PRIMITIVE_ID if !written => run.system_value(BuiltIn::PRIMITIVE_ID, 0),
            LAYER | VIEWPORT if !written => Word::ZERO,
            LINEAR_WEIGHTS..0x3c0 => {
                let corner = (address - LINEAR_WEIGHTS) / 4 % 3;
                return [0, 1, 2].map(|at| {
                    if at == corner {
                        1f32.into()
                    } else {
                        Word::ZERO
                    }
                });
            }
            _ => {
                let of_vertex = |at: usize| {
                    Some(self.vertex_dword(producer?, *run.input_vertices().get(at)?, address))
                };
                return [0, 1, 2].map(|at| of_vertex(at).unwrap_or(Word::UNDEFINED));
            }
        };
        [shared; 3]
    }

    pub(super) fn interpolate(&self, run: &mut dyn Invocation, it: IpaNv) -> Result<(), Stop> {
        let own = self.stage(Stage::Fragment)?;
        if !own.header.uses(Direction::Input, it.base)
            || own.header.mode(it.base).is_some_and(|m| m != it.mode)
        {
            return Err(Stop::fault(format!(
                "the header has no {} input at {:#05x}",
                it.mode, it.base
            )));
        }
        let place =
            match it.place {
                IpaPlace::Default => Place::Standard(Sampling::Pixel),
                IpaPlace::Centroid if own.fragment.is_some_and(|it| it.state.per_sample) => {
                    Place::Standard(Sampling::Sample)
                }
                IpaPlace::Centroid => Place::Standard(Sampling::Centroid),
                IpaPlace::Offset => {
                    let both = run.u32(it.offset)?;
                    Place::Offset([both, both >> 16].map(|steps| {
                        f32::from(steps as i16) / crate::hardware::OFFSET_STEPS as f32
                    }))
                }
            };
        let linear = run.barycentric(Interpolation::Linear, place);
        let inverse_w = interpolate(Scalar::F32, run.inverse_w().map(Word::from), linear);
        let word = match (it.base, it.mode) {
            (POSITION_W, _) => inverse_w,
            (POSITION..POSITION_W, _) => run.system_value(BuiltIn::FRAG_COORD, it.base / 4 % 4),
            (POINT_COORD..0x2e8, _) => run.system_value(BuiltIn::POINT_COORD, it.base / 4 % 2),
            (_, IpaMode::Constant) => self.corners(run, it.base)[0],
            (_, IpaMode::ScreenLinear) => {
                interpolate(Scalar::F32, self.corners(run, it.base), linear)
            }
            (_, IpaMode::Perspective) => {
                let weights = run.barycentric(Interpolation::Perspective, place);
                over_w(
                    interpolate(Scalar::F32, self.corners(run, it.base), weights),
                    inverse_w,
                )
            }
        };
        run.set_result(0, word);
        Ok(())
    }

    pub(super) fn load_raw(&self, run: &mut dyn Invocation, it: LdtramNv) {
        let corners = self.corners(run, it.base);
        let is_enabled = match self.stage(Stage::Fragment) {
            Ok(own) if (GENERIC..GENERIC_END).contains(&it.base) => {
                own.header.per_vertex_mask() >> ((it.base - GENERIC) / 4) & 1 == 1
            }
            other => other.is_ok(),
        };
        let wanted = if it.third {
            &corners[2..]
        } else {
            &corners[..2]
        };
        (0..)
            .zip(wanted)
            .filter(|_| is_enabled)
            .for_each(|(at, &word)| run.set_result(at, word));
    }
}

/// `value / w`. The hardware's rounding is not specified, so of the neighbouring floats this picks
/// one that the shader's product with w turns back into `value`, if there is one.
fn over_w(value: Word, inverse_w: Word) -> Word {
    let Some((value, inverse_w)) = value.float(Scalar::F32).zip(inverse_w.float(Scalar::F32))
    else {
        return Word::UNDEFINED;
    };
    let w = (1.0 / inverse_w) as f32;
    let nearest = (value / f64::from(w)) as f32;
    let candidates = [nearest, nearest.next_up(), nearest.next_down()];
    candidates
        .into_iter()
        .find(|it| it * w == value as f32)
        .unwrap_or(nearest)
        .into()
}
