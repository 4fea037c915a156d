//! Finding and reading the input files.

use crate::arguments::{Arguments, Linking};
use kiln_driver::{Input, Language, Log, Source};
use kiln_image::Board;
use std::error::Error;
use std::path::{Path, PathBuf};

/// The files on the command line, then the archives of `-l`.
pub fn paths(arguments: &Arguments) -> Result<Vec<PathBuf>, Box<dyn Error>> {
    let Linking { libraries, library_dirs, .. } = &arguments.linking;
    let paths =
        [arguments.inputs.clone(), kiln_ld::find_archives(libraries, library_dirs)?].concat();
    if paths.is_empty() { Err("no input files".into()) } else { Ok(paths) }
}

pub fn read(path: &Path, forced: Option<&str>) -> Result<Input, Box<dyn Error>> {
    let is_binary = path.extension().is_some_and(|ending| ending == "o" || ending == "a");
    let language = match forced.filter(|_| !is_binary) {
        Some("pl0") => Language::Pl0,
        Some("assembler") => Language::Assembly,
        Some("assembler-with-cpp") => Language::AssemblyWithPreprocessor,
        Some(_) => Language::C,
        None if path == "-" => Language::C,
        None if let Some(language) = Language::of(path) => language,
        None => return Ok(Input::Binary(kiln_ld::Input::read(path)?)),
    };
    let (name, text) = match path == "-" {
        true => ("<stdin>".into(), kiln_image::read_standard_input(language.max_bytes())?),
        false => (path.display().to_string(), kiln_image::read_file(path, language.max_bytes())?),
    };
    Ok(Input::Source(Source { name, text, language }))
}

/// Every file that was read, which no output may replace.
pub fn all<'a>(arguments: &'a Arguments, named: &'a [PathBuf], log: &'a Log) -> Vec<&'a Path> {
    let named = named.iter().map(|path| if path == "-" { Path::new("/dev/stdin") } else { path });
    let features = arguments.code.features.iter();
    let profiles = features.filter_map(|feature| feature.strip_prefix("profile-use="));
    named
        .chain(arguments.board.as_deref().and_then(Board::file))
        .chain(profiles.map(Path::new))
        .chain(log.dependencies.iter().map(|dependency| dependency.path.as_path()))
        .collect()
}
