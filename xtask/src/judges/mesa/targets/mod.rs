//! For each target, which operations touch an interface, and how a place is spelt.
//!
//! Each file has one function for the lowered code and one for the driver's NIR.

mod aco;
mod brw;
mod interpolation;
mod ir3;
mod nak;
mod semantics;

use ir_core::Stage;
use serde_json::Value;

use super::code::Code;
use super::traffic::{Recorder, Traffic};
use super::{Apart, Driver};

/// The layout that came with the lowered code.
#[derive(Clone, Copy)]
pub(super) struct Published<'l> {
    /// The whole pipeline's.
    pipeline: &'l Value,
    /// This stage's part of it.
    stage: &'l Value,
}

impl<'l> Published<'l> {
    pub(super) fn new(layout: &'l Value, stage: Stage) -> Result<Self, String> {
        let pipeline = field(layout, "/layout")?;
        let part = list(pipeline, "/stages")?
            .iter()
            .find(|part| part["stage"] == stage.name());
        Ok(Self {
            pipeline,
            stage: part.ok_or_else(|| format!("the layout has no {stage} stage"))?,
        })
    }
}

/// A field of the layout, by its JSON pointer.
fn field<'l>(value: &'l Value, pointer: &str) -> Result<&'l Value, String> {
    value
        .pointer(pointer)
        .ok_or_else(|| format!("the layout has no `{pointer}`"))
}

fn number(value: &Value, pointer: &str) -> Result<u32, String> {
    let number = field(value, pointer)?.as_u64().map(|number| number as u32);
    number.ok_or_else(|| format!("`{pointer}` in the layout is no number"))
}

fn word<'l>(value: &'l Value, pointer: &str) -> Result<&'l str, String> {
    let word = field(value, pointer)?.as_str();
    word.ok_or_else(|| format!("`{pointer}` in the layout is no string"))
}

fn list<'l>(value: &'l Value, pointer: &str) -> Result<&'l [Value], String> {
    let items = field(value, pointer)?.as_array().map(Vec::as_slice);
    items.ok_or_else(|| format!("`{pointer}` in the layout is no list"))
}

/// `generic0.y`. Components past the fourth, which only a fault would give, are numbered.
fn dword(slot: impl std::fmt::Display, component: u32) -> String {
    match ["x", "y", "z", "w"].get(component as usize) {
        Some(letter) => format!("{slot}.{letter}"),
        None => format!("{slot}.{component}"),
    }
}

pub(super) fn our_traffic(
    driver: Driver,
    code: &Code<'_>,
    published: Published<'_>,
) -> Result<Traffic, String> {
    let mut recorder = Recorder::new(code);
    for operation in &code.operations {
        match driver {
            Driver::Nak => nak::ours(&mut recorder, operation),
            Driver::Ir3 => ir3::ours(&mut recorder, operation, published)?,
            Driver::Brw => brw::ours(&mut recorder, operation, published)?,
            Driver::Aco => aco::ours(&mut recorder, operation, published)?,
            Driver::Agx => return Err("there is no backend for agx".to_owned()),
        }
    }
    Ok(recorder.finish())
}

pub(super) fn their_traffic(
    apart: &Apart,
    code: &Code<'_>,
    published: Published<'_>,
) -> Result<Traffic, String> {
    let mut recorder = Recorder::new(code);
    for operation in &code.operations {
        match apart.driver {
            Driver::Nak => nak::theirs(&mut recorder, operation),
            Driver::Ir3 => ir3::theirs(&mut recorder, operation)?,
            Driver::Brw => brw::theirs(&mut recorder, operation, published)?,
            Driver::Aco => aco::theirs(&mut recorder, operation, apart.fragment_scalar_arguments),
            Driver::Agx => return Err("agx shows no NIR".to_owned()),
        }
    }
    Ok(recorder.finish())
}
