//! The backends, for a program that picks one by name.

use ir_backend::Backend;
use ir_builder::Pass;
use ir_core::intrinsic::IntrinsicSet;

/// Work that is written once for every [`Backend`]. [`Target::dispatch`] picks the one to use.
///
/// It stands in for a closure, which cannot have a type parameter.
///
/// ```
/// use slotwise::{Backend, ForBackend, PipelineKey, Target};
///
/// struct DefaultKey;
///
/// impl ForBackend for DefaultKey {
///     type Output = String;
///
///     fn run<B: Backend>(self) -> String {
///         B::Key::default().to_json()
///     }
/// }
///
/// let target = Target::named("nak").expect("it is one of the backends");
/// assert!(target.dispatch(DefaultKey).contains("sm"));
/// ```
pub trait ForBackend {
    /// What the work gives.
    type Output;

    /// Does the work with the backend `B`.
    fn run<B: Backend>(self) -> Self::Output;
}

macro_rules! targets {
    ($($(#[$doc:meta])* $variant:ident => $backend:ty,)*) => {
        /// One of the backends that come with slotwise.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Target {
            $($(#[$doc])* $variant,)*
        }

        impl Target {
            /// Every backend.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Their names, in the same order.
            pub const NAMES: &[&str] = &[$(<$backend>::NAME),*];

            /// What `--target` calls it.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The intrinsics that it declares.
            pub fn intrinsics(self) -> &'static [&'static IntrinsicSet] {
                match self { $(Self::$variant => <$backend>::SETS,)* }
            }

            fn passes(self) -> &'static [Pass] {
                match self { $(Self::$variant => <$backend>::PASSES,)* }
            }

            /// Does `work` with this backend.
            pub fn dispatch<W: ForBackend>(self, work: W) -> W::Output {
                match self { $(Self::$variant => work.run::<$backend>(),)* }
            }
        }
    };
}

targets! {
    /// NVIDIA.
    Nak => crate::nak::Nak,
    /// Intel.
    Brw => crate::brw::Brw,
    /// Adreno.
    Ir3 => crate::ir3::Ir3,
    /// AMD GFX10.3.
    Aco => crate::aco::Aco,
}

impl Target {
    /// The backend with one of [`Target::NAMES`].
    pub fn named(name: &str) -> Option<Self> {
        let mut targets = Self::ALL.iter().copied();
        targets.find(|target| target.name() == name)
    }
}

/// The sets of intrinsics that a parser must be handed to read any IR that slotwise writes.
pub fn intrinsic_sets() -> Vec<&'static IntrinsicSet> {
    let sets = Target::ALL
        .iter()
        .flat_map(|target| target.intrinsics())
        .copied();
    #[cfg(feature = "legacy_io")]
    let sets = sets.chain([&ir_passes::legacy_io::LEGACY_IO]);
    sets.collect()
}

/// Every pass that can be run by name, in groups.
pub fn passes() -> Vec<&'static [Pass]> {
    let backends = Target::ALL.iter().map(|target| target.passes());
    let shared = ir_passes::PASSES.iter().copied().chain([ir_spirv::PASSES]);
    shared.chain(backends).collect()
}
