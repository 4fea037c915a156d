//! Vector loops for RVV 1.0, at any vector length.
//!
//! A kernel becomes one strip-mined loop: `vsetvli` takes as many of the remaining rounds as fit, so there is
//! no scalar tail. `lower` picks instructions on numbered vectors, and `groups` gives those the largest
//! register groups that the 32 registers allow. No vector outlives the loop, so none needs saving.

mod arithmetic;
mod groups;
mod lower;
mod print;
mod reduce;

use groups::Groups;
use kiln_ir::vector::Kernel;
use kiln_ir::{Asm, Function, Type, Value};

const MOST_SCALARS: usize = 14;

/// A vector value, as an index into [`Program::vectors`].
type Vector = usize;

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Output(usize),
    Input(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Argument {
    Vector(Vector),
    Scalar(Scalar),
    Address(Scalar),
    Number(i64),
    Scratch,
    /// The mask of a merge, and that of a load or store. Either has to be in `v0`.
    Selector(Vector),
    Mask(Vector),
}

struct Instruction {
    mnemonic: String,
    /// The element width that it needs set. Accesses and mask logic work at any.
    width: Option<u32>,
    /// The vector that it defines, which is also its first argument.
    defines: Option<Vector>,
    arguments: Vec<Argument>,
}

#[derive(Default)]
struct Program {
    /// The width of each vector's elements; 1 for a mask.
    vectors: Vec<u32>,
    /// These run at the full vector length, and what `before` defines lives throughout.
    before: Vec<Instruction>,
    after: Vec<Instruction>,
    body: Vec<Instruction>,
    /// Each output's type, and the value that it starts with.
    outputs: Vec<(Type, Option<Value>)>,
    inputs: Vec<Value>,
}

pub fn assemble(function: &Function, kernel: &Kernel) -> Result<Asm, &'static str> {
    let (program, remaining, batch) = lower::lower(function, kernel);
    let groups = [8, 4, 2, 1].into_iter().find_map(|largest| Groups::assign(&program, largest));
    let fits = program.outputs.len() + program.inputs.len() <= MOST_SCALARS;
    let groups = groups.filter(|_| fits).ok_or("it needs too many registers")?;

    let class = |ty: Type| if ty.is_float() { "f" } else { "r" };
    let tied = program
        .outputs
        .iter()
        .enumerate()
        .filter_map(|(index, output)| Some((index.to_string(), output.1?)));
    let plain = program.inputs.iter().map(|&value| (class(function.ty(value)).to_owned(), value));
    Ok(Asm {
        template: print::template(&program, groups, remaining, batch),
        outputs: program.outputs.iter().map(|&(ty, _)| (format!("=&{}", class(ty)), ty)).collect(),
        inputs: plain.chain(tied).collect(),
        clobbers: vec!["memory".to_owned()],
    })
}
