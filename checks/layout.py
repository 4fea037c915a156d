#!/usr/bin/env python3
"""Measure what function order does to the instruction cache, on five large PSM3D programs.

Each is profiled on one input and measured on another. All its builds must print the same.
"""

import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import common
import coremark
import real_programs
from common import PROGRAMS, CheckError, Kiln, Word

INPUTS = PROGRAMS / "layout"
BUILDS = ["Source order", "Static order", "`--profile`", "`-fprofile-use`", "Both"]


Builder = Callable[[Kiln, str, Path, list[str]], Path]


@dataclass
class Workload:
    build: Builder
    profiled: bytes
    measured: bytes
    #: An input that Kiln's placement was not tuned on.
    untuned: bytes


def builder(sources: Callable[[], list[Word]]) -> Builder:
    return lambda kiln, target, image, options: kiln.build(target, image, *options, *sources())


def inputs(*names: str) -> list[bytes]:
    return [(INPUTS / name).read_bytes() for name in names]


WORKLOADS = {
    "lua": Workload(
        builder(real_programs.lua), *inputs("profiled.lua", "measured.lua", "../work.lua")
    ),
    "sqlite": Workload(
        builder(real_programs.sqlite), *inputs("profiled.sql", "measured.sql", "../work.sql")
    ),
    "zlib": Workload(
        builder(real_programs.zlib), *inputs("profiled.sql", "measured.lua", "../work.sql")
    ),
    "coremark": Workload(coremark.build, b"13333 13333 102 3\n", b"0 0 102 10\n", b"8 8 8 12\n"),
    "floats": Workload(
        builder(lambda: [INPUTS / "floats.c"]), b"1 300\n", b"2 1000\n", b"77 800\n"
    ),
}


def measure(kiln: Kiln, image: Path, stdin: bytes) -> tuple[int, int, list[bytes]]:
    """Misses, cycles, and the lines printed, apart from CoreMark's own timings."""
    result = kiln.simulate(image, stdin=stdin)
    misses = json.loads(image.with_suffix(".json").read_text())["icache_misses"]
    timings = (b"Total t", b"Iterations/Sec", b"CoreMark 1.0")
    return (
        misses,
        result.cycles,
        [line for line in result.output.splitlines() if not line.startswith(timings)],
    )


def compare(kiln: Kiln, name: str, folder: Path, untuned: bool) -> list[tuple[int, int]]:
    """The misses and cycles of each of the builds."""
    workload, profile = WORKLOADS[name], folder / f"{name}.profile"
    static = workload.build(kiln, "psm3d", folder / f"{name}.elf", [])
    kiln.simulate(static, "--profile", profile, stdin=workload.profiled)
    others = {
        "source": "-Wl,--function-order,source",
        "placed": f"-Wl,--profile,{profile}",
        "guided": f"-fprofile-use={profile}",
    }
    images = [
        workload.build(kiln, "psm3d", folder / f"{name}-{key}.elf", [option])
        for key, option in others.items()
    ]
    images.insert(1, static)
    again = folder / f"{name}-guided.profile"
    kiln.simulate(images[-1], "--profile", again, stdin=workload.profiled)
    both = [others["guided"], f"-Wl,--profile,{again}"]
    images.append(workload.build(kiln, "psm3d", folder / f"{name}-both.elf", both))
    stdin = workload.untuned if untuned else workload.measured
    results = [measure(kiln, image, stdin) for image in images]
    if any(printed != results[0][2] for _, _, printed in results):
        raise CheckError(f"the builds of {name} print different things")
    return [(misses, cycles) for misses, cycles, _ in results]


def time_placement(kiln: Kiln, folder: Path) -> None:
    """Links SQLite from objects, so that the compiler's time is left out."""
    *flags, driver, library = real_programs.sqlite()
    objects = [
        kiln.build("psm3d", folder / f"{n}.o", "-c", "-fno-lto", *flags, c)
        for n, c in enumerate([driver, library])
    ]
    link: list[Word] = [kiln.folder / "kiln-ld", *objects, "-o", folder / "linked.elf"]
    common.run(*link)
    kiln.simulate(
        folder / "linked.elf",
        "--profile",
        folder / "linked.profile",
        stdin=WORKLOADS["sqlite"].profiled,
    )
    start = time.monotonic()
    common.run(*link, "--profile", folder / "linked.profile")
    print(f"\nkiln-ld --profile links SQLite in {time.monotonic() - start:.2f} s")


def check() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--programs", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--keep", type=Path, help="leave the images and profiles in this folder")
    parser.add_argument("--untuned", action="store_true", help="measure on the untuned inputs")
    arguments = parser.parse_args()
    print(
        f"| Program | {BUILDS[0]}: misses, cycles | "
        + " | ".join(BUILDS[1:])
        + " |\n"
        + "|---" * (len(BUILDS) + 1)
        + "|"
    )
    shares, speeds = [], []
    with common.scratch() as scratch:
        folder = arguments.keep or scratch
        for name in arguments.programs:
            (misses, cycles), *others = compare(arguments.tools, name, folder, arguments.untuned)
            shares.append([other / misses for other, _ in others])
            speeds.append([cycles / other for _, other in others])
            cells = (
                f"{share:.2f}, {speed:.2f}×"
                for share, speed in zip(shares[-1], speeds[-1], strict=True)
            )
            print(
                f"| {name} | {misses:,}, {cycles:,} | " + " | ".join(cells) + " |",
                flush=True,
            )
        share_means, speed_means = (
            [statistics.geometric_mean(c) for c in zip(*t, strict=True)] for t in (shares, speeds)
        )
        cells = (
            f"{share:.2f}, {speed:.2f}×"
            for share, speed in zip(share_means, speed_means, strict=True)
        )
        print("| Geometric mean | | " + " | ".join(cells) + " |")
        if "sqlite" in arguments.programs:
            time_placement(arguments.tools, folder)


if __name__ == "__main__":
    common.main(check)
