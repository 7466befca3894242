//! Descriptors: where they lie, and that code finds them there.

use backend_aco::intrinsics::{ImageSampleAmd, LoadConstantAmd};
use backend_aco::layout::ArgumentKind;
use backend_aco::resources::DescriptorRef;
use backend_aco::{Aco, Backend, StageFacts};
use ir_builder::{Rewrite, rewrite, rewrite_each};
use ir_core::intrinsics::{Align, LoadGlobal, LoadUbo, StoreGlobal, StoreSsbo};
use ir_core::{DescriptorType, ResourceBinding, ResourceLayout, Scalar, Shader, Stage};
use pretty_assertions::assert_eq;

use crate::Case;

/// Copies a dword from a uniform buffer in each of `sets` sets to a storage buffer.
fn copy_from_sets(sets: u32) -> Case {
    let mut text = String::from("shader compute [local_size(1, 1, 1)]\nfn @main() {\n");
    text += "%out: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=1\n";
    for set in 0..sets {
        text += &format!(
            "%buffer{set}: u32 = vulkan_resource_index 0, kind=uniform, set={set}, binding=0
             %value{set}: u32 = load_ubo %buffer{set}, 8, align=8
             store_ssbo %value{set}, %out, {}, align=4\n",
            16 * set
        );
    }
    Case::parse(&[&(text + "}")])
}

fn with_bindings(mut case: Case, bindings: Vec<ResourceBinding>) -> Case {
    case.options.resources = Some(ResourceLayout::new(bindings, Vec::new()).unwrap());
    case
}

#[test]
fn descriptors_have_the_sizes_and_the_order_of_radv() {
    use DescriptorType::*;
    let types = [
        UniformBuffer,
        StorageBuffer,
        CombinedImageSampler,
        Sampler,
        SampledImage,
        StorageImage,
        UniformTexelBuffer,
    ];
    let bindings = (0..)
        .zip(types)
        .map(|(binding, ty)| ResourceBinding::new(0, binding, ty));
    let layout = with_bindings(copy_from_sets(1), bindings.collect())
        .checked()
        .layout;
    let set = &layout.descriptors.sets()[0];
    let offsets: Vec<u32> = set.bindings.iter().map(|placed| placed.offset).collect();
    // The last binding is no image, so the images come first.
    assert_eq!(offsets, [192, 208, 0, 224, 96, 160, 240]);
}

#[test]
fn dynamic_buffers_and_inline_blocks_are_read() {
    let mut dynamic = ResourceBinding::new(0, 0, DescriptorType::UniformBuffer);
    dynamic.dynamic = true;
    let mut storage = ResourceBinding::new(0, 1, DescriptorType::StorageBuffer);
    storage.dynamic = true;
    let mut inline = ResourceBinding::new(1, 0, DescriptorType::InlineUniformBlock);
    inline.count = 16;
    let layout = with_bindings(copy_from_sets(2), vec![dynamic, storage, inline])
        .checked()
        .layout;
    let mut arguments = layout.stages[0].arguments.clone();
    arguments.sort();
    assert_eq!(
        arguments,
        [
            ArgumentKind::DescriptorSet.at(1),
            ArgumentKind::DynamicBuffers.at(0)
        ]
    );
}

#[test]
fn sets_that_outnumber_the_registers_are_found_through_a_table() {
    for (sets, is_indirect, registers) in [(14, false, 16), (15, true, 3)] {
        let layout = copy_from_sets(sets).checked().layout;
        let user_data = &layout.stages[0].user_data;
        assert_eq!(
            (user_data.indirect_sets, user_data.count),
            (is_indirect, registers)
        );
    }
}

#[test]
fn the_set_of_an_acceleration_structure_has_a_register_for_the_driver() {
    let bindings = vec![
        ResourceBinding::new(0, 0, DescriptorType::UniformBuffer),
        ResourceBinding::new(0, 1, DescriptorType::StorageBuffer),
        ResourceBinding::new(3, 0, DescriptorType::AccelerationStructure),
    ];
    let layout = with_bindings(copy_from_sets(1), bindings).checked().layout;
    let sets = [0, 3].map(|slot| ArgumentKind::DescriptorSet.at(slot));
    assert_eq!(layout.stages[0].arguments, sets);
}

#[test]
fn a_descriptor_from_the_wrong_place_is_caught() {
    copy_from_sets(1).assert_caught(|compiled| {
        rewrite(&mut compiled.stages[0], |b, load: LoadConstantAmd| {
            let offset = b.imm_u32(16);
            Rewrite::Value(b.emit(b.current_type(), LoadConstantAmd { offset, ..load }))
        });
    });
}

const TEXTURED: &str = r#"
    var uniform @sky: sampled_image<cube, f32, traits=arrayed> [set=0, binding=0]
    var uniform @tiles: sampled_image<2d, f32> [set=0, binding=1]
    var input @direction: f32x4 [location=0]
    var output @first: f32x4 [location=0]
    var output @second: f32x4 [location=1]
    entry fragment "main" @main(@direction, @first, @second) [origin_upper_left]
    fn @main() {
      %direction: f32x4 = load @direction
      %uv: f32x2 = shuffle %direction, %direction, (0, 1)
      %sky: sampled_image<cube, f32, traits=arrayed> = load @sky
      %tiles: sampled_image<2d, f32> = load @tiles
      %first: f32x4 = tex_sample %sky, %direction
      %second: f32x4 = tex_gather %tiles, %uv, component=2, offset=i32x2(-3i32, 5i32)
      store @first, %first
      store @second, %second
    }"#;

#[test]
fn wrong_operands_of_a_texture_instruction_are_caught() {
    let vertex = r#"
        shader vertex
        var input @in: f32x4 [location=0]
        var output @out: f32x4 [location=0]
        fn @main() {
          %in: f32x4 = load @in
          store @out, %in
        }"#;
    let case = Case::parse(&[vertex, TEXTURED]);
    let edits: [fn(&mut ImageSampleAmd); 4] = [
        |gather| gather.image_high = gather.image,
        |gather| gather.sampler = gather.image,
        |gather| gather.offset = None,
        |gather| gather.channels = 1,
    ];
    for edit in edits {
        case.assert_caught(|compiled| trial::edit_last(&mut compiled.stages[1], edit));
    }
}

/// A driver whose sets are arrays of 64-bit addresses, with one for each binding.
fn lower_to_addresses(shader: &mut Shader, facts: &StageFacts) {
    rewrite_each(shader, |b, inst| {
        let Some(reference) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        let entry = LoadConstantAmd {
            table: ArgumentKind::DescriptorSet
                .at(reference.binding.slot)
                .load(b),
            offset: b.imm_u32(8 * reference.binding.declared.binding),
            align: Align::bytes(8),
        };
        let start = b.emit(Scalar::U64.into(), entry);
        if let Some(LoadUbo {
            offset,
            align,
            access,
            ..
        }) = b.intrinsic(inst)
        {
            let offset = b.convert(offset, Scalar::U64);
            let address = b.iadd(start, offset);
            return Rewrite::Value(b.emit(
                b.current_type(),
                LoadGlobal {
                    address,
                    align,
                    access,
                },
            ));
        }
        let StoreSsbo {
            value,
            offset,
            align,
            access,
            mask,
            ..
        } = b.intrinsic(inst).unwrap();
        let offset = b.convert(offset, Scalar::U64);
        let address = b.iadd(start, offset);
        b.effect(StoreGlobal {
            value,
            address,
            align,
            access,
            mask,
        });
        Rewrite::Remove
    });
}

#[test]
fn a_driver_can_lower_descriptors_itself() {
    let case = copy_from_sets(2);
    let mut step = |shader: &mut Shader, facts: &StageFacts| {
        lower_to_addresses(shader, facts);
        Ok(())
    };
    let compiled = Aco::compile_with_descriptors(
        case.source.clone(),
        &case.key,
        &case.options,
        &mut step,
        &mut (),
    )
    .unwrap();
    Aco::instruction_set(Stage::Compute, &case.key)
        .check(&compiled.stages[0])
        .unwrap();
    assert_eq!(trial::all::<LoadGlobal>(&compiled.stages[0]).len(), 2);
    let stage = &compiled.layout.stages[0];
    assert_eq!(
        stage.arguments,
        [0, 1].map(|slot| ArgumentKind::DescriptorSet.at(slot))
    );
    assert_eq!(stage.registers, [2, 3]);
    assert_eq!(compiled.layout.descriptors.sets(), []);
}
