//! How often each value is used.

use ir_core::{Shader, Table, Value};

/// How many times the code of all functions uses each value, at the time of counting.
#[derive(Clone, Debug, Default)]
pub struct UseCounts(Table<Value, u32>);

impl UseCounts {
    /// Counts the sources of every instruction and marker.
    pub fn new(shader: &Shader) -> Self {
        let mut counts = Table::<Value, u32>::with_bound(shader.inst_bound());
        for function in shader.functions() {
            for inst in shader.body(function) {
                shader.srcs(inst).for_each(|src| counts[src] += 1);
            }
        }
        Self(counts)
    }

    /// The number of uses. An instruction that takes `value` twice counts twice.
    #[inline]
    pub fn get(&self, value: Value) -> u32 {
        self.0[value]
    }
}
