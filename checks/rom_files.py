#!/usr/bin/env python3
"""Have srec_cat and the 68HC11 binutils read what the linker writes.

Needs Debian's srecord and binutils-m68hc1x.
"""

import re
from pathlib import Path

import common
from common import ROOT, CheckError, Kiln, Word, run

SHELL = ROOT / "examples/shell"
SOURCES = [SHELL / "shell.c", SHELL / "serial.c"]
# For each board: its file, where a raw image starts, and the byte in its gaps.
BOARDS = {
    "rom6800": ("rom6800", 0xE000, 0xFF),
    "altair680": ("altair680", 0, 0),
    "psm3d-rom": (str(SHELL / "psm3d-rom.toml"), 0, 0xFF),
    "psm3d": ("psm3d", 0, 0),
}
READERS = {"s19": "-Motorola", "hex": "-Intel", "mcs": "-Intel"}


def build(kiln: Kiln, board: str, image: Path, *sources: Path) -> Path:
    run(kiln.folder / "kiln-cc", "--board", board, *sources, "-o", image)
    return image


def check_records(kiln: Kiln, folder: Path) -> None:
    # Its bytes reach past 64 KiB, where the records need longer addresses.
    large = folder / "large.c"
    large.write_text("volatile int t[20000] = {1, [19999] = 2}; int main(void) { return t[0]; }")
    for name, (board, start, fill) in BOARDS.items():
        sources = [large] if name == "psm3d" else SOURCES
        expected = build(kiln, board, folder / "fw.bin", *sources).read_bytes()
        span = [str(start), str(start + len(expected))]
        for extension, reader in READERS.items():
            image = build(kiln, board, folder / f"fw.{extension}", *sources)
            shaped: list[Word] = [image, reader, "-fill", str(fill), *span, "-offset", str(-start)]
            if run("srec_cat", *shaped, "-o", "-", "-Binary") != expected:
                raise CheckError(f"srec_cat reads other bytes from {name}'s .{extension} file")
        print(f"{name}: srec_cat reads {len(expected)} bytes back from .s19, .hex and .mcs")


def check_binutils(kiln: Kiln, folder: Path) -> None:
    image = build(kiln, "rom6800", folder / "fw.elf", *SOURCES)
    expected = build(kiln, "rom6800", folder / "fw.bin", *SOURCES).read_bytes()
    run("m68hc11-objcopy", "-O", "binary", "--gap-fill", "0xFF", image, folder / "copy.bin")
    if (folder / "copy.bin").read_bytes() != expected:
        raise CheckError("m68hc11-objcopy makes another ROM from the ELF image")
    listing = run("m68hc11-objdump", "-d", "-l", image).decode()
    if not re.search(r"<__start>:.*?\tlds\t", listing, re.DOTALL) or "shell.c:" not in listing:
        raise CheckError(f"m68hc11-objdump -d -l lacks start-up or source lines:\n{listing[:900]}")

    member, archive = folder / "shell.o", folder / "libshell.a"
    run(kiln.folder / "kiln-cc", "--board", "rom6800", "-c", SOURCES[0], "-o", member)
    run(kiln.folder / "kiln-ar", "rcs", archive, member)
    if not re.search(
        r"R_M68HC11_16\s+_serial_read", run("m68hc11-objdump", "-dr", archive).decode()
    ):
        raise CheckError("m68hc11-objdump -dr does not show the archive's relocations")
    if b"_main in shell.o" not in run("m68hc11-nm", "-s", archive):
        raise CheckError("m68hc11-nm does not find the archive's index")
    print("m68hc11-objdump, -objcopy and -nm read an image, an object and an archive")


def check() -> None:
    kiln = common.parser(__doc__).parse_args().tools
    with common.scratch() as folder:
        check_records(kiln, folder)
        check_binutils(kiln, folder)


if __name__ == "__main__":
    common.main(check)
