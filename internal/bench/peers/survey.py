"""Measures timeline and detect: hits and false alarms, then time and memory.

    python3 internal/bench/peers/survey.py SPECTRO

Needs numpy, scipy and GNU time, and 400 MB in the temporary folder.
"""

import datetime
import os
import subprocess
import sys
import tempfile

import numpy as np
from scipy import signal
from scipy.io import wavfile

RATE = 48000
spectro = os.path.abspath(sys.argv[1])
rng = np.random.default_rng(5)


def detect(x):
    wavfile.write("x.wav", RATE, x.astype("f4"))
    table = subprocess.check_output([spectro, "detect", "x.wav", "--format", "csv", "-o", "-"], text=True)
    return [tuple(map(float, line.split(",")[1:3])) for line in table.splitlines()[1:]]


def noise(n, slope):
    """Noise whose power falls as 1/f to that slope."""
    spectrum = np.fft.rfft(rng.standard_normal(n)) / np.maximum(np.fft.rfftfreq(n, 1 / RATE), 10) ** (slope / 2)
    x = np.fft.irfft(spectrum, n)
    return 0.01 * x / x.std()


def add_calls(x, snr):
    """Adds tones, chirps and bursts, each snr dB over x in its band, and returns their times."""
    hz, density = signal.welch(x[: 1 << 20], RATE, nperseg=8192)
    calls, at = [], 0.5
    while at < len(x) / RATE - 2:
        seconds, low, width = rng.choice([0.02, 0.05, 0.1, 0.3, 1]), rng.uniform(500, 10000), rng.choice([100, 300, 1000, 4000])
        t = np.arange(int(seconds * RATE)) / RATE
        burst = signal.sosfilt(signal.butter(6, [low, low + width], "bp", fs=RATE, output="sos"), rng.standard_normal(len(t)))
        call = [np.sin(2 * np.pi * (low + width / 2) * t), signal.chirp(t, low, seconds, low + width), burst][rng.integers(3)]
        call *= signal.windows.tukey(len(t), rng.choice([0.1, 1]))
        power = density[(hz >= low) & (hz < low + width)].mean() * width * 10 ** (snr / 10)
        x[int(at * RATE):][: len(t)] += call * np.sqrt(power) / call.std()
        calls.append((at, at + seconds))
        at += seconds + rng.uniform(0.3, 1)
    return calls


def links(folder, source, count, seconds):
    os.mkdir(folder)
    for i in range(count):
        start = datetime.datetime(2024, 6, 1) + datetime.timedelta(seconds=i * seconds)
        os.link(source, start.strftime(folder + "/S_%Y%m%d_%H%M%S.wav"))


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    noises = [noise(5 << 21, slope) for slope in (0, 1, 2)]
    print(f"{sum(len(detect(x)) for x in noises)} events in {3 * len(noises[0]) / RATE / 60:.0f} minutes of plain noise")
    for snr in (10, 15):
        total = found = events = 0
        for quiet in noises:
            busy = quiet.copy()
            calls, detected = add_calls(busy, snr), detect(busy)
            total, events = total + len(calls), events + len(detected)
            found += sum(any(start < call[1] and end > call[0] for start, end in detected) for call in calls)
        print(f"{snr} dB: {found} of {total} calls found, and {events - found} more events")

    hour = np.resize((32767 * busy).astype("i2"), 3600 * RATE)
    wavfile.write("hour.wav", RATE, hour)
    wavfile.write("short.wav", RATE, hour[: 2 * RATE])
    links("day", "hour.wav", 24, 3600)
    links("1000", "short.wav", 1000, 600)
    links("10000", "short.wav", 10000, 600)
    for line in ["spectrogram hour.wav"] + [f"{c} {work}" for work in ("hour.wav", "day", "1000", "10000") for c in ("timeline", "detect")]:
        subprocess.run(["time", "-f", line + ": %e s, %U + %S s of CPU, %M KiB", spectro, *line.split(), "-o", os.devnull], check=True)
