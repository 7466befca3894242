//! Reads a scalar as people type it: in the spelling of GLSL, HLSL, C, CMake or Python.
//!
//! The type is known beforehand, so a suffix such as the `u` of `3u` decides nothing. A value that
//! the type cannot hold is an error, and so is a spelling that those languages read in two ways.

use ir_core::Scalar;

const TRUE_WORDS: [&str; 4] = ["true", "on", "yes", "1"];
const FALSE_WORDS: [&str; 4] = ["false", "off", "no", "0"];
/// The first match is taken, so `ul` has to come before `l`.
const INTEGER_SUFFIXES: [&str; 7] = ["ull", "ul", "us", "ll", "u", "l", "s"];
const FLOAT_SUFFIXES: [&str; 5] = ["lf", "hf", "f", "h", "l"];
const NON_FINITE_WORDS: [&str; 3] = ["inf", "infinity", "nan"];
/// A double holds every integer below this.
const EXACT_INTEGER_BOUND: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
/// The power of two above the largest half.
const HALF_BOUND: f64 = 65536.0;

/// Whose rules apply where they differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `010` is refused, since it is 8 in GLSL and 10 in CMake. Floats round to the nearest.
    Common,
    /// As `spirv-opt` reads: `010` is 8, and halves and hexadecimal floats round toward zero.
    SpirvOpt,
}

/// Why a text is not a value of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralError {
    /// It is not a truth value.
    NotBool,
    /// It is not a whole number.
    NotInteger,
    /// It is not a float.
    NotFloat,
    /// It starts with a zero, and could be octal or decimal.
    LeadingZero,
    /// It is beyond the type's range.
    OutOfRange,
    /// It is not zero, and would round to zero.
    TooSmall,
}

impl std::fmt::Display for LiteralError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NotBool => "write true or false",
            Self::NotInteger => "write a whole number, such as 12 or 0x1f",
            Self::NotFloat => "write a number such as 0.5, 1e-3 or 0x1.8p3",
            Self::LeadingZero => "leave out the leading zero, or write 0o for octal",
            Self::OutOfRange => "it is out of range",
            Self::TooSmall => "it would round to zero",
        })
    }
}

/// The bits of `text` as a value of type `scalar`.
pub fn parse_literal(text: &str, scalar: Scalar, dialect: Dialect) -> Result<u64, LiteralError> {
    let text = text.trim().to_ascii_lowercase().replace('_', "");
    if scalar == Scalar::Bool {
        parse_bool(&text).map(u64::from)
    } else if scalar.is_float() {
        parse_float(&text, scalar, dialect)
    } else {
        parse_integer(&text, scalar, dialect)
    }
}

fn parse_bool(text: &str) -> Result<bool, LiteralError> {
    if TRUE_WORDS.contains(&text) {
        Ok(true)
    } else if FALSE_WORDS.contains(&text) {
        Ok(false)
    } else {
        Err(LiteralError::NotBool)
    }
}

fn without_suffix<'t>(text: &'t str, suffixes: &[&str]) -> &'t str {
    suffixes
        .iter()
        .find_map(|suffix| text.strip_suffix(suffix))
        .unwrap_or(text)
}

fn without_sign(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn parse_integer(text: &str, scalar: Scalar, dialect: Dialect) -> Result<u64, LiteralError> {
    let is_negative = text.starts_with('-');
    let number = without_suffix(without_sign(text), &INTEGER_SUFFIXES);
    let is_digits = number.bytes().all(|byte| byte.is_ascii_digit());
    let (magnitude, is_bit_pattern) = match number.split_at_checked(2) {
        Some(("0x", digits)) => (parse_digits(digits, 16)?, true),
        Some(("0b", digits)) => (parse_digits(digits, 2)?, true),
        Some(("0o", digits)) => (parse_digits(digits, 8)?, false),
        _ if is_digits && number.starts_with('0') => (parse_padded(number, dialect)?, false),
        _ if is_digits => (parse_digits(number, 10)?, false),
        _ => (parse_whole_float(number)?, false),
    };

    let value = if is_negative {
        -i128::from(magnitude)
    } else {
        i128::from(magnitude)
    };
    let bits = value as u64 & scalar.mask();
    // As in GLSL, `0xffffffff` is a way to write the signed -1.
    let is_signed = scalar.is_signed() && (is_negative || !is_bit_pattern);
    let held = if is_signed {
        i128::from(scalar.sign_extend(bits))
    } else {
        i128::from(bits)
    };
    if held == value {
        Ok(bits)
    } else {
        Err(LiteralError::OutOfRange)
    }
}

fn parse_digits(digits: &str, radix: u32) -> Result<u64, LiteralError> {
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(LiteralError::NotInteger);
    }
    u64::from_str_radix(digits, radix).map_err(|_| LiteralError::OutOfRange)
}

/// Reads digits that start with a zero.
fn parse_padded(digits: &str, dialect: Dialect) -> Result<u64, LiteralError> {
    let decimal = parse_digits(digits, 10);
    match (dialect, parse_digits(digits, 8)) {
        (Dialect::SpirvOpt, Err(LiteralError::NotInteger)) => Err(LiteralError::LeadingZero),
        (Dialect::SpirvOpt, octal) => octal,
        (Dialect::Common, Ok(octal)) if decimal != Ok(octal) => Err(LiteralError::LeadingZero),
        (Dialect::Common, _) => decimal,
    }
}

/// Reads `4.0` or `1e6`, as a script that computes in floats prints them.
fn parse_whole_float(number: &str) -> Result<u64, LiteralError> {
    let bits = parse_float(number, Scalar::F64, Dialect::Common);
    let value = f64::from_bits(bits.map_err(|_| LiteralError::NotInteger)?);
    let has_sign = without_sign(number) != number;
    if has_sign || value.fract() != 0.0 || value >= EXACT_INTEGER_BOUND {
        return Err(LiteralError::NotInteger);
    }
    Ok(value as u64)
}

fn parse_float(text: &str, scalar: Scalar, dialect: Dialect) -> Result<u64, LiteralError> {
    if NON_FINITE_WORDS.contains(&without_sign(text)) {
        return Ok(scalar.float_bits(text.parse().map_err(|_| LiteralError::NotFloat)?));
    }
    let number = without_suffix(text, &FLOAT_SUFFIXES);
    if !without_sign(number).starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return Err(LiteralError::NotFloat);
    }

    let is_hexadecimal = without_sign(number).starts_with("0x");
    let value = if is_hexadecimal {
        // This needs an exponent, so `0x3f800000` is not guessed to be either a number or bits.
        hexf_parse::parse_hexf64(number, false).ok()
    } else if scalar == Scalar::F32 {
        // Going through a double would round twice.
        number.parse::<f32>().ok().map(f64::from)
    } else {
        number.parse::<f64>().ok()
    };
    let value = value.ok_or(LiteralError::NotFloat)?;

    let mut bits = scalar.float_bits(value);
    let truncates = dialect == Dialect::SpirvOpt
        && match scalar {
            Scalar::F16 => value.abs() < HALF_BOUND,
            _ => is_hexadecimal && scalar.float_value(bits).is_finite(),
        };
    if truncates && scalar.float_value(bits).abs() > value.abs() {
        // Taking one from a float's bits moves it one step toward zero.
        bits -= 1;
    }

    let held = scalar.float_value(bits);
    let exponent_mark = if is_hexadecimal { 'p' } else { 'e' };
    let mut mantissa = number.chars().take_while(|&letter| letter != exponent_mark);
    let is_nonzero = mantissa.any(|digit| digit.is_ascii_hexdigit() && digit != '0');
    if !held.is_finite() {
        Err(LiteralError::OutOfRange)
    } else if held == 0.0 && is_nonzero {
        Err(LiteralError::TooSmall)
    } else {
        Ok(bits)
    }
}

#[cfg(test)]
mod tests {
    use LiteralError::*;
    use Scalar::*;

    use super::*;

    #[track_caller]
    fn check(dialect: Dialect, scalar: Scalar, texts: &str, expected: Result<u64, LiteralError>) {
        for text in texts.split(' ') {
            assert_eq!(
                parse_literal(text, scalar, dialect),
                expected,
                "`{text}` as {scalar}"
            );
        }
    }

    #[test]
    fn each_spelling_gives_the_same_value() {
        for (scalar, texts, bits) in [
            (Bool, "true TRUE True ON yes 1", 1),
            (Bool, "false FALSE False Off NO 0", 0),
            (
                U32,
                "16 +16 16u 16U 0x10 0X10u 0b1_0000 0o20 16.0 1.6e1 16ul",
                16,
            ),
            (U32, "7 007", 7),
            (U32, "0 -0 00 0u", 0),
            (U32, "0x1f 0X1F", 31),
            (I32, "-1 0xffffffff -0x1 -1.0", 0xffff_ffff),
            (I8, "-128 -0x80 0x80", 0x80),
            (
                U64,
                "18446744073709551615 18_446_744_073_709_551_615UL",
                u64::MAX,
            ),
            (
                F32,
                "1 1.0 1.0f 1.F 1f +1e0 .1e1 0x1p0 0X1P0f 01",
                0x3f80_0000,
            ),
            (F32, "-0.0 -0f -0e5", 0x8000_0000),
            (F32, "inf INF Infinity", 0x7f80_0000),
            (F32, "3.4028235e38", 0x7f7f_ffff),
            (F32, "1e-45", 1),
            // Just above halfway between two floats, by less than a double can tell.
            (F32, "1.00000005960464477539062500001", 0x3f80_0001),
            (F16, "0.3 0.3hf 0.3h", 0x34cd),
            (F64, "0.1 0.1lf 0.1L", 0.1_f64.to_bits()),
        ] {
            check(Dialect::Common, scalar, texts, Ok(bits));
        }
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        for (scalar, texts, error) in [
            (Bool, "2 0.5 maybe ", NotBool),
            (
                U32,
                "1.5 1,000 true 0x --1 +-1 0x+1 u nan inf 1e-400 ",
                NotInteger,
            ),
            (
                U32,
                "-1 -3u 4294967296 0x100000000 1e10 99999999999999999999",
                OutOfRange,
            ),
            (I32, "2147483648 -2147483649 -0x80000001", OutOfRange),
            (U32, "010 0017u", LeadingZero),
            (F32, "0,5 0x3f800000 0x1f f inff --1 true ", NotFloat),
            (F32, "1e39 -1e39 0x1p128", OutOfRange),
            (F32, "1e-46 0x1p-200", TooSmall),
            (F16, "65520 1e5", OutOfRange),
            (F16, "1e-9", TooSmall),
            (F64, "1e400", OutOfRange),
            (F64, "1e-400", TooSmall),
        ] {
            check(Dialect::Common, scalar, texts, Err(error));
        }
    }

    #[test]
    fn the_dialect_of_spirv_opt_gives_what_spirv_opt_does() {
        for (scalar, text, expected) in [
            (U32, "010", Ok(8)),
            (I32, "-010", Ok(0xffff_fff8)),
            (U32, "08", Err(LeadingZero)),
            (F32, "010", Ok(10_f32.to_bits().into())),
            (F32, "0x1.0000018p0", Ok(1_f32.to_bits().into())),
            (F16, "0.3", Ok(0x34cc)),
            (F16, "65530", Ok(0x7bff)),
            (F16, "65536", Err(OutOfRange)),
        ] {
            check(Dialect::SpirvOpt, scalar, text, expected);
        }
    }
}
