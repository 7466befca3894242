//! The SPIR-V writer.
//!
//! Function bodies are walked once. Types and constants are declared when something first needs
//! them, so none is unused and the ids have no gaps.

mod code;
mod control;
mod error;
mod module;
mod shapes;
mod words;

use std::borrow::Cow;

use ir_core::{FloatDefaults, Function, IoForm, Loc, Shader, Table, Value};

use code::{BlockCache, Uses};
use control::{Cursor, Flow, Graph};
use error::Cause;
pub use error::WriteError;
use module::{Declared, Sections};
use shapes::{NonUniform, PhiOrder, Signs};
use words::{Id, Ids, Section};

/// Writes a valid shader as a SPIR-V module, with the version and capabilities of its
/// [`Origin`](ir_core::Origin).
///
/// ```
/// let text = "
///     shader fragment
///     var output @color: f32 [location=0]
///     fn @main() {
///       store @color, 1.0
///     }";
/// let words = ir_spirv::write(&ir_core::text::parse(text, &[])?)?;
/// assert_eq!(words[0], 0x0723_0203);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If I/O or memory has been lowered, or the shader holds something else that SPIR-V cannot say.
#[tracing::instrument(level = "debug", skip_all)]
pub fn write(shader: &Shader) -> Result<Vec<u32>, WriteError> {
    if shader.io_form != IoForm::Variables {
        return Err(Cause::LoweredIo.into());
    }
    if let (major, minor) = shader.origin.version
        && (major != 1 || minor > 6)
    {
        return Err(Cause::Version(major, minor).into());
    }
    if shader
        .origin
        .capabilities
        .contains(&(spirv::Capability::Kernel as u32))
    {
        return Err(Cause::Kernel.into());
    }
    let mut shader = Cow::Borrowed(shader);
    shapes::read_workgroup_size_by_built_in(&mut shader);
    let flow = control::legalize(&mut shader);
    let uses = Uses::new(&shader, &flow);
    let mut writer = Writer::new(&shader, &flow, &uses);
    writer.module();
    writer.finish()
}

struct Writer<'s> {
    shader: &'s Shader,
    flow: &'s Flow,
    uses: &'s Uses,
    ids: Ids,
    /// The id of each value that has been written in its own type, and that serves all its users.
    values: Table<Value, Id>,
    functions: Table<Function, Id>,
    non_uniform: NonUniform,
    signs: Signs,
    phi_order: PhiOrder,
    float_defaults: FloatDefaults,
    declared: Declared,
    sections: Sections,
    /// The first thing that could not be written. The walk goes on, and its output is dropped.
    error: Option<Cause>,

    // The function being written.
    graph: Graph,
    cursor: Cursor,
    locals: Section,
    params: Vec<Id>,
    block: BlockCache,
    /// The location of the instruction being written.
    loc: Loc,
    /// Whether operations are module-level expressions.
    at_module_level: bool,
}

impl<'s> Writer<'s> {
    fn new(shader: &'s Shader, flow: &'s Flow, uses: &'s Uses) -> Self {
        Self {
            shader,
            flow,
            uses,
            ids: Ids::default(),
            values: Table::with_bound(shader.inst_bound()),
            functions: Table::new(),
            non_uniform: NonUniform::find(shader, flow),
            signs: Signs::default(),
            phi_order: PhiOrder::new(shader, flow),
            float_defaults: FloatDefaults::of(shader),
            declared: Declared::new(shader),
            sections: Sections::with_capacity(flow.inst_count()),
            error: None,
            graph: Graph::with_capacity(flow.inst_count()),
            cursor: Cursor::default(),
            locals: Section::default(),
            params: Vec::new(),
            block: BlockCache::default(),
            loc: Loc::NONE,
            at_module_level: false,
        }
    }

    /// Records an error, and returns an id to go on with.
    #[cold]
    fn fail(&mut self, cause: Cause) -> Id {
        self.error.get_or_insert(cause);
        self.ids.next()
    }

    fn is_at_least(&self, version: (u8, u8)) -> bool {
        self.shader.origin.version >= version
    }

    fn has_capability(&self, capability: spirv::Capability) -> bool {
        self.shader
            .origin
            .capabilities
            .contains(&(capability as u32))
    }
}
