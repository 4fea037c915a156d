//! Archives in the common `ar` format, with GNU's long names and symbol index.

use std::io::{self, Cursor};

use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, ObjectReader, write_archive_to_stream,
};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::error::{Error, Result, bail};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub data: Vec<u8>,
}

/// Whether `bytes` begin like an archive.
pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

pub fn read(bytes: &[u8]) -> Result<Vec<Member>> {
    if !is_archive(bytes) {
        bail!("not an archive");
    }
    let archive = ArchiveFile::parse(bytes)?;
    if archive.is_thin() {
        bail!("thin archives are not supported");
    }
    let read_member = |member: object::read::Result<object::read::archive::ArchiveMember>| {
        let member = member?;
        Ok(Member {
            name: String::from_utf8_lossy(member.name()).into_owned(),
            data: member.data(bytes)?.to_vec(),
        })
    };
    archive.members().map(read_member).collect()
}

/// The archive of `members`. It holds no times or owners, so equal members give equal bytes.
pub fn write(members: &[Member]) -> Result<Vec<u8>> {
    if let Some(member) = members.iter().find(|member| !can_be_stored(&member.name)) {
        bail!("an archive cannot hold a member called {:?}", member.name);
    }
    let members: Vec<_> = (members.iter())
        .map(|member| NewArchiveMember::new(&member.data, &READER, member.name.clone()))
        .collect();
    let mut bytes = Cursor::new(Vec::new());
    write_archive_to_stream(&mut bytes, &members, ArchiveKind::Gnu, false, None)
        .map_err(|cause| Error::new(format!("cannot index the archive: {cause}")))?;
    Ok(bytes.into_inner())
}

/// Other names would read back as something else, or as the index.
fn can_be_stored(name: &str) -> bool {
    !name.is_empty() && !name.contains(['\0', '\n']) && !name.starts_with("__.SYMDEF")
}

/// The default one panics on a damaged object.
const READER: ObjectReader = ObjectReader { get_symbols: exports, ..DEFAULT_OBJECT_READER };

/// Returns whether `bytes` are an object.
fn exports(bytes: &[u8], add: &mut dyn FnMut(&[u8]) -> io::Result<()>) -> io::Result<bool> {
    let Ok(file) = object::File::parse(bytes) else { return Ok(false) };
    for symbol in file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
        add(symbol.name_bytes().map_err(io::Error::other)?)?;
    }
    Ok(true)
}
