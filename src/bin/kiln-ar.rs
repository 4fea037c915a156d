//! The archiver's command line.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use kiln_image::archive::{self, Member};
use kiln_image::write_atomically;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Make, change, list and unpack archives of objects.
#[derive(Parser)]
#[command(name = "kiln-ar", version, after_help = EXAMPLES)]
struct Arguments {
    /// r (replace or add), q (append), d (delete), t (list), x (extract), p (print) or s (index); then
    /// perhaps v (verbose). The letters c, s, u and D are accepted and change nothing
    #[arg(value_name = "OPERATION", allow_hyphen_values = true, value_parser = Key::parse)]
    key: Key,
    archive: PathBuf,
    /// The files to add, or the members to work on [default: all]
    files: Vec<PathBuf>,
}

const EXAMPLES: &str = "Examples:
  kiln-ar rcs libgame.a board.o moves.o
  kiln-ar tv libgame.a
  kiln-ar x libgame.a moves.o";

#[derive(Clone, Copy)]
struct Key {
    operation: char,
    verbose: bool,
}

impl Key {
    fn parse(word: &str) -> std::result::Result<Self, String> {
        let letters = word.strip_prefix('-').unwrap_or(word);
        let operations: Vec<char> =
            letters.chars().filter(|letter| !"csuvD".contains(*letter)).collect();
        let operation = match operations[..] {
            [operation @ ('r' | 'q' | 'd' | 't' | 'x' | 'p')] => operation,
            [] if letters.contains('s') => 's',
            _ => {
                return Err("give one of the operations r, q, d, t, x, p and s, as in `rcs`".into());
            }
        };
        Ok(Self { operation, verbose: letters.contains('v') })
    }
}

fn main() -> ExitCode {
    kiln::run("kiln-ar", || {
        let arguments: Arguments = kiln::parse(std::env::args_os());
        let members = arguments.read_archive()?;
        match arguments.key.operation {
            'r' | 'q' => arguments.write_archive(&arguments.with_files(members)?)?,
            'd' => arguments.write_archive(&arguments.without_named(members)?)?,
            's' => arguments.write_archive(&members)?,
            _ => arguments
                .named(&members)?
                .into_iter()
                .try_for_each(|member| arguments.show(member))?,
        }
        Ok(ExitCode::SUCCESS)
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(kiln_image::read_file(path, kiln_image::MAX_FILE_BYTES)?)
}

/// A member is named after its file, without the folder.
fn member_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Arguments {
    fn read_archive(&self) -> Result<Vec<Member>> {
        if matches!(self.key.operation, 'r' | 'q') && !self.archive.exists() {
            return Ok(Vec::new());
        }
        Ok(archive::read(&read(&self.archive)?)
            .map_err(|error| error.at(self.archive.display()))?)
    }

    fn write_archive(&self, members: &[Member]) -> Result<()> {
        Ok(write_atomically(&self.archive, &archive::write(members)?, &self.files)?)
    }

    /// Each old member is replaced at most once, so that files of one name from two folders both stay.
    fn with_files(&self, mut members: Vec<Member>) -> Result<Vec<Member>> {
        let mut replaceable: Vec<usize> =
            (0..members.len()).filter(|_| self.key.operation == 'r').collect();
        for path in &self.files {
            let member = Member { name: member_name(path), data: read(path)? };
            let old = replaceable.iter().position(|&index| members[index].name == member.name);
            self.announce(if old.is_some() { 'r' } else { 'a' }, &member)?;
            match old {
                Some(position) => members[replaceable.remove(position)] = member,
                None => members.push(member),
            }
        }
        Ok(members)
    }

    fn without_named(&self, mut members: Vec<Member>) -> Result<Vec<Member>> {
        for path in &self.files {
            let deleted = members.remove(self.position(&members, path)?);
            self.announce('d', &deleted)?;
        }
        Ok(members)
    }

    fn position(&self, members: &[Member], path: &Path) -> Result<usize> {
        let name = member_name(path);
        let position = members.iter().position(|member| member.name == name);
        Ok(position.ok_or_else(|| format!("{} has no member `{name}`", self.archive.display()))?)
    }

    fn named<'m>(&self, members: &'m [Member]) -> Result<Vec<&'m Member>> {
        if self.files.is_empty() {
            return Ok(members.iter().collect());
        }
        self.files.iter().map(|path| Ok(&members[self.position(members, path)?])).collect()
    }

    fn show(&self, member: &Member) -> Result<()> {
        match self.key.operation {
            't' if self.key.verbose => {
                kiln::print(format!("{:>8} {}\n", member.data.len(), printable(member)))?
            }
            't' => kiln::print(printable(member) + "\n")?,
            'p' => kiln::print(&member.data)?,
            _ if member_name(Path::new(&member.name)) != member.name => {
                Err(format!("member `{}` would be written outside this folder", member.name))?
            }
            _ => {
                write_atomically(Path::new(&member.name), &member.data, &[&self.archive])?;
                self.announce('x', member)?;
            }
        }
        Ok(())
    }

    fn announce(&self, action: char, member: &Member) -> Result<()> {
        if self.key.verbose {
            kiln::print(format!("{action} - {}\n", printable(member)))?;
        }
        Ok(())
    }
}

fn printable(member: &Member) -> String {
    member.name.replace(char::is_control, "\u{FFFD}")
}
