//! A pipeline that is lowered for an imaginary GPU.

use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{BuiltIn, Location, Scalar, Stage};
use ir_exec::{
    Handled, Invocation, Model, Options, Outputs, Pipeline, Place, Ram, Source, Stop, Verdict,
};

use crate::graphics::{COPY, VERTEX, fragment};
use crate::{assert_differs, assert_same, parse};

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
struct Toy {
    /// An address space for each invocation of each stage.
    outputs: Ram<(Stage, u32)>,
}

impl Model for Toy {
    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        let stage = invocation.stage();
        match invocation.shader().intrinsic_of(invocation.inst()) {
            Some(ToyOp::OutToy(OutToy { value, base })) => {
                let word = invocation.src(value)[0];
                self.outputs
                    .write((stage, invocation.index()), base.into(), 32, word);
            }
            Some(ToyOp::InToy(InToy { base })) if stage == Stage::Vertex => {
                let location = base / 16;
                let component = base % 16 / 4;
                let word = invocation.attribute(location, component);
                invocation.set_result(0, word);
            }
            Some(ToyOp::InToy(InToy { base })) => {
                let values = [0, 1, 2].map(|corner| {
                    let vertex = invocation.input_vertices()[corner];
                    self.outputs.read((Stage::Vertex, vertex), base.into(), 32)
                });
                let centre = Place::Standard(Sampling::Pixel);
                let weights = invocation.barycentric(Interpolation::Perspective, centre);
                invocation.set_result(0, ir_exec::interpolate(Scalar::F32, values, weights));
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
        for component in 0..4 {
            let word = self.outputs.read(key, 4 * u64::from(component), 32);
            outputs.set(location, component, word);
        }
        Ok(())
    }
}

/// Compares the original pipeline with one that passes its varying through these two addresses.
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
    assert_same(&lowered(0x40, 0x40));
}

#[test]
fn a_shifted_address_is_caught() {
    assert_differs(&lowered(0x40, 0x44), "`color`");
    assert_differs(&lowered(12, 12), "`position.w`");
}
