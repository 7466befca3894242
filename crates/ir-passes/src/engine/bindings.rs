//! Resources that share a binding.

use std::collections::BTreeMap;

use ir_builder::Progress;
use ir_core::{Attr, Shader, TypeKind, Variable};

use super::shared::has_descriptors;

/// The order is that in which resources get their new bindings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    set: u32,
    binding: u32,
    is_sampler: bool,
}

/// The resources, by where they are bound.
fn claims(shader: &Shader) -> BTreeMap<Claim, Vec<Variable>> {
    let mut claims = BTreeMap::<Claim, Vec<Variable>>::new();
    for variable in shader.variables() {
        let decl = &shader[variable];
        if has_descriptors(decl.mode())
            && let Some(binding) = decl.attrs.get(Attr::Binding)
        {
            let claim = Claim {
                set: decl.attrs.get(Attr::Set).unwrap_or(0),
                binding,
                is_sampler: shader.kind(shader.without_arrays(decl.ty())) == TypeKind::Sampler,
            };
            claims.entry(claim).or_default().push(variable);
        }
    }
    claims
}

/// Each set and binding that several samplers, or several other resources, are declared at.
pub fn binding_conflicts(shader: &Shader) -> Vec<(u32, u32)> {
    let mut claims = claims(shader);
    claims.retain(|_, variables| variables.len() > 1);
    let places = claims.keys().map(|claim| (claim.set, claim.binding));
    places.collect()
}

/// Moves each sampler that shares a binding with another kind of resource to the next binding.
/// What was there moves up in turn, as far as it has to.
///
/// Other resources that share a binding are views of one descriptor, and stay together.
#[tracing::instrument(level = "debug", skip_all)]
pub fn resolve_binding_conflicts(shader: &mut Shader) -> Progress {
    let mut progress = Progress::Unchanged;
    let mut first_free = BTreeMap::<u32, u32>::new();
    for (claim, variables) in claims(shader) {
        let free = first_free.entry(claim.set).or_default();
        let binding = claim.binding.max(*free);
        *free = binding.saturating_add(1);
        progress |= (binding != claim.binding).into();
        for variable in variables {
            shader[variable].attrs.set(Attr::Binding, binding);
        }
    }
    progress
}
