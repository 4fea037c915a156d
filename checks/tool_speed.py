#!/usr/bin/env python3
"""Time kiln-cc: beside clang-19 and gcc, on small builds, and on inputs ten times the usual size.

Needs Debian's clang-19 and gcc. Each time is the least of a few runs. The check fails if a figure
misses the goal that is printed beside it.
"""

import os
import random
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import common
import real_programs
from common import CheckError, Word

BENCHMARKS = sorted((common.ROOT / "bench").glob("*.c"))
LARGE_IMAGE_BYTES = 48 * 1024
# Ten times the input may take this many times the time and memory.
LINEAR_GROWTH = 20


@dataclass
class Cost:
    cpu: float
    wall: float
    mebibytes: float


def measure(*command: Word, **environment: str) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, env={**os.environ, **environment}) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise CheckError(f"{' '.join(map(str, command))}: failed")
    wall = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def long_function(lines: int) -> str:
    shapes = [
        "x += table[(y + {0}) & 63];",
        "if (x > {0}) y ^= x; else y += {0};",
        "table[x & 63] = y;",
        "y = y * 3 + step(x, {0});",
        "for (i = 0; i < (y & 7); i++) x += table[i];",
    ]
    body = "\n".join(shapes[line % len(shapes)].format(line) for line in range(lines))
    head = "unsigned table[64], step(unsigned, unsigned);\nunsigned f(unsigned x, unsigned y)"
    return f"{head} {{\nunsigned i;\n{body}\nreturn x + y; }}\n"


def long_switch(cases: int) -> str:
    body = "".join(
        f"case {n * 3 + n // 50 * 9}: y = y * {n} + g(x); break;\n" for n in range(cases)
    )
    return f"int g(int);\nint f(int x, unsigned y) {{ switch (x) {{\n{body}}} return y; }}\n"


def long_initializer(size: int) -> str:
    numbers = ",".join(map(str, random.Random(1).randbytes(size)))
    return f"const unsigned char bytes[] = {{{numbers}}};\n"


def chained_branches(count: int) -> str:
    """Ten sections, as one holds only 64 KiB. Each branch that grows pushes out the one before."""
    length = count // 10
    chain = "".join(f".L@_{n}: jne .L@_{min(n + 64, length)}\n" for n in range(length))
    section = f".section .text.s@\n{chain}.ds 128\n.L@_{length}: rts\n"
    return "".join(section.replace("@", str(number)) for number in range(10))


def many_functions(count: int) -> str:
    """Distinct functions of the kind that firmware has, which `main` reaches through a table."""
    pick = random.Random(1).randrange
    text = "volatile unsigned char port; unsigned char buffer[64]; int state[16]; long total;\n"
    for n in range(count):
        callee = f"f{pick(n)}(b, c)" if n else "0"
        text += f"""int f{n}(int a, int b) {{
            int c = state[{pick(16)}];
            for (int i = {pick(8)}; i < {pick(20, 64)}; i++) c += buffer[i] ^ (a + {pick(99)});
            switch (port & 3) {{
            case 0: c = c * {pick(3, 30)} + b; break;
            case 1: while (b-- > {pick(9)}) port = buffer[b & 63]; break;
            case 2: total += c >> {pick(1, 8)}; break;
            default: if (a > {pick(999)}) c -= {callee};
            }}
            return state[a & 15] = c; }}\n"""
    table = ",".join(f"f{n}" for n in range(count))
    text += f"int (*const table[])(int, int) = {{{table}}};\n"
    return text + f"int main(void) {{ return table[(port << 8 | port) % {count}u](port, port); }}\n"


@dataclass
class Bench:
    compiler: Path
    folder: Path
    runs: int
    misses: int = 0

    def report(self, what: str, figure: str, goal: str, met: bool) -> None:
        self.misses += not met
        print(f"{what:<46} {figure:<54} {goal}{'' if met else '  MISSED'}", flush=True)

    def best(self, *command: Word) -> Cost:
        costs = [measure(*command, "-w", "-o", self.folder / "out") for _ in range(self.runs)]
        return Cost(*map(min, zip(*((c.cpu, c.wall, c.mebibytes) for c in costs), strict=True)))

    def kiln(self, target: str, *arguments: Word) -> Cost:
        return self.best(self.compiler, "--target", target, *arguments)

    def write(self, text: str, name: str = "input.c") -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def peers(self) -> None:
        """Each file is compiled to an object by a command of its own, as under make."""
        lua = [path for path in real_programs.lua() if isinstance(path, Path)]
        lua = [path for path in lua if path.parent == lua[0]]
        peers: list[tuple[str, str, int]] = [("-O2", "clang-19", 3), ("-O0", "gcc", 5)]
        for name, files in [("Lua", lua), ("the benchmarks", BENCHMARKS)]:
            for level, peer, goal in peers:
                ours = sum(self.kiln("psm3d", level, "-c", file).cpu for file in files)
                theirs = sum(self.best(peer, level, "-c", file).cpu for file in files)
                figure = (
                    f"{ours:.2f} s of CPU; {peer} {theirs:.2f} s, {theirs / ours:.1f} times that"
                )
                self.report(
                    f"{name}, {level} -c",
                    figure,
                    f"{goal} times",
                    theirs >= goal * ours,
                )

    def under(self, what: str, cost: Cost, seconds: float) -> None:
        figure = f"{cost.wall:.3f} s; {cost.cpu:.3f} s of CPU"
        self.report(what, figure, f"under {seconds} s", cost.wall < seconds)

    def small(self) -> None:
        hello = self.write('#include <stdio.h>\nint main(void) { printf("Hello, %d\\n", 1); }\n')
        for target in common.TARGETS:
            build: list[Word] = [
                self.compiler,
                "--target",
                target,
                hello,
                "-o",
                self.folder / "out",
            ]
            first = measure(*build, KILN_CACHE=str(self.folder / f"cache-{target}"))
            self.under(f"hello, {target}, first build", first, 3)
            measure(*build)
            self.under(f"hello, {target}", self.kiln(target, hello), 0.05)
        costs = {file.stem: self.kiln("mc6800", file) for file in BENCHMARKS}
        slowest = max(costs, key=lambda name: costs[name].wall)
        self.under(f"the slowest benchmark, mc6800: {slowest}", costs[slowest], 1)

    def full(self) -> None:
        def build(count: int) -> tuple[Cost, int]:
            image = self.folder / "full.bin"
            source = self.write(many_functions(count))
            cost = measure(self.compiler, "--target", "mc6800", source, "-o", image)
            return cost, image.stat().st_size

        few, more = build(20)[1], build(40)[1]
        cost, size = build(20 + (LARGE_IMAGE_BYTES - few) * 20 // (more - few))
        self.under(f"an image of {size / 1024:.0f} KiB, mc6800", cost, 15)

    def growth(self) -> None:
        inputs: list[tuple[str, Callable[[int], str], int]] = [
            ("a function of {:,} lines", long_function, 100_000),
            ("a switch of {:,} cases", long_switch, 10_000),
            ("an initializer of {:,} bytes", long_initializer, 1_000_000),
        ]
        for what, generate, size in inputs:
            for level in ["-O0", "-O2"]:
                usual, large = (
                    self.kiln("psm3d", level, "-c", self.write(generate(n)))
                    for n in [size // 10, size]
                )
                self.compare_sizes(f"{what.format(size)}, {level}", usual, large)
        usual, large = (
            self.kiln("mc6800", "-c", self.write(chained_branches(count), "input.s"))
            for count in [10_000, 100_000]
        )
        self.compare_sizes("100,000 chained long branches, mc6800", usual, large)

    def compare_sizes(self, what: str, usual: Cost, large: Cost) -> None:
        times = large.cpu / usual.cpu, large.mebibytes / usual.mebibytes
        figure = f"{large.cpu:.2f} s, {large.mebibytes:.0f} MiB; "
        figure += "{:.1f} and {:.1f} times a tenth's".format(*times)
        self.report(what, figure, f"{LINEAR_GROWTH} times", max(times) <= LINEAR_GROWTH)

    def sqlite(self) -> None:
        """The whole program at -O2, with one thread and with all."""
        images = set()
        for threads in sorted({1, os.cpu_count() or 1}):
            image = self.folder / f"sqlite-{threads}.elf"
            build = [
                self.compiler,
                "--target",
                "psm3d",
                "-w",
                *real_programs.sqlite(),
                "-o",
                image,
            ]
            cost = measure(*build, RAYON_NUM_THREADS=str(threads))
            images.add(image.read_bytes())
            figure = f"{cost.wall:.1f} s; {cost.cpu:.1f} s of CPU, {cost.mebibytes:.0f} MiB"
            self.report(
                f"SQLite, threads: {threads}",
                figure,
                "under 1 GiB",
                cost.mebibytes < 1024,
            )
        self.report("SQLite, distinct images", str(len(images)), "1", len(images) == 1)


PARTS = [Bench.peers, Bench.small, Bench.full, Bench.growth, Bench.sqlite]


def check() -> None:
    parts = {part.__name__: part for part in PARTS}
    parser = common.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with common.scratch() as folder:
        bench = Bench(arguments.tools.folder / "kiln-cc", folder, arguments.runs)
        for name in arguments.parts:
            parts[name](bench)
    if bench.misses:
        raise CheckError(f"{bench.misses} figures miss their goals")


if __name__ == "__main__":
    common.main(check)
