//! The algebraic rules, by operation. `a` to `d` are any values, and `K` and `L` constants.
//!
//! Under `FAdd`, `[a (FNeg b)] => (FSub a b)` turns `a + -b` into `a - b`. The first two operands
//! of a commutative operation match in either order, and the first rule that matches is applied.
//!
//! An exact rule keeps every bit of every defined result, apart from which NaN it is. An inexact
//! one names the restrictions that rule it out.

use ir_core::{AluOp, Flags};

use super::pattern::{Outline, Pattern, Rule, pattern, rules};

rules! {
    // `-(a - b)` stays. A GPU negates for free, and `b - a` is more work if `a - b` has other users.
    FNeg {
        exact: [(FNeg a)] => a;
        exact: [(FMul a K)] => (FMul a (FNeg K));
        exact: [(Scale a K)] => (Scale a (FNeg K));
        exact: [(FDiv a K)] => (FDiv a (FNeg K));
        exact: [(FDiv K a)] => (FDiv (FNeg K) a);
        inexact(KEEP_SIGNED_ZERO): [(FAdd a K)] => (FSub (FNeg K) a);
    }
    FAbs {
        exact: [(FAbs a)] => (FAbs a);
        exact: [(FNeg a)] => (FAbs a);
    }
    FAdd {
        exact: [a [-0.0]] => a;
        exact: [a (FNeg b)] => (FSub a b);
        inexact(KEEP_SIGNED_ZERO): [a 0.0] => a;
        inexact(NO_REASSOCIATE): [(FAdd a K) L] => (FAdd a (FAdd K L));
        inexact(NO_REASSOCIATE): [(FSub a K) L] => (FAdd a (FSub L K));
        inexact(NO_REASSOCIATE): [(FSub K a) L] => (FSub (FAdd K L) a);
    }
    FSub {
        exact: [a 0.0] => a;
        exact: [a (FNeg b)] => (FAdd a b);
        exact: [(FNeg a) K] => (FSub (FNeg K) a);
        inexact(KEEP_SIGNED_ZERO): [0.0 a] => (FNeg a);
        inexact(NO_REASSOCIATE): [(FAdd a K) L] => (FAdd a (FSub K L));
        inexact(NO_REASSOCIATE): [(FSub a K) L] => (FSub a (FAdd K L));
        inexact(NO_REASSOCIATE): [(FSub K a) L] => (FSub (FSub K L) a);
        inexact(NO_REASSOCIATE): [L (FAdd a K)] => (FSub (FSub L K) a);
        inexact(NO_REASSOCIATE): [L (FSub a K)] => (FSub (FAdd L K) a);
        inexact(NO_REASSOCIATE): [L (FSub K a)] => (FAdd a (FSub L K));
        inexact(NO_REASSOCIATE | KEEP_SIGNED_ZERO): [1.0 (FSub 1.0 a)] => a;
    }
    FMul {
        exact: [a 1.0] => a;
        exact: [a [-1.0]] => (FNeg a);
        exact: [(FNeg a) (FNeg b)] => (FMul a b);
        exact: [(FNeg a) K] => (FMul a (FNeg K));
        exact: [(FAbs a) (FAbs a)] => (FMul a a);
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [a 0.0] => 0.0;
        inexact(NO_REASSOCIATE): [(FMul a K) L] => (FMul a (FMul K L));
        inexact(NO_REASSOCIATE): [(Scale a K) L] => (FMul a (Scale L K));
        inexact(NO_REASSOCIATE): [(Scale K a) L] => (Scale (FMul K L) a);
        inexact(NO_REASSOCIATE | NO_RECIPROCAL): [(FDiv a K) L] => (FMul a (FDiv L K));
        inexact(NO_REASSOCIATE): [(FDiv K a) L] => (FDiv (FMul K L) a);
    }
    Scale {
        exact: [a 1.0] => a;
        exact: [a [-1.0]] => (FNeg a);
        exact: [(FNeg a) K] => (Scale a (FNeg K));
        exact: [K (FNeg a)] => (Scale (FNeg K) a);
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [a 0.0] => 0.0;
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [0.0 a] => 0.0;
        inexact(NO_REASSOCIATE): [(Scale a K) L] => (Scale a (FMul K L));
        inexact(NO_REASSOCIATE): [(Scale K a) L] => (Scale (Scale K L) a);
        inexact(NO_REASSOCIATE): [(FMul a K) L] => (FMul a (Scale K L));
        inexact(NO_REASSOCIATE): [K (FMul a L)] => (Scale (Scale K L) a);
    }
    FDiv {
        exact: [a 1.0] => a;
        exact: [a [-1.0]] => (FNeg a);
        exact: [(FNeg a) (FNeg b)] => (FDiv a b);
        exact: [(FNeg a) K] => (FDiv a (FNeg K));
        exact: [K (FNeg a)] => (FDiv (FNeg K) a);
        inexact(NO_CONTRACT): [1.0 (FSqrt a)] => (FRsq a);
        inexact(NO_REASSOCIATE | NO_RECIPROCAL): [(FMul a K) L] => (FMul a (FDiv K L));
        inexact(NO_REASSOCIATE | NO_RECIPROCAL): [(FDiv a K) L] => (FDiv a (FMul K L));
        inexact(NO_REASSOCIATE | NO_RECIPROCAL): [(FDiv K a) L] => (FDiv (FDiv K L) a);
    }
    FFma {
        exact: [a 1.0 b] => (FAdd a b);
        exact: [a [-1.0] b] => (FSub b a);
        inexact(KEEP_SIGNED_ZERO): [a b 0.0] => (FMul a b);
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [a 0.0 b] => b;
    }
    FPow {
        inexact(NO_TRANSFORM): [a 1.0] => a;
        inexact(NO_TRANSFORM): [a 2.0] => (FMul a a);
    }
    FMix {
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [a b 0.0] => a;
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [a b 1.0] => b;
        inexact(KEEP_NAN | KEEP_INF | KEEP_SIGNED_ZERO): [0.0 a b] => (FMul a b);
        inexact(NO_TRANSFORM | KEEP_NAN | KEEP_INF): [a a b] => a;
    }
    FMin {
        exact: [a a] => a;
        exact: [(FMin a b) b] => (FMin a b);
        exact: [(FMax a 0.0) 1.0] => (FClamp a 0.0 1.0);
    }
    FMax {
        exact: [a a] => a;
        exact: [(FMax a b) b] => (FMax a b);
        exact: [(FClamp a 0.0 1.0) 0.0] => (FClamp a 0.0 1.0);
        inexact(KEEP_NAN): [(FMin a 1.0) 0.0] => (FClamp a 0.0 1.0);
        inexact(KEEP_NAN): [(FAbs a) 0.0] => (FAbs a);
    }
    NMin {
        exact: [a a] => a;
        exact: [(NMax a 0.0) 1.0] => (NClamp a 0.0 1.0);
    }
    NMax { exact: [a a] => a; }
    FClamp {
        exact: [(FClamp a b c) b c] => (FClamp a b c);
        exact: [(FMax a b) b c] => (FClamp a b c);
    }
    NClamp { exact: [(NClamp a b c) b c] => (NClamp a b c); }
    FSat { exact: [(FSat a)] => (FSat a); }
    FFloor { exact: [(FFloor a)] => (FFloor a); }
    FCos { exact: [(FNeg a)] => (FCos a); }
    FSqrt { inexact(NO_CONTRACT): [(Dot a a)] => (Length a); }
    Length {
        exact: [(FSub a b)] => (Distance a b);
        exact: [(FNeg a)] => (Length a);
    }
    Dot { exact: [(FNeg a) (FNeg b)] => (Dot a b); }
    Normalize { inexact(NO_TRANSFORM): [(Normalize a)] => (Normalize a); }
    Transpose { exact: [(Transpose a)] => a; }
    MatTimesVec { exact: [(Transpose a) b] => (VecTimesMat b a); }
    VecTimesMat { exact: [a (Transpose b)] => (MatTimesVec b a); }
    FLt { exact: [(FNeg a) (FNeg b)] => (FGt a b); }

    INeg {
        exact: [(INeg a)] => a;
        exact: [(ISub a b)] => (ISub b a);
        exact: [(IMul a K)] => (IMul a (INeg K));
    }
    IAbs {
        exact: [(IAbs a)] => (IAbs a);
        exact: [(INeg a)] => (IAbs a);
    }
    IAdd {
        exact: [a 0] => a;
        exact: [a (INeg b)] => (ISub a b);
        exact: [(ISub a b) b] => a;
        exact: [(IAdd a K) L] => (IAdd a (IAdd K L));
        exact: [(ISub a K) L] => (IAdd a (ISub L K));
        exact: [(ISub K a) L] => (ISub (IAdd K L) a);
        exact: [(IMul a K) a] => (IMul a (IAdd K 1));
        exact: [(IMul a K) (IMul a L)] => (IMul a (IAdd K L));
    }
    ISub {
        exact: [a 0] => a;
        exact: [a a] => 0;
        exact: [0 a] => (INeg a);
        exact: [a (INeg b)] => (IAdd a b);
        exact: [(IAdd a b) b] => a;
        exact: [(IAdd b a) b] => a;
        exact: [a (ISub a b)] => b;
        exact: [(IAdd a K) L] => (IAdd a (ISub K L));
        exact: [(ISub a K) L] => (ISub a (IAdd K L));
        exact: [(ISub K a) L] => (ISub (ISub K L) a);
        exact: [L (IAdd a K)] => (ISub (ISub L K) a);
        exact: [L (ISub a K)] => (ISub (IAdd L K) a);
        // Not for any divisor: with zero, the product is 0 and the remainder undefined.
        exact: [a (IMul (UDiv a K) K)] => (UMod a K);
    }
    IMul {
        exact: [a 0] => 0;
        exact: [a 1] => a;
        exact: [a [-1]] => (INeg a);
        exact: [(INeg a) K] => (IMul a (INeg K));
        exact: [(IMul a K) L] => (IMul a (IMul K L));
        exact: [(IShl a K) L] => (IMul a (IShl L K));
    }
    UDiv {
        exact: [a 1] => a;
        exact: [0 a] => 0;
    }
    SDiv { exact: [a 1] => a; }
    UMod {
        exact: [a 1] => 0;
        exact: [0 a] => 0;
        exact: [(UMod a b) b] => (UMod a b);
    }
    SRem { exact: [a 1] => 0; }
    SMod { exact: [a 1] => 0; }
    UMin {
        exact: [a a] => a;
        exact: [a 0] => 0;
        exact: [a [-1]] => a;
        exact: [(UMin a K) L] => (UMin a (UMin K L));
    }
    UMax {
        exact: [a a] => a;
        exact: [a 0] => a;
        exact: [(UMax a K) L] => (UMax a (UMax K L));
    }
    SMin {
        exact: [a a] => a;
        exact: [(SMin a K) L] => (SMin a (SMin K L));
    }
    SMax {
        exact: [a a] => a;
        exact: [(SMax a K) L] => (SMax a (SMax K L));
    }
    INot { exact: [(INot a)] => a; }
    IAnd {
        exact: [a a] => a;
        exact: [a 0] => 0;
        exact: [a [-1]] => a;
        exact: [(IAnd a K) L] => (IAnd a (IAnd K L));
        exact: [(IAnd a b) b] => (IAnd a b);
    }
    IOr {
        exact: [a a] => a;
        exact: [a 0] => a;
        exact: [a [-1]] => [-1];
        exact: [(IOr a K) L] => (IOr a (IOr K L));
        exact: [(IAnd a K) (IAnd a L)] => (IAnd a (IOr K L));
    }
    IXor {
        exact: [a a] => 0;
        exact: [a 0] => a;
        exact: [a [-1]] => (INot a);
        exact: [(IXor a K) L] => (IXor a (IXor K L));
        exact: [(IXor a b) b] => a;
    }
    IShl {
        exact: [a 0] => a;
        exact: [0 a] => 0;
        exact: [(IMul a K) L] => (IMul a (IShl K L));
    }
    UShr {
        exact: [a 0] => a;
        exact: [0 a] => 0;
    }
    SShr {
        exact: [a 0] => a;
        exact: [0 a] => 0;
    }

    IEq {
        exact: [a a] => 1;
        exact: [(ISub a b) 0] => (IEq a b);
        exact: [(IAdd a K) L] => (IEq a (ISub L K));
        exact: [(IAdd a b) a] => (IEq b 0);
        exact: [(IAdd b a) a] => (IEq b 0);
        exact: [(Select a 1 0) 0] => (Not a);
        exact: [(Select a 1 0) 1] => a;
    }
    INe {
        exact: [a a] => 0;
        exact: [(ISub a b) 0] => (INe a b);
        exact: [(IAdd a K) L] => (INe a (ISub L K));
        exact: [(IAdd a b) a] => (INe b 0);
        exact: [(IAdd b a) a] => (INe b 0);
        exact: [(Select a 1 0) 0] => a;
    }
    ULt {
        exact: [a a] => 0;
        exact: [a 0] => 0;
    }
    UGt {
        exact: [a a] => 0;
        exact: [0 a] => 0;
    }
    ULe {
        exact: [a a] => 1;
        exact: [0 a] => 1;
    }
    UGe {
        exact: [a a] => 1;
        exact: [a 0] => 1;
    }
    SLt { exact: [a a] => 0; }
    SGt { exact: [a a] => 0; }
    SLe { exact: [a a] => 1; }
    SGe { exact: [a a] => 1; }
    FNeU { exact: [(Select a 1.0 0.0) 0.0] => a; }
    FNe { exact: [(Select a 1.0 0.0) 0.0] => a; }

    Not {
        exact: [(Not a)] => a;
        exact: [(BEq a b)] => (BNe a b);
        exact: [(BNe a b)] => (BEq a b);
        exact: [(IEq a b)] => (INe a b);
        exact: [(INe a b)] => (IEq a b);
        exact: [(ULt a b)] => (UGe a b);
        exact: [(ULe a b)] => (UGt a b);
        exact: [(UGt a b)] => (ULe a b);
        exact: [(UGe a b)] => (ULt a b);
        exact: [(SLt a b)] => (SGe a b);
        exact: [(SLe a b)] => (SGt a b);
        exact: [(SGt a b)] => (SLe a b);
        exact: [(SGe a b)] => (SLt a b);
        exact: [(FEq a b)] => (FNeU a b);
        // No rule makes another unordered comparison: naga takes them for ordered ones.
        exact: [(FEqU a b)] => (FNe a b);
        exact: [(FNeU a b)] => (FEq a b);
        exact: [(FLtU a b)] => (FGe a b);
        exact: [(FLeU a b)] => (FGt a b);
        exact: [(FGtU a b)] => (FLe a b);
        exact: [(FGeU a b)] => (FLt a b);
    }
    And {
        exact: [a a] => a;
        exact: [a 1] => a;
        exact: [a 0] => 0;
        exact: [a (Not a)] => 0;
        exact: [(And a b) b] => (And a b);
    }
    Or {
        exact: [a a] => a;
        exact: [a 0] => a;
        exact: [a 1] => 1;
        exact: [a (Not a)] => 1;
        exact: [(Or a b) b] => (Or a b);
    }
    BEq {
        exact: [a 1] => a;
        exact: [a 0] => (Not a);
    }
    BNe {
        exact: [a 0] => a;
        exact: [a 1] => (Not a);
    }
    Select {
        exact: [(Not a) b c] => (Select a c b);
        exact: [a (Select a b c) d] => (Select a b d);
        exact: [a b (Select a c d)] => (Select a b d);
        // The rest suit only a result of the condition's own type.
        exact: [a 1 0] => a;
        exact: [a 0 1] => (Not a);
        exact: [a b 0] => (And a b);
        exact: [a b a] => (And a b);
        exact: [a 1 b] => (Or a b);
        exact: [a a b] => (Or a b);
    }
    U2F { exact: [(Select a 1 0)] => (Select a 1.0 0.0); }
    S2F { exact: [(Select a 1 0)] => (Select a 1.0 0.0); }
}
