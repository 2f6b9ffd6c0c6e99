#!/usr/bin/env python3
"""Estimates the FFT's passes on arm64, in NEON and in plain Go, without running them.

It counts the instructions of each kernel's inner loop, and has llvm-mca simulate
that loop with all its data in the nearest cache. It needs Go, and LLVM 17 or later.

    python3 internal/bench/peers/neon.py [LLVM's name for a processor]...
"""
import os
import re
import subprocess
import sys
import tempfile

# A row of 1024 points takes these passes: the kernel, and its radix.
NEON = [("spread", 8), ("twiddled", 8), ("leaf", 16)]
PLAIN = [("twiddled", 8), ("twiddled", 4), ("twiddled", 4), ("leaf", 8)]


def output(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def inner_loop(listing, symbol):
    """Returns the longest stretch of a function that no jump enters or leaves."""
    body = re.search(rf"cpufft\.{re.escape(symbol)}>:\n(.*?)\n\n", listing, re.S)[1]
    lines = re.findall(r"^\s*([0-9a-f]+):\s+(.*)$", body, re.M)
    jump = re.compile(r"(b|b\.\w+|bl|cbn?z|tbn?z|ret|adrp)\b")
    targets = {t for _, text in lines if jump.match(text) for t in re.findall(r"0x([0-9a-f]+) <", text)}
    stretches = [[]]
    for address, text in lines:
        if address in targets or jump.match(text):
            stretches.append([])
        if not jump.match(text):
            stretches[-1].append(text)
    return max(stretches, key=len)


def cycles(loop, processor):
    report = output("llvm-mca", "-mtriple=aarch64", f"-mcpu={processor}", "-iterations=100", input="\n".join(loop))
    return int(re.search(r"Total Cycles:\s+(\d+)", report)[1]) / 100


def main():
    processors = sys.argv[1:] or ["neoverse-n1", "neoverse-v2"]
    with tempfile.NamedTemporaryFile() as binary:
        output("go", "test", "-c", "-o", binary.name, "./internal/cpufft", env={**os.environ, "GOARCH": "arm64", "CGO_ENABLED": "0"})
        listing = output("llvm-objdump", "-d", "--no-show-raw-insn", binary.name)
    print("| 1024 points | Instructions | " + " | ".join(f"Cycles, {p}" for p in processors) + " |")
    for name, passes, suffix, lanes in [
        ("float32, NEON", NEON, "NEONF32.abi0", 4),
        ("float32, plain Go", PLAIN, "Plain[go.shape.float32]", 1),
        ("float64, NEON", [("spreadPairs", 8), ("twiddled", 8), ("leafPairs", 16)], "NEONF64.abi0", 2),
        ("float64, plain Go", PLAIN, "Plain[go.shape.float64]", 1),
    ]:
        loops = [(inner_loop(listing, f"{kernel}R{radix}{suffix}"), 1024 / radix / lanes) for kernel, radix in passes]
        totals = [sum(len(loop) * turns for loop, turns in loops)]
        totals += [sum(cycles(loop, p) * turns for loop, turns in loops) for p in processors]
        print(f"| {name} | " + " | ".join(f"{t:,.0f}" for t in totals) + " |")


main()
