//! Byte offsets into storage images.

use ir_exec::{Binding, Invocation, Stop};

use crate::intrinsics::TexelAddressIr3;

/// The executor's images have no memory layout, so each gets strides that no neighbour has.
pub(super) fn strides(image: Binding) -> [u32; 3] {
    let own = [image.set, image.binding, image.element]
        .into_iter()
        .fold(0, |sum, it| (31 * sum + it % 251) % 251);
    [4 << (own % 3), 4096 + 64 * own, (1 << 20) + 4096 * own]
}

/// Gives the coordinate back if the offset is that texel's.
pub(super) fn check_address(run: &mut dyn Invocation, it: TexelAddressIr3) -> Result<(), Stop> {
    let image = run
        .binding(run.u32(it.image)?)
        .ok_or_else(|| Stop::undefined("it uses no bound image"))?;
    let coord = run.src(it.coord).to_vec();
    let expected = coord
        .iter()
        .zip(strides(image))
        .try_fold(0u32, |sum, (along, stride)| {
            Some(sum.wrapping_add(along.u32()?.wrapping_mul(stride)))
        });
    if expected.is_some() && expected != run.src(it.offset)[0].u32() {
        return Err(Stop::fault(
            "an image is accessed at the offset of another texel",
        ));
    }
    (0..)
        .zip(coord)
        .for_each(|(axis, along)| run.set_result(axis, along));
    Ok(())
}
