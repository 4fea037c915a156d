//! Inline assembly. A statement is like a call: it may change A, B, X and memory.
//!
//! docs/mc6800.md lists the constraints. An operand that may be in any register, and that the text
//! never names, needs none: so a statement that only hides a value from the optimizer takes any type.

use kiln_ir::{Asm, Op, Value};

use super::bytes::number;
use super::calls::assign;
use super::{Bytes, Lowering};
use crate::mir::{Byte, Call, Fragment, Target};
use crate::program::Spot;

enum Piece {
    Text(String),
    Operand(usize),
}

/// The registers that the operands on one side have taken.
#[derive(Default)]
struct Taken(Vec<Spot>);

impl Taken {
    fn take(&mut self, constraint: &str, size: usize) -> Result<Spot, String> {
        let choices = constraint.chars().flat_map(|letter| match (letter, size) {
            ('r' | 'g', 1) => vec![Spot::B, Spot::A],
            ('r' | 'g', 2) => vec![Spot::X, Spot::Both],
            (_, 1 | 2) => register(letter).into_iter().collect(),
            _ => Vec::new(),
        });
        let choices: Vec<Spot> = choices.collect();
        if choices.is_empty() {
            return Err(format!(
                "the constraint \"{constraint}\" does not suit an operand of {size} bytes"
            ));
        }
        let clashes = |a: Spot, b: Spot| {
            a == b || ([a, b].contains(&Spot::Both) && ![a, b].contains(&Spot::X))
        };
        let free =
            choices.into_iter().find(|&spot| self.0.iter().all(|&taken| !clashes(spot, taken)));
        self.0.extend(free);
        free.ok_or_else(|| format!("no register is left for the constraint \"{constraint}\""))
    }
}

const REGISTERS: [(char, Spot); 4] =
    [('a', Spot::A), ('b', Spot::B), ('d', Spot::Both), ('x', Spot::X)];

fn register(letter: char) -> Option<Spot> {
    REGISTERS.iter().find(|register| register.0 == letter).map(|register| register.1)
}

fn name(spot: Spot) -> Fragment {
    Fragment::Text(
        REGISTERS.iter().filter(|register| register.1 == spot).map(|register| register.0).collect(),
    )
}

/// A statement whose operands are being placed.
struct Statement {
    call: Call,
    pieces: Vec<Piece>,
    /// What each operand so far prints as.
    operands: Vec<Fragment>,
    /// The register of each output, or `Memory` if it needs none.
    output_spots: Vec<Spot>,
    results: Vec<Bytes>,
    inputs: Taken,
    outputs: Taken,
}

impl Statement {
    fn needs_register(&self, operand: usize, constraint: &str) -> bool {
        let is_named = self
            .pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Operand(named) if *named == operand));
        is_named || !constraint.contains(['r', 'g', 'm', 'X'])
    }
}

impl Lowering<'_> {
    /// Lowers the statement `value`, and defines the results among the instructions that follow it.
    pub(super) fn assembly(
        &mut self,
        asm: &Asm,
        value: Value,
        following: &[Value],
    ) -> Result<(), String> {
        let unique = format!("{}_{}", self.id.0, value.0);
        let clobbered =
            asm.clobbers.iter().filter_map(|name| register(name.to_lowercase().parse().ok()?));
        let mut statement = Statement {
            call: Call {
                reenters: self.program.may_switch_tasks(&asm.template),
                ..Call::new(Target::Indirect)
            },
            pieces: parse(&asm.template, asm.outputs.len() + asm.inputs.len(), &unique)?,
            operands: Vec::new(),
            output_spots: Vec::new(),
            results: Vec::new(),
            inputs: Taken(clobbered.collect()),
            outputs: Taken::default(),
        };
        (0..asm.outputs.len())
            .try_for_each(|index| self.assembly_output(&mut statement, asm, index))?;
        for (constraint, input) in &asm.inputs {
            let operand = self.assembly_input(&mut statement, constraint, *input)?;
            statement.operands.push(operand);
        }
        let Statement { mut call, pieces, operands, results, .. } = statement;
        let fragment = |piece| match piece {
            Piece::Text(text) => Fragment::Text(text),
            Piece::Operand(index) => operands[index].clone(),
        };
        call.target = Target::Assembly(pieces.into_iter().map(fragment).collect());
        // With the homes on the stack, a result in X has to come by way of the stack.
        if let Some(cells) = call.outputs.x.take_if(|_| self.out.stack_homes) {
            (call.stack.padding, call.stack.pulls, call.x_to_stack) =
                (cells.len(), cells.to_vec(), true);
        }
        self.emit_call(call);
        for &result in following {
            let Op::AsmResult { index, .. } = *self.ir.op(result) else { break };
            let bytes = self.resize(results[index as usize].clone(), self.size(result), false);
            self.define(result, bytes);
        }
        Ok(())
    }

    fn assembly_output(
        &mut self,
        statement: &mut Statement,
        asm: &Asm,
        index: usize,
    ) -> Result<(), String> {
        let (constraint, ty) = &asm.outputs[index];
        let tied = asm.inputs.iter().position(|(constraint, _)| constraint.parse() == Ok(index));
        let mut numbers = [index].into_iter().chain(tied.map(|input| asm.outputs.len() + input));
        let (mut spot, mut result) = (Spot::Memory, number(0, 1));
        if numbers.any(|operand| statement.needs_register(operand, constraint)) {
            spot = statement.outputs.take(constraint, ty.bytes() as usize)?;
            let cells = self
                .new_cells(if matches!(spot, Spot::A | Spot::B) { 1 } else { 2 }, spot == Spot::X);
            assign(&mut statement.call.outputs, spot, &cells);
            result = cells.into_iter().map(Byte::Cell).collect();
            statement.inputs.0.extend((tied.is_some() || constraint.contains('&')).then_some(spot));
        } else if let Some(input) = tied {
            result = self.bytes(asm.inputs[input].1);
        }
        statement.operands.push(name(spot));
        statement.output_spots.push(spot);
        statement.results.push(result);
        Ok(())
    }

    fn assembly_input(
        &mut self,
        statement: &mut Statement,
        constraint: &str,
        input: Value,
    ) -> Result<Fragment, String> {
        let constant = self.static_address(input);
        if let Some(address) = constant.filter(|_| constraint.contains(['i', 'n', 'm'])) {
            return Ok(Fragment::Address(address));
        }
        let bytes = self.bytes(input);
        let spot = match constraint.parse::<usize>() {
            Ok(output) => *statement
                .output_spots
                .get(output)
                .ok_or_else(|| format!("there is no output {output}"))?,
            _ if matches!(constraint, "i" | "n") => {
                return Err("an \"i\" operand is not a constant".to_owned());
            }
            _ if !statement.needs_register(statement.operands.len(), constraint) => Spot::Memory,
            _ => statement
                .inputs
                .take(if constraint == "m" { "x" } else { constraint }, bytes.len())?,
        };
        let bytes = self.resize(bytes, 2, false);
        assign(&mut statement.call.inputs, spot, &bytes);
        Ok(if constraint == "m" { Fragment::Text("0,x".to_owned()) } else { name(spot) })
    }
}

/// Finds `%N`, and fills in `%=` and `%%`. Any other `%` stands for itself.
fn parse(template: &str, operands: usize, unique: &str) -> Result<Vec<Piece>, String> {
    let text = |text: &str| Piece::Text(text.to_owned());
    let mut pieces = Vec::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('%') {
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let (piece, length) = match after.chars().next() {
            Some('%') => (text("%"), 1),
            Some('=') => (text(unique), 1),
            Some('0'..='9') => {
                let index = after[..digits].parse().ok().filter(|&index| index < operands);
                let missing = || format!("there is no operand %{}", &after[..digits]);
                (Piece::Operand(index.ok_or_else(missing)?), digits)
            }
            _ => (text("%"), 0),
        };
        pieces.extend([text(before), piece]);
        rest = &after[length..];
    }
    pieces.push(text(rest));
    Ok(pieces)
}
