//! The rules on intrinsics' declarations.

use std::collections::HashMap;

use ir_core::Traits;

use crate::generate::DeclaredSet;

/// Each backend, with the ending of its intrinsics' names. Mesa uses the same endings.
const SUFFIXES: [(&str, &str); 4] = [
    ("nak", "_nv"),
    ("ir3", "_ir3"),
    ("brw", "_intel"),
    ("aco", "_amd"),
];

/// Parts of the names of indices that hold a driver's numbering, which semantic I/O does not have.
const DRIVER_NUMBERING: [&str; 4] = ["base", "range", "component", "driver_location"];

/// Each intrinsic that lacks its backend's suffix, has another's, or is declared twice.
pub(super) fn names(sets: &[DeclaredSet]) -> Vec<String> {
    let mut faults = Vec::new();
    let mut set_of_name = HashMap::new();
    for DeclaredSet { set, driver } in sets {
        let set_name = set.name();
        for name in set.intrinsics().iter().map(|intrinsic| intrinsic.name()) {
            if driver_by_suffix(name) != *driver {
                faults.push(format!(
                    "`{name}` has the wrong suffix for the set `{set_name}`"
                ));
            }
            if let Some(earlier) = set_of_name.insert(name, set_name) {
                faults.push(format!(
                    "`{name}` is in the sets `{earlier}` and `{set_name}`"
                ));
            }
        }
    }
    faults
}

fn driver_by_suffix(name: &str) -> Option<&'static str> {
    let (driver, _) = SUFFIXES.iter().find(|(_, suffix)| name.ends_with(suffix))?;
    Some(driver)
}

/// Each index of a semantic I/O intrinsic that looks like a driver's numbering.
pub(super) fn semantic_indices(sets: &[DeclaredSet]) -> Vec<String> {
    let mut faults = Vec::new();
    for intrinsic in sets.iter().flat_map(|declared| declared.set.intrinsics()) {
        if !intrinsic.effects().has(Traits::SEMANTIC_IO) {
            continue;
        }
        for index in intrinsic.indices().iter().map(|index| index.name()) {
            if DRIVER_NUMBERING.iter().any(|word| index.contains(word)) {
                faults.push(format!("`{}` has the index `{index}`", intrinsic.name()));
            }
        }
    }
    faults
}

#[cfg(test)]
#[allow(
    dead_code,
    unreachable_pub,
    reason = "only the declaration's data is looked at"
)]
mod tests {
    use super::*;

    ir_core::intrinsics! {
        /// A set that breaks each rule.
        pub static BAD: BadOp = "bad";

        /// Reads an input by a driver's numbering.
        load_input => LoadInput {
            indices: {
                /// Which.
                base: u32,
            },
            result: Vector,
            flags: [SEMANTIC_IO],
        }
    }

    #[test]
    fn each_broken_rule_is_named() {
        let sets = [
            DeclaredSet {
                set: &ir_core::intrinsics::IO,
                driver: None,
            },
            DeclaredSet {
                set: &BAD,
                driver: Some("nak"),
            },
        ];
        let expected = [
            "`load_input` has the wrong suffix for the set `bad`",
            "`load_input` is in the sets `io` and `bad`",
        ];
        assert_eq!(names(&sets), expected);
        assert_eq!(
            semantic_indices(&sets),
            ["`load_input` has the index `base`"]
        );
    }
}
