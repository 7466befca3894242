//! A short run of what the fuzz targets do, always with the same changes.

use std::panic::catch_unwind;

use mutation::{Form, check, mutate, seeds};

/// Larger seeds take long in a debug build, and show little more.
const MAX_SEED_BYTES: usize = 3000;
const MUTANTS: usize = 200;

fn survives_changes(form: Form) {
    let mut seeds = seeds(form);
    seeds.retain(|seed| seed.len() <= MAX_SEED_BYTES);
    let mut read = 0;
    let mut refused = 0;
    for (number, seed) in seeds.iter().cycle().take(MUTANTS).enumerate() {
        let input = mutate(form, seed, number as u64);
        match catch_unwind(|| check(form, &input)) {
            Ok(true) => read += usize::from(input != *seed),
            Ok(false) => refused += 1,
            Err(_) => panic!("mutant {number}: {}", input.escape_ascii()),
        }
    }
    // Mutants that are all refused would try no pass, and ones that are all read would try no check.
    assert!(
        read > MUTANTS / 2 && refused > MUTANTS / 40,
        "{read} read, and {refused} refused"
    );
}

#[test]
fn spirv() {
    survives_changes(Form::Spirv);
}

#[test]
fn text() {
    survives_changes(Form::Text);
}

#[test]
fn binary() {
    survives_changes(Form::Binary);
}
