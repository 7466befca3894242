//! How often each value is read.

use ir_core::{Shader, Table, Value};

/// The number of times that each value is a source of an instruction, a marker or a jump.
///
/// `fmul %a, %a` reads `%a` twice. Debug information is no use.
#[derive(Clone, Debug)]
pub struct UseCounts(Table<Value, u32>);

impl UseCounts {
    /// Counts the uses in every function of `shader`.
    pub fn new(shader: &Shader) -> Self {
        let mut counts = Table::with_bound(shader.inst_bound());
        for inst in shader.all_insts() {
            for src in shader.srcs(inst) {
                counts[src] += 1;
            }
        }
        Self(counts)
    }

    /// How many times `value` is read.
    #[inline]
    pub fn count(&self, value: Value) -> u32 {
        self.0[value]
    }
}
