//! A texture or image operation, taken apart.

use ir_builder::Builder;
use ir_core::intrinsics::{
    Access, AtomicOp, Axis, Derivative, Detail, LoadSystemValue, Ordering, Scope, TexFlags,
};
use ir_core::{AluOp, BuiltIn, ImageType, Scalar, Type, Value, Values};

use super::DescriptorRef;

/// A texture or image operation, with each operand as 32-bit scalars. Projection has been applied.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImageAccess {
    /// What it does.
    pub operation: ImageOperation,
    /// The image's type.
    pub ty: ImageType,
    /// The image.
    pub image: DescriptorRef,
    /// The sampler, if it filters, gathers or asks for a level of detail.
    pub sampler: Option<DescriptorRef>,
    /// A coordinate for each axis: an `f32` with a sampler, and otherwise an `i32`. A cube has a
    /// direction of three with a sampler, and otherwise two, with its face as the layer.
    pub coords: Values,
    /// The layer, of the same type. A float is not rounded yet.
    pub layer: Option<Value>,
    /// An `i32` for each axis, which is added to the texel's coordinates; or none.
    pub offset: Values,
    /// The depth to compare with.
    pub dref: Option<Value>,
    /// The lowest level of detail to use.
    pub min_lod: Option<Value>,
    /// Which sample of a multisampled image.
    pub sample: Option<Value>,
    /// Its variations. [`TexFlags::PROJECTIVE`] is never among them.
    pub flags: TexFlags,
    /// How a storage image's load or store behaves.
    pub access: Access,
    /// The scope of that, or of an atomic.
    pub scope: Scope,
    /// The type of the texel or the answer, without a residency code; or [`Type::VOID`].
    pub result: Type,
    /// A bit for each component of `result` that is used. The others may be left undefined.
    pub used: u32,
}

/// What an [`ImageAccess`] does.
#[derive(Clone, Debug, PartialEq)]
pub enum ImageOperation {
    /// Filters the texture.
    Sample(Level),
    /// Gives one component, or the comparison, of each of four texels.
    Gather {
        /// Which component. It is 0 for a comparison.
        component: u32,
        /// An offset for each texel, if each has its own.
        offsets: Option<[[i32; 2]; 4]>,
    },
    /// Reads one texel of a texture or of a uniform texel buffer.
    Fetch {
        /// The mip level, if it is given.
        lod: Option<Value>,
    },
    /// Gives the mip level that sampling would use, and the level of detail before clamping.
    QueryLod,
    /// Reads a texel of a storage image or an input attachment.
    Load,
    /// Writes a texel of a storage image.
    Store {
        /// The texel, in the type that the shader has it.
        value: Value,
    },
    /// An atomic operation on a texel.
    Atomic {
        /// The operation.
        op: AtomicOp,
        /// Its operand.
        data: Option<Value>,
        /// What compare-and-swap expects.
        compare: Option<Value>,
        /// The order that it imposes.
        order: Ordering,
    },
    /// Gives the size in texels, then the number of layers or of whole cubes.
    Size {
        /// The mip level, if it is given.
        lod: Option<Value>,
    },
    /// Gives the number of mip levels.
    Levels,
    /// Gives the number of samples in a texel.
    Samples,
}

/// How a sample's level of detail is found.
#[derive(Clone, Debug, PartialEq)]
pub enum Level {
    /// From the coordinates of the neighbours in the quad.
    Implicit,
    /// So, and then this is added.
    Bias(Value),
    /// It is given.
    Explicit(Value),
    /// From how each coordinate changes from one pixel to the next.
    Gradients {
        /// Along x.
        ddx: Values,
        /// Along y.
        ddy: Values,
    },
}

/// What a lowered [`ImageAccess`] gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImageResult {
    /// The texel or the answer, unless there is none. It has at least the components of
    /// [`ImageAccess::result`]. Of the same width it is taken bit for bit, and else converted.
    pub value: Option<Value>,
    /// For a sparse access, the 32-bit code that `sparse_resident` will be given.
    pub residency: Option<Value>,
}

impl From<Value> for ImageResult {
    fn from(value: Value) -> Self {
        Self {
            value: Some(value),
            residency: None,
        }
    }
}

impl ImageAccess {
    /// Whether it also gives a residency code.
    pub fn is_sparse(&self) -> bool {
        self.flags.contains(TexFlags::SPARSE)
    }

    /// The offset, if it is a constant. It is 0 on the axes that the image lacks.
    pub fn constant_offset(&self, b: &Builder<'_>) -> Option<[i32; 3]> {
        let mut offset = [0; 3];
        for (axis, &value) in offset.iter_mut().zip(self.offset.iter()) {
            *axis = b.const_bits(value)? as i32;
        }
        Some(offset)
    }

    /// Adds the offset of a fetch to its coordinates.
    pub fn add_offset_to_coords(&mut self, b: &mut Builder<'_>) {
        let offset = std::mem::take(&mut self.offset);
        for (coord, &step) in self.coords.iter_mut().zip(offset.iter()) {
            *coord = b.iadd(*coord, step);
        }
    }

    /// Makes an input attachment's coordinates, which count from this fragment, count from the
    /// image's corner.
    pub fn add_fragment_to_coords(&mut self, b: &mut Builder<'_>) {
        let which = BuiltIn::FRAG_COORD;
        let position = b.emit(Type::F32.with_components(4), LoadSystemValue { which });
        for (axis, coord) in (0..).zip(self.coords.iter_mut()) {
            let along = b.extract(position, axis);
            let pixel = b.convert(along, Scalar::I32);
            *coord = match b.const_bits(*coord) {
                Some(0) => pixel,
                _ => b.iadd(pixel, *coord),
            };
        }
    }

    /// Turns an implicit level of detail into gradients. Any other access stays as it is.
    pub fn use_gradients(&mut self, b: &mut Builder<'_>) {
        let scale = match self.operation {
            ImageOperation::Sample(Level::Implicit) => None,
            // Doubling the gradients adds one to the level.
            ImageOperation::Sample(Level::Bias(bias)) => Some(b.alu(AluOp::FExp2, &[bias])),
            _ => return,
        };
        let [ddx, ddy] = [Axis::X, Axis::Y].map(|axis| {
            let slopes = self.coords.iter().map(|&value| {
                let detail = Detail::Any;
                let slope = b.emit(
                    Type::F32,
                    Derivative {
                        value,
                        axis,
                        detail,
                    },
                );
                scale.map_or(slope, |scale| b.fmul(slope, scale))
            });
            slopes.collect()
        });
        self.operation = ImageOperation::Sample(Level::Gradients { ddx, ddy });
    }

    /// For a gather with an offset for each texel, on hardware that has one for all: four gathers.
    /// Texel `n` of the result is the last component of gather `n`.
    pub fn as_four_gathers(&self, b: &mut Builder<'_>) -> Option<[Self; 4]> {
        /// The texel at the low corner of a footprint, which an offset picks.
        const LOW_CORNER: u32 = 3;
        let ImageOperation::Gather {
            component,
            offsets: Some(offsets),
        } = self.operation
        else {
            return None;
        };
        Some(offsets.map(|offset| Self {
            operation: ImageOperation::Gather {
                component,
                offsets: None,
            },
            offset: offset.into_iter().map(|step| b.imm_i32(step)).collect(),
            used: 1 << LOW_CORNER,
            ..self.clone()
        }))
    }

    /// Runs `lower` on this access with uniform descriptors. See [`DescriptorRef::uniformly`].
    pub fn uniformly(
        &self,
        b: &mut Builder<'_>,
        lower: impl FnOnce(&mut Builder<'_>, Self) -> ImageResult,
    ) -> ImageResult {
        let has_value = self.result != Type::VOID;
        let types = [
            has_value.then_some(self.result),
            self.is_sparse().then_some(Type::U32),
        ];
        let types: Vec<Type> = types.into_iter().flatten().collect();
        // A combined image and sampler has one element for both.
        let sampler = self.sampler.filter(|sampler| {
            sampler.element != self.image.element || sampler.non_uniform != self.image.non_uniform
        });
        let descriptors: Vec<DescriptorRef> = [self.image].into_iter().chain(sampler).collect();

        let values = DescriptorRef::uniformly(b, &descriptors, &types, |b, uniform| {
            let mut access = self.clone();
            access.image = uniform[0];
            if let Some(sampler) = &mut access.sampler {
                let same_element = uniform[uniform.len() - 1];
                sampler.element = same_element.element;
                sampler.non_uniform = false;
            }
            let result = lower(b, access);
            self.fit(b, result)
        });
        ImageResult {
            value: has_value.then(|| values[0]),
            residency: self.is_sparse().then(|| values[values.len() - 1]),
        }
    }

    /// The value in the type of the result if there is one, and then any residency code.
    pub(super) fn fit(&self, b: &mut Builder<'_>, result: ImageResult) -> Values {
        let mut values = Values::new();
        if let Some(scalar) = self.result.scalar() {
            let value = result.value.expect("the access has a result");
            let mut value = b.swizzle(value, 0..self.result.components());
            let bits = b.ty(value).bits();
            if bits != scalar.bits() {
                // The backend may have used another kind of scalar for the same bits.
                let wide = match (scalar.is_float(), scalar.is_signed()) {
                    _ if bits != 32 => b.ty(value),
                    (true, _) => self.result.with_scalar(Scalar::F32),
                    (false, true) => self.result.with_scalar(Scalar::I32),
                    (false, false) => self.result.with_scalar(Scalar::U32),
                };
                value = b.bitcast(value, wide);
                value = b.convert(value, scalar);
            }
            values.push(b.bitcast(value, self.result));
        }
        if self.is_sparse() {
            let code = result.residency.expect("a sparse access has a code");
            values.push(b.bitcast(code, Type::U32));
        }
        values
    }
}
