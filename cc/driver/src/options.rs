//! The settings of a build.

use crate::back_end::BackEnd;
use crate::{Failed, Log, library};
use kiln_c::Define;
use kiln_image::{Board, Profile};
use kiln_ir::{CodegenOptions, Level};
use kiln_isa::Arch;

/// What a build is for.
#[derive(Clone, Debug)]
pub enum Machine {
    Board(Box<Board>),
    /// 64-bit RISC-V, for which Kiln stops at assembly and has no library.
    Rv64,
}

impl Machine {
    pub const RV64_NAME: &str = "rv64gcv";

    pub fn board(&self) -> Option<&Board> {
        match self {
            Machine::Board(board) => Some(board),
            Machine::Rv64 => None,
        }
    }

    /// The board, for a step past assembly text.
    pub fn require_board(&self) -> Result<&Board, String> {
        let name = Machine::RV64_NAME;
        self.board().ok_or_else(|| {
            format!("for {name} Kiln only writes assembly: use -S, then the GNU or LLVM tools")
        })
    }

    pub fn target_name(&self) -> String {
        self.board().map_or(Machine::RV64_NAME.into(), |board| board.arch.to_string())
    }

    fn back_end(&self) -> BackEnd {
        self.board().map_or(BackEnd::RV64, |board| BackEnd::of(board.arch))
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub machine: Machine,
    /// Without one, sources are compiled at the default level, and objects keep theirs when they are linked.
    pub level: Option<Level>,
    /// Whether optimized objects carry their IR, and a link compiles the program again as a whole.
    pub lto: bool,
    /// Whether the library's headers are searched.
    pub standard_includes: bool,
    /// Whether a link takes the library and the start-up code.
    pub standard_library: bool,
    /// The user's part of the front end's options. The target's macros and headers are added to it.
    pub front_end: kiln_c::Options,
    /// The user's part of the optimizer's options. Its `disabled` and `verify` hold for the back end too.
    pub optimizer: kiln_opt::Options,
    pub(crate) profile: Option<Profile>,
    /// Whether the assembly that becomes machine code is logged.
    pub print_assembly: bool,
    /// The passes whose remarks are shown, each with whether they are about what it missed.
    pub remarks: Vec<(String, bool)>,
}

impl Options {
    pub fn new(machine: Machine) -> Options {
        let front_end = kiln_c::Options::new(machine.back_end().model);
        let optimizer = kiln_opt::Options::default();
        Options {
            machine,
            level: None,
            lto: true,
            standard_includes: true,
            standard_library: true,
            front_end,
            optimizer,
            profile: None,
            print_assembly: false,
            remarks: Vec::new(),
        }
    }

    /// Lets the optimizer and the linker use the counts of a run.
    pub fn use_profile(&mut self, profile: Profile) {
        let lines = &mut self.optimizer.profile.get_or_insert_default().lines;
        for line in &profile.lines {
            lines.entry(line.file.clone()).or_default().insert(line.line, line.count);
        }
        self.profile = Some(profile);
    }

    /// The names that `-fno-NAME` takes. A back end ignores those of the others.
    pub fn switches() -> impl Iterator<Item = &'static str> {
        kiln_opt::PASSES.iter().filter(|pass| !pass.required).map(|pass| pass.name).chain(
            Arch::ALL
                .into_iter()
                .map(BackEnd::of)
                .chain([BackEnd::RV64])
                .flat_map(|back_end| back_end.switches)
                .copied(),
        )
    }

    pub(crate) fn level(&self) -> Level {
        self.level.unwrap_or_default()
    }

    pub(crate) fn board(&self, log: &mut Log) -> Result<&Board, Failed> {
        self.machine.require_board().map_err(|cause| log.error(cause))
    }

    pub(crate) fn back_end(&self) -> BackEnd {
        self.machine.back_end()
    }

    pub(crate) fn for_front_end(&self) -> kiln_c::Options {
        let mut macros: Vec<_> =
            self.back_end().macros.iter().map(|&text| text.to_owned()).collect();
        macros.extend((self.level() != Level::O0).then(|| "__OPTIMIZE__".into()));
        macros.extend((self.level() == Level::Os).then(|| "__OPTIMIZE_SIZE__".into()));
        macros.extend(
            self.machine
                .board()
                .into_iter()
                .flat_map(Board::macros)
                .map(|(name, value)| format!("{name}={value}")),
        );
        let mut options = self.front_end.clone();
        options.defines.splice(..0, macros.into_iter().map(Define::Set));
        options.system_dirs.extend(self.standard_includes.then(library::include_folder));
        options.label_prefix = self.back_end().prefix;
        options.optimizing = self.level() != Level::O0;
        options.trusts_library = !self.optimizer.disabled.iter().any(|name| name == "builtin");
        options.embedded_files = if self.machine.board().is_some() {
            library::read
        } else {
            library::read_portable_header
        };
        options
    }

    /// What the back end is told of a module that is compiled on its own.
    pub(crate) fn for_back_end(&self) -> CodegenOptions {
        let kiln_opt::Options { disabled, verify, .. } = self.optimizer.clone();
        CodegenOptions {
            level: self.level(),
            final_code: !self.lto,
            direct_page_bytes: self.machine.board().map_or(0, Board::direct_bytes_for_c),
            disabled,
            verify,
            ..CodegenOptions::default()
        }
    }

    pub(crate) fn for_optimizer(&self, whole_program: bool) -> kiln_opt::Options {
        kiln_opt::Options {
            level: self.level(),
            whole_program,
            remarks: !self.remarks.is_empty(),
            ..self.optimizer.clone()
        }
    }
}
