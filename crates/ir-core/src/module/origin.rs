//! What the source module said about itself, carried to the writer.

use crate::{Scalar, Type};

/// The source module's header. Passes read only [`Origin::can_compute`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The major and minor version of the source format.
    pub version: (u8, u8),
    /// The addressing model, by its number in the Khronos registry.
    pub addressing: u32,
    /// The memory model, by its number in the Khronos registry.
    pub memory_model: u32,
    /// The declared capabilities, by their numbers in the Khronos registry.
    pub capabilities: Vec<u32>,
    /// The declared extensions.
    pub extensions: Vec<String>,
    /// Types that the module may load, store and convert, and nothing else.
    pub storage_only: Vec<Scalar>,
}

// What a shader has that does not come from SPIR-V, by their numbers in the Khronos registry.
const LOGICAL_ADDRESSING: u32 = 0;
const GLSL450_MEMORY_MODEL: u32 = 1;

impl Default for Origin {
    fn default() -> Self {
        Self {
            version: (1, 3),
            addressing: LOGICAL_ADDRESSING,
            memory_model: GLSL450_MEMORY_MODEL,
            capabilities: Vec::new(),
            extensions: Vec::new(),
            storage_only: Vec::new(),
        }
    }
}

impl Origin {
    /// Whether a pass may make new constants and operations of this numeric type.
    #[inline]
    pub fn can_compute(&self, ty: Type) -> bool {
        ty.scalar()
            .is_none_or(|scalar| !self.storage_only.contains(&scalar))
    }
}
