//! One target for each parser. It hands any bytes to the parser, and whatever that accepts to the
//! tools that would get it next. A target returns whether the input was accepted, or panics.

use std::collections::VecDeque;
use std::time::Duration;

use kiln_as::Syntax;
use kiln_as::dump::Dump;
use kiln_diag::Sources;
use kiln_driver::{Language, Level, Machine, Options, Stage};
use kiln_flash::boot::{DONE, Loader};
use kiln_flash::frame::{Decoder, Frame, Received};
use kiln_image::rom;
use kiln_image::{Board, Image, Object, Profile, Segment, archive};
use kiln_isa::Arch;
use kiln_ld::{Guide, Input};

use crate::seeds;
use crate::tools::{self, FORMATS};

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 10] = [
    Target { name: "c", run: c, seeds: seeds::c },
    Target { name: "preprocessor", run: preprocessor, seeds: seeds::preprocessor },
    Target { name: "assembly", run: assembly, seeds: seeds::assembly },
    Target { name: "ir", run: ir, seeds: seeds::ir },
    Target { name: "elf", run: elf, seeds: seeds::elf },
    Target { name: "archive", run: archive, seeds: seeds::archives },
    Target { name: "rom", run: rom, seeds: seeds::roms },
    Target { name: "board", run: board, seeds: seeds::boards },
    Target { name: "profile", run: profile, seeds: seeds::profiles },
    Target { name: "frames", run: frames, seeds: seeds::frames },
];

/// The length picks the settings, so that an input stays an ordinary file that a tool can be given.
fn pick<T: Clone>(choices: &[T], bytes: &[u8]) -> T {
    choices[bytes.len() % choices.len()].clone()
}

fn compiles(bytes: &[u8], language: Language, machine: Machine) -> bool {
    let stage = if machine.board().is_some() { Stage::Object } else { Stage::Assembly };
    let mut options = Options::new(machine);
    options.level = Some(pick(&[Level::O0, Level::O0, Level::O2, Level::Os], bytes));
    options.front_end.set_standard(pick(&["gnu17", "gnu17", "gnu23", "gnu23", "gnu89"], bytes));
    options.front_end.warnings.apply("all");
    options.front_end.warnings.apply("extra");
    tools::compile(bytes, language, stage, &options).is_some()
}

fn c(bytes: &[u8]) -> bool {
    let [psm3d, mc6800] = [Arch::Psm3d, Arch::Mc6800].map(tools::machine);
    compiles(bytes, Language::C, pick(&[psm3d, mc6800, Machine::Rv64], bytes))
}

fn preprocessor(bytes: &[u8]) -> bool {
    let mut options = Options::new(tools::machine(Arch::Mc6800));
    options.front_end.set_standard(pick(&["gnu17", "c89", "c23"], bytes));
    let charset = pick(&["", "", "", "", "cp932"], bytes);
    options.front_end.input_charset = kiln_driver::Charset::named(charset);
    let language = pick(&[Language::C, Language::AssemblyWithPreprocessor], bytes);
    tools::compile(bytes, language, Stage::Preprocessed, &options).is_some()
}

fn assembly(bytes: &[u8]) -> bool {
    let objects = [Syntax::Psm3d, Syntax::Fuzix, Syntax::Motorola].map(|syntax| {
        let mut sources = Sources::default();
        let file = sources.add(tools::SOURCE_NAME, bytes);
        let listing = pick(&[false, true], bytes);
        let options = kiln_as::Options { lines: true, listing, ..kiln_as::Options::new(syntax) };
        let assembly = kiln_as::assemble(&mut sources, file, &options);
        tools::render(&assembly.diagnostics, &sources, assembly.object.is_some());
        assembly.object
    });
    for object in objects.iter().flatten().filter(|object| tools::is_small(object)) {
        Object::from_elf(&object.to_elf()).expect("the assembler writes a sound object");
    }
    objects.iter().any(Option::is_some)
}

fn ir(bytes: &[u8]) -> bool {
    let Ok(module) = kiln_ir::text::parse(&String::from_utf8_lossy(bytes)) else { return false };
    if kiln_ir::verify(&module).is_err() {
        return false;
    }
    let text = kiln_ir::text::print(&module);
    let again = kiln_ir::text::parse(&text).expect("the parser reads what the printer writes");
    kiln_ir::verify(&again).expect("printing keeps a module sound");
    assert_eq!(kiln_ir::text::print(&again), text);
    for machine in Arch::ALL.map(tools::machine).into_iter().chain([Machine::Rv64]) {
        if Options::new(machine.clone()).front_end.model.layout == module.layout {
            compiles(bytes, Language::Ir, machine);
        }
    }
    true
}

fn elf(bytes: &[u8]) -> bool {
    if let Ok(image) = Image::from_elf(bytes) {
        tools::use_image(&image, None);
        return true;
    }
    let Ok(object) = Object::from_elf(bytes) else { return false };
    tools::dump(&Dump::of_object(&object));
    let boards = match object.arch {
        Arch::Psm3d => ["psm3d", "spartan3e"],
        Arch::Mc6800 => ["mc6800", "rom6800"],
    };
    for (board, collect_garbage) in boards.into_iter().zip([true, false]) {
        let options = kiln_ld::Options { collect_garbage, ..tools::linking(tools::board(board)) };
        tools::link_and_use(vec![Input::Object(object.clone())], &options);
    }
    true
}

fn archive(bytes: &[u8]) -> bool {
    let Ok(members) = archive::read(bytes) else { return false };
    if let Ok(written) = archive::write(&members) {
        assert!(archive::read(&written).is_ok_and(|again| again == members), "members changed");
    }
    let objects = members.iter().map(|member| Object::from_elf(&member.data).ok());
    if let Some(members) = objects.collect::<Option<Vec<_>>>()
        && let Some(first) = members.first()
    {
        let options = tools::linking(tools::board(first.arch.name()));
        tools::link(vec![Input::Archive { name: "fuzz.a".into(), members }], &options);
    }
    true
}

fn rom(bytes: &[u8]) -> bool {
    let board = tools::board(pick(&["rom6800", "spartan3e", "swtpc"], bytes));
    let read = |format| Some((format, rom::read(bytes, format, board.clone()).ok()?));
    // Any bytes are a binary, so that comes last.
    let Some((format, image)) = FORMATS.into_iter().find_map(read) else { return false };
    tools::use_image(&image, None);
    format != rom::Format::Binary
}

fn board(bytes: &[u8]) -> bool {
    let Ok(board) = Board::parse(&String::from_utf8_lossy(bytes)) else { return false };
    let options = Options::new(Machine::Board(Box::new(board.clone())));
    tools::compile(b"", Language::C, Stage::Preprocessed, &options).expect("its macros are sound");
    tools::link_and_use(tools::program(board.arch), &tools::linking(board));
    true
}

fn profile(bytes: &[u8]) -> bool {
    let Ok(profile) = Profile::parse(bytes) else { return false };
    let arch = profile.target.parse().unwrap_or(Arch::Psm3d);
    if profile.target == arch.name() && pick(&[false, false, false, true], bytes) {
        tools::build_guided(arch, profile.clone());
    }
    let profile = Some(Guide { profile, was_recompiled: pick(&[false, false, true], bytes) });
    let options = kiln_ld::Options { profile, ..tools::linking(tools::board(arch.name())) };
    tools::link_and_use(tools::program(arch), &options);
    true
}

/// A board that has these bytes to say, whatever it is asked.
struct Recording(VecDeque<u8>);

impl kiln_flash::Line for Recording {
    fn send(&mut self, _: &[u8]) -> kiln_flash::Result<()> {
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> kiln_flash::Result<Option<u8>> {
        Ok(self.0.pop_front())
    }
}

fn frames(bytes: &[u8]) -> bool {
    let mut decoder = Decoder::default();
    let sound = bytes.iter().filter_map(|&byte| decoder.push(byte));
    let accepted = sound.filter(|frame| *frame != Received::Damaged).count() > 0;
    // Few mutants keep their CRC, so the lines of the input are also sent as sound frames.
    let frames = bytes.split(|&byte| byte == b'\n').zip(1..=u16::MAX).map(|(line, sequence)| {
        let (&kind, body) = line[..line.len().min(300)].split_first().unwrap_or((&0, &[]));
        let frame = Frame { kind: DONE ^ u16::from(kind), sequence, body: body.to_vec() };
        let wire = frame.encode();
        let found = wire.iter().filter_map(|&byte| decoder.push(byte)).last();
        assert_eq!(found, Some(Received::Sound(frame)), "a frame is found after any rubbish");
        wire
    });
    let segments = vec![Segment { address: 0, data: vec![1; 300] }];
    let image = Image::from_segments(tools::board("spartan3e"), 0, segments);
    for answers in [bytes.iter().copied().collect(), frames.flatten().collect()] {
        let _ = Loader::connect(&mut Recording(answers), Duration::ZERO).and_then(|mut loader| {
            let program = loader.load(&image, &mut |_, _| {})?;
            loader.store(&program)?;
            loader.run(&program)
        });
    }
    accepted
}
