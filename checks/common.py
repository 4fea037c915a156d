"""What the outside checks share: downloading pinned inputs once, and running Kiln's tools.

Inputs go under `.cache/`, which git ignores. Each appears there by one rename, so an interrupted
download leaves nothing behind that looks complete.
"""

import argparse
import csv
import json
import os
import resource
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / ".cache"
PROGRAMS = ROOT / "checks/programs"
TARGETS = ["psm3d", "mc6800"]

Word = str | Path
Item = TypeVar("Item")
Result = TypeVar("Result")


class CheckError(Exception):
    """A step failed, or a result was wrong."""


def run(
    *command: Word,
    folder: Path | None = None,
    stdin: bytes = b"",
    timeout: float | None = None,
) -> bytes:
    """The output of a command that must succeed."""
    text = " ".join(map(str, command))
    try:
        done = subprocess.run(
            command, cwd=folder, input=stdin, capture_output=True, timeout=timeout, check=False
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CheckError(f"{text}: {error}") from error
    if done.returncode != 0:
        details = (done.stdout[-500:] + done.stderr[-2000:]).decode(errors="replace")
        raise CheckError(f"{text}: exit status {done.returncode}\n{details}")
    return done.stdout


def cpu_seconds(*command: Word) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kiln-check-") as name:
        yield Path(name)


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """The folder `.cache/NAME`, which `fill` writes the first time."""
    folder = CACHE / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
            partial = Path(staging, "partial")
            partial.mkdir()
            fill(partial)
            if not folder.exists():
                partial.rename(folder)
    return folder


def python_package(name: str, version: str, inside: str) -> Path:
    """The folder of a PyPI wheel whose path ends in `inside`."""

    def fill(folder: Path) -> None:
        with scratch() as download:
            pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
            run(*pip, f"{name}=={version}", folder=download)
            with zipfile.ZipFile(next(download.glob("*.whl"))) as wheel:
                wheel.extractall(folder, [n for n in wheel.namelist() if f"/{inside}/" in n])

    return next(cached(f"{name}-{version}", fill).glob(f"*/{inside}"))


def crate(name: str, version: str) -> Path:
    """The sources of a crate."""

    def fill(folder: Path) -> None:
        with scratch() as project:
            (project / "Cargo.toml").write_text(
                '[package]\nname = "fetch"\nedition = "2021"\n[lib]\npath = "lib.rs"\n'
                f'[dependencies]\n{name} = "={version}"\n[workspace]\n'
            )
            (project / "lib.rs").touch()
            run("cargo", "vendor", "--respect-source-config", folder, folder=project)

    return cached(f"{name}-{version}", fill) / name


def debian_package(name: str, version: str) -> Path:
    """The files of a Debian package, unpacked and not installed."""

    def fill(folder: Path) -> None:
        with scratch() as download:
            run("apt-get", "download", f"{name}={version}", folder=download)
            files = run("dpkg-deb", "--fsys-tarfile", next(download.glob("*.deb")))
            (download / "files.tar").write_bytes(files)
            with tarfile.open(download / "files.tar") as archive:
                archive.extractall(folder, filter="tar")

    return cached(f"{name}-{version}", fill)


def read_table(path: Path) -> list[dict[str, str]]:
    """The rows of a tab-separated file, by its heads."""
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def loaded_bytes(image: Path, only_code: bool = False) -> int:
    """The code and initialized data of an ELF32 image: the allocated sections with contents."""
    elf = image.read_bytes()
    order = "<" if elf[5] == 1 else ">"
    (table,) = struct.unpack_from(order + "I", elf, 32)
    stride, count = struct.unpack_from(order + "HH", elf, 46)
    sections = (struct.unpack_from(order + "6I", elf, table + n * stride) for n in range(count))
    no_bits, allocated, executable = 8, 2, 4
    flag = executable if only_code else allocated
    return sum(size for _, kind, flags, _, _, size in sections if flags & flag and kind != no_bits)


@dataclass
class Run:
    output: bytes
    cycles: int
    instructions: int


@dataclass
class Kiln:
    """The tools under test."""

    folder: Path

    def build(self, target: str, image: Path, *arguments: Word) -> Path:
        run(self.folder / "kiln-cc", "--target", target, "-w", *arguments, "-o", image)
        return image

    def simulate(self, image: Path, *arguments: Word, stdin: bytes = b"") -> Run:
        """Runs an image that must exit with status 0."""
        stats = image.with_suffix(".json")
        output = run(self.folder / "kiln-sim", image, "--stats", stats, *arguments, stdin=stdin)
        counts = json.loads(stats.read_text())
        return Run(output, counts["cycles"], counts["instructions"])


def host_build(program: Path, *arguments: Word) -> Path:
    """Builds with the host's GCC, with `char` unsigned and floating point strict, as Kiln has."""
    run("gcc", "-w", "-funsigned-char", "-ffp-contract=off", *arguments, "-lm", "-o", program)
    return program


def expect_same(what: str, found: bytes, expected: bytes) -> None:
    """Fails at the first line that differs."""
    if found == expected:
        return
    pairs = zip([*found.splitlines(), b"(end)"], [*expected.splitlines(), b"(end)"], strict=False)
    differences = ((n, a, b) for n, (a, b) in enumerate(pairs, 1) if a != b)
    line, ours, theirs = next(differences, (0, found[-80:], expected[-80:]))
    raise CheckError(f"{what}, line {line}: found {ours!r}, expected {theirs!r}")


def parallel(work: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """The results in the order of the items."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def parser(description: str | None, targets: Sequence[str] = ()) -> argparse.ArgumentParser:
    """The options of every check: `tools` is a `Kiln`. With `targets`, a choice among those."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument(
        "--tools",
        type=lambda name: Kiln(Path(name).resolve()),
        default=str(ROOT / "target/debug"),
        help="the folder of kiln-cc and the other tools",
    )
    options.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    if targets:
        options.add_argument(
            "--target", dest="targets", nargs="+", choices=targets, default=targets
        )
    return options


def main(check: Callable[[], None]) -> None:
    """Runs a check, and turns its failure into a message and exit status 1."""
    try:
        check()
    except CheckError as error:
        sys.exit(f"FAILED: {error}")
