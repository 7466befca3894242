//! Where Vulkan lets an implementation choose between two behaviours.
//!
//! A run takes the usual one of each, and notes which choices it has met. If a comparison finds a
//! mismatch, it runs the first pipeline with the others.

use std::cell::Cell;

/// The less usual of two legal behaviours.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Choice {
    /// A derivative that is neither fine nor coarse is coarse.
    CoarseDerivatives,
    /// An implicit level of detail comes from coarse derivatives.
    CoarseLevels,
    /// A cube's implicit level comes from the derivatives of the direction, and not from
    /// differences on the face.
    CubeGradients,
    /// The lowest level of detail is not rounded to the steps that samplers count in.
    ExactMinLod,
    /// A layer that is halfway between two is rounded up, and not to the even one.
    LayerHalfUp,
    /// In a shader that asks to run for each sample, all inputs are interpolated there.
    InputsAtSample,
}

/// A set of [`Choice`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Choices(u8);

impl Choices {
    /// Each subset but the empty one.
    pub(crate) fn subsets(self) -> impl Iterator<Item = Self> {
        (1..=self.0)
            .filter(move |bits| bits & !self.0 == 0)
            .map(Self)
    }
}

/// The choices of one run.
#[derive(Debug, Default)]
pub(crate) struct Chooser {
    taken: Choices,
    met: Cell<Choices>,
}

impl Chooser {
    pub(crate) fn new(taken: Choices) -> Self {
        let met = Cell::default();
        Self { taken, met }
    }

    /// Whether this run takes `choice`, which it has now met.
    pub(crate) fn takes(&self, choice: Choice) -> bool {
        let bit = 1 << choice as u8;
        self.met.set(Choices(self.met.get().0 | bit));
        self.taken.0 & bit != 0
    }

    pub(crate) fn met(&self) -> Choices {
        self.met.get()
    }
}
