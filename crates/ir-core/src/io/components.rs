//! Some components of one slot.

use std::fmt;

use crate::Location;

/// The names of a slot's components.
pub(crate) const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

/// One to four 32-bit components of a slot, in any order. It displays as `generic3.xy`.
///
/// ```
/// use ir_core::{Location, SlotComponents};
///
/// let swapped = SlotComponents::new(Location::Generic(3), [1, 0]);
/// assert_eq!(swapped.to_string(), "generic3.yx");
/// assert_eq!(swapped.components(), [1, 0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotComponents {
    location: Location,
    /// Those past `count` are 0, so that equal values have equal fields.
    components: [u8; 4],
    count: u8,
}

impl SlotComponents {
    /// These components of `location`, where x is 0.
    ///
    /// # Panics
    /// If there are none or more than four, or if one is past w.
    pub fn new(location: Location, components: impl IntoIterator<Item = u8>) -> Self {
        let mut slot = Self {
            location,
            components: [0; 4],
            count: 0,
        };
        for component in components {
            assert!(component < 4, "a slot has no component {component}");
            assert!(slot.count < 4, "a slot has only four components");
            slot.components[usize::from(slot.count)] = component;
            slot.count += 1;
        }
        assert!(slot.count > 0, "there must be a component");
        slot
    }

    /// The slot.
    pub fn location(&self) -> Location {
        self.location
    }

    /// The components, where x is 0.
    pub fn components(&self) -> &[u8] {
        &self.components[..usize::from(self.count)]
    }
}

impl fmt::Display for SlotComponents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = format!("{}.", self.location);
        for &component in self.components() {
            text.push(LETTERS[usize::from(component)]);
        }
        f.pad(&text)
    }
}
