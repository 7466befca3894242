//! One view of every semantic load and store, for passes that treat them alike.

use crate::intrinsics::*;
use crate::{Inst, IoSemantics, Op, Shader, Type, Value, Values};

/// What a semantic access does, with the source that picks its vertex, primitive, view or place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IoKind {
    /// `load_input`.
    Input,
    /// `load_per_vertex_input`.
    PerVertexInput(Value),
    /// `load_interpolated_input`, with its barycentric.
    Interpolated(Value),
    /// `load_input_vertex`.
    InputVertex(Value),
    /// `load_per_primitive_input`.
    PerPrimitiveInput,
    /// `load_output` or `store_output`.
    Output,
    /// `load_per_vertex_output` or `store_per_vertex_output`.
    PerVertexOutput(Value),
    /// `load_per_primitive_output` or `store_per_primitive_output`.
    PerPrimitiveOutput(Value),
    /// `load_per_view_output` or `store_per_view_output`.
    PerViewOutput(Value),
}

impl IoKind {
    /// Whether it reaches an output.
    pub fn is_output(self) -> bool {
        use IoKind::*;
        matches!(
            self,
            Output | PerVertexOutput(_) | PerPrimitiveOutput(_) | PerViewOutput(_)
        )
    }

    /// The index of the vertex, primitive or view, if it has one.
    pub fn index(self) -> Option<Value> {
        use IoKind::*;
        match self {
            PerVertexInput(index) | InputVertex(index) | PerVertexOutput(index) => Some(index),
            PerPrimitiveOutput(index) | PerViewOutput(index) => Some(index),
            Input | Interpolated(_) | PerPrimitiveInput | Output => None,
        }
    }
}

/// A semantic load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct IoAccess {
    /// Which intrinsic.
    pub kind: IoKind,
    /// Which input or output.
    pub io: IoSemantics,
    /// Slots past the location.
    pub offset: Value,
    /// The value, if this is a store.
    pub value: Option<Value>,
    /// The components that a store writes.
    pub mask: WriteMask,
}

impl IoAccess {
    /// A load.
    pub fn load(kind: IoKind, io: IoSemantics, offset: Value) -> Self {
        Self {
            kind,
            io,
            offset,
            value: None,
            mask: WriteMask::ALL,
        }
    }

    /// A store of a whole value.
    pub fn store(kind: IoKind, io: IoSemantics, offset: Value, value: Value) -> Self {
        Self {
            value: Some(value),
            ..Self::load(kind, io, offset)
        }
    }

    /// Whether it writes an output.
    #[inline]
    pub fn is_store(&self) -> bool {
        self.value.is_some()
    }

    /// The type that is loaded or stored. `inst` is the instruction that this access came from.
    #[inline]
    pub fn ty(&self, shader: &Shader, inst: impl Into<Inst>) -> Type {
        match self.value {
            Some(stored) => shader.ty(stored),
            None => shader.ty(inst.into()),
        }
    }
}

impl Shader {
    /// Every semantic load and store with its instruction, in program order.
    pub fn io_accesses(&self) -> impl Iterator<Item = (Inst, IoAccess)> {
        self.all_insts()
            .filter_map(|inst| Some((inst, self.io_access(inst)?)))
    }

    /// `inst` as a semantic load or store, if it is one.
    #[inline]
    pub fn io_access(&self, inst: impl Into<Inst>) -> Option<IoAccess> {
        let inst = inst.into();
        self.is_of::<IoOp>(inst).then(|| self.decode_io(inst))?
    }

    fn decode_io(&self, inst: Inst) -> Option<IoAccess> {
        use IoKind::*;
        let load = IoAccess::load;
        let store = |kind, io, offset, value, mask| IoAccess {
            mask,
            ..IoAccess::store(kind, io, offset, value)
        };
        Some(match self.intrinsic_of(inst)? {
            IoOp::LoadInput(op) => load(Input, op.io, op.offset),
            IoOp::LoadPerVertexInput(op) => load(PerVertexInput(op.vertex), op.io, op.offset),
            IoOp::LoadInterpolatedInput(op) => load(Interpolated(op.barycentric), op.io, op.offset),
            IoOp::LoadInputVertex(op) => load(InputVertex(op.vertex), op.io, op.offset),
            IoOp::LoadPerPrimitiveInput(op) => load(PerPrimitiveInput, op.io, op.offset),
            IoOp::LoadOutput(op) => load(Output, op.io, op.offset),
            IoOp::LoadPerVertexOutput(op) => load(PerVertexOutput(op.vertex), op.io, op.offset),
            IoOp::LoadPerPrimitiveOutput(op) => {
                load(PerPrimitiveOutput(op.primitive), op.io, op.offset)
            }
            IoOp::LoadPerViewOutput(op) => load(PerViewOutput(op.view), op.io, op.offset),
            IoOp::StoreOutput(op) => store(Output, op.io, op.offset, op.value, op.mask),
            IoOp::StorePerVertexOutput(op) => store(
                PerVertexOutput(op.vertex),
                op.io,
                op.offset,
                op.value,
                op.mask,
            ),
            IoOp::StorePerPrimitiveOutput(op) => store(
                PerPrimitiveOutput(op.primitive),
                op.io,
                op.offset,
                op.value,
                op.mask,
            ),
            IoOp::StorePerViewOutput(op) => {
                store(PerViewOutput(op.view), op.io, op.offset, op.value, op.mask)
            }
            IoOp::LoadBarycentric(_)
            | IoOp::LoadBarycentricAtSample(_)
            | IoOp::LoadBarycentricAtOffset(_) => return None,
        })
    }

    /// The operation and sources of an instruction that is `access`. An input ignores any value.
    pub fn encode_io(&mut self, access: IoAccess) -> (Op, Values) {
        use IoKind::*;
        let IoAccess {
            kind,
            io,
            offset,
            value,
            mask,
        } = access;
        match (kind, value) {
            (Input, _) => self.encode(LoadInput { offset, io }),
            (PerVertexInput(vertex), _) => self.encode(LoadPerVertexInput { vertex, offset, io }),
            (Interpolated(barycentric), _) => self.encode(LoadInterpolatedInput {
                barycentric,
                offset,
                io,
            }),
            (InputVertex(vertex), _) => self.encode(LoadInputVertex { vertex, offset, io }),
            (PerPrimitiveInput, _) => self.encode(LoadPerPrimitiveInput { offset, io }),
            (Output, None) => self.encode(LoadOutput { offset, io }),
            (PerVertexOutput(vertex), None) => {
                self.encode(LoadPerVertexOutput { vertex, offset, io })
            }
            (PerPrimitiveOutput(primitive), None) => self.encode(LoadPerPrimitiveOutput {
                primitive,
                offset,
                io,
            }),
            (PerViewOutput(view), None) => self.encode(LoadPerViewOutput { view, offset, io }),
            (Output, Some(value)) => self.encode(StoreOutput {
                value,
                offset,
                io,
                mask,
            }),
            (PerVertexOutput(vertex), Some(value)) => self.encode(StorePerVertexOutput {
                value,
                vertex,
                offset,
                io,
                mask,
            }),
            (PerPrimitiveOutput(primitive), Some(value)) => self.encode(StorePerPrimitiveOutput {
                value,
                primitive,
                offset,
                io,
                mask,
            }),
            (PerViewOutput(view), Some(value)) => self.encode(StorePerViewOutput {
                value,
                view,
                offset,
                io,
                mask,
            }),
        }
    }

    /// Turns `inst` into `access`, keeping its result, type, flags and place.
    pub fn set_io_access(&mut self, inst: Inst, access: IoAccess) {
        let (op, srcs) = self.encode_io(access);
        self.set_op(inst, op);
        self.set_srcs(inst, &srcs);
    }
}
