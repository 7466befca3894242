//! Scalar constants and numeric types, as words.
//!
//! A bare integer is a `u32` and a bare decimal an `f32`; others carry their type, as in `-1i32`.
//! `f32#7fc00001` gives the bits.

use crate::{Scalar, Type};

pub(super) fn print(scalar: Scalar, bits: u64) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::U32 => bits.to_string(),
        Scalar::U8 | Scalar::U16 | Scalar::U64 => format!("{bits}{scalar}"),
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => {
            format!("{}{scalar}", scalar.sign_extend(bits))
        }
        Scalar::F16 | Scalar::F32 | Scalar::F64 => print_float(scalar, bits),
    }
}

/// `{:?}` gives the shortest digits that read back as the same bits, and always a `.` or an exponent.
fn print_float(scalar: Scalar, bits: u64) -> String {
    let value = scalar.float_value(bits);
    if !value.is_finite() {
        format!("{scalar}#{bits:x}")
    } else if scalar == Scalar::F32 {
        format!("{:?}", value as f32)
    } else {
        format!("{value:?}{scalar}")
    }
}

/// The type and the bits of a constant.
pub(super) fn parse(word: &str) -> Option<(Scalar, u64)> {
    if let Ok(truth) = word.parse::<bool>() {
        return Some((Scalar::Bool, truth.into()));
    }
    if let Some((scalar, hex)) = word.split_once('#') {
        let scalar: Scalar = scalar.parse().ok()?;
        let bits = u64::from_str_radix(hex, 16).ok()?;
        return (bits <= scalar.mask()).then_some((scalar, bits));
    }
    for &scalar in Scalar::ALL {
        if let Some(digits) = word.strip_suffix(scalar.name()) {
            return Some((scalar, parse_digits(digits, scalar)?));
        }
    }
    let scalar = if word.bytes().all(|byte| byte.is_ascii_digit()) {
        Scalar::U32
    } else if word.parse::<i128>().is_ok() {
        // A bare negative integer is more likely a mistake than a float.
        return None;
    } else {
        Scalar::F32
    };
    Some((scalar, parse_digits(word, scalar)?))
}

/// The bits of a number, if `scalar` can hold it.
fn parse_digits(digits: &str, scalar: Scalar) -> Option<u64> {
    match scalar {
        Scalar::Bool => None,
        // By way of a double, it would be rounded twice.
        Scalar::F32 => Some(digits.parse::<f32>().ok()?.to_bits().into()),
        Scalar::F16 | Scalar::F64 => Some(scalar.float_bits(digits.parse().ok()?)),
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => {
            let value: i64 = digits.parse().ok()?;
            let bits = value as u64 & scalar.mask();
            (scalar.sign_extend(bits) == value).then_some(bits)
        }
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => {
            digits.parse().ok().filter(|&value| value <= scalar.mask())
        }
    }
}

/// Reads `f32`, `f32x3` or `f32x3x4`: rows, then columns.
pub(crate) fn parse_numeric_type(word: &str) -> Option<Type> {
    let mut parts = word.split('x');
    let scalar: Scalar = parts.next()?.parse().ok()?;
    let mut next_count = || match parts.next() {
        None => Some(1),
        Some(digits) => digits
            .parse()
            .ok()
            .filter(|count| (2..=Type::MAX_COMPONENTS).contains(count)),
    };
    let rows = next_count()?;
    let columns = next_count()?;
    let exists = parts.next().is_none() && (columns == 1 || scalar.is_float());
    exists.then(|| Type::matrix(scalar, rows, columns))
}
