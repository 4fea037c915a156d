#!/usr/bin/env python3
"""Compare Csmith's random programs on PSM3D with the host's GCC in the same data model.

`gcc -m32 -funsigned-char` has PSM3D's sizes, alignments and byte order. A seed whose program does
not end on the host is passed over. The host's results are kept in the cache, so a second run costs
only Kiln's part. Needs an x86 host, and Debian's csmith and libcsmith-dev.
"""

import hashlib
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import common
from common import CheckError, Kiln

RUNTIME = common.PROGRAMS / "csmith"
SAFE_MATH = Path("/usr/include/csmith/safe_math.h")
SIZE = "--max-block-depth 3 --max-array-dim 2 --max-array-len-per-dim 5 --max-expr-complexity 6"
SHAPES = [
    "--max-funcs 3",
    "--max-funcs 4 --no-volatiles --no-longlong",
    "--max-funcs 2 --no-pointers --max-block-size 6",
    "--max-funcs 3 --no-volatiles --inline-function",
    "--max-funcs 5 --max-block-size 3 --no-math64",
]
LEVELS = ["-O2", "-Os", "-O2 -fno-lto", "-O3", "-O1", "-Os -fno-lto", "-O0"]
HOST = ["gcc", "-m32", "-w", "-funsigned-char", "-fno-pic", "-ffreestanding", "-nostdinc", "-pipe"]


@dataclass
class Csmith:
    cache: Path
    safe_functions: dict[str, str]

    def write(self, seed: int, folder: Path) -> Path:
        """Writes a program, and beside it just the safe arithmetic that it calls."""
        options = f"--seed {seed} --concise --no-argc {SIZE} {SHAPES[seed % len(SHAPES)]}"
        text = common.run("csmith", *options.split(), folder=folder).decode()
        if re.search(r"&[gl]_\d+[][\d]*\.f", text):
            # A pointer to a packed member may be misaligned, which only x86 forgives.
            text = text.replace("#pragma pack(1)", "")
        used = sorted(set(re.findall(r"\bsafe_(\w+)", text)))
        (folder / "safe_integers.h").write_text("".join(self.safe_functions[n] for n in used))
        (folder / "csmith.h").write_bytes((RUNTIME / "csmith.h").read_bytes())
        (folder / "program.c").write_text(text)
        return folder / "program.c"

    def expected(self, seed: int, source: Path) -> bytes:
        """The host's output, which is empty if the program does not end."""
        known = self.cache / str(seed)
        if not known.exists():
            program = source.with_suffix("")
            link: list[common.Word] = ["-static", "-nostdlib", self.cache / "host.a", "-o", program]
            common.run(*HOST, "-I", common.ROOT / "libc/include", source, "-u_start", *link)
            try:
                known.write_bytes(common.run(program))
            except CheckError:
                known.write_bytes(b"")
        return known.read_bytes()


def build_host_runtime(folder: Path) -> None:
    library = common.ROOT / "libc"
    helpers = [*library.glob("src/arith/*di[34].c"), *library.glob("src/string/mem*.c")]
    common.run(*HOST, "-I", library / "include", "-c", RUNTIME / "host.c", *helpers, folder=folder)
    common.run("ar", "rcs", "host.a", *sorted(folder.glob("*.o")), folder=folder)


def prepare() -> Csmith:
    with common.scratch() as folder:
        version = common.run("csmith", "--version", folder=folder)
    recipe = version + repr((SIZE, SHAPES)).encode()
    key = hashlib.sha256(recipe + (RUNTIME / "csmith.h").read_bytes()).hexdigest()[:12]
    pattern = re.compile(r"^STATIC \w+\nFUNC_NAME\((\w+)\).*?^\}\n", re.MULTILINE | re.DOTALL)
    functions = {match[1]: match[0] for match in pattern.finditer(SAFE_MATH.read_text())}
    return Csmith(common.cached(f"csmith-{key}", build_host_runtime), functions)


def compare(csmith: Csmith, kiln: Kiln, seed: int, folder: Path, guided: bool) -> bool:
    """Whether the seed's program ends. Fails if Kiln gives another result."""
    source = csmith.write(seed, folder)
    expected = csmith.expected(seed, source)
    if expected:
        level = LEVELS[seed % len(LEVELS)]
        image = kiln.build("psm3d", folder / "program.elf", *level.split(), source)
        if guided:
            profile = folder / "program.profile"
            kiln.simulate(image, "--max-cycles", "1000000000", "--profile", profile)
            use = f"-fprofile-use={profile}" if seed % 3 else f"-Wl,--profile,{profile}"
            kiln.build("psm3d", image, *level.split(), use, source)
        found = kiln.simulate(image, "--max-cycles", "1000000000").output
        common.expect_same(f"checksum at {level}", found, expected)
    return bool(expected)


def check() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=10_000, help="how many programs to compare")
    parser.add_argument("--keep", type=Path, help="leave each failing program in this folder")
    parser.add_argument("--guided", action="store_true", help="build again with a profile")
    arguments = parser.parse_args()
    csmith = prepare()

    def attempt(seed: int) -> str:
        with common.scratch() as folder:
            try:
                ends = compare(csmith, arguments.tools, seed, folder, arguments.guided)
                return "agreed" if ends else "endless"
            except CheckError as error:
                print(f"seed {seed}: {error}", flush=True)
                if arguments.keep:
                    arguments.keep.mkdir(parents=True, exist_ok=True)
                    common.run("cp", "-rT", folder, arguments.keep / str(seed))
                return "failed"

    seeds, results = itertools.count(arguments.first), list[str]()
    while missing := arguments.count - len(results) + results.count("endless"):
        batch = itertools.islice(seeds, min(missing, 500))
        results += common.parallel(attempt, batch, arguments.jobs)
        print(f"{results.count('agreed')} agree, {results.count('failed')} fail", flush=True)
    print(f"{results.count('endless')} more do not end on the host")
    if "failed" in results:
        raise CheckError("Kiln and the host disagree")


if __name__ == "__main__":
    common.main(check)
