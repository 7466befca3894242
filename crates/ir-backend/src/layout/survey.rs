//! Finds the rows of the I/O table: the components that a stage uses, and where each came from.
//!
//! Linking moves varyings, so a component's place in the code is not the one that the application
//! declared. The linker's report leads from the one to the other, by location and component alone.
//! A name is only shown: a stripped shader has none, and two variables may share one.

use std::collections::BTreeMap;

use ir_core::intrinsics::IoOp;
use ir_core::{IoFlags, IoKind, IoSemantics, Location, Scalar, Shader, Stage};
use ir_passes::io::{Direction, Leaf};
use linker::{InterfaceReport, Report};

use crate::{Component, HardwareAddress, IoRow, StageFacts};

/// A stage's rows, without their addresses.
pub(crate) struct Survey {
    rows: Vec<IoRow>,
}

/// One 32-bit component that a stage uses. The order of the fields is the order of the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UsedComponent {
    direction: Direction,
    slot: Location,
    dual_source: bool,
    component: u8,
}

/// How the first access to a component treats it.
struct Usage {
    scalar: Scalar,
    interpolation: Option<String>,
}

/// What the source declared for a component.
#[derive(Clone, Copy, Default)]
struct Origin<'facts> {
    /// Its slot in the source, unless the linker made it.
    location: Option<Location>,
    /// The declaration in this stage that it is part of.
    leaf: Option<&'facts Leaf>,
}

impl Origin<'_> {
    fn is_same_declaration(&self, other: &Self) -> bool {
        let identity = |origin: &Self| origin.leaf.map(std::ptr::from_ref);
        self.location == other.location && identity(self) == identity(other)
    }
}

impl Survey {
    /// The rows of a stage whose I/O is semantic. `report` says what linking did, if there was any.
    pub(crate) fn of(shader: &Shader, facts: &StageFacts, report: Option<&Report>) -> Self {
        let mut rows: Vec<IoRow> = Vec::new();
        let mut last_origin = Origin::default();
        for (used, usage) in components_used(shader) {
            let origin = origin_of(used, usage.scalar, facts, report);
            let row = IoRow {
                stage: facts.stage,
                direction: used.direction,
                name: origin
                    .leaf
                    .map_or_else(String::new, |leaf| leaf.name.clone()),
                api_location: origin.location,
                slot: used.slot,
                dual_source: used.dual_source,
                component: used.component,
                components: 1,
                scalar: usage.scalar,
                address: String::new(),
                interpolation: usage.interpolation,
                addresses: Vec::new(),
            };
            match rows.last_mut() {
                Some(last) if continues(last, &row) && last_origin.is_same_declaration(&origin) => {
                    last.components += 1;
                }
                _ => rows.push(row),
            }
            last_origin = origin;
        }
        Self { rows }
    }

    /// The finished rows, with the addresses that `locate` gives each component.
    pub(crate) fn into_rows<Addresses: IntoIterator<Item = HardwareAddress>>(
        mut self,
        facts: &StageFacts,
        locate: impl Fn(Component) -> Addresses,
    ) -> Vec<IoRow> {
        for row in &mut self.rows {
            let distances = facts.distances(row.direction);
            for unpacked in row.component..row.component + row.components {
                let (slot, component) = distances.pack(row.slot, unpacked.into());
                row.addresses.extend(locate(Component {
                    stage: row.stage,
                    direction: row.direction,
                    slot,
                    component,
                    dual_source: row.dual_source,
                }));
                if unpacked == row.component {
                    row.address = describe(&row.addresses);
                }
            }
        }
        self.rows
    }
}

fn describe(addresses: &[HardwareAddress]) -> String {
    if addresses.is_empty() {
        return "none".to_owned();
    }
    let texts: Vec<String> = addresses.iter().map(ToString::to_string).collect();
    texts.join(", ")
}

fn origin_of<'facts>(
    used: UsedComponent,
    scalar: Scalar,
    facts: &'facts StageFacts,
    report: Option<&Report>,
) -> Origin<'facts> {
    let mut source = IoSemantics::new(used.slot, used.component);
    if used.dual_source {
        source.flags = IoFlags::DUAL_SOURCE;
    }
    // Only a varying between two linked stages can have moved.
    if used.slot.is_varying()
        && let Some(interface) = report.and_then(|report| beside(report, facts, used.direction))
    {
        // A 64-bit scalar starts at x or z, and moves whole.
        let start = match scalar.bits() {
            64 => used.component - used.component % 2,
            _ => used.component,
        };
        match interface.source_of(used.slot, start) {
            Some((location, component)) => source = IoSemantics::new(location, component),
            None => return Origin::default(),
        }
    }
    let declared = facts.declared.find(used.direction, source);
    Origin {
        location: Some(source.location),
        leaf: declared.map(|(leaf, _)| leaf),
    }
}

/// The report on the interface at one side of a stage, if that side has a linked neighbour.
fn beside<'report>(
    report: &'report Report,
    facts: &StageFacts,
    side: Direction,
) -> Option<&'report InterfaceReport> {
    report.interfaces.iter().find(|interface| {
        if side == Direction::Input {
            interface.consumer == facts.stage
        } else {
            interface.producer == facts.stage
        }
    })
}

/// Whether `next` is the component after those of `last`, and is used alike.
fn continues(last: &IoRow, next: &IoRow) -> bool {
    last.direction == next.direction
        && last.slot == next.slot
        && last.dual_source == next.dual_source
        && last.component + last.components == next.component
        && last.scalar == next.scalar
        && last.interpolation == next.interpolation
}

fn components_used(shader: &Shader) -> BTreeMap<UsedComponent, Usage> {
    let mut all = BTreeMap::new();
    for (inst, access) in shader.io_accesses() {
        let ty = access.ty(shader, inst);
        let scalar = ty.scalar().expect("semantic I/O is of scalars and vectors");
        let dwords_per_scalar = IoSemantics::width(ty);
        for slot in access.io.locations() {
            for dword in 0..ty.components() * dwords_per_scalar {
                if !access.mask.contains(dword / dwords_per_scalar) {
                    continue;
                }
                let used = UsedComponent {
                    direction: Direction::of(access.kind),
                    slot,
                    dual_source: access.io.flags.contains(IoFlags::DUAL_SOURCE),
                    component: access.io.component + dword as u8,
                };
                all.entry(used).or_insert_with(|| Usage {
                    scalar,
                    interpolation: describe_interpolation(shader, access.kind),
                });
            }
        }
    }
    all
}

/// How a fragment input is interpolated, in words.
fn describe_interpolation(shader: &Shader, kind: IoKind) -> Option<String> {
    if shader.stage() != Some(Stage::Fragment) || kind.is_output() {
        return None;
    }
    Some(match kind {
        IoKind::Interpolated(barycentric) => match shader.intrinsic_of(barycentric)? {
            IoOp::LoadBarycentric(load) => format!("{}, {}", load.mode, load.place),
            IoOp::LoadBarycentricAtSample(load) => format!("{}, at a sample", load.mode),
            IoOp::LoadBarycentricAtOffset(load) => format!("{}, at an offset", load.mode),
            _ => return None,
        },
        IoKind::InputVertex(_) => "per vertex".into(),
        IoKind::PerPrimitiveInput => "per primitive".into(),
        _ => "flat".into(),
    })
}
