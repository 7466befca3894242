//! Building composites and taking them apart. Single steps are merged into one instruction.

use ir_core::{Lanes, Op, Value};
use spirv::Op as Spv;

use super::Outcome::{self, New, Same};
use super::uses::{inner_insert, is_local_extract};
use crate::tables;
use crate::write::Writer;
use crate::write::words::Operands;

impl Writer<'_> {
    pub(super) fn construct(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        let ty = shader.ty(value);
        let is_aggregate = !ty.is_vector() && !ty.is_matrix();
        if is_aggregate && !self.at_module_level && self.flow.leaves_its_region(value) {
            // SPIRV-Cross declares such a value ahead, and HLSL has braces only in a declaration.
            let built = self.plain(Spv::CompositeConstruct, value).id();
            return New(self.op(Spv::CopyObject, ty, &[built]));
        }
        if !ty.is_vector() || shader.srcs(value).len() as u32 == ty.components() {
            return self.plain(Spv::CompositeConstruct, value);
        }
        if shader.srcs(value).len() == 1 {
            return Same(self.value(shader.src(value, 0)));
        }
        if !self.at_module_level {
            return self.plain(Spv::CompositeConstruct, value);
        }
        // A module-level vector is made of scalars only.
        let mut parts = Operands::new();
        for src in shader.srcs(value) {
            let id = self.value(src);
            if shader.ty(src).is_scalar() {
                parts.push(id);
                continue;
            }
            let scalar = ty.with_components(1);
            for component in 0..shader.ty(src).components() {
                parts.push(self.op(Spv::CompositeExtract, scalar, &[id, component]));
            }
        }
        New(self.op(Spv::CompositeConstruct, ty, &parts))
    }

    pub(super) fn extract(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        // The operands are gathered from the last index back to the composite.
        let mut operands = Operands::new();
        let mut whole = value;
        while let Op::Extract(index) = shader.op(whole) {
            operands.push(index);
            whole = shader.src(whole, 0);
            if !is_local_extract(shader, whole) || self.uses.is_used(whole) {
                break;
            }
        }
        operands.push(self.value(whole));
        operands.reverse();
        New(self.op(Spv::CompositeExtract, shader.ty(value), &operands))
    }

    pub(super) fn insert(&mut self, value: Value) -> Outcome {
        let shader = self.shader;
        // The first two operands, the part and the composite, are filled in after the indices.
        let mut operands = Operands::from_slice(&[0, 0]);
        let mut step = value;
        while let Op::Insert(index) = shader.op(step) {
            operands.push(index);
            match inner_insert(shader, step).filter(|&inner| !self.uses.is_used(inner)) {
                Some(inner) => step = inner,
                None => break,
            }
        }
        operands[0] = self.value(shader.src(step, 1));
        operands[1] = self.value(shader.src(value, 0));
        New(self.op(Spv::CompositeInsert, shader.ty(value), &operands))
    }

    pub(super) fn shuffle(&mut self, value: Value, lanes: Lanes) -> Outcome {
        let mut operands = self.srcs(value);
        let ty = self.shader.ty(value);
        for lane in 0..ty.components() {
            operands.push(lanes.get(lane).unwrap_or(tables::UNDEFINED_COMPONENT));
        }
        New(self.op(Spv::VectorShuffle, ty, &operands))
    }
}
