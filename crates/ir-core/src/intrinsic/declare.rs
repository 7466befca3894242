//! The macro that declares a set of intrinsics.

/// Declares a set of intrinsics: a static [`IntrinsicSet`](crate::intrinsic::IntrinsicSet), an enum
/// of the whole set, and a struct for each member. Printing, parsing and validation follow from it.
///
/// Every section of a member is optional, but their order is fixed. `srcs`, `optional` and `result`
/// name a [`Class`](crate::intrinsic::Class); `indices` have any [`Index`](crate::intrinsic::Index)
/// type; `reads` and `writes` list [`Modes`](crate::Modes), and `flags` lists
/// [`Traits`](crate::Traits). `check` is a `fn(&Shader, Self, Type) -> Result<(), &'static str>`
/// for rules that relate the operands and the result type.
///
/// ```
/// ir_core::intrinsics! {
///     /// The intrinsics of an imaginary GPU.
///     pub static TOY: ToyOp = "toy";
///
///     /// Reads a dword of the attribute file.
///     load_attribute_toy => LoadAttributeToy {
///         srcs: {
///             /// Dwords past `base`.
///             offset: U32,
///         },
///         indices: {
///             /// The first dword.
///             base: u32,
///         },
///         result: Scalar,
///         reads: [INPUT],
///         flags: [CAN_ELIMINATE, CAN_REORDER],
///     }
/// }
///
/// let text = "fn @main() {\n %a: f32 = load_attribute_toy 1, base=4\n }";
/// let shader = ir_core::text::parse(text, &[&TOY])?;
/// let load = shader.all_insts().find_map(|inst| shader.intrinsic::<LoadAttributeToy>(inst));
/// assert_eq!(load.map(|load| load.base), Some(4));
/// # Ok::<(), ir_core::text::ParseError>(())
/// ```
#[macro_export]
macro_rules! intrinsics {
    // Picks a section's value if the member has that section, and otherwise the default after it.
    (@first $value:expr, $($rest:expr,)*) => { $value };
    (
        $(#[doc = $set_doc:literal])+
        $vis:vis static $set:ident: $any:ident = $set_name:literal;
        $(
            $(#[doc = $doc:literal])+
            $name:ident => $ty:ident {
                $(srcs: { $($(#[doc = $src_doc:literal])+ $src:ident: $src_class:ident,)* },)?
                $(optional: { $($(#[doc = $opt_doc:literal])+ $opt:ident: $opt_class:ident,)* },)?
                $(indices: { $($(#[doc = $index_doc:literal])+ $index:ident: $index_ty:ty,)* },)?
                $(result: $result:ident,)?
                $(reads: [$($reads:ident),*],)?
                $(writes: [$($writes:ident),*],)?
                $(flags: [$($flag:ident),*],)?
                $(check: $check:expr,)?
            }
        )*
    ) => {
        $(#[doc = $set_doc])+
        $vis static $set: $crate::intrinsic::IntrinsicSet = {
            use $crate::intrinsic::{Class, IndexInfo, IntrinsicInfo, IntrinsicSet, SrcInfo};
            IntrinsicSet::new($set_name, concat!($($set_doc, "\n"),+), &[$(IntrinsicInfo::new(
                (stringify!($name), concat!($($doc, "\n"),+)),
                [
                    &[$($(SrcInfo::new(stringify!($src), concat!($($src_doc),+), Class::$src_class)),*)?],
                    &[$($(SrcInfo::new(stringify!($opt), concat!($($opt_doc),+), Class::$opt_class)),*)?],
                ],
                &[$($(IndexInfo::new::<$index_ty>(
                    stringify!($index), concat!($($index_doc),+), stringify!($index_ty),
                )),*)?],
                $crate::intrinsics!(@first $(Class::$result,)? Class::Void,),
                $crate::Effects::new(
                    $crate::Modes::NONE $($(.with($crate::Modes::$reads))*)?,
                    $crate::Modes::NONE $($(.with($crate::Modes::$writes))*)?,
                    $crate::Traits::NONE $($(.with($crate::Traits::$flag))*)?,
                ),
                $crate::intrinsics!(@first $(|shader, inst| {
                    let check: fn(&$crate::Shader, $ty, $crate::Type) -> Result<(), &'static str> = $check;
                    shader.intrinsic(inst).map_or(Ok(()), |this| check(shader, this, shader.ty(inst)))
                },)? |_, _| Ok(()),),
            )),*])
        };

        #[doc = concat!("Any intrinsic of [`", stringify!($set), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        $vis enum $any {
            $(#[doc = concat!("`", stringify!($name), "`.")] $ty($ty),)*
        }

        $(
            $(#[doc = $doc])+
            #[derive(Clone, Copy, Debug, PartialEq)]
            $vis struct $ty {
                $($($(#[doc = $src_doc])+ $vis $src: $crate::Value,)*)?
                $($($(#[doc = $opt_doc])+ $vis $opt: Option<$crate::Value>,)*)?
                $($($(#[doc = $index_doc])+ $vis $index: $index_ty,)*)?
            }
        )*

        const _: () = {
            use $crate::intrinsic::{Decoder, Encoder, Intrinsic, IntrinsicEnum, IntrinsicSet};

            #[derive(Clone, Copy)]
            #[allow(clippy::enum_variant_names)]
            enum Position { $($ty,)* }

            impl IntrinsicEnum for $any {
                #[inline]
                fn set() -> &'static IntrinsicSet { &$set }

                #[inline]
                fn decode(position: usize, decoder: &mut Decoder<'_>) -> Self {
                    const ALL: &[Position] = &[$(Position::$ty,)*];
                    match ALL[position] {
                        $(Position::$ty => Self::$ty(<$ty as Intrinsic>::decode(decoder)),)*
                    }
                }
            }

            $(impl Intrinsic for $ty {
                const POSITION: usize = Position::$ty as usize;

                #[inline]
                fn set() -> &'static IntrinsicSet { &$set }

                #[inline]
                fn encode(self, _encoder: &mut Encoder) {
                    $($(_encoder.src(self.$src);)*)?
                    $($(_encoder.optional(self.$opt);)*)?
                    $($(_encoder.index(self.$index);)*)?
                }

                #[inline]
                fn decode(_decoder: &mut Decoder<'_>) -> Self {
                    Self {
                        $($($src: _decoder.src(),)*)?
                        $($($opt: _decoder.optional(),)*)?
                        $($($index: _decoder.index(),)*)?
                    }
                }
            })*
        };
    };
}
