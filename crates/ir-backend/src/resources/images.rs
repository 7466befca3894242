//! The walk that hands each texture and image operation to a backend.

use ir_builder::{Builder, PassError, Progress, Rewrite, try_rewrite_each};
use ir_core::intrinsics::{Access, DescriptorPart, ImageOp, Scope, TexFlags};
use ir_core::{
    AluOp, Dim, ImageTraits, ImageType, Inst, Op, Scalar, Shader, Table, Type, Value, Values,
};

use super::handles::trace;
use super::{ImageAccess, ImageOperation, ImageResult, Level};
use crate::StageFacts;

/// Replaces each texture and image operation by what `lower` builds for it. The image values that
/// led to them are left unused. `sparse_resident` stays, since it takes only a code.
#[tracing::instrument(level = "debug", skip_all)]
pub fn rewrite_images(
    shader: &mut Shader,
    facts: &StageFacts,
    mut lower: impl FnMut(&mut Builder<'_>, ImageAccess) -> Result<ImageResult, PassError>,
) -> Result<Progress, PassError> {
    if !shader.all_insts().any(|inst| shader.is_of::<ImageOp>(inst)) {
        return Ok(Progress::Unchanged);
    }
    let used = used_components(shader);
    try_rewrite_each(shader, |b, inst| {
        let Some(op) = b.intrinsic_of::<ImageOp>(inst) else {
            return Ok(Rewrite::Keep);
        };
        let Some(operands) = Operands::of(b, op)? else {
            return Ok(Rewrite::Keep);
        };
        let access = operands.into_access(b, facts, used[inst.value()])?;
        let result = lower(b, access.clone())?;
        Ok(match access.fit(b, result)[..] {
            [] => Rewrite::Remove,
            [texel, code] => {
                let ty = b.ty(inst);
                let code_type = b.part_type(ty, 0).and_then(Type::scalar);
                let code = b.convert(code, code_type.expect("a sparse result starts with a code"));
                Rewrite::Value(b.construct(ty, &[code, texel]))
            }
            [value, ..] => Rewrite::Value(value),
        })
    })
}

/// A bit for each component of each vector that anything reads.
fn used_components(shader: &Shader) -> Table<Value, u32> {
    let mut used = Table::<Value, u32>::with_bound(shader.inst_bound());
    for inst in shader.all_insts() {
        match shader.op(inst) {
            Op::Extract(index) if shader.ty(shader.src(inst, 0)).is_vector() => {
                used[shader.src(inst, 0)] |= 1 << index;
            }
            Op::Shuffle(lanes) => {
                let first_count = shader.ty(shader.src(inst, 0)).components();
                for pick in (0..shader.ty(inst).components()).filter_map(|lane| lanes.get(lane)) {
                    match pick.checked_sub(first_count) {
                        None => used[shader.src(inst, 0)] |= 1 << pick,
                        Some(pick) => used[shader.src(inst, 1)] |= 1 << pick,
                    }
                }
            }
            _ => shader.srcs(inst).for_each(|src| used[src] = u32::MAX),
        }
    }
    used
}

/// The operands of any image intrinsic, as it has them.
struct Operands {
    operation: ImageOperation,
    /// The image, the image with its sampler, or the image's deref.
    handle: Value,
    coord: Option<Value>,
    offset: Option<Value>,
    dref: Option<Value>,
    min_lod: Option<Value>,
    sample: Option<Value>,
    flags: TexFlags,
    access: Access,
    scope: Scope,
}

fn as_float(b: &mut Builder<'_>, value: Value) -> Value {
    b.convert(value, Scalar::F32)
}

fn as_int(b: &mut Builder<'_>, value: Value) -> Value {
    b.convert(value, Scalar::I32)
}

impl Operands {
    fn new(operation: ImageOperation, handle: Value, coord: Option<Value>) -> Self {
        Self {
            operation,
            handle,
            coord,
            offset: None,
            dref: None,
            min_lod: None,
            sample: None,
            flags: TexFlags::NONE,
            access: Access::NONE,
            scope: Scope::None,
        }
    }

    /// There are none for what only makes a handle, or reads a residency code.
    fn of(b: &mut Builder<'_>, op: ImageOp) -> Result<Option<Self>, PassError> {
        use ImageOperation::*;
        Ok(Some(match op {
            ImageOp::TexSample(op) => {
                let level = op
                    .bias
                    .map_or(Level::Implicit, |bias| Level::Bias(as_float(b, bias)));
                Self {
                    offset: op.offset,
                    dref: op.dref,
                    min_lod: op.min_lod,
                    flags: op.flags,
                    ..Self::new(Sample(level), op.texture, Some(op.coord))
                }
            }
            ImageOp::TexSampleLod(op) => {
                let level = match (op.lod, op.ddx.zip(op.ddy)) {
                    (Some(lod), _) => Level::Explicit(as_float(b, lod)),
                    (None, gradients) => {
                        let gradients = gradients.expect("it has a level or gradients");
                        let [ddx, ddy] = <[Value; 2]>::from(gradients).map(|gradient| {
                            let gradient = as_float(b, gradient);
                            b.components(gradient)
                        });
                        Level::Gradients { ddx, ddy }
                    }
                };
                Self {
                    offset: op.offset,
                    dref: op.dref,
                    min_lod: op.min_lod,
                    flags: op.flags,
                    ..Self::new(Sample(level), op.texture, Some(op.coord))
                }
            }
            ImageOp::TexGather(op) => {
                let operation = gather(b, op.component, op.offsets)?;
                Self {
                    offset: op.offset,
                    dref: op.dref,
                    flags: op.flags,
                    ..Self::new(operation, op.texture, Some(op.coord))
                }
            }
            ImageOp::TexFetch(op) => {
                let lod = op.lod.map(|lod| as_int(b, lod));
                Self {
                    offset: op.offset,
                    sample: op.sample,
                    flags: op.flags,
                    ..Self::new(Fetch { lod }, op.image, Some(op.coord))
                }
            }
            ImageOp::TexQueryLod(op) => Self::new(QueryLod, op.texture, Some(op.coord)),
            ImageOp::ImageLoad(op) => Self {
                sample: op.sample,
                flags: op.flags,
                access: op.access,
                scope: op.scope,
                ..Self::new(Load, op.image, Some(op.coord))
            },
            ImageOp::ImageStore(op) => Self {
                sample: op.sample,
                flags: op.flags,
                access: op.access,
                scope: op.scope,
                ..Self::new(Store { value: op.value }, op.image, Some(op.coord))
            },
            ImageOp::ImageAtomic(op) => {
                let operation = Atomic {
                    op: op.op,
                    data: op.data,
                    compare: op.compare,
                    order: op.order,
                };
                Self {
                    sample: Some(op.sample),
                    scope: op.scope,
                    ..Self::new(operation, op.image, Some(op.coord))
                }
            }
            ImageOp::ImageSize(op) => {
                let lod = op.lod.map(|lod| as_int(b, lod));
                Self::new(Size { lod }, op.image, None)
            }
            ImageOp::ImageLevels(op) => Self::new(Levels, op.image, None),
            ImageOp::ImageSamples(op) => Self::new(Samples, op.image, None),
            _ => return Ok(None),
        }))
    }

    fn into_access(
        self,
        b: &mut Builder<'_>,
        facts: &StageFacts,
        used: u32,
    ) -> Result<ImageAccess, PassError> {
        use ImageOperation::{Gather, QueryLod, Sample};
        let inst: Inst = b.current();
        let handle_type = b.pointee(self.handle).unwrap_or(b.ty(self.handle));
        let ty = b
            .as_image(handle_type)
            .expect("the validator checks that it is an image");
        let has_sampler = matches!(self.operation, Sample(_) | Gather { .. } | QueryLod);
        let result = match self.flags.contains(TexFlags::SPARSE) {
            true => b
                .part_type(b.ty(inst), 1)
                .expect("a sparse result has a texel"),
            false => b.ty(inst),
        };
        let is_multisampled = ty.traits.contains(ImageTraits::MULTISAMPLED);
        check_kind(b, &self.operation, ty, result)?;
        let mut access = ImageAccess {
            ty,
            image: trace(b, facts, self.handle, DescriptorPart::Image)?,
            sampler: has_sampler
                .then(|| trace(b, facts, self.handle, DescriptorPart::Sampler))
                .transpose()?,
            coords: Values::new(),
            layer: None,
            offset: Values::new(),
            dref: self.dref.map(|dref| as_float(b, dref)),
            min_lod: self.min_lod.map(|lod| as_float(b, lod)),
            sample: self
                .sample
                .filter(|_| is_multisampled)
                .map(|sample| as_int(b, sample)),
            flags: self.flags.without(TexFlags::PROJECTIVE),
            access: self.access,
            scope: self.scope,
            result,
            used: used & !(u32::MAX << result.components()),
            operation: self.operation,
        };
        if let Some(coord) = self.coord {
            let is_projective = self.flags.contains(TexFlags::PROJECTIVE);
            set_coordinates(b, &mut access, coord, is_projective)?;
        }
        if let Some(offset) = self.offset {
            // An offset is signed, whatever its type says.
            let wide = b.ty(offset).with_scalar(Scalar::I32);
            let offset = match b.ty(offset).bits() {
                32 => b.bitcast(offset, wide),
                _ => b.alu_as(AluOp::S2S, wide, &[offset]),
            };
            access.offset = b.components(offset);
        }
        check_operand_counts(b, &access)?;
        Ok(access)
    }
}

fn gather(
    b: &mut Builder<'_>,
    component: Option<Value>,
    offsets: Option<Value>,
) -> Result<ImageOperation, PassError> {
    let not_constant = |what: &str| {
        let construct = format!("a gather whose {what}");
        PassError::unsupported(construct, "Vulkan needs constants there")
    };
    let component = match component {
        Some(component) => b.const_u32(component).filter(|&component| component < 4),
        None => Some(0),
    };
    let offsets = offsets.map(|offsets| {
        constant_offsets(b, offsets).ok_or_else(|| not_constant("offsets are not four constants"))
    });
    Ok(ImageOperation::Gather {
        component: component.ok_or_else(|| not_constant("component is no constant below 4"))?,
        offsets: offsets.transpose()?,
    })
}

fn constant_offsets(b: &mut Builder<'_>, array: Value) -> Option<[[i32; 2]; 4]> {
    let mut offsets = [[0; 2]; 4];
    for (texel, offset) in (0..).zip(&mut offsets) {
        let pair_type = b.part_type(b.ty(array), texel)?;
        let pair = b.extract(array, texel);
        for (axis, step) in (0..).zip(offset) {
            let scalar = b.part_type(pair_type, axis)?.scalar()?;
            let value = b.extract(pair, axis);
            *step = scalar.sign_extend(b.const_bits(value)?) as i32;
        }
    }
    Some(offsets)
}

/// Cuts `coord` into axes and a layer, and divides by the component after them if it is projective.
fn set_coordinates(
    b: &mut Builder<'_>,
    access: &mut ImageAccess,
    coord: Value,
    is_projective: bool,
) -> Result<(), PassError> {
    let has_sampler = access.sampler.is_some();
    let is_cube = access.ty.dim == Dim::Cube;
    let axes = match access.ty.dim {
        Dim::D1 | Dim::Buffer => 1,
        Dim::D3 => 3,
        Dim::Cube if has_sampler => 3,
        _ => 2,
    };
    let is_arrayed = access.ty.traits.contains(ImageTraits::ARRAYED);
    let has_layer =
        (is_arrayed && access.operation != ImageOperation::QueryLod) || (is_cube && !has_sampler);

    let coord = if has_sampler {
        as_float(b, coord)
    } else {
        as_int(b, coord)
    };
    let scalars = b.components(coord);
    if scalars.len() < axes + usize::from(has_layer || is_projective) {
        return Err(too_few(b, "coordinates"));
    }
    access.coords = scalars[..axes].into();
    access.layer = has_layer.then(|| scalars[axes]);
    if is_projective && has_sampler {
        let inverse = b.frcp(scalars[axes]);
        for value in access.coords.iter_mut().chain(&mut access.dref) {
            *value = b.fmul(*value, inverse);
        }
    }
    Ok(())
}

/// Fails unless an image of type `ty` has the operation. Only SPIR-V's validator checks that.
fn check_kind(
    b: &Builder<'_>,
    operation: &ImageOperation,
    ty: ImageType,
    result: Type,
) -> Result<(), PassError> {
    use ImageOperation::*;
    let is_storage = ty.traits.contains(ImageTraits::STORAGE);
    let is_multisampled = ty.traits.contains(ImageTraits::MULTISAMPLED);
    let suits_image = match operation {
        _ if ty.dim == Dim::Subpass => *operation == Load,
        Gather { .. } if !matches!(ty.dim, Dim::D2 | Dim::Cube | Dim::Rect) => false,
        Sample(_) | Gather { .. } | QueryLod => {
            !is_storage && !is_multisampled && ty.dim != Dim::Buffer
        }
        Fetch { .. } => !is_storage,
        Size { .. } => {
            let axes = match ty.dim {
                Dim::D1 | Dim::Buffer => 1,
                Dim::D3 => 3,
                _ => 2,
            };
            result.components() == axes + u32::from(ty.traits.contains(ImageTraits::ARRAYED))
        }
        _ => true,
    };
    let texel = match *operation {
        Store { value } => Some(b.ty(value)),
        Sample(_) | Gather { .. } | Fetch { .. } | Load | Atomic { .. } => Some(result),
        _ => None,
    };
    let suits_texel = texel
        .is_none_or(|texel| texel == Type::VOID || (texel.bits() == 64) == (ty.texel.bits() == 64));
    if suits_image && suits_texel {
        return Ok(());
    }
    let construct = format!("`{}` on this kind of image", b.op_name(b.current()));
    Err(PassError::unsupported(
        construct,
        "the module is not valid SPIR-V",
    ))
}

/// The IR's validator leaves these to SPIR-V's, which the input may never have met.
fn check_operand_counts(b: &Builder<'_>, access: &ImageAccess) -> Result<(), PassError> {
    let axes = access.coords.len();
    if !access.offset.is_empty() && access.offset.len() != axes {
        return Err(too_few(b, "offsets"));
    }
    match &access.operation {
        ImageOperation::Sample(Level::Gradients { ddx, ddy })
            if ddx.len() != axes || ddy.len() != axes =>
        {
            Err(too_few(b, "gradients"))
        }
        _ => Ok(()),
    }
}

fn too_few(b: &Builder<'_>, what: &str) -> PassError {
    let name = b.op_name(b.current());
    let construct = format!("`{name}` whose {what} do not match its image");
    PassError::unsupported(construct, "the module is not valid SPIR-V")
}
