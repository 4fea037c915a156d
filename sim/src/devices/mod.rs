//! The board's devices, and the interrupt lines that they drive.
//!
//! No device is clocked. Each works out its state from the cycle count when it is asked, and
//! [`Devices::next_event`] says how long a processor may run without asking.

mod registers;
mod serial;
mod timer;

use std::ops::Range;
use std::time::Duration;

use kiln_image::board::{Console as ConsoleKind, DeviceKind};
use kiln_image::{Board, Error};
use kiln_isa::Arch;
use kiln_isa::psm3d::VECTOR_TABLE_BYTES;

use crate::console::{Console, Input};
use crate::mc6800::{IRQ, NMI};
use crate::outcome::{Cause, Stop};
use crate::simulator::Options;
use registers::{Access, Device};
use serial::Serial;

/// A set of interrupt lines, a bit each.
pub(crate) type Lines = u8;

/// Where PSM3D's `interrupts` device is, unless the board says.
const USUAL_INTERRUPTS_ADDRESS: u32 = 0xFFFF_FF20;
/// The offsets of its registers: the lines that are enabled, and those that are requested.
const LINE_MASK: u32 = 0;
const LINE_REQUESTS: u32 = 4;

/// A program that sleeps this long without a word, ready for input that has ended, is finished.
const FINAL_SILENCE_SECONDS: u64 = 10;

pub(crate) struct Devices<'a> {
    pub serial: Serial<'a>,
    attached: Vec<(u32, Device)>,
    interrupts_address: u32,
    arch: Arch,
    clock_hz: u64,
    /// A host console is as fast as the program, unless it interrupts.
    paced: bool,
    enabled: Lines,
    /// The lines that are raised by an edge, and their requests when they were last looked at.
    edge_triggered: Lines,
    last_requests: Lines,
    /// Lines that stay raised until the processor acknowledges them.
    latched: Lines,
    /// The user's interrupts, the next one last.
    scheduled: Vec<(u64, Lines)>,
}

/// The line behind a vector's name.
fn line(board: &Board, vector: &str) -> Option<Lines> {
    match (board.arch, vector) {
        (Arch::Mc6800, "irq") => Some(IRQ),
        (Arch::Mc6800, "nmi") => Some(NMI),
        (Arch::Mc6800, _) | (_, "reset") => None,
        (Arch::Psm3d, _) => {
            Some(1 << (board.vectors.get(vector)?.address() % VECTOR_TABLE_BYTES / 4))
        }
    }
}

/// The cycles of one character of ten bits, at the usual speed of the machine's serial port.
fn character_cycles(arch: Arch, clock_hz: u64) -> u64 {
    clock_hz * 10 / if arch == Arch::Mc6800 { 9600 } else { 115_200 }
}

impl<'a> Devices<'a> {
    pub fn new(
        board: &Board,
        options: &Options,
        console: &'a mut dyn Console,
    ) -> Result<Self, Error> {
        let mut attached = Vec::new();
        for entry in &board.devices {
            let line =
                entry.interrupt.as_deref().and_then(|vector| line(board, vector)).unwrap_or(0);
            let first = board.device(entry.kind) == Some(entry);
            let devices = Device::for_entry(board.arch, entry.kind, line, first);
            attached.extend(
                devices
                    .into_iter()
                    .map(|(offset, device)| (entry.address.wrapping_add(offset), device)),
            );
        }
        let schedule = |(cycle, vector): &(u64, String)| match line(board, vector) {
            Some(line) => Ok((*cycle, line)),
            None => Err(Error::new(format!(
                "the board `{}` has no interrupt named `{vector}`",
                board.name
            ))),
        };
        let mut scheduled =
            options.interrupts.iter().map(schedule).collect::<Result<Vec<_>, _>>()?;
        scheduled.sort_unstable_by(|a, b| b.cmp(a));
        let (arch, clock_hz, paced) =
            (board.arch, board.clock_hz.max(1).into(), board.console != ConsoleKind::Host);
        let interrupts = board.device(DeviceKind::Interrupts).filter(|_| arch == Arch::Psm3d);
        let interrupts_address = interrupts.map_or(USUAL_INTERRUPTS_ADDRESS, |entry| entry.address);
        Ok(Self {
            serial: Serial::new(
                console,
                options.stop_request.clone(),
                if paced { character_cycles(arch, clock_hz) } else { 0 },
            ),
            attached,
            interrupts_address,
            arch,
            clock_hz,
            paced,
            enabled: if arch == Arch::Mc6800 { IRQ | NMI } else { 0 },
            edge_triggered: if arch == Arch::Mc6800 { NMI } else { 0 },
            last_requests: 0,
            latched: 0,
            scheduled,
        })
    }

    /// The addresses that the board's devices take.
    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        self.attached
            .iter()
            .map(|(address, device)| *address..address.saturating_add(device.size()))
    }

    fn reach(&mut self, address: u32, now: u64) -> Option<(&mut Device, u32, Access<'_, 'a>)> {
        let paced = self.paced || self.receive_lines() != 0;
        let gap = if paced { character_cycles(self.arch, self.clock_hz) } else { 0 };
        let holds =
            |(start, device): &&mut (u32, Device)| address.wrapping_sub(*start) < device.size();
        let (start, device) = self.attached.iter_mut().find(holds)?;
        Some((device, address.wrapping_sub(*start), Access { serial: &mut self.serial, now, gap }))
    }

    pub fn read(&mut self, address: u32, now: u64) -> Result<u32, Stop> {
        match address.wrapping_sub(self.interrupts_address) {
            LINE_MASK => Ok(self.enabled.into()),
            LINE_REQUESTS => Ok(self.requests(Lines::MAX, now).into()),
            _ => {
                let (device, offset, access) =
                    self.reach(address, now).ok_or(Cause::UnmappedRead(address))?;
                device.read(offset, access)
            }
        }
    }

    pub fn write(&mut self, address: u32, value: u32, now: u64) -> Result<(), Stop> {
        match address.wrapping_sub(self.interrupts_address) {
            LINE_MASK => self.enabled = value as Lines,
            LINE_REQUESTS => {}
            _ => {
                let (device, offset, access) =
                    self.reach(address, now).ok_or(Cause::UnmappedWrite(address))?;
                device.write(offset, value, access)?;
            }
        }
        Ok(())
    }

    /// The enabled lines that a received byte would raise.
    fn receive_lines(&self) -> Lines {
        self.attached.iter().fold(0, |lines, (_, device)| lines | device.receive_line())
            & self.enabled
    }

    fn requests(&mut self, among: Lines, now: u64) -> Lines {
        let mut requests = 0;
        for (_, device) in &self.attached {
            if device.receive_line() & among != 0 && self.serial.ready(now) {
                requests |= device.receive_line();
            }
            requests |=
                device.timed_request().filter(|&(_, from)| from <= now).map_or(0, |(line, _)| line);
        }
        requests & among
    }

    pub fn raised(&mut self, now: u64) -> Lines {
        while let Some((_, line)) = self.scheduled.pop_if(|(cycle, _)| *cycle <= now) {
            self.latched |= line;
        }
        let requests = self.requests(self.enabled, now);
        self.latched |= requests & self.edge_triggered & !self.last_requests;
        self.last_requests = requests;
        self.latched | requests & !self.edge_triggered
    }

    pub fn acknowledge(&mut self, line: Lines) {
        self.latched &= !line;
    }

    /// The cycles at which a timer, a transmitter or the user's schedule raises one of `lines`.
    fn timed_requests(&self, lines: Lines) -> impl Iterator<Item = u64> {
        let devices = self.attached.iter().filter_map(|(_, device)| device.timed_request());
        let devices = devices
            .filter(move |(line, _)| line & lines & self.enabled != 0)
            .map(|(_, cycle)| cycle);
        devices.chain(
            self.scheduled
                .iter()
                .rev()
                .find(|(_, line)| line & lines != 0)
                .map(|&(cycle, _)| cycle),
        )
    }

    /// The first cycle after `now` at which a line may rise, leaving aside input that has not come.
    pub fn next_event(&self, lines: Lines, now: u64) -> Option<u64> {
        let arrival = (self.receive_lines() & lines != 0 && !self.serial.ended())
            .then(|| self.serial.arrival());
        self.timed_requests(lines).chain(arrival).filter(|&cycle| cycle > now).min()
    }

    /// Whether one of `lines` can ever rise, if the program does nothing more.
    pub fn may_raise(&self, lines: Lines) -> bool {
        self.latched & lines != 0
            || self.timed_requests(lines).next().is_some()
            || self.receive_lines() & lines != 0 && !self.serial.ended()
    }

    /// How the run ends when the program does nothing more, and none of `lines` can rise.
    pub fn dead_end(&self, lines: Lines) -> Stop {
        if self.receive_lines() & lines != 0 { Stop::INPUT_ENDED } else { Cause::Stuck.into() }
    }

    /// Sleeps until one of `lines` may have risen, or until `limit`, and returns the cycle count
    /// then. While input is awaited, that takes as long as it would on the board.
    pub fn sleep(&mut self, lines: Lines, now: u64, limit: u64) -> Result<u64, Stop> {
        let event = self.next_event(lines, now);
        if self.receive_lines() & lines != 0 && now >= self.serial.arrival() {
            let wake = event.unwrap_or(u64::MAX).min(limit).min(now + self.clock_hz);
            self.serial.pause()?;
            match self
                .serial
                .listen(Duration::from_secs_f64((wake - now) as f64 / self.clock_hz as f64))
            {
                Input::NotYet => return Ok(wake),
                Input::Byte(_) => return Ok(now + 1),
                Input::Ended
                    if self.serial.silence(now) > FINAL_SILENCE_SECONDS * self.clock_hz =>
                {
                    return Err(Stop::INPUT_ENDED);
                }
                Input::Ended => {}
            }
        }
        event.map(|cycle| cycle.min(limit)).ok_or_else(|| self.dead_end(lines))
    }
}
