//! Rules of SPIR-V that `spirv-val` does not check.

use std::collections::{HashMap, HashSet};

use crate::listing::{Line, Listing};

impl Listing {
    /// A message for each place that breaks a rule which `spirv-val` misses.
    pub fn broken_rules(&self) -> Vec<String> {
        let mut broken = self.descriptors_used_in_another_block();
        broken.extend(self.negative_indices());
        broken
    }

    /// An `OpSampledImage`, or a load of an image or a sampler, must be in the block that uses it.
    fn descriptors_used_in_another_block(&self) -> Vec<String> {
        let types = ["OpTypeImage", "OpTypeSampler", "OpTypeSampledImage"];
        let types: HashSet<&str> = types
            .iter()
            .flat_map(|op| self.all(op))
            .map(result)
            .collect();
        let debug_sets: HashSet<&str> = self
            .all("OpExtInstImport")
            .filter(|line| line.operands[0].starts_with("\"NonSemantic."))
            .map(result)
            .collect();

        // A phi can use a value that is defined further down, so all definitions are found first.
        let mut home_blocks = HashMap::new();
        for (block, line) in self.lines_in_blocks() {
            let makes_one = matches!(&*line.op, "OpLoad" | "OpSampledImage");
            if makes_one && types.contains(&*line.operands[0]) {
                home_blocks.insert(result(line), block);
            }
        }

        let mut broken = Vec::new();
        for (block, line) in self.lines_in_blocks() {
            if line.op.starts_with("OpExtInst") && debug_sets.contains(&*line.operands[1]) {
                continue;
            }
            for operand in &line.operands {
                if home_blocks
                    .get(&**operand)
                    .is_some_and(|home| *home != block)
                {
                    let op = &line.op;
                    broken.push(format!(
                        "{op} uses the image or sampler {operand} of another block"
                    ));
                }
            }
        }
        broken
    }

    /// An index of an access chain must not be a negative constant.
    fn negative_indices(&self) -> Vec<String> {
        // Only a constant of a signed type is shown with a minus sign.
        let constants = self
            .all("OpConstant")
            .filter(|line| line.operands[1].starts_with('-'));
        let negative: HashSet<&str> = constants.map(result).collect();

        let mut broken = Vec::new();
        for (_, line) in self.lines_in_blocks() {
            // The type and the base come first. The element of a pointer chain may be negative.
            let first_index = match &*line.op {
                "OpAccessChain" | "OpInBoundsAccessChain" => 2,
                "OpPtrAccessChain" | "OpInBoundsPtrAccessChain" => 3,
                "OpUntypedAccessChainKHR" | "OpUntypedInBoundsAccessChainKHR" => 3,
                "OpUntypedPtrAccessChainKHR" | "OpUntypedInBoundsPtrAccessChainKHR" => 4,
                _ => continue,
            };
            if line.operands[first_index..]
                .iter()
                .any(|index| negative.contains(&**index))
            {
                broken.push(format!(
                    "{} {} has a negative constant index",
                    line.op,
                    result(line)
                ));
            }
        }
        broken
    }

    /// Each instruction from the first label on, with the label of its block.
    fn lines_in_blocks(&self) -> impl Iterator<Item = (&str, &Line)> {
        let mut block = None;
        self.lines.iter().filter_map(move |line| {
            if line.op == "OpLabel" {
                block = Some(result(line));
            }
            Some((block?, line))
        })
    }
}

fn result(line: &Line) -> &str {
    line.id.as_deref().expect("this opcode has a result")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sampler_stays_in_its_block() {
        let module = |between: &str| {
            Listing::new(&format!(
                "%1 = OpTypeSampler
                 %2 = OpLabel
                 %3 = OpLoad %1 %20
                 %4 = OpLoad %21 %22
                 {between}
                 %6 = OpSampledImage %23 %4 %3"
            ))
        };
        assert!(module("").broken_rules().is_empty());
        assert_eq!(
            module("OpBranch %5\n%5 = OpLabel").broken_rules(),
            ["OpSampledImage uses the image or sampler %3 of another block"]
        );
    }

    #[test]
    fn only_the_element_of_a_pointer_chain_may_be_negative() {
        let listing = Listing::new(
            "%1 = OpConstant %20 -1
             %2 = OpConstant %20 1
             %3 = OpLabel
             %4 = OpAccessChain %21 %22 %2
             %5 = OpAccessChain %21 %22 %2 %1
             %6 = OpPtrAccessChain %21 %22 %1 %2",
        );
        assert_eq!(
            listing.broken_rules(),
            ["OpAccessChain %5 has a negative constant index"]
        );
    }
}
