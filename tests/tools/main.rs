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
mod limits;
mod loops;
mod mishaps;
mod outputs;
mod pl0;
mod profiles;
mod replacements;
mod riscv;
mod simulator;

use std::collections::BTreeMap;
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

    /// A program that will run in this folder, with the tools on its path.
    fn command(&self, program: &str) -> Command {
        let tools = Path::new(env!("CARGO_BIN_EXE_kiln-cc")).parent().unwrap().to_owned();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path =
            std::env::join_paths([tools].into_iter().chain(std::env::split_paths(&inherited)))
                .unwrap();
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("PATH", path)
            .env("KILN_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("library"));
        command
    }

    /// Runs a command line whose words hold no blanks.
    fn attempt(&self, line: &str) -> Output {
        let words: Vec<&str> = line.split_whitespace().collect();
        self.command(words[0]).args(&words[1..]).output().unwrap()
    }

    /// The exit status of a shell script, and all that it prints.
    fn shell(&self, script: &str) -> (Option<i32>, String) {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        (
            output.status.code(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        )
    }

    /// The name and the contents of each file.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.is_file())
            .map(|path| (path.clone(), fs::read(path).unwrap()))
            .collect()
    }

    /// Holds `hello.c` and a file of each kind that the tools make of it.
    fn with_products() -> Self {
        let folder = Self::with_programs();
        folder.write("code.s", ".include \"code.inc\"\n");
        folder.write("code.inc", "nop\n");
        folder.write("order", "main\n");
        folder.write("board.toml", folder.run("kiln-cc --print-board psm3d"));
        folder.run("kiln-cc -c hello.c");
        folder.run("kiln-cc hello.o -o hello.elf");
        folder.run("kiln-ar rcs libhello.a hello.o");
        folder.run("kiln-sim hello.elf --profile profile");
        folder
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
