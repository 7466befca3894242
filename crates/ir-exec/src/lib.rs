//! The reference executor for the slotwise shader IR.
