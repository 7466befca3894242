//! A listing of each published crate's API, so that a change to it shows in review and in CI.
//!
//! The `unreachable_pub` lint makes every `pub` item public, so the source alone says what the API
//! is. It leaves out what macros declare; `docs/intrinsics.md` records the intrinsics.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use quote::{ToTokens, quote};
use syn::{Attribute, Fields, ImplItem, Item, TraitItem, Visibility};

use crate::workspace::{self, root};

pub(super) const FOLDER: &str = "docs/api";

pub(super) fn listings() -> Result<Vec<(PathBuf, String)>> {
    let libraries = workspace::files(&root().join("crates"), "rs")?;
    let libraries = libraries.iter().filter(|file| file.ends_with("src/lib.rs"));
    let listings = libraries.map(|library| {
        let source = library.parent().context("a file is in a folder")?;
        let mut items = Vec::new();
        for file in workspace::files(source, "rs")? {
            if !file.starts_with(source.join("bin")) {
                let parsed = syn::parse_file(&fs::read_to_string(&file)?);
                items.extend(parsed.with_context(|| file.display().to_string())?.items);
            }
        }
        let name = source
            .parent()
            .and_then(|folder| folder.file_name())
            .context("a crate has a folder")?;
        let text: String = lines(&items).iter().map(|line| format!("{line}\n")).collect();
        Ok((PathBuf::from(FOLDER).join(name).with_extension("txt"), text))
    });
    listings.collect()
}

fn lines(items: &[Item]) -> BTreeSet<String> {
    let public_types: BTreeSet<_> = items
        .iter()
        .filter_map(|item| match item {
            Item::Struct(it) if is_public(&it.vis) => Some(it.ident.to_string()),
            Item::Enum(it) if is_public(&it.vis) => Some(it.ident.to_string()),
            _ => None,
        })
        .collect();
    let mut lines = BTreeSet::new();
    let mut add = |tokens: &dyn ToTokens| lines.insert(tidy(tokens));
    for item in items {
        match item {
            Item::Fn(it) if is_public(&it.vis) => _ = add(&it.sig),
            Item::Mod(it) if is_public(&it.vis) => {
                _ = add(&format_args!("mod {}", it.ident).to_string())
            }
            Item::Use(syn::ItemUse { vis, tree, .. }) if is_public(vis) => {
                _ = add(&quote!(use #tree))
            }
            Item::Const(syn::ItemConst { vis, ident, ty, .. })
            | Item::Static(syn::ItemStatic { vis, ident, ty, .. })
            | Item::Type(syn::ItemType { vis, ident, ty, .. })
                if is_public(vis) =>
            {
                add(&quote!(#ident: #ty));
            }
            Item::Struct(syn::ItemStruct { vis, attrs, ident, generics, fields, .. })
                if is_public(vis) =>
            {
                let attrs = promises(attrs);
                add(&quote!(#ident #generics: struct #(#attrs)*));
                for field in fields.iter().filter(|field| is_public(&field.vis)) {
                    let (name, ty) = (&field.ident, &field.ty);
                    add(&quote!(#ident.#name: #ty));
                }
            }
            Item::Enum(syn::ItemEnum { vis, attrs, ident, generics, variants, .. })
                if is_public(vis) =>
            {
                let attrs = promises(attrs);
                add(&quote!(#ident #generics: enum #(#attrs)*));
                for variant in variants {
                    let (name, fields) = (&variant.ident, bare(&variant.fields));
                    add(&quote!(#ident::#name #fields));
                }
            }
            Item::Trait(syn::ItemTrait { vis, ident, supertraits, items, .. })
                if is_public(vis) =>
            {
                add(&quote!(#ident: trait #supertraits));
                for item in items {
                    match item {
                        TraitItem::Fn(syn::TraitItemFn { sig, default: None, .. }) => {
                            add(&quote!(#ident: required #sig))
                        }
                        TraitItem::Fn(syn::TraitItemFn { sig, .. }) => add(&quote!(#ident: #sig)),
                        TraitItem::Type(syn::TraitItemType { ident: name, bounds, .. }) => {
                            add(&quote!(#ident: type #name: #bounds))
                        }
                        TraitItem::Const(syn::TraitItemConst { ident: name, ty, .. }) => {
                            add(&quote!(#ident: const #name: #ty))
                        }
                        _ => false,
                    };
                }
            }
            Item::Impl(syn::ItemImpl { trait_: Some((_, name, _)), self_ty, .. }) => {
                let public =
                    tidy(self_ty).split('<').next().is_some_and(|ty| public_types.contains(ty));
                if public {
                    add(&quote!(#self_ty: impl #name));
                }
            }
            Item::Impl(syn::ItemImpl { self_ty, items, .. }) => {
                for item in items {
                    match item {
                        ImplItem::Fn(syn::ImplItemFn { vis, sig, .. }) if is_public(vis) => {
                            add(&quote!(#self_ty: #sig))
                        }
                        ImplItem::Const(syn::ImplItemConst { vis, ident, ty, .. })
                            if is_public(vis) =>
                        {
                            add(&quote!(#self_ty: const #ident: #ty))
                        }
                        _ => false,
                    };
                }
            }
            _ => {}
        }
    }
    lines
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// The attributes that users of a type can depend on.
fn promises(attrs: &[Attribute]) -> Vec<&Attribute> {
    let kept = |attr: &&Attribute| {
        ["derive", "non_exhaustive"].iter().any(|name| attr.path().is_ident(name))
    };
    attrs.iter().filter(kept).collect()
}

fn bare(fields: &Fields) -> Fields {
    let mut fields = fields.clone();
    fields.iter_mut().for_each(|field| field.attrs.clear());
    fields
}

/// Tokens, spaced about as they are written.
fn tidy(tokens: &dyn ToTokens) -> String {
    let text = tokens.to_token_stream().to_string().replace('"', "");
    let closer = [(" :: ", "::"), (" :", ":"), (" ,", ","), (" < ", "<"), (" >", ">"), ("& ", "&")];
    let closer = closer.into_iter().chain([(" (", "("), (" . ", "."), ("# [", "#["), (",)", ")")]);
    closer.fold(text, |text, (from, to)| text.replace(from, to))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_public_is_listed() {
        let source = "pub struct A { pub x: u32, y: u32 } struct B;
            impl A { pub fn get(&self) -> Option<u32> { None } pub(crate) fn hidden() {} }
            impl Default for B { fn default() -> Self { B } }";
        let lines = lines(&syn::parse_file(source).unwrap().items);
        assert_eq!(
            Vec::from_iter(lines),
            ["A.x: u32", "A: fn get(&self) -> Option<u32>", "A: struct"]
        );
    }
}
