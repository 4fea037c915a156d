#!/usr/bin/env python3
"""Fuzz each parser with libFuzzer, one after another, and fail on any panic, hang or exhaustion.

It needs Linux, and g++ to build libFuzzer. The targets are in tests/fuzz. Each keeps its corpus
and its findings under .cache/fuzz/, and a later run goes on from that corpus.
"""

import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import common

# The longest input of each target.
TARGETS = {
    "c": 4096,
    "preprocessor": 2048,
    "assembly": 2048,
    "ir": 4096,
    "elf": 12288,
    "archive": 6144,
    "rom": 4096,
    "board": 2048,
    "profile": 16384,
    "frames": 1024,
}
COUNTERS = ["level=3", "inline-8bit-counters", "pc-table", "trace-compares"]
HANG_SECONDS = 60
MEMORY_MIB = 4096


def build() -> Path:
    flags = ["-Cpasses=sancov-module"]
    flags += [f"-Cllvm-args=-sanitizer-coverage-{counter}" for counter in COUNTERS]
    os.environ["RUSTFLAGS"] = " ".join([*flags, "-Coverflow-checks=on"])
    # With a target named, the build scripts are spared those flags.
    host = common.run("rustc", "--print", "host-tuple").decode().strip()
    folder = common.ROOT / "target/fuzz"
    example = ["--features", "fuzzer", "--example", "fuzzer"]
    where = ["--target", host, "--target-dir", str(folder)]
    common.run("cargo", "build", *example, *where, folder=common.ROOT)
    return folder / host / "debug/examples/fuzzer"


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def search(fuzzer: Path, target: str, folder: Path, seconds: float) -> tuple[float, int]:
    """The CPU seconds and the executions of one process, which a hang or a crash ends early."""
    options = {
        "max_len": TARGETS[target],
        "timeout": HANG_SECONDS,
        "rss_limit_mb": MEMORY_MIB,
        "artifact_prefix": "findings/",
        "report_slow_units": HANG_SECONDS,
        "print_final_stats": 1,
    }
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            [fuzzer, "corpus", *(f"-{name}={value}" for name, value in options.items())],
            cwd=folder,
            env={**os.environ, "KILN_FUZZ": target, "RAYON_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stderr=log,
        )
    # libFuzzer's own limit goes by the clock, which gives less on a busy machine.
    while (status := process.poll()) is None:
        if cpu_seconds(process.pid) >= seconds:
            process.send_signal(signal.SIGUSR1)
        time.sleep(0.5)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    count = re.search(rb"number_of_executed_units: (\d+)", (folder / "log").read_bytes())
    if not count:
        raise common.CheckError(f"{target}: the fuzzer ended with {status}; see {folder / 'log'}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, int(count[1])


def fuzz(fuzzer: Path, target: str, budget: int) -> int:
    """Returns the number of findings."""
    folder = common.CACHE / "fuzz" / target
    for inner in ("corpus", "findings"):
        (folder / inner).mkdir(parents=True, exist_ok=True)
    # What an earlier run found is searched from again, and is found again unless it is fixed.
    for old in (folder / "findings").iterdir():
        if old.suffix == ".txt" or not old.name.startswith("panic"):
            old.unlink()
        else:
            old.rename(folder / "corpus" / old.name)
    spent, executions = 0.0, 0
    while spent < budget:
        seconds, count = search(fuzzer, target, folder, budget - spent)
        spent, executions = spent + seconds, executions + count
    seeds = [path.stat().st_size for path in folder.glob("corpus/seed-*")]
    if min(seeds) > TARGETS[target]:
        raise common.CheckError(f"{target}: every seed is cut short, so none gets past the parser")
    findings = [path for path in sorted((folder / "findings").iterdir()) if path.suffix != ".txt"]
    print(f"{target:12} {spent:5.0f} s {executions:12,} inputs {len(findings):3} findings")
    print("".join(f"    {path}\n" for path in findings), end="", flush=True)
    return len(findings)


def check() -> None:
    options = common.parser(__doc__, list(TARGETS))
    options.add_argument("--seconds", type=int, default=600, help="of CPU time, for each target")
    options.add_argument("--fuzzer", type=Path, help="one that is built already")
    arguments = options.parse_args()
    fuzzer = (arguments.fuzzer or build()).resolve()
    if count := sum(fuzz(fuzzer, target, arguments.seconds) for target in arguments.targets):
        raise common.CheckError(f"{count} findings")


if __name__ == "__main__":
    common.main(check)
