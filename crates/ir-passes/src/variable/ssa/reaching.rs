//! Which definition of a local reaches a point.
//!
//! Points are numbered in program order, and a local's definitions are sorted by that number. So a
//! binary search finds the last definition before a point, and comparing numbers with those of a
//! region's markers tells whether the region holds any. The search starts in the point's region:
//!
//! 1. If the last definition is in this region itself, it is the answer.
//! 2. If it is inside a construct earlier in this region, the answer is a result of that construct.
//! 3. Otherwise the value is the one at the region's start. That is a parameter if a jump from code
//!    that defines the local can get there, such as a loop's back edge.
//! 4. If none can, it is the value before the region's construct, and the search goes on from there.
//!
//! The declaration is the first definition and dominates every use, so the search ends there at the
//! latest.

use ir_core::{Label, Op, Shader, Value};

use crate::analysis::regions::{Edge, Point, Regions};

/// A local's declaration, or a store to it.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) point: Point,
    /// The whole variable's value after it, once the rewrite has got there.
    pub(super) value: Option<Value>,
}

/// Where a local's value comes from.
pub(super) enum Origin {
    /// The definition at this position.
    Definition(usize),
    /// One of several definitions, whose paths meet at this label.
    Param(Label),
}

/// What reaches `point`, of a local's `definitions` in program order. Adds its work to `steps`.
#[inline]
pub(super) fn find_origin(
    shader: &Shader,
    regions: &Regions,
    definitions: &[Definition],
    mut point: Point,
    steps: &mut usize,
) -> Origin {
    *steps += 1;
    // Most locals are written once at most, and before all their loads.
    if let [last] | [_, last] = definitions
        && regions.dominates(shader, last.point, point)
    {
        return Origin::Definition(definitions.len() - 1);
    }

    let count_before = |point: Point| {
        definitions.partition_point(|definition| definition.point.position < point.position)
    };
    let mut earlier = count_before(point);
    loop {
        let region = point.region;
        let previous = definitions[earlier - 1].point;
        if previous.position > regions.position(region) {
            if previous.region == region {
                return Origin::Definition(earlier - 1);
            }
            let construct = regions.construct_between(shader, region, previous.region);
            return Origin::Param(shader.end(construct));
        }

        // Whether this region's construct defines the local in an earlier region, or after `point`.
        let head = shader.head(region);
        let defined_earlier = previous.position > regions.position(head);
        let defined_later = definitions
            .get(earlier)
            .is_some_and(|next| next.point.position < regions.position(shader.end(head)));
        match shader.label_op(region) {
            Op::Continue(_) if defined_earlier => return Origin::Param(region),
            Op::Loop(_) | Op::Continue(_) if defined_later => return Origin::Param(head),
            // The only jump to a case is a fall-through.
            Op::Case(_) if defined_earlier && regions.jumps(region).next().is_some() => {
                return Origin::Param(region);
            }
            _ => point = regions.entrance(shader, head),
        }
        if defined_earlier {
            earlier = count_before(point);
        }
        *steps += 1;
    }
}

/// Each way to `label` that passes arguments: the jumps, and for a loop or a case the entry from
/// before its construct.
pub(super) fn edges_to<'r>(
    shader: &Shader,
    regions: &'r Regions,
    label: Label,
) -> impl Iterator<Item = Edge> + use<'r> {
    let entry = match shader.label_op(label) {
        Op::Loop(_) | Op::Case(_) => Some(Edge {
            inst: shader.marker(label),
            point: regions.entrance(shader, label),
        }),
        _ => None,
    };
    regions.jumps(label).chain(entry)
}
