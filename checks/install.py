#!/usr/bin/env python3
"""Install Kiln in each way, and use each installation outside the checkout: to build and run
firmware with nothing else on the PATH, and through make and CMake. Needs both of those.

The archive packs the tools under test. The other two ways each make a release build.
"""

import os
import shutil
import tarfile
from pathlib import Path

import common
from common import ROOT, CheckError, Word

GREETING = b"Hello from C and assembly (25 characters)\n"


def from_archive(prefix: Path, tools: Path) -> Path:
    archive = common.run(ROOT / "packaging/release", tools).decode().strip()
    with tarfile.open(ROOT / archive) as contents:
        contents.extractall(prefix, filter="data")
    return next(prefix.iterdir())


def from_cargo(prefix: Path, way: str) -> None:
    # Given the checkout's target folder, a git install would take that build and compile nothing.
    source: Word = ROOT.as_uri() if way == "git" else ROOT
    command = ["env", "-u", "CARGO_TARGET_DIR", "cargo", "install", "--locked"]
    common.run(*command, "--root", prefix, f"--{way}", source)


def use_alone(prefix: Path, work: Path) -> None:
    expected = {main.stem for main in (ROOT / "src/bin").iterdir()}
    if {tool.name for tool in (prefix / "bin").iterdir()} != expected:
        raise CheckError(f"{prefix}/bin does not hold just {sorted(expected)}")
    alone = ["env", "-i", f"PATH={prefix / 'bin'}", f"HOME={work}"]
    (work / "main.c").write_text('#include <stdio.h>\nint main(void) { printf("%d", 6 * 7); }\n')
    for board, image in [("rom6800", "a.s19"), ("spartan3e", "a.mem")]:
        common.run(*alone, "kiln-cc", "--board", board, "main.c", "-o", image, folder=work)
        output = common.run(*alone, "kiln-sim", "--board", board, image, folder=work)
        common.expect_same(board, output, b"42")


def use_build_systems(prefix: Path, work: Path) -> None:
    """Each must build the example, and after a header changes compile again what includes it."""
    project = shutil.copytree(ROOT / "examples/mixed", work / "mixed")
    toolchain = next(prefix.glob("share/kiln/kiln.cmake"), ROOT / "packaging/kiln.cmake")

    def run(*command: Word) -> bytes:
        path = f"PATH={prefix / 'bin'}:{os.environ['PATH']}"
        return common.run("env", path, *command, folder=project)

    for target in common.TARGETS:
        run("cmake", "-B", target, "--toolchain", toolchain, f"-DKILN_BOARD={target}")
        builds = {
            f"build/{target}/mixed.elf": ["make", f"TARGET={target}"],
            f"{target}/mixed.elf": ["cmake", "--build", target],
        }
        for image, build in builds.items():
            run(*build)
            common.expect_same(image, run("kiln-sim", image), GREETING)
            unchanged = run(*build)
            (project / "text.h").touch()
            if b"main.c" in unchanged or b"main.c" not in run(*build):
                raise CheckError(f"{build[0]} does not follow the dependency files")
        run("ctest", "--test-dir", target)


def check() -> None:
    parser = common.parser(__doc__)
    every_way = ["archive", "path", "git"]
    parser.add_argument("--ways", nargs="+", choices=every_way, default=every_way)
    arguments = parser.parse_args()
    for way in arguments.ways:
        with common.scratch() as folder:
            prefix, work = folder / "an installation", folder / "a project"
            work.mkdir()
            if way == "archive":
                prefix = from_archive(prefix, arguments.tools.folder)
            else:
                from_cargo(prefix, way)
            use_alone(prefix, work)
            use_build_systems(prefix, work)
        print(f"{way}: the installed tools work alone, with make and with CMake", flush=True)


if __name__ == "__main__":
    common.main(check)
