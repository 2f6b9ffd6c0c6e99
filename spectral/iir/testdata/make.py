"""Writes scipy.json, which holds what scipy.signal makes of the tests' signal. Run it in this folder."""
import json

import numpy as np
import scipy.signal as ss

x = (1 + np.sin(0.37 * np.arange(3000) ** 1.5)).astype(np.float32).astype(float)
kept = [0, 1, 2, 17, 500, 1999, 2980, 2999]
bands = {"lowpass": (0, 100), "highpass": (300, 0), "bandpass": (20, 400), "bandstop": (45, 55)}
lines = []
for family, name in enumerate(["butter", "cheby1", "cheby2", "ellip", "bessel"]):
    for order, kind in zip([1, 2, 3, 3, 4, 5, 8, 13], 2 * list(bands)):
        low, high = bands[kind]
        sos = ss.iirfilter(order, (low, high) if low and high else low + high, 0.5, 70, kind, ftype=name, output="sos", fs=1000)
        results = ss.sosfilt(sos, x), ss.sosfilt(sos, x, zi=ss.sosfilt_zi(sos) * x[0])[0], ss.sosfiltfilt(sos, x)
        config = dict(Family=family, Order=order, Highpass=low, Lowpass=high, BandStop=kind == "bandstop")
        lines.append(json.dumps(dict(Config=config, Modes=[[float(f"{v:.9g}") for v in y[kept]] for y in results])))
with open("scipy.json", "w") as f:
    f.write("[\n" + ",\n".join(lines) + "\n]\n")
