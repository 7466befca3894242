//! The fewest scalars that carry all that flows through a graph: a minimum vertex cut.

/// A scalar in a [`Network`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Node(usize);

/// Where a node lies in relation to the cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    On,
    After,
}

const UNLIMITED: u32 = u32::MAX / 2;
const SOURCE: usize = 0;
const SINK: usize = 1;

/// A flow network. Node n is two ends, n and n + 1, joined by an edge that has its capacity.
pub(super) struct Network {
    /// The newest edge that leaves each end.
    leaving: Vec<Option<usize>>,
    /// An edge and its reverse differ in the lowest bit of their positions.
    edges: Vec<Edge>,
}

struct Edge {
    to: usize,
    /// How much more can flow along it.
    room: u32,
    /// The next older edge that leaves the same end.
    sibling: Option<usize>,
}

impl Network {
    pub(super) fn new() -> Self {
        Self {
            leaving: vec![None; 2],
            edges: Vec::with_capacity(256),
        }
    }

    pub(super) fn add_node(&mut self, can_be_cut: bool) -> Node {
        let node = self.leaving.len();
        self.leaving.resize(node + 2, None);
        self.add_edge(node, node + 1, if can_be_cut { 1 } else { UNLIMITED });
        Node(node)
    }

    /// A node that the flow starts at.
    pub(super) fn add_input(&mut self) -> Node {
        let node = self.add_node(true);
        self.add_edge(SOURCE, node.0, UNLIMITED);
        node
    }

    pub(super) fn connect(&mut self, from: Node, to: Node) {
        self.add_edge(from.0 + 1, to.0, UNLIMITED);
    }

    /// Says that `node` is needed after the cut.
    pub(super) fn add_output(&mut self, node: Node) {
        self.add_edge(node.0 + 1, SINK, UNLIMITED);
    }

    fn add_edge(&mut self, from: usize, to: usize, capacity: u32) {
        for (from, to, room) in [(from, to, capacity), (to, from, 0)] {
            let sibling = self.leaving[from].replace(self.edges.len());
            self.edges.push(Edge { to, room, sibling });
        }
    }

    /// The smallest cut, and of those the one nearest the outputs. It takes a pass over the network
    /// for each input.
    pub(super) fn cut(mut self) -> impl Fn(Node) -> Side {
        let mut toward_sink = self.paths_to_sink();
        while toward_sink[SOURCE].is_some() {
            let mut at = SOURCE;
            while let Some(edge) = toward_sink[at].filter(|_| at != SINK) {
                self.edges[edge].room -= 1;
                self.edges[edge ^ 1].room += 1;
                at = self.edges[edge].to;
            }
            toward_sink = self.paths_to_sink();
        }
        move |Node(node)| match (toward_sink[node], toward_sink[node + 1]) {
            (Some(_), _) => Side::After,
            (None, Some(_)) => Side::On,
            (None, None) => Side::Before,
        }
    }

    /// For each end from which more can flow to the sink, the edge to take.
    fn paths_to_sink(&self) -> Vec<Option<usize>> {
        let mut toward_sink = vec![None; self.leaving.len()];
        toward_sink[SINK] = Some(0);
        let mut pending = Vec::with_capacity(self.leaving.len());
        pending.push(SINK);
        while let Some(at) = pending.pop() {
            for edge in std::iter::successors(self.leaving[at], |&edge| self.edges[edge].sibling) {
                let (from, inward) = (self.edges[edge].to, edge ^ 1);
                if toward_sink[from].is_none() && self.edges[inward].room > 0 {
                    toward_sink[from] = Some(inward);
                    pending.push(from);
                }
            }
        }
        toward_sink
    }
}
