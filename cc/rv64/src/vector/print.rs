//! Writes a vector loop as the text of inline assembly, setting the element width as it goes.

use super::groups::Groups;
use super::{Argument, Instruction, Program, Scalar, Vector};

/// The back end's scratch register, which any assembly may use.
const SCRATCH: &str = "t6";

/// `remaining` holds the rounds still to go, and `batch` gets the length of each batch.
pub fn template(program: &Program, groups: Groups, remaining: Scalar, batch: Scalar) -> String {
    let mut printer = Printer { program, groups, lines: Vec::new(), width: 0, in_v0: None };
    printer.at_full_length(&program.before);
    printer.lines.push(".Lvector%=:".to_owned());
    let [remaining, batch] = [remaining, batch].map(|scalar| printer.scalar(scalar));
    printer.sequence(&program.body, &format!("{batch}, {remaining}"));
    printer.lines.push(format!("bnez {remaining}, .Lvector%="));
    printer.at_full_length(&program.after);
    printer.lines.join("\n\t")
}

struct Printer<'a> {
    program: &'a Program,
    groups: Groups,
    lines: Vec<String>,
    /// The element width last set, and the mask last copied to `v0`.
    width: u32,
    in_v0: Option<Vector>,
}

impl Printer<'_> {
    fn at_full_length(&mut self, instructions: &[Instruction]) {
        if !instructions.is_empty() {
            self.sequence(instructions, &format!("{SCRATCH}, zero"));
        }
    }

    /// `length` is where the vector length goes, and the most that it may be.
    fn sequence(&mut self, instructions: &[Instruction], length: &str) {
        let first = instructions.iter().find_map(|instruction| instruction.width);
        self.set_width(first.unwrap_or(self.groups.widest), length);
        for instruction in instructions {
            if let Some(width) = instruction.width.filter(|&width| width != self.width) {
                // Groups grow with the width, so the length stays.
                self.set_width(width, "zero, zero");
            }
            let arguments: Vec<String> =
                instruction.arguments.iter().map(|&argument| self.argument(argument)).collect();
            self.lines.push(format!("{} {}", instruction.mnemonic, arguments.join(", ")));
        }
    }

    fn set_width(&mut self, width: u32, length: &str) {
        let eighths = self.groups.eighths(width);
        let group =
            if eighths >= 8 { format!("m{}", eighths / 8) } else { format!("mf{}", 8 / eighths) };
        // The lanes past a short last batch hold earlier batches' partial results.
        let tail = if self.program.before.is_empty() { "ta" } else { "tu" };
        self.lines.push(format!("vsetvli {length}, e{width}, {group}, {tail}, ma"));
        self.width = width;
    }

    fn scalar(&self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Output(index) => format!("%{index}"),
            Scalar::Input(index) => format!("%{}", self.program.outputs.len() + index),
        }
    }

    fn argument(&mut self, argument: Argument) -> String {
        match argument {
            Argument::Vector(vector) => format!("v{}", self.groups.first[vector]),
            Argument::Scalar(scalar) => self.scalar(scalar),
            Argument::Address(scalar) => format!("({})", self.scalar(scalar)),
            Argument::Number(number) => number.to_string(),
            Argument::Scratch => SCRATCH.to_owned(),
            Argument::Selector(mask) => self.bring_to_v0(mask, "v0"),
            Argument::Mask(mask) => self.bring_to_v0(mask, "v0.t"),
        }
    }

    fn bring_to_v0(&mut self, mask: Vector, spelling: &str) -> String {
        let home = self.groups.first[mask];
        if home != 0 && self.in_v0.replace(mask) != Some(mask) {
            self.lines.push(format!("vmv1r.v v0, v{home}"));
        }
        spelling.to_owned()
    }
}
