//! Where each part of an input or output variable lies: the API's rules for locations, components
//! and transform-feedback offsets, in one place.

use ir_builder::PassError;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    Attr, Attrs, BuiltIn, IoFlags, IoSemantics, Location, Mode, Qualifiers, Shader, Stage, Type,
    Variable, Xfb,
};

use super::extensions::{is_oversized_builtin, is_passthrough};
use super::{Arraying, Direction};

/// The most slots that one variable may take. Hardware has 32 for a whole interface.
const MAX_SLOTS: u32 = 1024;

/// `gl_PrimitiveIndicesNV`, which is indexed like the per-primitive outputs.
const LEGACY_PRIMITIVE_INDICES: BuiltIn = BuiltIn::from_number(5276);

/// A part of an input or output variable, for one vertex, with all that the declarations on the
/// way to it say.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) stage: Stage,
    pub(super) direction: Direction,
    pub(super) arraying: Arraying,
    pub(super) ty: Type,
    attrs: Attrs,
    high_half: bool,
}

impl Place {
    /// The whole of an input or output variable, less the array of vertices or primitives.
    pub(super) fn of(shader: &Shader, stage: Stage, variable: Variable) -> Result<Self, PassError> {
        let decl = &shader[variable];
        let direction = if decl.mode() == Mode::Output {
            Direction::Output
        } else {
            Direction::Input
        };
        let (ty, attrs) = (decl.ty(), decl.attrs);
        let whole = Self {
            stage,
            direction,
            arraying: Arraying::None,
            ty,
            attrs,
            high_half: false,
        };
        // A block may say on its members what is true of all of it.
        let mut sample = whole;
        if let Some(first) = shader
            .as_struct(shader.without_arrays(ty))
            .and_then(|s| s.members.first())
        {
            sample.inherit(&first.attrs);
        }
        let arraying = sample.implied_arraying();
        let refuse = |why: &str, advice| {
            let subject = match shader.name(decl.name) {
                "" => format!(
                    "an unnamed {direction} of type `{}`",
                    shader.type_name(decl.ty())
                ),
                name => format!("the {direction} `{name}`"),
            };
            PassError::unsupported(format!("{subject}, which {why},"), advice)
        };
        let ty = match (arraying, shader.as_array(ty)) {
            (Arraying::None, _) => ty,
            (_, Some(array)) => array.element,
            // No code reads it, so it need not say which vertex.
            (_, None) if is_passthrough(shader, variable) => return Ok(whole),
            (_, None) => {
                return Err(refuse(
                    "is not an array",
                    "give it an element for each vertex",
                ));
            }
        };
        if sample.has(Qualifiers::PER_VIEW) && arraying != Arraying::PerView {
            return Err(refuse(
                "has a value for each view of each vertex",
                "use `gl_ViewIndex`",
            ));
        }
        if sample.builtin().is_none() && sample.attrs.get(Attr::Location).is_none() {
            return Err(refuse("has no location", "give it one"));
        }
        if slot_count(shader, ty).is_none() {
            let why = format!("does not hold a known number of up to {MAX_SLOTS} slots of numbers");
            return Err(refuse(
                &why,
                "shrink it, or give its length a value with `--spec`",
            ));
        }
        Ok(Self {
            arraying,
            ty,
            ..whole
        })
    }

    fn implied_arraying(&self) -> Arraying {
        use {Direction::*, Stage::*};
        let is_primitive = matches!(
            self.builtin(),
            Some(
                BuiltIn::PRIMITIVE_POINT_INDICES
                    | BuiltIn::PRIMITIVE_LINE_INDICES
                    | BuiltIn::PRIMITIVE_TRIANGLE_INDICES
                    | BuiltIn::CULL_PRIMITIVE
                    | BuiltIn::PRIMITIVE_ID
                    | BuiltIn::LAYER
                    | BuiltIn::VIEWPORT_INDEX
                    | BuiltIn::PRIMITIVE_SHADING_RATE
                    | LEGACY_PRIMITIVE_INDICES
            )
        );
        let is_of_vertex = self.builtin().is_none_or(belongs_to_vertex);
        match (self.stage, self.direction) {
            (TessControl, _) | (TessEval | Geometry, Input)
                if is_of_vertex && !self.has(Qualifiers::PATCH) =>
            {
                Arraying::PerVertex
            }
            (Mesh | LegacyMesh, Output) if is_primitive || self.has(Qualifiers::PER_PRIMITIVE) => {
                Arraying::PerPrimitive
            }
            (Mesh | LegacyMesh, Output) if is_of_vertex => Arraying::PerVertex,
            (Fragment, Input) if self.has(Qualifiers::PER_VERTEX) => Arraying::PerVertex,
            (_, Output) if self.has(Qualifiers::PER_VIEW) => Arraying::PerView,
            _ => Arraying::None,
        }
    }

    fn inherit(&mut self, member: &Attrs) {
        self.attrs.qualifiers |= member.qualifiers;
        for (attr, number) in member.numbers().filter(|&(attr, _)| attr != Attr::Offset) {
            self.attrs.set(attr, number);
        }
    }

    fn number(&self, attr: Attr) -> u32 {
        self.attrs.get(attr).unwrap_or(0)
    }

    fn advance(&mut self, attr: Attr, by: u32) {
        if let Some(number) = self.attrs.get(attr) {
            self.attrs.set(attr, number.saturating_add(by));
        }
    }

    /// Moves on by 32-bit components, into the next slot where one is full.
    fn advance_components(&mut self, by: u32) {
        let at = self.number(Attr::Component).saturating_add(by);
        self.attrs.set(Attr::Component, at % 4);
        self.attrs.set(
            Attr::Location,
            self.number(Attr::Location).saturating_add(at / 4),
        );
    }

    pub(super) fn has(&self, qualifiers: Qualifiers) -> bool {
        self.attrs.has(qualifiers)
    }

    pub(super) fn qualifiers(&self) -> Qualifiers {
        self.attrs.qualifiers
    }

    pub(super) fn builtin(&self) -> Option<BuiltIn> {
        self.attrs.builtin()
    }

    /// Whether it is an extension's built-in that no location can name.
    pub(super) fn is_oversized_builtin(&self, shader: &Shader) -> bool {
        is_oversized_builtin(shader, &self.attrs, self.ty)
    }

    /// The built-in, if this is an input that no earlier stage writes.
    pub(super) fn system_value(&self) -> Option<BuiltIn> {
        use BuiltIn as B;
        let is_written = |builtin| match builtin {
            B::TESS_LEVEL_OUTER | B::TESS_LEVEL_INNER | B::CLIP_DISTANCE | B::CULL_DISTANCE => true,
            B::LAYER | B::VIEWPORT_INDEX | B::PRIMITIVE_ID => self.stage == Stage::Fragment,
            _ => false,
        };
        let is_plain_input = (self.direction, self.arraying) == (Direction::Input, Arraying::None);
        self.builtin()
            .filter(|&builtin| is_plain_input && !is_written(builtin))
    }

    /// Whether transform feedback may capture some of it.
    pub(super) fn may_be_captured(&self, shader: &Shader) -> bool {
        let block = shader.as_struct(shader.without_arrays(self.ty));
        let by_member = |block: &ir_core::StructDecl| {
            block
                .members
                .iter()
                .any(|member| member.attrs.get(Attr::Offset).is_some())
        };
        self.attrs.get(Attr::Offset).is_some() || block.is_some_and(by_member)
    }

    /// The slots from one element or column to the next, if that is how they lie.
    pub(super) fn slot_stride(&self, shader: &Shader) -> Option<u32> {
        let element = shader.element_type(self.ty)?;
        slot_count(shader, element).filter(|_| !self.ty.is_vector() && self.builtin().is_none())
    }

    /// Part `index`, if there is one.
    pub(super) fn part(&self, shader: &Shader, index: u32) -> Option<Self> {
        let ty = shader.part_type(self.ty, index)?;
        let mut part = Self { ty, ..*self };
        if let Some(decl) = shader.as_struct(self.ty) {
            let is_block = decl.attrs.has(Qualifiers::BLOCK);
            for (at, member) in (0..=index).zip(&decl.members) {
                if let Some(location) = member.attrs.get(Attr::Location) {
                    part.attrs.set(Attr::Location, location);
                }
                let is_captured = self.attrs.get(Attr::Offset).is_some();
                let (size, align) = if is_captured {
                    captured_size(shader, member.ty)
                } else {
                    (0, 1)
                };
                let running = self
                    .attrs
                    .get(Attr::Offset)
                    .and(part.attrs.get(Attr::Offset));
                let own = member.attrs.get(Attr::Offset).filter(|_| is_block);
                match own.or(running.and_then(|offset| offset.checked_next_multiple_of(align))) {
                    Some(offset) => part.attrs.set(Attr::Offset, offset),
                    None => part.attrs.clear(Attr::Offset),
                }
                if at == index {
                    part.inherit(&member.attrs);
                } else {
                    part.advance(Attr::Location, slot_count(shader, member.ty)?);
                    part.advance(Attr::Offset, size);
                }
            }
            return Some(part);
        }
        match self.slot_stride(shader) {
            Some(stride) => part.advance(Attr::Location, index * stride),
            None => part.advance_components(index * IoSemantics::width(ty)),
        }
        part.high_half = is_wide(self.ty) && index >= 2;
        match shader.as_struct(ty) {
            // Each block of an array is captured in a buffer of its own.
            Some(block) if block.attrs.has(Qualifiers::BLOCK) => {
                part.advance(Attr::XfbBuffer, index)
            }
            _ if self.attrs.get(Attr::Offset).is_none() => {}
            _ => part.advance(Attr::Offset, index * captured_size(shader, ty).0),
        }
        Some(part)
    }

    /// The two slots of a 64-bit vector that is too wide for one.
    pub(super) fn halves(&self, shader: &Shader) -> Option<[Self; 2]> {
        let high = is_wide(self.ty).then(|| self.part(shader, 2))??;
        let rest = self.ty.with_components(self.ty.components() - 2);
        Some([
            Self {
                ty: self.ty.with_components(2),
                ..*self
            },
            Self { ty: rest, ..high },
        ])
    }

    /// How a fragment input is interpolated, unless it is flat.
    pub(super) fn interpolation(&self, scalar: Type) -> Option<(Interpolation, Sampling)> {
        let is_flat = self
            .has(Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE | Qualifiers::PER_VERTEX)
            || !scalar.is_float()
            || scalar.bits() == 64;
        let is_linear = self.has(Qualifiers::NO_PERSPECTIVE);
        let mode = if is_linear {
            Interpolation::Linear
        } else {
            Interpolation::Perspective
        };
        let sampling = match (self.has(Qualifiers::SAMPLE), self.has(Qualifiers::CENTROID)) {
            (true, _) => Sampling::Sample,
            (_, true) => Sampling::Centroid,
            _ => Sampling::Pixel,
        };
        (!is_flat).then_some((mode, sampling))
    }

    /// The semantics of its first slot.
    pub(super) fn semantics(&self) -> Result<IoSemantics, PassError> {
        let bounded = |attr: Attr, limit: u32| {
            let number = self.number(attr);
            PassError::check_limit(format_args!("as a `{attr}`"), number, limit).map(|()| number)
        };
        let slot = bounded(Attr::Location, u32::from(u16::MAX) - MAX_SLOTS)? as u16;
        let location = match (self.builtin(), self.stage, self.direction) {
            (Some(BuiltIn::CLIP_DISTANCE), ..) => Location::Clip(slot),
            (Some(BuiltIn::CULL_DISTANCE), ..) => Location::Cull(slot),
            (Some(builtin), ..) if slot == 0 => Location::BuiltIn(builtin),
            (Some(builtin), ..) => {
                let construct = format!("a `{builtin}` of more than four components");
                return Err(PassError::unsupported(construct, "declare it shorter"));
            }
            (None, Stage::Vertex, Direction::Input) => Location::Attribute(slot),
            (None, Stage::Fragment, Direction::Output) => Location::Color(slot),
            _ if self.has(Qualifiers::PATCH) => Location::Patch(slot),
            _ => Location::Generic(slot),
        };
        let is_output = self.direction == Direction::Output;
        let per_primitive =
            self.has(Qualifiers::PER_PRIMITIVE) || self.arraying == Arraying::PerPrimitive;
        let mut io = IoSemantics::new(location, bounded(Attr::Component, 3)? as u8);
        io.stream = bounded(Attr::Stream, 3)? as u8;
        io.flags = IoFlags::DUAL_SOURCE.when(self.number(Attr::Index) == 1)
            | IoFlags::MEDIUM_PRECISION.when(self.has(Qualifiers::RELAXED))
            | IoFlags::INVARIANT.when(is_output && self.has(Qualifiers::INVARIANT))
            | IoFlags::PER_VIEW.when(self.arraying == Arraying::PerView)
            | IoFlags::PER_PRIMITIVE.when(per_primitive)
            | IoFlags::HIGH_HALF.when(self.high_half);
        if is_output
            && self
                .attrs
                .get(Attr::XfbBuffer)
                .and(self.attrs.get(Attr::Offset))
                .is_some()
        {
            io.xfb = Some(Xfb {
                buffer: bounded(Attr::XfbBuffer, u8::MAX.into())? as u8,
                offset: bounded(Attr::Offset, u32::from(u16::MAX) - 32)? as u16,
                stride: bounded(Attr::XfbStride, u16::MAX.into())? as u16,
            });
        }
        Ok(io)
    }
}

/// Whether a built-in that is an input or output of tessellation, geometry or mesh shaders has a
/// value for each vertex.
fn belongs_to_vertex(builtin: BuiltIn) -> bool {
    use BuiltIn as B;
    matches!(
        builtin,
        B::POSITION | B::POINT_SIZE | B::CLIP_DISTANCE | B::CULL_DISTANCE
    )
}

fn is_wide(ty: Type) -> bool {
    ty.is_vector() && ty.bits() == 64 && ty.components() > 2
}

/// The locations that a value of type `ty` takes, if that is known and within the limit.
pub(super) fn slot_count(shader: &Shader, ty: Type) -> Option<u32> {
    let within = |count: u32| (count <= MAX_SLOTS).then_some(count);
    if ty.is_scalar_or_vector() {
        return Some(1 + u32::from(is_wide(ty)));
    }
    match shader.as_struct(ty) {
        // At least one, so that the limit also bounds the time that counting takes.
        Some(decl) => (decl.members.iter())
            .try_fold(0, |sum, member| {
                within(sum + slot_count(shader, member.ty)?)
            })
            .map(|sum| sum.max(1)),
        None => within(
            shader
                .part_count(ty)?
                .checked_mul(slot_count(shader, shader.element_type(ty)?)?)?,
        ),
    }
}

/// The size and alignment of a value in a transform-feedback record.
fn captured_size(shader: &Shader, ty: Type) -> (u32, u32) {
    if let Some(decl) = shader.as_struct(ty) {
        let (size, align) = decl.members.iter().fold((0u32, 1), |(end, most), member| {
            let (size, align) = captured_size(shader, member.ty);
            (end.next_multiple_of(align) + size, align.max(most))
        });
        return (size.next_multiple_of(align), align);
    }
    match shader.element_type(ty).zip(shader.part_count(ty)) {
        Some((element, count)) => {
            let (size, align) = captured_size(shader, element);
            (size * count, align)
        }
        None => (ty.bits().div_ceil(8), ty.bits().div_ceil(8).max(1)),
    }
}
