#!/usr/bin/env python3
"""Repeat the published Dhrystone experiment on PSM3D, and print it beside the published rows.

Kiln's optimizations are switched on one after another on the oldest hardware revision, then the
revisions follow. Every step keeps the ground rules and checks Dhrystone's final values. Figures are
for one iteration, as the difference between two run counts.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import common
import dhrystone
from common import CheckError, Kiln
from svg import bar, document, label

MISS_CYCLES = 27
OLDEST = "17"
# The linker's optimizations, and the option that turns each off.
LINKER = {"relax": "-Wl,--no-relax", "function-order": "-Wl,--function-order,source"}
THE_OTHER_PASSES = "*"


@dataclass
class Published:
    row: int
    dmips: float
    cpi: float
    size: int


@dataclass
class Step:
    name: str
    switches: str = ""
    # The published row that ends with the most similar step.
    published: Published | None = None
    revision: str | None = OLDEST


STEPS = [
    Step("No optimization", "", Published(1, 0.041, 2.13, 18384)),
    Step("Addresses folded into accesses", "fold-addresses", Published(2, 0.054, 2.14, 15748)),
    Step("Struct copies in line", "inline-copies", Published(3, 0.109, 2.70, 16056)),
    Step(
        "Constants and branches simplified",
        "cfg simplify branches",
        Published(4, 0.133, 2.65, 15052),
    ),
    Step("Variables in registers", "ssa split-slots dead-code", Published(8, 0.145, 2.85, 14804)),
    Step("Function order", "function-order", Published(10, 0.208, 1.77, 14368)),
    Step(
        "Jumps threaded, blocks ordered",
        "threading order tidy-branches block-layout",
        Published(21, 0.360, 1.51, 14988),
    ),
    Step("Short calls, data through gp", "relax", Published(22, 0.372, 1.51, 13326)),
    Step("Cheap multiplies and divides", "multiply divide", Published(25, 0.452, 1.23, 13260)),
    Step(
        "String copies in line, arrays aligned",
        "builtin align-data",
        Published(28, 0.507, 1.15, 13260),
    ),
    Step("Scalar and loop passes", THE_OTHER_PASSES),
    Step("Constants kept in registers", "hoist-constants low-data"),
    Step("Shrink-wrapping, sibling calls", "shrink-wrap sibling-calls"),
    Step("Registers kept across calls", "call-clobbers"),
    Step("Flags reused", "reuse-flags"),
    Step("Scheduling", "schedule"),
    Step("Hardware: result forwarding", "", Published(18, 0.323, 1.53, 15172), "18"),
    Step("Hardware: flag forwarding", "", Published(24, 0.446, 1.27, 13220), "24"),
    Step("Hardware: static prediction", "", Published(26, 0.472, 1.18, 13260), "26"),
    Step("Hardware: dynamic prediction", "", Published(29, 0.529, 1.15, 12380), None),
]


@dataclass
class Result:
    step: Step
    counts: dict[str, float]
    size: int

    @property
    def dmips(self) -> float:
        return dhrystone.dmips(self.counts["cycles"])

    def cells(self) -> list[str]:
        counts = self.counts
        fetches, accesses = counts["instructions"], counts["loads"] + counts["stores"]
        data_misses = counts["dcache_misses"] + counts["store_misses"]
        data_waits = counts["dcache_misses"] * MISS_CYCLES + counts["store_misses"]
        theirs = self.step.published
        return [
            self.step.name,
            f"{self.dmips:.3f}",
            f"{counts['cycles'] / fetches:.2f}",
            f"{1 - counts['icache_misses'] / fetches:.1%}",
            f"{1 - data_misses / accesses:.1%}",
            f"{1 + counts['icache_misses'] * MISS_CYCLES / fetches:.2f}",
            f"{1 + data_waits / accesses:.2f}",
            str(self.size),
            f"{theirs.row}: {theirs.dmips:.3f}, {theirs.cpi:.2f}, {theirs.size}" if theirs else "",
        ]


def optional_passes(kiln: Kiln) -> set[str]:
    compiler = kiln.folder / "kiln-cc"
    lines = common.run(compiler, "--list-passes").decode().splitlines()

    def is_optional(name: str) -> bool:
        command: list[common.Word] = [compiler, f"-fno-{name}", "-E", "-xc", "-"]
        done = subprocess.run(command, input=b"", capture_output=True, check=False)
        return done.returncode == 0 and not done.stderr

    return set(filter(is_optional, (line.split()[0] for line in lines)))


def counts_per_iteration(kiln: Kiln, image: Path, revision: str | None) -> dict[str, float]:
    totals = []
    few, many = dhrystone.RUNS["psm3d"]
    for runs in few, many:
        hardware = ["--revision", revision] if revision else []
        output = kiln.simulate(image, *hardware, stdin=b"%d\n" % runs).output
        dhrystone.check_values(output.decode(errors="replace"), runs)
        totals.append(json.loads(image.with_suffix(".json").read_text()))
    return {
        key: (totals[1][key] - totals[0][key]) / (many - few)
        for key in totals[0]
        if key != "stalls"
    }


def climb(kiln: Kiln, image: Path) -> list[Result]:
    named = {switch for step in STEPS for switch in step.switches.split()} - {THE_OTHER_PASSES}
    others = optional_passes(kiln) - named
    off = named | others
    results = []
    for step in STEPS:
        off -= others if step.switches == THE_OTHER_PASSES else set(step.switches.split())
        options = [LINKER.get(switch, f"-fno-{switch}") for switch in sorted(off)]
        dhrystone.build(kiln, "psm3d", image, [*dhrystone.GROUND_RULES, *options])
        counts = counts_per_iteration(kiln, image, step.revision)
        results.append(Result(step, counts, common.loaded_bytes(image, only_code=True)))
    return results


def table(results: list[Result]) -> str:
    heads = ["Step", "DMIPS/MHz", "CPI", "Fetch hits", "Data hits", "Fetch latency", "Data latency"]
    heads += ["Bytes", "Published row: DMIPS/MHz, CPI, bytes"]
    rows = [heads, ["---", *["--:"] * 7, "---"], *(result.cells() for result in results)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def chart(results: list[Result]) -> str:
    left, top, pitch, span = 260, 58, 22, 440
    scale = span / max(result.dmips for result in results)
    width, height = left + span + 60, top + pitch * len(results) + 10
    software, hardware, mark = "#3b78b5", "#d08a2e", "#222"
    parts = [label(10, 20, "Dhrystone under the ground rules, in DMIPS/MHz")]
    for x, colour, breadth, meaning in [
        (10, software, 12, "compiler and linker, on revision 17"),
        (260, hardware, 12, "hardware revisions"),
        (420, mark, 3, "the most similar published row"),
    ]:
        parts += [bar(x, 31, breadth, 12, colour), label(x + breadth + 5, 41, meaning)]
    for index, result in enumerate(results):
        y, step = top + pitch * index, result.step
        colour = software if step.revision == OLDEST else hardware
        theirs = step.published.dmips if step.published else 0
        parts += [
            label(left - 8, y + 12, step.name, "end"),
            bar(left, y, result.dmips * scale, 16, colour),
            label(left + max(result.dmips, theirs) * scale + 6, y + 12, f"{result.dmips:.3f}"),
        ]
        if theirs:
            parts.append(bar(left + theirs * scale - 1.5, y - 2, 3, 20, mark))
    return document(width, height, parts)


def check() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--svg", type=Path, help="draw the chart in this file")
    arguments = parser.parse_args()
    with common.scratch() as folder:
        results = climb(arguments.tools, folder / "dhrystone.elf")
    print(table(results))
    if arguments.svg:
        arguments.svg.write_text(chart(results))
    published = STEPS[-1].published
    if published and results[-1].dmips <= published.dmips:
        raise CheckError("the last step does not beat the published result")


if __name__ == "__main__":
    common.main(check)
