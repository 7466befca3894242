//! Removes the capabilities and extensions that a module no longer needs.
//!
//! A driver refuses a module that declares a capability which the device lacks, even if no code uses
//! it. The grammar says what each opcode and enumerant needs, but the specification has further rules
//! in prose. So only the capabilities in [`REMOVABLE`] ever go: for those, [`Needs`] knows every rule.

use ir_core::Shader;
use rspirv::dr::Operand;
use spirv::{Capability, Op};

use super::needs::{DESCRIPTOR_INDEXING, DOT_PRODUCT_INPUTS, Needs, STORAGE_8, STORAGE_16};
use super::{HEADER_WORDS, instructions};
use crate::grammar;

/// The capabilities whose every use can be seen in a module.
#[rustfmt::skip]
const REMOVABLE: &[&[Capability]] = {
    use Capability::*;
    &[
        &[Float16, Float64, Int8, Int16, Int64],
        STORAGE_8,
        STORAGE_16,
        &[
            Int64Atomics, Int64ImageEXT, AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT,
            AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
        ],
        &[
            GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
            GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered,
            GroupNonUniformQuad, GroupNonUniformRotateKHR,
        ],
        &[
            Sampled1D, Image1D, SampledBuffer, ImageBuffer, SampledRect, ImageRect, SampledCubeArray,
            ImageCubeArray, InputAttachment, StorageImageMultisample, ImageMSArray,
            StorageImageExtendedFormats, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
            ImageQuery, ImageGatherExtended, SparseResidency, MinLod,
        ],
        &[ShaderNonUniform, RuntimeDescriptorArray],
        DESCRIPTOR_INDEXING,
        &[
            Geometry, Tessellation, ClipDistance, CullDistance, DrawParameters, MultiView, DeviceGroup,
            MultiViewport, ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT,
        ],
        &[
            SampleRateShading, InterpolationFunction, DerivativeControl, DemoteToHelperInvocation,
            StencilExportEXT, FragmentBarycentricKHR, FragmentShadingRateKHR, FragmentFullyCoveredEXT,
            FragmentDensityEXT, FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT,
            FragmentShaderShadingRateInterlockEXT,
        ],
        &[ShaderClockKHR, RayQueryKHR, CooperativeMatrixKHR, ExpectAssumeKHR, DotProduct],
        DOT_PRODUCT_INPUTS,
    ]
};

fn removable() -> impl Iterator<Item = Capability> {
    REMOVABLE.iter().copied().flatten().copied()
}

/// Removes from a module that [`write()`](crate::write()) gave the capabilities that nothing in it
/// needs, and the extensions that only they needed.
///
/// A module with a capability or an instruction that the grammar lacks stays as it is.
#[tracing::instrument(level = "debug", skip_all)]
pub fn trim_capabilities(words: &mut Vec<u32>) {
    let Some(unneeded) = Unneeded::find(words) else {
        return;
    };
    let mut declarations = Vec::new();
    let mut end = HEADER_WORDS;
    for inst in instructions(words) {
        let goes = match (grammar::op(inst.opcode), inst.operands) {
            (Some(Op::Capability), [number]) => unneeded.capabilities.contains(number),
            (Some(Op::Extension), name) => unneeded.extensions.contains(&text_of(name)),
            _ => break,
        };
        end = inst.start + inst.operands.len();
        if !goes {
            declarations.extend_from_slice(&words[inst.start - 1..end]);
        }
    }
    words.splice(HEADER_WORDS..end, declarations);
}

/// [`trim_capabilities`] for a shader that stays IR. If SPIR-V cannot express it, nothing goes.
pub fn trim_declared_capabilities(shader: &mut Shader) {
    let words = crate::write(shader).ok();
    if let Some(unneeded) = words.and_then(|words| Unneeded::find(&words)) {
        let origin = &mut shader.origin;
        origin
            .capabilities
            .retain(|number| !unneeded.capabilities.contains(number));
        origin
            .extensions
            .retain(|name| !unneeded.extensions.contains(name));
    }
}

fn text_of(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    bytes
        .take_while(|&byte| byte != 0)
        .map(char::from)
        .collect()
}

struct Unneeded {
    capabilities: Vec<u32>,
    extensions: Vec<String>,
}

impl Unneeded {
    /// `None` if there is nothing that could go, or the module's needs cannot be told.
    fn find(words: &[u32]) -> Option<Self> {
        let mut declared = Vec::new();
        let mut extensions = Vec::new();
        for inst in instructions(words) {
            match (grammar::op(inst.opcode), inst.operands) {
                (Some(Op::Capability), &[number]) => declared.push(Capability::from_u32(number)?),
                (Some(Op::Extension), name) => extensions.push(text_of(name)),
                _ => break,
            }
        }
        let mut unneeded: Vec<Capability> =
            removable().filter(|one| declared.contains(one)).collect();
        if unneeded.is_empty() && extensions.is_empty() {
            return None;
        }

        let needs = Needs::of(words, &declared)?;
        for choices in &needs.capabilities {
            // Which of several declared choices an instruction relies on can depend on its
            // operands, so they all stay. If none is declared, another capability implies one.
            if choices.iter().any(|choice| declared.contains(choice)) {
                unneeded.retain(|one| !choices.contains(one));
            } else {
                unneeded.retain(|&one| {
                    !with_implied(one)
                        .iter()
                        .any(|implied| choices.contains(implied))
                });
            }
        }

        let mut needed_extensions = needs.extensions;
        for &stays in declared.iter().filter(|one| !unneeded.contains(one)) {
            needed_extensions.extend(with_implied(stays).into_iter().flat_map(extensions_of));
        }
        extensions.retain(|name| {
            let name = name.as_str();
            !needed_extensions.contains(&name)
                && removable().any(|capability| extensions_of(capability).contains(&name))
        });
        Some(Self {
            capabilities: unneeded.into_iter().map(|one| one as u32).collect(),
            extensions,
        })
    }
}

/// `capability` and those that declaring it declares too.
fn with_implied(capability: Capability) -> Vec<Capability> {
    let mut all = vec![capability];
    let mut next = 0;
    while let Some(&one) = all.get(next) {
        all.extend(Operand::Capability(one).required_capabilities());
        next += 1;
    }
    all
}

fn extensions_of(capability: Capability) -> Vec<&'static str> {
    Operand::Capability(capability).required_extensions()
}
