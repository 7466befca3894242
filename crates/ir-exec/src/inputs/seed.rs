//! Numbers that depend on nothing but a seed and a place.

use std::hash::{Hash, Hasher};

use ir_core::Scalar;

use crate::Word;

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
}

/// The ranges that floats and integers are drawn from. Integers stay small, since most are indices,
/// counts or flags.
struct Style {
    floats: (f64, f64),
    /// Whether floats are rounded to halves, which makes tests for equality come out true.
    round: bool,
    ints: (i64, i64),
}

const STYLES: [Style; 8] = [
    Style {
        floats: (0.1, 1.0),
        round: false,
        ints: (1, 2),
    },
    Style {
        floats: (-1.0, 1.0),
        round: false,
        ints: (0, 1),
    },
    Style {
        floats: (0.5, 3.0),
        round: false,
        ints: (0, 3),
    },
    Style {
        floats: (0.0, 0.4),
        round: false,
        ints: (0, 0),
    },
    Style {
        floats: (-4.0, 4.0),
        round: false,
        ints: (-1, 7),
    },
    Style {
        floats: (-0.6, 1.7),
        round: true,
        ints: (0, 2),
    },
    Style {
        floats: (0.3, 1.2),
        round: false,
        ints: (1, 1),
    },
    Style {
        floats: (0.0, 24.0),
        round: false,
        ints: (2, 40),
    },
];

impl Seed {
    /// Well-mixed bits for a place.
    pub(crate) fn bits(self, place: impl Hash) -> u64 {
        let mut mixer = Mixer(self.0);
        place.hash(&mut mixer);
        mixer.finish()
    }

    /// A number from 0 to below `bound`.
    pub(crate) fn below(self, place: impl Hash, bound: u32) -> u32 {
        (self.bits(place) % u64::from(bound.max(1))) as u32
    }

    /// A number from 0 to below 1.
    pub(crate) fn unit(self, place: impl Hash) -> f64 {
        (self.bits(place) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn style(self) -> &'static Style {
        &STYLES[(self.0 % STYLES.len() as u64) as usize]
    }

    /// Whether this style favours values such as 0 and 1.
    pub(crate) fn is_round(self) -> bool {
        self.style().round
    }

    /// An input in this seed's style.
    pub(crate) fn value(self, place: impl Hash, scalar: Scalar, role: Role) -> Word {
        let Style {
            floats: (low, high),
            round,
            ints: (least, most),
        } = *self.style();
        if role == Role::Address {
            return Word::new(u64::from(1 + self.below(place, 0xfff)) << 32);
        }
        let unit = self.unit(place);
        if !scalar.is_float() {
            let number = least + (unit * (most - least + 1) as f64) as i64;
            return match scalar {
                Scalar::Bool => (unit < 0.5).into(),
                _ if scalar.is_signed() => Word::new(number as u64 & scalar.mask()),
                _ => Word::new(number.unsigned_abs()),
            };
        }
        let value = match role {
            Role::Matrix { diagonal } => f64::from(u8::from(diagonal)) + 0.5 * unit - 0.2,
            _ if round => libm::floor(2.0 * (low + unit * (high - low)) + 0.5) / 2.0,
            _ => low + unit * (high - low),
        };
        Word::from_float(scalar, value)
    }
}

/// A hasher that gives the same bits on every host, which no general one promises.
struct Mixer(u64);

impl Hasher for Mixer {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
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
