//! Locals that only copy a stage's input vertices.
//!
//! HLSL passes a patch or a primitive as an array of structs, which the front end fills from one
//! input array for each member. A load of that local can read the inputs instead:
//!
//! ```text
//! store %patch, (construct (construct P[0], N[0]), (construct P[1], N[1]))
//! %n = load (member (element %patch, %i), 1)         =>        %n = load (element @N, %i)
//! ```
//!
//! Inputs do not change, so it does not matter when they are read. A dynamic index passes through a
//! construct if each part `k` of it leads to the same place in vertex `k`. Only the vertex may end up
//! dynamic: the hardware indexes vertices, but a dynamic index within one costs as much as the copy
//! did, and keeps the linker from moving the varying.

use ir_builder::{Builder, Progress};
use ir_core::intrinsics::Load;
use ir_core::{AluOp, Mode, Op, Qualifiers, Shader, Stage, Traits, Type, Value, Values};
use smallvec::SmallVec;

use super::survey::{Use, UseKind};

/// How many values are looked at for each load. A patch has at most 32 vertices.
const MAX_STEPS_PER_LOAD: u32 = 4096;
/// How many instructions may lie between the local's contents and a load of an input.
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    Known(u32),
    Dynamic(Value),
}

type Path = SmallVec<[Index; 4]>;

/// A scalar, a vector or a matrix in one input vertex.
#[derive(PartialEq, Eq)]
struct InputPart {
    variable: Value,
    vertex: Index,
    within_vertex: SmallVec<[u32; 4]>,
}

/// Makes the loads of a local that holds `contents` read the inputs, if all of them can.
pub(super) fn read_from_inputs(shader: &mut Shader, uses: &[Use], contents: Value) -> Progress {
    let stage = shader.stage();
    if !matches!(
        stage,
        Some(Stage::TessControl | Stage::TessEval | Stage::Geometry)
    ) {
        return Progress::Unchanged;
    }
    let loads = || uses.iter().filter(|usage| usage.kind == UseKind::Load);
    let mut parts = Vec::new();
    for load in loads() {
        let mut search = Search {
            shader,
            steps_left: MAX_STEPS_PER_LOAD,
        };
        let path = path_to(shader, shader.src(load.inst, 0));
        if search
            .leaves(contents, path, shader.ty(load.inst), &mut parts)
            .is_none()
        {
            return Progress::Unchanged;
        }
    }

    let mut parts = parts.into_iter();
    for load in loads() {
        let ty = shader.ty(load.inst);
        let value = assemble(&mut Builder::replacing(shader, load.inst), ty, &mut parts);
        shader.replace(load.inst.value(), value);
    }
    for usage in uses {
        shader.remove(usage.inst);
    }
    Progress::Changed
}

fn path_to(shader: &Shader, pointer: Value) -> Path {
    let index_of = |&step: &Value| match shader.step_index(step) {
        Some(known) => Index::Known(known),
        None => Index::Dynamic(shader.src(step, 1)),
    };
    shader
        .deref_path(pointer)
        .steps
        .iter()
        .map(index_of)
        .collect()
}

struct Search<'s> {
    shader: &'s Shader,
    steps_left: u32,
}

impl Search<'_> {
    /// Adds to `found` where each numeric part of the `ty` at `path` in `value` came from.
    fn leaves(
        &mut self,
        value: Value,
        path: Path,
        ty: Type,
        found: &mut Vec<InputPart>,
    ) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if ty.is_numeric() {
            found.push(self.origin(value, &path, 0)?);
            return Some(());
        }
        for index in 0..self.shader.part_count(ty)? {
            let mut longer = path.clone();
            longer.push(Index::Known(index));
            self.leaves(value, longer, self.shader.part_type(ty, index)?, found)?;
        }
        Some(())
    }

    /// The input that the part of `value` at `path` came from.
    fn origin(&mut self, value: Value, path: &[Index], depth: u32) -> Option<InputPart> {
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .filter(|_| depth < MAX_DEPTH)?;
        let shader = self.shader;
        match shader.op(value) {
            Op::Alu(AluOp::CopyLogical) => self.origin(shader.src(value, 0), path, depth + 1),
            Op::Extract(index) => {
                let mut longer = Path::from_slice(path);
                longer.insert(0, Index::Known(index));
                self.origin(shader.src(value, 0), &longer, depth + 1)
            }
            // A vector's sources need not be its components.
            Op::Construct if !shader.ty(value).is_vector() => match path.split_first()? {
                (&Index::Known(index), rest) => {
                    self.origin(shader.srcs(value).nth(index as usize)?, rest, depth + 1)
                }
                (&vertex, rest) => {
                    let mut common = self.origin(shader.srcs(value).next()?, rest, depth + 1)?;
                    for (position, part) in (0..).zip(shader.srcs(value)) {
                        common.vertex = Index::Known(position);
                        if self.origin(part, rest, depth + 1)? != common {
                            return None;
                        }
                    }
                    common.vertex = vertex;
                    Some(common)
                }
            },
            _ => loaded_input(shader, value, path),
        }
    }
}

/// The part at `path` of what `value` loads, if that is in one input vertex.
fn loaded_input(shader: &Shader, value: Value, path: &[Index]) -> Option<InputPart> {
    let load: Load = shader.intrinsic(value)?;
    let variable = shader.deref_root(load.pointer);
    let decl = &shader[shader.as_variable(variable)?];
    let is_arrayed = decl.mode() == Mode::Input
        && shader.as_array(decl.ty()).is_some()
        && !decl.attrs.has(Qualifiers::PATCH);
    if !is_arrayed || !shader.effects(value).has(Traits::CAN_REORDER) {
        return None;
    }
    let mut whole_path = path_to(shader, load.pointer);
    whole_path.extend_from_slice(path);
    let (&vertex, rest) = whole_path.split_first()?;
    let known = rest.iter().map(|index| match *index {
        Index::Known(known) => Some(known),
        Index::Dynamic(_) => None,
    });
    Some(InputPart {
        variable,
        vertex,
        within_vertex: known.collect::<Option<_>>()?,
    })
}

/// Loads a `ty` from the next of `parts`.
fn assemble(b: &mut Builder<'_>, ty: Type, parts: &mut impl Iterator<Item = InputPart>) -> Value {
    if !ty.is_numeric() {
        let mut values = Values::new();
        for index in 0..b.part_count(ty).expect("the search counted its parts") {
            let part_type = b.part_type(ty, index).expect("a part in range");
            values.push(assemble(b, part_type, parts));
        }
        return b.construct(ty, &values);
    }
    let part = parts.next().expect("the search found one for each leaf");
    let mut pointer = match part.vertex {
        Index::Known(vertex) => b.part(part.variable, vertex),
        Index::Dynamic(vertex) => {
            // The index may be an earlier load of this local, which has been replaced.
            let vertex = b.resolve(vertex);
            b.element(part.variable, vertex)
        }
    };
    for index in part.within_vertex {
        pointer = b.part(pointer, index);
    }
    b.load(pointer)
}
