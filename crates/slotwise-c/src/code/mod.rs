//! The walk over lowered code.
//!
//! C knows blocks, values and types by number, and asks for each as a sized struct. What those point
//! at is built on the first question, for the whole shader.

pub mod blocks;
pub mod indices;
pub mod numbers;
pub mod types;
pub mod values;

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use slotwise::ir_core::{Handle, Shader, Stage};
use slotwise::ir_passes::analysis::selection::{Blocks, Liveness};

use self::blocks::BlockRecord;
use self::types::Types;
use self::values::Values;
use crate::SLOTWISE_NONE;
use crate::boundary::{Growing, Output, c_string, create, describe, optional_pointer, required};
use crate::bytes::SlotwiseBytes;
use crate::driver::compiled::Role;
use crate::error::SlotwiseStatus;
use crate::input::vulkan;

/// The lowered code of one stage or part: one function, as basic blocks in SSA form.
pub struct SlotwiseCode {
    pub(crate) shader: Shader,
    stage: Stage,
    stage_name: CString,
    position: u32,
    part: Option<CString>,
    tables: OnceLock<Tables>,
}

struct Tables {
    blocks: Vec<BlockRecord>,
    values: Values,
    types: Types,
}

impl SlotwiseCode {
    /// # Panics
    /// Unless `shader` has one entry point.
    pub(crate) fn new(shader: Shader, role: &Role) -> Self {
        let stage = shader.stage().expect("lowered code has one entry point");
        let (position, part) = match role {
            Role::Stage(position) => (*position as u32, None),
            Role::Part(name) => (SLOTWISE_NONE, Some(c_string(name))),
        };
        Self {
            shader,
            stage,
            stage_name: c_string(stage),
            position,
            part,
            tables: OnceLock::new(),
        }
    }

    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let shader = &self.shader;
            let graph = Blocks::new(shader, shader.entry_points[0].function);
            let liveness = Liveness::new(shader, &graph);
            let mut types = Types::default();
            let records = graph
                .ids()
                .map(|block| BlockRecord::new(shader, &graph, &liveness, block));
            Tables {
                blocks: records.collect(),
                values: Values::new(shader, &graph, &liveness, &mut types),
                types,
            }
        })
    }
}

/// The number that C knows a value or a block by.
fn id(handle: impl Handle) -> u32 {
    handle.index() as u32
}

fn optional_id(handle: Option<impl Handle>) -> u32 {
    handle.map_or(SLOTWISE_NONE, id)
}

/// What a piece of code is, and how large.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseCodeInfo {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// Its `VkShaderStageFlagBits`.
    pub stage: u32,
    /// Where its shader was among those given, or SLOTWISE_NONE for a part.
    pub position: u32,
    /// The stage's name, such as "vertex".
    pub stage_name: *const c_char,
    /// For a part, its name, such as "copy_shader". Otherwise null.
    pub part: *const c_char,
    /// Blocks are numbered from 0, in program order, and 0 is the entry.
    pub block_count: u32,
    /// Every value's id is below this, so an array can be indexed by them. Not all are in use.
    pub value_bound: u32,
    /// The invocations of a workgroup, or zeros for a stage that has none.
    pub workgroup_size: [u32; 3],
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseCodeInfo {}

/// Fills `info`.
///
/// `code` owns what that points at. Threads may share `code`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_code_info(
    code: Option<&SlotwiseCode>,
    info: *mut SlotwiseCodeInfo,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(info) }, || {
        let code = required(code, "code")?;
        let shader = &code.shader;
        Ok(SlotwiseCodeInfo {
            struct_size: 0,
            stage: vulkan::stage_bit(code.stage),
            position: code.position,
            stage_name: code.stage_name.as_ptr(),
            part: optional_pointer(code.part.as_ref()),
            block_count: code.tables().blocks.len() as u32,
            value_bound: shader.inst_bound() as u32,
            workgroup_size: shader
                .workgroup_size(&shader.entry_points[0])
                .unwrap_or_default(),
        })
    })
}

/// The code as text IR, for people and for `slotwise print`.
///
/// You destroy `*text`. Threads may share `code`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_code_text(
    code: Option<&SlotwiseCode>,
    text: Option<&mut *mut SlotwiseBytes>,
) -> SlotwiseStatus {
    create(text, None, || {
        Ok(SlotwiseBytes::new(
            required(code, "code")?.shader.to_string(),
        ))
    })
}
