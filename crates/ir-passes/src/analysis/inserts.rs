//! The parts of a value that a chain of inserts has made.
//!
//! ```text
//! %a = insert %base, %x, 0
//! %b = insert %a, %y, 2          ; part 0 of %b is %x, part 2 is %y, and part 1 is that of %base
//! ```
//!
//! Walking back along a chain to find one part takes as long as the chain is, and so finding all parts
//! takes quadratic time. Here each insert has a map from an index to the latest part put there. The
//! maps are binary tries that share their nodes: an insert copies only the path to its own index, so
//! chains may branch, and every value in a chain can still be asked.

use hashbrown::HashMap;
use ir_builder::Builder;
use ir_core::{Op, Shader, Value};

/// A position in [`Inserts::nodes`].
#[derive(Clone, Copy)]
struct NodeId(u32);

#[derive(Clone, Copy)]
enum Node {
    /// Its children, by the next bit of the index.
    Branch([Option<NodeId>; 2]),
    Part(Value),
}

/// The result of one insert.
#[derive(Clone, Copy)]
struct Version {
    /// What the first insert of the chain started from.
    base: Value,
    /// The parts that have been inserted since.
    root: NodeId,
    /// How many bits an index into its type has.
    index_bits: u32,
}

/// Where a part of an aggregate comes from.
pub(crate) enum PartSource {
    /// This value was inserted.
    Inserted(Value),
    /// It is the same part of this aggregate, which is not a recorded insert.
    PartOf(Value),
}

/// The inserts that a forward walk has passed.
#[derive(Default)]
pub(crate) struct Inserts {
    versions: HashMap<Value, Version>,
    nodes: Vec<Node>,
}

/// Which child of a branch that tests `bit` leads to `index`.
fn side_of(index: u32, bit: u32) -> usize {
    ((index >> bit) & 1) as usize
}

impl Inserts {
    /// Takes in `insert`, after any insert that it starts from.
    pub(crate) fn record(&mut self, shader: &Shader, insert: Value) {
        let Op::Insert(index) = shader.op(insert) else {
            panic!("only an insert has a version")
        };
        let whole = shader.src(insert, 0);
        let earlier = self.versions.get(&whole).copied();
        // The length of a specialised array is not known, so it may have any index.
        let count = shader.part_count(shader.ty(insert)).unwrap_or(u32::MAX);
        let index_bits = u32::BITS - count.leading_zeros();
        let part = shader.src(insert, 1);
        let root = self.with_part(earlier.map(|version| version.root), index_bits, index, part);
        let base = earlier.map_or(whole, |version| version.base);
        let version = Version {
            base,
            root,
            index_bits,
        };
        self.versions.insert(insert, version);
    }

    /// Whether `value` is an insert that has been recorded.
    pub(crate) fn contains(&self, value: Value) -> bool {
        self.versions.contains_key(&value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    /// Where part `index` of `whole` comes from.
    pub(crate) fn source(&self, shader: &Shader, whole: Value, index: u32) -> PartSource {
        let Some(version) = self.versions.get(&whole) else {
            return PartSource::PartOf(whole);
        };
        let mut node = Some(version.root);
        for bit in (0..version.index_bits).rev() {
            node = self.children(node)[side_of(index, bit)];
        }
        match node.map(|id| self.nodes[id.0 as usize]) {
            Some(Node::Part(part)) => PartSource::Inserted(shader.resolve(part)),
            Some(Node::Branch(_)) => unreachable!("every path has `index_bits` branches"),
            None => PartSource::PartOf(shader.resolve(version.base)),
        }
    }

    /// Part `index` of `whole`, which is extracted only if no recorded insert put it there.
    pub(crate) fn part(&self, b: &mut Builder<'_>, whole: Value, index: u32) -> Value {
        match self.source(b, whole, index) {
            PartSource::Inserted(part) => part,
            PartSource::PartOf(base) => b.extract(base, index),
        }
    }

    fn children(&self, node: Option<NodeId>) -> [Option<NodeId>; 2] {
        match node.map(|id| self.nodes[id.0 as usize]) {
            Some(Node::Branch(children)) => children,
            Some(Node::Part(_)) => unreachable!("every path has `index_bits` branches"),
            None => [None; 2],
        }
    }

    /// A copy of the trie at `node`, which tests the low `bits` of an index, with `part` at `index`.
    fn with_part(&mut self, node: Option<NodeId>, bits: u32, index: u32, part: Value) -> NodeId {
        let copy = match bits.checked_sub(1) {
            Some(bit) => {
                let mut children = self.children(node);
                let side = side_of(index, bit);
                children[side] = Some(self.with_part(children[side], bit, index, part));
                Node::Branch(children)
            }
            None => Node::Part(part),
        };
        let position = u32::try_from(self.nodes.len());
        self.nodes.push(copy);
        NodeId(position.expect("an insert adds 33 nodes at most, and inserts are limited"))
    }
}
