//! What an instruction says about its own precision and exactness.

crate::flags! {
    /// Properties of one instruction or parameter.
    pub struct Flags {
        /// No rewrite may change the bits of its result (`precise`, `NoContraction`).
        EXACT = 0,
        /// Sixteen bits of precision will do.
        RELAXED = 1,
        /// The value, or the resource that the instruction reaches, may differ between invocations.
        NON_UNIFORM = 2,
        /// Signed overflow does not happen.
        NO_SIGNED_WRAP = 3,
        /// Unsigned overflow does not happen.
        NO_UNSIGNED_WRAP = 4,
        /// The next seven flags are its whole fast-math mode. Without this, they add to the entry
        /// point's default.
        OWN_FLOAT_MODE = 5,
        /// NaNs must come out right.
        KEEP_NAN = 6,
        /// Infinities must come out right.
        KEEP_INF = 7,
        /// The sign of zero must come out right.
        KEEP_SIGNED_ZERO = 8,
        /// A division may not become a product with a reciprocal.
        NO_RECIPROCAL = 9,
        /// It may not be fused with another operation.
        NO_CONTRACT = 10,
        /// It may not be regrouped.
        NO_REASSOCIATE = 11,
        /// It may not be rewritten by the rules of real numbers.
        NO_TRANSFORM = 12,
        /// On a loop: the source asks for it to be unrolled.
        UNROLL = 13,
        /// On a loop: the source asks for it to stay a loop.
        DONT_UNROLL = 14,
        /// On an if or switch: the source asks for both sides to run.
        FLATTEN = 15,
        /// On an if or switch: the source asks for a real branch.
        DONT_FLATTEN = 16,
        /// On a local that holds an address: other pointers may reach that memory.
        ALIASED_POINTER = 17,
        /// On a local that holds an address: nothing else reaches that memory.
        RESTRICT_POINTER = 18,
        /// Divergence analysis has found the value equal in all active invocations of a subgroup.
        UNIFORM = 19,
        /// It feeds an invariant output: like `EXACT`, but not written back as a decoration.
        INVARIANT = 20,
    }
}

impl Flags {
    /// Every restriction that a fast-math mode can make.
    pub const STRICT_FLOAT: Self = Self::KEEP_NAN
        .with(Self::KEEP_INF)
        .with(Self::KEEP_SIGNED_ZERO)
        .with(Self::NO_RECIPROCAL)
        .with(Self::NO_CONTRACT)
        .with(Self::NO_REASSOCIATE)
        .with(Self::NO_TRANSFORM);

    /// Each bit of SPIR-V's fast-math mask, and the restriction that holds when it is clear.
    pub const FAST_MATH_BITS: [(u32, Self); 7] = [
        (0x1, Self::KEEP_NAN),
        (0x2, Self::KEEP_INF),
        (0x4, Self::KEEP_SIGNED_ZERO),
        (0x8, Self::NO_RECIPROCAL),
        (0x1_0000, Self::NO_CONTRACT),
        (0x2_0000, Self::NO_REASSOCIATE),
        (0x4_0000, Self::NO_TRANSFORM),
    ];

    /// What the code that replaces an instruction takes over from it.
    pub const INHERITED: Self = Self::STRICT_FLOAT
        .with(Self::OWN_FLOAT_MODE)
        .with(Self::EXACT)
        .with(Self::INVARIANT)
        .with(Self::RELAXED)
        .with(Self::NON_UNIFORM);

    /// Flags that allow something, where the others forbid something.
    const PERMISSIONS: Self = Self::RELAXED
        .with(Self::NO_SIGNED_WRAP)
        .with(Self::NO_UNSIGNED_WRAP)
        .with(Self::OWN_FLOAT_MODE)
        .with(Self::RESTRICT_POINTER)
        .with(Self::UNIFORM);

    /// The flags of one instruction that does the work of two: the stricter of each.
    #[inline]
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let restrictions_of_either = (self | other).without(Self::PERMISSIONS);
        restrictions_of_either | (self & other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_keeps_restrictions_of_either_and_permissions_of_both() {
        let loose = Flags::RELAXED | Flags::NO_SIGNED_WRAP;
        let strict = Flags::EXACT | Flags::NO_SIGNED_WRAP;
        assert_eq!(loose.merge(strict), strict);
    }

    #[test]
    fn merging_with_the_default_float_mode_adds_only_what_the_own_mode_forbids() {
        let own = Flags::OWN_FLOAT_MODE | Flags::NO_CONTRACT;
        assert_eq!(own.merge(Flags::NONE), Flags::NO_CONTRACT);
        assert_eq!(own.merge(own), own);
    }
}
