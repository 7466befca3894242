//! Gives specialisation constants their values.
//!
//! To *bake* a constant is to replace it with a plain one, and to fold the constant expressions
//! that depend on it. To specialise one shader many times, read it once and clone it for each set
//! of values.

use std::fmt;
use std::str::FromStr;

use ir_builder::{PassError, Progress, fold};
use ir_core::{Attr, Op, Scalar, Shader, Spec, Values};

use super::literal::{Dialect, parse_literal};

/// Which specialisation constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpecKey {
    /// The one with this id.
    Id(u32),
    /// The one with this name.
    Name(String),
}

/// A number is an id, and anything else a name.
impl From<&str> for SpecKey {
    fn from(text: &str) -> Self {
        text.parse()
            .map_or_else(|_| Self::Name(text.to_owned()), Self::Id)
    }
}

impl fmt::Display for SpecKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => write!(f, "{id}"),
            Self::Name(name) => write!(f, "{name:?}"),
        }
    }
}

/// A value for a specialisation constant. It parses from `ID=VALUE` or `NAME=VALUE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpecValue {
    key: SpecKey,
    given: Given,
    dialect: Dialect,
}

/// A value whose type is not known yet.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Given {
    Text(String),
    /// In this machine's byte order.
    Bytes(Vec<u8>),
}

impl SpecValue {
    /// `value` is read as the constant's own type: `true`, `ON`, `-3`, `3u`, `0x1f` or `0.5f`.
    pub fn new(key: SpecKey, value: impl ToString) -> Self {
        Self {
            key,
            given: Given::Text(value.to_string()),
            dialect: Dialect::Common,
        }
    }

    /// A value as `VkSpecializationInfo` holds it: as many bytes as the constant's type has. A
    /// boolean may have those of any integer.
    pub fn from_bytes(key: SpecKey, bytes: &[u8]) -> Self {
        Self {
            key,
            given: Given::Bytes(bytes.to_vec()),
            dialect: Dialect::Common,
        }
    }

    /// The value as a `scalar`, or why that cannot hold it.
    fn bits(&self, scalar: Scalar) -> Result<u64, String> {
        let bytes = match &self.given {
            Given::Bytes(bytes) => &bytes[..],
            Given::Text(text) => {
                return parse_literal(text, scalar, self.dialect)
                    .map_err(|why| format!("`{text}`: {why}"));
            }
        };
        match (integer_of(bytes), scalar) {
            (Some(bits), Scalar::Bool) => Ok((bits != 0).into()),
            (Some(bits), _) if 8 * bytes.len() == scalar.bits() as usize => Ok(bits),
            _ => Err(format!("a value of {} bytes", bytes.len())),
        }
    }

    /// The same text, to be read by the rules of `dialect` instead of [`Dialect::Common`].
    #[must_use]
    pub fn in_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Which constant it is for.
    pub fn key(&self) -> &SpecKey {
        &self.key
    }

    /// Whether `shader` has that constant. In a pipeline, only some stages may.
    pub fn applies_to(&self, shader: &Shader) -> bool {
        self.targets(shader).next().is_some()
    }

    /// The constants that this value is for. Several may share an id, and a name stands for its id.
    fn targets(&self, shader: &Shader) -> impl Iterator<Item = Spec> {
        let id = |spec: Spec| shader[spec].attrs.get(Attr::SpecId);
        let wanted = match &self.key {
            &SpecKey::Id(id) => Some(id),
            SpecKey::Name(name) => shader
                .specs()
                .find(|&spec| shader.name(shader[spec].name) == name)
                .and_then(id),
        };
        shader
            .specs()
            .filter(move |&spec| wanted.is_some() && id(spec) == wanted)
    }
}

/// The unsigned integer that has these bytes, if one has as many.
fn integer_of(bytes: &[u8]) -> Option<u64> {
    Some(match *bytes {
        [byte] => byte.into(),
        [a, b] => u16::from_ne_bytes([a, b]).into(),
        [a, b, c, d] => u32::from_ne_bytes([a, b, c, d]).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    })
}

impl FromStr for SpecValue {
    type Err = PassError;

    fn from_str(text: &str) -> Result<Self, PassError> {
        let usage = || PassError::Usage(format!("expected ID=VALUE or NAME=VALUE, not `{text}`"));
        text.rsplit_once('=')
            .map(|(key, value)| Self::new(key.trim().into(), value))
            .ok_or_else(usage)
    }
}

/// A constant, and the value that it is to get.
struct Assignment {
    spec: Spec,
    bits: u64,
}

/// Lists the constants that have an id, for a message.
fn describe_constants(shader: &Shader) -> String {
    let mut descriptions = Vec::new();
    for spec in shader.specs() {
        if let Some(id) = shader[spec].attrs.get(Attr::SpecId) {
            let name = shader.name(shader[spec].name);
            descriptions.push(format!("{id} {name:?}"));
        }
    }
    if descriptions.is_empty() {
        "none".to_owned()
    } else {
        descriptions.join(", ")
    }
}

/// Finds each constant that `values` name, and reads its value as its own type.
fn resolve(shader: &Shader, values: &[SpecValue]) -> Result<Vec<Assignment>, PassError> {
    let mut resolved = Vec::new();
    for value in values {
        let key = &value.key;
        if !value.applies_to(shader) {
            let known = describe_constants(shader);
            return Err(PassError::Usage(format!(
                "there is no specialisation constant {key}; the shader has {known}"
            )));
        }
        for spec in value.targets(shader) {
            let scalar = scalar_of(shader, spec);
            let bits = value.bits(scalar).map_err(|what| {
                PassError::Usage(format!(
                    "specialisation constant {key} has type {scalar}, which cannot hold {what}"
                ))
            })?;
            resolved.push(Assignment { spec, bits });
        }
    }
    Ok(resolved)
}

fn scalar_of(shader: &Shader, spec: Spec) -> Scalar {
    shader
        .ty(shader[spec].value())
        .scalar()
        .expect("a specialisation constant is a scalar")
}

/// Bakes the constants that `values` name, and leaves the rest symbolic. Every handle changes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn specialize(shader: &mut Shader, values: &[SpecValue]) -> Result<Progress, PassError> {
    let resolved = resolve(shader, values)?;
    bake(shader, resolved)
}

/// Bakes every specialisation constant at its default. Every handle changes.
#[tracing::instrument(level = "debug", skip_all)]
pub fn freeze_spec_constants(shader: &mut Shader) -> Result<Progress, PassError> {
    let defaults = shader
        .specs()
        .map(|spec| Assignment {
            spec,
            bits: shader[spec].default,
        })
        .collect();
    bake(shader, defaults)
}

/// Changes the defaults of the constants that `values` name, which stay symbolic.
pub fn set_spec_defaults(shader: &mut Shader, values: &[SpecValue]) -> Result<Progress, PassError> {
    for Assignment { spec, bits } in resolve(shader, values)? {
        shader[spec].default = bits;
    }
    Ok((!values.is_empty()).into())
}

fn bake(shader: &mut Shader, values: Vec<Assignment>) -> Result<Progress, PassError> {
    if values.is_empty() {
        return Ok(Progress::Unchanged);
    }
    // Backwards, so that the last value given for a constant is the one that counts.
    for Assignment { spec, bits } in values.into_iter().rev() {
        let symbol = shader[spec].value();
        if !shader.is_removed(symbol) {
            let constant = shader.constant(scalar_of(shader, spec), bits);
            shader.replace(symbol, constant);
        }
    }
    // Each global comes after its sources, so one walk folds whole expressions.
    for value in shader.globals().collect::<Vec<_>>() {
        let op = shader.op(value);
        let ty = shader.ty(value);
        let srcs: Values = shader.srcs(value).collect();
        if op != Op::Composite
            && let Some(folded) = fold(shader, op, ty, &srcs)
        {
            shader.replace(value, folded);
        }
    }
    shader.sweep();
    // A value can make the shader invalid, for instance by giving an array the length 0.
    let misfit = |error| {
        PassError::Usage(format!(
            "the specialisation constants' values do not suit the shader: {error}"
        ))
    };
    shader.validate_lengths().map_err(misfit)?;
    let entries = shader.entry_points.iter();
    let mut sizes = entries.filter_map(|entry| shader.workgroup_size(entry));
    if sizes.any(|size| size.contains(&0)) {
        return Err(PassError::Usage(
            "the specialisation constants' values give a workgroup size of 0".to_owned(),
        ));
    }
    Ok(Progress::Changed)
}
