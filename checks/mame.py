#!/usr/bin/env python3
"""Compare kiln-sim with MAME on the MC6800: each opcode's results, flags and cycles, for every pair
of operand bytes. `wai` is left out, as it needs an interrupt. Needs Debian's mame.

One program runs on both. In MAME it is loaded into an SWTPC by a script, which also plays the part
of the default board's console.
"""

import os
import shutil
from pathlib import Path

import common
import opcodes

ROM_START, ROM_SIZE, CLOCK_HZ = 0xE000, 1024, 1_000_000

BOARD = """
name = "walk"
target = "mc6800"
clock_hz = 1
console = "host"
memory = [
    { name = "ram", kind = "ram", start = 0, size = 0x8000 },
    { name = "rom", kind = "rom", start = 0xFFF8, size = 8 },
]
layout = { code = "ram", data = "ram", raw_start = 0 }
stack = { top = 0x1000 }
device = [{ kind = "host", address = 0xFEF0 }]
"""

# The ROM waits for the script to store a `jmp` at address 0, and goes there.
WAIT_FOR_LOAD = bytes.fromhex("9600 817E 26FA 7E0000")

SCRIPT = f"""
local space = manager.machine.devices[":maincpu"].spaces["program"]
local program = io.open("walk.bin", "rb"):read("a")
for address = 0x100, math.min(#program, 0x6000) - 1 do
  space:write_u8(address, program:byte(address + 1))
end
space:write_u16(1, 0x100)
space:write_u8(0, 0x7E)
local out, high = io.open("mame.txt", "w"), 0
tap = space:install_write_tap(0xFEF0, 0xFEFF, "console", function(address, data)
  if address == 0xFEFC then high = data end
  if address == 0xFEFD then
    out:write(string.format("%d\\n", (high << 8 | data) - (high >> 7 << 16)))
  end
  if address == 0xFEFB then
    out:write(string.format("CPU cycles = %.0f\\n", manager.machine.time:as_double() * {CLOCK_HZ}))
  end
  if address == 0xFEFF then out:close() os.exit(0) end
end)
"""


def test(number: int, instruction: str) -> tuple[str, str]:
    """The record and the code that try one instruction."""
    name, _, operand = instruction.partition(" ")
    label = f"test{number}"
    first, second, x = "cell", "cell+1", "0"
    code = [instruction.format(label=".+3"), "swi", "swi"]
    if name in ("jmp", "jsr"):
        x = f"{label}+4-$A5"
        code[0] = instruction.replace(opcodes.EXTENDED, ".+4")
        code.append("swi")
    elif operand == opcodes.INDEXED:
        x = "$10000+cell-$A5"
    elif operand == opcodes.EXTENDED:
        first, second = "far_cell", "far_cell+1"
    elif operand == opcodes.DIRECT:
        code[0] = f"{name} cell"
    elif operand.startswith("#"):
        first, second = (f"{label}+1", f"{label}+2" if operand == opcodes.WIDE else second)
    elif name.startswith("pul"):
        first = "stack+1"
    elif name == "rts":
        code = ["bsr .+3", "swi", "rts"]
    elif name == "rti":
        code = ["bsr .+3", "swi", "pshb", "psha", "psha", "pshb", "psha", "rti"]
    if name in ("lds", "txs"):
        code[1:] = ["tpa", "sts cell", "lds #stack", "swi"]
    return f".word {label}, {first}, {second}, {x}\n", f"{label}:\n" + "\n".join(code) + "\n"


def results(output: bytes) -> list[tuple[int, int]]:
    """Each test's hash and cycles."""
    numbers = [int(line.split()[-1]) for line in output.splitlines()]
    hashes, times = numbers[0::2], numbers[1::2]
    return [(hashes[n], times[n] - times[n - 1]) for n in range(1, len(times))]


def run_mame(folder: Path) -> bytes:
    trap = (folder / "walk.bin").read_bytes()[0xFFFA:0xFFFC]
    reset = ROM_START.to_bytes(2, "big")
    (folder / "swtpc").mkdir()
    rom = WAIT_FOR_LOAD.ljust(ROM_SIZE - 8, b"\0") + reset + trap + reset + reset
    (folder / "swtpc/swtbug.bin").write_bytes(rom)
    (folder / "load.lua").write_text(SCRIPT)
    mame = shutil.which("mame", path=os.environ["PATH"] + ":/usr/games") or "mame"
    quiet = "-video none -sound none -nothrottle -skip_gameinfo -noreadconfig"
    devices = ["-io1", "", "-io5", "", "-rompath", "."]
    common.run(
        mame,
        "swtpc",
        *quiet.split(),
        *devices,
        "-autoboot_script",
        "load.lua",
        folder=folder,
        timeout=3600,
    )
    return (folder / "mame.txt").read_bytes()


def check() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--cases", type=int, default=0x10000, help="for each opcode")
    arguments = parser.parse_args()
    # The first test only starts the clock.
    instructions = ["nop"] + [
        text.strip() for text in opcodes.instructions() if text.strip() != "wai"
    ]
    records, code = zip(*(test(*pair) for pair in enumerate(instructions)), strict=True)
    source = (common.PROGRAMS / "opcode_walk.s").read_text()
    source += f"CASES = {arguments.cases}\ntests:\n{''.join(records)}tests_end:\n{''.join(code)}"
    source += ".org $FFFA\n.word trap\n.end start\n"
    with common.scratch() as folder:
        (folder / "walk.s").write_text(source)
        (folder / "walk.toml").write_text(BOARD)
        for image in ("walk.elf", "walk.bin"):
            options = ["-nostdlib", "--board", folder / "walk.toml", folder / "walk.s"]
            arguments.tools.build("mc6800", folder / image, *options)
        ours = results(arguments.tools.simulate(folder / "walk.elf").output)
        theirs = results(run_mame(folder))
    if not len(ours) == len(theirs) == opcodes.OPCODES - 1:
        raise common.CheckError(f"{len(ours)} opcodes ran in kiln-sim, and {len(theirs)} in MAME")
    rows = zip(instructions[1:], ours, theirs, strict=True)
    wrong = [f"{text}: hash and cycles {a}, in MAME {b}" for text, a, b in rows if a != b]
    if wrong:
        raise common.CheckError("\n".join(wrong))
    print(
        f"{len(ours)} opcodes agree with MAME in results, flags and cycles, "
        f"on {arguments.cases:,} cases each"
    )


if __name__ == "__main__":
    common.main(check)
