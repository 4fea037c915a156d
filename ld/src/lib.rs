//! The linker. Each phase makes a value, which later phases borrow and never change.
//!
//! | Phase | Value | What it settles |
//! |---|---|---|
//! | `resolve` | `Resolution` | Which objects take part, and which defines each name |
//! | `vectors` | | The entry point, and a section for each vector in use |
//! | `program` | `Program` | A number for each input section (a *piece*) and a target for each symbol |
//! | `gc`, `startup` | `Live` | Which pieces stay, the steps of start-up among them |
//! | `groups`, `order` | `Plan` | Which memory each piece goes to, and in what order |
//! | `relax`, `place` | `Layout` | Addresses, and the form of each instruction that has a choice |
//! | `relocate`, `emit`, `lines` | `Image` | The bytes, symbols and lines |
//! | `stack` | `StackUse` | The deepest that the stack can get |
//!
//! With a profile, all from `program` on runs twice: `profile` measures the first result and guides the
//! second. `fit` checks a layout and `map` describes it; [`report`] describes a finished image.

mod arguments;
mod branches;
mod emit;
mod fit;
mod gc;
mod groups;
mod input;
mod lines;
mod linker_symbols;
mod map;
mod order;
mod place;
mod profile;
mod program;
mod relax;
mod relocate;
pub mod report;
mod resolve;
mod stack;
mod startup;
mod usage;
mod vectors;

use kiln_diag::{Diagnostic, Severity};
use kiln_image::{Board, Image};

pub use arguments::{Arguments, with_double_dashes};
pub use input::{Input, Library, find_archives};
pub use order::FunctionOrder;
pub use profile::{Guide, report_stale, translate};
pub use stack::StackUse;
pub use startup::{START, note_main_ignores_arguments};
pub use usage::{RegionUse, memory_usage};

use crate::gc::Live;
use crate::groups::Plan;
use crate::place::Layout;
use crate::profile::Heat;
use crate::program::Program;

/// Less work than this many pieces, or a twentieth as many modules, is not worth another thread.
const PIECES_PER_TASK: usize = 1024;
const MODULES_PER_TASK: usize = PIECES_PER_TASK / 20;

#[derive(Clone, Debug)]
pub struct Options {
    pub board: Board,
    /// The symbol to start at, in place of the start-up code's.
    pub entry: Option<String>,
    /// Symbols to bring in and keep although nothing refers to them.
    pub required: Vec<String>,
    pub relax: bool,
    pub collect_garbage: bool,
    pub function_order: FunctionOrder,
    /// Symbols whose sections come first, in this order.
    pub symbol_order: Vec<String>,
    pub profile: Option<Guide>,
    /// Whether to make [`Linked::map`] and [`Linked::symbol_order`].
    pub describe: bool,
}

impl Options {
    pub fn new(board: Board) -> Self {
        Self {
            board,
            entry: None,
            required: Vec::new(),
            relax: true,
            collect_garbage: true,
            function_order: FunctionOrder::default(),
            symbol_order: Vec::new(),
            profile: None,
            describe: false,
        }
    }
}

/// What a link gives. A failed one has no image, but describes as much as was laid out.
#[derive(Default)]
pub struct Linked {
    pub image: Option<Image>,
    pub diagnostics: Vec<Diagnostic>,
    pub regions: Vec<RegionUse>,
    /// Known for a program with start-up code.
    pub stack: Option<StackUse>,
    pub map: String,
    /// The functions in order of address, as an ordering file lists them.
    pub symbol_order: Vec<String>,
    /// Freeing every name takes a while, which a caller that is about to exit can skip.
    _inputs: Option<resolve::Resolution>,
}

/// Links `inputs`. Without a library there is no start-up code either.
pub fn link(inputs: Vec<Input>, library: Option<&mut dyn Library>, options: &Options) -> Linked {
    let mut linked = Linked::default();
    let Some(mut resolution) = resolve::resolve(inputs, library, options, &mut linked.diagnostics)
    else {
        return linked;
    };
    let entry = vectors::install(&mut resolution, options, &mut linked.diagnostics);
    let program = Program::new(&resolution, &options.board, entry);
    let live = gc::collect(&program, options, &mut linked.diagnostics);
    let (plan, layout) = lay_out(&program, &live, options, None, &mut linked.diagnostics);
    let draft = Link { program: &program, live: &live, plan: &plan, layout: &layout };
    let heat = options
        .profile
        .as_ref()
        .and_then(|guide| Heat::new(&draft, guide, &mut linked.diagnostics));
    linked.finish(&draft, options);
    let Some(mut heat) = heat.filter(|_| linked.image.is_some()) else {
        return Linked { _inputs: Some(resolution), ..linked };
    };

    let divisions =
        if options.symbol_order.is_empty() { heat.choose_divisions(&draft) } else { Vec::new() };
    profile::split(&mut resolution, &mut heat, &divisions);
    // The draft has found all that there is to report, and the depth of the stack.
    let mut tuned = Linked { stack: linked.stack.clone(), ..Linked::default() };
    let program = Program::new(&resolution, &options.board, entry);
    let live = gc::collect(&program, options, &mut tuned.diagnostics);
    let (plan, layout) = lay_out(&program, &live, options, Some(&heat), &mut tuned.diagnostics);
    tuned.finish(&Link { program: &program, live: &live, plan: &plan, layout: &layout }, options);
    if tuned.image.is_some() {
        return Linked { diagnostics: linked.diagnostics, ..tuned };
    }
    linked.diagnostics.push(warning("the profile is not used, since its layout does not fit"));
    linked
}

fn lay_out<'a>(
    program: &Program<'a>,
    live: &Live,
    options: &Options,
    heat: Option<&Heat>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Plan<'a>, Layout) {
    let ranks = order::ranks(program, &options.symbol_order, diagnostics);
    let mut plan = order::arrange(program, live, options.function_order, &ranks, heat);
    loop {
        let layout = relax::relax(program, live, &plan, options.relax);
        // The gaps between cache offsets may overflow the memory, or push code out of an instruction's reach.
        if heat.is_none()
            || fit::is_sound(program, live, &layout)
            || !plan.drop_colder_cache_offsets()
        {
            return (plan, layout);
        }
    }
}

impl Linked {
    /// Checks a layout, and makes its image and descriptions.
    fn finish(&mut self, link: &Link, options: &Options) {
        fit::check(link, &mut self.diagnostics);
        let make_image = || {
            let image = emit::emit(link, &mut self.diagnostics)?;
            if link.plan.has_startup && self.stack.is_none() {
                self.stack = Some(stack::analyze(link, &image, &mut self.diagnostics));
            }
            Some(image)
        };
        let find_sources = || (lines::table(link), report::Summary::of_owners(link));
        let (image, ((files, lines), owners)) = rayon::join(make_image, find_sources);
        self.regions = usage::regions(link);
        if options.describe {
            self.map = map::text(link, &self.regions, self.stack.as_ref());
            self.symbol_order = map::function_order(link);
        }
        if !self.diagnostics.iter().any(Diagnostic::is_error) {
            let map = owners.encode(&self.regions, self.stack.as_ref());
            self.image = image.map(|image| Image { files, lines, map, ..image });
        }
    }
}

/// The values of all phases up to the layout, for those that only read them.
#[derive(Clone, Copy)]
struct Link<'a> {
    program: &'a Program<'a>,
    live: &'a Live,
    plan: &'a Plan<'a>,
    layout: &'a Layout,
}

fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

fn warning(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Warning, message)
}

/// "1 byte", "2 bytes".
fn bytes(count: impl Into<u64>) -> String {
    match count.into() {
        1 => "1 byte".into(),
        count => format!("{count} bytes"),
    }
}
