//! Byte offsets into storage images.

use ir_exec::{Binding, Invocation, Stop, Word};

use crate::intrinsics::TexelAddressIr3;

/// The bytes per pixel, the y stride and the z stride of an image.
///
/// The executor's images have no memory layout, so these are made up from a hash of the binding.
/// Code that reads another image's strides then computes a wrong offset.
pub(super) fn strides(image: Binding) -> [u32; 3] {
    const HASH_FACTOR: u32 = 31;
    const HASH_RANGE: u32 = 251;
    let mut hash = 0;
    for part in [image.set, image.binding, image.element] {
        hash = (HASH_FACTOR * hash + part % HASH_RANGE) % HASH_RANGE;
    }
    let pixel = 4 << (hash % 3);
    let row = 4096 + 64 * hash;
    let layer = (1 << 20) + 4096 * hash;
    [pixel, row, layer]
}

/// The offset of the texel at `coord`, unless that is undefined.
fn offset_of(image: Binding, coord: &[Word]) -> Option<u32> {
    let mut offset = 0u32;
    for (position, stride) in coord.iter().zip(strides(image)) {
        offset = offset.wrapping_add(position.u32()?.wrapping_mul(stride));
    }
    Some(offset)
}

/// Gives the coordinate back if the offset is that texel's.
pub(super) fn check_address(
    run: &mut dyn Invocation,
    address: TexelAddressIr3,
) -> Result<(), Stop> {
    let image = run
        .binding(run.u32(address.image)?)
        .ok_or_else(|| Stop::undefined("it uses no bound image"))?;
    let coord = run.src(address.coord).to_vec();
    if let Some(expected) = offset_of(image, &coord)
        && run.src(address.offset)[0].u32() != Some(expected)
    {
        return Err(Stop::fault(
            "an image is accessed at the offset of another texel",
        ));
    }
    for (axis, position) in (0..).zip(coord) {
        run.set_result(axis, position);
    }
    Ok(())
}
