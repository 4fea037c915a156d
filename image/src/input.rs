//! Reading a tool's input, which may be too large or never end.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Error, Result, bail};

/// The most bytes of an object, an archive, an image or a profile.
pub const MAX_FILE_BYTES: u64 = 1 << 30;

/// The contents of a file of at most `limit` bytes, a whole number of MiB. The error names the file.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    read_stream(file, size, path, limit)
}

/// As [`read_file`], for standard input.
pub fn read_standard_input(limit: u64) -> Result<Vec<u8>> {
    read_stream(io::stdin(), 0, Path::new("<stdin>"), limit)
}

fn read_stream(stream: impl Read, known_size: u64, name: &Path, limit: u64) -> Result<Vec<u8>> {
    if known_size <= limit {
        let mut bytes = Vec::with_capacity(known_size as usize);
        stream.take(limit + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(name, cause))?;
        if bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    bail!("`{}` is larger than {} MiB", name.display(), limit >> 20)
}

fn unreadable(path: &Path, cause: io::Error) -> Error {
    Error::new(format!("cannot read `{}`: {cause}", path.display()))
}
