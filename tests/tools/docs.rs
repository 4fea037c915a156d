//! The README and the manual: their commands run, their C compiles, and what they name exists.
//!
//! A page's `sh` blocks run in order as one script, in a folder that holds `examples/`. A block that opens
//! with a comment `# Needs ...` wants more than the tools, so only its scripts and options are checked.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::Folder;

/// Makes the files that pages leave to the reader, and stands in for `cargo`, which has already run.
const PRELUDE: &str = include_str!("docs_prelude.sh");

struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Page {
        Page { text: fs::read_to_string(&path).unwrap(), path }
    }

    fn all() -> Vec<Page> {
        let manual = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
        let manual = manual.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
        manual.chain(["README.md".into()]).map(Page::read).collect()
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let blocks = self.text.split("```").skip(1).step_by(2);
        blocks.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    }

    fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }

    fn code_spans(&self) -> impl Iterator<Item = &str> {
        self.prose().flat_map(|prose| prose.split('`').skip(1).step_by(2))
    }

    fn has_anchor(&self, anchor: &str) -> bool {
        let lines = self.prose().flat_map(str::lines);
        lines.filter(|line| line.starts_with('#')).any(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "") == anchor
        })
    }
}

/// Fails with every complaint that `check` has about any page.
#[track_caller]
fn check_pages(check: impl Fn(&Page) -> Vec<String> + Sync) {
    let complain = |page: &Page| {
        let complaints = check(page).into_iter();
        complaints.map(|text| format!("{}: {text}\n", page.path.display())).collect::<String>()
    };
    let complaints: String = Page::all().par_iter().map(complain).collect();
    assert!(complaints.is_empty(), "\n{complaints}");
}

fn needs_more(block: &str) -> bool {
    block.starts_with("# Needs ")
}

fn complaint(folder: &Folder, line: &str) -> Option<String> {
    let output = folder.attempt(line);
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn each_pages_commands_run() {
    check_pages(|page| {
        let commands: String = page.blocks("sh").filter(|block| !needs_more(block)).collect();
        if commands.is_empty() {
            return Vec::new();
        }
        let folder = Folder::with(&[]);
        let checkout = env!("CARGO_MANIFEST_DIR");
        folder.write("page.sh", format!("checkout='{checkout}'\n{PRELUDE}{commands}"));
        Vec::from_iter(complaint(&folder, "bash page.sh"))
    });
}

/// What is wrong with a command that is not run: a path of the checkout, a check or an option.
fn faults_in(command: &str) -> Vec<String> {
    let words: Vec<&str> = command.split_whitespace().take_while(|word| *word != "#").collect();
    let is_missing = |word: &&&str| {
        let is_plain = !word.contains(|c: char| c.is_ascii_uppercase() || "*$=".contains(c));
        let top = word.split_once('/').map_or("", |(top, _)| top);
        let is_tracked = !["", "target"].contains(&top) && !top.starts_with('.');
        is_plain && is_tracked && Path::new(top).is_dir() && !Path::new(word).exists()
    };
    let mut unknown: Vec<&str> = words.iter().filter(is_missing).copied().collect();
    match words[..] {
        ["checks/run", ref names @ ..] => unknown.extend(names.iter().filter(|name| {
            !name.starts_with('-') && !Path::new(&format!("checks/{name}.py")).exists()
        })),
        [tool, ref arguments @ ..] if tool.starts_with("kiln-") && !tool.contains('.') => {
            let options = arguments.iter().filter(|word| word.starts_with("--"));
            let mut options = options.filter_map(|option| option.split('=').next()).peekable();
            if options.peek().is_some() {
                let help = Folder::with(&[]).run(&format!("{tool} --help"));
                unknown.extend(options.filter(|option| !help.contains(option)));
            }
        }
        _ => {}
    }
    unknown.into_iter().map(|word| format!("`{command}`: there is no {word}")).collect()
}

#[test]
fn other_commands_name_real_paths_and_options() {
    check_pages(|page| {
        let lines = page.blocks("sh").filter(|block| needs_more(block)).flat_map(str::lines);
        lines.chain(page.code_spans()).flat_map(faults_in).collect()
    });
    assert_eq!(faults_in("checks/run mame nothing").len(), 1);
    assert_eq!(faults_in("kiln-flash examples/nothing.c --port P --nothing").len(), 2);
}

#[test]
fn each_pages_c_compiles() {
    check_pages(|page| {
        let compile = |source| {
            let folder = Folder::with(&[]);
            folder.write("block.c", source);
            let for_board =
                |board| complaint(&folder, &format!("kiln-cc --board {board} -c block.c"));
            for_board("rom6800").and_then(|first| Some(first + &for_board("spartan3e")?))
        };
        page.blocks("c").filter_map(compile).collect()
    });
}

#[test]
fn links_lead_somewhere() {
    check_pages(|page| {
        let is_broken = |link: &&str| {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            !path.exists() || !(anchor.is_empty() || Page::read(path).has_anchor(anchor))
        };
        let tails = page.prose().flat_map(|prose| prose.split("](").skip(1));
        let links =
            tails.filter_map(|tail| tail.split(')').next()).filter(|link| !link.contains("://"));
        links.filter(is_broken).map(|link| format!("broken link to {link}")).collect()
    });
}
