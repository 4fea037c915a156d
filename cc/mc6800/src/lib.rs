//! The MC6800 back end: from the IR to assembly text.
//!
//! | Step | Module | Scope |
//! |---|---|---|
//! | Move code to where the machine wants it | `shape` | Function |
//! | Decide what is main line and what re-entrant; choose conventions and pages | `program` | Module |
//! | Split into byte operations | `lower` | Function |
//! | Drop dead bytes, fold loads, pair and coalesce cells, leave SSA | `mir` | Function |
//! | Choose instructions, registers and order | `search` | Function |
//! | Overlay the static frames, and share out the direct page | `code::{overlay, storage}` | Module |
//! | Make stack frames, order blocks, share code, print | `code` | Both |
//!
//! docs/mc6800.md has the calling convention, and the rules that make static frames safe.

mod address;
mod code;
mod liveness;
mod lower;
mod mir;
mod program;
mod search;
mod shape;
mod target;

use kiln_ir::{CodegenError, CodegenOptions, IdVec, Module};
use rayon::prelude::*;

use crate::code::print::Printer;
use crate::code::storage::Storage;
use crate::code::usage::Usage;
use crate::code::{Code, Goal, finish};
use crate::program::{InstanceId, Program, Scope};
pub use crate::target::Mc6800;

/// What `-fno-NAME` can turn off.
pub const SWITCHES: &[&str] = &["static-frames", "direct-page", "outline"];

pub fn generate(mut module: Module, options: &CodegenOptions) -> Result<String, CodegenError> {
    let enabled = |switch: &str| options.disabled.iter().all(|name| name != switch);
    let goal = Goal::from(options.level);
    module.functions.par_iter_mut().for_each(|(_, function)| shape::run(function));
    let scope = match options {
        _ if goal == Goal::Quick || !enabled("static-frames") => Scope::Reentrant,
        CodegenOptions { whole_program: true, .. } => Scope::Whole,
        CodegenOptions { final_code: true, .. } => Scope::Part,
        _ => Scope::Reentrant,
    };
    let mut program = Program::new(module, scope, options.foreign_code);
    let is_replaced = |name: &&str| !enabled("builtin") || !enabled(&format!("builtin-{name}"));
    program.replaced = lower::STRING_FUNCTIONS.into_iter().filter(is_replaced).collect();

    let (mut codes, usages) = compile_all(&program, goal)?;

    let direct_bytes = if scope != Scope::Reentrant && enabled("direct-page") {
        options.direct_page_bytes
    } else {
        0
    };
    let storage = Storage::new(&program, &usages, &codes, direct_bytes);
    for (id, code) in program.instances.ids().zip(codes.values_mut()) {
        finish::function(&program, id, code, &usages, &storage, goal)?;
    }
    let outlines = goal != Goal::Quick && enabled("outline");
    let shared = if outlines { finish::share_code(&program, &mut codes, goal) } else { Vec::new() };
    storage.name_group_sections(&mut program);

    let mut printer = Printer::new(&program, goal);
    codes.iter().for_each(|(id, code)| printer.function(id, code));
    shared.iter().enumerate().for_each(|(index, code)| printer.shared(index, code));
    printer.gates();
    printer.data(&storage);
    Ok(printer.finish())
}

type Compiled = (IdVec<InstanceId, Code>, IdVec<InstanceId, Usage>);

/// Compiles the functions that call no other first, so that their callers can keep values in the
/// registers that they leave alone.
fn compile_all(program: &Program, goal: Goal) -> Result<Compiled, CodegenError> {
    let count = program.instances.len();
    let mut all: Compiled = (
        (0..count).map(|_| Code::default()).collect(),
        (0..count).map(|_| Usage::default()).collect(),
    );
    let mut preserved = IdVec::filled([false; 3], count);
    let leaves_first =
        program.instances.ids().partition::<Vec<_>, _>(|&id| program.callees[id].is_empty());
    for batch in <[_; 2]>::from(leaves_first) {
        let compiled: Vec<_> =
            batch.par_iter().map(|&id| compile(program, id, &preserved, goal)).collect();
        for (id, compiled) in batch.into_iter().zip(compiled) {
            (all.0[id], all.1[id]) = compiled?;
            if !program.instances[id].stack_slots {
                preserved[id] = all.0[id].preserves();
            }
        }
    }
    Ok(all)
}

fn compile(
    program: &Program,
    id: InstanceId,
    preserved: &IdVec<InstanceId, [bool; 3]>,
    goal: Goal,
) -> Result<(Code, Usage), CodegenError> {
    let mut function = lower::lower(program, id, preserved, goal)?;
    function.prepare(&program.objects);
    let code = search::select(&function, &program.objects, goal);
    let slot_sizes: Vec<u32> = program.body(id).slots.values().map(|slot| slot.size).collect();
    let usage = Usage::new(&function, &code, &slot_sizes, goal);
    Ok((code, usage))
}
