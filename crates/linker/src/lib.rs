//! Cross-stage checks and optimisation for the slotwise shader IR.
