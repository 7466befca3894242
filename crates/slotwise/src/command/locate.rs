//! Which file a path names, however it is spelt, and whether or not the file exists yet.
//!
//! `fs::canonicalize` answers only for files that exist, and looks at every folder of every path
//! again. A batch asks about thousands of files that are yet to be written, in a few folders.
//!
//! Hard links count as different files. An output is renamed into place, which changes what one
//! name holds and leaves the other as it was.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// How many symbolic links are followed in one path, as on Linux.
const MAX_LINKS: usize = 40;
/// Files come folder by folder, so a small cache does, and memory does not grow with the batch.
const MAX_REMEMBERED_FOLDERS: usize = 64;

/// Where a path leads.
pub(crate) struct ResolvedPath {
    /// The absolute path of the file, with no symbolic link, `.` or `..` in it.
    pub(crate) path: PathBuf,
    /// The file descriptor of this process that it leads through, as `/dev/stdout` does through 1.
    pub(crate) descriptor: Option<u32>,
}

/// Where a file or a folder on the way is.
#[derive(Clone)]
struct Place {
    path: PathBuf,
    /// Whether it is known that nothing is there, so that no link can be inside it either.
    is_missing: bool,
}

/// Resolves paths, and remembers the latest folders.
#[derive(Default)]
pub(crate) struct Locator {
    /// Where each folder leads, by its spelling.
    folders: HashMap<OsString, Place>,
    /// How many more links the current path may lead through, so that a cycle ends.
    links_left: usize,
    /// The descriptor that the current path has led through.
    descriptor: Option<u32>,
}

impl Locator {
    pub(crate) fn locate(&mut self, path: &Path) -> ResolvedPath {
        self.links_left = MAX_LINKS;
        let path = self.follow(path, true).path;
        ResolvedPath {
            path,
            descriptor: self.descriptor.take(),
        }
    }

    /// `is_final` says that `path` is what was asked about, and not a folder on the way.
    fn follow(&mut self, path: &Path, is_final: bool) -> Place {
        let not_missing = |path| Place {
            path,
            is_missing: false,
        };
        let mut components = path.components();
        let last = components.next_back();
        let name = match last {
            Some(Component::Normal(name)) => name,
            Some(Component::ParentDir) => {
                let mut folder = self.folder(components.as_path()).path;
                folder.pop();
                return not_missing(folder);
            }
            // What is left is the root or the current folder.
            _ => {
                return not_missing(
                    fs::canonicalize(path.join(".")).unwrap_or_else(|_| path.to_owned()),
                );
            }
        };
        let folder = self.folder(components.as_path());
        let entry = folder.path.join(name);
        if is_final && lists_descriptors(&folder.path) {
            self.descriptor = name.to_str().and_then(|digits| digits.parse().ok());
        }
        let link = if folder.is_missing {
            Err(ErrorKind::NotFound)
        } else {
            fs::read_link(&entry).map_err(|error| error.kind())
        };
        match link {
            Ok(target) if self.links_left > 0 => {
                self.links_left -= 1;
                self.follow(&folder.path.join(target), is_final)
            }
            _ => Place {
                path: entry,
                is_missing: link == Err(ErrorKind::NotFound),
            },
        }
    }

    fn folder(&mut self, path: &Path) -> Place {
        if let Some(known) = self.folders.get(path.as_os_str()) {
            return known.clone();
        }
        let located = self.follow(path, false);
        if self.folders.len() == MAX_REMEMBERED_FOLDERS {
            self.folders.clear();
        }
        self.folders.insert(path.into(), located.clone());
        located
    }
}

/// Whether a resolved folder has an entry for each of this process's open files.
fn lists_descriptors(folder: &Path) -> bool {
    let in_own_process = || folder.starts_with(format!("/proc/{}", std::process::id()));
    folder.ends_with("fd") && (folder == Path::new("/dev/fd") || in_own_process())
}
