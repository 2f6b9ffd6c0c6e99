#!/usr/bin/env python3
"""Time whole spectro commands with --device cpu, gpu and auto, as a Markdown table.

The inputs are 16-bit mono noise at 48 kHz, in a temporary folder that needs
3.9 GB. Each time is the best of a few runs, so the file and the driver's
compiled kernels are cached. The constants of cmd/spectro/internal/device/work.go are fitted to it.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
import wave

RATE = 48000
LENGTHS = {"2s": 2, "5s": 5, "10min": 600, "1h": 3600, "10h": 36000}
JOBS = [
    *(f"spectrogram {name}.wav -o out.png" for name in ("5s", "10min", "1h", "10h")),
    "spectrogram 1h.wav --nfft 8192 --hop 256 -o out.png",
    "psd 1h.wav -o out.png",
    "mel 1h.wav -o out.npy",
    "resample 1h.wav --rate 16k -o out.wav",
    "convolve 10min.wav 2s.wav -o out.wav",
]


def write_noise(path, seconds):
    second = os.urandom(2 * RATE)
    with wave.open(path, "wb") as w:
        w.setparams((1, 2, RATE, seconds * RATE, "NONE", ""))
        for _ in range(seconds):
            w.writeframesraw(second)


def best_seconds(command, folder):
    """The best time of two runs, or of up to five short ones, and what the last said."""
    times = []
    while len(times) < 2 or len(times) < 5 and sum(times) < 0.5:
        start = time.perf_counter()
        said = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, check=True).stderr
        times.append(time.perf_counter() - start)
        # Replacing a large output takes time, which only the first run would be spared.
        os.remove(os.path.join(folder, command[command.index("-o") + 1]))
    return min(times), said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the spectro command")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the jobs")
    args = parser.parse_args()
    jobs = [job for job in JOBS if re.search(args.pattern, job)]
    print("| Command | cpu, s | gpu, s | auto, s | Over the faster | auto's choice |")
    print("|---|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, seconds in LENGTHS.items():
            if any(f" {name}.wav" in job for job in jobs):
                write_noise(os.path.join(folder, name + ".wav"), seconds)
        for job in jobs:
            command = [os.path.abspath(args.binary), *job.split(), "-v", "--device"]
            (cpu, _), (gpu, _), (auto, said) = (best_seconds([*command, d], folder) for d in ("cpu", "gpu", "auto"))
            choice = re.search("running on the (.*)", said)[1]
            print(f"| `{job}` | {cpu:.3f} | {gpu:.3f} | {auto:.3f} | {auto / min(cpu, gpu):.2f} | {choice} |", flush=True)


if __name__ == "__main__":
    main()
