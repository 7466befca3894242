//! Which slot each scalar of an input or output variable stands for.

use ir_core::{
    Attr, Attrs, BuiltIn, Location, Mode, Qualifiers, Scalar, Stage, Type, TypeKind, Variable,
};

use super::types::{Types, member_name, part_name};
use crate::inputs::seed::Role;
use crate::model::outputs::Slot;

/// What the outermost array of a variable counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Arrayed {
    #[default]
    No,
    ByVertex,
    ByPrimitive,
}

/// An input or output variable.
#[derive(Clone, Debug, Default)]
pub(crate) struct Port {
    pub(crate) arrayed: Arrayed,
    /// The scalars of one vertex or primitive, in order.
    pub(crate) leaves: Vec<Leaf>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Leaf {
    pub(crate) slot: Slot,
    pub(crate) scalar: Scalar,
    pub(crate) role: Role,
    pub(crate) qualifiers: Qualifiers,
    pub(crate) stream: u8,
    /// The transform-feedback buffer and offset.
    pub(crate) capture: Option<(u32, u32)>,
}

impl Port {
    pub(crate) fn new(types: &Types<'_>, stage: Stage, variable: Variable) -> Self {
        let (shader, decl) = (types.shader, &types.shader[variable]);
        let members = shader
            .as_struct(shader.without_arrays(decl.ty()))
            .map(|it| &it.members[..]);
        let has = |wanted| {
            decl.attrs.has(wanted)
                || members
                    .unwrap_or_default()
                    .iter()
                    .any(|it| it.attrs.has(wanted))
        };
        let builtin = decl.attrs.builtin();
        let of_vertex = builtin.is_none_or(|builtin| {
            use BuiltIn as B;
            matches!(
                builtin,
                B::POSITION | B::POINT_SIZE | B::CLIP_DISTANCE | B::CULL_DISTANCE
            )
        });
        let is_input = decl.mode() == Mode::Input;
        let arrayed = match (stage, is_input) {
            _ if shader.as_array(decl.ty()).is_none() || has(Qualifiers::PATCH) => Arrayed::No,
            (Stage::Mesh, false) if has(Qualifiers::PER_PRIMITIVE) || !of_vertex => {
                Arrayed::ByPrimitive
            }
            (Stage::Fragment, true) if has(Qualifiers::PER_VERTEX) => Arrayed::ByVertex,
            (Stage::Mesh, false)
            | (Stage::TessControl, _)
            | (Stage::TessEval | Stage::Geometry, true)
                if of_vertex =>
            {
                Arrayed::ByVertex
            }
            _ => Arrayed::No,
        };
        let kind = match (stage, is_input) {
            (Stage::Vertex, true) => Location::Attribute,
            (Stage::Fragment, false) => Location::Color,
            _ if has(Qualifiers::PATCH) => Location::Patch,
            _ => Location::Generic,
        };
        let mut walk = Walk {
            types,
            kind,
            location: 0,
            offset: 0,
            leaves: Vec::new(),
        };
        let mut port = Self {
            arrayed,
            leaves: Vec::new(),
        };
        walk.declaration(
            port.own_type(types, variable),
            &decl.attrs,
            Inherited::default(),
        );
        port.leaves = walk.leaves;
        port
    }

    /// The type that one vertex or primitive has.
    pub(crate) fn own_type(&self, types: &Types<'_>, variable: Variable) -> Type {
        let ty = types.shader[variable].ty();
        types
            .shader
            .element_type(ty)
            .filter(|_| self.arrayed != Arrayed::No)
            .unwrap_or(ty)
    }
}

/// The path from a `ty` to its scalar number `cell`.
pub(crate) fn path_to_cell(types: &Types<'_>, mut ty: Type, mut cell: u32) -> String {
    let (shader, mut path) = (types.shader, String::new());
    loop {
        let starts = |&index: &u32| types.cells_before(ty, index) <= cell;
        let Some(index) = (0..types.shape(ty).parts).take_while(starts).last() else {
            return path;
        };
        path += &match shader.as_struct(ty) {
            Some(decl) => member_name(shader, &decl.members[index as usize], index as usize),
            None => part_name(ty, index.into()),
        };
        cell -= types.cells_before(ty, index);
        ty = shader.part_type(ty, index).unwrap_or_default();
    }
}

/// What a declaration says about everything within it.
#[derive(Clone, Copy, Default)]
struct Inherited {
    qualifiers: Qualifiers,
    component: u32,
    copy: u8,
    stream: u8,
    buffer: Option<u32>,
    captured: bool,
    /// The built-in, and how many leaves came before it.
    builtin: Option<(BuiltIn, usize)>,
    column: Option<u32>,
}

struct Walk<'t, 's> {
    types: &'t Types<'s>,
    kind: fn(u16) -> Location,
    location: u32,
    /// The next byte of the transform-feedback record.
    offset: u32,
    leaves: Vec<Leaf>,
}

impl Walk<'_, '_> {
    fn declaration(&mut self, ty: Type, attrs: &Attrs, outer: Inherited) {
        self.location = attrs.get(Attr::Location).unwrap_or(self.location);
        self.offset = attrs.get(Attr::Offset).unwrap_or(self.offset);
        let inner = Inherited {
            qualifiers: outer.qualifiers | attrs.qualifiers,
            component: attrs.get(Attr::Component).unwrap_or(0) % 4,
            copy: attrs
                .get(Attr::Index)
                .map_or(outer.copy, |index| index as u8),
            stream: attrs
                .get(Attr::Stream)
                .map_or(outer.stream, |stream| stream as u8),
            buffer: attrs.get(Attr::XfbBuffer).or(outer.buffer),
            captured: outer.captured || attrs.get(Attr::Offset).is_some(),
            builtin: attrs.builtin().map(|builtin| (builtin, self.leaves.len())),
            column: None,
        };
        self.value(ty, inner);
    }

    fn value(&mut self, ty: Type, within: Inherited) {
        let shader = self.types.shader;
        match shader.kind(ty) {
            _ if self.types.shape(ty).cells == 0 => {}
            TypeKind::Struct(handle) => {
                for member in &shader[handle].members {
                    self.declaration(member.ty, &member.attrs, within);
                }
            }
            TypeKind::Matrix(column, count) => {
                (0..count).for_each(|at| {
                    self.value(
                        column,
                        Inherited {
                            column: Some(at),
                            ..within
                        },
                    )
                });
            }
            TypeKind::Array(array) => {
                let blocks = shader
                    .as_struct(array.element)
                    .is_some_and(|it| it.attrs.has(Qualifiers::BLOCK));
                for at in 0..self.types.shape(ty).parts {
                    // Each block of an array is captured into a buffer of its own.
                    let buffer = within
                        .buffer
                        .map(|buffer| buffer.wrapping_add(at * u32::from(blocks)));
                    self.value(array.element, Inherited { buffer, ..within });
                }
            }
            _ => self.vector(
                ty.scalar().unwrap_or(Scalar::U64),
                ty.components().max(1),
                within,
            ),
        }
    }

    fn vector(&mut self, scalar: Scalar, count: u32, within: Inherited) {
        let width = if scalar.bits() == 64 { 2 } else { 1 };
        for row in 0..count {
            let (location, component) = match within.builtin {
                Some((builtin, first)) => {
                    let at = (self.leaves.len() - first) as u32;
                    match builtin {
                        BuiltIn::CLIP_DISTANCE => (Location::Clip((at / 4) as u16), at % 4),
                        BuiltIn::CULL_DISTANCE => (Location::Cull((at / 4) as u16), at % 4),
                        _ => (Location::BuiltIn(canonical(builtin)), at),
                    }
                }
                None => {
                    let at = within.component + row * width;
                    (
                        (self.kind)(self.location.wrapping_add(at / 4) as u16),
                        at % 4,
                    )
                }
            };
            let bytes = scalar.bits().div_ceil(8);
            self.offset = super::types::round_up(self.offset, bytes);
            self.leaves.push(Leaf {
                slot: Slot::Io {
                    location,
                    copy: within.copy,
                    component: component as u8,
                },
                scalar,
                role: within.column.map_or(Role::Plain, |at| Role::Matrix {
                    diagonal: at == row,
                }),
                qualifiers: within.qualifiers,
                stream: within.stream,
                capture: within
                    .buffer
                    .filter(|_| within.captured)
                    .map(|buffer| (buffer, self.offset)),
            });
            self.offset = self.offset.wrapping_add(bytes);
        }
        self.location = self
            .location
            .wrapping_add((within.component + count * width).div_ceil(4));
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
