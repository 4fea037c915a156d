//! The optimizer that all targets share. It knows a machine only through [`kiln_ir::Target`].
//!
//! [`PASSES`] lists the passes, `passes` gives their order and `runner` runs them. A pass computes
//! the analyses that it needs from the function as it stands. Only the facts about whole symbols
//! are kept from one pass to the next.

pub mod analysis;
mod constant_data;
mod context;
mod copy;
mod cost;
mod duplicate;
mod formats;
mod helpers;
mod ipo;
mod library;
mod loops;
mod lower;
mod options;
mod passes;
mod rewrite;
mod runner;
mod scalar;

pub use formats::lesser_names;
pub use options::{BrokenIr, Options, Profile, Remark, Report};
pub use passes::{PASSES, Pass};

use kiln_ir::{Module, Target};
use runner::Runner;

/// What must be done to each translation unit, at every level, before it is merged with others.
pub fn prepare_unit(module: &mut Module, options: &Options) {
    library::reserve_names(&mut module.symbols);
    formats::choose_engines(
        module,
        !options.disabled.iter().any(|name| name == passes::FORMATS.name),
    );
}

/// Optimizes a module and leaves only what the target's back end takes.
///
/// Legalization adds calls to library helpers. `resolve` may then merge in their definitions,
/// which are optimized and legalized in turn.
pub fn optimize(
    module: &mut Module,
    target: &dyn Target,
    options: &Options,
    mut resolve: impl FnMut(&mut Module),
) -> Result<Report, BrokenIr> {
    let mut runner = Runner::new(target, options);
    loops::idioms::declare_helpers(&mut module.symbols);
    let mut improve = |module: &mut Module| {
        runner.facts = Default::default();
        runner.run(module, &[passes::FIRST, passes::START, passes::ACROSS].concat())?;
        ipo::dead_symbols::drop_inline_only(module);
        runner.run(module, &[passes::IMPROVE, passes::LOOPS, passes::LOWER].concat())?;
        runner.run(module, &[passes::LEGALIZE])
    };
    improve(module)?;
    while helpers::add(module, &mut resolve, &mut improve)? {}
    runner.helpers_pending = false;
    runner.run(module, passes::FINISH)?;
    Ok(runner.finish())
}

/// Runs just these passes, in order, to test them.
pub fn run_passes(
    module: &mut Module,
    target: &dyn Target,
    options: &Options,
    passes: &[&Pass],
) -> Result<Report, BrokenIr> {
    let mut runner = Runner::new(target, options);
    loops::idioms::declare_helpers(&mut module.symbols);
    runner.run(module, passes)?;
    Ok(runner.finish())
}
