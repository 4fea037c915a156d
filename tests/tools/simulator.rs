//! kiln-sim's command line.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use crate::Folder;

const SHOUT: &str = "#include <ctype.h>
#include <stdio.h>
int count;
__attribute__((noinline)) void shout(int c) {
    count++;
    putchar(toupper(c));
}
int main(void) {
    for (int c; (c = getchar()) != '.';)
        shout(c);
    return count;
}";

fn with_shout(options: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write("shout.c", SHOUT);
    folder.write("input", "quiet.");
    folder.run(&format!("kiln-cc {options} shout.c -o shout.elf"));
    folder
}

fn start(folder: &Folder, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kiln-sim"));
    command.arg("shout.elf").args(arguments).current_dir(folder.path(""));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn statistics_profiles_and_traces_agree() {
    for target in ["mc6800", "psm3d"] {
        let folder = with_shout(&format!("--target {target}"));
        let run = |options| folder.exits(5, &format!("kiln-sim shout.elf --input input {options}"));
        assert_eq!(run("--stats stats.json --profile profile --folded folded"), "QUIET");
        run("--trace trace");
        let json = |name| serde_json::from_slice::<serde_json::Value>(&folder.read(name)).unwrap();
        let text = |name| String::from_utf8(folder.read(name)).unwrap();
        assert_eq!(json("stats.json")["cycles"], json("profile")["total"]["cycles"]);
        assert_eq!(json("stats.json")["instructions"], text("trace").lines().count());
        assert!(text("folded").contains("shout "));
    }
}

#[test]
fn bad_runs_have_statuses_of_their_own() {
    let folder = with_shout("--target mc6800");
    folder.exits(124, "kiln-sim shout.elf --max-cycles 10");
    folder.exits(125, "kiln-sim shout.elf --interrupt nmi@10");
    folder.fails("kiln-sim shout.elf --revision 17", "only to PSM3D");
    folder.fails("kiln-sim shout.elf --stats shout.elf", "would overwrite");
    folder.fails("kiln-sim shout.elf --input missing", "missing");
    folder.fails("kiln-sim shout.c", "shout.c");
}

#[test]
fn the_debugger_knows_the_programs_lines_and_globals() {
    for target in ["mc6800", "psm3d"] {
        let folder = with_shout(&format!("--target {target} -O0"));
        let mut child = start(&folder, &["--debug", "--input", "input"]);
        child
            .stdin
            .take()
            .unwrap()
            .write_all(b"break shout.c:6\r\nc\nc\nprint count\nbt\n")
            .unwrap();
        let answers = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        for expected in
            ["6 |     putchar(toupper(c));", "count = 2 ", "(shout.c:6)\n#1 ", "(shout.c:10)\n"]
        {
            assert!(answers.contains(expected), "{answers}");
        }
    }
}

#[test]
fn a_stack_that_runs_into_the_data_is_caught_in_a_rom_file() {
    let folder = Folder::with(&[]);
    let source = "volatile char table[SIZE];
        volatile int left = 300;
        int down(void) { volatile char frame[8]; frame[0] = 1; return left-- ? down() ^ frame[0] : 0; }
        int main(void) { table[0] = 0; return down(); }";
    folder.write("deep.c", source);
    for (board, size) in [("rom6800", 31_000), ("spartan3e", 22_000)] {
        for (size, status) in [(size / 2, 0), (size, 125)] {
            folder.run(&format!("kiln-cc --board {board} -O0 -DSIZE={size} deep.c -o deep.hex"));
            let output = folder.attempt(&format!("kiln-sim --board {board} deep.hex"));
            let overflowed = String::from_utf8_lossy(&output.stderr).contains("stack overflow");
            assert_eq!((output.status.code(), overflowed), (Some(status), status != 0), "{board}");
        }
    }
}

#[test]
fn a_closed_output_ends_the_run() {
    let folder = with_shout("--target psm3d");
    let mut child = start(&folder, &[]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"lost").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(125));
}

#[cfg(unix)]
#[test]
fn the_console_may_be_a_pseudo_terminal() {
    let folder = with_shout("--board rom6800");
    let mut child = start(&folder, &["--pty"]);
    let mut notice = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut notice).unwrap();
    let path = notice.split_whitespace().last().unwrap();
    let mut port = std::fs::File::options().read(true).write(true).open(path).unwrap();
    let mut answer = [0; 2];
    port.write_all(b"o").unwrap();
    port.read_exact(&mut answer[..1]).unwrap();
    port.write_all(b"k.").unwrap();
    port.read_exact(&mut answer[1..]).unwrap();
    assert_eq!((&answer, child.wait().unwrap().code()), (b"OK", Some(2)));
}
