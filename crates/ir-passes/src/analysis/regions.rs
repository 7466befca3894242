//! Where things stand in the control-flow tree.

use ir_core::{Inst, Label, Op, Shader, Table};

use super::lists::Lists;

/// A point in a function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    /// Grows in program order.
    pub(crate) position: u32,
    /// The label that opens the innermost region around it.
    pub(crate) region: Label,
}

/// The positions of labels and jumps, gathered during a forward walk.
#[derive(Default)]
pub(crate) struct Regions {
    positions: Table<Label, u32>,
    /// For each head, the region that its construct stands in.
    parents: Table<Label, Option<Label>>,
    jumps: Lists<Label, (Inst, Point)>,
    current: Option<Label>,
    count: u32,
}

impl Regions {
    pub(crate) fn reset(&mut self, shader: &Shader) {
        self.positions.reset(shader.label_bound());
        self.parents.reset(shader.label_bound());
        self.jumps.reset(shader.label_bound());
        (self.current, self.count) = (None, 0);
    }

    /// Takes in the next marker or terminator of the walk.
    pub(crate) fn visit(&mut self, shader: &Shader, inst: Inst, op: Op) {
        if let Op::Jump(target) = op {
            let point = self.here();
            self.jumps.push(target, (inst, point));
        } else if let Some(label) = op.label() {
            self.count += 1;
            self.positions[label] = self.count;
            if op.is_head() {
                self.parents[label] = self.current;
            }
            self.current = match op {
                Op::End(_) => self.parents[shader.head(label)],
                _ => Some(label),
            };
        }
    }

    /// A new point where the walk now is.
    #[inline]
    pub(crate) fn here(&mut self) -> Point {
        self.count += 1;
        Point {
            position: self.count,
            region: self.current.expect("the walk is inside a body"),
        }
    }

    #[inline]
    pub(crate) fn position(&self, label: Label) -> u32 {
        self.positions[label]
    }

    /// The point just before the construct that `label` belongs to, which is not a body.
    #[inline]
    pub(crate) fn entrance(&self, shader: &Shader, label: Label) -> Point {
        let head = shader.head(label);
        let region = self.parents[head].expect("a construct stands in a region");
        Point {
            position: self.positions[head],
            region,
        }
    }

    /// The jumps to `label`.
    pub(crate) fn jumps(&self, label: Label) -> impl Iterator<Item = (Inst, Point)> {
        self.jumps.get(label)
    }

    pub(crate) fn jump_count(&self) -> usize {
        self.jumps.pushed()
    }

    /// Whether a value made at `first` is in scope at `second`.
    pub(crate) fn dominates(&self, shader: &Shader, first: Point, second: Point) -> bool {
        (first.position + 1..self.positions[shader.next_label(first.region)])
            .contains(&second.position)
    }
}
