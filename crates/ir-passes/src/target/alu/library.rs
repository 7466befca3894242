//! The library functions that no GPU has, from `fexp2`, `flog2`, `fsin`, `fcos` and polynomials.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use ir_core::AluOp::{self, *};
use ir_core::Value;

use super::{Alu, operands};

/// `atan(x) / x` in powers of x², for x up to 1 (Abramowitz and Stegun, 4.4.49).
const ARC_TANGENT: [f64; 9] = [
    1.0,
    -0.333_331_452_8,
    0.199_935_508_5,
    -0.142_088_994_4,
    0.106_562_639_3,
    -0.075_289_640_0,
    0.042_909_613_8,
    -0.016_165_736_7,
    0.002_866_225_7,
];

/// Beyond this, `tanh` is 1 to single precision, and its exponentials would soon overflow.
const TANH_LIMIT: f64 = 10.0;

impl Alu<'_, '_> {
    pub(super) fn library(&mut self, op: AluOp, srcs: &[Value]) -> Option<Value> {
        let [a, b, _] = operands(srcs);
        Some(match op {
            FExp => {
                let scaled = self.float(FMul, a, LOG2_E);
                self.op(FExp2, &[scaled])
            }
            FLog => {
                let log = self.op(FLog2, &[a]);
                self.float(FMul, log, LN_2)
            }
            FPow => {
                let log = self.op(FLog2, &[a]);
                let scaled = self.op(FMul, &[log, b]);
                self.op(FExp2, &[scaled])
            }
            FTan => {
                let sides = [self.op(FSin, &[a]), self.op(FCos, &[a])];
                self.op(FDiv, &sides)
            }
            FAsin | FAcos => {
                let one = self.like(a, 1.0);
                let factors = [self.op(FSub, &[one, a]), self.op(FAdd, &[one, a])];
                let square = self.op(FMul, &factors);
                let other = self.op(FSqrt, &[square]);
                self.op(FAtan2, &if op == FAsin { [a, other] } else { [other, a] })
            }
            FAtan => {
                let one = self.like(a, 1.0);
                self.op(FAtan2, &[a, one])
            }
            FAtan2 => self.atan2(a, b),
            FSinh | FCosh => {
                let both = self.exponentials(a);
                let twice = self.op(if op == FSinh { FSub } else { FAdd }, &both);
                self.float(FMul, twice, 0.5)
            }
            FTanh => {
                let raised = self.float(FMax, a, -TANH_LIMIT);
                let clamped = self.float(FMin, raised, TANH_LIMIT);
                let both = self.exponentials(clamped);
                let sides = [self.op(FSub, &both), self.op(FAdd, &both)];
                let quotient = self.op(FDiv, &sides);
                let is_nan = self.op(IsNan, &[a]);
                self.select(is_nan, a, quotient)
            }
            FAsinh | FAcosh => {
                let (size, square) = (self.op(FAbs, &[a]), self.op(FMul, &[a, a]));
                let moved = self.float(FAdd, square, if op == FAsinh { 1.0 } else { -1.0 });
                let root = self.op(FSqrt, &[moved]);
                let sum = self.op(FAdd, &[size, root]);
                let log = self.op(FLog, &[sum]);
                self.copy_sign(log, a)
            }
            FAtanh => {
                let one = self.like(a, 1.0);
                let sides = [self.op(FAdd, &[one, a]), self.op(FSub, &[one, a])];
                let ratio = self.op(FDiv, &sides);
                let log = self.op(FLog2, &[ratio]);
                self.float(FMul, log, LN_2 / 2.0)
            }
            _ => return None,
        })
    }

    /// e to the powers `a` and `-a`.
    fn exponentials(&mut self, a: Value) -> [Value; 2] {
        [LOG2_E, -LOG2_E].map(|factor| {
            let scaled = self.float(FMul, a, factor);
            self.op(FExp2, &[scaled])
        })
    }

    /// Works in the first octant, and mirrors the angle back.
    fn atan2(&mut self, y: Value, x: Value) -> Value {
        let (across, up) = (self.op(FAbs, &[x]), self.op(FAbs, &[y]));
        let steep = self.op(FLt, &[across, up]);
        let sides = [
            self.select(steep, across, up),
            self.select(steep, up, across),
        ];
        let ratio = self.op(FDiv, &sides);
        // Two infinities have no quotient.
        let (diagonal, one) = (self.op(FEq, &[across, up]), self.like(x, 1.0));
        let ratio = self.select(diagonal, one, ratio);
        let square = self.op(FMul, &[ratio, ratio]);
        let terms = ARC_TANGENT.map(|term| self.like(x, term));
        let series = terms[..8]
            .iter()
            .rfold(terms[8], |sum, &t| self.op(FFma, &[sum, square, t]));
        let mut angle = self.op(FMul, &[series, ratio]);
        for (mirrored, axis) in [(steep, FRAC_PI_2), (self.float(FLt, x, 0.0), PI)] {
            let axis = self.like(x, axis);
            let other = self.op(FSub, &[axis, angle]);
            angle = self.select(mirrored, other, angle);
        }
        self.copy_sign(angle, y)
    }
}
