//! Joins the `mutation` crate to libFuzzer.

use mutation::Form;

/// Makes a fuzz target for a [`Form`].
#[macro_export]
macro_rules! target {
    ($form:expr) => {
        libfuzzer_sys::fuzz_target!(
            // The crate's hook would abort inside the mutator, where no input is saved.
            init: drop(std::panic::take_hook()),
            |input: &[u8]| {
                mutation::check($form, input);
            }
        );
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate($form, buffer, size, most, seed)
        });
    };
}

/// Changes the first `size` bytes of `buffer` into at most `most`, and returns how many they are.
pub fn mutate(form: Form, buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    // Changes to bytes try the framing, which the form's own changes leave whole.
    if !seed.is_multiple_of(4) {
        let changed = mutation::mutate(form, &buffer[..size], seed.into());
        if (1..=most).contains(&changed.len()) && changed != buffer[..size] {
            buffer[..changed.len()].copy_from_slice(&changed);
            return changed.len();
        }
    }
    libfuzzer_sys::fuzzer_mutate(buffer, size, most)
}
