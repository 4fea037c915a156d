//! What goes wrong round a tool loses nothing and leaves no partial output.

#![cfg(target_os = "linux")]

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use crate::Folder;

/// Each command ends where the name of an output comes.
const WRITERS: &[&str] = &[
    "kiln-cc -c hello.c -o ",
    "kiln-cc -M hello.c -MF ",
    "kiln-cc hello.c -o ",
    "kiln-as --target psm3d code.s -o ",
    "kiln-as --target psm3d code.s --listing ",
    "kiln-ld hello.o -o ",
    "kiln-ld hello.o -Map ",
    "kiln-ld hello.o --print-symbol-order ",
    "kiln-sim hello.elf --stats ",
    "kiln-sim hello.elf --profile ",
    "kiln-sim hello.elf --folded ",
    "kiln-map hello.elf --html ",
];

const PRINTERS: &[&str] = &[
    "kiln-cc -E hello.c",
    "kiln-cc hello.c -o -",
    "kiln-cc --list-boards",
    "kiln-cc --generate man",
    "kiln-cc --help",
    "kiln-as --target psm3d code.s --listing -",
    "kiln-ld hello.o --print-memory-usage",
    "kiln-ar p libhello.a",
    "kiln-objdump hello.elf",
    "kiln-map hello.elf",
    "kiln-flash --version",
];

#[test]
fn a_full_disk_is_an_error_that_leaves_no_partial_file() {
    let folder = Folder::with_products();
    let before = folder.files();
    let on_device = WRITERS.iter().map(|command| format!("{command}/dev/full"));
    let over_quota = WRITERS.iter().map(|command| format!("ulimit -f 0; {command}out"));
    let replacing = ["kiln-ar r libhello.a code.s", "kiln-ar x libhello.a", "kiln-cc -c hello.c"];
    let replacing = replacing.map(|command| format!("ulimit -f 1; {command}"));
    for script in on_device.chain(over_quota).chain(replacing) {
        let (status, printed) = folder.shell(&script);
        assert!(status == Some(1) && printed.contains("cannot write `"), "{script}\n{printed}");
        assert!(folder.files() == before, "{script} changed a file");
    }
    for command in PRINTERS.iter().chain(&["kiln-sim hello.elf --trace /dev/stdout"]) {
        let (status, printed) = folder.shell(&format!("{command} > /dev/full"));
        assert!(status == Some(1) && printed.contains("error"), "{command}\n{printed}");
    }
    let (status, printed) = folder.shell("kiln-sim hello.elf > /dev/full");
    assert!(status != Some(0) && printed.contains("console"), "{printed}");
}

#[test]
fn a_link_that_cannot_write_one_output_keeps_all_the_old_ones() {
    let folder = Folder::with_products();
    for old in ["fw.map", "fw.0.bin", "fw.1.bin", "full.0.bin"] {
        folder.write(old, "old");
    }
    let before = folder.files();
    for script in [
        "ulimit -f 0; kiln-cc hello.c -o hello.elf",
        "ulimit -f 0; kiln-ld hello.o -o fw.bin --split-lanes 2",
        "kiln-ld hello.o -o hello.elf -Map missing/fw.map",
        "kiln-ld hello.o -o /dev/full -Map fw.map",
        "ln -s /dev/full full.1.bin; trap 'rm full.1.bin' EXIT; kiln-ld hello.o -o full.bin --split-lanes 2",
    ] {
        let (status, printed) = folder.shell(script);
        assert!(status == Some(1) && printed.contains("cannot write `"), "{script}\n{printed}");
        assert!(folder.files() == before, "{script} changed a file");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with_products();
    let status = |line: &str, closes_errors: bool| {
        let words: Vec<&str> = line.split(' ').collect();
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        let mut command = folder.command(words[0]);
        command.args(&words[1..]).stdout(closed());
        let output = command.stderr(if closes_errors { closed() } else { Stdio::piped() }).output();
        output.map(|output| (output.status.code(), output.stderr.is_empty())).unwrap()
    };
    for line in PRINTERS {
        assert_eq!(status(line, false), (Some(0), true), "{line}");
    }
    folder.write("warns.c", "#warning heard by nobody\n");
    assert_eq!(status("kiln-cc -c warns.c", true).0, Some(0));
    assert!(folder.path("warns.o").exists());
    assert_eq!(status("kiln-cc -c missing.c", true).0, Some(1));
    // A program that prints for ever has to be stopped, as after a fault.
    folder.write("yes.c", "int puts(const char *); int main(void) { for (;;) puts(\"y\"); }");
    assert_eq!(status("kiln-cc yes.c -o yes.elf --run", true).0, Some(125));
    assert_eq!(status("kiln-sim yes.elf", true).0, Some(125));
}

fn start_build(folder: &Folder, cache: &str, arguments: &[&str]) -> Child {
    folder.command("kiln-cc").env("KILN_CACHE", cache).args(arguments).spawn().unwrap()
}

fn build(folder: &Folder, cache: &str) -> Vec<u8> {
    let mut command = folder.command("kiln-cc");
    let output = command.env("KILN_CACHE", cache).args(["hello.c", "-o", "-"]).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    output.stdout
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn cached(folder: &Folder) -> Vec<PathBuf> {
    entries(folder.path("cache")).flat_map(entries).collect()
}

fn kill_when(mut build: Child, is_due: impl Fn(u32) -> bool) {
    while !is_due(build.id()) && build.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    build.kill().and_then(|()| build.wait()).unwrap();
}

#[test]
fn a_killed_build_leaves_a_whole_output_or_none() {
    let folder = Folder::with_products();
    let before = folder.files();

    // Opening a pipe waits until the compiler has opened it too, so this one dies while it compiles.
    folder.run("mkfifo slow.h");
    let compiling =
        start_build(&folder, "cache", &["-include", "slow.h", "hello.c", "-o", "hello.elf"]);
    let pipe = fs::File::create(folder.path("slow.h")).unwrap();
    kill_when(compiling, |_| true);
    drop(pipe);
    assert!(folder.files() == before);

    let first = start_build(&folder, "cache", &["hello.c", "-o", "hello.elf"]);
    kill_when(first, |_| cached(&folder).len() > 10);
    assert!(folder.files() == before);
    assert!(build(&folder, "cache") == folder.read("hello.elf"));

    fs::create_dir(folder.path("out")).unwrap();
    let out = folder.path("out").canonicalize().unwrap();
    let writing =
        start_build(&folder, "cache", &["hello.c", "-Wl,--pad-to,64M", "-o", "out/a.bin"]);
    kill_when(writing, |id| {
        let mut open = entries(format!("/proc/{id}/fd").into()).flat_map(fs::read_link);
        open.any(|file| file.starts_with(&out))
    });
    for left in entries(out) {
        assert!(left.ends_with("a.bin") && left.metadata().unwrap().len() == 64 << 20, "{left:?}");
    }
}

#[test]
fn the_cache_may_be_raced_for_damaged_or_unwritable() {
    let folder = Folder::with_programs();
    let raced: Vec<Vec<u8>> = std::thread::scope(|scope| {
        let builds: Vec<_> = (0..20).map(|_| scope.spawn(|| build(&folder, "cache"))).collect();
        builds.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(raced.iter().all(|image| *image == raced[0]));

    let (all, index) = (cached(&folder), |path: &PathBuf| path.ends_with("index"));
    assert!(
        all.iter().any(index) && !all.iter().any(|path| path.to_str().unwrap().contains("/.kiln"))
    );
    let other = fs::read(all.iter().find(|path| index(path)).unwrap()).unwrap();
    for (turn, entry) in all.iter().enumerate() {
        let mut bytes = fs::read(entry).unwrap();
        match turn % 3 {
            0 => bytes.truncate(turn % 16),
            1 if !index(entry) => bytes = other.clone(),
            _ => *bytes.last_mut().unwrap() ^= 1,
        }
        fs::write(entry, bytes).unwrap();
    }
    assert!(build(&folder, "cache") == raced[0]);

    // Not even root can write under `/dev/null`.
    for setting in
        ["unset KILN_CACHE XDG_CACHE_HOME; HOME=/dev/null", "ulimit -f 0; KILN_CACHE=full"]
    {
        let outcome = folder.shell(&format!("{setting} kiln-cc hello.c --run"));
        assert_eq!(outcome, (Some(0), "Hello, world\n".into()), "{setting}");
    }
    assert_eq!(entries(folder.path("full")).flat_map(entries).count(), 0);
}

#[test]
fn paths_may_hold_spaces_and_any_script() {
    let script = r#"
        d='мой проект/試験 ü'; n="$d/שלום $(printf '\351') a"
        mkdir -p "$d/inc lude"; export KILN_CACHE="$PWD/$d/ca che"
        echo '#define TEXT "ok"' > "$d/inc lude/見 出.h"
        printf '#include "見 出.h"\n#include "βήτα 2.h"\nint main(void) { puts(TEXT); }' > "$d/главный 1.c"
        echo '#include <stdio.h>' > "$d/βήτα 2.h"
        echo '.include "部 品.inc"' > "$d/機 械.s"; echo nop > "$d/部 品.inc"
        kiln-cc --print-board psm3d > "$n.toml"
        kiln-cc --board "$n.toml" -I "$d/inc lude" -c "$d/главный 1.c" -o "$d/ل 1.o" -MMD -MF "$n.d"
        kiln-as --target psm3d "$d/機 械.s" -o "$n.o" --listing "$n.lst"
        kiln-ar rcs "$n.a" "$d/ل 1.o"
        kiln-ld "$n.a" "$n.o" -o "$n.hex" -Map "$n.map"
        kiln-objdump --board "$n.toml" "$n.hex" > /dev/null
        kiln-cc "$n.a" -o "$n.elf" "-Wl,-Map,$d/地 図"
        kiln-sim "$n.elf" --profile "$d/測 定" --top 0
        kiln-cc "$n.a" "-fprofile-use=$d/測 定" --run
        kiln-map "$n.elf" --profile "$d/測 定" --html "$n.html"
        grep -c 'puts(TEXT)' "$n.html"
        kiln-objdump -S "$n.elf" | grep -m1 -o 'главный 1.c:3: int main'
        kiln-ar t "$n.a"
        make -qf "$n.d" && echo fresh
    "#;
    let printed = "ok\nok\n1\nглавный 1.c:3: int main\nل 1.o\nfresh\n";
    assert_eq!(Folder::with(&[]).shell(script), (Some(0), printed.into()));
}
