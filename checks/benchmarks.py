#!/usr/bin/env python3
"""Runs the benchmark programs, and prints their cycles and bytes beside the peers' figures.

It fails if a program does not return 0. Each ratio is Kiln's figure over the peer's, and a
speed-up is the reverse.
"""

import math
import shlex
import statistics
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, TARGETS, Kiln, loaded_bytes, main, parallel, parser, read_table, scratch
from svg import bar, document, label

SETS = {"main": "bench", "more": "bench/more", "untuned": "bench/untuned"}
LEVELS = ["-O2", "-Os"]


@dataclass
class Figures:
    cycles: int
    size: int


def measure(kiln: Kiln, target: str, source: Path, options: list[str]) -> Figures:
    with scratch() as folder:
        image = kiln.build(target, folder / f"{source.stem}.elf", *options, source)
        return Figures(
            kiln.simulate(image, "--max-cycles", "2000000000").cycles, loaded_bytes(image)
        )


def peer(target: str, row: dict[str, str]) -> Figures:
    if target == "mc6800":
        return Figures(int(row["chibicc_cycles"]), int(row["chibicc_bytes"]))
    instructions = min(int(row["rv32_gcc_insns"]), int(row["rv32_clang_insns"]))
    return Figures(instructions, int(row["rv32_gcc_Os_bytes"]))


def ratios(target: str, ours: Figures, theirs: Figures) -> tuple[float, float]:
    time = ours.cycles / theirs.cycles
    return (1 / time if target == "mc6800" else time, ours.size / theirs.size)


def print_table(target: str, peers: dict[str, Figures], ours: dict[str, list[Figures]]) -> None:
    """A Markdown table. `ours` has each program's figures at each level."""
    on_6800 = target == "mc6800"
    heads = ["chibicc cycles", "bytes"] if on_6800 else ["RV32 instructions", "bytes"]
    for level in LEVELS:
        heads += [f"`{level}` cycles", "speed-up" if on_6800 else "ratio", "bytes", "ratio"]
    rows = [["Program", *heads], ["---", *("--:" for _ in heads)]]
    for name, theirs in peers.items():
        rows.append([name, f"{theirs.cycles:,}", f"{theirs.size:,}"])
        for figures in ours[name]:
            time, size = ratios(target, figures, theirs)
            rows[-1] += [f"{figures.cycles:,}", f"{time:.2f}", f"{figures.size:,}", f"{size:.2f}"]
    rows.append(["Geometric mean", "", ""])
    for level_index in range(len(LEVELS)):
        both = [ratios(target, ours[name][level_index], theirs) for name, theirs in peers.items()]
        for column in zip(*both, strict=True):
            rows[-1] += ["", f"{statistics.geometric_mean(column):.3f}"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = [first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]
        print(f"| {' | '.join(cells)} |")


def chart(speed_ups: dict[str, float]) -> str:
    """An SVG bar for each program, on a logarithmic scale."""
    left, doubling, row = 110, 100, 20
    top = math.ceil(math.log2(max(2, *speed_ups.values())))
    width, height = left + top * doubling + 50, row * (len(speed_ups) + 3)
    parts = [label(left, 16, "MC6800 speed at -O2, against chibicc")]
    for power in range(top + 1):
        x = left + power * doubling
        parts.append(f'<path d="M{x} {row + 6}V{height - row}" stroke="#ccc"/>')
        parts.append(label(x, height - 6, f"{2**power}×", "middle"))
    for index, (name, ratio) in enumerate(sorted(speed_ups.items(), key=lambda item: -item[1])):
        y, length = row * (index + 1.5), max(0, round(math.log2(ratio) * doubling))
        parts.append(label(left - 8, y + 12, name, "end"))
        parts.append(bar(left, y, length, 15, "#b5502a"))
        parts.append(label(left + length + 5, y + 12, f"{ratio:.2f}"))
    return document(width, height, parts)


def check() -> None:
    options = parser(__doc__, TARGETS)
    options.add_argument("--set", dest="sets", nargs="+", choices=SETS, default=list(SETS))
    options.add_argument("--only", nargs="+", metavar="PROGRAM")
    options.add_argument("--options", type=shlex.split, default=[], help="more options for kiln-cc")
    options.add_argument("--chart", type=Path, help="draw the MC6800 speed-ups in this SVG file")
    arguments = options.parse_args()
    speed_ups: dict[str, float] = {}
    for folder in (ROOT / SETS[name] for name in arguments.sets):
        rows = read_table(folder / "baselines.tsv")
        rows = [row for row in rows if row["program"] in (arguments.only or [row["program"]])]
        for target in arguments.targets if rows else []:

            def at_each_level(source: Path, target: str = target) -> list[Figures]:
                builds = ([level, *arguments.options] for level in LEVELS)
                return [measure(arguments.tools, target, source, build) for build in builds]

            peers = {row["program"]: peer(target, row) for row in rows}
            results = parallel(
                at_each_level, (folder / f"{name}.c" for name in peers), arguments.jobs
            )
            print(f"\n{folder.relative_to(ROOT)} on {target}\n")
            ours = dict(zip(peers, results, strict=True))
            print_table(target, peers, ours)
            if target == "mc6800":
                speed_ups |= {name: peers[name].cycles / ours[name][0].cycles for name in peers}
    if arguments.chart:
        arguments.chart.write_text(chart(speed_ups))


if __name__ == "__main__":
    main(check)
