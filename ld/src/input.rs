//! What the linker takes: objects, archives, and a library that makes its members on demand.

use std::path::{Path, PathBuf};

use kiln_diag::Diagnostic;
use kiln_image::{Error, Object, Result, archive};
use kiln_isa::Arch;
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub enum Input {
    Object(Object),
    /// A member comes in only if it defines a symbol that is needed, wherever the archive is listed.
    Archive {
        name: String,
        members: Vec<Object>,
    },
}

/// The C library and start-up code. Its definitions give way to those of the inputs.
pub trait Library {
    /// The member that defines `symbol`, as assembly spells it. Members differ in [`Object::name`].
    fn member_defining(&mut self, symbol: &str) -> std::result::Result<Option<Object>, Diagnostic>;
}

/// A library whose members are all at hand.
impl Library for Vec<Object> {
    fn member_defining(&mut self, symbol: &str) -> std::result::Result<Option<Object>, Diagnostic> {
        Ok(self.iter().find(|member| member.exports().any(|export| export.name == symbol)).cloned())
    }
}

/// The archives that `-l` options name, sought in the folders of `-L`.
pub fn find_archives(names: &[String], folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let find = |name: &String| {
        let file = name.strip_prefix(':').map_or_else(|| format!("lib{name}.a"), str::to_owned);
        match folders.iter().map(|folder| folder.join(&file)).find(|path| path.is_file()) {
            Some(path) => Some(Ok(path)),
            // These are all part of the built-in library.
            None if ["c", "m", "gcc"].contains(&name.as_str()) => None,
            None => Some(Err(Error::new(format!(
                "cannot find `{file}` for -l{name} in the folders of -L"
            )))),
        }
    };
    names.iter().filter_map(find).collect()
}

impl Input {
    /// Reads files on all cores. The error is that of the first bad one.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let inputs: Vec<_> =
            paths.par_iter().with_min_len(16).map(|path| Self::read(path)).collect();
        inputs.into_iter().collect()
    }

    /// Reads an object or an archive, whichever the file holds.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = kiln_image::read_file(path, kiln_image::MAX_FILE_BYTES)?;
        Self::parse(&bytes, path).map_err(|error| error.at(path.display()))
    }

    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        if !archive::is_archive(bytes) {
            return Object::from_elf(bytes).map(Self::Object);
        }
        let read = |member: archive::Member| {
            Object::from_elf(&member.data).map_err(|error| error.at(member.name))
        };
        let members = archive::read(bytes)?.into_iter().map(read).collect::<Result<_>>()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self::Archive { name, members })
    }

    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Object(object) => std::slice::from_ref(object),
            Self::Archive { members, .. } => members,
        }
    }

    /// The target of the first object in `inputs`.
    pub fn arch_of(inputs: &[Self]) -> Option<Arch> {
        inputs.iter().flat_map(Self::objects).map(|object| object.arch).next()
    }
}
