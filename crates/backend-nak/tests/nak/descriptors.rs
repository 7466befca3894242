//! Descriptors from outside: a driver's own scheme, and the layout that a driver stores.

use backend_nak::intrinsics::{LdcNv, StoreGlobalNv, TexNv};
use backend_nak::resources::DescriptorRef;
use backend_nak::{Backend, Layout, Nak, StageFacts, descriptors};
use ir_builder::{Rewrite, rewrite_each};
use ir_core::intrinsics::{Align, LoadDescriptor, StoreGlobal, StoreSsbo};
use ir_core::{Scalar, Shader, Type};
use trial::all;

use crate::Case;
use crate::examples::{FRAGMENT, VERTEX};

/// Stores a sample of a cube, in a direction that comes from the push constants.
pub(crate) const SAMPLES_A_CUBE: &str = r#"
    var uniform @other: sampled_image<cube, f32> [set=0, binding=1]
    var uniform @texture: sampled_image<cube, f32> [set=0, binding=2]
    entry compute "main" @main() [local_size(1, 1, 1)]
    fn @main() {
      %data: u32 = vulkan_resource_index 0, kind=storage, set=0, binding=0
      %direction: f32x3 = load_push_constant 0, align=16
      %other: sampled_image<cube, f32> = load @other
      %texture: sampled_image<cube, f32> = load @texture
      %first: f32x4 = tex_sample_lod %other, %direction, lod=0.0
      %second: f32x4 = tex_sample_lod %texture, %direction, lod=0.0
      store_ssbo %first, %data, 0, align=16
      store_ssbo %second, %data, 16, align=16
    }"#;

/// A scheme in which bank 5 has 8 bytes for each binding.
fn lower_own_descriptors(shader: &mut Shader, facts: &StageFacts) {
    rewrite_each(shader, |b, inst| {
        let Some(descriptor) = DescriptorRef::of(b, facts, inst) else {
            return Rewrite::Keep;
        };
        let entry = LdcNv {
            bank: b.imm_u32(5),
            offset: b.imm_u32(0),
            base: 8 * descriptor.binding.declared.binding,
            align: Align::bytes(8),
        };
        if let Some(load) = b.intrinsic::<LoadDescriptor>(inst) {
            assert_eq!(load.field, descriptors::HANDLE);
            return Rewrite::Value(b.emit(Type::U32, entry));
        }
        let store: StoreSsbo = b.intrinsic(inst).unwrap();
        let start = b.emit(Scalar::U64.into(), entry);
        let offset = b.convert(store.offset, Scalar::U64);
        let address = b.iadd(start, offset);
        b.effect(StoreGlobal {
            value: store.value,
            address,
            align: store.align,
            access: store.access,
            mask: store.mask,
        });
        Rewrite::Remove
    });
}

#[test]
fn a_driver_can_lower_descriptors_itself() {
    let case = Case::parse(&[SAMPLES_A_CUBE]);
    let mut step = |shader: &mut Shader, facts: &StageFacts| {
        lower_own_descriptors(shader, facts);
        Ok(())
    };
    let mut compiled =
        Nak::compile_with_descriptors(case.source, &case.key, &case.options, &mut step, &mut ())
            .unwrap();
    assert!(compiled.layout.stages[0].set_banks.is_empty());
    let code = &mut compiled.stages[0];
    let handles = all::<TexNv>(code).into_iter().map(|tex| tex.bank_handle);
    assert_eq!(Vec::from_iter(handles), [0x5_0008, 0x5_0010]);
    assert_eq!(all::<StoreGlobalNv>(code).len(), 2);

    let finished = code.to_string();
    Nak::legalize(code, &compiled.facts[0], &case.key, &case.options).unwrap();
    pretty_assertions::assert_eq!(code.to_string(), finished);
}

#[test]
fn a_layout_comes_back_from_json() {
    for stages in [&[VERTEX, FRAGMENT][..], &[SAMPLES_A_CUBE]] {
        let layout = Case::parse(stages).compile().unwrap().layout;
        let text = serde_json::to_string(&layout).unwrap();
        assert_eq!(serde_json::from_str::<Layout>(&text).unwrap(), layout);
    }
}

#[test]
fn constant_data_is_in_a_bank_unless_it_is_too_large() {
    for (bytes, bank) in [(64u32, Some(1)), (0x1_0040, None)] {
        let mut case = Case::parse(&[&format!(
            r#"
            entry compute "main" @main() [local_size(1, 1, 1)]
            fn @main() {{
              %given: u32 = load_push_constant 0
              %step: u32 = iand %given, 60
              %offset: u32 = iadd %step, {}
              %value: u32 = load_constant_data %offset
              store_ssbo %value, 0, 0
            }}"#,
            bytes - 64
        )]);
        case.source[0].storage.constant_data = (0..bytes).map(|byte| (byte % 251) as u8).collect();
        assert_eq!(case.checked().layout.stages[0].constant_data_bank, bank);
    }
}
