#!/usr/bin/env python3
"""Measure GCC and Clang on RV32IM, the yardstick for PSM3D, and compare with bench/'s figures.

For each program: the instructions executed at the better of -O2 and -O3, and GCC's bytes at -Os.
"""

from pathlib import Path

import benchmarks
import common
from riscv import RV32IM

COLUMNS = ["rv32_gcc_insns", "rv32_clang_insns", "rv32_gcc_Os_bytes"]
TOLERANCE = 0.01


def measure(source: Path) -> list[int]:
    with common.scratch() as folder:

        def build(compiler: str, level: str) -> Path:
            compiled = RV32IM.compile(compiler, source, folder / "program.o", level)
            return RV32IM.link(folder / source.stem, compiled, small=level == "-Os")

        counts = [
            min(RV32IM.instructions(build(c, level)) for level in ["-O2", "-O3"])
            for c in ["gcc", "clang"]
        ]
        return [*counts, common.loaded_bytes(build("gcc", "-Os"))]


def check() -> None:
    arguments = common.parser(__doc__).parse_args()
    print("program", *COLUMNS, sep="\t")
    wrong = []
    for folder in (common.ROOT / name for name in benchmarks.SETS.values()):
        rows = common.read_table(folder / "baselines.tsv")
        sources = [folder / f"{row['program']}.c" for row in rows]
        for row, found in zip(rows, common.parallel(measure, sources, arguments.jobs), strict=True):
            print(row["program"], *found, sep="\t")
            recorded = [int(row.get(column, 0)) for column in COLUMNS]
            if any(abs(a - b) > a * TOLERANCE for a, b in zip(found, recorded, strict=True)):
                wrong.append(row["program"])
    if wrong:
        raise common.CheckError(f"the recorded figures differ for {', '.join(wrong)}")


if __name__ == "__main__":
    common.main(check)
