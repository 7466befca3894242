//! Macros for enums and flag sets that print, parse and serve as intrinsic indices.

/// A word that is not the name of any value of the type asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` is not {expected}")]
pub struct UnknownWord {
    word: String,
    expected: String,
}

impl UnknownWord {
    /// `expected` completes the sentence "`word` is not ...".
    pub fn new(word: &str, expected: impl Into<String>) -> Self {
        Self {
            word: word.to_owned(),
            expected: expected.into(),
        }
    }

    /// The error for a word that should have been one of `names`.
    pub fn among(word: &str, names: &[&str]) -> Self {
        Self::new(
            word,
            format!("one of {}", names.join(", ").to_ascii_lowercase()),
        )
    }
}

/// Declares an enum whose variants have a text form, and which can be an intrinsic's index.
///
/// ```
/// ir_core::symbols! {
///     /// Which stride of an image.
///     pub enum StrideDim {
///         /// Bytes per pixel.
///         Pixel = "pixel",
///         /// Bytes per row.
///         Y = "y",
///     }
/// }
/// assert_eq!("y".parse(), Ok(StrideDim::Y));
/// ```
#[macro_export]
macro_rules! symbols {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        $vis enum $name { $($(#[$variant_meta])* $variant),* }

        impl $name {
            /// Every value, in declaration order.
            $vis const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name in the text form.
            $vis const fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(word: &str) -> ::std::result::Result<Self, $crate::UnknownWord> {
                match word {
                    $($text => Ok(Self::$variant),)*
                    _ => Err($crate::UnknownWord::among(word, &[$($text),*])),
                }
            }
        }

        impl $crate::intrinsic::Index for $name {
            const OPTIONAL: bool = false;
            const KIND: $crate::intrinsic::IndexKind =
                $crate::intrinsic::IndexKind::Symbol($crate::intrinsic::Vocabulary {
                    module: module_path!(),
                    name: stringify!($name),
                    words: &[$(($text, Self::$variant as u32)),*],
                });

            #[inline]
            fn encode(self, words: &mut [u32]) {
                words[0] = self as u32;
            }

            #[inline]
            fn decode(words: &[u32]) -> Self {
                Self::ALL[words[0] as usize]
            }
        }
    };
}

/// Declares a set of flags, written `a|b` in the text form, which can be an intrinsic's index.
///
/// ```
/// ir_core::flags! {
///     /// How an export ends.
///     pub struct ExportFlags {
///         /// Two values share a dword.
///         COMPRESSED = 0,
///         /// The last export.
///         DONE = 1,
///     }
/// }
/// assert_eq!((ExportFlags::COMPRESSED | ExportFlags::DONE).to_string(), "compressed|done");
/// ```
#[macro_export]
macro_rules! flags {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$flag_meta:meta])* $flag:ident = $bit:literal),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(u32);

        #[allow(dead_code)]
        impl $name {
            $($(#[$flag_meta])* $vis const $flag: Self = Self(1 << $bit);)*
            /// No flag.
            $vis const NONE: Self = Self(0);
            /// Every flag.
            $vis const ALL: Self = Self(0 $(| 1 << $bit)*);
            const NAMES: &'static [(&'static str, Self)] = &[$((stringify!($flag), Self::$flag)),*];

            /// The flags as a word.
            $vis const fn bits(self) -> u32 { self.0 }
            /// The flags of a word. Bits that name no flag are dropped.
            $vis const fn from_bits(bits: u32) -> Self { Self(bits & Self::ALL.0) }
            /// Whether no flag is set.
            $vis const fn is_empty(self) -> bool { self.0 == 0 }
            /// Whether all of `other` is set.
            $vis const fn contains(self, other: Self) -> bool { self.0 & other.0 == other.0 }
            /// Whether any of `other` is set.
            $vis const fn intersects(self, other: Self) -> bool { self.0 & other.0 != 0 }
            /// These flags and `other`.
            #[must_use]
            $vis const fn with(self, other: Self) -> Self { Self(self.0 | other.0) }
            /// These flags less `other`.
            #[must_use]
            $vis const fn without(self, other: Self) -> Self { Self(self.0 & !other.0) }
            /// These flags if `condition` holds, and otherwise none.
            #[must_use]
            $vis const fn when(self, condition: bool) -> Self { if condition { self } else { Self(0) } }
            /// Each flag that is set.
            $vis fn iter(self) -> impl Iterator<Item = Self> {
                Self::NAMES.iter().map(|&(_, flag)| flag).filter(move |&flag| self.contains(flag))
            }
        }

        impl ::std::ops::BitOr for $name {
            type Output = Self;
            #[inline]
            fn bitor(self, other: Self) -> Self { self.with(other) }
        }

        impl ::std::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: Self) { *self = self.with(other) }
        }

        impl ::std::ops::BitAnd for $name {
            type Output = Self;
            #[inline]
            fn bitand(self, other: Self) -> Self { Self(self.0 & other.0) }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                let set = Self::NAMES.iter().filter(|&&(_, flag)| self.contains(flag));
                let names: Vec<_> = set.map(|(name, _)| name.to_ascii_lowercase()).collect();
                f.pad(&if names.is_empty() { "none".to_owned() } else { names.join("|") })
            }
        }

        impl ::std::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::std::fmt::Display::fmt(self, f)
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> ::std::result::Result<Self, $crate::UnknownWord> {
                text.split('|').filter(|&word| word != "none").try_fold(Self::NONE, |set, word| {
                    match Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                        Some(&(_, flag)) => Ok(set | flag),
                        None => Err($crate::UnknownWord::among(word, &[$(stringify!($flag)),*])),
                    }
                })
            }
        }

        impl $crate::intrinsic::Index for $name {
            const KIND: $crate::intrinsic::IndexKind =
                $crate::intrinsic::IndexKind::Flags($crate::intrinsic::Vocabulary {
                    module: module_path!(),
                    name: stringify!($name),
                    words: &[$((stringify!($flag), 1 << $bit)),*],
                });

            #[inline]
            fn encode(self, words: &mut [u32]) {
                words[0] = self.0;
            }

            #[inline]
            fn decode(words: &[u32]) -> Self {
                Self(words[0])
            }
        }
    };
}

/// Declares a numbering that the Khronos registry keeps extending: the known numbers have names,
/// and any other passes through.
macro_rules! numbering {
    ($(#[$meta:meta])* pub struct $name:ident { $($known:ident = $number:literal),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            $(
                #[doc = concat!("Number ", stringify!($number), ".")]
                pub const $known: Self = Self($number);
            )*
            const NAMES: &'static [(&'static str, Self)] =
                &[$((stringify!($known), Self::$known)),*];

            /// The value with this number in the Khronos registry.
            pub const fn from_number(number: u32) -> Self {
                Self(number)
            }

            /// The number in the Khronos registry.
            pub const fn number(self) -> u32 {
                self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match Self::NAMES.iter().find(|(_, known)| known == self) {
                    Some((name, _)) => f.pad(&name.to_ascii_lowercase()),
                    None => std::fmt::Display::fmt(&self.0, f),
                }
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                match Self::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                    Some(&(_, known)) => Ok(known),
                    None => word.parse().map(Self).map_err(|_| {
                        $crate::UnknownWord::new(word, concat!("a known `", stringify!($name), "`"))
                    }),
                }
            }
        }

        impl $crate::intrinsic::Index for $name {
            const OPTIONAL: bool = false;
            const KIND: $crate::intrinsic::IndexKind =
                $crate::intrinsic::IndexKind::Registered($crate::intrinsic::Vocabulary {
                    module: module_path!(),
                    name: stringify!($name),
                    words: &[$((stringify!($known), $number)),*],
                });

            fn encode(self, words: &mut [u32]) {
                words[0] = self.0;
            }

            fn decode(words: &[u32]) -> Self {
                Self(words[0])
            }
        }
    };
}
pub(crate) use numbering;
