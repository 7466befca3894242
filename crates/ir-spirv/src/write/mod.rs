//! The SPIR-V writer.
//!
//! [`control`] first rewrites the jumps that SPIR-V lacks. Then each function body is walked once,
//! and [`code`] writes its instructions. [`module`] declares each type and constant when something
//! first needs it, so none is unused and the ids have no gaps. Throughout, [`shapes`] keeps the
//! output to forms that translators get right.
//!
//! Asking for the id of a type or a value can write instructions. So an instruction's operands are
//! always gathered before the instruction is started, and their order decides the numbering.
//!
//! An error does not stop the walk. [`Writer::fail`] records it and returns a spare id, which saves
//! every other function from returning a `Result`.

mod code;
mod control;
mod debug;
mod error;
mod module;
mod shapes;
mod words;

use std::borrow::Cow;

use ir_core::{FloatDefaults, Function, IoForm, Loc, Shader, Table, Value};
use spirv::Capability;

use code::{BlockCache, Uses};
use control::{Cursor, Flow, Graph};
use debug::DebugIds;
use error::Cause;
pub use error::WriteError;
pub(crate) use module::MAX_ID_BOUND;
use module::{Declared, Sections};
use shapes::{NonUniform, PhiOrder, Signs};
use words::{Id, Ids, Section};

/// The version that allows `OpSelect` on composites, `OpCopyLogical` and the wrap decorations, and
/// that lists every variable in an entry point's interface.
const SPIRV_1_4: (u8, u8) = (1, 4);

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
    if has_capability(shader, Capability::Kernel) {
        return Err(Cause::Kernel.into());
    }
    let mut shader = Cow::Borrowed(shader);
    shapes::read_workgroup_size_by_built_in(&mut shader);
    let flow = control::legalize(&mut shader);
    if shader.has_debug_info() {
        shader.to_mut().settle_debug_records();
    }
    let uses = Uses::new(&shader, &flow);
    let mut writer = Writer::new(&shader, &flow, &uses);
    writer.module();
    writer.finish()
}

fn has_capability(shader: &Shader, capability: Capability) -> bool {
    shader.origin.capabilities.contains(&(capability as u32))
}

/// The state of one write. In its tables of ids, 0 means "not written yet".
struct Writer<'s> {
    shader: &'s Shader,
    flow: &'s Flow,
    uses: &'s Uses,
    ids: Ids,
    /// The id of each value. A value has none here if it is made again in each block that uses it,
    /// or has so far been written only in the other signedness.
    values: Table<Value, Id>,
    functions: Table<Function, Id>,
    non_uniform: NonUniform,
    signs: Signs,
    phi_order: PhiOrder,
    float_defaults: FloatDefaults,
    declared: Declared,
    debug: DebugIds,
    sections: Sections,
    /// The first thing that could not be written. The walk goes on, and its output is dropped.
    error: Option<Cause>,

    // The function being written.
    graph: Graph,
    cursor: Cursor,
    /// Its `OpVariable`s, which all have to open its first block.
    locals: Section,
    params: Vec<Id>,
    block: BlockCache,
    /// The location of the instruction being written.
    loc: Loc,
    /// Whether a constant expression is being written, so that operations become
    /// `OpSpecConstantOp`.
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
            debug: DebugIds::default(),
            sections: Sections::with_capacity(flow.inst_count()),
            error: None,
            graph: Graph::with_capacity(flow.inst_count(), shader.label_bound()),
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

    fn has_capability(&self, capability: Capability) -> bool {
        has_capability(self.shader, capability)
    }
}
