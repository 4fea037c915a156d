//! Where each search starts: the repository's own files, and what the tools make of them.

use std::fs;
use std::path::Path;

use kiln_driver::{Level, Stage};
use kiln_flash::boot::{DONE, RESEND};
use kiln_flash::frame::Frame;
use kiln_image::archive::{self, Member};
use kiln_image::{Board, Image, rom};
use kiln_isa::Arch;

use crate::tools::{self, FORMATS};

pub const PROGRAM: &[u8] = include_bytes!("seeds/program.c");
const SAMPLES: &str = "image/tests/formats/samples";

/// The files under some folders of the repository that have one of these endings, in a fixed order.
pub fn files(folders: &[&str], endings: &[&str]) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    for folder in folders {
        let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
        let mut paths: Vec<_> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            if path.is_dir() {
                found.extend(files(&[path.to_str().unwrap()], endings));
            } else if endings.iter().any(|ending| path.extension() == Some(ending.as_ref())) {
                found.push(fs::read(path).unwrap());
            }
        }
    }
    found
}

/// The strings in Rust tests, which hold the odd corners of a language.
fn quoted(folder: &str) -> Vec<Vec<u8>> {
    let mut strings = Vec::new();
    for file in files(&[folder], &["rs"]) {
        let text = String::from_utf8_lossy(&file).replace("\\\"", "\u{1}").replace("\\\n", "");
        strings.extend(text.split('"').skip(1).step_by(2).map(|string| {
            let string = string.replace('\u{1}', "\"").replace("\\n", "\n").replace("\\t", "\t");
            string.replace("\\\\", "\\").into_bytes()
        }));
    }
    strings
}

/// Short inputs run faster, so a long text also comes in paragraphs.
fn with_paragraphs(texts: Vec<Vec<u8>>, prelude: &str) -> Vec<Vec<u8>> {
    let pieces = texts.iter().flat_map(|text| {
        let text = String::from_utf8_lossy(text).replace("#include \"", "// \"");
        let pieces = text.split("\n\n").chain([&text[..]]).filter(|piece| piece.len() < 4000);
        pieces.map(|piece| format!("{prelude}{piece}\n").into_bytes()).collect::<Vec<_>>()
    });
    pieces.collect()
}

pub fn c() -> Vec<Vec<u8>> {
    let folders = ["language", "mc6800", "psm3d"].map(|name| format!("tests/programs/{name}"));
    let programs = files(&folders.each_ref().map(String::as_str), &["c"]);
    let prelude = "#define CHECK(c) if (!(c)) __builtin_trap()\n#define HIDE(v) (v)\n";
    let others = files(&["cc/c/tests", "tests/fuzz/seeds", "tests/tools/programs"], &["c"]);
    [with_paragraphs(programs, prelude), with_paragraphs(others, ""), quoted("cc/c/tests")].concat()
}

pub fn preprocessor() -> Vec<Vec<u8>> {
    let texts = files(&["cc/c/tests", "libc/include", "libc/start"], &["c", "h", "S"]);
    let mut texts = with_paragraphs(texts, "");
    texts.retain(|text| text.len() < 1000 && text.contains(&b'#'));
    [texts, quoted("cc/c/tests")].concat()
}

fn compiled(stage: Stage, level: Level) -> Vec<Vec<u8>> {
    Arch::ALL.map(|arch| tools::compile_program(arch, stage, level)).into()
}

pub fn assembly() -> Vec<Vec<u8>> {
    let texts = files(&["examples", "libc/start", "tests"], &["s", "S", "asm"]);
    [with_paragraphs(texts, ""), quoted("as/tests"), compiled(Stage::Assembly, Level::O2)].concat()
}

pub fn ir() -> Vec<Vec<u8>> {
    let texts = files(&["cc/ir/tests", "cc/opt/tests"], &["ir"]);
    [texts, compiled(Stage::Ir, Level::O0), compiled(Stage::Ir, Level::O2)].concat()
}

fn images() -> impl Iterator<Item = Image> {
    let link = |board: Board| tools::link(tools::program(board.arch), &tools::linking(board));
    Board::all_built_in().filter_map(link)
}

pub fn elf() -> Vec<Vec<u8>> {
    let images = images().map(|image| image.to_elf()).collect();
    [files(&[SAMPLES], &["o", "elf"]), compiled(Stage::Object, Level::O2), images].concat()
}

pub fn archives() -> Vec<Vec<u8>> {
    let member = |name: &str, data: &[u8]| Member { name: name.into(), data: data.to_vec() };
    let texts = vec![member("a name that needs the table.txt", b"odd"), member("b", b"")];
    let objects = compiled(Stage::Object, Level::O2);
    let lists = objects.iter().map(|object| vec![member("program.o", object)]).chain([texts]);
    let bsd = format!("!<arch>\n{:48}{:<10}`\nlong.txtdata", "#1/8", 12).into_bytes();
    let written = lists.map(|members| archive::write(&members).unwrap());
    written.chain([bsd]).chain(files(&[SAMPLES], &["a"])).collect()
}

pub fn roms() -> Vec<Vec<u8>> {
    let write = |image| FORMATS.map(|format| rom::write(&image, format, Default::default()).ok());
    let written = images().flat_map(write).flatten().filter(|file| file.len() < 4000);
    written.chain(quoted("image/tests")).collect()
}

pub fn boards() -> Vec<Vec<u8>> {
    files(&["image/boards", SAMPLES, "examples", "fpga/boot"], &["toml"])
}

pub fn profiles() -> Vec<Vec<u8>> {
    images().filter_map(|image| Some(tools::simulate(&image, 1500)?.to_json())).collect()
}

pub fn frames() -> Vec<Vec<u8>> {
    let identity = b"\0\x5C\0\0spartan3e\0";
    let frame = |kind, sequence| Frame { kind, sequence, body: identity.to_vec() }.encode();
    let session = (1..8).flat_map(|sequence| frame(DONE, sequence)).collect();
    vec![session, frame(RESEND, 0), [b"\0", &identity[..], b"\n"].concat().repeat(7)]
}
