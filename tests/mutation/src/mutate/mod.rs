//! Changes that respect a form's framing, so that many get past its reader.

mod binary;
mod spirv;
mod text;
mod vocabulary;

use fastrand::Rng;

use crate::Form;

/// How often a change is tried again, if the reader refuses it.
const ATTEMPTS: usize = 8;

/// Makes a few changes to `input`. Most results are ones that the reader takes, so that they reach
/// the passes.
pub fn mutate(form: Form, input: &[u8], seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    let mut stages: Vec<_> = form.stages(input).into_iter().map(<[u8]>::to_vec).collect();
    let change = match form {
        Form::Spirv => spirv::change,
        Form::Text => text::change,
        Form::Binary => binary::change,
    };
    if rng.u8(..32) == 0 {
        rearrange(&mut stages, rng);
    }
    // Both sides of an interface must often change alike.
    let chosen = rng.usize(..stages.len().max(1));
    let changes_all = rng.u8(..4) == 0;
    let rounds = rng.usize(1..4);
    for (position, stage) in stages.iter_mut().enumerate() {
        if !changes_all && position != chosen {
            continue;
        }
        // Each stage starts from the same random state, and so tends to get the same change.
        let rng = &mut rng.clone();
        let may_be_refused = rng.u8(..8) == 0;
        if may_be_refused {
            *stage = change(stage, rng);
            continue;
        }
        for _ in 0..rounds {
            let mut attempts = (0..ATTEMPTS).map(|_| change(stage, rng));
            if let Some(changed) = attempts.find(|new| new != stage && !is_refused(form, new)) {
                *stage = changed;
            }
        }
    }
    stages.concat()
}

/// A panic is no refusal: that input is kept, so that the check meets it and the fuzzer saves it.
fn is_refused(form: Form, stage: &[u8]) -> bool {
    std::panic::catch_unwind(|| form.read(stage).is_err()).unwrap_or(false)
}

/// Removes, repeats, moves or swaps an item.
fn rearrange<T: Clone>(items: &mut Vec<T>, rng: &mut Rng) {
    if items.is_empty() {
        return;
    }
    let from = rng.usize(..items.len());
    let near = rng.usize(from.saturating_sub(4)..items.len().min(from + 5));
    let to = if rng.bool() {
        near
    } else {
        rng.usize(..items.len())
    };
    match rng.u8(..5) {
        0 => drop(items.remove(from)),
        1 => drop(items.drain(from.min(near)..from.max(near))),
        2 => items.insert(to, items[from].clone()),
        3 => {
            let item = items.remove(from);
            items.insert(to, item);
        }
        _ => items.swap(from, to),
    }
}

/// A number near `old`, a small one, or one at the edge of a width.
fn number(old: u32, rng: &mut Rng) -> u32 {
    let power = 1u32 << rng.u32(..32);
    match rng.u8(..10) {
        0 | 1 => old.wrapping_add_signed(rng.i32(-3..=3)),
        2 | 3 => rng.u32(..5),
        4 => rng.u32(..70),
        5 => old ^ power,
        6 => power,
        7 => power - 1,
        8 => u32::MAX - rng.u32(..4),
        _ => 8 << rng.u32(..4),
    }
}
