#!/usr/bin/env python3
"""Time `spectro mel` on a folder of five-second FLAC files beside a librosa loop on the same cores.

Both write log-mel bands as .npy files, at two sizes. The loop has a process for each core, and
its time leaves out Python's start and librosa's first call. A figure is the best turn.
"""

import argparse
import functools
import multiprocessing
import os
import pathlib
import shutil
import subprocess
import tempfile
import time

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the processes already fill the cores

import librosa
import numpy
import soundfile

ROOT = pathlib.Path(__file__).resolve().parents[3]
RATE = 16000
SIZES = [(2048, 512, 128), (400, 160, 80)]  # FFT, hop and bands: both sides' defaults, and a speech model's


def make_clips(folder, count):
    """Speech over faint noise, from a different place for each clip."""
    speech, _ = librosa.load(ROOT / "testdata/speech.wav", sr=RATE)
    rng = numpy.random.default_rng(1)
    for i in range(count):
        clip = 0.5 * numpy.roll(speech, rng.integers(len(speech)))[:5 * RATE] + rng.normal(0, 0.003, 5 * RATE)
        soundfile.write(folder / f"{i}.flac", clip, RATE, subtype="PCM_16")


def features(sizes, path):
    y, rate = librosa.load(path, sr=None)
    mel = librosa.feature.melspectrogram(y=y, sr=rate, n_fft=sizes[0], hop_length=sizes[1], n_mels=sizes[2])
    numpy.save(path.parent.parent / "librosa" / f"{path.stem}.npy", librosa.power_to_db(mel, top_db=None).T)


def timed(out, work):
    """The wall and CPU seconds of work, which is done in child processes."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    start, before = time.perf_counter(), os.times()
    work()
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def librosa_loop(sizes, paths):
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(functools.partial(features, sizes), paths)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the spectro command")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--turns", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clips, ours, theirs = (pathlib.Path(folder, name) for name in ("clips", "spectro", "librosa"))
        clips.mkdir()
        theirs.mkdir()
        make_clips(clips, args.files)
        paths = sorted(clips.iterdir())
        print("| Sizes | s | CPU s | librosa, s | CPU s | Ratio | By CPU time | Difference, dB |\n|---" + "|--:" * 7 + "|")
        for sizes in SIZES:
            features(sizes, paths[0])
            flags = "--device cpu --nfft {} --hop {} --mels {} --format npy".format(*sizes).split()
            command = [args.binary, "mel", clips, *flags, "--out-dir", ours]
            a, b = numpy.min([(timed(ours, lambda: subprocess.run(command, check=True)),
                               timed(theirs, lambda: librosa_loop(sizes, paths))) for _ in range(args.turns)], axis=0)
            worst = max(abs(numpy.load(ours / p.name) - numpy.load(p)).max() for p in theirs.iterdir())
            cells = ["/".join(map(str, sizes)), *(f"{v:.2f}" for v in [*a, *b, *(b / a)]), f"{worst:.1g}"]
            print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
