//! The page of the backends' closed lists, from the lists themselves.

use std::collections::{BTreeMap, BTreeSet};

use ir_core::Stages;
use slotwise::ir_backend::{LeftToDriver, Operation};
use slotwise::ir_passes::target::Widths;
use slotwise::{Backend, ForBackend, Target};

const INTRODUCTION: &str = "\
# The closed lists

`cargo xtask docs` generates this page from the backends. It lists all that can remain in a target's code, with the \
default key; `slotwise compile --target TARGET --list-operations` prints the list for any key. Besides these, code has \
constants, `undef`, `bitcast`, `construct` and `extract`, ifs, loops, and the jumps that leave or continue the \
innermost loop. [The example selector](../examples/selector/README.md) has an instruction for each.

## Arithmetic

A cell has the widths in bits. `1` is `bool`, and `2x16` is two 16-bit components at once. `ir_core::AluOp` says what \
each operation does, and `ir_passes::target::AluSet` which operand's width counts.

";

const WIDTH_NAMES: [(Widths, &str); 6] = [
    (Widths::B1, "1"),
    (Widths::B8, "8"),
    (Widths::B16, "16"),
    (Widths::PAIR16, "2x16"),
    (Widths::B32, "32"),
    (Widths::B64, "64"),
];

/// One target's list, over all its stages.
#[derive(Default)]
struct ClosedList {
    stages: Stages,
    arithmetic: BTreeMap<&'static str, Widths>,
    /// Each intrinsic, with the stages that it can remain in.
    intrinsics: BTreeMap<&'static str, Stages>,
    left_to_driver: LeftToDriver,
}

impl ForBackend for ClosedList {
    type Output = Self;

    fn run<B: Backend>(mut self) -> Self {
        self.stages = B::HARDWARE.stages.iter().copied().collect();
        for &stage in B::HARDWARE.stages {
            let instructions = B::instruction_set(stage, &B::Key::default());
            self.left_to_driver |= instructions.left_to_driver();
            for operation in instructions.operations() {
                let name = operation.name();
                if let Operation::Alu(_, widths) = operation {
                    *self.arithmetic.entry(name).or_default() |= widths;
                } else {
                    let stages = self.intrinsics.entry(name).or_default();
                    *stages = *stages | Stages::only(stage);
                }
            }
        }
        self
    }
}

pub(super) fn page() -> String {
    let lists: Vec<_> = Target::ALL
        .iter()
        .map(|target| target.dispatch(ClosedList::default()))
        .collect();
    let mut text = INTRODUCTION.to_owned() + &arithmetic_table(&lists);
    for (name, list) in Target::NAMES.iter().zip(&lists) {
        text += &format!("\n## Intrinsics of {name}\n\n");
        for (intrinsic, &stages) in &list.intrinsics {
            text += &format!("- [`{intrinsic}`](intrinsics.md#{intrinsic})");
            if stages != list.stages {
                text += &format!(", only in `{stages}`");
            }
            text += "\n";
        }
        if !list.left_to_driver.is_empty() {
            let features = list.left_to_driver;
            text += &format!("\nThe SPIR-V instructions of `{features}` are left to the driver.\n");
        }
    }
    text
}

fn arithmetic_table(lists: &[ClosedList]) -> String {
    let mut text = format!("| operation | {} |\n", Target::NAMES.join(" | "));
    text += &format!("|---|{}\n", "---|".repeat(lists.len()));
    let names: BTreeSet<_> = lists
        .iter()
        .flat_map(|list| list.arithmetic.keys())
        .collect();
    for name in names {
        text += &format!("| `{name}` |");
        for list in lists {
            let widths = list.arithmetic.get(name).copied().unwrap_or_default();
            let present = WIDTH_NAMES
                .iter()
                .filter(|&&(width, _)| widths.contains(width));
            text += &format!(
                " {} |",
                present
                    .map(|&(_, name)| name)
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        }
        text += "\n";
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{declared_sets, intrinsics};

    #[test]
    fn each_listed_intrinsic_has_an_entry_and_so_is_not_retired() {
        let reference = intrinsics::page(&declared_sets());
        assert!(reference.contains("\n- `export_as_thread_amd`: "));
        assert!(!reference.contains("### `export_as_thread_amd`"));

        let page = page();
        assert!(page.contains("\n| `not` | 1 | 1 | 1 | 1 |\n"), "{page}");
        assert!(page.contains("(intrinsics.md#ipa_nv), only in `fragment`\n"));
        for link in page.split("(intrinsics.md#").skip(1) {
            let (name, _) = link.split_once(')').unwrap();
            assert!(reference.contains(&format!("\n### `{name}`\n")), "{name}");
        }
    }
}
