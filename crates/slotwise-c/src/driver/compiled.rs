//! A compiled pipeline.

use std::ffi::{CString, c_char};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use slotwise::ir_backend::{DescriptorTable, IoTable};
use slotwise::ir_core::Shader;

use super::field::Node;
use super::io::RowStrings;
use super::key::SlotwiseKey;
use crate::boundary::{
    Growing, Output, StringList, c_string, create, describe, guard, item, required,
};
use crate::code::SlotwiseCode;
use crate::engine::verify::{Notes, SlotwiseVerdict};
use crate::error::{SlotwiseError, SlotwiseStatus};
use crate::input::options::SlotwiseOptions;
use crate::input::shader::{Inputs, SlotwiseShader};

/// A pipeline that has been lowered for a GPU: the code of each stage, and the layout.
pub struct SlotwiseCompiled {
    pub(super) description: Description,
    /// The stages in pipeline order, and then the parts.
    pub(super) codes: Vec<SlotwiseCode>,
    target: CString,
    warnings: StringList,
    verdict: SlotwiseVerdict,
    /// The layout as C reads it, once that is asked for.
    pub(super) fields: OnceLock<Node>,
    pub(super) io_strings: OnceLock<Vec<RowStrings>>,
}

/// All of a compiled pipeline but its code. It is stored as JSON, so a field that is added needs a default.
#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub(super) target: String,
    /// One for each piece of code.
    pub(super) roles: Vec<Role>,
    pub(super) layout: serde_json::Value,
    pub(super) io: IoTable,
    pub(super) descriptors: DescriptorTable,
}

/// What a piece of code is for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// The shader that was given at this position.
    Stage(usize),
    /// The part with this name.
    Part(String),
}

impl SlotwiseCompiled {
    pub(super) fn new(description: Description, shaders: Vec<Shader>, notes: Notes) -> Self {
        assert_eq!(
            shaders.len(),
            description.roles.len(),
            "all code has a role"
        );
        let codes = shaders.into_iter().zip(&description.roles);
        Self {
            codes: codes
                .map(|(shader, role)| SlotwiseCode::new(shader, role))
                .collect(),
            target: c_string(&description.target),
            description,
            warnings: StringList::new(notes.warnings),
            verdict: notes.verdict,
            fields: OnceLock::new(),
            io_strings: OnceLock::new(),
        }
    }
}

/// What a compiled pipeline holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseCompiledInfo {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// The target's name.
    pub target: *const c_char,
    /// The stages. Their code comes first, in the order that data flows.
    pub stage_count: usize,
    /// The stages and the parts: code such as a copy shader, which the layout calls for.
    pub code_count: usize,
    /// The rows of `slotwise_compiled_io`.
    pub io_count: usize,
    /// The sets of `slotwise_compiled_set`.
    pub set_count: usize,
    /// The warnings that the command would print. They are not stored.
    pub warnings: *const *const c_char,
    /// How many.
    pub warning_count: usize,
    /// What verification found. It is not stored.
    pub verdict: SlotwiseVerdict,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseCompiledInfo {}

/// Specialises and links the stages of a pipeline, which may come in any order, and lowers them for
/// the target of `key`, as `slotwise compile` does. `options` has the resource layout.
///
/// You destroy `*compiled`. Threads may share every input.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compile(
    shaders: *const SlotwiseShader,
    count: usize,
    key: Option<&SlotwiseKey>,
    options: Option<&SlotwiseOptions>,
    compiled: Option<&mut *mut SlotwiseCompiled>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(compiled, error, || {
        let key = required(key, "key")?;
        let options = required(options, "options")?;
        // SAFETY: The header asks for `count` shaders.
        key.key
            .compile(unsafe { Inputs::load(shaders, count) }?, options)
    })
}

/// Gives the layout of `compiled` for one draw, and the parts that this calls for. `*bound` has no
/// stages, since their code stays as it is. What was compiled as dynamic takes its state from `key`.
/// `earlier` is optional: the stages before these, if another call compiled them, or what this
/// function gave for those. Only "aco" and "ir3" have anything to adapt.
///
/// You destroy `*bound`. Threads may share every input.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_compiled_bind(
    compiled: Option<&SlotwiseCompiled>,
    earlier: Option<&SlotwiseCompiled>,
    key: Option<&SlotwiseKey>,
    bound: Option<&mut *mut SlotwiseCompiled>,
    error: Option<&mut *mut SlotwiseError>,
) -> SlotwiseStatus {
    create(bound, error, || {
        required(key, "key")?
            .key
            .bind(required(compiled, "compiled")?, earlier)
    })
}

/// Fills `info`.
///
/// `compiled` owns what that points at. Threads may share `compiled`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_info(
    compiled: Option<&SlotwiseCompiled>,
    info: *mut SlotwiseCompiledInfo,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(info) }, || {
        let compiled = required(compiled, "compiled")?;
        let description = &compiled.description;
        let roles = description.roles.iter();
        Ok(SlotwiseCompiledInfo {
            struct_size: 0,
            target: compiled.target.as_ptr(),
            stage_count: roles.filter(|role| matches!(role, Role::Stage(_))).count(),
            code_count: compiled.codes.len(),
            io_count: description.io.rows().len(),
            set_count: description.descriptors.sets().len(),
            warnings: compiled.warnings.as_ptr(),
            warning_count: compiled.warnings.len(),
            verdict: compiled.verdict,
        })
    })
}

/// Lends the code at `index`, which is below `code_count`.
///
/// `compiled` owns `*code`. Threads may share both.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_compiled_code(
    compiled: Option<&SlotwiseCompiled>,
    index: usize,
    code: Option<&mut *const SlotwiseCode>,
) -> SlotwiseStatus {
    guard(None, || {
        let code = required(code, "code")?;
        *code = std::ptr::null();
        *code = item(&required(compiled, "compiled")?.codes, index)?;
        Ok(())
    })
}

/// Frees `compiled`, which may be null, and its code. No other thread may be using them.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_compiled_destroy(compiled: Option<Box<SlotwiseCompiled>>) {
    drop(compiled);
}
