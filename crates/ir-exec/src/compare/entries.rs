//! Splitting a module into a module for each entry point.
//!
//! Preparing and running a shader take time that follows the size of its module, for every seed. So an
//! entry point is compared in a copy that holds only what it reaches. A copy, too, takes some time that
//! follows the size of its source. The module is therefore halved again and again, and not copied from
//! once for each entry point.

use ir_core::{Copier, EntryPoint, Op, Shader};

use crate::Inputs;
use crate::pipeline::Entry;

/// Yields a module for each of some entry points, in their order.
pub(super) struct EntryModules<'i> {
    /// Modules that are still to be split or yielded, the next one last.
    pending: Vec<Shader>,
    inputs: &'i Inputs,
}

impl<'i> EntryModules<'i> {
    /// Splits the module that all of `entries` are in. Each part keeps what `inputs` names, so that
    /// every name is still found.
    pub(super) fn new<'s>(entries: impl Iterator<Item = Entry<'s>>, inputs: &'i Inputs) -> Self {
        let mut entries = entries.peekable();
        let shader = entries
            .peek()
            .expect("there is an entry point to compare")
            .shader;
        let entry_points = entries.map(|entry| entry.entry_point.clone()).collect();
        let whole = extract(&mut shader.clone(), entry_points, inputs);
        Self {
            pending: vec![whole],
            inputs,
        }
    }
}

impl Iterator for EntryModules<'_> {
    type Item = Shader;

    fn next(&mut self) -> Option<Shader> {
        let mut module = self.pending.pop()?;
        while module.entry_points.len() > 1 {
            let mut earlier = std::mem::take(&mut module.entry_points);
            let later = earlier.split_off(earlier.len() / 2);
            self.pending.push(extract(&mut module, later, self.inputs));
            module = extract(&mut module, earlier, self.inputs);
        }
        Some(module)
    }
}

/// A module with `entries` of `source`, what they reach, and what `inputs` names.
fn extract(source: &mut Shader, entries: Vec<EntryPoint>, inputs: &Inputs) -> Shader {
    // A copier takes a function along when it meets a reference to it.
    let functions: Vec<_> = entries
        .iter()
        .map(|entry| source.function_ref(entry.function))
        .collect();
    let mut module = Shader::default();
    module.io_form = source.io_form;
    module.origin.addressing = source.origin.addressing;
    module.storage = source.storage.clone();

    let mut copier = Copier::from_shader(source);
    for value in inputs.named_values(source) {
        copier.value(&mut module, value);
    }
    for (mut entry, function) in entries.into_iter().zip(functions) {
        for value in entry.values_mut() {
            *value = copier.value(&mut module, *value);
        }
        let reference = copier.value(&mut module, function);
        let Op::FunctionRef(copy) = module.op(reference) else {
            unreachable!("the copy of a reference to a function is one too");
        };
        entry.function = copy;
        entry.name = module.intern_name(source.name(entry.name));
        module.entry_points.push(entry);
    }
    module
}
