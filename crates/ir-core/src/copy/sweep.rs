//! Compaction: a shader rebuilt from only what it still uses.

use super::Copier;
use crate::Shader;
use crate::code::inst::Residence;

impl Shader {
    /// Drops removed instructions and unused types, constants and names, and lays code out in
    /// program order. Every handle changes. Unused variables and functions stay.
    pub fn sweep(&mut self) {
        *self = self.swept();
    }

    /// A swept copy. Its layout follows from the shader's meaning alone, not from its history.
    #[must_use]
    pub(crate) fn swept(&self) -> Self {
        let live = self
            .insts
            .iter()
            .filter(|data| data.residence != Residence::Removed);
        let mut dest = Self {
            io_form: self.io_form,
            origin: self.origin.clone(),
            storage: self.storage.clone(),
            ..Self::with_capacity(live.count())
        };
        let mut copier = Copier::from_shader(self);
        copier.takes_debug_nodes = self.has_debug_info();
        copier.values.reset(self.inst_bound());
        copier.labels.reset(self.label_bound());
        copier.types.reset(self.type_bound());

        // Declarations keep their order, whichever the code uses first.
        for function in self.functions() {
            copier.function(self, &mut dest, function);
        }
        let specs = self.specs().map(|spec| self[spec].value());
        for value in specs.chain(self.variables().map(|variable| self[variable].pointer())) {
            copier.lookup(&mut dest, value);
        }
        for &note in self.kept.iter().filter(|&&note| !self.is_stale(note)) {
            let copy = copier.lookup(&mut dest, note);
            dest.kept.push(copy);
        }
        for mut entry in self.entry_points.iter().cloned() {
            entry.name = copier.name(&mut dest, entry.name);
            entry.function = copier.function(self, &mut dest, entry.function);
            for value in entry.values_mut() {
                *value = copier.lookup(&mut dest, *value);
            }
            dest.entry_points.push(entry);
        }
        copier.fill(&mut dest);
        if self.has_debug_info() {
            // It comes last, so that the code's own handles are those that they would be without it.
            copier.copy_nodes(self, &mut dest);
            copier.copy_records(&mut dest);
            copier.fill(&mut dest);
            dest.settle_debug_records();
        }
        dest
    }
}
