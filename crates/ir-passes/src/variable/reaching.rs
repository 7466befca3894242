//! Where a local's value at some point comes from.

use ir_core::{Inst, Label, Op, Shader, Table, Value};

use crate::analysis::regions::{Point, Regions};

/// A store, and the whole variable's value after it, once the rewrite has got there.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub(super) point: Point,
    pub(super) value: Option<Value>,
}

pub(super) enum Source {
    /// The definition at this position.
    Store(usize),
    /// Several, which meet at this label.
    Param(Label),
}

/// What reaches `point`, of a local's `stores` in program order. Adds its work to `steps`.
#[inline]
pub(super) fn source(
    shader: &Shader,
    regions: &Regions,
    stores: &[Definition],
    mut point: Point,
    steps: &mut usize,
) -> Source {
    *steps += 1;
    // The declaration dominates every use, so the search ends there at the latest.
    if let [only] | [_, only] = stores
        && regions.dominates(shader, only.point, point)
    {
        return Source::Store(stores.len() - 1);
    }
    let mut earlier = stores.partition_point(|store| store.point.position < point.position);
    loop {
        let (last, region) = (stores[earlier - 1], point.region);
        if last.point.position > regions.position(region) {
            if last.point.region == region {
                return Source::Store(earlier - 1);
            }
            let mut inner = last.point.region;
            while regions.entrance(shader, inner).region != region {
                inner = regions.entrance(shader, inner).region;
                *steps += 1;
            }
            return Source::Param(shader.end(inner));
        }
        let (head, op) = (shader.head(region), shader.label_op(region));
        let written_before = last.point.position > regions.position(head);
        let written_after = stores
            .get(earlier)
            .is_some_and(|next| next.point.position < regions.position(shader.end(head)));
        match op {
            Op::Continue(_) if written_before => return Source::Param(region),
            Op::Loop(_) | Op::Continue(_) if written_after => return Source::Param(head),
            Op::Case(_) if written_before && regions.jumps(region).next().is_some() => {
                return Source::Param(region);
            }
            _ => point = regions.entrance(shader, head),
        }
        if written_before {
            earlier = stores.partition_point(|store| store.point.position < point.position);
        }
        *steps += 1;
    }
}

/// Each instruction that passes arguments to `label`, and the point whose values it passes.
pub(super) fn edges<'r>(
    shader: &Shader,
    regions: &'r Regions,
    label: Label,
) -> impl Iterator<Item = (Inst, Point)> + use<'r> {
    let entered = matches!(shader.label_op(label), Op::Loop(_) | Op::Case(_))
        .then(|| (shader.marker(label), regions.entrance(shader, label)));
    regions.jumps(label).chain(entered)
}

/// Finds what it would cost to turn a local into values, and changes nothing.
pub(super) struct Search<'s> {
    shader: &'s Shader,
    regions: &'s Regions,
    /// For each label, the number of the latest search that gave it a parameter.
    has_param: Table<Label, u32>,
    number: u32,
    pending: Vec<Point>,
}

impl<'s> Search<'s> {
    pub(super) fn new(shader: &'s Shader, regions: &'s Regions) -> Self {
        let has_param = Table::with_bound(shader.label_bound());
        Self {
            shader,
            regions,
            has_param,
            number: 0,
            pending: Vec::new(),
        }
    }

    /// The steps that it takes to find what reaches `reads`, of a local's `stores`, unless that is more
    /// than `limit`. Each argument that a jump would need takes at least one.
    pub(super) fn cost(
        &mut self,
        stores: &[Definition],
        reads: &[Point],
        limit: usize,
    ) -> Option<usize> {
        self.number += 1;
        self.pending.clear();
        self.pending.extend(reads);
        let mut steps = 0;
        while let Some(point) = self.pending.pop() {
            if let Source::Param(label) =
                source(self.shader, self.regions, stores, point, &mut steps)
                && std::mem::replace(&mut self.has_param[label], self.number) != self.number
            {
                // A label can have thousands of jumps, and one more than the limit is enough to fail.
                let points = edges(self.shader, self.regions, label).map(|(_, point)| point);
                self.pending.extend(points.take(limit + 1));
            }
            if steps + self.pending.len() > limit {
                return None;
            }
        }
        Some(steps)
    }
}
