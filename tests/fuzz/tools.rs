//! The tools as library calls, with what must hold of their results whatever the input.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use kiln_as::dump::{Dump, SourceLines};
use kiln_diag::{Diagnostic, Sources};
use kiln_driver::{Language, Level, Library, Log, Machine, Options, Source, Stage};
use kiln_image::rom::{self, Format};
use kiln_image::{Board, Image, Object, Profile};
use kiln_isa::Arch;
use kiln_ld::Input;
use kiln_ld::report::{self, Query, Report, Table};

/// In a folder that does not exist, so that a relative include finds nothing on the disk.
pub const SOURCE_NAME: &str = "nowhere/input";
pub const FORMATS: [Format; 6] =
    [Format::SRecord, Format::IntelHex, Format::Mcs, Format::Coe, Format::Mem, Format::Binary];
/// Larger results are sound, but would slow the search to a crawl.
const SMALL: u64 = 1 << 17;

pub fn board(name: &str) -> Board {
    static BOARDS: LazyLock<Vec<Board>> = LazyLock::new(|| Board::all_built_in().collect());
    BOARDS.iter().find(|board| board.name == name).unwrap().clone()
}

pub fn machine(arch: Arch) -> Machine {
    Machine::Board(Box::new(board(arch.name())))
}

pub fn is_small(object: &Object) -> bool {
    object.sections.iter().map(|section| u64::from(section.size)).sum::<u64>() < SMALL
}

pub fn render(diagnostics: &[Diagnostic], sources: &Sources, succeeded: bool) {
    assert_ne!(diagnostics.iter().any(Diagnostic::is_error), succeeded, "{diagnostics:?}");
    for diagnostic in diagnostics {
        kiln_diag::render(diagnostic, sources, false);
    }
}

pub fn compile(
    text: &[u8],
    language: Language,
    stage: Stage,
    options: &Options,
) -> Option<Vec<u8>> {
    let source = Source { name: SOURCE_NAME.into(), text: text.to_vec(), language };
    let (mut options, mut log) = (options.clone(), Log::default());
    options.optimizer.verify = true;
    let compiled = kiln_driver::compile(&source, stage, &options, &mut log);
    let messages = log.render(false);
    assert!(compiled.is_ok() || messages.contains("error"), "a failure has no message");
    let is_own_fault = |line: &str| line.starts_with("error") && line.contains("ill-formed");
    assert!(!messages.lines().any(is_own_fault), "{messages}");
    compiled.ok()
}

pub fn compile_program(arch: Arch, stage: Stage, level: Level) -> Vec<u8> {
    let mut options = Options::new(machine(arch));
    (options.level, options.lto) = (Some(level), false);
    compile(crate::seeds::PROGRAM, Language::C, stage, &options).unwrap()
}

/// The seed program, compiled once.
pub fn program(arch: Arch) -> Vec<Input> {
    static OBJECTS: LazyLock<[Object; 2]> = LazyLock::new(|| {
        let elf = |arch| compile_program(arch, Stage::Object, Level::O2);
        Arch::ALL.map(|arch| Object::from_elf(&elf(arch)).unwrap())
    });
    OBJECTS.iter().filter(|object| object.arch == arch).cloned().map(Input::Object).collect()
}

/// As `-fprofile-use` does, but without the library, which the driver would put in the user's cache.
pub fn build_guided(arch: Arch, profile: Profile) {
    let mut options = Options::new(machine(arch));
    options.standard_library = false;
    options.use_profile(profile);
    let start = br#"int main(void); volatile int out;
        __attribute__((noinline)) int putchar(int c) { return out = c; }
        void start(void) asm("__start"); void start(void) { main(); }"#;
    let sources = [crate::seeds::PROGRAM, start].map(|text| {
        let source = Source { name: SOURCE_NAME.into(), text: text.into(), language: Language::C };
        kiln_driver::Input::Source(source)
    });
    let linker = linking(board(arch.name()));
    let linked = kiln_driver::link(sources.into(), &options, &linker, &mut Log::default()).unwrap();
    assert!(linked.image.is_some(), "a profile breaks the build: {:?}", linked.diagnostics);
}

/// A default board's library, which keeps its members in memory.
struct Members {
    library: Library,
    known: HashMap<String, Option<Object>>,
}

impl kiln_ld::Library for Members {
    fn member_defining(&mut self, symbol: &str) -> Result<Option<Object>, Diagnostic> {
        if let Some(member) = self.known.get(symbol) {
            return Ok(member.clone());
        }
        let member = self.library.member_defining(symbol)?;
        self.known.extend(member.is_some().then(|| (symbol.to_owned(), member.clone())));
        Ok(member)
    }
}

pub fn linking(board: Board) -> kiln_ld::Options {
    kiln_ld::Options { describe: true, ..kiln_ld::Options::new(board) }
}

pub fn link(inputs: Vec<Input>, options: &kiln_ld::Options) -> Option<Image> {
    static LIBRARIES: LazyLock<Mutex<HashMap<&str, Members>>> = LazyLock::new(Mutex::default);
    let name = options.board.arch.name();
    let mut libraries = LIBRARIES.lock().unwrap_or_else(PoisonError::into_inner);
    let library = libraries.entry(name).or_insert_with(|| Members {
        library: Library::new(&board(name), Level::O2).without_cache(),
        known: HashMap::new(),
    });
    let linked = kiln_ld::link(inputs, Some(library), options);
    render(&linked.diagnostics, &Sources::default(), linked.image.is_some());
    kiln_ld::memory_usage(&linked.regions);
    linked.image
}

pub fn link_and_use(inputs: Vec<Input>, options: &kiln_ld::Options) {
    if let Some(image) = link(inputs, options).filter(|image| image.loaded_size() < SMALL as usize)
    {
        let image = Image::from_elf(&image.to_elf()).expect("the linker writes a sound image");
        use_image(&image, options.profile.as_ref().map(|guide| &guide.profile));
    }
}

pub fn dump(dump: &Dump) {
    let out = &mut String::new();
    dump.sections(out).and(dump.symbols(out)).and(dump.contents(out)).unwrap();
    dump.disassembly(SourceLines::Positions, out).unwrap();
}

pub fn simulate(image: &Image, max_cycles: u64) -> Option<Profile> {
    let options =
        kiln_sim::Options { max_cycles: Some(max_cycles), profile: true, ..Default::default() };
    kiln_sim::run(image, &options, &mut kiln_sim::Buffer::default()).ok()?.profile
}

/// Does what every tool that takes an image does.
pub fn use_image(image: &Image, profile: Option<&Profile>) {
    dump(&Dump::of_image(image));
    Table::new(&Report::new(image), None, &Query::default()).to_string();
    report::page("", image, profile, &|_| None);
    let end = image.segments.last().map_or(0, |last| last.end());
    let is_compact = end.saturating_sub(image.board.raw_start().into()) < SMALL / 16;
    for format in FORMATS.into_iter().filter(|format| format.has_entry() || is_compact) {
        if let Ok(file) = rom::write(image, format, rom::Options::default())
            && end > 0
        {
            let again = rom::read(&file, format, image.board.clone()).expect("it was just written");
            for segment in &image.segments {
                let found = again.bytes_at(segment.address, segment.data.len() as u32);
                assert!(found == Some(&segment.data), "{format:?} changes the bytes");
            }
        }
    }
    let memory: u64 = image.board.regions.iter().map(|region| u64::from(region.size)).sum();
    if let Some(profile) = (memory < SMALL).then(|| simulate(image, 2000)).flatten() {
        kiln_sim::top_list(&profile, 5);
        Profile::parse(&profile.to_json()).expect("the simulator writes a sound profile");
    }
}
