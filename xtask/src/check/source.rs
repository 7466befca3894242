//! The workspace's Rust files, and the paths that they name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use crate::workspace::{self, Package, root};

/// One Rust file of a package.
pub(super) struct SourceFile {
    pub(super) package: String,
    /// Where the package is, from the root of the workspace.
    pub(super) package_folder: PathBuf,
    /// Where the file is in its package.
    pub(super) path: PathBuf,
    pub(super) text: String,
}

impl SourceFile {
    /// Every Rust file of `packages`, tests and examples too.
    pub(super) fn read_all(packages: &[Package]) -> Result<Vec<Self>> {
        let mut sources = Vec::new();
        for package in packages {
            let folder = package.folder();
            for file in workspace::files(folder, "rs")? {
                sources.push(Self {
                    package: package.name.clone(),
                    package_folder: folder.strip_prefix(root())?.to_owned(),
                    path: file.strip_prefix(folder)?.to_owned(),
                    text: fs::read_to_string(&file)?,
                });
            }
        }
        Ok(sources)
    }

    /// The path from the root of the workspace, for messages.
    pub(super) fn location(&self) -> String {
        self.package_folder.join(&self.path).display().to_string()
    }

    /// The path from `src`, if the file is there.
    pub(super) fn path_in_src(&self) -> Option<&Path> {
        self.path.strip_prefix("src").ok()
    }

    /// The code, without its comments.
    pub(super) fn tokens(&self) -> Result<TokenStream> {
        self.text
            .parse()
            .map_err(|error| anyhow!("{}: {error}", self.location()))
    }

    #[cfg(test)]
    pub(super) fn sample(package: &str, path: &str, text: &str) -> Self {
        Self {
            package: package.to_owned(),
            package_folder: package.into(),
            path: path.into(),
            text: text.to_owned(),
        }
    }
}

/// A name or a path, such as `a::b`, that the code has.
pub(super) struct Mention {
    pub(super) segments: Vec<String>,
    /// The `mod name { .. }` blocks that it is in, outermost first.
    pub(super) inline_modules: Vec<String>,
}

/// Each name and path in `tokens`. `a::{b, c::d}` gives `a::b` and `a::c::d`.
///
/// This reads tokens and not a syntax tree, so that it also sees inside macros and their calls.
pub(super) fn mentions(tokens: TokenStream) -> Vec<Mention> {
    let mut found = Vec::new();
    add_mentions(tokens, &[], &[], &mut found);
    found
}

/// `prefix` is the path before the braces, if `tokens` are the inside of `prefix::{ .. }`.
fn add_mentions(
    tokens: TokenStream,
    prefix: &[String],
    inline_modules: &[String],
    found: &mut Vec<Mention>,
) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while let [first, after_first @ ..] = rest {
        rest = after_first;
        match (first, after_first) {
            (
                TokenTree::Ident(keyword),
                [TokenTree::Ident(name), TokenTree::Group(body), after @ ..],
            ) if keyword == "mod" => {
                let inner = [inline_modules, &[name.to_string()]].concat();
                add_mentions(body.stream(), &[], &inner, found);
                rest = after;
            }
            (TokenTree::Ident(name), _) => {
                let mut segments = [prefix, &[name.to_string()]].concat();
                while let Some([TokenTree::Ident(name), after @ ..]) = after_separator(rest) {
                    segments.push(name.to_string());
                    rest = after;
                }
                if let Some([TokenTree::Group(list), after @ ..]) = after_separator(rest)
                    && list.delimiter() == Delimiter::Brace
                {
                    add_mentions(list.stream(), &segments, inline_modules, found);
                    rest = after;
                    continue;
                }
                found.push(Mention {
                    segments,
                    inline_modules: inline_modules.to_vec(),
                });
            }
            (TokenTree::Group(group), _) => {
                add_mentions(group.stream(), prefix, inline_modules, found);
            }
            (TokenTree::Punct(_) | TokenTree::Literal(_), _) => {}
        }
    }
}

/// What follows `::`, if `tokens` start with that.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let [
        TokenTree::Punct(first),
        TokenTree::Punct(second),
        after @ ..,
    ] = tokens
    else {
        return None;
    };
    let is_separator =
        first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':';
    is_separator.then_some(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_expanded_and_comments_passed_over() {
        let code = "a::{b, c::{d, e}}; /* x::y */ m!(f::g::<h>(\"x::y\"))";
        let paths: Vec<_> = mentions(code.parse().unwrap())
            .iter()
            .map(|mention| mention.segments.join("::"))
            .collect();
        assert_eq!(paths, ["a::b", "a::c::d", "a::c::e", "m", "f::g", "h"]);
    }
}
