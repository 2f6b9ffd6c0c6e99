"""Writes golden.json: scipy.signal's convolutions and correlations of small arrays of integers.

Each case has its settings in the Go configuration's names, and arrays flattened with complex data
as split rows. A case with a Height is two-dimensional.
"""

import itertools
import json
import pathlib

import numpy as np
from scipy import signal

MODES = ["full", "same", "valid"]
# The signal's shape and the filter's: odd and even, shorter, equal and longer.
SHAPES = [(n, m) for n in ((1,), (5,), (6,)) for m in ((1,), (3,), (4,), (6,), (9,), (10,))]
SHAPES += [((4, 5), (3, 2)), ((3, 4), (2, 3)), ((2, 3), (4, 4)), ((3, 2), (3, 5)), ((3, 3), (1, 1))]
RNG = np.random.default_rng(1)


def integers(shape, is_complex):
    real, imag = RNG.integers(1, 10, (2, *shape)) * RNG.choice([-1, 1], (2, *shape))
    return real + 1j * imag if is_complex else real


def flat(z):
    rows = np.concatenate([z.real, z.imag], axis=-1) if np.iscomplexobj(z) else z
    return [int(v) for v in rows.ravel()]


def cases():
    for (n, m), mode, correlate, is_complex in itertools.product(SHAPES, MODES, (False, True), (False, True)):
        x, h = integers(n, is_complex), integers(m, is_complex)
        y = (signal.correlate if correlate else signal.convolve)(x, h, mode, method="direct")
        settings = {"Mode": MODES.index(mode), "Correlate": correlate, "Complex": is_complex}
        if len(n) == 2:
            settings |= {"Height": n[0], "Width": n[1], "FilterWidth": m[1]}
        yield {"Settings": {k: v for k, v in settings.items() if v}, "X": flat(x), "Taps": flat(h), "Want": flat(y)}


lines = (json.dumps(c, separators=(",", ":")) for c in cases())
pathlib.Path(__file__).with_name("golden.json").write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
