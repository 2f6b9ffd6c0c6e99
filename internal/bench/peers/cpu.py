#!/usr/bin/env python3
"""Time spectro's CPU back end beside librosa and scipy, as a Markdown table.

Each case is a whole job on ten minutes of float32 noise in memory. The two
sides take turns, and each one's figure is its best turn; a turn is the median
of five runs after a warm-up. spectro writes into a slice that it is given, and
the peers allocate their results, as each is normally called.
"""

import argparse
import json
import pathlib
import re
import statistics
import subprocess
import tempfile
import timeit

import librosa
import numpy
from scipy import signal

ROOT = pathlib.Path(__file__).resolve().parents[3]


def noise(n):
    return 2 * numpy.random.default_rng(n).random(n, dtype=numpy.float32) - 1


def power_stft(x, p):
    return lambda: numpy.abs(librosa.stft(x, n_fft=p["nfft"], hop_length=p["hop"])) ** 2


def mel(x, p):
    return lambda: librosa.feature.melspectrogram(
        y=x, sr=p["rate"], n_fft=p["nfft"], hop_length=p["hop"], n_mels=p["bands"])


def cqt(x, p):
    return lambda: numpy.abs(librosa.cqt(x, sr=p["rate"]))


def welch(x, p):
    return lambda: signal.welch(x, nperseg=p["nfft"], detrend=False)


def convolve(x, p):
    taps = noise(p["taps"])
    return lambda: signal.oaconvolve(x, taps)


# By the name of spectro's case: the peer, what makes its job from the signal and
# the case's parameters, and the least speed that spectro aims for beside it.
PEERS = {
    "10min/stft": ("librosa.stft, abs, square", power_stft, 6),
    "10min/mel": ("librosa melspectrogram", mel, 4),
    "10min/cqt": ("librosa.cqt, abs", cqt, 4),
    "10min/welch": ("scipy welch", welch, 10),
    "10min/convolve": ("scipy oaconvolve", convolve, 3),
}


def spectro(binary, name):
    command = [binary, "bench", "--json", "--device", "cpu", f"^{name}$"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def compare(binary, name, turns):
    label, make_job, target = PEERS[name]
    ours, theirs = [], []
    for _ in range(turns):
        result = spectro(binary, name)
        ours.append(result["ms"])
        job = make_job(noise(result["params"]["samples"]), result["params"])
        theirs.append(1e3 * statistics.median(timeit.repeat(job, number=1, repeat=6)[1:]))
    ratio = min(theirs) / min(ours)
    missed = " missed" if ratio < target else ""
    print(f"| {name} | {min(ours):.1f} | {label} | {min(theirs):.1f} | {ratio:.1f} | {target}{missed} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for case names")
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        binary = f"{folder}/spectro"
        subprocess.run(["go", "build", "-o", binary, "./cmd/spectro"], cwd=ROOT, check=True)
        print("| Case | ms | Peer | ms | Ratio | Target |\n|---|--:|---|--:|--:|---|")
        for name in PEERS:
            if re.search(args.pattern, name):
                compare(binary, name, args.turns)


if __name__ == "__main__":
    main()
