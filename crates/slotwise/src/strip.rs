//! Removes information that does not change what a module does.

use std::collections::HashSet;

use spirv::{Decoration, Op};

use crate::stamp::Stamp;

const HEADER_WORDS: usize = 5;

/// A kind of information that can be left out of SPIR-V output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strip {
    /// Names, source text and line numbers. The stamp of a linked stage stays.
    Debug,
    /// Non-semantic instructions, `debugPrintf` among them, and what [`Strip::Reflection`] removes.
    NonSemantic,
    /// HLSL semantics, user types and counter buffers.
    Reflection,
}

impl Strip {
    /// A module without this information. Its instructions' lengths must add up, as they do in
    /// slotwise's own output.
    pub(crate) fn apply(self, words: &[u32]) -> Vec<u32> {
        let (header, body) = words.split_at(HEADER_WORDS.min(words.len()));
        let imports = instructions(body).filter(|inst| op(inst) == Some(Op::ExtInstImport));
        let non_semantic: HashSet<u32> = imports
            .filter(|import| text(import, 2).starts_with(b"NonSemantic."))
            .map(|import| import[1])
            .collect();
        let is_non_semantic = |inst: &[u32]| {
            matches!(op(inst), Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR))
                && inst.get(3).is_some_and(|set| non_semantic.contains(set))
        };
        // Such an instruction's operands are all ids, and may be strings.
        let mentioned: HashSet<u32> = instructions(body)
            .filter(|inst| is_non_semantic(inst))
            .flat_map(|inst| inst.iter().skip(5).copied())
            .collect();
        let names =
            |inst: &[u32], ids: &HashSet<u32>| inst.get(1).is_some_and(|id| ids.contains(id));

        let removed = |inst: &[u32]| match (self, op(inst)) {
            (Self::Debug, Some(Op::String)) => !names(inst, &mentioned),
            (Self::Debug, Some(Op::SourceExtension)) => Stamp::parse(&text(inst, 1)).is_none(),
            (Self::Debug, op) => op.is_some_and(is_debug),
            (Self::NonSemantic, Some(Op::ExtInstImport)) => names(inst, &non_semantic),
            (Self::NonSemantic, Some(Op::Extension)) => {
                matches!(
                    &text(inst, 1)[..],
                    b"SPV_KHR_non_semantic_info" | b"SPV_KHR_relaxed_extended_instruction"
                ) || is_reflection(inst)
            }
            (Self::NonSemantic, _) => is_non_semantic(inst) || is_reflection(inst),
            (Self::Reflection, _) => is_reflection(inst),
        };
        let kept = instructions(body).filter(|inst| !removed(inst)).flatten();
        header.iter().chain(kept).copied().collect()
    }
}

fn is_debug(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Source | SourceContinued | Name | MemberName | Line | NoLine | ModuleProcessed
    )
}

fn is_reflection(inst: &[u32]) -> bool {
    let is_hlsl = |at: usize| {
        use Decoration::*;
        let decoration = inst.get(at).copied().and_then(Decoration::from_u32);
        matches!(
            decoration,
            Some(UserSemantic | UserTypeGOOGLE | CounterBuffer)
        )
    };
    match op(inst) {
        Some(Op::DecorateString | Op::DecorateId) => is_hlsl(2),
        Some(Op::MemberDecorateString) => is_hlsl(3),
        Some(Op::Extension) => matches!(
            &text(inst, 1)[..],
            b"SPV_GOOGLE_hlsl_functionality1"
                | b"SPV_GOOGLE_user_type"
                | b"SPV_GOOGLE_decorate_string"
        ),
        _ => false,
    }
}

fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || {
        let length = (words.first()? >> 16) as usize;
        words.split_off(..length.clamp(1, words.len()))
    })
}

fn op(inst: &[u32]) -> Option<Op> {
    Op::from_u32(inst[0] & 0xffff)
}

/// The string that starts at word `at`.
fn text(inst: &[u32], at: usize) -> Vec<u8> {
    let bytes = inst.iter().skip(at).flat_map(|word| word.to_le_bytes());
    bytes.take_while(|&byte| byte != 0).collect()
}
