"""Synthesis: by Yosys, to see that the system fits the XC3S500E, and by ISE, for a bitstream."""

import json
import re
from pathlib import Path

import tomllib

from common import ROOT

from .build import FPGA, OUT, SOURCES, require, run

PART, TOP = "xc3s500e-4-fg320", "starter_kit"
MOST_BLOCK_RAMS, LUT_LIMIT, MOST_MULTIPLIERS, LEAST_PROGRAM_BYTES = 20, 4340, 20, 16 << 10

# The look-up tables that each cell takes. Inverters are counted although most would be absorbed.
LUTS = {"INV": 1, "LUT1": 1, "LUT2": 1, "LUT3": 1, "LUT4": 1, "SRL16E": 1}
LUTS |= {"RAM16X1S": 1, "RAM16X1D": 2, "RAM32X1S": 2, "RAM64X1S": 4}
NO_LUTS = re.compile(r"FD\w+|MUXCY|XORCY|MUXF\d|MULT18X18|RAMB16_\w+|BUFG|[IO]BUF")


def check() -> str:
    sources = " ".join(f'"{source}"' for source in SOURCES)
    script = f'read_verilog -I "{FPGA / "core"}" {sources}; '
    script += f"synth_xilinx -family xc3se -top {TOP} -flatten; check -assert; "
    run("yosys", "-q", "-p", script + "tee -o cells.json stat -json")
    design = json.loads((OUT / "cells.json").read_text())["design"]
    cells: dict[str, int] = design["num_cells_by_type"]
    unknown = [name for name in cells if name not in LUTS and not NO_LUTS.fullmatch(name)]
    require(not unknown, f"cells of unknown size: {unknown}")

    luts = sum(count * LUTS.get(name, 0) for name, count in cells.items())
    rams, multipliers = (
        sum(count for name, count in cells.items() if name.startswith(kind))
        for kind in ["RAMB16", "MULT"]
    )
    board = tomllib.loads((ROOT / "image/boards/spartan3e.toml").read_text())
    program_bytes = board["memory"][0]["size"]
    figures = f"{luts} LUTs, {rams} block RAMs, {multipliers} multipliers"
    figures += f", {program_bytes >> 10} KiB for programs"
    fits = luts < LUT_LIMIT and rams <= MOST_BLOCK_RAMS and multipliers <= MOST_MULTIPLIERS
    require(fits and program_bytes >= LEAST_PROGRAM_BYTES, f"the system does not fit: {figures}")
    return f"Yosys: {figures}"


def bitstream() -> Path:
    includes = f'-vlgincdir {{ "{FPGA / "core"}" }}'
    (OUT / f"{TOP}.prj").write_text("".join(f'verilog work "{source}"\n' for source in SOURCES))
    (OUT / f"{TOP}.xst").write_text(
        f"run -ifn {TOP}.prj -ifmt mixed -top {TOP} -ofn {TOP}.ngc -p {PART} {includes}"
        " -opt_mode Speed -opt_level 2\n"
    )
    run("xst", "-ifn", f"{TOP}.xst")
    run("ngdbuild", "-p", PART, "-uc", FPGA / f"system/{TOP}.ucf", f"{TOP}.ngc", f"{TOP}.ngd")
    run("map", "-w", "-timing", "-ol", "high", "-o", "mapped.ncd", f"{TOP}.ngd", f"{TOP}.pcf")
    report = run("par", "-w", "-ol", "high", "mapped.ncd", f"{TOP}.ncd", f"{TOP}.pcf")
    require(b"All constraints were met" in report, f"timing is not met; see {OUT / TOP}.par")
    run("bitgen", "-w", f"{TOP}.ncd", f"{TOP}.bit", f"{TOP}.pcf")
    return OUT / f"{TOP}.bit"
