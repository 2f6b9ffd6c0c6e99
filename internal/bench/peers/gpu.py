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
import statistics
import subprocess
import sys
import time

# As in measure.go.
ROUNDS, ROUND_SECONDS, MAX_REPEATS = 5, 0.02, 50


def run_spectro(binary, pattern):
    """The results of `spectro bench`, as far as it got, and its exit status."""
    command = [binary, "bench", "--json", "--device", "gpu", pattern]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    lines = done.stdout.splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")], done.returncode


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


def print_table(results):
    print("| Case | ms | GB/s | Error | Peer | ms | Error | Ratio | Target |")
    print("|---|--:|--:|--:|---|--:|--:|--:|---|")
    means, failures = {}, []
    for r in results:
        ms = r.get("ms")
        ours = [r["name"], cell(ms, ".3f"), cell(ms and r["bytes"] / ms / 1e6, ".0f"),
                cell(r.get("error"), ".1e")]
        for peer in r["peers"] or [{}]:
            ratio = peer["ms"] / ms if ms and peer.get("ms") else None
            target = cell(peer.get("target"), "g")
            if target and (ratio or 0) < peer["target"]:
                target += " missed"
            if peer.get("mean") and ratio:
                means.setdefault(tuple(peer["mean"]), []).append(ratio)
            theirs = [peer.get("label", ""), cell(peer.get("ms"), ".3f"),
                      cell(peer.get("error"), ".1e"), cell(ratio, ".2f"), target]
            print("| " + " | ".join(ours + theirs) + " |")
        failures += [(r["name"], e.get("label", "spectro"), e["failure"])
                     for e in [r, *r["peers"]] if e.get("failure")]
    print()
    for (label, target), ratios in means.items():
        print(f"Geometric mean of {len(ratios)} {label} cases: {statistics.geometric_mean(ratios):.3f}"
              f" (target {target:g}); the least is {min(ratios):.2f}.")
    for name, who, why in failures:
        print(f"- {name} failed in {who}: {' '.join(why.split())[:240]}")
    return not failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the spectro command")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for case names")
    parser.add_argument("--save", metavar="FILE", help="also write both sides' results as JSON lines")
    args = parser.parse_args()

    # A copy is always timed, since other cases are compared with it.
    results, status = run_spectro(args.binary, f"^copy$|{args.pattern}")
    if not results:
        sys.exit(f"{args.binary} gave no results (exit status {status})")
    copy = next((r["ms"] / r["bytes"] for r in results if r["name"] == "copy" and r.get("ms")), 0)

    if any(r["group"] != "fft" for r in results):
        # torch must load its own CUDA libraries before CuPy loads others.
        with contextlib.suppress(ImportError):
            importlib.import_module("torch")
    for result in results:
        result["peers"], setup = [], {"label": "the peer's setup"}
        with recording_failure(setup):
            time_peers(result, copy)
        if "failure" in setup:
            result["peers"].append(setup)

    print(f"{results[0]['device']}. Ratio is the peer's time over spectro's.\n")
    ok = print_table(results)
    if args.save:
        with open(args.save, "w", encoding="utf-8") as f:
            f.writelines(json.dumps(r) + "\n" for r in results)
    if status:
        sys.exit(f"{args.binary} ended with exit status {status} after {results[-1]['name']}")
    sys.exit(0 if ok else 1)


if __name__ == "__main__":
    main()
