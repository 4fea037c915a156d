//! The tools, as users call them.

mod assembler;
mod boards;
mod commands;
mod compiler;
mod docs;
mod examples;
mod heap;
mod installation;
mod interrupts;
mod library;
mod loops;
mod pl0;
mod replacements;
mod simulator;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A scratch folder to run the tools in.
struct Folder(TempDir);

impl Folder {
    /// Holds copies of the files in these folders of the repository.
    fn with(sources: &[&str]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for entry in sources.iter().flat_map(|source| fs::read_dir(source).unwrap()) {
            let path = entry.unwrap().path();
            if path.is_file() {
                fs::copy(&path, folder.path(path.file_name().unwrap())).unwrap();
            }
        }
        folder
    }

    fn with_programs() -> Self {
        Self::with(&["tests/tools/programs"])
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a command line whose words hold no blanks, with the tools on its path.
    fn attempt(&self, line: &str) -> Output {
        let tools = Path::new(env!("CARGO_BIN_EXE_kiln-cc")).parent().unwrap().to_owned();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::env::join_paths([tools].into_iter().chain(std::env::split_paths(&inherited)))
                .unwrap();
        let words: Vec<&str> = line.split_whitespace().collect();
        let mut command = Command::new(words[0]);
        command
            .env("PATH", path)
            .env("KILN_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("library"));
        command.args(&words[1..]).current_dir(self.0.path()).output().unwrap()
    }

    /// The standard output of a command that must end with `status`.
    #[track_caller]
    fn exits(&self, status: i32, line: &str) -> String {
        let output = self.attempt(line);
        let [printed, errors] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(output.status.code(), Some(status), "{line}\n{printed}{errors}");
        printed
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.exits(0, line)
    }

    #[track_caller]
    fn fails(&self, line: &str, expected: &str) {
        let output = self.attempt(line);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && errors.contains(expected), "{line}\n{errors}");
    }
}
