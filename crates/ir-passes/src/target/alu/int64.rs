//! 64-bit integers as pairs of 32-bit words.

use ir_core::AluOp::{self, *};
use ir_core::{Scalar, Type, Value};

use super::{Alu, operands};

const WORDS: Type = Type::vector(Scalar::U32, 2);
const WORD_SPAN: f64 = 4_294_967_296.0;

impl Alu<'_, '_> {
    /// The low and the high word.
    pub(super) fn split(&mut self, mut value: Value) -> [Value; 2] {
        while self.b.op(value) == ir_core::Op::Alu(Bitcast) {
            value = self.b.src(value, 0);
        }
        let words = self.b.bitcast(value, WORDS);
        [0, 1].map(|at| self.b.extract(words, at))
    }

    pub(super) fn join(&mut self, words: [Value; 2]) -> Value {
        let words = words.map(|word| self.bits(word));
        let words = self.b.vector(&words);
        self.b.bitcast(words, Type::U64)
    }

    pub(super) fn int64(&mut self, op: AluOp, ty: Type, srcs: &[Value]) -> Option<Value> {
        let [a, b, c] = operands(srcs);
        let words = match op {
            Select => {
                let (b, c) = (self.split(b), self.split(c));
                [0, 1].map(|at| self.select(a, b[at], c[at]))
            }
            IAnd | IOr | IXor | IAdd | ISub | IMul => {
                let (a, b) = (self.split(a), self.split(b));
                self.arithmetic(op, a, b)
            }
            IShl | UShr | SShr => self.shift(op, a, b),
            BitReverse => {
                let [low, high] = self.split(a);
                [high, low].map(|word| self.op(BitReverse, &[word]))
            }
            U2U | S2S if self.ty(a).bits() == 64 => {
                let [low, _] = self.split(a);
                return Some(match ty.bits() {
                    64 => a,
                    32 => low,
                    _ => self.to(U2U, ty, &[low]),
                });
            }
            U2U | S2S => {
                let low = if self.ty(a).bits() == 32 {
                    a
                } else {
                    self.to(op, Type::U32, &[a])
                };
                [
                    low,
                    if op == S2S {
                        self.int(SShr, low, 31)
                    } else {
                        self.b.imm_u32(0)
                    },
                ]
            }
            IEq | INe | ULt | SLt => return Some(self.compare(op, a, b)),
            BitCount | FindUMsb if ty.bits() == 32 => {
                let [low, high] = self.split(a).map(|word| self.op(op, &[word]));
                if op == BitCount {
                    return Some(self.op(IAdd, &[low, high]));
                }
                // A word with no bit gives -1, which this leaves as it is.
                let high = self.int(IOr, high, 32);
                return Some(self.op(SMax, &[low, high]));
            }
            F2U | F2S => return Some(self.exactly(|m| m.float_to_int64(op, a))),
            U2F | S2F => return Some(self.exactly(|m| m.int64_to_float(op, ty, a))),
            _ => return None,
        };
        Some(self.join(words))
    }

    fn arithmetic(&mut self, op: AluOp, a: [Value; 2], b: [Value; 2]) -> [Value; 2] {
        let low = self.op(op, &[a[0], b[0]]);
        if op == IMul {
            let cross = [self.op(IMul, &[a[0], b[1]]), self.op(IMul, &[a[1], b[0]])];
            let parts = [self.op(IAdd, &cross), self.op(UMulHigh, &[a[0], b[0]])];
            return [low, self.op(IAdd, &parts)];
        }
        let high = self.op(op, &[a[1], b[1]]);
        let wrapped = match op {
            IAdd => self.op(ULt, &[low, a[0]]),
            ISub => self.op(ULt, &[a[0], b[0]]),
            _ => return [low, high],
        };
        let carried = self.int(op, high, 1);
        [low, self.select(wrapped, carried, high)]
    }

    fn compare(&mut self, op: AluOp, a: Value, b: Value) -> Value {
        let (a, b) = (self.split(a), self.split(b));
        let low = self.op(if op == SLt { ULt } else { op }, &[a[0], b[0]]);
        let high = self.op(op, &[a[1], b[1]]);
        let low = match op {
            IEq => return self.op(And, &[low, high]),
            INe => low,
            _ => {
                let tied = self.op(IEq, &[a[1], b[1]]);
                self.op(And, &[tied, low])
            }
        };
        self.op(Or, &[low, high])
    }

    /// Bits leave the word `from` and enter the word `into`.
    fn shift(&mut self, op: AluOp, a: Value, count: Value) -> [Value; 2] {
        let [low, high] = self.split(a);
        let (from, into, along, back) = if op == IShl {
            (low, high, IShl, UShr)
        } else {
            (high, low, UShr, IShl)
        };
        let (small, within) = (self.int(ULt, count, 32), self.int(IAnd, count, 31));
        // Two steps, since a count of 0 would need a shift by 32.
        let (once, rest) = (self.int(back, from, 1), self.int(IXor, within, 31));
        let parts = [
            self.op(along, &[into, within]),
            self.op(back, &[once, rest]),
        ];
        let (merged, moved) = (self.op(IOr, &parts), self.op(op, &[from, within]));
        let fill = if op == SShr {
            self.int(SShr, high, 31)
        } else {
            self.b.imm_u32(0)
        };
        let (from, into) = (
            self.select(small, moved, fill),
            self.select(small, merged, moved),
        );
        if op == IShl {
            [from, into]
        } else {
            [into, from]
        }
    }

    fn float_to_int64(&mut self, op: AluOp, a: Value) -> Value {
        let a = if self.ty(a) == Type::F16 {
            self.to(F2F, Type::F32, &[a])
        } else {
            a
        };
        let size = self.op(FAbs, &[a]);
        let high = self.float(FMul, size, 1.0 / WORD_SPAN);
        let high = self.op(FTrunc, &[high]);
        let taken = self.float(FMul, high, -WORD_SPAN);
        let low = self.op(FAdd, &[size, taken]);
        let words = [low, high].map(|word| self.to(F2U, Type::U32, &[word]));
        let size = self.join(words);
        if op == F2U {
            return size;
        }
        let (negative, negated) = (self.float(FLt, a, 0.0), self.op(INeg, &[size]));
        self.select(negative, negated, size)
    }

    fn int64_to_float(&mut self, op: AluOp, ty: Type, a: Value) -> Value {
        if ty == Type::F64 {
            let [low, high] = self.split(a);
            let (low, high) = (self.to(U2F, ty, &[low]), self.to(op, ty, &[high]));
            let high = self.float(FMul, high, WORD_SPAN);
            return self.op(FAdd, &[high, low]);
        }
        if op == S2F {
            let size = self.op(IAbs, &[a]);
            let size = self.to(U2F, ty, &[size]);
            let (negative, negated) = (self.int(SLt, a, 0), self.op(FNeg, &[size]));
            return self.select(negative, negated, size);
        }
        // Keeps the top 32 bits, and marks in the lowest whether any were lost, to round once.
        let [_, high] = self.split(a);
        let highest = self.op(FindUMsb, &[high]);
        let dropped = self.int(IAdd, highest, 1);
        let top = self.op(UShr, &[a, dropped]);
        let back = self.op(IShl, &[top, dropped]);
        let (inexact, [kept, _]) = (self.op(INe, &[back, a]), self.split(top));
        let marked = self.int(IOr, kept, 1);
        let kept = self.select(inexact, marked, kept);
        let rounded = self.to(U2F, Type::F32, &[kept]);
        let single = self.op(FLdexp, &[rounded, dropped]);
        self.to(F2F, ty, &[single])
    }
}
