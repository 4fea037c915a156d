"""The core against kiln-sim, instruction by instruction and cycle by cycle."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import dhrystone
from common import ROOT

from . import build
from .build import FPGA, OUT, require, run, tool
from .random_program import random_program

FAULTED = -1
MOST_CYCLES = 20_000_000
RANDOM_PROGRAMS, RANDOM_LINES = 5, 200_000
DHRYSTONE_RUNS = (1000, 2000)

# Each of these must stop both machines at the same instruction.
FAULTS = [
    *[f".word {word}" for word in [0, 0x1000_0001, 0x2B11_0000, 0x1C00_0000, 0x3500_0000]],
    *[f".word {word}" for word in [0x4B00_0000, 0x50F0_0000, 0x6200_0004, 0x6700_0000]],
    *[f".word {word}" for word in [0x6010_0000, 0x0100_0001, 0xEF00_0000, 0x7000_0000]],
    "ldwi r1, r0, 2",
    "sthi r1, r0, 1",
    "movhi r1, 0x400; ldbi r1, r1, 0",
    "stwi r1, r0, -4",
    "movi r1, 6; jpr al, r1",
    "movhi r1, 0x400; jpr al, r1",
]


@dataclass
class Run:
    instructions: int
    cycles: int
    interrupts: int
    status: int
    output: str


class Bench:
    def __init__(self) -> None:
        self.program = build.lockstep_bench()
        self.instructions = 0

    def compare(self, image: Path, status: int = 0, typed: str = "") -> Run:
        """Runs an image on both machines, which must agree and end with `status`."""
        keys = OUT / "keys"
        keys.write_text(typed)
        trace_out, trace_in = os.pipe()
        command = [str(tool("sim")), "--board", "psm3d", str(image)]
        command += ["--trace", f"/dev/fd/{trace_in}", "--max-cycles", str(MOST_CYCLES)]
        with keys.open() as stdin:
            simulator = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[trace_in],
            )
        os.close(trace_in)
        with simulator, open(trace_out, "rb") as trace:
            arguments = [f"+image={image.name}", f"+input={typed}"]
            core = subprocess.run(
                [self.program, *arguments],
                cwd=OUT,
                stdin=trace,
                capture_output=True,
                text=True,
                check=False,
            )
        require(core.returncode == 0, f"{image}: {core.stderr}")
        instructions, cycles, interrupts, ended = map(int, core.stderr.split())
        require(ended == status, f"{image} ended with status {ended}, not {status}")
        self.instructions += instructions
        return Run(instructions, cycles, interrupts, ended, core.stdout)


def compiled(name: str, *arguments: str | Path) -> Path:
    run(tool("cc"), "--target", "psm3d", "-w", *arguments, "-o", f"{name}.mem")
    return OUT / f"{name}.mem"


def assembled(name: str, source: str) -> Path:
    (OUT / f"{name}.s").write_text(source)
    return compiled(name, "-nostdlib", f"{name}.s")


def random_instructions(bench: Bench) -> int:
    programs = (random_program(seed, RANDOM_LINES) for seed in range(RANDOM_PROGRAMS))
    runs = [bench.compare(assembled("random", program)) for program in programs]
    require(all(run.interrupts > 100 for run in runs), "a random program was hardly interrupted")
    count = sum(run.instructions for run in runs)
    require(count >= 1_000_000, f"only {count} random instructions ran")
    return count


def dmips(bench: Bench, *options: str) -> float:
    """DMIPS/MHz on the core, from the difference between two counts of runs."""
    image = compiled("dhrystone", "-DTIME", *options, *dhrystone.sources())
    short, long = (bench.compare(image, typed=f"{runs}\n") for runs in DHRYSTONE_RUNS)
    dhrystone.check_values(long.output, DHRYSTONE_RUNS[1])
    cycles = (long.cycles - short.cycles) / (DHRYSTONE_RUNS[1] - DHRYSTONE_RUNS[0])
    return dhrystone.dmips(cycles)


def check() -> str:
    bench = Bench()
    for fault in FAULTS:
        bench.compare(assembled("fault", f".org 0\nnop\n{fault}\nstwi r0, r0, -248"), FAULTED)
    random = random_instructions(bench)
    benchmarks = sorted(ROOT.glob("bench/*.c"))
    require(len(benchmarks) > 0, "there are no benchmarks")
    for source in benchmarks:
        bench.compare(compiled(source.stem, source))
    interrupts = bench.compare(compiled("interrupts", FPGA / "programs/interrupts.c")).interrupts
    require(interrupts >= 1000, f"the interrupt test had only {interrupts} interrupts")
    ground_rules, plain = dmips(bench, *dhrystone.GROUND_RULES), dmips(bench)
    return (
        f"lockstep: {bench.instructions} instructions ({random} random,"
        f" {len(benchmarks)} benchmarks, {interrupts} interrupts in C), cycles equal;"
        f" Dhrystone on the core: {ground_rules:.2f} DMIPS/MHz under the ground rules,"
        f" {plain:.2f} at -O2"
    )
