#!/usr/bin/env python3
"""Time kiln-sim on CoreMark, plain and profiled, and on a program that does nothing. Give it a
release build. Times are CPU time, the best of three runs.
"""

import common
import coremark

REPEATS, STARTS = 3, 100
ITERATIONS = {"psm3d": 2000, "mc6800": 150}


def check() -> None:
    arguments = common.parser(__doc__, common.TARGETS).parse_args()
    tools = arguments.tools
    simulator = tools.folder / "kiln-sim"

    def seconds(*options: common.Word) -> float:
        return min(common.cpu_seconds(simulator, *options) for _ in range(REPEATS))

    with common.scratch() as folder:
        image, settings, empty = folder / "a.elf", folder / "input", folder / "empty.c"
        empty.write_text("int main(void) { return 0; }\n")
        for target in arguments.targets:
            coremark.build(tools, target, image, ["-O2"])
            settings.write_text(f"0 0 102 {ITERATIONS[target]}\n")
            counts = tools.simulate(image, "--input", settings)
            plain = seconds(image, "--input", settings)
            profiled = seconds(image, "--input", settings, "--profile", folder / "profile")
            tools.build(target, image, empty)
            start = sum(common.cpu_seconds(simulator, image) for _ in range(STARTS)) / STARTS
            print(
                f"{target}: {counts.cycles / plain / 1e6:,.0f} million cycles/s,"
                f" {counts.instructions / plain / 1e6:,.0f} million instructions/s;"
                f" profiling takes {profiled / plain:.1f} times as long;"
                f" an empty program takes {start * 1e3:.1f} ms"
            )


if __name__ == "__main__":
    common.main(check)
