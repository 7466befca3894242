//! The ways through a translator.

use std::fmt;

/// One translator and one of its target languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Road {
    /// SPIRV-Cross to Vulkan GLSL, compiled back and compared
    Glsl,
    /// SPIRV-Cross to GLSL ES 3.00, compiled and linked by name
    Essl300,
    /// SPIRV-Cross to GLSL ES 3.10, compiled
    Essl310,
    /// SPIRV-Cross to GLSL ES 3.20, compiled, and linked if it has more than two stages
    Essl320,
    /// SPIRV-Cross to HLSL, compiled back and compared
    Hlsl,
    /// SPIRV-Cross to Metal, only translated: Apple's compiler is not to be had elsewhere
    Msl,
    /// naga to SPIR-V, validated and compared
    Naga,
    /// naga to WGSL and back, validated and compared
    Wgsl,
}

impl Road {
    /// Every road.
    pub fn all() -> &'static [Self] {
        clap::ValueEnum::value_variants()
    }

    /// Whether the translation is compiled.
    pub fn compiles(self) -> bool {
        self != Self::Msl
    }

    /// Whether the translation is turned back into SPIR-V, and run beside the original.
    pub fn compares(self) -> bool {
        matches!(self, Self::Glsl | Self::Hlsl | Self::Naga | Self::Wgsl)
    }

    /// Whether a pipeline of so many stages is linked. Linking is slow, so it is done only in the
    /// oldest language that has those stages, which is also the strictest.
    pub(super) fn links(self, stages: usize) -> bool {
        match self {
            Self::Essl300 => stages == 2,
            Self::Essl320 => stages > 2,
            _ => false,
        }
    }

    /// Raise this with any change to a road's steps, so that its outcomes in a cache are not used again.
    pub(super) fn revision(self) -> u32 {
        match self {
            Self::Hlsl => 2,
            _ => 1,
        }
    }

    /// The flags of SPIRV-Cross, or `None` if the road is naga's.
    pub(super) fn spirv_cross_flags(self) -> Option<&'static [&'static str]> {
        Some(match self {
            Self::Glsl => &["--vulkan-semantics", "--no-es", "--version", "460"],
            Self::Essl300 => &["--es", "--version", "300"],
            Self::Essl310 => &["--es", "--version", "310"],
            Self::Essl320 => &["--es", "--version", "320"],
            Self::Hlsl => &["--hlsl", "--shader-model", "60"],
            Self::Msl => &["--msl", "--msl-version", "30000"],
            Self::Naga | Self::Wgsl => return None,
        })
    }
}

impl fmt::Display for Road {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = clap::ValueEnum::to_possible_value(self).expect("no road is hidden");
        f.pad(value.get_name())
    }
}
