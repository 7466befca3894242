//! The GPU's I/O for the reference executor.

use std::collections::BTreeMap;

use ir_core::{Location, Scalar, Stage};
use ir_exec::{Handled, Invocation, Model, Outputs, Ram, Source, Stop, Word, interpolate};

use crate::Layout;
use crate::intrinsics::DemoOp;

/// The GPU, programmed with a layout. Its stages talk only through the words of each vertex.
#[derive(Clone, Debug)]
pub struct Gpu {
    layout: Layout,
    vertices: Ram<u32>,
    /// By lane and word.
    colors: BTreeMap<(u32, u32), Word>,
}

impl Gpu {
    /// A GPU that has drawn nothing.
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            vertices: Ram::new(),
            colors: BTreeMap::new(),
        }
    }

    fn read(&self, vertex: u32, word: u32) -> Word {
        self.vertices.read(vertex, u64::from(word) * 4, 32)
    }
}

impl Model for Gpu {
    fn begin(&mut self, invocation: &mut dyn Invocation) -> Result<(), Stop> {
        if invocation.stage() == Stage::Fragment {
            self.colors
                .retain(|&(lane, _), _| lane != invocation.lane());
        }
        Ok(())
    }

    fn intrinsic(&mut self, invocation: &mut dyn Invocation) -> Result<Handled, Stop> {
        match invocation.shader().intrinsic_of(invocation.inst()) {
            Some(DemoOp::LoadAttributeDemo(load)) => {
                let word = invocation.attribute(load.word / 4, load.word % 4);
                invocation.set_result(0, word);
            }
            Some(DemoOp::StoreVaryingDemo(store)) => {
                self.vertices.write(
                    invocation.index(),
                    u64::from(store.word) * 4,
                    32,
                    invocation.src(store.value)[0],
                );
            }
            Some(DemoOp::LoadVaryingDemo(load)) => {
                let words = [0, 1, 2]
                    .map(|corner| self.read(invocation.input_vertices()[corner], load.word));
                let word = load.barycentric.map_or(words[0], |weights| {
                    match [0, 1].map(|at| invocation.src(weights)[at].float(Scalar::F32)) {
                        [Some(u), Some(v)] => interpolate(Scalar::F32, words, [u as f32, v as f32]),
                        _ => Word::UNDEFINED,
                    }
                });
                invocation.set_result(0, word);
            }
            Some(DemoOp::StoreColorDemo(store)) => {
                self.colors.insert(
                    (invocation.lane(), store.word),
                    invocation.src(store.value)[0],
                );
            }
            None => return Ok(Handled::No),
        }
        Ok(Handled::Yes)
    }

    fn outputs(&mut self, source: Source, outputs: &mut Outputs) -> Result<(), Stop> {
        match source {
            Source::Vertex(vertex) => {
                for (slot, &location) in (0..).zip(&self.layout.slots) {
                    for component in 0..4 {
                        outputs.set(location, component, self.read(vertex, slot * 4 + component));
                    }
                }
            }
            Source::Fragment(lane) => {
                for (&(_, word), &color) in self.colors.range((lane, 0)..(lane + 1, 0)) {
                    outputs.set(Location::Color((word / 4) as u16), word % 4, color);
                }
            }
            _ => {
                return Err(Stop::unsupported(
                    "this GPU has no tessellation or mesh stage",
                ));
            }
        }
        Ok(())
    }
}
