//! Storage images: the typed messages, and the memory that their surface states describe.

use ir_core::intrinsics::{AtomicOp, GlobalAtomic};
use ir_core::{Dim, ImageFormat, ImageTraits, Scalar, Type, Value};
use ir_exec::{AtomicUpdate, Binding, Handled, Image, Invocation, Stop, Texel, Word};

use super::{BrwModel, require, set_results};
use crate::intrinsics::{Heap, ImageAtomicIntel, ImageLoadIntel, ImageStoreIntel};

/// The model's views leave out this many slices or layers at the start of their images.
pub(super) const SLICES_OUTSIDE_VIEW: u32 = 2;
/// The upper half of the first image's address. It lies above all of the executor's memories.
const FIRST_IMAGE_PAGE: u32 = 0x7fff_0000;
/// `RENDER_SURFACE_STATE`'s number for Tile4.
const TILE_4: u32 = 3;
/// For each bit of an offset in a tile, lowest first, whether it is the next bit of the row, and not
/// of the column (`tile4_swiz` in `isl.c`).
const IS_ROW_BIT: [u32; 12] = [0, 0, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1];

pub(super) fn is_storage(image: &Image) -> bool {
    image.ty.traits.contains(ImageTraits::STORAGE) && image.ty.dim != Dim::Subpass
}

fn is_wide(image: &Image) -> bool {
    image.ty.texel.bits() == 64
}

/// The texel that a message's coordinates name, if they are defined.
pub(super) fn texel_at(run: &dyn Invocation, image: &Image, coord: Value) -> Option<Texel> {
    // Coordinates are signed, also in the 16 bits of a multisampled fetch.
    let scalar = run.shader().ty(coord).scalar()?;
    let mut texel = Texel::default();
    let axes = texel.coords[..image.axes()].iter_mut();
    for (along, word) in axes.chain([&mut texel.layer]).zip(run.src(coord)) {
        *along = scalar.sign_extend(word.u32()?.into()) as i32;
    }
    Some(texel)
}

fn written_texel(run: &dyn Invocation, image: &Image, coord: Value) -> Result<Texel, Stop> {
    texel_at(run, image, coord)
        .ok_or_else(|| Stop::undefined("a texel's coordinates are undefined"))
}

fn update(
    run: &dyn Invocation,
    op: AtomicOp,
    data: Option<Value>,
    compare: Option<Value>,
) -> AtomicUpdate {
    let ty = data.map_or(run.result_type(), |data| run.shader().ty(data));
    let word = |operand: Option<Value>| operand.map_or(Word::ZERO, |value| run.src(value)[0]);
    AtomicUpdate {
        op,
        scalar: ty.scalar().expect("an atomic is on a number"),
        data: word(data),
        compare: word(compare),
    }
}

/// The data port has no 64-bit channels. It sees such an image as two channels of 32 bits.
fn check_format(image: &Image, format: ImageFormat, texel: Type) -> Result<(), Stop> {
    require(
        texel.bits() == u32::BITS && (!is_wide(image) || format == ImageFormat::RG32UI),
        "the data port cannot convert this format",
    )
}

/// How the model's driver has laid out an image in memory. Some are linear and some tiled.
struct Surface {
    is_tiled: bool,
    pitch: u32,
    layer_rows: u32,
}

impl Surface {
    fn of(image: &Image) -> Self {
        Self {
            is_tiled: (image.binding.binding + image.binding.element).is_multiple_of(2),
            pitch: (8 * image.extent[0]).max(1).next_multiple_of(128),
            layer_rows: image.extent[1].max(1).next_multiple_of(4),
        }
    }

    /// The byte in its row, and the row, that lie `offset` bytes into the image.
    fn column_and_row(&self, offset: u32) -> [u32; 2] {
        if !self.is_tiled {
            return [offset % self.pitch, offset / self.pitch];
        }
        let tile = offset >> IS_ROW_BIT.len();
        let tiles_across = self.pitch / 128;
        let mut place = [tile % tiles_across, tile / tiles_across];
        for (bit, &axis) in IS_ROW_BIT.iter().enumerate().rev() {
            place[axis as usize] = place[axis as usize] << 1 | offset >> bit & 1;
        }
        place
    }
}

impl BrwModel {
    /// The image of a message's surface. `storage` says whether it must be a storage image, or must
    /// not be one.
    pub(super) fn image(
        &self,
        run: &dyn Invocation,
        surface: Value,
        dim: Dim,
        arrayed: bool,
        storage: Option<bool>,
    ) -> Result<Image, Stop> {
        let binding = self.state(run, surface, Heap::Surface)?;
        let suits = |image: &Image| {
            let shape = match image.ty.dim {
                Dim::Cube if is_storage(image) => (Dim::D2, true),
                Dim::Subpass => (Dim::Subpass, true),
                other => (other, image.is_arrayed()),
            };
            shape == (dim, arrayed) && storage.is_none_or(|storage| storage == is_storage(image))
        };
        let image = run.images(binding).into_iter().find(suits);
        image.ok_or_else(|| Stop::fault("a message does not suit its surface"))
    }

    pub(super) fn load_texel(
        &self,
        run: &mut dyn Invocation,
        load: ImageLoadIntel,
    ) -> Result<(), Stop> {
        let image = self.image(run, load.surface, load.dim, load.arrayed, Some(true))?;
        let ty = run.result_type();
        check_format(&image, load.format, ty)?;
        let Some(texel) = texel_at(run, &image, load.coord) else {
            return Ok(());
        };
        if is_wide(&image) {
            let [red, ..] = run.read_texel(&image, texel, image.ty.texel);
            set_results(run, [0, u32::BITS].map(|first| red.field(first, u32::BITS)));
        } else {
            let channels = run.read_texel(&image, texel, ty.scalar().unwrap_or(Scalar::U32));
            set_results(run, channels);
        }
        Ok(())
    }

    pub(super) fn store_texel(
        &self,
        run: &mut dyn Invocation,
        store: ImageStoreIntel,
    ) -> Result<(), Stop> {
        let image = self.image(run, store.surface, store.dim, store.arrayed, Some(true))?;
        let ty = run.shader().ty(store.value);
        check_format(&image, store.format, ty)?;
        let texel = written_texel(run, &image, store.coord)?;
        match *run.src(store.value) {
            [low, high] if is_wide(&image) => {
                let red = low.with_field(u32::BITS, u32::BITS, high);
                run.write_texel(&image, texel, image.ty.texel, &[red])
            }
            ref channels => {
                let channels = channels.to_vec();
                run.write_texel(&image, texel, ty.scalar().unwrap_or(Scalar::U32), &channels)
            }
        }
    }

    pub(super) fn texel_atomic(
        &self,
        run: &mut dyn Invocation,
        atomic: ImageAtomicIntel,
    ) -> Result<Word, Stop> {
        let image = self.image(run, atomic.surface, atomic.dim, atomic.arrayed, Some(true))?;
        require(!is_wide(&image), "a typed atomic has 32 bits")?;
        let texel = written_texel(run, &image, atomic.coord)?;
        let update = update(run, atomic.op, atomic.data, atomic.compare);
        run.texel_atomic(&image, texel, update)
    }

    /// A dword of a storage image's `RENDER_SURFACE_STATE`, if the descriptor has one and the dword
    /// is not a buffer's.
    pub(super) fn image_state(
        &mut self,
        run: &dyn Invocation,
        binding: Binding,
        dword: u32,
    ) -> Option<Word> {
        let image = run.images(binding).into_iter().find(is_storage)?;
        let surface = Surface::of(&image);
        Some(Word::from(match dword {
            0 => (TILE_4 * u32::from(surface.is_tiled)) << 12,
            1 => surface.layer_rows / 4,
            3 => surface.pitch - 1,
            4 => (image.extent[2].wrapping_sub(1) & 0x7ff) << 7 | SLICES_OUTSIDE_VIEW << 18,
            8 if is_wide(&image) => 0,
            9 if is_wide(&image) => {
                if !self.addressed_images.contains(&binding) {
                    self.addressed_images.push(binding);
                }
                FIRST_IMAGE_PAGE
                    + self
                        .addressed_images
                        .iter()
                        .position(|&other| other == binding)? as u32
            }
            _ => return None,
        }))
    }

    /// Executes an atomic if its address is within an image.
    pub(super) fn atomic_at_texel_address(
        &self,
        run: &mut dyn Invocation,
        atomic: GlobalAtomic,
    ) -> Result<Handled, Stop> {
        let address = run.src(atomic.address)[0].bits().unwrap_or(0);
        let position = ((address >> u32::BITS) as u32).wrapping_sub(FIRST_IMAGE_PAGE);
        let image = self
            .addressed_images
            .get(position as usize)
            .and_then(|&binding| run.images(binding).into_iter().find(is_wide));
        let Some(image) = image else {
            return Ok(Handled::No);
        };
        let mut texel = Texel::default();
        if image.ty.dim == Dim::Buffer {
            texel.coords[0] = (address as u32 / 8) as i32;
        } else {
            let surface = Surface::of(&image);
            let [column, row] = surface.column_and_row(address as u32);
            let slice = (row / surface.layer_rows).wrapping_sub(SLICES_OUTSIDE_VIEW) as i32;
            texel.coords = [
                (column / 8) as i32,
                (row % surface.layer_rows) as i32,
                slice,
            ];
            texel.layer = slice;
        }
        let update = update(run, atomic.op, atomic.data, atomic.compare);
        let old = run.texel_atomic(&image, texel, update)?;
        if run.result_type() != Type::VOID {
            run.set_result(0, old);
        }
        Ok(Handled::Yes)
    }
}
