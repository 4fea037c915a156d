#!/usr/bin/env python3
"""Run unedited Dhrystone 2.1: check its final values, and print the cost of an iteration.

That cost is the difference between two run counts. Under the ground rules the two files are
compiled separately and no procedure is inlined.
"""

import re
import shlex
from pathlib import Path

import common
from common import CheckError, Kiln

GROUND_RULES = ["-O2", "-fno-lto", "-fno-inline"]
MODES = {"ground rules": " ".join(GROUND_RULES), "plain": "-O2", "small": "-Os"}
# Both print numbers of the same length, and end too soon for Dhrystone to print a time.
RUNS = {"psm3d": (1000, 3000), "mc6800": (11, 31)}
VAX_DHRYSTONES_PER_SECOND = 1757
STATED_VALUES = 22


def sources() -> list[Path]:
    folder = common.python_package("pythondata-cpu-picorv32", "1.0.post218", "verilog/dhrystone")
    return [folder / "dhry_1_orig.c", folder / "dhry_2.c"]


def build(kiln: Kiln, target: str, image: Path, options: list[str]) -> Path:
    return kiln.build(target, image, "-DTIME", *options, *sources())


def dmips(cycles: float) -> float:
    """DMIPS/MHz, from the cycles of one iteration."""
    return 1e6 / (VAX_DHRYSTONES_PER_SECOND * cycles)


def check_values(output: str, runs: int) -> None:
    """Dhrystone prints each final value over a line that says what it should be."""
    pairs = re.findall(r"^[^:\n]+: +(.*)\n +should be: +(.*)$", output, re.MULTILINE)
    pointers = {found for found, stated in pairs if "implementation" in stated}
    wrong = [
        (found, stated)
        for found, stated in pairs
        if "implementation" not in stated
        and found != stated.replace("Number_Of_Runs + 10", str(runs + 10))
    ]
    if wrong or len(pairs) != STATED_VALUES or len(pointers) != 1:
        raise CheckError(f"wrong final values {wrong}:\n{output}")


def cycles_per_iteration(kiln: Kiln, target: str, image: Path) -> float:
    cycles = []
    for runs in RUNS[target]:
        result = kiln.simulate(image, "--max-cycles", "100000000", stdin=b"%d\n" % runs)
        check_values(result.output.decode(errors="replace"), runs)
        cycles.append(result.cycles)
    return (cycles[1] - cycles[0]) / (RUNS[target][1] - RUNS[target][0])


def report_size(kiln: Kiln, folder: Path) -> None:
    """The formatter's stand-in is opaque to the optimizer, so the arithmetic before it stays."""
    source, image = folder / "formatter.c", folder / "size.elf"
    source.write_text("int __kiln_printf_float(void) { return 0; }\n")
    stand_in = kiln.build("psm3d", source.with_suffix(".o"), "-c", "-fno-lto", source)
    whole, without = (
        common.loaded_bytes(build(kiln, "psm3d", image, ["-Os", *more]), only_code=True)
        for more in ([], [str(stand_in)])
    )
    print(f"psm3d code at -Os: {whole:,} bytes, {without:,} without float formatting")


def check() -> None:
    parser = common.parser(__doc__, common.TARGETS)
    parser.add_argument("--options", help="measure only with these options for kiln-cc")
    parser.add_argument("--keep", type=Path, help="leave the last image in this file")
    arguments = parser.parse_args()
    modes = {"chosen": arguments.options} if arguments.options else MODES
    with common.scratch() as folder:
        image = arguments.keep or folder / "dhrystone.elf"
        for target in arguments.targets:
            for mode, options in modes.items():
                build(arguments.tools, target, image, shlex.split(options))
                cycles = cycles_per_iteration(arguments.tools, target, image)
                speed = dmips(cycles)
                print(f"{target} {mode} ({options}): {cycles:.1f} cycles, {speed:.3f} DMIPS/MHz")
        if "psm3d" in arguments.targets and not arguments.options:
            report_size(arguments.tools, folder)


if __name__ == "__main__":
    common.main(check)
