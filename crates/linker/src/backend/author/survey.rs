//! The components that a stage uses, on their way to rows of the I/O table.

use std::collections::BTreeMap;

use ir_builder::PassError;
use ir_core::intrinsics::IoOp;
use ir_core::{IoFlags, IoKind, IoSemantics, Location, Scalar, Shader, Stage};
use ir_passes::io::{Direction, Interface, Leaf};

use super::{Component, Place, StageFacts};
use crate::backend::IoRow;
use crate::{InterfaceReport, Report, VaryingReport};

/// A stage's rows, without their places.
#[derive(Clone, Debug)]
pub(super) struct Survey(Vec<IoRow>);

impl Survey {
    pub(super) fn of(shader: &Shader, facts: &StageFacts) -> Result<Self, PassError> {
        let (linked, mut rows) = (Interface::of(shader)?, Vec::<IoRow>::new());
        for ((direction, slot, dual_source, component), used) in components_used(shader) {
            let mut io = IoSemantics::new(slot, component);
            io.flags = used.flags;
            let leaf = linked.find(direction, io).map(|(leaf, _)| leaf);
            let api_location = match slot {
                Location::Generic(_) | Location::Patch(_) => {
                    leaf.and_then(|it| declared_slot(facts.declared.leaves(direction), it, slot))
                }
                _ => Some(slot),
            };
            let row = IoRow {
                stage: facts.stage,
                direction,
                name: leaf.map_or_else(String::new, |leaf| leaf.name.clone()),
                api_location: api_location.map(|location| location.to_string()),
                slot,
                dual_source,
                component,
                components: 1,
                scalar: used.scalar,
                address: String::new(),
                interpolation: used.interpolation,
                places: Vec::new(),
            };
            match rows.last_mut() {
                Some(last) if continues(last, &row) => last.components += 1,
                _ => rows.push(row),
            }
        }
        Ok(Self(rows))
    }

    pub(super) fn rows<Places: IntoIterator<Item = Place>>(
        &self,
        facts: &StageFacts,
        report: Option<&Report>,
        locate: impl Fn(Component) -> Places,
    ) -> Vec<IoRow> {
        let mut rows = self.0.clone();
        for row in &mut rows {
            let (stage, direction, dual_source) = (row.stage, row.direction, row.dual_source);
            for at in row.component..row.component + row.components {
                let (slot, component) = facts.distances(direction).pack(row.slot, at.into());
                row.places.extend(locate(Component {
                    stage,
                    direction,
                    slot,
                    component,
                    dual_source,
                }));
                if at == row.component {
                    let names: Vec<_> = row.places.iter().map(Place::to_string).collect();
                    row.address = if names.is_empty() {
                        "none".into()
                    } else {
                        names.join(", ")
                    };
                }
            }
            let unnamed = report.filter(|_| row.api_location.is_none());
            if let Some(varying) = unnamed.and_then(|report| reported(report, row)) {
                (row.name, row.api_location) = (varying.name.clone(), varying.before.clone());
            }
        }
        rows
    }
}

/// Where the source declared the part of `leaf` that is now in `slot`.
fn declared_slot(declared: &[Leaf], leaf: &Leaf, slot: Location) -> Option<Location> {
    let source = declared
        .iter()
        .find(|it| !it.name.is_empty() && it.name == leaf.name)?;
    source
        .io
        .location
        .offset_by((slot.number()? - leaf.io.location.number()?).into())
}

/// What linking says of a varying that it split or merged.
fn reported<'r>(report: &'r Report, row: &IoRow) -> Option<&'r VaryingReport> {
    let beside = |it: &&InterfaceReport| match row.direction {
        Direction::Input => it.consumer == row.stage,
        _ => it.producer == row.stage,
    };
    let (slot, letter) = (
        row.slot.to_string(),
        char::from(b"xyzw"[row.component as usize]),
    );
    let is_here = |it: &&VaryingReport| {
        let place = it.after.as_ref().and_then(|after| after.split_once('.'));
        place.is_some_and(|(at, letters)| at == slot && letters.contains(letter))
    };
    report
        .interfaces
        .iter()
        .filter(beside)
        .flat_map(|it| &it.varyings)
        .find(is_here)
}

fn continues(last: &IoRow, next: &IoRow) -> bool {
    let key = |it: &IoRow| (it.direction, it.slot, it.dual_source, it.scalar);
    key(last) == key(next)
        && last.component + last.components == next.component
        && (&last.name, &last.interpolation) == (&next.name, &next.interpolation)
}

struct Used {
    scalar: Scalar,
    flags: IoFlags,
    interpolation: Option<String>,
}

fn components_used(shader: &Shader) -> BTreeMap<(Direction, Location, bool, u8), Used> {
    let mut used = BTreeMap::new();
    for inst in shader.all_insts() {
        let Some(access) = shader.io_access(inst) else {
            continue;
        };
        let (io, ty) = (
            access.io,
            access
                .value
                .map_or(shader.ty(inst), |value| shader.ty(value)),
        );
        let (width, second) = (
            IoSemantics::width(ty),
            io.flags.contains(IoFlags::DUAL_SOURCE),
        );
        for slot in (0..io.slots).filter_map(|slots| io.location.offset_by(slots.into())) {
            for word in (0..ty.components() * width).filter(|at| access.mask.contains(at / width)) {
                let key = (
                    Direction::of(access.kind),
                    slot,
                    second,
                    io.component + word as u8,
                );
                used.entry(key).or_insert_with(|| Used {
                    scalar: ty.scalar().unwrap_or(Scalar::U32),
                    flags: io.flags,
                    interpolation: interpolation(shader, access.kind),
                });
            }
        }
    }
    used
}

fn interpolation(shader: &Shader, kind: IoKind) -> Option<String> {
    Some(match kind {
        _ if shader.stage() != Some(Stage::Fragment) || kind.is_output() => return None,
        IoKind::Interpolated(weights) => match shader.intrinsic_of(weights)? {
            IoOp::LoadBarycentric(it) => format!("{}, {}", it.mode, it.place),
            IoOp::LoadBarycentricAtSample(it) => format!("{}, at a sample", it.mode),
            IoOp::LoadBarycentricAtOffset(it) => format!("{}, at an offset", it.mode),
            _ => return None,
        },
        IoKind::InputVertex(_) => "per vertex".into(),
        IoKind::PerPrimitiveInput => "per primitive".into(),
        _ => "flat".into(),
    })
}
