//! What a declaration says about a variable, a struct or a member.

use crate::BuiltIn;

crate::symbols! {
    /// An attribute that has a number.
    pub enum Attr {
        /// The [`BuiltIn`] that it stands for.
        BuiltIn = "builtin",
        /// Its first interface location, or an OpenGL uniform location.
        Location = "location",
        /// Its first component within a location.
        Component = "component",
        /// Its dual-source blend index.
        Index = "index",
        /// Its descriptor set.
        Set = "set",
        /// Its binding within the set.
        Binding = "binding",
        /// The input attachment that it reads.
        InputAttachment = "input_attachment",
        /// Its byte offset in a struct, a transform-feedback buffer or a counter buffer.
        Offset = "offset",
        /// Bytes between the columns of its matrices, or the rows if it is row-major.
        MatrixStride = "matrix_stride",
        /// The transform-feedback buffer that captures it.
        XfbBuffer = "xfb_buffer",
        /// That buffer's bytes for each vertex.
        XfbStride = "xfb_stride",
        /// Its geometry stream.
        Stream = "stream",
        /// The id by which the application sets a specialisation constant.
        SpecId = "spec_id",
    }
}

crate::flags! {
    /// Attributes that are either there or not.
    pub struct Qualifiers {
        /// Not interpolated.
        FLAT = 0,
        /// Interpolated in screen space.
        NO_PERSPECTIVE = 1,
        /// Interpolated inside the covered area.
        CENTROID = 2,
        /// Interpolated at each sample.
        SAMPLE = 3,
        /// One value for a whole patch.
        PATCH = 4,
        /// Computed alike in every pipeline.
        INVARIANT = 5,
        /// One value for a primitive of a mesh.
        PER_PRIMITIVE = 6,
        /// One value for each view.
        PER_VIEW = 7,
        /// A fragment input that holds each vertex's own value.
        PER_VERTEX = 8,
        /// Its matrices are stored a row at a time.
        ROW_MAJOR = 9,
        /// Its matrices are stored a column at a time.
        COLUMN_MAJOR = 10,
        /// Never written.
        READ_ONLY = 11,
        /// Never read.
        WRITE_ONLY = 12,
        /// Its accesses are coherent with those of other invocations.
        COHERENT = 13,
        /// Every access happens as written.
        VOLATILE = 14,
        /// Nothing else reaches its memory.
        RESTRICT = 15,
        /// Other declarations may reach its memory.
        ALIASED = 16,
        /// It holds an address, and nothing else reaches that memory.
        RESTRICT_POINTER = 17,
        /// It holds an address, and other pointers may reach that memory.
        ALIASED_POINTER = 18,
        /// Sixteen bits of precision will do.
        RELAXED = 19,
        /// The struct is an interface block.
        BLOCK = 20,
        /// The struct is a storage buffer, declared in the old way: as a kind of uniform buffer.
        /// Its variables have [`Mode::Ssbo`](crate::Mode::Ssbo) all the same.
        BUFFER_BLOCK = 21,
    }
}

/// The attributes of one declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs {
    /// The attributes that have no number.
    pub qualifiers: Qualifiers,
    /// A bit for each [`Attr`] that is given.
    present: u16,
    /// 0 for those that are not, so that equal attributes have equal fields.
    numbers: [u32; Attr::ALL.len()],
}

const _: () = assert!(
    Attr::ALL.len() <= u16::BITS as usize,
    "`present` has a bit for each"
);

impl Attrs {
    /// The number of `attr`, if it is given.
    #[inline]
    pub fn get(&self, attr: Attr) -> Option<u32> {
        (self.present >> attr as u16 & 1 == 1).then_some(self.numbers[attr as usize])
    }

    /// Gives `attr` a number.
    #[inline]
    pub fn set(&mut self, attr: Attr, number: u32) {
        self.present |= 1 << attr as u16;
        self.numbers[attr as usize] = number;
    }

    /// Takes `attr` away.
    pub fn clear(&mut self, attr: Attr) {
        self.present &= !(1 << attr as u16);
        self.numbers[attr as usize] = 0;
    }

    /// Whether any of `qualifiers` is given.
    #[inline]
    pub fn has(&self, qualifiers: Qualifiers) -> bool {
        self.qualifiers.intersects(qualifiers)
    }

    /// The built-in that the declaration stands for.
    pub fn builtin(&self) -> Option<BuiltIn> {
        self.get(Attr::BuiltIn).map(BuiltIn::from_number)
    }

    /// Each attribute that has a number, with that number.
    pub fn numbers(&self) -> impl Iterator<Item = (Attr, u32)> {
        Attr::ALL
            .iter()
            .filter_map(|&attr| Some((attr, self.get(attr)?)))
    }
}
