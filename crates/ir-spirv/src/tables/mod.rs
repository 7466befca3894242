//! How the IR's words and SPIR-V's correspond, for the reader and the writer alike.

mod alu;
mod declarations;
mod operations;

pub(crate) use alu::*;
pub(crate) use declarations::*;
pub(crate) use operations::*;

/// Declares a function for each direction from one list of pairs.
macro_rules! two_way {
    ($(#[$doc:meta])* $to:ident, $from:ident: $ours:ident = $theirs:ident { $($a:ident = $b:ident,)* }) => {
        $(#[$doc])*
        #[inline]
        pub(crate) fn $to(ours: $ours) -> Option<$theirs> {
            match ours {
                $($ours::$a => Some($theirs::$b),)*
                #[allow(unreachable_patterns)]
                _ => None,
            }
        }

        $(#[$doc])*
        #[inline]
        pub(crate) fn $from(theirs: $theirs) -> Option<$ours> {
            match theirs {
                $($theirs::$b => Some($ours::$a),)*
                #[allow(unreachable_patterns)]
                _ => None,
            }
        }
    };
}
use two_way;

/// The set of source-level debug information.
pub(crate) const DEBUG_SET: &str = "NonSemantic.Shader.DebugInfo.100";
