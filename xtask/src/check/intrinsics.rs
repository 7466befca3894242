//! The rules on intrinsics' declarations.

use std::collections::HashMap;

use ir_core::Traits;

use crate::generate::Declared;

const SUFFIXES: [(&str, &str); 4] = [
    ("nak", "_nv"),
    ("ir3", "_ir3"),
    ("brw", "_intel"),
    ("aco", "_amd"),
];

pub(super) fn names(sets: &[Declared]) -> Vec<String> {
    let mut faults = Vec::new();
    let mut seen = HashMap::new();
    for Declared { set, driver } in sets {
        for name in set.intrinsics().iter().map(|info| info.name()) {
            let owner = SUFFIXES.iter().find(|(_, suffix)| name.ends_with(suffix));
            if owner.map(|&(owner, _)| owner) != *driver {
                faults.push(format!(
                    "`{name}` has the wrong suffix for the set `{}`",
                    set.name()
                ));
            }
            if let Some(first) = seen.insert(name, set.name()) {
                faults.push(format!(
                    "`{name}` is in the sets `{first}` and `{}`",
                    set.name()
                ));
            }
        }
    }
    faults
}

pub(super) fn semantic_indices(sets: &[Declared]) -> Vec<String> {
    let all = sets.iter().flat_map(|declared| declared.set.intrinsics());
    let semantic = all.filter(|info| info.effects().has(Traits::SEMANTIC_IO));
    let indices =
        semantic.flat_map(|info| info.indices().iter().map(|it| (info.name(), it.name())));
    let banned = ["base", "range", "component", "driver_location"];
    let wrong = indices.filter(|(_, index)| banned.iter().any(|word| index.contains(word)));
    wrong
        .map(|(name, index)| format!("`{name}` has the index `{index}`"))
        .collect()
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
            Declared {
                set: &ir_core::intrinsics::IO,
                driver: None,
            },
            Declared {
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
