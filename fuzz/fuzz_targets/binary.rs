//! Reads binary IR, and goes on through `opt`, `link` and `compile`.

#![no_main]

slotwise_fuzz::target!(mutation::Form::Binary);
