//! The place of one scalar.

use ir_core::intrinsic::Index;
use ir_core::{IoSemantics, Location, Type};
use ir_passes::io::Piece;

/// Where one scalar lies between two stages. A 64-bit one also covers the next component.
// Cells key most of the linker's maps, so each is one integer: the location's code, and the component
// in a byte below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell(u64);

impl Cell {
    pub(crate) fn new(location: Location, component: u8) -> Self {
        let mut code = [0];
        location.encode(&mut code);
        Self(u64::from(code[0]) << u8::BITS | u64::from(component))
    }

    /// The first cell of an access.
    pub(crate) fn of(io: IoSemantics) -> Self {
        Self::new(io.location, io.component)
    }

    /// The cell of each scalar of a declaration.
    pub(crate) fn all_of(piece: &Piece) -> impl Iterator<Item = Self> {
        let first = Self::of(piece.io);
        (0..piece.ty.components()).map(move |lane| first.lane(piece.ty, lane))
    }

    pub(crate) fn location(self) -> Location {
        Location::decode(&[(self.0 >> u8::BITS) as u32])
    }

    pub(crate) fn component(self) -> u8 {
        self.0 as u8
    }

    /// The cell that `lane` of a value of type `ty` takes, if the value starts at this one.
    pub(crate) fn lane(self, ty: Type, lane: u32) -> Self {
        Self(self.0 + u64::from(lane * IoSemantics::width(ty)))
    }

    /// The same component of a later slot, which must exist.
    pub(crate) fn slots_on(self, slots: u16) -> Self {
        Self(self.0 + (u64::from(slots) << u8::BITS))
    }
}

#[cfg(test)]
mod tests {
    use ir_core::BuiltIn;

    use super::*;

    #[test]
    fn cells_are_in_the_order_of_their_locations_and_components() {
        use Location::*;
        let locations = [
            BuiltIn(self::BuiltIn::LAYER),
            Clip(1),
            Generic(2),
            Generic(300),
            Patch(0),
        ];
        let places = locations
            .map(|location| [(location, 0), (location, 3)])
            .concat();
        let cells: Vec<_> = places
            .iter()
            .map(|&(location, component)| Cell::new(location, component))
            .collect();
        assert!(places.is_sorted() && cells.is_sorted());
        assert!(
            cells
                .iter()
                .map(|cell| (cell.location(), cell.component()))
                .eq(places)
        );
        assert_eq!(
            Cell::new(Generic(2), 3).slots_on(298),
            Cell::new(Generic(300), 3)
        );
    }
}
