//! Integer and boolean operations on one component. The caller truncates the result.

use ir_core::AluOp;

use super::Number;

/// The result of `op`, or `None` where it is undefined.
#[inline]
pub(super) fn arithmetic(op: AluOp, srcs: [Number; 4]) -> Option<u64> {
    use AluOp::*;
    let width = srcs[0].scalar().bits();
    // Each source, read as unsigned and as signed.
    let [a, b, c, d] = srcs.map(Number::bits);
    let [sa, sb, sc, _] = srcs.map(Number::signed);
    // A shift by the whole width or more is undefined.
    let shift = (b < width.into()).then_some(b as u32);
    // So is a signed division by zero, or of the most negative number by -1.
    let overflows = sb == -1 && a == 1 << (width - 1);
    let divisor = (sb != 0 && !overflows).then_some(sb);
    Some(match op {
        Bitcast | U2U => a,
        S2S => sa as u64,
        INeg => a.wrapping_neg(),
        IAbs => sa.unsigned_abs(),
        ISign => sa.signum() as u64,
        IAdd => a.wrapping_add(b),
        ISub => a.wrapping_sub(b),
        IMul => a.wrapping_mul(b),
        UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        SMulHigh => ((i128::from(sa) * i128::from(sb)) >> width) as u64,
        UDiv => a.checked_div(b)?,
        UMod => a.checked_rem(b)?,
        SDiv => (sa / divisor?) as u64,
        SRem => (sa % divisor?) as u64,
        // The remainder that has the sign of the divisor.
        SMod => match sa % divisor? {
            rest if rest != 0 && (rest < 0) != (sb < 0) => (rest + sb) as u64,
            rest => rest as u64,
        },
        UMin => a.min(b),
        UMax => a.max(b),
        UClamp => (b <= c).then(|| a.clamp(b, c))?,
        SMin => sa.min(sb) as u64,
        SMax => sa.max(sb) as u64,
        SClamp => (sb <= sc).then(|| sa.clamp(sb, sc))? as u64,
        INot | Not => !a,
        IAnd | And => a & b,
        IOr | Or => a | b,
        IXor | BNe => a ^ b,
        BitReverse => a.reverse_bits() >> (64 - width),
        IShl => a << shift?,
        UShr => a >> shift?,
        SShr => (sa >> shift?) as u64,
        BitfieldInsert => Bitfield::new(c, d, width)?.insert(a, b),
        UBitfieldExtract => Bitfield::new(b, c, width)?.extract(a),
        SBitfieldExtract => Bitfield::new(b, c, width)?.extract_signed(a) as u64,
        BitCount => a.count_ones().into(),
        // `a & -a` keeps only the lowest set bit.
        FindLsb => highest_set_bit(a & a.wrapping_neg()),
        FindUMsb => highest_set_bit(a),
        // The highest bit that differs from the sign.
        FindSMsb if sa < 0 => highest_set_bit(!sa as u64),
        FindSMsb => highest_set_bit(sa as u64),
        IEq | BEq => (a == b).into(),
        INe => (a != b).into(),
        ULt => (a < b).into(),
        ULe => (a <= b).into(),
        UGt => (a > b).into(),
        UGe => (a >= b).into(),
        SLt => (sa < sb).into(),
        SLe => (sa <= sb).into(),
        SGt => (sa > sb).into(),
        SGe => (sa >= sb).into(),
        _ => return None,
    })
}

/// The position of the highest set bit, or -1 if there is none.
fn highest_set_bit(bits: u64) -> u64 {
    bits.checked_ilog2().map_or(u64::MAX, u64::from)
}

/// A run of bits. It may be empty or 64 long, which is why the shifts here are unbounded.
#[derive(Clone, Copy)]
struct Bitfield {
    offset: u32,
    count: u32,
}

impl Bitfield {
    /// The field, unless it reaches past an integer of `width` bits, which is undefined.
    fn new(offset: u64, count: u64, width: u32) -> Option<Self> {
        let fits = offset.checked_add(count)? <= width.into();
        fits.then_some(Self {
            offset: offset as u32,
            count: count as u32,
        })
    }

    fn mask(self) -> u64 {
        let ones = u64::MAX.unbounded_shr(u64::BITS - self.count);
        ones.unbounded_shl(self.offset)
    }

    fn insert(self, base: u64, field: u64) -> u64 {
        (base & !self.mask()) | (field.unbounded_shl(self.offset) & self.mask())
    }

    fn extract(self, base: u64) -> u64 {
        (base & self.mask()).unbounded_shr(self.offset)
    }

    fn extract_signed(self, base: u64) -> i64 {
        let spare_bits = u64::BITS - self.count;
        let at_top = self.extract(base).unbounded_shl(spare_bits) as i64;
        at_top.unbounded_shr(spare_bits)
    }
}
