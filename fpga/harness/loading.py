"""The real kiln-flash against the virtual board, in good conditions and bad.

The test program sends a mark and then its own image, so what ran is known byte for byte.
"""

import itertools
from collections import Counter
from pathlib import Path
from random import Random

from . import build
from .board import PATIENCE_SECONDS, Board, start_flash, through_cable
from .build import FPGA, OUT, require, run, tool

MARK = b"running:"
IMAGE_BYTES = 900
CAPACITY = 0x5C00
LOADER_LEDS = 0x81
FLASH_BYTES, LOADER_SECTOR = 2 << 20, 0x1F0000
BOOT_MILLISECONDS = 500
FLASH = OUT / "test-flash.bin"
BITSTREAM = Random(0).randbytes(LOADER_SECTOR)


def image(name: str, size: int = IMAGE_BYTES) -> Path:
    """The test program, padded with bytes that are rich in the frames' delimiters."""
    path = OUT / f"{name}.bin"
    run(
        tool("cc"),
        "--board",
        "spartan3e",
        "-Os",
        f"-DBYTES={IMAGE_BYTES}",
        FPGA / "programs/mirror.c",
        "-o",
        path,
    )
    code = path.read_bytes()
    require(len(code) < IMAGE_BYTES // 2, "the test program leaves no room for padding")
    alphabet = [*range(256), *b"\xc0\xdb\xdc\xdd\xff" * 10]
    path.write_bytes(code + bytes(Random(name).choices(alphabet, k=size - len(code))))
    return path


def what_ran(output: bytes, *candidates: Path) -> Path | None:
    if MARK not in output:
        return None
    mirrored = output.partition(MARK)[2]
    matches = [path for path in candidates if path.read_bytes()[:IMAGE_BYTES] == mirrored]
    require(len(matches) == 1, f"a wrong image ran: {mirrored.hex()}")
    return matches[0]


def flash(board: Board, *arguments: str | Path) -> tuple[int, str]:
    with start_flash(board.port, "--board", "spartan3e", *arguments) as process:
        messages = process.communicate()[1].decode()
    return process.returncode, messages


def must_flash(board: Board, *arguments: str | Path) -> None:
    board.enter_loader()
    status, messages = flash(board, *arguments)
    require(status == 0, messages)


def after(board: Board, event: str, *candidates: Path) -> Path | None:
    board.command(event)
    ran = what_ran(board.output(BOOT_MILLISECONDS), *candidates)
    require(ran is not None or board.command("leds") == LOADER_LEDS, "the board did not boot")
    return ran


def ordinary_use(board: Board, old: Path, new: Path) -> None:
    """Leaves `old` in the flash."""
    must_flash(board, new)
    require(what_ran(board.output(200), new) == new, "the loaded program did not run")
    require(after(board, "reset") is None, "a program that was only loaded outlived a reset")
    must_flash(board, new, "--persist")
    require(what_ran(board.output(200), new) == new, "the stored program did not run")
    require(after(board, "reset", new) == new, "the stored program did not run after a reset")
    must_flash(board, "--erase")
    require(after(board, "reset") is None, "an erased program ran")
    must_flash(board, old, "--persist")
    board.output(200)
    require(after(board, "power", old) == old, "the stored program did not run at power-up")


def largest_image(board: Board) -> None:
    largest = image("largest", CAPACITY)
    must_flash(board, largest)
    require(what_ran(board.output(200), largest) == largest, "the largest image did not run")
    board.enter_loader()
    status, messages = flash(board, image("excess", CAPACITY + 4))
    require(status == 1 and "4 bytes too large" in messages, messages)


def console(board: Board) -> None:
    """--monitor, with a program that uses the serial interrupt, the switches and the LEDs."""
    run(tool("cc"), "--board", "spartan3e", FPGA / "programs/echo.c", "-o", "echo.elf")
    board.enter_loader()
    board.command("switches 5")
    with start_flash(board.port, OUT / "echo.elf", "--monitor") as process:
        assert process.stdin and process.stdout
        greeting = process.stdout.readline()
        process.stdin.write(b"shout\n")
        process.stdin.flush()
        answer = process.stdout.readline()
        process.terminate()
    require(
        [greeting.strip(), answer.strip()] == [b"ready", b"SHOUT"],
        f"the console gave {greeting + answer!r}",
    )
    require(board.command("leds") == 5, "the LEDs do not show the switches")


def noisy_line(board: Board, new: Path) -> str:
    outcomes: Counter[bool] = Counter()
    # A byte is corrupted, dropped or repeated. The last rate is hopeless, and gets little patience.
    for faults, rate in [*itertools.product(["c", "d", "r", "cdr"], [0.001, 0.004]), ("cdr", 0.05)]:
        random = Random(f"{faults}{rate}")

        def spoil(
            chunk: bytes, random: Random = random, faults: str = faults, rate: float = rate
        ) -> bytes:
            spoiled = bytearray()
            for byte in chunk:
                fault = random.choice(faults) if random.random() < rate else ""
                corrupted = byte ^ 1 << random.randrange(8)
                becomes = {"c": [corrupted], "d": [], "r": [byte, byte], "": [byte]}
                spoiled += bytes(becomes[fault])
            return bytes(spoiled)

        board.enter_loader()
        status, messages, sent = through_cable(
            board, spoil, "--board", "spartan3e", new, patience=2 if rate > 0.01 else 20
        )
        ran = what_ran(sent + board.output(200), new)
        require(ran == new if status == 0 else status == 1 and "error" in messages, messages)
        outcomes[status == 0] += 1
    require(outcomes[True] >= 6 and outcomes[False] >= 1, f"too few of one outcome: {outcomes}")
    return f"noisy lines: {outcomes[True]} right images, {outcomes[False]} clear failures"


def cut_in_transfer(board: Board, old: Path, new: Path) -> None:
    """The loader is back in time for the next frame, but has lost the earlier ones."""
    passed = 0

    def cut(chunk: bytes) -> bytes:
        nonlocal passed
        if passed <= IMAGE_BYTES * 2 // 3 < passed + len(chunk) and len(chunk) > 100:
            for text in ["power", "buttons 1", "reset", "run 5", "buttons 0"]:
                board.command(text)
        passed += len(chunk) if len(chunk) > 100 else 0
        return chunk

    board.enter_loader()
    status, messages, _ = through_cable(
        board, cut, "--board", "spartan3e", new, "--persist", patience=PATIENCE_SECONDS
    )
    require(status == 1 and "fails its CRC" in messages, messages)
    require(after(board, "power", old) == old, "the stored program was lost")


def cuts_in_programming(program: Path, old: Path, new: Path) -> str:
    before = FLASH.read_bytes()
    booted: Counter[Path | None] = Counter()
    for stage in itertools.count(1):
        FLASH.write_bytes(before)
        with Board(program, FLASH) as board:
            board.enter_loader()
            board.command(f"cut {stage}")
            status, messages = flash(board, new, "--persist")
        require(
            FLASH.read_bytes()[:LOADER_SECTOR] == BITSTREAM,
            "the bitstream's part of the flash changed",
        )
        if status == 0:
            break
        require(status == 1 and "error" in messages, messages)
        with Board(program, FLASH) as board:
            ran = after(board, "leds", old, new)
            booted[ran] += 1
            if ran is None and booted[None] % 8 == 1:
                must_flash(board, new, "--persist")
                board.output(200)
                require(after(board, "reset", new) == new, "the board did not recover")
    require(len(booted) == 3, f"the cuts missed a stage of programming: {booted}")
    return (
        f"{booted.total()} power cuts: {booted[old]} kept the old image,"
        f" {booted[None]} booted the loader, {booted[new]} ran the new image"
    )


def check() -> str:
    program = build.virtual_board()
    old, new = image("old"), image("new")
    FLASH.write_bytes(BITSTREAM.ljust(FLASH_BYTES, b"\xff"))
    with Board(program, FLASH) as board:
        ordinary_use(board, old, new)
        largest_image(board)
        console(board)
        noise = noisy_line(board, new)
        cut_in_transfer(board, old, new)
    return f"kiln-flash: load and --persist work; {noise}; {cuts_in_programming(program, old, new)}"
