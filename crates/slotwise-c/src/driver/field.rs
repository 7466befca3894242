//! Any field of a backend's layout, by its path. So a backend can add one without a change here.

use std::ffi::{CString, c_char};
use std::ptr;

use serde_json::{Number, Value};

use super::compiled::SlotwiseCompiled;
use crate::boundary::{Growing, Output, StringList, c_string, create, describe, required, text};
use crate::bytes::SlotwiseBytes;
use crate::error::{SlotwiseError, SlotwiseStatus};

/// What a field of a layout holds.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub enum SlotwiseFieldKind {
    /// Nothing: the pipeline has no use for it.
    Null = 0,
    /// A boolean, as `number`.
    Bool = 1,
    /// A number.
    Number = 2,
    /// A name, as `text`.
    Text = 3,
    /// `count` items.
    List = 4,
    /// `count` fields, which `names` lists.
    Object = 5,
}

/// One field of a layout.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct SlotwiseField {
    /// Set by SLOTWISE_INIT.
    pub struct_size: usize,
    /// Which of the rest count. The others are zero.
    pub kind: SlotwiseFieldKind,
    /// A whole number, in two's complement if it is negative, or 0 or 1.
    pub number: u64,
    /// Any number.
    pub real: f64,
    /// The text.
    pub text: *const c_char,
    /// How many items or fields.
    pub count: usize,
    /// The name of each field.
    pub names: *const *const c_char,
}

// SAFETY: It starts with its size, and is only written.
unsafe impl Growing for SlotwiseField {}

/// A JSON value, with C strings.
pub(super) enum Node {
    Null,
    Bool(bool),
    Number(Number),
    Text(CString),
    List(Vec<Node>),
    Object(Vec<(String, Node)>, StringList),
}

impl Node {
    fn new(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::Text(c_string(text)),
            Value::Array(items) => Self::List(items.iter().map(Self::new).collect()),
            Value::Object(fields) => {
                let nodes = fields
                    .iter()
                    .map(|(name, field)| (name.clone(), Self::new(field)));
                Self::Object(nodes.collect(), StringList::new(fields.keys()))
            }
        }
    }

    fn child(&self, step: &str) -> Option<&Self> {
        match self {
            Self::List(items) => items.get(step.parse::<usize>().ok()?),
            Self::Object(fields, _) => Some(&fields.iter().find(|(name, _)| name == step)?.1),
            _ => None,
        }
    }

    fn describe(&self) -> SlotwiseField {
        let mut field = SlotwiseField {
            struct_size: 0,
            kind: SlotwiseFieldKind::Null,
            number: 0,
            real: 0.0,
            text: ptr::null(),
            count: 0,
            names: ptr::null(),
        };
        match self {
            Self::Null => {}
            Self::Bool(truth) => {
                field.kind = SlotwiseFieldKind::Bool;
                field.number = (*truth).into();
            }
            Self::Number(number) => {
                field.kind = SlotwiseFieldKind::Number;
                field.number = number.as_i128().map_or(0, |whole| whole as u64);
                field.real = number.as_f64().expect("every JSON number is near a double");
            }
            Self::Text(text) => {
                field.kind = SlotwiseFieldKind::Text;
                field.text = text.as_ptr();
            }
            Self::List(items) => {
                field.kind = SlotwiseFieldKind::List;
                field.count = items.len();
            }
            Self::Object(_, names) => {
                field.kind = SlotwiseFieldKind::Object;
                field.count = names.len();
                field.names = names.as_ptr();
            }
        }
        field
    }
}

/// Fills `field` with the part of the backend's layout at `path`, such as "stages.0.stage". The
/// steps are the names and positions of `slotwise_compiled_layout_json`, and "" is the whole. If
/// there is no such field, it gives SLOTWISE_STATUS_NOT_FOUND.
///
/// `compiled` owns what `field` points at. Threads may share `compiled`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn slotwise_compiled_field(
    compiled: Option<&SlotwiseCompiled>,
    path: *const c_char,
    field: *mut SlotwiseField,
) -> SlotwiseStatus {
    // SAFETY: The header asks for a sized struct.
    describe(unsafe { Output::new(field) }, || {
        let compiled = required(compiled, "compiled")?;
        // SAFETY: The header asks for a C string.
        let path = unsafe { text(path, "path") }?;
        let root = compiled
            .fields
            .get_or_init(|| Node::new(&compiled.description.layout));
        let node = path.split_terminator('.').try_fold(root, Node::child);
        let missing = || SlotwiseError::new(SlotwiseStatus::NotFound, path);
        node.map(Node::describe).ok_or_else(missing)
    })
}

/// The whole layout, as the `layout` of `slotwise compile --json`. If there are parts, `parts` has
/// the registers and exports of each.
///
/// You destroy `*json`. Threads may share `compiled`.
#[unsafe(no_mangle)]
pub extern "C" fn slotwise_compiled_layout_json(
    compiled: Option<&SlotwiseCompiled>,
    json: Option<&mut *mut SlotwiseBytes>,
) -> SlotwiseStatus {
    create(json, None, || {
        let layout = &required(compiled, "compiled")?.description.layout;
        Ok(SlotwiseBytes::new(format!("{layout:#}")))
    })
}
