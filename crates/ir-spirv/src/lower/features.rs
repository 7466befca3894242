//! The Vulkan features that no target takes, so that an error can name them.

use ir_builder::PassError;
use ir_core::Shader;
use spirv::Capability;

use super::operation::Operation;

/// A part of the name of an instruction or of its extended set, and the feature that it needs.
const BY_NAME: [(&str, &str); 13] = [
    ("CooperativeVector", "cooperativeVector"),
    ("TensorLayout", "cooperativeMatrixTensorAddressing"),
    ("TensorView", "cooperativeMatrixTensorAddressing"),
    ("TensorNV", "cooperativeMatrixTensorAddressing"),
    ("Tensor", "shaderTensorAccess"),
    ("AttachmentReadEXT", "VK_EXT_shader_tile_image"),
    ("Footprint", "imageFootprint"),
    ("CoopMatQCOM", "cooperativeMatrixConversion"),
    ("QCOM", "VK_QCOM_image_processing"),
    ("NonUniformPartition", "VK_NV_shader_subgroup_partitioned"),
    ("RawAccessChain", "shaderRawAccessChains"),
    ("FmaKHR", "VK_KHR_shader_fma"),
    (
        "SPV_AMD_shader_explicit_vertex_parameter",
        "VK_AMD_shader_explicit_vertex_parameter",
    ),
];

fn lacking(feature: &str) -> PassError {
    PassError::unsupported(
        format!("the feature `{feature}`"),
        "no target takes it, so compile a variant of the shader that does without",
    )
}

/// Fails on a feature that shows in the declarations, and not in one kind of instruction.
pub(super) fn check_capabilities(shader: &Shader) -> Result<(), PassError> {
    let heap = Capability::DescriptorHeapEXT as u32;
    if shader.origin.capabilities.contains(&heap) {
        return Err(lacking("descriptorHeap"));
    }
    Ok(())
}

pub(super) fn check(shader: &Shader, operation: &Operation) -> Result<(), PassError> {
    let name = shader.op_name(operation.inst);
    let set = shader.name(operation.set);
    let mut features = BY_NAME.iter();
    match features.find(|(part, _)| name.contains(part) || set == *part) {
        Some((_, feature)) => Err(lacking(feature)),
        None => Ok(()),
    }
}
