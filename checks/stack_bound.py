#!/usr/bin/env python3
"""Compare the linker's bound on the stack with the depth that the simulator sees, for every test
program and benchmark.
"""

import itertools
import json
import re
from pathlib import Path

import common
from common import ROOT, CheckError, Kiln

FOLDERS = ["tests/programs", "bench"]


def directive(source: Path, name: str) -> list[str]:
    found = re.search(rf"^// {name}:(.*)", source.read_text(errors="replace")[:400], re.MULTILINE)
    return found[1].replace(",", " ").split() if found else []


def measure(kiln: Kiln, source: Path, target: str, level: str) -> tuple[int | None, int]:
    """The bound, if there is one, and the depth reached."""
    with common.scratch() as folder:
        image = kiln.build(target, folder / "a.elf", level, *directive(source, "options"), source)
        report = common.run(kiln.folder / "kiln-map", "--json", "--top=0", image)
        stack = json.loads(report)["stack"]
        if stack["unbounded"]:
            return None, 0
        typed = source.with_suffix(".in")
        stdin = typed.read_bytes() if typed.exists() else b""
        kiln.simulate(image, "--profile", folder / "profile", stdin=stdin)
        seen = json.loads((folder / "profile").read_text())["stack_bytes"]
    if seen > stack["bytes"]:
        raise CheckError(
            f"{source} {target} {level}: the bound is {stack['bytes']}, the run {seen}"
        )
    return stack["bytes"], seen


def check() -> None:
    parser = common.parser(__doc__, common.TARGETS)
    parser.add_argument("--levels", default="0 2 s", help="the optimization levels to build at")
    arguments = parser.parse_args()
    sources = sorted(path for name in FOLDERS for path in (ROOT / name).rglob("*.c"))
    levels = [f"-O{level}" for level in arguments.levels.split()]
    for target in arguments.targets:
        suitable = [path for path in sources if target in (directive(path, "targets") or [target])]
        builds = list(itertools.product(suitable, [target], levels))
        results = common.parallel(
            lambda build: measure(arguments.tools, *build), builds, arguments.jobs
        )
        bounded = [(bound, seen) for bound, seen in results if bound is not None]
        if not bounded:
            raise CheckError(f"no program has a bound on {target}")
        exact = sum(bound == seen for bound, seen in bounded)
        print(
            f"{target}: {len(bounded)} of {len(builds)} builds have a bound; "
            f"none passes it, {exact} reach it"
        )


if __name__ == "__main__":
    common.main(check)
