//! Integer and boolean operations on one component. The caller truncates the result.

use ir_core::AluOp;

use super::Number;

#[inline]
pub(super) fn arithmetic(op: AluOp, srcs: [Number; 4]) -> Option<u64> {
    use AluOp::*;
    let (width, [a, b, c, d]) = (srcs[0].scalar().bits(), srcs.map(Number::bits));
    let [sa, sb, sc, _] = srcs.map(Number::signed);
    let shift = (b < width.into()).then_some(b as u32);
    let divisor = (sb != 0 && !(sb == -1 && a == 1 << (width - 1))).then_some(sb);
    let field = |offset: u64, count: u64| {
        let fits = offset.checked_add(count)? <= width.into();
        fits.then(|| {
            (
                u64::MAX
                    .unbounded_shr(64 - count as u32)
                    .unbounded_shl(offset as u32),
                offset as u32,
            )
        })
    };
    let highest = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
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
        BitfieldInsert => {
            field(c, d).map(|(mask, offset)| a & !mask | b.unbounded_shl(offset) & mask)?
        }
        UBitfieldExtract => field(b, c).map(|(mask, offset)| (a & mask).unbounded_shr(offset))?,
        SBitfieldExtract => {
            let (mask, offset) = field(b, c)?;
            let top = (a & mask)
                .unbounded_shr(offset)
                .unbounded_shl(64 - c as u32);
            (top as i64).unbounded_shr(64 - c as u32) as u64
        }
        BitCount => a.count_ones().into(),
        FindLsb => highest(a & a.wrapping_neg()),
        FindUMsb => highest(a),
        FindSMsb => highest(if sa < 0 { !sa } else { sa } as u64),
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
