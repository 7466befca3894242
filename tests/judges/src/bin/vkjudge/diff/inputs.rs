//! Seeded inputs that are random enough to tell shaders apart and tame enough to reach the screen.

use crate::gpu::runner::Contents;
use crate::number::Number;
use crate::plan::Plan;
use crate::plan::fields::{Field, Role};
use crate::plan::resource::Resource;
use crate::random::Random;
use std::f64::consts::TAU;

/// A nudge moves a float by up to this fraction, which is a few units in the last place.
const NUDGE: f64 = 4.0 * f32::EPSILON as f64;
/// What an attachment holds where nothing was drawn. Exact as a float and as an integer.
const BACKGROUND: f64 = 7_654_321.0;
/// Integers that let a whole workgroup past `if (id >= count)`. As loop counts they are slow, so
/// only a compute shader that has shown little on the ordinary seeds gets them.
const ITEM_COUNTS: (u32, u32) = (256, 511);

/// One style of inputs. No single style suits every shader, so the seeds take them in turn.
struct Profile {
    /// Scalars are always positive, since they are steps, radii and exponents.
    scalars: (f64, f64),
    vectors: (f64, f64),
    attributes: (f64, f64),
    texels: (f64, f64),
    integers: (u32, u32),
    /// How far a matrix is from the identity.
    skew: f64,
}

#[rustfmt::skip]
const PROFILES: [Profile; 8] = [
    Profile { scalars: (0.2, 0.9),  vectors: (0.2, 0.9),  attributes: (0.1, 1.0),  texels: (0.05, 1.0), integers: (1, 3),  skew: 0.15 },
    Profile { scalars: (0.05, 0.3), vectors: (-0.3, 0.3), attributes: (-1.0, 1.0), texels: (0.05, 1.0), integers: (0, 1),  skew: 0.15 },
    Profile { scalars: (0.7, 1.5),  vectors: (0.7, 1.5),  attributes: (0.1, 0.5),  texels: (0.5, 1.0),  integers: (0, 4),  skew: 0.1 },
    Profile { scalars: (0.3, 1.0),  vectors: (-1.0, 1.0), attributes: (-1.0, 1.0), texels: (0.0, 0.4),  integers: (0, 0),  skew: 0.3 },
    Profile { scalars: (1.0, 4.0),  vectors: (1.0, 4.0),  attributes: (0.0, 1.0),  texels: (0.05, 1.0), integers: (2, 7),  skew: 0.15 },
    Profile { scalars: (0.1, 1.0),  vectors: (-0.6, 0.6), attributes: (-0.4, 0.4), texels: (-1.0, 1.0), integers: (8, 63), skew: 0.2 },
    Profile { scalars: (2.0, 12.0), vectors: (-4.0, 4.0), attributes: (-1.0, 1.0), texels: (0.0, 2.0),  integers: (0, 2),  skew: 0.15 },
    Profile { scalars: (0.1, 2.0),  vectors: (0.0, 0.4),  attributes: (0.0, 1.5),  texels: (0.05, 1.0), integers: (1, 1),  skew: 0.05 },
];

pub(crate) const PROFILE_COUNT: u32 = PROFILES.len() as u32;

pub(crate) struct Inputs<'a> {
    pub(crate) plan: &'a Plan,
    /// The device address of each resource.
    pub(crate) addresses: Vec<u64>,
    pub(crate) ordinary_seeds: u32,
}

impl Inputs<'_> {
    pub(crate) fn generate(&self, seed: u32) -> Contents {
        let profile = &PROFILES[(seed % PROFILE_COUNT) as usize];
        let fill = |(index, resource): (usize, &Resource)| {
            let mut random = Random::new(&[seed.into(), index as u64]);
            let mut bytes = vec![0; resource.size as usize];
            for field in &resource.fields {
                field.number.write(
                    self.value(field, profile, seed, &mut random),
                    &mut bytes[field.offset as usize..],
                );
            }
            bytes
        };
        self.plan
            .resources
            .all
            .iter()
            .enumerate()
            .map(fill)
            .collect()
    }

    /// The same inputs but for rounding: what a legal re-association might do to them.
    pub(crate) fn nudge(&self, inputs: &Contents, round: u32) -> Contents {
        let mut random = Random::new(&[round.into()]);
        let mut nudged = inputs.clone();
        for (resource, bytes) in self.plan.resources.all.iter().zip(&mut nudged) {
            for field in resource
                .fields
                .iter()
                .filter(|field| field.number == Number::Float(4) && field.role != Role::Background)
            {
                let bytes = &mut bytes[field.offset as usize..];
                field.number.write(
                    field.number.read(bytes) * (1.0 + random.within((-NUDGE, NUDGE))),
                    bytes,
                );
            }
        }
        nudged
    }

    fn value(&self, field: &Field, profile: &Profile, seed: u32, random: &mut Random) -> f64 {
        let skew = profile.skew;
        match field.role {
            Role::Background => BACKGROUND,
            Role::Address(resource) => self.addresses[resource] as f64,
            _ if field.number.is_integer() => {
                let item_count = self.plan.graphics.is_none()
                    && seed >= self.ordinary_seeds
                    && seed.is_multiple_of(3);
                let (low, high) = if item_count {
                    ITEM_COUNTS
                } else {
                    profile.integers
                };
                f64::from(
                    (low + random.below((high - low + 1) as usize) as u32)
                        % self.plan.integer_bound,
                )
            }
            Role::Scalar => random.within(profile.scalars),
            Role::Lane => random.within(profile.vectors),
            Role::LastLane if seed % 4 == 3 => random.within(profile.scalars),
            Role::LastLane => random.within((0.8, 1.2)),
            Role::Diagonal => random.within((1.0 - skew, 1.0 + skew)),
            Role::OffDiagonal => random.within((-skew, skew)),
            Role::Border => random.within((-skew, skew)) / 2.0,
            Role::Attribute => random.within(profile.attributes),
            Role::Texel => random.within(profile.texels),
            Role::Position { vertex, axis } => {
                position(seed, vertex, axis) + random.within((-0.1, 0.1))
            }
        }
    }
}

/// Each three vertices make a fat triangle somewhere in clip space, facing either way.
fn position(seed: u32, vertex: u16, axis: u8) -> f64 {
    let mut random = Random::new(&[seed.into(), (vertex / 3).into(), 0]);
    let centre = [(); 3].map(|()| random.within((-0.75, 0.75)));
    let turn = if random.below(2) == 0 {
        TAU / 3.0
    } else {
        -TAU / 3.0
    };
    let angle = random.within((0.0, TAU)) + turn * f64::from(vertex % 3);
    let arm = [angle.cos(), angle.sin(), (angle + 1.0).sin() / 2.0];
    centre[usize::from(axis)] + 0.45 * arm[usize::from(axis)]
}
