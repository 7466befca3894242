//! Intrinsics through which the invocations of a subgroup talk.

use crate::validate::require;
use crate::{Shader, Type, Value};

crate::symbols! {
    /// What a vote asks.
    pub enum VoteKind {
        /// Whether the `bool` is true anywhere.
        Any = "any",
        /// Whether the `bool` is true everywhere.
        All = "all",
        /// Whether the floats compare equal everywhere.
        FloatEqual = "float_equal",
        /// Whether the integers or `bool`s are equal everywhere.
        IntEqual = "int_equal",
    }
}

crate::symbols! {
    /// Which invocation a shuffle reads.
    pub enum ShuffleKind {
        /// The operand.
        Index = "index",
        /// This one's number, exclusive-or the operand.
        Xor = "xor",
        /// This one's number less the operand.
        Up = "up",
        /// This one's number plus the operand.
        Down = "down",
    }
}

crate::symbols! {
    /// A neighbour in a quad.
    pub enum QuadDirection {
        /// In the same row.
        Horizontal = "horizontal",
        /// In the same column.
        Vertical = "vertical",
        /// In neither.
        Diagonal = "diagonal",
    }
}

crate::symbols! {
    /// Which active invocations contribute to a result.
    pub enum Scan {
        /// All of them.
        Reduce = "reduce",
        /// This one and those before it.
        Inclusive = "inclusive",
        /// Those before this one.
        Exclusive = "exclusive",
    }
}

crate::symbols! {
    /// How a reduction or scan combines two values.
    pub enum ReduceOp {
        /// The integer sum.
        IAdd = "iadd",
        /// The float sum.
        FAdd = "fadd",
        /// The integer product.
        IMul = "imul",
        /// The float product.
        FMul = "fmul",
        /// The signed minimum.
        SMin = "smin",
        /// The unsigned minimum.
        UMin = "umin",
        /// The float minimum.
        FMin = "fmin",
        /// The signed maximum.
        SMax = "smax",
        /// The unsigned maximum.
        UMax = "umax",
        /// The float maximum.
        FMax = "fmax",
        /// And, of bits or of `bool`s.
        And = "and",
        /// Or, of bits or of `bool`s.
        Or = "or",
        /// Exclusive or, of bits or of `bool`s.
        Xor = "xor",
    }
}

impl VoteKind {
    fn suits(self, ty: Type) -> bool {
        match self {
            Self::Any | Self::All => ty == Type::BOOL,
            Self::FloatEqual => ty.is_float(),
            Self::IntEqual => !ty.is_float(),
        }
    }
}

impl ReduceOp {
    fn suits(self, ty: Type) -> bool {
        match self {
            Self::FAdd | Self::FMul | Self::FMin | Self::FMax => ty.is_float(),
            Self::And | Self::Or | Self::Xor => !ty.is_float(),
            _ => ty.is_int(),
        }
    }
}

fn same_type(shader: &Shader, value: Value, result: Type) -> Result<(), &'static str> {
    require(
        shader.ty(value) == result,
        "its result and its value differ in type",
    )
}

crate::intrinsics! {
    /// Subgroup operations. A ballot is four 32-bit words until a target narrows it.
    pub static SUBGROUP: SubgroupOp = "subgroup";

    /// True in the first active invocation only.
    elect => Elect {
        result: Bool,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// The number of the first active invocation.
    first_invocation => FirstInvocation {
        result: U32,
        flags: [CAN_ELIMINATE, CONVERGENT, UNIFORM],
    }

    /// Answers a question about the active invocations' values.
    vote => Vote {
        srcs: {
            /// This invocation's value.
            value: Vector,
        },
        indices: {
            /// The question.
            kind: VoteKind,
        },
        result: Bool,
        flags: [CAN_ELIMINATE, CONVERGENT, UNIFORM],
        check: |shader, this, _| require(this.kind.suits(shader.ty(this.value)), "its value does not suit its kind"),
    }

    /// A bit for each active invocation whose condition holds.
    ballot => Ballot {
        srcs: {
            /// This invocation's vote.
            condition: Bool,
        },
        result: Ballot,
        flags: [CAN_ELIMINATE, CONVERGENT, UNIFORM],
    }

    /// This invocation's bit of a ballot that all share.
    inverse_ballot => InverseBallot {
        srcs: {
            /// A bit for each invocation.
            ballot: Ballot,
        },
        result: Bool,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
    }

    /// One bit of a ballot.
    ballot_bit_extract => BallotBitExtract {
        srcs: {
            /// A bit for each invocation.
            ballot: Ballot,
            /// The invocation's number in the subgroup.
            lane: Int,
        },
        result: Bool,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// How many of a ballot's bits are set: in all, up to this invocation's, or below it.
    ballot_bit_count => BallotBitCount {
        srcs: {
            /// A bit for each invocation.
            ballot: Ballot,
        },
        indices: {
            /// Which invocations count.
            scan: Scan,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER, DIVERGENT],
    }

    /// The lowest set bit of a ballot.
    ballot_find_lsb => BallotFindLsb {
        srcs: {
            /// A bit for each invocation.
            ballot: Ballot,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The highest set bit of a ballot, among those that the subgroup has.
    ballot_find_msb => BallotFindMsb {
        srcs: {
            /// A bit for each invocation.
            ballot: Ballot,
        },
        result: Int,
        flags: [CAN_ELIMINATE, CAN_REORDER],
    }

    /// The value of one invocation, which all must agree on.
    read_invocation => ReadInvocation {
        srcs: {
            /// This invocation's value.
            value: Vector,
            /// The invocation's number in the subgroup.
            lane: Int,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, UNIFORM],
        check: |shader, this, ty| same_type(shader, this.value, ty),
    }

    /// The value of the first active invocation.
    read_first => ReadFirst {
        srcs: {
            /// This invocation's value.
            value: Vector,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, UNIFORM],
        check: |shader, this, ty| same_type(shader, this.value, ty),
    }

    /// The value of another invocation; undefined if that one is inactive.
    subgroup_shuffle => SubgroupShuffle {
        srcs: {
            /// This invocation's value.
            value: Vector,
            /// The invocation, mask or distance.
            operand: Int,
        },
        indices: {
            /// How the operand picks an invocation.
            kind: ShuffleKind,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| same_type(shader, this.value, ty),
    }

    /// The value of one invocation of this quad.
    quad_broadcast => QuadBroadcast {
        srcs: {
            /// This invocation's value.
            value: Vector,
            /// The invocation's number in the quad.
            lane: Int,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| same_type(shader, this.value, ty),
    }

    /// The value of a neighbour in this quad.
    quad_swap => QuadSwap {
        srcs: {
            /// This invocation's value.
            value: Vector,
        },
        indices: {
            /// Which neighbour.
            direction: QuadDirection,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| same_type(shader, this.value, ty),
    }

    /// Combines the values of active invocations.
    reduce => Reduce {
        srcs: {
            /// This invocation's value.
            value: Vector,
        },
        indices: {
            /// How values combine.
            op: ReduceOp,
            /// Which invocations count.
            scan: Scan,
            /// The size of the groups that are reduced apart, or 0 for the whole subgroup.
            cluster: u32,
        },
        result: Vector,
        flags: [CAN_ELIMINATE, CONVERGENT, DIVERGENT],
        check: |shader, this, ty| {
            require(this.op.suits(ty), "its value does not suit its operation")?;
            require(this.cluster == 0 || this.cluster.is_power_of_two(), "its cluster is not a power of two")?;
            same_type(shader, this.value, ty)
        },
    }
}
