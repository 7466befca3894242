//! Where each part of an input or output variable lies: the API's rules for locations, components
//! and transform-feedback offsets, in one place.
//!
//! A declaration gives only the start of a variable, and the rest follows from its type:
//!
//! ```text
//! layout(location = 3) out struct { vec2 a; mat2 m; } s;    // s.a: 3, s.m[0]: 4, s.m[1]: 5
//! out float gl_ClipDistance[6];                             // [0]: clip0.x, [5]: clip1.y
//! ```
//!
//! Lowering, raising and [`Interface`](super::Interface) all step through a variable with
//! [`DeclaredPart::part`], so they cannot disagree.

use ir_builder::PassError;
use ir_core::intrinsics::{Interpolation, Sampling};
use ir_core::{
    Attr, Attrs, BuiltIn, IoFlags, IoSemantics, Location, Mode, Qualifiers, Shader, Stage,
    StructDecl, Type, Variable, Xfb,
};

use super::extensions::{is_oversized_builtin, is_passthrough};
use super::sizes::{
    CapturedSize, MAX_VARIABLE_SLOTS, SLOT_COMPONENTS, slot_count, spans_two_slots,
};
use super::{Arraying, Direction};

/// `gl_PrimitiveIndicesNV`, which is indexed like the per-primitive outputs.
const LEGACY_PRIMITIVE_INDICES: BuiltIn = BuiltIn::from_number(5276);

/// [`IoSemantics`] holds locations and offsets in 16 bits. These leave room for the slots of the
/// largest variable, and for the bytes of the widest vector.
const MAX_LOCATION: u32 = u16::MAX as u32 - MAX_VARIABLE_SLOTS;
const MAX_CAPTURE_OFFSET: u32 = u16::MAX as u32 - 32;

const MAX_STREAM: u32 = 3;

/// An input or output variable for one vertex, or a part of that.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeclaredPart {
    pub(super) stage: Stage,
    pub(super) direction: Direction,
    pub(super) arraying: Arraying,
    pub(super) ty: Type,
    /// What it would be declared with if it were a variable of its own.
    attrs: Attrs,
    /// Whether it is in the second slot of a 64-bit vector.
    is_high_half: bool,
}

impl DeclaredPart {
    /// The whole of an input or output variable, less the array of vertices or primitives.
    pub(super) fn of(shader: &Shader, stage: Stage, variable: Variable) -> Result<Self, PassError> {
        let decl = &shader[variable];
        let direction = match decl.mode() {
            Mode::Output => Direction::Output,
            _ => Direction::Input,
        };
        let mut whole = Self {
            stage,
            direction,
            arraying: Arraying::None,
            ty: decl.ty(),
            attrs: decl.attrs,
            is_high_half: false,
        };
        // A block may say on its members what is true of all of it.
        let mut with_first_member = whole;
        if let Some(block) = shader.as_struct(shader.without_arrays(whole.ty))
            && let Some(first) = block.members.first()
        {
            with_first_member.inherit(&first.attrs);
        }
        let refuse = |fault: &str, advice| {
            let subject = describe(shader, variable, direction);
            Err(PassError::unsupported(
                format!("{subject}, which {fault},"),
                advice,
            ))
        };

        let arraying = with_first_member.implied_arraying();
        if arraying != Arraying::None {
            match shader.as_array(whole.ty) {
                Some(array) => whole.ty = array.element,
                // No code reads it, so it need not say which vertex.
                None if is_passthrough(shader, variable) => return Ok(whole),
                None => return refuse("is not an array", "give it an element for each vertex"),
            }
            whole.arraying = arraying;
        }
        if with_first_member.has(Qualifiers::PER_VIEW) && arraying != Arraying::PerView {
            return refuse(
                "has a value for each view of each vertex",
                "use `gl_ViewIndex`",
            );
        }
        let has_location = with_first_member.attrs.get(Attr::Location).is_some();
        if !has_location && with_first_member.builtin().is_none() {
            return refuse("has no location", "give it one");
        }
        if slot_count(shader, whole.ty).is_none() {
            let fault = format!(
                "does not hold a known number of up to {MAX_VARIABLE_SLOTS} slots of numbers"
            );
            return refuse(
                &fault,
                "shrink it, or give its length a value with `--spec`",
            );
        }
        Ok(whole)
    }

    /// What the API makes the outermost array of this variable count.
    fn implied_arraying(&self) -> Arraying {
        use Direction::{Input, Output};
        use Stage::{Fragment, Geometry, LegacyMesh, Mesh, TessControl, TessEval};
        let is_of_primitive =
            self.builtin().is_some_and(belongs_to_primitive) || self.has(Qualifiers::PER_PRIMITIVE);
        let is_of_vertex = self.builtin().is_none_or(belongs_to_vertex);
        match (self.stage, self.direction) {
            (TessControl, _) | (TessEval | Geometry, Input)
                if is_of_vertex && !self.has(Qualifiers::PATCH) =>
            {
                Arraying::PerVertex
            }
            (Mesh | LegacyMesh, Output) if is_of_primitive => Arraying::PerPrimitive,
            (Mesh | LegacyMesh, Output) if is_of_vertex => Arraying::PerVertex,
            (Fragment, Input) if self.has(Qualifiers::PER_VERTEX) => Arraying::PerVertex,
            (_, Output) if self.has(Qualifiers::PER_VIEW) => Arraying::PerView,
            _ => Arraying::None,
        }
    }

    /// Takes over what a member declares, but for its offset, which [`Self::member`] works out.
    fn inherit(&mut self, member: &Attrs) {
        self.attrs.qualifiers |= member.qualifiers;
        for (attr, number) in member.numbers().filter(|&(attr, _)| attr != Attr::Offset) {
            self.attrs.set(attr, number);
        }
    }

    /// A number such as the component or the stream, which is 0 unless it is declared.
    fn number(&self, attr: Attr) -> u32 {
        self.attrs.get(attr).unwrap_or(0)
    }

    /// Adds to a number, if it is declared.
    fn advance(&mut self, attr: Attr, amount: u32) {
        if let Some(number) = self.attrs.get(attr) {
            self.attrs.set(attr, number.saturating_add(amount));
        }
    }

    /// Moves on by 32-bit components, into the next slot where one is full.
    fn advance_components(&mut self, count: u32) {
        let component = self.number(Attr::Component).saturating_add(count);
        let location = self
            .number(Attr::Location)
            .saturating_add(component / SLOT_COMPONENTS);
        self.attrs.set(Attr::Component, component % SLOT_COMPONENTS);
        self.attrs.set(Attr::Location, location);
    }

    /// Whether it has any of `qualifiers`.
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
        if self.direction != Direction::Input || self.arraying != Arraying::None {
            return None;
        }
        match self.builtin()? {
            BuiltIn::TESS_LEVEL_OUTER | BuiltIn::TESS_LEVEL_INNER => None,
            BuiltIn::CLIP_DISTANCE | BuiltIn::CULL_DISTANCE => None,
            BuiltIn::LAYER | BuiltIn::VIEWPORT_INDEX | BuiltIn::PRIMITIVE_ID
                if self.stage == Stage::Fragment =>
            {
                None
            }
            builtin => Some(builtin),
        }
    }

    /// The slots that it takes.
    pub(super) fn slot_count(&self, shader: &Shader) -> Option<u32> {
        slot_count(shader, self.ty)
    }

    fn has_capture_offset(&self) -> bool {
        self.attrs.get(Attr::Offset).is_some()
    }

    /// Whether transform feedback may capture some of it.
    pub(super) fn may_be_captured(&self, shader: &Shader) -> bool {
        if self.has_capture_offset() {
            return true;
        }
        let Some(block) = shader.as_struct(shader.without_arrays(self.ty)) else {
            return false;
        };
        let mut members = block.members.iter();
        members.any(|member| member.attrs.get(Attr::Offset).is_some())
    }

    /// The slots from one element or column to the next. The components of a vector and the elements
    /// of a built-in array share slots, and so have no such stride.
    pub(super) fn slot_stride(&self, shader: &Shader) -> Option<u32> {
        if self.ty.is_vector() || self.builtin().is_some() {
            return None;
        }
        slot_count(shader, shader.element_type(self.ty)?)
    }

    /// The member, element, column or component `index`, if there is one.
    pub(super) fn part(&self, shader: &Shader, index: u32) -> Option<Self> {
        let ty = shader.part_type(self.ty, index)?;
        match shader.as_struct(self.ty) {
            Some(decl) => self.member(shader, decl, index as usize),
            None => Some(self.element(shader, ty, index)),
        }
    }

    /// All that [`Self::part`] gives, with their indices.
    pub(super) fn parts(self, shader: &Shader) -> impl Iterator<Item = (u32, Self)> {
        (0..).map_while(move |index| Some((index, self.part(shader, index)?)))
    }

    /// A member follows the one before it, unless it declares its own location or offset.
    fn member(&self, shader: &Shader, decl: &StructDecl, index: usize) -> Option<Self> {
        let is_block = decl.attrs.has(Qualifiers::BLOCK);
        let mut part = *self;
        for (position, member) in decl.members[..=index].iter().enumerate() {
            if let Some(location) = member.attrs.get(Attr::Location) {
                part.attrs.set(Attr::Location, location);
            }
            // Only in a struct that is captured whole does a member follow on in the record.
            let mut size = CapturedSize::EMPTY;
            let mut following_offset = None;
            if self.has_capture_offset() {
                size = CapturedSize::of(shader, member.ty);
                let end_of_previous = part.attrs.get(Attr::Offset);
                following_offset =
                    end_of_previous.and_then(|end| end.checked_next_multiple_of(size.align));
            }
            // The offsets of a struct that is no block are for when it is in a buffer.
            let own_offset = member.attrs.get(Attr::Offset).filter(|_| is_block);
            match own_offset.or(following_offset) {
                Some(offset) => part.attrs.set(Attr::Offset, offset),
                None => part.attrs.clear(Attr::Offset),
            }
            if position < index {
                part.advance(Attr::Location, slot_count(shader, member.ty)?);
                part.advance(Attr::Offset, size.bytes);
            }
        }
        part.ty = decl.members[index].ty;
        part.inherit(&decl.members[index].attrs);
        Some(part)
    }

    fn element(&self, shader: &Shader, ty: Type, index: u32) -> Self {
        let mut part = Self { ty, ..*self };
        match self.slot_stride(shader) {
            Some(stride) => part.advance(Attr::Location, index * stride),
            None => part.advance_components(index * IoSemantics::width(ty)),
        }
        part.is_high_half = spans_two_slots(self.ty) && index >= 2;
        let is_block = shader
            .as_struct(ty)
            .is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK));
        if is_block {
            // Each block of an array is captured in a buffer of its own.
            part.advance(Attr::XfbBuffer, index);
        } else if self.has_capture_offset() {
            part.advance(Attr::Offset, index * CapturedSize::of(shader, ty).bytes);
        }
        part
    }

    /// The two slots of a 64-bit vector that is too wide for one.
    pub(super) fn halves(&self, shader: &Shader) -> Option<[Self; 2]> {
        if !spans_two_slots(self.ty) {
            return None;
        }
        let mut low = *self;
        low.ty = self.ty.with_components(2);
        let mut high = self.part(shader, 2)?;
        high.ty = self.ty.with_components(self.ty.components() - 2);
        Some([low, high])
    }

    /// How a fragment input that is made of `numbers` is interpolated, unless it is flat.
    pub(super) fn interpolation(&self, numbers: Type) -> Option<(Interpolation, Sampling)> {
        let not_interpolated =
            Qualifiers::FLAT | Qualifiers::PER_PRIMITIVE | Qualifiers::PER_VERTEX;
        if self.has(not_interpolated) || !can_be_interpolated(numbers) {
            return None;
        }
        let mode = if self.has(Qualifiers::NO_PERSPECTIVE) {
            Interpolation::Linear
        } else {
            Interpolation::Perspective
        };
        let sampling = if self.has(Qualifiers::SAMPLE) {
            Sampling::Sample
        } else if self.has(Qualifiers::CENTROID) {
            Sampling::Centroid
        } else {
            Sampling::Pixel
        };
        Some((mode, sampling))
    }

    /// The semantics of its first slot.
    pub(super) fn semantics(&self) -> Result<IoSemantics, PassError> {
        let location = self.location()?;
        let component = self.number_up_to(Attr::Component, SLOT_COMPONENTS - 1)?;
        let mut io = IoSemantics::new(location, component as u8);
        io.stream = self.number_up_to(Attr::Stream, MAX_STREAM)? as u8;
        let is_output = self.direction == Direction::Output;
        let is_per_primitive =
            self.has(Qualifiers::PER_PRIMITIVE) || self.arraying == Arraying::PerPrimitive;
        io.flags = IoFlags::DUAL_SOURCE.when(self.number(Attr::Index) == 1)
            | IoFlags::MEDIUM_PRECISION.when(self.has(Qualifiers::RELAXED))
            | IoFlags::INVARIANT.when(is_output && self.has(Qualifiers::INVARIANT))
            | IoFlags::PER_VIEW.when(self.arraying == Arraying::PerView)
            | IoFlags::PER_PRIMITIVE.when(is_per_primitive)
            | IoFlags::HIGH_HALF.when(self.is_high_half);
        if is_output && self.has_capture_offset() && self.attrs.get(Attr::XfbBuffer).is_some() {
            io.xfb = Some(Xfb {
                buffer: self.number_up_to(Attr::XfbBuffer, u8::MAX.into())? as u8,
                offset: self.number_up_to(Attr::Offset, MAX_CAPTURE_OFFSET)? as u16,
                stride: self.number_up_to(Attr::XfbStride, u16::MAX.into())? as u16,
            });
        }
        Ok(io)
    }

    /// A built-in declares no location. Its number counts the slots from the built-in's start.
    fn location(&self) -> Result<Location, PassError> {
        let slot = self.number_up_to(Attr::Location, MAX_LOCATION)? as u16;
        Ok(match self.builtin() {
            Some(BuiltIn::CLIP_DISTANCE) => Location::Clip(slot),
            Some(BuiltIn::CULL_DISTANCE) => Location::Cull(slot),
            Some(builtin) if slot == 0 => Location::BuiltIn(builtin),
            Some(builtin) => {
                let construct = format!("a `{builtin}` of more than four components");
                return Err(PassError::unsupported(construct, "declare it shorter"));
            }
            None => match (self.stage, self.direction) {
                (Stage::Vertex, Direction::Input) => Location::Attribute(slot),
                (Stage::Fragment, Direction::Output) => Location::Color(slot),
                _ if self.has(Qualifiers::PATCH) => Location::Patch(slot),
                _ => Location::Generic(slot),
            },
        })
    }

    fn number_up_to(&self, attr: Attr, limit: u32) -> Result<u32, PassError> {
        let number = self.number(attr);
        PassError::check_limit(format_args!("as a `{attr}`"), number, limit)?;
        Ok(number)
    }
}

/// Vulkan interpolates neither integers nor doubles.
pub(super) fn can_be_interpolated(ty: Type) -> bool {
    ty.is_float() && ty.bits() < 64
}

/// A variable, as a message names it.
fn describe(shader: &Shader, variable: Variable, direction: Direction) -> String {
    let decl = &shader[variable];
    match shader.name(decl.name) {
        "" => format!(
            "an unnamed {direction} of type `{}`",
            shader.type_name(decl.ty())
        ),
        name => format!("the {direction} `{name}`"),
    }
}

/// Whether a built-in that is an input or output of tessellation, geometry or mesh shaders has a
/// value for each vertex.
fn belongs_to_vertex(builtin: BuiltIn) -> bool {
    matches!(
        builtin,
        BuiltIn::POSITION | BuiltIn::POINT_SIZE | BuiltIn::CLIP_DISTANCE | BuiltIn::CULL_DISTANCE
    )
}

/// Whether a built-in that a mesh shader writes has a value for each primitive.
fn belongs_to_primitive(builtin: BuiltIn) -> bool {
    matches!(
        builtin,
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
}
