//! Which slot each scalar of an input or output variable stands for.
//!
//! This follows Vulkan's rules for assigning locations and components. It shares no code with the
//! passes that lower I/O, so that it can catch their mistakes.

use ir_core::{
    Attr, Attrs, BuiltIn, Location, Mode, Qualifiers, Scalar, Shader, Stage, Type, TypeKind,
    Variable,
};

use super::types::{Types, round_up};
use crate::inputs::seed::Role;
use crate::model::outputs::{Field, Slot};

/// What the outermost array of a variable counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arrayed {
    No,
    ByVertex,
    ByPrimitive,
}

/// An input or output variable.
#[derive(Clone, Debug)]
pub(crate) struct IoVariable {
    pub(crate) variable: Variable,
    pub(crate) arrayed: Arrayed,
    /// The type that one vertex or primitive has.
    pub(crate) own_type: Type,
    /// The scalars of one vertex or primitive, in order.
    pub(crate) scalars: Vec<IoScalar>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct IoScalar {
    pub(crate) slot: Slot,
    pub(crate) scalar: Scalar,
    pub(crate) role: Role,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) stream: u8,
    /// Where transform feedback records it.
    pub(crate) capture: Option<Field>,
}

impl IoVariable {
    pub(crate) fn new(types: &Types<'_>, stage: Stage, variable: Variable) -> Self {
        let shader = types.shader;
        let decl = &shader[variable];
        let arrayed = arrayed(shader, stage, variable);
        let own_type = match shader.as_array(decl.ty()) {
            Some(array) if arrayed != Arrayed::No => array.element,
            _ => decl.ty(),
        };
        let location_kind = match (stage, decl.mode()) {
            (Stage::Vertex, Mode::Input) => Location::Attribute,
            (Stage::Fragment, Mode::Output) => Location::Color,
            _ if has_qualifier(shader, variable, Qualifiers::PATCH) => Location::Patch,
            _ => Location::Generic,
        };
        let mut assigner = SlotAssigner {
            types,
            location_kind,
            next_location: 0,
            next_xfb_offset: 0,
            scalars: Vec::new(),
        };
        assigner.declaration(own_type, &decl.attrs, Inherited::default());
        Self {
            variable,
            arrayed,
            own_type,
            scalars: assigner.scalars,
        }
    }
}

/// Whether the variable, or any member of its block, has a qualifier.
fn has_qualifier(shader: &Shader, variable: Variable, wanted: Qualifiers) -> bool {
    let decl = &shader[variable];
    let block = shader.as_struct(shader.without_arrays(decl.ty()));
    let members = block.map_or(&[][..], |block| &block.members);
    decl.attrs.has(wanted) || members.iter().any(|member| member.attrs.has(wanted))
}

fn arrayed(shader: &Shader, stage: Stage, variable: Variable) -> Arrayed {
    let decl = &shader[variable];
    let has = |wanted| has_qualifier(shader, variable, wanted);
    if shader.as_array(decl.ty()).is_none() || has(Qualifiers::PATCH) {
        return Arrayed::No;
    }
    let belongs_to_vertex = matches!(
        decl.attrs.builtin(),
        None | Some(
            BuiltIn::POSITION
                | BuiltIn::POINT_SIZE
                | BuiltIn::CLIP_DISTANCE
                | BuiltIn::CULL_DISTANCE
        )
    );
    match (stage, decl.mode()) {
        (Stage::Mesh, Mode::Output) if has(Qualifiers::PER_PRIMITIVE) || !belongs_to_vertex => {
            Arrayed::ByPrimitive
        }
        (Stage::Fragment, Mode::Input) if has(Qualifiers::PER_VERTEX) => Arrayed::ByVertex,
        (Stage::Mesh, Mode::Output)
        | (Stage::TessControl, _)
        | (Stage::TessEval | Stage::Geometry, Mode::Input)
            if belongs_to_vertex =>
        {
            Arrayed::ByVertex
        }
        _ => Arrayed::No,
    }
}

/// What a declaration says about everything within it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    qualifiers: Qualifiers,
    first_component: u32,
    dual_source_index: u8,
    stream: u8,
    xfb_buffer: Option<u32>,
    /// Whether it has an offset, without which transform feedback leaves it out.
    is_captured: bool,
    builtin: Option<BuiltIn>,
    /// How many scalars of the variable come before the declaration.
    scalars_before: usize,
    /// Within a matrix, which column this is.
    column: Option<u32>,
}

/// Walks a variable's type, and gives each scalar the next free slot.
struct SlotAssigner<'t, 's> {
    types: &'t Types<'s>,
    /// Makes an attribute, a colour, or a generic or per-patch varying from a location's number.
    location_kind: fn(u16) -> Location,
    next_location: u32,
    /// The next byte of the transform-feedback record.
    next_xfb_offset: u32,
    scalars: Vec<IoScalar>,
}

impl SlotAssigner<'_, '_> {
    /// Assigns a variable or a member, which may say where it starts.
    fn declaration(&mut self, ty: Type, attrs: &Attrs, outer: Inherited) {
        if let Some(location) = attrs.get(Attr::Location) {
            self.next_location = location;
        }
        if let Some(offset) = attrs.get(Attr::Offset) {
            self.next_xfb_offset = offset;
        }
        let byte_attr = |attr| attrs.get(attr).map(|number| number as u8);
        let inner = Inherited {
            qualifiers: outer.qualifiers | attrs.qualifiers,
            first_component: attrs.get(Attr::Component).unwrap_or(0) % 4,
            dual_source_index: byte_attr(Attr::Index).unwrap_or(outer.dual_source_index),
            stream: byte_attr(Attr::Stream).unwrap_or(outer.stream),
            xfb_buffer: attrs.get(Attr::XfbBuffer).or(outer.xfb_buffer),
            is_captured: outer.is_captured || attrs.get(Attr::Offset).is_some(),
            builtin: attrs.builtin(),
            scalars_before: self.scalars.len(),
            column: None,
        };
        self.value(ty, inner);
    }

    fn value(&mut self, ty: Type, within: Inherited) {
        let shader = self.types.shader;
        let size = self.types.size(ty);
        if size.cells == 0 {
            return;
        }
        match shader.kind(ty) {
            TypeKind::Struct(handle) => {
                for member in &shader[handle].members {
                    self.declaration(member.ty, &member.attrs, within);
                }
            }
            TypeKind::Matrix(column_type, count) => {
                for index in 0..count {
                    let column = Some(index);
                    self.value(column_type, Inherited { column, ..within });
                }
            }
            TypeKind::Array(array) => {
                let element = shader.as_struct(array.element);
                let has_blocks = element.is_some_and(|decl| decl.attrs.has(Qualifiers::BLOCK));
                for index in 0..size.parts {
                    let mut within = within;
                    if has_blocks {
                        // Each block of an array is captured into a buffer of its own.
                        within.xfb_buffer =
                            within.xfb_buffer.map(|first| first.wrapping_add(index));
                    }
                    self.value(array.element, within);
                }
            }
            // A scalar, a vector, or a pointer, which travels as a 64-bit address.
            _ => self.vector(
                ty.scalar().unwrap_or(Scalar::U64),
                ty.components().max(1),
                within,
            ),
        }
    }

    fn vector(&mut self, scalar: Scalar, count: u32, within: Inherited) {
        let components_each = if scalar.bits() == 64 { 2 } else { 1 };
        let bytes = scalar.bits().div_ceil(8);
        for row in 0..count {
            let (location, component) = match within.builtin {
                Some(builtin) => {
                    builtin_slot(builtin, (self.scalars.len() - within.scalars_before) as u32)
                }
                None => {
                    let component = within.first_component + row * components_each;
                    let number = self.next_location.wrapping_add(component / 4);
                    ((self.location_kind)(number as u16), component % 4)
                }
            };
            let xfb_offset = round_up(self.next_xfb_offset, bytes);
            self.next_xfb_offset = xfb_offset.wrapping_add(bytes);
            let xfb_buffer = within.xfb_buffer.filter(|_| within.is_captured);
            self.scalars.push(IoScalar {
                slot: Slot::Io {
                    location,
                    copy: within.dual_source_index,
                    component: component as u8,
                },
                scalar,
                role: Role::of_component(within.column, row),
                qualifiers: within.qualifiers,
                stream: within.stream,
                capture: xfb_buffer.map(|buffer| Field::captured(buffer, xfb_offset)),
            });
        }
        let locations = (within.first_component + count * components_each).div_ceil(4);
        self.next_location = self.next_location.wrapping_add(locations);
    }
}

/// The location and the component of a built-in's scalar number `index`.
fn builtin_slot(builtin: BuiltIn, index: u32) -> (Location, u32) {
    match builtin {
        BuiltIn::CLIP_DISTANCE => (Location::Clip((index / 4) as u16), index % 4),
        BuiltIn::CULL_DISTANCE => (Location::Cull((index / 4) as u16), index % 4),
        _ => (Location::BuiltIn(canonical(builtin)), index),
    }
}

/// One built-in stands for all three kinds of mesh indices.
pub(crate) fn canonical(builtin: BuiltIn) -> BuiltIn {
    match builtin {
        BuiltIn::PRIMITIVE_POINT_INDICES | BuiltIn::PRIMITIVE_LINE_INDICES => {
            BuiltIn::PRIMITIVE_TRIANGLE_INDICES
        }
        other => other,
    }
}
