//! The rule that `#[doc(hidden)]` is no back door between crates.
//!
//! An exported macro expands in its user's crate, so all that it names must be public. That is the
//! only reason to hide a public item here, and the rule has two halves:
//!
//! 1. An exported macro of the same crate names each hidden item, and its type or trait if it is a
//!    member of one.
//! 2. No other crate names a hidden item, as `Name` or as `Owner::member`.
//!
//! The check goes by names, without resolving them. So it errs towards a fault if two crates use one
//! name, and the second half does not see a hidden method that is called as `value.member()`.

use std::collections::{HashMap, HashSet};
use std::fmt;

use anyhow::{Context, Result};
use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, ImplItem, Item, TraitItem};

use super::source::{SourceFile, mentions};

struct HiddenItem {
    /// The type or trait that it is a member of.
    owner: Option<String>,
    name: String,
}

impl HiddenItem {
    fn is_named_by(&self, path: &[String]) -> bool {
        match &self.owner {
            None => path.contains(&self.name),
            Some(owner) => path
                .array_windows()
                .any(|[first, second]| first == owner && *second == self.name),
        }
    }
}

impl fmt::Display for HiddenItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.owner {
            Some(owner) => write!(f, "`{owner}::{}`", self.name),
            None => write!(f, "`{}`", self.name),
        }
    }
}

/// Each hidden item that no exported macro needs, and each use of one from another crate.
pub(super) fn misuses(sources: &[SourceFile]) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    let mut hidden_items = Vec::new();
    let mut names_in_macros: HashMap<&str, HashSet<String>> = HashMap::new();
    for source in sources {
        let mut finder = Finder::default();
        finder.visit_file(&syn::parse_file(&source.text).with_context(|| source.location())?);
        if count_hiding_attributes(source.tokens()?) > finder.hidden_items.len() {
            faults.push(format!(
                "{}: hide only a type, trait, function, constant or module, outside any macro",
                source.location()
            ));
        }
        hidden_items.extend(finder.hidden_items.into_iter().map(|item| (source, item)));
        names_in_macros
            .entry(&source.package)
            .or_default()
            .extend(finder.names_in_macros);
    }

    for (home, item) in &hidden_items {
        let needed = &names_in_macros[home.package.as_str()];
        if !item
            .owner
            .iter()
            .chain([&item.name])
            .all(|name| needed.contains(name))
        {
            faults.push(format!(
                "{}: {item} is hidden, but no exported macro needs it",
                home.location()
            ));
        }
    }
    for source in sources {
        let paths = mentions(source.tokens()?);
        for (home, item) in &hidden_items {
            let is_named = || paths.iter().any(|path| item.is_named_by(&path.segments));
            if home.package != source.package && is_named() {
                faults.push(format!(
                    "{}: {item} is a hidden item of {}",
                    source.location(),
                    home.package
                ));
            }
        }
    }
    Ok(faults)
}

/// Finds the hidden items of a file, and the names in its exported macros.
#[derive(Default)]
struct Finder {
    hidden_items: Vec<HiddenItem>,
    names_in_macros: Vec<String>,
}

impl Finder {
    fn add_if_hidden(&mut self, attributes: &[Attribute], owner: Option<&Ident>, name: &Ident) {
        let hides = |attribute: &Attribute| {
            let list = attribute.meta.require_list();
            list.is_ok_and(|list| list.path.is_ident("doc") && has_word_hidden(list.tokens.clone()))
        };
        if attributes.iter().any(hides) {
            self.hidden_items.push(HiddenItem {
                owner: owner.map(Ident::to_string),
                name: name.to_string(),
            });
        }
    }
}

impl Visit<'_> for Finder {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Const(item) => self.add_if_hidden(&item.attrs, None, &item.ident),
            Item::Enum(item) => self.add_if_hidden(&item.attrs, None, &item.ident),
            Item::Fn(item) => self.add_if_hidden(&item.attrs, None, &item.sig.ident),
            Item::Mod(item) => self.add_if_hidden(&item.attrs, None, &item.ident),
            Item::Struct(item) => self.add_if_hidden(&item.attrs, None, &item.ident),
            Item::Trait(item) => self.add_if_hidden(&item.attrs, None, &item.ident),
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let syn::Type::Path(self_type) = &*block.self_ty else {
            return;
        };
        let owner = self_type.path.segments.last().map(|last| &last.ident);
        for member in &block.items {
            match member {
                ImplItem::Const(item) => self.add_if_hidden(&item.attrs, owner, &item.ident),
                ImplItem::Fn(item) => self.add_if_hidden(&item.attrs, owner, &item.sig.ident),
                _ => {}
            }
        }
    }

    fn visit_item_trait(&mut self, block: &syn::ItemTrait) {
        let owner = Some(&block.ident);
        for member in &block.items {
            match member {
                TraitItem::Const(item) => self.add_if_hidden(&item.attrs, owner, &item.ident),
                TraitItem::Fn(item) => self.add_if_hidden(&item.attrs, owner, &item.sig.ident),
                _ => {}
            }
        }
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let exports = |attribute: &Attribute| attribute.path().is_ident("macro_export");
        if item.attrs.iter().any(exports) {
            for mention in mentions(item.mac.tokens.clone()) {
                self.names_in_macros.extend(mention.segments);
            }
        }
    }
}

/// How often `doc(hidden)` occurs, also where [`Finder`] does not look.
fn count_hiding_attributes(tokens: TokenStream) -> usize {
    let mut count = 0;
    let mut follows_doc = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            count += usize::from(follows_doc && has_word_hidden(group.stream()));
            count += count_hiding_attributes(group.stream());
        }
        follows_doc = matches!(&token, TokenTree::Ident(word) if word == "doc");
    }
    count
}

fn has_word_hidden(tokens: TokenStream) -> bool {
    tokens
        .into_iter()
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "hidden"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOME: &str = "
        #[doc(hidden)] pub struct Helper;
        impl Table { #[doc(hidden)] pub fn new() {} }
        #[macro_export] macro_rules! table { () => { $crate::Table::new($crate::Helper) } }";

    /// The faults when the crate `home` has `more` too, and the crate `user` has `used`.
    fn faults(more: &str, used: &str) -> Vec<String> {
        let sources = [
            SourceFile::sample("home", "lib.rs", &format!("{HOME}{more}")),
            SourceFile::sample("user", "lib.rs", used),
        ];
        misuses(&sources).unwrap()
    }

    #[test]
    fn a_macro_and_its_own_crate_may_use_hidden_items() {
        let own_use = "fn f(_: Helper) { Table::new() }";
        let through_macro = "fn f() -> home::Table { Vec::new(); home::table!() }";
        assert_eq!(faults(own_use, through_macro), [""; 0]);
    }

    #[test]
    fn an_item_that_no_exported_macro_needs_is_a_fault() {
        for (more, item) in [
            ("#[doc(hidden)] pub mod support;", "`support`"),
            (
                "impl Other { #[doc(hidden)] pub fn new() {} }",
                "`Other::new`",
            ),
            ("trait Table { #[doc(hidden)] fn peek(); }", "`Table::peek`"),
            (
                "#[doc(hidden)] pub fn f() {} macro_rules! private { () => { f() } }",
                "`f`",
            ),
        ] {
            let expected = format!("home/lib.rs: {item} is hidden, but no exported macro needs it");
            assert_eq!(faults(more, ""), [expected]);
        }
    }

    #[test]
    fn any_other_way_to_hide_is_a_fault() {
        for more in [
            "#[doc(hidden)] pub use inner::*;",
            "pub struct S { #[doc(hidden)] pub field: u32 }",
            "#[cfg_attr(unix, doc(hidden))] pub fn f() {}",
            "declare! { #[doc(hidden)] pub enum E {} }",
        ] {
            let found = faults(more, "");
            assert!(found.len() == 1 && found[0].contains("hide only"), "{more}");
        }
    }

    #[test]
    fn a_use_from_another_crate_is_a_fault() {
        assert_eq!(
            faults(
                "",
                "use home::{Helper as Other, Table}; fn f() { Table::new() }"
            ),
            [
                "user/lib.rs: `Helper` is a hidden item of home",
                "user/lib.rs: `Table::new` is a hidden item of home"
            ]
        );
    }
}
