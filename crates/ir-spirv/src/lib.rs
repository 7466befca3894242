//! The SPIR-V reader and writer for the slotwise shader IR.
