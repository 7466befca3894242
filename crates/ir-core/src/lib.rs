//! The slotwise IR: typed SSA in arenas, with control flow as a tree.
//!
//! A [`Shader`] owns everything, and hands out `u32` handles. An instruction is an [`Op`], a
//! [`Type`] and some source [`Value`]s; [`Label`] explains control flow; [`intrinsics`](mod@intrinsics)
//! lists the operations that touch memory, I/O or other invocations.
//!
//! ```
//! use ir_core::{AluOp, Op};
//!
//! let text = "
//!     shader compute
//!     fn @main() {
//!       %i: u32 = load_system_value which=local_invocation_index
//!       %at: u32 = imul %i, 4
//!       store_shared %i, %at, align=4
//!     }";
//! let shader = ir_core::text::parse(text, &[])?;
//! let product = shader.all_insts().find(|&inst| shader.op(inst) == Op::Alu(AluOp::IMul)).unwrap();
//! assert_eq!(shader.const_u32(shader.src(product, 1)), Some(4));
//! # Ok::<(), ir_core::text::ParseError>(())
//! ```

pub mod binary;
mod code;
mod copy;
mod debug;
pub mod intrinsic;
pub mod intrinsics;
mod io;
pub mod limits;
mod module;
mod resources;
mod support;
pub mod text;
mod types;
mod validate;

pub use code::alu::{AluOp, Signature};
pub use code::control::{Construct, Label, LoopHints, Selectors};
pub use code::deref::DerefPath;
pub use code::effects::{Effects, Traits};
pub use code::flags::Flags;
pub use code::inst::{Inst, Srcs, Value};
pub use code::list::Insts;
pub use code::op::{Lanes, Op};
pub use code::opaque::{Opaque, OpaqueDecl, OpaqueOperand};
pub use code::values::Values;
pub use copy::Copier;
pub use debug::node::{DebugKind, DebugNode, DebugNodeDecl, DebugOperand, DebugPlace};
pub use debug::record::{DebugEvent, DebugRecord, Described};
pub use debug::scope::SourceVariable;
pub use io::IoForm;
pub use io::access::{IoAccess, IoKind};
pub use io::builtin::BuiltIn;
pub use io::components::SlotComponents;
pub use io::location::Location;
pub use io::semantics::{IoFlags, IoSemantics, Xfb};
pub use module::attrs::{Attr, Attrs, Qualifiers};
pub use module::constant::{Bits, Spec, SpecDecl};
pub use module::entry::{EntryPoint, ExecMode, ExecModeKind, Stage};
pub use module::float_defaults::FloatDefaults;
pub use module::function::{Function, FunctionDecl, FunctionFlags, Parameter};
pub use module::origin::Origin;
pub use module::source::{Loc, Name, SourcePos};
pub use module::variable::{Variable, VariableDecl};
pub use module::{Shader, Storage};
pub use resources::binding::{DescriptorType, ResourceBinding};
pub use resources::error::LayoutError;
pub use resources::stages::Stages;
pub use resources::{PushConstantRange, ResourceLayout};
pub use support::handle::{Handle, Table};
pub use support::symbols::UnknownWord;
pub use types::image::{Dim, ImageFormat, ImageTraits, ImageType};
pub use types::memory::{Mode, Modes};
pub use types::numeric::{Scalar, Type};
pub use types::table::{ArrayType, Length, Member, PointerType, Struct, StructDecl, TypeKind};
pub use validate::{MAX_TYPE_DEPTH, ValidationError};
