//! The `.kiln.notes` section: a version, then unsigned LEB128 numbers and counted strings.

use gimli::leb128;

use super::container::{Reader, damaged};
use crate::error::{Result, bail};

pub(super) const SECTION: &str = ".kiln.notes";

/// Raised whenever an older release would misread a file. Every earlier version stays readable.
const VERSION: u32 = 1;

pub(super) struct NoteWriter(pub Vec<u8>);

impl NoteWriter {
    pub fn new() -> Self {
        let mut notes = Self(Vec::new());
        notes.number(VERSION);
        notes
    }

    pub fn number(&mut self, value: u32) {
        leb128::write::unsigned(&mut self.0, value.into()).expect("a vector takes any size");
    }

    pub fn optional(&mut self, value: Option<u32>) {
        self.list(value.as_slice(), |notes, &value| notes.number(value));
    }

    pub fn string(&mut self, text: &str) {
        self.number(text.len() as u32);
        self.0.extend(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }
}

pub(super) struct NoteReader<'a>(gimli::EndianSlice<'a, gimli::LittleEndian>);

impl<'a> NoteReader<'a> {
    /// The notes of a file; `None` if another toolchain wrote it.
    pub fn of(file: &Reader<'a>) -> Result<Option<Self>> {
        let Some(bytes) = file.metadata(SECTION)? else { return Ok(None) };
        let mut notes = Self(gimli::EndianSlice::new(bytes, gimli::LittleEndian));
        let version = notes.number()?;
        if version > VERSION {
            bail!(
                "the file has format version {version} and this release reads up to {VERSION}: use a newer Kiln"
            );
        }
        Ok(Some(notes))
    }

    pub fn number(&mut self) -> Result<u32> {
        u32::try_from(leb128::read::unsigned(&mut self.0).map_err(damaged)?).map_err(damaged)
    }

    pub fn optional(&mut self) -> Result<Option<u32>> {
        Ok(self.list(Self::number)?.pop())
    }

    pub fn string(&mut self) -> Result<String> {
        let length = self.number()? as usize;
        Ok(gimli::Reader::split(&mut self.0, length)
            .map_err(damaged)?
            .to_string_lossy()
            .into_owned())
    }

    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.number()? as usize;
        // Each item takes a byte at least, so a damaged count reserves nothing absurd.
        let mut items = Vec::with_capacity(count.min(self.0.len()));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }
}
