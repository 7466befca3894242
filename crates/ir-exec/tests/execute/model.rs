//! A pipeline that is lowered for an imaginary GPU.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Stage};
use ir_exec::{
    Handled, Invocation, Model, Options, Outputs, Pipeline, Place, Ram, Source, Stop, Verdict,
};

use crate::graphics::{COPY, VERTEX, fragment};
use crate::{assert_verdict, parse};

ir_core::intrinsics! {
    /// The intrinsics of an imaginary GPU.
    pub(crate) static TOY: ToyOp = "toy";

    /// Fetches an attribute's dword, or interpolates one.
    in_toy => InToy {
        indices: {
            /// The byte address.
            base: u32,
        },
        result: F32,
    }

    /// Writes a dword.
    out_toy => OutToy {
        srcs: {
            /// What to write.
            value: F32,
        },
        indices: {
            /// The byte address.
            base: u32,
        },
    }
}

/// The position is at address 0 of a vertex, and the colour at address 0 of a fragment.
#[derive(Clone, Default)]
struct Toy(Ram<(Stage, u32)>);

impl Model for Toy {
    fn intrinsic(&mut self, it: &mut dyn Invocation) -> Result<Handled, Stop> {
        match it.shader().intrinsic_of(it.inst()) {
            Some(ToyOp::OutToy(OutToy { value, base: at })) => {
                self.0
                    .write((it.stage(), it.index()), at.into(), 32, it.src(value)[0])
            }
            Some(ToyOp::InToy(InToy { base: at })) if it.stage() == Stage::Vertex => {
                let word = it.attribute(at / 16, at % 16 / 4);
                it.set_result(0, word);
            }
            Some(ToyOp::InToy(InToy { base: at })) => {
                let values = [0, 1, 2].map(|corner| {
                    self.0
                        .read((Stage::Vertex, it.input_vertices()[corner]), at.into(), 32)
                });
                let weights =
                    it.barycentric(Interpolation::Perspective, Place::Standard(Sampling::Pixel));
                it.set_result(0, ir_exec::interpolate(Scalar::F32, values, weights));
            }
            None => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        let (key, location) = match source {
            Source::Vertex(vertex) => (
                (Stage::Vertex, vertex),
                Location::BuiltIn(BuiltIn::POSITION),
            ),
            Source::Fragment(lane) => ((Stage::Fragment, lane), Location::Color(0)),
            _ => return Err(Stop::unsupported("this GPU has only two stages")),
        };
        (0..4).for_each(|at| outputs.set(location, at, self.0.read(key, 4 * u64::from(at), 32)));
        Ok(())
    }
}

fn lowered(stored_at: u32, loaded_from: u32) -> Verdict {
    let copy = |(from, to): (u32, u32)| {
        format!("%a{from}: f32 = in_toy base={from}\nout_toy %a{from}, base={to}\n")
    };
    let vertex: String = [(0, 0), (4, 4), (8, 8), (12, 12), (16, stored_at)]
        .map(copy)
        .concat();
    let stages = [("vertex", vertex), ("fragment", copy((loaded_from, 0)))];
    let stages =
        stages.map(|(stage, body)| parse(&format!("shader {stage}\nfn @main() {{\n{body}}}")));
    let original = [parse(VERTEX), parse(&fragment("", COPY))];
    let mut options = Options::default();
    options.exact = true;
    ir_exec::compare(
        &Pipeline::new(&original),
        &Pipeline::new(&stages).with_model(Toy::default()),
        &options,
    )
}

#[test]
fn stages_that_agree_on_an_address_match_the_original() {
    assert_verdict(&lowered(0x40, 0x40), "same", "");
}

#[test]
fn a_shifted_address_is_caught() {
    assert_verdict(&lowered(0x40, 0x44), "differs", "`color`");
    assert_verdict(&lowered(12, 12), "differs", "`position.w`");
}
