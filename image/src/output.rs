//! Writing a tool's output so that a reader sees the whole file or none of it, and no input is lost.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bail};

/// What is the same for all the spellings of a file, and for all the links to it.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Node(u64, u64),
    Place(PathBuf),
}

/// A device or a pipe has none, since it keeps nothing that writing could destroy.
fn identity(path: &Path) -> Option<Identity> {
    match fs::metadata(path) {
        Ok(file) if !file.is_file() => None,
        #[cfg(unix)]
        Ok(file) => {
            use std::os::unix::fs::MetadataExt;
            Some(Identity::Node(file.dev(), file.ino()))
        }
        #[cfg(not(unix))]
        Ok(_) => fs::canonicalize(path).ok().map(Identity::Place),
        Err(_) => {
            Some(Identity::Place(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?)))
        }
    }
}

/// Fails if `output` is one of `inputs`, under any spelling or through a link.
fn check_not_an_input(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let Some(written) = output.exists().then(|| identity(output)).flatten() else { return Ok(()) };
    let is_output = |input: &&Path| identity(input).is_some_and(|input| input == written);
    if let Some(input) = inputs.iter().map(AsRef::as_ref).find(is_output) {
        bail!("the output `{}` would overwrite the input `{}`", output.display(), input.display());
    }
    Ok(())
}

/// Fails if one of `outputs` would replace an input or another output. A tool asks before it writes any.
pub fn check_outputs(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let mut seen = Vec::new();
    for output in outputs.iter().map(AsRef::as_ref) {
        check_not_an_input(output, inputs)?;
        let Some(written) = identity(output).filter(|_| !is_descriptor(output)) else { continue };
        if seen.contains(&written) {
            bail!("`{}` is named as two different outputs", output.display());
        }
        seen.push(written);
    }
    Ok(())
}

/// Replaces `output` with `bytes` by renaming a temporary file, unless it is one of `inputs`.
/// A device or a pipe, such as `/dev/null`, is written in place.
pub fn write_atomically(output: &Path, bytes: &[u8], inputs: &[impl AsRef<Path>]) -> Result<()> {
    check_not_an_input(output, inputs)?;
    write_together(&[(output, bytes)])
}

/// Replaces no file until all are written, so that a full disk leaves no mixture of old and new.
pub fn write_together(outputs: &[(&Path, impl AsRef<[u8]>)]) -> Result<()> {
    let failed = |output: &Path, cause: io::Error| {
        Error::new(format!("cannot write `{}`: {}", output.display(), cause.kind()))
    };
    let mut drafts = Vec::new();
    for (output, bytes) in outputs {
        if output.exists() && is_stream(output) {
            append(output, bytes.as_ref()).map_err(|cause| failed(output, cause))?;
        } else {
            let draft = Draft::write(output, bytes.as_ref());
            drafts.push((output, draft.map_err(|cause| failed(output, cause))?));
        }
    }
    drafts
        .into_iter()
        .try_for_each(|(output, draft)| draft.publish().map_err(|cause| failed(output, cause)))
}

/// Removes an output that is out of date, unless it is a device or a pipe.
pub fn remove_output(output: &Path) -> Result<()> {
    if !output.exists() || is_stream(output) {
        return Ok(());
    }
    fs::remove_file(output).map_err(|cause| {
        Error::new(format!("cannot remove the old `{}`: {}", output.display(), cause.kind()))
    })
}

fn is_stream(path: &Path) -> bool {
    is_descriptor(path) || !path.is_file()
}

/// `/dev/stdout` and its kin may lead to a regular file, which is then the shell's and not ours to replace.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name))
}

/// A reader that has seen enough and left is no error.
fn append(stream: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::File::options().append(true).open(stream)?.write_all(bytes) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Makes a file under a hidden name beside `path`, which is removed unless it gets `path`'s name.
fn beside<File>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<File>,
) -> io::Result<tempfile::NamedTempFile<File>> {
    tempfile::Builder::new().prefix(".kiln").make_in(folder_of(path), make)
}

/// The new contents of a file, written but not yet in its place. Dropped, it leaves nothing.
struct Draft {
    place: PathBuf,
    contents: Contents,
}

enum Contents {
    /// A file with no name, so that even a tool that is killed leaves nothing.
    #[cfg(target_os = "linux")]
    Unnamed(fs::File),
    Hidden(tempfile::NamedTempFile),
}

impl Draft {
    fn write(output: &Path, bytes: &[u8]) -> io::Result<Draft> {
        // Resolving the path keeps a symbolic link and replaces what it points to.
        let place = if output.exists() { fs::canonicalize(output)? } else { output.to_owned() };
        #[cfg(target_os = "linux")]
        if let Some(mut file) = unnamed::create(folder_of(&place)) {
            file.write_all(bytes)?;
            return Ok(Draft { place, contents: Contents::Unnamed(file) });
        }
        // An ordinary file, so that the output gets the user's default permissions.
        let mut file = beside(&place, |name| fs::File::create_new(name))?;
        file.as_file_mut().write_all(bytes)?;
        Ok(Draft { place, contents: Contents::Hidden(file) })
    }

    fn publish(self) -> io::Result<()> {
        match self.contents {
            #[cfg(target_os = "linux")]
            Contents::Unnamed(file) => {
                // A link cannot replace a file.
                if unnamed::link(&file, &self.place).is_err() {
                    beside(&self.place, |name| unnamed::link(&file, name))?.persist(&self.place)?;
                }
            }
            Contents::Hidden(file) => drop(file.persist(&self.place)?),
        }
        Ok(())
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    /// None if the file system has no such files, or there is no `/proc` to name them through.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, Mode::from(0o666)).ok()?);
        descriptor(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> std::io::Result<()> {
        Ok(linkat(CWD, descriptor(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn descriptor(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}
