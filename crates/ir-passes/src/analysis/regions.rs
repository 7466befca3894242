//! Where things stand in the control-flow tree.
//!
//! A forward walk numbers the markers, the jumps, and whatever other points its user asks for. A
//! region is then the range of numbers between two markers, so questions about order, nesting and
//! dominance take a comparison or two.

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

/// One way to get to a label.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    /// The instruction whose sources are the arguments for the label's parameters.
    pub(crate) inst: Inst,
    /// Where it comes from.
    pub(crate) point: Point,
}

/// Where a construct stands in the tree.
#[derive(Clone, Copy, Default)]
struct Nesting {
    /// The region that it stands in. A body has none.
    parent: Option<Label>,
    depth: u32,
    /// The head of a construct further out. The distances grow as in a skew-binary number, so that
    /// any construct around this one is a logarithmic number of steps away.
    shortcut: Option<Label>,
}

/// The positions of labels and jumps, gathered during a forward walk.
#[derive(Default)]
pub(crate) struct Regions {
    positions: Table<Label, u32>,
    /// For each head.
    nestings: Table<Label, Nesting>,
    jumps: Lists<Label, Edge>,
    /// The region that the walk is in.
    current: Option<Label>,
    last_position: u32,
}

impl Regions {
    /// Gets ready for a walk over `shader`.
    pub(crate) fn reset(&mut self, shader: &Shader) {
        self.positions.reset(shader.label_bound());
        self.nestings.reset(shader.label_bound());
        self.jumps.reset(shader.label_bound());
        self.current = None;
        self.last_position = 0;
    }

    /// Takes in the next marker or terminator of the walk.
    pub(crate) fn visit(&mut self, shader: &Shader, inst: Inst, op: Op) {
        if let Op::Jump(target) = op {
            let point = self.next_point();
            self.jumps.push(target, Edge { inst, point });
        } else if let Some(label) = op.label() {
            self.last_position += 1;
            self.positions[label] = self.last_position;
            if op.is_head() {
                self.nestings[label] = self.nesting_here(shader);
            }
            self.current = match op {
                Op::End(_) => self.nestings[shader.head(label)].parent,
                _ => Some(label),
            };
        }
    }

    /// That of a construct which starts where the walk is.
    fn nesting_here(&self, shader: &Shader) -> Nesting {
        let Some(region) = self.current else {
            return Nesting::default();
        };
        let outer_head = shader.head(region);
        let outer = self.nestings[outer_head];
        let follow = |from: Nesting| from.shortcut.map_or(from, |head| self.nestings[head]);
        let first = follow(outer);
        let are_equally_long = outer.depth - first.depth == first.depth - follow(first).depth;
        let joined = first.shortcut.filter(|_| are_equally_long);
        Nesting {
            parent: Some(region),
            depth: outer.depth + 1,
            shortcut: joined.or(Some(outer_head)),
        }
    }

    /// The head of the construct that stands in the region `outer`, and holds the region `inner`.
    pub(crate) fn construct_between(&self, shader: &Shader, outer: Label, inner: Label) -> Label {
        let mut head = shader.head(inner);
        loop {
            let Nesting {
                parent, shortcut, ..
            } = self.nestings[head];
            let parent = parent.expect("`inner` lies inside `outer`");
            if parent == outer {
                return head;
            }
            let is_inside = |&far: &Label| self.positions[far] > self.positions[outer];
            head = shortcut.filter(is_inside).unwrap_or(shader.head(parent));
        }
    }

    /// Numbers the point where the walk now is.
    #[inline]
    pub(crate) fn next_point(&mut self) -> Point {
        self.last_position += 1;
        Point {
            position: self.last_position,
            region: self.current.expect("the walk is inside a body"),
        }
    }

    /// The position of the marker of `label`.
    #[inline]
    pub(crate) fn position(&self, label: Label) -> u32 {
        self.positions[label]
    }

    /// The point just before the construct that `label` belongs to, which is not a body.
    #[inline]
    pub(crate) fn entrance(&self, shader: &Shader, label: Label) -> Point {
        let head = shader.head(label);
        Point {
            position: self.positions[head],
            region: self.nestings[head]
                .parent
                .expect("a construct stands in a region"),
        }
    }

    /// The jumps to `label`, last first.
    pub(crate) fn jumps(&self, label: Label) -> impl Iterator<Item = Edge> {
        self.jumps.get(label)
    }

    pub(crate) fn jump_count(&self) -> usize {
        self.jumps.pushed()
    }

    /// Whether a value made at `first` is in scope at `second`: whether that is later in the same
    /// region, at any depth.
    pub(crate) fn dominates(&self, shader: &Shader, first: Point, second: Point) -> bool {
        let region_end = self.positions[shader.next_label(first.region)];
        first.position < second.position && second.position < region_end
    }
}
