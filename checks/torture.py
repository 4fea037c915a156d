#!/usr/bin/env python3
"""Run GCC's C torture tests and compare the failures with the expected ones.

torture.tsv says which tests apply to each target, and with what options. torture-expected.tsv lists
those that are known to fail, with reasons. The failures of the last runs are kept in
.cache/torture-failures.tsv. RISC-V runs those of PSM3D under QEMU, and needs the packages that
riscv.py lists.
"""

import re
import tarfile
from dataclasses import dataclass
from pathlib import Path

import common
from common import CheckError, Kiln, read_table
from riscv import RV64GC

HERE = Path(__file__).resolve().parent
LAST_FAILURES = common.CACHE / "torture-failures.tsv"
FOLDER_IN_GCC = "/gcc/testsuite/gcc.c-torture/execute/"
MAX_CYCLES = 10_000_000_000
EMULATOR_SECONDS = 120
RISCV = "rv64gcv"
# What GCC's own harness tells the tests about a small machine.
TARGET_OPTIONS = {"psm3d": [], "mc6800": ["-DSTACK_SIZE=8192"], RISCV: ["-march=rv64gcv"]}


@dataclass(frozen=True, order=True)
class Run:
    name: str
    target: str
    level: str


Faults = dict[Run, str | None]


def unpack_tests(folder: Path) -> None:
    package = common.debian_package("gcc-12-source", "12.2.0-14+deb12u1")
    with tarfile.open(next(package.glob("usr/src/gcc-12/gcc-12*.tar.xz"))) as archive:
        for member in archive:
            name = member.name.partition(FOLDER_IN_GCC)[2]
            if name and "/" not in name and (contents := archive.extractfile(member)):
                (folder / name).write_bytes(contents.read())


def build(kiln: Kiln, run: Run, source: Path, options: list[str], image: Path) -> None:
    options = [f"-O{run.level}", *TARGET_OPTIONS[run.target], *options]
    if run.target == RISCV:
        assembly = RV64GC.compile_with_kiln(kiln, source, image.with_suffix(".s"), *options)
        RV64GC.link(image, assembly, *RV64GC.system())
    else:
        kiln.build(run.target, image, *options, source)


def attempt(kiln: Kiln, run: Run, source: Path, options: list[str]) -> str | None:
    """Builds and runs a test, and describes its failure in one line."""
    with common.scratch() as folder:
        image, step = folder / "test.elf", "build"
        try:
            build(kiln, run, source, options, image)
            step = "run"
            if run.target == RISCV:
                common.run(*RV64GC.emulator(), image, folder=folder, timeout=EMULATOR_SECONDS)
            else:
                kiln.simulate(image, "--max-cycles", str(MAX_CYCLES))
        except CheckError as error:
            details = re.sub(r"^.*?: (?=exit status)", "", str(error))
            return f"{step}: {' '.join(details.split())[:240]}"
    return None


def last_failures() -> Faults:
    rows = read_table(LAST_FAILURES) if LAST_FAILURES.exists() else []
    return {Run(row["file"], row["target"], row["level"]): row["fault"] for row in rows}


def remember(faults: Faults) -> None:
    lines = [
        f"{run.name}\t{run.target}\t{run.level}\t{fault}\n"
        for run, fault in sorted({**last_failures(), **faults}.items())
        if fault
    ]
    LAST_FAILURES.write_text("file\ttarget\tlevel\tfault\n" + "".join(lines))


def print_totals(faults: Faults) -> None:
    for target in sorted({run.target for run in faults}):
        runs = [run for run in faults if run.target == target]
        for level in sorted({run.level for run in runs}):
            results = [faults[run] for run in runs if run.level == level]
            print(f"{target} -O{level}: {results.count(None)} of {len(results)} pass")
        names = {run.name for run in runs}
        passing = names - {run.name for run in runs if faults[run]}
        print(f"{target}: {len(passing)} of {len(names)} pass at each of these levels")


def surprises(faults: Faults) -> list[Run]:
    expected = read_table(HERE / "torture-expected.tsv")
    listed = {
        Run(row["file"], target, level)
        for row in expected
        for target in row["targets"].split()
        for level in row["levels"].split()
    }
    return [run for run, fault in sorted(faults.items()) if bool(fault) != (run in listed)]


def check() -> None:
    parser = common.parser(__doc__, list(TARGET_OPTIONS))
    parser.add_argument("--tests", nargs="+", default=[], help="default: all that apply")
    parser.add_argument("--levels", nargs="+", choices=list("0123s"), default=list("02s"))
    parser.add_argument("--failed", action="store_true", help="only what failed when last run")
    parser.add_argument("--options", default="", help="more options for kiln-cc")
    args = parser.parse_args()
    table = {row["file"]: row for row in read_table(HERE / "torture.tsv")}
    names = [Path(test).with_suffix(".c").name for test in args.tests] or list(table)
    if unknown := [name for name in names if name not in table]:
        raise CheckError(f"not in torture.tsv: {' '.join(unknown)}")
    tests = common.cached("gcc-12-torture", unpack_tests)
    runs = [
        Run(name, target, level)
        for name in names
        for target in args.targets
        for level in args.levels
        if table[name]["psm3d" if target == RISCV else target] == "yes"
    ]
    if args.failed:
        runs = sorted(set(runs) & set(last_failures()))

    def work(run: Run) -> str | None:
        options = f"{table[run.name]['options']} {args.options}".split()
        return attempt(args.tools, run, tests / run.name, options)

    faults = dict(zip(runs, common.parallel(work, runs, args.jobs), strict=True))
    remember(faults)
    unexpected = surprises(faults)
    for run in unexpected:
        print(f"{run.name} {run.target} -O{run.level}: {faults[run] or 'passes, but is listed'}")
    print_totals(faults)
    if unexpected:
        raise CheckError(f"{len(unexpected)} results differ from torture-expected.tsv")


if __name__ == "__main__":
    common.main(check)
