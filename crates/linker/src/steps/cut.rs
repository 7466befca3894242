//! The fewest scalars that carry all that flows through a graph: a minimum vertex cut.
//!
//! A *cut* is a set of nodes that every path from an input to an output goes through. So whoever has the
//! values of a cut can compute all the outputs, and needs no input. Here the inputs `a`, `b` and `c` are
//! a cut of three, and `sum` and `c` are the smallest:
//!
//! ```text
//! a --+
//!     +-- sum --+-- sum * c --> output
//! b --+         +-- sum + c --> output
//! c ---------------(to both)
//! ```
//!
//! The two outputs are a cut of the same size. Between equals, the one nearest the outputs is chosen.
//!
//! The method is Ford and Fulkerson's. Each node becomes an *entry* and an *exit*, joined by an edge that
//! can carry one unit of flow, and all other edges are unlimited. Flow is pushed from the inputs to the
//! outputs until no more fits. By the max-flow min-cut theorem, the full edges that then part what can
//! still reach an output from what cannot are a smallest cut. Only a node's own edge can be full.

/// A scalar in a [`Network`]. It holds the number of its entry, and its exit has the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(usize);

impl Node {
    fn entry(self) -> usize {
        self.0
    }

    fn exit(self) -> usize {
        self.0 + 1
    }
}

/// Where a node lies in relation to the cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    On,
    After,
}

/// A capacity that no flow can use up, and that cannot overflow when flow is pushed back.
const UNLIMITED: u32 = u32::MAX / 2;
/// The vertex that feeds every input, and the one that every output feeds.
const SOURCE: usize = 0;
const SINK: usize = 1;
/// Enough edges for most shaders.
const USUAL_EDGES: usize = 256;

/// A flow network. Its vertices are the source, the sink, and each node's entry and exit.
pub(super) struct Network {
    /// The newest edge that leaves each vertex.
    leaving: Vec<Option<usize>>,
    /// In pairs: see [`reverse`].
    edges: Vec<Edge>,
}

struct Edge {
    to: usize,
    /// How much more can flow along it.
    room: u32,
    /// The next older edge that leaves the same vertex.
    sibling: Option<usize>,
}

/// The edge that runs the other way. Flow along an edge makes room on its reverse, so that a later path
/// can undo it.
fn reverse(edge: usize) -> usize {
    edge ^ 1
}

impl Network {
    pub(super) fn new() -> Self {
        Self {
            leaving: vec![None; 2],
            edges: Vec::with_capacity(USUAL_EDGES),
        }
    }

    pub(super) fn add_node(&mut self, can_be_cut: bool) -> Node {
        let node = Node(self.leaving.len());
        self.leaving.resize(node.exit() + 1, None);
        let capacity = if can_be_cut { 1 } else { UNLIMITED };
        self.add_edge(node.entry(), node.exit(), capacity);
        node
    }

    /// A node that the flow starts at.
    pub(super) fn add_input(&mut self) -> Node {
        let node = self.add_node(true);
        self.add_edge(SOURCE, node.entry(), UNLIMITED);
        node
    }

    pub(super) fn connect(&mut self, from: Node, to: Node) {
        self.add_edge(from.exit(), to.entry(), UNLIMITED);
    }

    /// Says that `node` is needed after the cut.
    pub(super) fn add_output(&mut self, node: Node) {
        self.add_edge(node.exit(), SINK, UNLIMITED);
    }

    fn add_edge(&mut self, from: usize, to: usize, capacity: u32) {
        for (from, to, room) in [(from, to, capacity), (to, from, 0)] {
            let sibling = self.leaving[from].replace(self.edges.len());
            self.edges.push(Edge { to, room, sibling });
        }
    }

    /// The smallest cut, and of those the one nearest the outputs. Each input can carry one unit of flow,
    /// so this takes at most one pass over the network for each, and one more.
    pub(super) fn cut(mut self) -> Cut {
        let mut toward_sink = self.paths_to_sink();
        while toward_sink[SOURCE].is_some() {
            let mut vertex = SOURCE;
            while vertex != SINK {
                let edge = toward_sink[vertex].expect("a path that starts goes on to the sink");
                self.edges[edge].room -= 1;
                self.edges[reverse(edge)].room += 1;
                vertex = self.edges[edge].to;
            }
            toward_sink = self.paths_to_sink();
        }
        Cut { toward_sink }
    }

    /// For each vertex from which more can flow to the sink, the edge to take.
    fn paths_to_sink(&self) -> Vec<Option<usize>> {
        let mut toward_sink = vec![None; self.leaving.len()];
        // This only marks the sink as reached: no path goes on from it.
        toward_sink[SINK] = Some(usize::MAX);
        let mut pending = Vec::with_capacity(self.leaving.len());
        pending.push(SINK);
        while let Some(vertex) = pending.pop() {
            let mut next = self.leaving[vertex];
            while let Some(outward) = next {
                let neighbour = self.edges[outward].to;
                let inward = reverse(outward);
                if toward_sink[neighbour].is_none() && self.edges[inward].room > 0 {
                    toward_sink[neighbour] = Some(inward);
                    pending.push(neighbour);
                }
                next = self.edges[outward].sibling;
            }
        }
        toward_sink
    }
}

/// A network that carries all the flow that it can.
pub(super) struct Cut {
    toward_sink: Vec<Option<usize>>,
}

impl Cut {
    pub(super) fn side(&self, node: Node) -> Side {
        if self.toward_sink[node.entry()].is_some() {
            Side::After
        } else if self.toward_sink[node.exit()].is_some() {
            Side::On
        } else {
            Side::Before
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sides of `a`, `c`, `sum` and the two outputs, in the graph at the top of this file.
    fn sides(outputs_can_be_cut: bool) -> [Side; 5] {
        let mut network = Network::new();
        let [a, b, c] = [(); 3].map(|()| network.add_input());
        let sum = network.add_node(true);
        network.connect(a, sum);
        network.connect(b, sum);
        let [first, second] = [(); 2].map(|()| {
            let output = network.add_node(outputs_can_be_cut);
            network.connect(sum, output);
            network.connect(c, output);
            network.add_output(output);
            output
        });
        let cut = network.cut();
        [a, c, sum, first, second].map(|node| cut.side(node))
    }

    #[test]
    fn the_latest_of_the_smallest_cuts_is_chosen() {
        use Side::{After, Before, On};
        assert_eq!(sides(true), [Before, Before, Before, On, On]);
        assert_eq!(sides(false), [Before, On, On, After, After]);
    }
}
