//! The rest of GLSL's maths library, from `fexp2`, `flog2`, `fsin`, `fcos` and polynomials.
//!
//! Those four, with reciprocals and roots, are what a GPU's special-function unit offers.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use ir_core::AluOp::{self, *};
use ir_core::Value;

use super::{LegalBuilder, operands};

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

impl LegalBuilder<'_, '_> {
    pub(super) fn library(&mut self, op: AluOp, srcs: &[Value]) -> Option<Value> {
        let [x, y, _] = operands(srcs);
        Some(match op {
            FExp => self.exp2_of_multiple(x, LOG2_E),
            FLog => {
                let log = self.op(FLog2, &[x]);
                self.op_float(FMul, log, LN_2)
            }
            FPow => {
                let log = self.op(FLog2, &[x]);
                let scaled = self.op(FMul, &[log, y]);
                self.op(FExp2, &[scaled])
            }
            FTan => {
                let sine = self.op(FSin, &[x]);
                let cosine = self.op(FCos, &[x]);
                self.op(FDiv, &[sine, cosine])
            }
            FAsin => {
                let cosine = self.other_leg(x);
                self.op(FAtan2, &[x, cosine])
            }
            FAcos => {
                let sine = self.other_leg(x);
                self.op(FAtan2, &[sine, x])
            }
            FAtan => {
                let one = self.constant_like(x, 1.0);
                self.op(FAtan2, &[x, one])
            }
            FAtan2 => self.atan2(srcs[0], srcs[1]),
            FSinh | FCosh => {
                let combine = if op == FSinh { FSub } else { FAdd };
                let exponentials = self.exponentials(x);
                let twice = self.op(combine, &exponentials);
                self.op_float(FMul, twice, 0.5)
            }
            FTanh => self.tanh(x),
            FAsinh | FAcosh => {
                // ln(|x| + sqrt(x² ± 1)). A negative `x` would cancel against the root.
                let addend = if op == FAsinh { 1.0 } else { -1.0 };
                let magnitude = self.op(FAbs, &[x]);
                let square = self.op(FMul, &[x, x]);
                let radicand = self.op_float(FAdd, square, addend);
                let root = self.op(FSqrt, &[radicand]);
                let sum = self.op(FAdd, &[magnitude, root]);
                let log = self.op(FLog, &[sum]);
                self.copy_sign(log, x)
            }
            FAtanh => {
                // ln((1 + x) / (1 - x)) / 2
                let one = self.constant_like(x, 1.0);
                let numerator = self.op(FAdd, &[one, x]);
                let denominator = self.op(FSub, &[one, x]);
                let ratio = self.op(FDiv, &[numerator, denominator]);
                let log = self.op(FLog2, &[ratio]);
                self.op_float(FMul, log, LN_2 / 2.0)
            }
            _ => return None,
        })
    }

    fn exp2_of_multiple(&mut self, x: Value, factor: f64) -> Value {
        let scaled = self.op_float(FMul, x, factor);
        self.op(FExp2, &[scaled])
    }

    /// e to the powers `x` and `-x`.
    fn exponentials(&mut self, x: Value) -> [Value; 2] {
        [LOG2_E, -LOG2_E].map(|factor| self.exp2_of_multiple(x, factor))
    }

    /// `sqrt(1 - x²)`. The square is factored, which keeps its precision where `x` is near 1.
    fn other_leg(&mut self, x: Value) -> Value {
        let one = self.constant_like(x, 1.0);
        let difference = self.op(FSub, &[one, x]);
        let sum = self.op(FAdd, &[one, x]);
        let square = self.op(FMul, &[difference, sum]);
        self.op(FSqrt, &[square])
    }

    fn tanh(&mut self, x: Value) -> Value {
        let raised = self.op_float(FMax, x, -TANH_LIMIT);
        let clamped = self.op_float(FMin, raised, TANH_LIMIT);
        let exponentials = self.exponentials(clamped);
        let difference = self.op(FSub, &exponentials);
        let sum = self.op(FAdd, &exponentials);
        let quotient = self.op(FDiv, &[difference, sum]);
        // Clamping has turned a NaN into a number.
        let is_nan = self.op(IsNan, &[x]);
        self.select(is_nan, x, quotient)
    }

    /// Mirrors the point into the first octant, where the polynomial holds, and the angle back.
    fn atan2(&mut self, y: Value, x: Value) -> Value {
        let abs_x = self.op(FAbs, &[x]);
        let abs_y = self.op(FAbs, &[y]);
        let is_steep = self.op(FLt, &[abs_x, abs_y]);
        let smaller = self.select(is_steep, abs_x, abs_y);
        let larger = self.select(is_steep, abs_y, abs_x);
        let ratio = self.op(FDiv, &[smaller, larger]);
        // Two infinities have no quotient, but their angle is that of the diagonal.
        let is_diagonal = self.op(FEq, &[abs_x, abs_y]);
        let one = self.constant_like(x, 1.0);
        let ratio = self.select(is_diagonal, one, ratio);

        let square = self.op(FMul, &[ratio, ratio]);
        let [lower_terms @ .., mut series] = ARC_TANGENT.map(|term| self.constant_like(x, term));
        for term in lower_terms.into_iter().rev() {
            series = self.op(FFma, &[series, square, term]);
        }
        let angle = self.op(FMul, &[series, ratio]);

        let is_left = self.op_float(FLt, x, 0.0);
        let angle = self.subtract_from_if(is_steep, FRAC_PI_2, angle);
        let angle = self.subtract_from_if(is_left, PI, angle);
        self.copy_sign(angle, y)
    }

    /// `whole - angle` if `condition` holds, and otherwise `angle`.
    fn subtract_from_if(&mut self, condition: Value, whole: f64, angle: Value) -> Value {
        let whole = self.constant_like(angle, whole);
        let mirrored = self.op(FSub, &[whole, angle]);
        self.select(condition, mirrored, angle)
    }
}
