//! Pseudo-random numbers that are a pure function of a seed and a key.
//!
//! Nothing depends on the order in which numbers are asked for. So two pipelines get the same input
//! at the same address, however differently they run.

use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;

use ir_core::Scalar;

use crate::Word;
use crate::state::small_float::{Rounding, SmallFloat};
use crate::state::word::from_halves;

/// The seed of one run. Consecutive seeds take the styles of input in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed(pub(crate) u64);

/// What a scalar is for, as far as its type tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A part of a matrix, on its diagonal or not.
    Matrix {
        diagonal: bool,
    },
    Address,
    /// The bits of a float of this format.
    Small(SmallFloat),
}

/// The ranges that floats and integers are drawn from, both ends included. Integers stay small,
/// since most are indices, counts or flags.
struct Style {
    floats: RangeInclusive<f64>,
    /// Whether floats are rounded to multiples of 0.5, which makes tests for equality come out true.
    round: bool,
    ints: RangeInclusive<i64>,
}

/// How many buffers a seeded address chooses from. They lie 4 GiB apart, and none is at address 0.
const ADDRESSED_BUFFERS: u32 = 0xfff;
/// A seeded matrix is the identity, plus a number from this range in each element. That keeps it
/// invertible, and transformed positions in front of the camera.
const MATRIX_NOISE_LOW: f64 = -0.2;
const MATRIX_NOISE_WIDTH: f64 = 0.5;

static STYLES: [Style; 8] = [
    Style {
        floats: 0.1..=1.0,
        round: false,
        ints: 1..=2,
    },
    Style {
        floats: -1.0..=1.0,
        round: false,
        ints: 0..=1,
    },
    Style {
        floats: 0.5..=3.0,
        round: false,
        ints: 0..=3,
    },
    Style {
        floats: 0.0..=0.4,
        round: false,
        ints: 0..=0,
    },
    Style {
        floats: -4.0..=4.0,
        round: false,
        ints: -1..=7,
    },
    Style {
        floats: -0.6..=1.7,
        round: true,
        ints: 0..=2,
    },
    Style {
        floats: 0.3..=1.2,
        round: false,
        ints: 1..=1,
    },
    Style {
        floats: 0.0..=24.0,
        round: false,
        ints: 2..=40,
    },
];

impl Style {
    /// The integer that lies `unit` of the way through the range.
    fn int(&self, unit: f64) -> i64 {
        let count = self.ints.end() - self.ints.start() + 1;
        self.ints.start() + (unit * count as f64) as i64
    }

    /// The float that lies `unit` of the way through the range for `role`.
    fn float(&self, unit: f64, role: Role) -> f64 {
        if let Role::Matrix { diagonal } = role {
            let identity = if diagonal { 1.0 } else { 0.0 };
            return identity + MATRIX_NOISE_WIDTH * unit + MATRIX_NOISE_LOW;
        }
        let value = self.floats.start() + unit * (self.floats.end() - self.floats.start());
        if self.round {
            libm::floor(2.0 * value + 0.5) / 2.0
        } else {
            value
        }
    }
}

impl Role {
    /// The role of a vector's component `row`. If the vector is a column of a matrix, `column` says
    /// which.
    pub(crate) fn of_component(column: Option<u32>, row: u32) -> Self {
        match column {
            Some(column) => Self::Matrix {
                diagonal: column == row,
            },
            None => Self::Plain,
        }
    }
}

impl Seed {
    /// Well-mixed bits for a key.
    pub(crate) fn bits(self, key: impl Hash) -> u64 {
        let mut mixer = Mixer(self.0);
        key.hash(&mut mixer);
        mixer.finish()
    }

    /// A number from 0 to below `bound`.
    pub(crate) fn below(self, key: impl Hash, bound: u32) -> u32 {
        (self.bits(key) % u64::from(bound.max(1))) as u32
    }

    /// A number from 0 to below 1.
    pub(crate) fn unit(self, key: impl Hash) -> f64 {
        const DIGITS: u32 = f64::MANTISSA_DIGITS;
        (self.bits(key) >> (u64::BITS - DIGITS)) as f64 / (1u64 << DIGITS) as f64
    }

    fn style(self) -> &'static Style {
        &STYLES[(self.0 % STYLES.len() as u64) as usize]
    }

    /// Whether this style favours values such as 0 and 1.
    pub(crate) fn is_round(self) -> bool {
        self.style().round
    }

    /// An input in this seed's style.
    pub(crate) fn value(self, key: impl Hash, scalar: Scalar, role: Role) -> Word {
        if role == Role::Address {
            let buffer = 1 + self.below(key, ADDRESSED_BUFFERS);
            return Word::new(from_halves(buffer, 0));
        }
        let unit = self.unit(key);
        if let Role::Small(format) = role {
            format.encode(self.style().float(unit, role), Rounding::default())
        } else if scalar == Scalar::Bool {
            (unit < 0.5).into()
        } else if scalar.is_float() {
            Word::from_float(scalar, self.style().float(unit, role))
        } else if scalar.is_signed() {
            Word::new(self.style().int(unit) as u64 & scalar.mask())
        } else {
            Word::new(self.style().int(unit).unsigned_abs())
        }
    }
}

/// A hasher that gives the same bits on every host, which no general one promises.
struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u16(&mut self, number: u16) {
        self.write_u64(number.into());
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    /// A step of SplitMix64.
    fn write_u64(&mut self, number: u64) {
        let mut z = (self.0.rotate_left(23) ^ number).wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = z ^ z >> 31;
    }
}
