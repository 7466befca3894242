//! Descriptors, textures and buffers, as a driver describes and binds them.

use backend_ir3::intrinsics::{BindlessResourceIr3, SamplePrefetchIr3};
use backend_ir3::layout::DYNAMIC_BASE;
use backend_ir3::{Backend, Ir3, Layout, descriptor_field};
use ir_builder::{Rewrite, rewrite};
use ir_core::Type;
use ir_core::intrinsics::{DescriptorPart, LoadDescriptor};
use pretty_assertions::assert_eq;
use trial::{all, edit_nth};

use crate::examples::{TESSELLATION, VERTEX};
use crate::stages::IMAGES;
use crate::{Case, both_ways};

const TEXTURED: &str = r#"
    var input @uv: f32x2 [location=0]
    var output @color: f32x4 [location=0]
    var uniform @texture: sampled_image<2d, f32> [set=1, binding=3]
    entry fragment "main" @main(@uv, @color, @texture) [origin_upper_left]
    fn @main() {
      %uv: f32x2 = load @uv
      %texture: sampled_image<2d, f32> = load @texture
      %color: f32x4 = tex_sample %texture, %uv
      store @color, %color
    }"#;

/// Reads a uniform buffer at a constant offset, and at one that comes from memory.
const BUFFERS: &str = r#"
    entry compute "main" @main() [local_size(1, 1, 1)]
    fn @main() {
      %storage: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
      %uniform: u32 = vulkan_resource_index 0, kind=uniform, set=0, binding=1
      %any: u32 = load_ssbo %storage, 0
      %offset: u32 = iand %any, 60
      %near: u32 = load_ubo %uniform, 20
      %far: u32 = load_ubo %uniform, %offset
      %sum: u32 = iadd %near, %far
      store_ssbo %sum, %storage, %offset
    }"#;

#[test]
fn a_wrong_descriptor_is_caught() {
    let case = Case::parse(&[VERTEX, TEXTURED]).with("texture_prefetch=false");
    let spoilers: [fn(&mut BindlessResourceIr3); 2] =
        [|handle| handle.base = 0, |handle| handle.base = 4];
    for spoil in spoilers {
        case.assert_caught(|compiled| edit_nth(&mut compiled.stages[1], 0, spoil));
    }
}

#[test]
fn a_prefetch_is_taken_as_the_layout_says() {
    let case = Case::parse(&[VERTEX, TEXTURED]);
    assert_eq!(
        all::<SamplePrefetchIr3>(&both_ways(&case).stages[1]).len(),
        1
    );
    case.assert_caught(|compiled| {
        let fragment = compiled.layout.stages[1].fragment.as_mut().unwrap();
        fragment.prefetches[0].location += 1;
    });
}

#[test]
fn a_handle_that_varies_must_say_so() {
    Case::parse(&[IMAGES]).assert_caught(|compiled| {
        edit_nth(
            &mut compiled.stages[0],
            0,
            |handle: &mut BindlessResourceIr3| {
                handle.non_uniform = false;
            },
        );
    });
}

#[test]
fn dynamic_buffers_are_at_the_last_base() {
    let resources = r#"{"bindings": [
        {"set": 0, "binding": 0, "type": "storage_buffer", "dynamic": true},
        {"set": 0, "binding": 1, "type": "uniform_buffer", "dynamic": true}]}"#;
    let mut case = Case::parse(&[BUFFERS]);
    case.options = case
        .options
        .with_resources(serde_json::from_str(resources).unwrap());
    let handles = all::<BindlessResourceIr3>(&case.checked().stages[0]);
    assert!(handles.iter().all(|handle| handle.base == DYNAMIC_BASE));
    case.assert_caught(|compiled| compiled.layout.dynamic_buffers[1].first += 1);
}

#[test]
fn an_inline_block_is_copied_from_its_set() {
    let resources = r#"{"bindings": [
        {"set": 0, "binding": 0, "type": "storage_buffer"},
        {"set": 0, "binding": 1, "type": "inline_uniform_block", "count": 64}]}"#;
    let mut case = Case::parse(&[BUFFERS]);
    case.options = case
        .options
        .with_resources(serde_json::from_str(resources).unwrap());
    case.assert_caught(|compiled| compiled.layout.stages[0].constants.inline_blocks[0].offset += 4);
}

#[test]
fn robustness_changes_no_code() {
    let robust = r#"robustness={"uniform_buffers": true, "storage_buffers": true, "images": true,
        "vertex_inputs": true, "null_descriptors": true}"#;
    for texts in [&[BUFFERS][..], &[IMAGES], &[VERTEX, TEXTURED]] {
        let case = Case::parse(texts);
        let plain = case.compile().unwrap().stages;
        for (plain, robust) in plain.iter().zip(case.with(robust).checked().stages) {
            assert_eq!(plain.to_string(), robust.to_string());
        }
    }
}

#[test]
fn a_driver_may_lower_descriptors_itself() {
    let case = Case::parse(&[VERTEX, TEXTURED]);
    let compiled = Ir3::compile_with_descriptors(
        case.source,
        &case.key,
        &case.options,
        &mut |shader, _| {
            rewrite(shader, |b, load: LoadDescriptor| {
                assert_eq!(load.field, descriptor_field::HANDLE);
                let handle = BindlessResourceIr3 {
                    index: b.imm_u32(if load.part == DescriptorPart::Sampler {
                        9
                    } else {
                        7
                    }),
                    base: 3,
                    non_uniform: false,
                };
                Rewrite::Value(b.emit(Type::U32, handle))
            });
            Ok(())
        },
        &mut (),
    )
    .unwrap();
    let prefetch = compiled.layout.stages[1]
        .fragment
        .as_ref()
        .unwrap()
        .prefetches[0];
    assert_eq!(prefetch.texture.base, Some(3));
    assert_eq!((prefetch.texture.index, prefetch.sampler.index), (7, 9));
}

#[test]
fn layouts_come_back_from_json() {
    for texts in [
        &TESSELLATION[..],
        &[VERTEX, TEXTURED],
        &[BUFFERS],
        &[IMAGES],
    ] {
        let layout = Case::parse(texts).compile().unwrap().layout;
        let json = serde_json::to_string(&layout).unwrap();
        assert_eq!(serde_json::from_str::<Layout>(&json).unwrap(), layout);
    }
}
