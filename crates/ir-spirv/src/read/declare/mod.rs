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
    /// The structs that stand for the two results of `modf` and `frexp`.
    pub(super) pairs: Vec<([Type; 2], Type)>,
    /// What `Shader::kept` will hold, with offsets to sort it by.
    pub(super) kept: Vec<(u32, Value)>,
    depths: Table<Type, u8>,
    buffer_blocks: Vec<Struct>,
    storage_buffer_class: bool,
    forward_structs: usize,
    variables: usize,
    workgroup_size: Option<Value>,
    entries_of: HashMap<Function, Vec<usize>>,
    memory_model: bool,
    graphs: bool,
    /// Whether the body of one is being read.
    in_graph: bool,
}

impl<'w> Reader<'w> {
    pub(super) fn declarations(&mut self, offsets: &[u32]) -> Fallible {
        for &offset in offsets {
            let inst = self.visit(offset as usize)?;
            self.declaration(inst)?;
        }
        self.offset = 0;
        if !self.declared.memory_model {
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
                origin
                    .extensions
                    .push(text(inst.operands, &mut self.text)?.0.into_owned());
            }
            Some(Op::MemoryModel) => {
                [origin.addressing, origin.memory_model] = first(inst.operands)?.0;
                self.declared.memory_model = true;
            }
            Some(Op::ExtInstImport) => self.import(inst)?,
            Some(Op::String) => {
                let ([id], rest) = first(inst.operands)?;
                let (text, _) = self.string(rest)?;
                self.ids.define(id, Def::String(text))?;
            }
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

    /// Graphs are written last, so nothing else may come after one and use its values.
    fn follow_graphs(&mut self, op: Option<Op>) -> Fallible {
        let Declared {
            graphs, in_graph, ..
        } = &mut self.declared;
        match (op, *in_graph) {
            (Some(Op::GraphARM), false) => (*graphs, *in_graph) = (true, true),
            (Some(Op::GraphEndARM), true) => *in_graph = false,
            (Some(Op::GraphInputARM | Op::GraphSetOutputARM), true) => {}
            (Some(Op::ExtInst | Op::CompositeExtract), true) => {}
            (_, true) => fault!("it cannot stand inside a graph"),
            (Some(Op::GraphInputARM | Op::GraphSetOutputARM | Op::GraphEndARM), _) => {
                fault!("it cannot stand outside a graph")
            }
            _ if *graphs => fault!("it has to come before the first graph"),
            _ => {}
        }
        Ok(())
    }

    fn import(&mut self, inst: Instruction) -> Fallible {
        let ([id], rest) = first(inst.operands)?;
        let (name, _) = self.string(rest)?;
        let spelt = self.shader.name(name);
        let set = match spelt {
            "" => fault!("the instruction set has no name"),
            GLSL_SET => ExtendedSet::Glsl,
            "NonSemantic.DebugPrintf" | "NonSemantic.DebugBreak" => ExtendedSet::Opaque,
            "DebugInfo" | "OpenCL.DebugInfo.100" => ExtendedSet::Dropped,
            _ if spelt.starts_with("NonSemantic.Shader.DebugInfo.") => ExtendedSet::ShaderDebugInfo,
            _ if spelt.starts_with("NonSemantic.") => ExtendedSet::Dropped,
            _ => ExtendedSet::Opaque,
        };
        let spelt = spelt.escape_debug();
        self.warnings.extend(match set {
            ExtendedSet::ShaderDebugInfo => Some(format!(
                "dropped the debug information in {spelt}, except for source lines"
            )),
            ExtendedSet::Dropped => Some(format!("dropped the information in {spelt}")),
            ExtendedSet::Glsl | ExtendedSet::Opaque => None,
        });
        self.ids.define(id, Def::Set(set, name))
    }

    /// Reads the instructions that may refer to functions, and settles what the whole module decides.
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
        if self.shader.entry_points.is_empty() && !self.declared.graphs && !is_library {
            fault!("the module is truncated or corrupt: it has no entry point");
        }
        self.settle_kept();
        self.shader.origin.storage_only = self.storage_only();
        if self.declared.storage_buffer_class {
            for &block in &self.declared.buffer_blocks {
                let qualifiers = &mut self.shader[block].attrs.qualifiers;
                *qualifiers = qualifiers.without(Qualifiers::BUFFER_BLOCK) | Qualifiers::BLOCK;
            }
        }
        Ok(())
    }

    fn settle_kept(&mut self) {
        let mut kept = std::mem::take(&mut self.declared.kept);
        kept.sort_by_key(|&(offset, _)| offset);
        // Two ids can be one type or value here, and must not be decorated twice.
        let mut seen = HashSet::new();
        let is_about_something = |note| self.shader.srcs(note).next().is_some();
        kept.retain(|&(_, note)| !is_about_something(note) || seen.insert(note));
        self.shader.kept = kept.into_iter().map(|(_, note)| note).collect();
    }

    fn has_capability(&self, capability: Capability) -> bool {
        self.shader
            .origin
            .capabilities
            .contains(&(capability as u32))
    }

    fn storage_only(&self) -> Vec<Scalar> {
        use Capability::*;
        let any =
            |capabilities: &[Capability]| capabilities.iter().any(|&c| self.has_capability(c));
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
