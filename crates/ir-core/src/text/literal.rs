//! Scalar constants and numeric types, as words.
//!
//! A bare integer is a `u32` and a bare decimal an `f32`; others carry their type, as in `-1i32`.
//! `f32#7fc00001` gives the bits.

use crate::{Scalar, Type};

pub(super) fn print(scalar: Scalar, bits: u64) -> String {
    let value = scalar.float_value(bits);
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::U32 => bits.to_string(),
        _ if scalar.is_signed() => format!("{}{scalar}", scalar.sign_extend(bits)),
        _ if scalar.is_int() => format!("{bits}{scalar}"),
        _ if !value.is_finite() => format!("{scalar}#{bits:x}"),
        Scalar::F32 => format!("{:?}", value as f32),
        _ => format!("{value:?}{scalar}"),
    }
}

pub(super) fn parse(word: &str) -> Option<(Scalar, u64)> {
    if let Ok(truth) = word.parse::<bool>() {
        return Some((Scalar::Bool, truth.into()));
    }
    if let Some((scalar, hex)) = word.split_once('#') {
        let (scalar, bits): (Scalar, _) =
            (scalar.parse().ok()?, u64::from_str_radix(hex, 16).ok()?);
        return (bits <= scalar.mask()).then_some((scalar, bits));
    }
    let suffixed = Scalar::ALL
        .iter()
        .find_map(|&scalar| Some((word.strip_suffix(scalar.name())?, scalar)));
    let bare = if word.bytes().all(|byte| byte.is_ascii_digit()) {
        Scalar::U32
    } else {
        Scalar::F32
    };
    let (digits, scalar) = suffixed.unwrap_or((word, bare));
    let bits = match scalar {
        Scalar::Bool => return None,
        // A bare negative integer is more likely a mistake than a float.
        Scalar::F32 if suffixed.is_none() && digits.parse::<i128>().is_ok() => return None,
        Scalar::F32 => digits.parse::<f32>().ok()?.to_bits().into(),
        _ if scalar.is_float() => scalar.float_bits(digits.parse().ok()?),
        _ if scalar.is_signed() => {
            let value: i64 = digits.parse().ok()?;
            (scalar.sign_extend(value as u64) == value).then_some(value as u64 & scalar.mask())?
        }
        _ => digits
            .parse()
            .ok()
            .filter(|&value| value <= scalar.mask())?,
    };
    Some((scalar, bits))
}

/// Reads `f32`, `f32x3` or `f32x3x4`: rows, then columns.
pub(crate) fn parse_numeric_type(word: &str) -> Option<Type> {
    let mut parts = word.split('x');
    let scalar: Scalar = parts.next()?.parse().ok()?;
    let mut count = || {
        parts
            .next()
            .map_or(Some(1), |n| n.parse().ok().filter(|n| (2..=4).contains(n)))
    };
    let (rows, columns) = (count()?, count()?);
    (parts.next().is_none() && (columns == 1 || scalar.is_float()))
        .then(|| Type::matrix(scalar, rows, columns))
}
