//! Gives specialisation constants their values.
//!
//! To specialise one shader many times, read it once and clone it for each set of values.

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
    text: String,
    dialect: Dialect,
}

impl SpecValue {
    /// `value` is read as the constant's own type: `true`, `ON`, `-3`, `3u`, `0x1f` or `0.5f`.
    pub fn new(key: SpecKey, value: impl ToString) -> Self {
        Self {
            key,
            text: value.to_string(),
            dialect: Dialect::Common,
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

    /// Several constants may share an id.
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

impl FromStr for SpecValue {
    type Err = PassError;

    fn from_str(text: &str) -> Result<Self, PassError> {
        let usage = || PassError::Usage(format!("expected ID=VALUE or NAME=VALUE, not `{text}`"));
        text.rsplit_once('=')
            .map(|(key, value)| Self::new(key.trim().into(), value))
            .ok_or_else(usage)
    }
}

/// Each constant that `values` name, with its bits.
fn resolve(shader: &Shader, values: &[SpecValue]) -> Result<Vec<(Spec, u64)>, PassError> {
    let mut resolved = Vec::new();
    for value in values {
        let key = &value.key;
        if !value.applies_to(shader) {
            let known = shader.specs().filter_map(|spec| {
                Some(format!(
                    "{} {:?}",
                    shader[spec].attrs.get(Attr::SpecId)?,
                    shader.name(shader[spec].name)
                ))
            });
            let known = known.collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            return Err(PassError::Usage(format!(
                "there is no specialisation constant {key}; the shader has {known}"
            )));
        }
        for spec in value.targets(shader) {
            let scalar = scalar_of(shader, spec);
            let text = &value.text;
            let bits = parse_literal(text, scalar, value.dialect).map_err(|why| {
                PassError::Usage(format!(
                    "specialisation constant {key} has type {scalar}, which cannot hold `{text}`: {why}"
                ))
            })?;
            resolved.push((spec, bits));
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
        .map(|spec| (spec, shader[spec].default))
        .collect();
    bake(shader, defaults)
}

/// Changes the defaults of the constants that `values` name, which stay symbolic.
pub fn set_spec_defaults(shader: &mut Shader, values: &[SpecValue]) -> Result<Progress, PassError> {
    for (spec, bits) in resolve(shader, values)? {
        shader[spec].default = bits;
    }
    Ok((!values.is_empty()).into())
}

fn bake(shader: &mut Shader, values: Vec<(Spec, u64)>) -> Result<Progress, PassError> {
    if values.is_empty() {
        return Ok(Progress::Unchanged);
    }
    // Backwards, so that the last value given for a constant is the one that counts.
    for (spec, bits) in values.into_iter().rev() {
        let symbol = shader[spec].value();
        if !shader.is_removed(symbol) {
            let constant = shader.constant(scalar_of(shader, spec), bits);
            shader.replace(symbol, constant);
        }
    }
    for value in shader.globals().collect::<Vec<_>>() {
        let (op, ty, srcs) = (
            shader.op(value),
            shader.ty(value),
            shader.srcs(value).collect::<Values>(),
        );
        if op != Op::Composite
            && let Some(folded) = fold(shader, op, ty, &srcs)
        {
            shader.replace(value, folded);
        }
    }
    shader.sweep();
    let misfit = |error| {
        PassError::Usage(format!(
            "the specialisation constants' values do not suit the shader: {error}"
        ))
    };
    shader.validate().map_err(misfit)?;
    if shader.entry_points.iter().any(|entry| {
        shader
            .workgroup_size(entry)
            .is_some_and(|size| size.contains(&0))
    }) {
        return Err(PassError::Usage(
            "the specialisation constants' values give a workgroup size of 0".to_owned(),
        ));
    }
    Ok(Progress::Changed)
}
