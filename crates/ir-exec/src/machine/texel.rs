//! What reading and writing one texel does, for shared intrinsics and for models alike.

use ir_core::{AluOp, Dim, ImageTraits, Scalar};

use super::Machine;
use super::alu::{Alu, TypedWord};
use super::filter::NULL_TEXEL;
use crate::inputs::texture::{Texture, TexturePoint, texel_addresses, texel_component};
use crate::inputs::world::Space;
use crate::{AtomicUpdate, Image, Stop, Texel, Word};

/// How far a fetch moves for each texel, compared with a sample, so that neighbours clearly differ.
const FETCH_SCALE: f64 = 4.0;
const ALPHA: usize = 3;

impl Machine<'_, '_> {
    /// Reads a texel of a texture, a texel buffer, an input attachment or a storage image.
    pub(super) fn read_texel(&mut self, image: &Image, texel: Texel, scalar: Scalar) -> [Word; 4] {
        let texel = normalized(image, texel);
        let space = Space::Image(image.binding);
        if self.is_out_of_bounds(image, texel) {
            let was_written = addresses(image, texel)
                .is_some_and(|addresses| self.device.dropped.contains(&(space, addresses[0])));
            return match was_written {
                true => [Word::UNDEFINED; 4],
                false => NULL_TEXEL.map(|channel| texel_component(scalar, channel)),
            };
        }
        if !image.ty.traits.contains(ImageTraits::STORAGE) || image.ty.dim == Dim::Subpass {
            let channels = self.fetch(image, texel);
            return channels.map(|channel| texel_component(scalar, channel));
        }
        let Some(addresses) = addresses(image, texel) else {
            return [Word::UNDEFINED; 4];
        };
        let channels = self.device.world.descriptors.channels(image);
        let kept = kept_as(scalar);
        std::array::from_fn(|channel| {
            if channel >= channels {
                return missing_channel(scalar, channel);
            }
            convert(self.read(0, space, addresses[channel], kept), kept, scalar)
        })
    }

    /// Writes a texel of a storage image. Channels that `words` lacks become undefined.
    pub(super) fn write_texel(
        &mut self,
        lane: u32,
        image: &Image,
        texel: Texel,
        scalar: Scalar,
        words: &[Word],
    ) -> Result<(), Stop> {
        let Some(addresses) = self.written_addresses(image, texel) else {
            return Ok(());
        };
        let channels = self.device.world.descriptors.channels(image);
        let kept = kept_as(scalar);
        for (channel, address) in addresses.into_iter().enumerate().take(channels) {
            let word = convert(
                words.get(channel).copied().unwrap_or_default(),
                scalar,
                kept,
            );
            self.write(lane, Space::Image(image.binding), address, kept, word)?;
        }
        Ok(())
    }

    /// Does an atomic on one channel of a texel, and returns what that held.
    pub(super) fn texel_atomic(
        &mut self,
        lane: u32,
        image: &Image,
        texel: Texel,
        channel: usize,
        step: AtomicUpdate,
    ) -> Result<Word, Stop> {
        let Some(addresses) = self.written_addresses(image, texel) else {
            return Ok(Word::UNDEFINED);
        };
        self.atomic(lane, Space::Image(image.binding), addresses[channel], step)
    }

    /// Where a write to `texel` goes, unless it is dropped.
    fn written_addresses(&mut self, image: &Image, texel: Texel) -> Option<[u64; 4]> {
        let texel = normalized(image, texel);
        let addresses = addresses(image, texel)?;
        if self.is_out_of_bounds(image, texel) {
            let space = Space::Image(image.binding);
            if !self.device.is_lowered {
                self.device.dropped.insert((space, addresses[0]));
            }
            return None;
        }
        Some(addresses)
    }

    /// Only a robust image has bounds. Any other goes on, so that seeded coordinates reach texels.
    fn is_out_of_bounds(&self, image: &Image, texel: Texel) -> bool {
        if !self.device.world.descriptors.is_robust_image(image) {
            return false;
        }
        let is_below = |index: i32, end: u32| u32::try_from(index).is_ok_and(|index| index < end);
        let level = texel.level as u32;
        let is_inside = is_below(texel.level, image.levels)
            && is_below(texel.layer, image.slices())
            && is_below(texel.sample, image.samples)
            && (0..3).all(|axis| is_below(texel.coords[axis], image.texels(level, axis)));
        !is_inside
    }

    fn fetch(&self, image: &Image, texel: Texel) -> [f64; 4] {
        let texture = Texture {
            seed: self.device.world.seed,
            image: image.binding,
            sampler: None,
        };
        let along = |axis: usize| {
            f64::from(texel.coords[axis]) * FETCH_SCALE / f64::from(image.extent[axis])
        };
        texture.channels(TexturePoint {
            coords: [0, 1, 2].map(along),
            layer: texel.layer.into(),
            // At most one of the two is not 0.
            level: f64::from(texel.level) + f64::from(texel.sample),
        })
    }
}

/// `texel`, with 0 for whatever the image's type has no use for.
fn normalized(image: &Image, mut texel: Texel) -> Texel {
    texel.coords[image.axes()..].fill(0);
    if !image.is_arrayed() && !matches!(image.ty.dim, Dim::Cube | Dim::Subpass) {
        texel.layer = 0;
    }
    if image.ty.traits.contains(ImageTraits::MULTISAMPLED) {
        texel.level = 0;
    } else {
        texel.sample = 0;
    }
    texel
}

/// Where the channels of a storage image's texel lie. The layer is the coordinate after the last.
fn addresses(image: &Image, texel: Texel) -> Option<[u64; 4]> {
    let mut coords = texel.coords;
    if let Some(after_last) = coords.get_mut(image.axes()) {
        *after_last = texel.layer;
    }
    texel_addresses(coords.map(i64::from), texel.sample.into())
}

/// A storage image keeps at least 32 bits a channel, however narrow the shader's values are.
fn kept_as(scalar: Scalar) -> Scalar {
    match scalar {
        _ if scalar.bits() >= 32 => scalar,
        _ if scalar.is_float() => Scalar::F32,
        _ if scalar.is_signed() => Scalar::I32,
        _ => Scalar::U32,
    }
}

fn convert(word: Word, scalar: Scalar, to: Scalar) -> Word {
    let op = match scalar {
        _ if scalar == to => return word,
        _ if scalar.is_float() => AluOp::F2F,
        _ if scalar.is_signed() => AluOp::S2S,
        _ => AluOp::U2U,
    };
    Alu::Faithful.scalar(op, to, &[TypedWord { scalar, word }])
}

/// What a load gives for a channel that the format lacks: 1 for alpha, and otherwise 0.
fn missing_channel(scalar: Scalar, channel: usize) -> Word {
    if channel < ALPHA {
        Word::ZERO
    } else if scalar.is_float() {
        Word::from_float(scalar, 1.0)
    } else {
        Word::new(1)
    }
}
