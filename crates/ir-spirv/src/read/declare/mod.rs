//! What stands at module level.

mod entry;
mod types;
mod values;

use hashbrown::{HashMap, HashSet};
use ir_core::{Function, Qualifiers, Scalar, Struct, Table, Type, Value};
use spirv::{Capability, Op};

use super::Reader;
use super::error::{Fallible, fault};
use super::ids::{Def, ExtendedSet};
use super::stream::{Instruction, first, text, word};
use crate::tables::GLSL_SET;

/// What the declarations so far have said.
#[derive(Default)]
pub(super) struct Declared {
    /// Whether any type is opaque. If none is, no instruction needs checking for one.
    pub(super) opaque_types: bool,
    /// Whether any variable, member or parameter says how it is accessed.
    pub(super) access_qualifiers: bool,
    /// The struct that was made for each pair of result types of `modf` or `frexp`.
    pub(super) pair_types: Vec<([Type; 2], Type)>,
    /// What `Shader::kept` will hold, not yet in the module's order.
    kept: Vec<Kept>,
    /// How deeply arrays and structs nest in each type.
    depths: Table<Type, u8>,
    /// The structs that are decorated `BufferBlock`, the old way to declare a storage buffer.
    buffer_blocks: Vec<Struct>,
    /// Whether any pointer has the `StorageBuffer` class, the new way.
    has_storage_buffer_class: bool,
    /// How many structs a forward pointer has needed that are still not declared.
    forward_structs: usize,
    /// How many global variables there are.
    variables: usize,
    /// The constant that is decorated as the `WorkgroupSize` built-in.
    workgroup_size: Option<Value>,
    /// The entry points that run each function, as positions in `Shader::entry_points`.
    entries_of: HashMap<Function, Vec<usize>>,
    has_memory_model: bool,
    /// Whether a graph of `SPV_ARM_graph` has begun.
    has_graphs: bool,
    /// Whether the body of such a graph is being read.
    in_graph: bool,
}

/// An opaque instruction at module level that stays even if nothing uses it.
struct Kept {
    offset: u32,
    value: Value,
}

impl Declared {
    /// Keeps `value`, which was read at `offset`, even if nothing uses it.
    pub(super) fn keep(&mut self, offset: u32, value: Value) {
        self.kept.push(Kept { offset, value });
    }
}

impl<'w> Reader<'w> {
    pub(super) fn declarations(&mut self, offsets: &[u32]) -> Fallible {
        for &offset in offsets {
            let inst = self.visit(offset as usize)?;
            self.declaration(inst)?;
        }
        self.offset = 0;
        if !self.declared.has_memory_model {
            fault!("the module is truncated or corrupt: it has no OpMemoryModel");
        }
        if self.declared.in_graph {
            fault!("the module is truncated or corrupt: its last graph has no end");
        }
        if self.declared.forward_structs != 0 {
            fault!("a forward pointer points at a struct that is never declared");
        }
        Ok(())
    }

    fn declaration(&mut self, inst: Instruction<'w>) -> Fallible {
        let origin = &mut self.shader.origin;
        match inst.op() {
            Some(Op::Capability) => match word(inst.operands, 0)? {
                kernel if kernel == Capability::Kernel as u32 => {
                    fault!("this is an OpenCL kernel; slotwise reads only shaders")
                }
                capability => origin.capabilities.push(capability),
            },
            Some(Op::Extension) => {
                let (name, _) = text(inst.operands, &mut self.text_buffer)?;
                origin.extensions.push(name.into_owned());
            }
            Some(Op::MemoryModel) => {
                let ([addressing, memory_model], _) = first(inst.operands)?;
                origin.addressing = addressing;
                origin.memory_model = memory_model;
                self.declared.has_memory_model = true;
            }
            Some(Op::ExtInstImport) => self.import(inst)?,
            Some(Op::String) => self.debug_string(inst)?,
            Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR) if self.debug_info(inst)? => {}
            op => {
                self.follow_graphs(op)?;
                let layout = self.layout(inst)?;
                if !layout.has_type && layout.name.starts_with("Type") {
                    self.type_declaration(inst)?;
                } else {
                    self.value_declaration(inst)?;
                }
            }
        }
        Ok(())
    }

    /// Checks that `op` may stand here, given the graphs of `SPV_ARM_graph` so far. The writer puts
    /// graphs last, so no other declaration may come after one and use its values.
    fn follow_graphs(&mut self, op: Option<Op>) -> Fallible {
        let declared = &mut self.declared;
        if declared.in_graph {
            match op {
                Some(Op::GraphEndARM) => declared.in_graph = false,
                Some(Op::GraphInputARM | Op::GraphSetOutputARM) => {}
                Some(Op::ExtInst | Op::CompositeExtract) => {}
                _ => fault!("it cannot stand inside a graph"),
            }
            return Ok(());
        }
        match op {
            Some(Op::GraphARM) => {
                declared.has_graphs = true;
                declared.in_graph = true;
            }
            Some(Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM) => {
                fault!("it cannot stand outside a graph")
            }
            _ if declared.has_graphs => fault!("it has to come before the first graph"),
            _ => {}
        }
        Ok(())
    }

    /// Reads an `OpExtInstImport`, and warns if the set's instructions will be dropped.
    fn import(&mut self, inst: Instruction) -> Fallible {
        let ([id], rest) = first(inst.operands)?;
        let (name, _) = self.string(rest)?;
        let set_name = self.shader.name(name);
        let set = match set_name {
            "" => fault!("the instruction set has no name"),
            GLSL_SET => ExtendedSet::Glsl,
            "NonSemantic.DebugPrintf" | "NonSemantic.DebugBreak" => ExtendedSet::Opaque,
            "DebugInfo" | "OpenCL.DebugInfo.100" => ExtendedSet::Dropped,
            _ if set_name.starts_with(ir_core::DebugKind::SET_PREFIX) => {
                ExtendedSet::ShaderDebugInfo
            }
            _ if set_name.starts_with("NonSemantic.") => ExtendedSet::NonSemantic,
            _ => ExtendedSet::Opaque,
        };
        if set == ExtendedSet::Dropped {
            let warning =
                format!("dropped the information in {set_name}, which Vulkan does not take");
            self.warnings.push(warning);
        }
        self.ids.define(id, Def::Set(set, name))
    }

    /// Reads the instructions that may refer to functions, and settles what the whole module
    /// decides.
    pub(super) fn finish(&mut self, late: &[u32]) -> Fallible {
        for &offset in late {
            let inst = self.visit(offset as usize)?;
            match inst.op() {
                Some(Op::EntryPoint) => self.entry_point(inst)?,
                Some(Op::ExecutionMode | Op::ExecutionModeId) => self.execution_mode(inst)?,
                _ => self.opaque_declaration(inst)?,
            }
        }
        self.emit_kept_annotations()?;
        self.offset = 0;
        let is_library = self.has_capability(Capability::Linkage);
        if self.shader.entry_points.is_empty() && !self.declared.has_graphs && !is_library {
            fault!("the module is truncated or corrupt: it has no entry point");
        }
        self.store_kept();
        self.shader.origin.storage_only = self.storage_only();
        // Both ways to declare a storage buffer have become one mode. If the module uses the new
        // way anywhere, it is written that way everywhere.
        if self.declared.has_storage_buffer_class {
            for &block in &self.declared.buffer_blocks {
                let qualifiers = &mut self.shader[block].attrs.qualifiers;
                *qualifiers = qualifiers.without(Qualifiers::BUFFER_BLOCK) | Qualifiers::BLOCK;
            }
        }
        Ok(())
    }

    /// Hands the kept instructions to the shader, in the module's order.
    fn store_kept(&mut self) {
        let mut kept = std::mem::take(&mut self.declared.kept);
        kept.sort_by_key(|entry| entry.offset);
        // Equal types or constants with two ids are one in the IR, and must not be decorated twice.
        let mut seen = HashSet::new();
        let has_target = |value| self.shader.srcs(value).next().is_some();
        kept.retain(|entry| !has_target(entry.value) || seen.insert(entry.value));
        self.shader.kept = kept.into_iter().map(|entry| entry.value).collect();
    }

    fn has_capability(&self, capability: Capability) -> bool {
        self.shader
            .origin
            .capabilities
            .contains(&(capability as u32))
    }

    /// The scalar types that the module's capabilities let it load and store, but not compute with.
    fn storage_only(&self) -> Vec<Scalar> {
        use Capability::*;
        let any =
            |capabilities: &[Capability]| capabilities.iter().any(|&one| self.has_capability(one));
        let stores_16 = any(&[
            StorageBuffer16BitAccess,
            UniformAndStorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ]);
        let stores_8 = any(&[
            StorageBuffer8BitAccess,
            UniformAndStorageBuffer8BitAccess,
            StoragePushConstant8,
            WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ]);
        let only_stored = |scalar: &Scalar| match scalar {
            Scalar::F16 => stores_16 && !any(&[Float16]),
            Scalar::U16 | Scalar::I16 => stores_16 && !any(&[Int16]),
            Scalar::U8 | Scalar::I8 => stores_8 && !any(&[Int8]),
            _ => false,
        };
        Scalar::ALL.iter().copied().filter(only_stored).collect()
    }
}
