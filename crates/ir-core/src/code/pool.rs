//! Lists of values, stored end to end in one vector, so that an instruction needs no allocation.
//!
//! A list of up to six members has its length in its handle. A longer one has a header just before
//! its first member: a slot that holds the length in place of a value.
//!
//! ```text
//! pool:   a b | 8 c d e f g h i j
//! lists:  ^ start 0, length 2
//!               ^ start 3, LONG
//! ```
//!
//! Nothing is freed: a list that moves leaves its old slots behind until the shader is swept.

use crate::{Handle, Value};

/// A list in a [`Pool`]. It has one owner: a copy would see the other's edits.
// The position of the first member, and below it the length, or `LONG`. Zero is the empty list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct List(u32);

const LENGTH_BITS: u32 = 3;
/// Stands for the length of a list that has it in a header, just before the first member.
const LONG: usize = (1 << LENGTH_BITS) - 1;
/// Set in a header when the list has room up to the next power of two.
const HAS_ROOM: usize = 1 << 30;

impl List {
    #[inline]
    fn new(start: usize, length: usize) -> Self {
        let packed = u32::try_from(start << LENGTH_BITS | length.min(LONG));
        Self(packed.expect("limits and budgets keep a shader's sources under 2^29"))
    }

    #[inline]
    fn start(self) -> usize {
        self.0 as usize >> LENGTH_BITS
    }

    #[inline]
    fn short_length(self) -> usize {
        self.0 as usize & LONG
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pool(Vec<Value>);

impl Pool {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn reserve(&mut self, values: usize) {
        self.0.reserve(values);
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, values: &[Value]) -> List {
        // Lengths that the compiler knows need no call to `memcpy`.
        match *values {
            [] => return List::default(),
            [a] => self.0.push(a),
            [a, b] => self.0.extend([a, b]),
            _ => self.append_many(values),
        }
        List::new(self.0.len() - values.len(), values.len())
    }

    fn append_many(&mut self, values: &[Value]) {
        if values.len() >= LONG {
            self.0.push(Value::at(values.len()));
        }
        self.0.extend_from_slice(values);
    }

    /// The length, with `HAS_ROOM` if that is set.
    #[inline]
    fn header(&self, list: List) -> usize {
        if list.short_length() < LONG {
            list.short_length()
        } else {
            self.long_header(list)
        }
    }

    #[cold]
    fn long_header(&self, list: List) -> usize {
        self.0[list.start() - 1].index()
    }

    #[inline]
    fn span(&self, list: List) -> std::ops::Range<usize> {
        list.start()..list.start() + (self.header(list) & !HAS_ROOM)
    }

    #[inline]
    pub(crate) fn get(&self, list: List) -> &[Value] {
        if list.short_length() == LONG {
            return self.get_long(list);
        }
        &self.0[list.start()..list.start() + list.short_length()]
    }

    #[cold]
    fn get_long(&self, list: List) -> &[Value] {
        &self.0[self.span(list)]
    }

    /// One member. The first few of any list are there without a look at its header.
    #[inline]
    pub(crate) fn member(&self, list: List, index: usize) -> Value {
        if index < list.short_length() {
            self.0[list.start() + index]
        } else {
            self.far_member(list, index)
        }
    }

    #[cold]
    fn far_member(&self, list: List, index: usize) -> Value {
        self.get_long(list)[index]
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, list: List) -> &mut [Value] {
        let span = self.span(list);
        &mut self.0[span]
    }

    /// Replaces the members, in place if they fit.
    pub(crate) fn set(&mut self, list: List, values: &[Value]) -> List {
        if values.is_empty() || values.len() > self.span(list).len() {
            return self.add(values);
        }
        let list = List::new(list.start(), values.len());
        if values.len() >= LONG {
            self.0[list.start() - 1] = Value::at(values.len());
        }
        self.get_mut(list).copy_from_slice(values);
        list
    }

    /// Appends a member, in amortised constant time.
    pub(crate) fn push(&mut self, mut list: List, value: Value) -> List {
        let old = self.span(list);
        let length = old.len() + 1;
        if length < LONG {
            // A short list has no header to record spare room in, so it moves each time.
            self.0.extend_from_within(old);
            self.0.push(value);
            return List::new(self.0.len() - length, length);
        }
        let is_full = self.header(list) & HAS_ROOM == 0 || old.len().is_power_of_two();
        if is_full {
            // Move it to the end, with a header and spare slots. `value` is only a filler here.
            self.0.push(value);
            list = List::new(self.0.len(), length);
            self.0.extend_from_within(old.clone());
            self.0
                .resize(list.start() + length.next_power_of_two(), value);
        }
        self.0[list.start() - 1] = Value::at(length | HAS_ROOM);
        self.0[list.start() + old.len()] = value;
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_that_grow_in_turn_keep_their_members_in_linear_space() {
        let mut pool = Pool::default();
        let mut lists = [pool.add(&[Value::at(0)]), pool.add(&[Value::at(0)])];
        for n in 1..1000 {
            lists = lists.map(|list| pool.push(list, Value::at(n)));
        }
        let expected: Vec<_> = (0..1000).map(Value::at).collect();
        assert_eq!(lists.map(|list| pool.get(list)), [&expected[..]; 2]);
        assert!(pool.0.len() < 5000);
    }
}
