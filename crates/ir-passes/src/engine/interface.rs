//! Makes an entry point's interface no larger than its code needs.
//!
//! Vulkan wants a vertex attribute for each input that is listed, and a feature for many built-ins,
//! whether or not any code uses them. But some variables have an effect by being declared, and stay:
//!
//! | variable | its effect |
//! |---|---|
//! | a `sample` input, `SampleId`, `SamplePosition` | The fragment shader runs for each sample. |
//! | an output for the next stage | That stage may declare it as an input, which needs a match. |
//! | an output with an initialiser, or that transform feedback captures | It is written. |
//! | the colour at location 0 | Alpha to coverage and dual-source blending need it. |
//! | `FragDepth`, `FragStencilRef` | Execution modes speak of them. |
//! | a payload | It is matched with another stage's. |

use hashbrown::{HashMap, HashSet};
use ir_builder::Progress;
use ir_core::{
    Attr, Attrs, BuiltIn, Function, Inst, IoForm, Length, Mode, Op, Qualifiers, Shader, Stage,
    Value, Variable,
};

use super::shared::{Decorations, StructSet};
use crate::analysis::globals::{named_at_module_level, used_globals};

/// Takes out of each entry point's list the variables that its code does not use and that have no
/// effect otherwise. An input or an output that is then in no list is no longer declared.
#[tracing::instrument(level = "debug", skip_all)]
pub fn remove_unused_interface_variables(shader: &mut Shader) -> Progress {
    // In any other form, code reaches inputs and outputs without naming their variables.
    if shader.io_form != IoForm::Variables {
        return Progress::Unchanged;
    }
    let pinned: HashSet<Value> = named_at_module_level(shader).collect();
    let mut entry_points = std::mem::take(&mut shader.entry_points);
    let mut used_by_function = HashMap::new();
    let mut listed = HashSet::new();
    let mut progress = Progress::Unchanged;
    for entry in &mut entry_points {
        let used = used_by_function
            .entry(entry.function)
            .or_insert_with(|| variables_reached(shader, entry.function));
        let length_before = entry.interface.len();
        entry.interface.retain(|pointer| {
            shader.as_variable(*pointer).is_none_or(|variable| {
                used.contains(&variable)
                    || pinned.contains(pointer)
                    || has_effect(shader, variable, entry.stage)
            })
        });
        progress |= (entry.interface.len() != length_before).into();
        listed.extend(entry.interface.iter().copied());
    }
    shader.entry_points = entry_points;

    let is_unlisted = |shader: &Shader, variable: Variable| {
        let decl = &shader[variable];
        matches!(decl.mode(), Mode::Input | Mode::Output) && !listed.contains(&decl.pointer())
    };
    if shader.variables().any(|one| is_unlisted(shader, one)) {
        // A function that nothing calls may still name one.
        let used = used_globals(shader);
        let stays = |shader: &Shader, one| !is_unlisted(shader, one) || used[shader[one].pointer()];
        progress |= shader.retain_variables(stays).into();
    }
    progress
}

/// The variables that `root` and the functions that it can call name.
fn variables_reached(shader: &Shader, root: Function) -> HashSet<Variable> {
    let mut variables = HashSet::new();
    let mut visited = HashSet::new();
    let mut pending = vec![root];
    while let Some(function) = pending.pop() {
        if !visited.insert(function) {
            continue;
        }
        for inst in shader.body(function) {
            if let Op::Call(callee) = shader.op(inst) {
                pending.push(callee);
            }
            for src in shader.srcs(inst) {
                match shader.op(src) {
                    Op::Variable(variable) => _ = variables.insert(variable),
                    Op::FunctionRef(callback) => pending.push(callback),
                    _ => {}
                }
            }
        }
    }
    variables
}

/// Whether it matters that `stage` lists `variable`, although no code uses it.
fn has_effect(shader: &Shader, variable: Variable, stage: Stage) -> bool {
    let decl = &shader[variable];
    match decl.mode() {
        _ if decl.initializer.is_some() => true,
        Mode::Input => stage == Stage::Fragment && shades_samples(shader, variable),
        Mode::Output => output_has_effect(&decl.attrs, stage),
        Mode::Uniform | Mode::Ubo | Mode::Ssbo | Mode::PushConstant | Mode::Private => false,
        // Blocks in shared memory overlap, so the largest decides how much there is.
        Mode::Shared => shader.as_struct(decl.ty()).is_some(),
        _ => true,
    }
}

fn shades_samples(shader: &Shader, input: Variable) -> bool {
    let asks_for_it = |attrs: &Attrs| {
        attrs.has(Qualifiers::SAMPLE)
            || matches!(
                attrs.builtin(),
                Some(BuiltIn::SAMPLE_ID | BuiltIn::SAMPLE_POSITION)
            )
    };
    let mut within = StructSet::default();
    within.add_within(shader, shader[input].ty());
    let mut members = within.structs.iter().flat_map(|&one| &shader[one].members);
    asks_for_it(&shader[input].attrs) || members.any(|member| asks_for_it(&member.attrs))
}

fn output_has_effect(attrs: &Attrs, stage: Stage) -> bool {
    let is_captured = attrs.get(Attr::Offset).is_some();
    match attrs.builtin() {
        // Without these the pipeline has defaults, where the shader left them undefined.
        Some(
            BuiltIn::LAYER
            | BuiltIn::VIEWPORT_INDEX
            | BuiltIn::PRIMITIVE_SHADING_RATE
            | BuiltIn::SAMPLE_MASK,
        ) => is_captured,
        None if stage == Stage::Fragment => attrs.get(Attr::Location).is_none_or(|at| at == 0),
        _ => true,
    }
}

/// Drops the last elements of each array of vertex attributes, if no code reads them.
///
/// The inputs of other stages stay, since their types must match the previous stage's.
#[tracing::instrument(level = "debug", skip_all)]
pub fn shorten_input_arrays(shader: &mut Shader) -> Progress {
    if shader.stage() != Some(Stage::Vertex) || shader.io_form != IoForm::Variables {
        return Progress::Unchanged;
    }
    // The elements that are taken of each array. One that is used in any other way is dropped.
    let mut elements = HashMap::<Value, Vec<Inst>>::new();
    for variable in shader.variables() {
        let decl = &shader[variable];
        let is_attribute = decl.mode() == Mode::Input && decl.attrs.builtin().is_none();
        if is_attribute && shader.as_array(decl.ty()).is_some() {
            elements.insert(decl.pointer(), Vec::new());
        }
    }
    if elements.is_empty() {
        return Progress::Unchanged;
    }
    for inst in shader.all_insts() {
        for src in shader.srcs(inst) {
            match elements.get_mut(&src) {
                Some(steps) if shader.step_index(inst.value()).is_some() => steps.push(inst),
                _ => _ = elements.remove(&src),
            }
        }
    }

    let decorations = Decorations::of(shader);
    let mut replaced = HashSet::new();
    for variable in shader.variables().collect::<Vec<_>>() {
        let decl = shader[variable].clone();
        let Some(steps) = elements.get(&decl.pointer()) else {
            continue;
        };
        let indices = steps
            .iter()
            .filter_map(|step| shader.step_index(step.value()));
        let length = indices.max().unwrap_or(0).saturating_add(1);
        if shader.part_count(decl.ty()).is_none_or(|old| old <= length) {
            continue;
        }
        let array = shader.as_array(decl.ty()).expect("only arrays are listed");
        let ty = shader.array_type(array.element, Length::Fixed(length), array.stride);
        let name = shader.name(decl.name).to_owned();
        let shorter = decorations.declare_like(shader, variable, &name, ty, decl.attrs);
        for &step in steps {
            shader.set_src(step, 0, shorter);
        }
        shader.entry_points[0].interface.push(shorter);
        replaced.insert(variable);
    }
    let removed_any = shader.retain_variables(|_, variable| !replaced.contains(&variable));
    removed_any.into()
}
