//! Archives in the common `ar` format, with GNU's long names and symbol index.

use std::fmt::Write;

use object::read::archive::ArchiveFile;
use object::{Object, ObjectSymbol};

use crate::MAX_FILE_BYTES;
use crate::error::{Result, bail};

/// The width of the name in a member's header.
const NAME_BYTES: usize = 16;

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
    let (mut long_names, mut body) = (String::new(), Vec::new());
    let (mut symbols, mut places) = (Vec::new(), Vec::new());
    for Member { name, data } in members {
        if name.is_empty() || name.contains(['\0', '\n']) || name.starts_with("__.SYMDEF") {
            bail!("an archive cannot hold a member called {name:?}");
        }
        for symbol in exports(data).map_err(|error| error.at(name))? {
            symbols.extend(symbol.iter().chain(b"\0"));
            places.push(body.len());
        }
        if name.len() < NAME_BYTES && !name.contains('/') && !name.starts_with('#') {
            append(&mut body, &format!("{name}/"), data);
        } else {
            append(&mut body, &format!("/{}", long_names.len()), data);
            writeln!(long_names, "{name}/").expect("a string takes any size");
        }
    }
    let head = |first_member: usize| {
        let numbers = [places.len()].into_iter().chain(places.iter().map(|at| first_member + at));
        let numbers = numbers.flat_map(|number| (number as u32).to_be_bytes());
        let mut head = object::archive::MAGIC.to_vec();
        append(&mut head, "/", &numbers.chain(symbols.iter().copied()).collect::<Vec<u8>>());
        if !long_names.is_empty() {
            append(&mut head, "//", long_names.as_bytes());
        }
        head
    };
    let archive = [head(head(0).len()), body].concat();
    if archive.len() as u64 > MAX_FILE_BYTES {
        bail!("the archive would be larger than {} MiB", MAX_FILE_BYTES >> 20);
    }
    Ok(archive)
}

fn append(archive: &mut Vec<u8>, name: &str, data: &[u8]) {
    // The field counts bytes, where `format!` would count characters.
    archive.extend(name.bytes().chain(std::iter::repeat(b' ')).take(NAME_BYTES));
    archive.extend(format!("{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, data.len()).bytes());
    archive.extend(data);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

/// The names that a member defines for others; none unless it is an object.
fn exports(bytes: &[u8]) -> Result<Vec<&[u8]>> {
    let Ok(file) = object::File::parse(bytes) else { return Ok(Vec::new()) };
    let defined = file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
    defined.map(|symbol| Ok(symbol.name_bytes()?)).collect()
}
