#!/usr/bin/env python3
"""Time spectro's benchmark cases beside their CUDA peers, as a Markdown table.

Needs CuPy, and for some groups torch and torchaudio. The peers of a group of
cases are in GROUP_peers.py, whose generator peers(name, params) yields a
peer.Peer for each. Both sides are timed alike: a warm-up, then the median of
five rounds, each of several runs and one wait.
"""

import argparse
import contextlib
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import threading
import time
import warnings

# As in measure.go, but that CUDA keeps the clock up, and so needs less warming.
ROUNDS, ROUND_SECONDS, MAX_REPEATS, WARM_UP_SECONDS = 5, 0.02, 50, 0.04
# After which one of spectro's cases counts as hung.
CASE_SECONDS = 40


def spectro_results(binary, pattern):
    """The result of each of spectro's cases that match, in order.

    A failure may leave the device unusable, so the cases after one get a new process.
    """
    listing = subprocess.run([binary, "bench", "--list", pattern], stdout=subprocess.PIPE, text=True, check=True)
    names, results = listing.stdout.splitlines(), []
    while len(results) < len(names):
        rest = names[len(results):]
        got, status = run_until_failure(binary, rest)
        if len(got) < len(rest) and not (got and got[-1].get("failure")):
            if status == 1 and not got:  # it has said why: most likely, no GPU
                sys.exit(status)
            got.append({"name": rest[len(got)], "failure": f"it crashed or hung (exit status {status})"})
        results += got
    return results


def run_until_failure(binary, names):
    """The results of one `spectro bench`, up to the first that failed, and its exit status."""
    pattern = "^(" + "|".join(map(re.escape, names)) + ")$"
    command, got = [binary, "bench", "--json", "--device", "gpu", pattern], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while True:
            watchdog = threading.Timer(CASE_SECONDS, process.kill)
            watchdog.daemon = True
            watchdog.start()
            line = process.stdout.readline()
            watchdog.cancel()
            if not line:
                break
            if line.startswith("{"):  # a driver may print too
                got.append(json.loads(line))
                if got[-1].get("failure"):
                    process.kill()
                    break
    return got, process.returncode


def milliseconds(run):
    import cupy

    def once(repeats):
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            run()
        cupy.cuda.runtime.deviceSynchronize()
        return (time.perf_counter() - start) / repeats

    once(1)
    repeats = max(1, min(MAX_REPEATS, int(ROUND_SECONDS / once(1))))
    warm = time.perf_counter() + WARM_UP_SECONDS
    while time.perf_counter() < warm:
        once(repeats)
    return 1e3 * statistics.median(once(repeats) for _ in range(ROUNDS))


def time_peers(result, copy_ms_per_byte):
    """Append to result["peers"] the measurements of each of its peers."""
    module = importlib.import_module(result["group"] + "_peers")
    for peer in module.peers(result["name"], result.get("params") or {}):
        entry = {"label": peer.label, "target": peer.target, "mean": peer.mean}
        result["peers"].append(entry)
        with recording_failure(entry):
            entry["ms"] = milliseconds(peer.run) if peer.run else copy_ms_per_byte * result["bytes"]
            if peer.error:
                entry["error"] = peer.error()


@contextlib.contextmanager
def recording_failure(entry):
    """Keep an exception's text in entry, so that the other cases still run."""
    try:
        yield
    except Exception as e:
        entry["failure"] = f"{type(e).__name__}: {e}"


def cell(value, spec):
    return format(value, spec) if value else ""


def ratio(result, peer):
    return peer["ms"] / result["ms"] if result.get("ms") and peer.get("ms") else None


def print_rows(r):
    ms = r.get("ms")
    ours = [r["name"], cell(ms, ".3f"), cell(ms and r["bytes"] / ms / 1e6, ".0f"), cell(r.get("error"), ".1e")]
    for peer in r["peers"] or [{}]:
        target = cell(peer.get("target"), "g")
        if target and (ratio(r, peer) or 0) < peer["target"]:
            target += " missed"
        theirs = [peer.get("label", ""), cell(peer.get("ms"), ".3f"), cell(peer.get("error"), ".1e"),
                  cell(ratio(r, peer), ".2f"), target]
        print("| " + " | ".join(ours + theirs) + " |", flush=True)


def print_summary(results):
    """Print the geometric means and what went wrong, and return whether nothing did."""
    means, faults = {}, []
    for r in results:
        for peer in r["peers"]:
            if peer.get("mean") and ratio(r, peer):
                means.setdefault(tuple(peer["mean"]), []).append(ratio(r, peer))
        for entry in [r, *r["peers"]]:
            if why := entry.get("failure") or entry.get("skipped"):
                faults.append(f"- {r['name']}, {entry.get('label', 'spectro')}: {' '.join(why.split())[:240]}")
    print()
    for (label, target), ratios in means.items():
        print(f"Geometric mean of {len(ratios)} {label} cases: {statistics.geometric_mean(ratios):.3f}"
              f" (target {target:g}); the least is {min(ratios):.2f}.")
    print(*faults, sep="\n")
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the spectro command")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for case names")
    parser.add_argument("--save", metavar="FILE", default=os.devnull, help="also write both sides' results as JSON lines")
    args = parser.parse_args()

    warnings.simplefilter("ignore", FutureWarning)  # CuPy's, which would break up the table
    with open(args.save, "w", encoding="utf-8", buffering=1) as saved:
        # A copy is always timed, since other cases are compared with it.
        results = spectro_results(args.binary, f"^copy$|{args.pattern}")
        copy = next((r["ms"] / r["bytes"] for r in results if r["name"] == "copy" and r.get("ms")), 0)
        if any(r.get("group", "fft") != "fft" for r in results):
            # torch must load its own CUDA libraries before CuPy loads others.
            with contextlib.suppress(ImportError):
                importlib.import_module("torch")

        device = next((r["device"] for r in results if "device" in r), "No device")
        print(f"{device}. Ratio is the peer's time over spectro's.\n")
        print("| Case | ms | GB/s | Error | Peer | ms | Error | Ratio | Target |")
        print("|---|--:|--:|--:|---|--:|--:|--:|---|")
        for result in results:
            result["peers"], setup = [], {"label": "the peer's setup"}
            with recording_failure(setup):
                if result.get("bytes"):  # or the case did not get as far as its sizes
                    time_peers(result, copy)
            if "failure" in setup:
                result["peers"].append(setup)
            print_rows(result)
            print(json.dumps(result), file=saved)
    sys.exit(0 if print_summary(results) else 1)


if __name__ == "__main__":
    main()
