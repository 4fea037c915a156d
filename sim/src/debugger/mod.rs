//! A line-by-line debugger. It steps the simulator and looks after each step, so it changes neither
//! the program nor its timing.

mod command;
mod inspect;

use std::io::{self, BufRead, Write};

use crate::outcome::{Cause, Fault};
use crate::place::Place;
use crate::simulator::Simulator;
use crate::trace::Stepper;
use command::{Command, Extent, HELP};

/// The innermost frames that a backtrace shows.
const FRAMES_SHOWN: usize = 64;

enum Point {
    Break(Vec<u32>),
    Watch { name: String, extent: Extent, bytes: Vec<u8> },
}

pub struct Debugger<'a> {
    simulator: Simulator<'a>,
    stepper: Stepper,
    /// Numbered from one; a deleted one leaves a gap.
    points: Vec<Option<Point>>,
    status: Option<Result<u8, Fault>>,
}

impl<'a> Debugger<'a> {
    pub fn new(simulator: Simulator<'a>) -> Self {
        Self {
            stepper: Stepper::new(simulator.image().arch()),
            simulator,
            points: Vec::new(),
            status: None,
        }
    }

    /// Obeys `commands` until they end or one is `quit`. Returns the program's status, if it has ended.
    pub fn converse(
        mut self,
        commands: &mut dyn BufRead,
        out: &mut dyn Write,
    ) -> io::Result<Option<Result<u8, Fault>>> {
        out.write_all(inspect::position(&self.simulator).as_bytes())?;
        loop {
            out.write_all(b"(kiln) ")?;
            out.flush()?;
            let mut line = Vec::new();
            if commands.read_until(b'\n', &mut line)? == 0 {
                out.write_all(b"\n")?;
                return Ok(self.status);
            }
            let line = String::from_utf8_lossy(&line);
            let words: Vec<_> = line.split_whitespace().collect();
            let answer = match Command::parse(&words, &self.simulator) {
                _ if words.is_empty() => continue,
                Ok(Command::Quit) => return Ok(self.status),
                command => command.and_then(|command| self.obey(command)),
            };
            out.write_all(answer.unwrap_or_else(|error| format!("error: {error}\n")).as_bytes())?;
        }
    }

    fn obey(&mut self, command: Command) -> Result<String, String> {
        let simulator = &self.simulator;
        let image = simulator.image();
        let (line, depth) = (image.line_at(simulator.pc()), self.depth());
        let on_another_line = move |this: &Self| {
            image.line_at(this.simulator.pc()).is_some_and(|now| Some(now) != line)
        };
        match command {
            Command::Break(addresses) => {
                let place = Place::new(image, addresses[0]);
                Ok(format!("breakpoint {} at {place}\n", self.add(Point::Break(addresses))))
            }
            Command::Watch(name, extent) => {
                let bytes = inspect::read(simulator, extent)?;
                Ok(format!(
                    "watchpoint {} on {name}\n",
                    self.add(Point::Watch { name: name.clone(), extent, bytes })
                ))
            }
            Command::Delete(number) => {
                let point =
                    self.points.get_mut((number as usize).wrapping_sub(1)).and_then(Option::take);
                point
                    .map(|_| String::new())
                    .ok_or_else(|| format!("nothing has the number {number}"))
            }
            Command::Step | Command::Next if image.lines.is_empty() => {
                Err("the image has no line table: debug the ELF image, or use `stepi`".to_owned())
            }
            Command::Step => self.resume(false, on_another_line),
            Command::Next => {
                self.resume(false, |this| this.depth() <= depth && on_another_line(this))
            }
            Command::Finish => self.resume(false, |this| this.depth() < depth),
            Command::Continue => self.resume(false, |_| false),
            Command::StepInstructions(count) => self.resume(false, after_instructions(count)),
            Command::Trace(count) => self.resume(true, after_instructions(count)),
            Command::Registers => Ok(inspect::registers(simulator)),
            Command::Print(name, extent) => Ok(format!(
                "{name} = {}\n",
                inspect::value(simulator, &inspect::read(simulator, extent)?)
            )),
            Command::Memory(extent) => {
                Ok(inspect::dump(extent.address, &inspect::read(simulator, extent)?))
            }
            Command::Disassemble(address) => Ok(inspect::instructions(simulator, address)),
            Command::Backtrace => Ok(self.backtrace()),
            Command::Help | Command::Quit => Ok(HELP.to_owned()),
        }
    }

    fn add(&mut self, point: Point) -> usize {
        self.points.push(Some(point));
        self.points.len()
    }

    fn depth(&self) -> usize {
        self.stepper.calls.notes().len()
    }

    fn backtrace(&self) -> String {
        let addresses = [self.simulator.pc()].into_iter().chain(self.stepper.calls.notes().rev());
        let frame = |(depth, address)| {
            format!("#{depth} {}\n", Place::new(self.simulator.image(), address))
        };
        let frames: String = addresses.take(FRAMES_SHOWN).enumerate().map(frame).collect();
        match (self.depth() + 1).saturating_sub(FRAMES_SHOWN) {
            0 => frames,
            hidden => format!("{frames}and {hidden} more\n"),
        }
    }

    /// Runs until `arrived`, a breakpoint, a watchpoint or the end.
    fn resume(
        &mut self,
        traced: bool,
        mut arrived: impl FnMut(&Self) -> bool,
    ) -> Result<String, String> {
        if self.status.is_some() {
            return Err("the program has ended".to_owned());
        }
        let mut text = String::new();
        loop {
            let pc = self.simulator.pc();
            let result = if traced {
                let (line, result) = self.stepper.traced_step(&mut self.simulator);
                text += &line;
                result
            } else {
                self.stepper.step(&mut self.simulator)
            };
            if result == Err(Cause::Interrupted.into()) {
                return Ok(text + "\n" + &inspect::position(&self.simulator));
            }
            if let Err(stop) = result {
                return Ok(match self.status.insert(self.simulator.finish(stop)) {
                    Ok(status) => format!("{text}the program ended with status {status}\n"),
                    Err(fault) => format!("{text}fault: {fault}\n"),
                });
            }
            let asleep = !self.stepper.retired && self.simulator.pc() == pc;
            let hits = if asleep { String::new() } else { self.hits() };
            if !hits.is_empty() || arrived(self) {
                return Ok(text + &hits + &inspect::position(&self.simulator));
            }
        }
    }

    /// A line for each point that the last step has hit.
    fn hits(&mut self) -> String {
        let (simulator, mut text) = (&self.simulator, String::new());
        for (number, point) in (1..).zip(&mut self.points) {
            match point {
                Some(Point::Break(addresses)) if addresses.contains(&simulator.pc()) => {
                    text += &format!("breakpoint {number}\n")
                }
                Some(Point::Watch { name, extent, bytes }) if !self.stepper.stores.is_empty() => {
                    if let Some(now) =
                        inspect::read(simulator, *extent).ok().filter(|now| now != bytes)
                    {
                        let [old, new] =
                            [&*bytes, &now].map(|bytes| inspect::value(simulator, bytes));
                        text += &format!("watchpoint {number}: {name} was {old}, is {new}\n");
                        *bytes = now;
                    }
                }
                _ => {}
            }
        }
        text
    }
}

fn after_instructions(mut count: u32) -> impl FnMut(&Debugger) -> bool {
    move |debugger| {
        count = count.saturating_sub(debugger.stepper.retired.into());
        count == 0
    }
}
