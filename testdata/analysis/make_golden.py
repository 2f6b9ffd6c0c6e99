"""Writes golden.json: what scipy and librosa make of the signals that package spectral's tests use.

Each case has the settings in the Go configuration's names, and the answer in float64, flattened, with
complex data as split rows. Only every Step-th value is kept, which keeps the file small.
"""

import json
import pathlib
import warnings

import librosa
import numpy as np
from scipy import signal

KEPT = 400
warnings.filterwarnings("ignore", message="n_fft=.* is too large|Empty filters")


def make_signal(Samples, Seed=1, Offset=0.0, Fade=0.0, IQ=False, **_):
    """Noise and a tone, loud at both ends; the twin of testSignal in Go."""
    if IQ:
        return make_signal(Samples, Seed, Offset, Fade) + 1j * make_signal(Samples, Seed + 1, Offset, Fade)
    i = np.arange(Samples, dtype=np.uint64)
    noise = ((i * i * 2654435761 + (i + 1) * Seed * 40503) % 65521) / 65521 - 0.5
    x = noise + 0.4 * np.sin(0.3 * i + Seed) + Offset * (1 + i / max(Samples, 1))
    return (x * 10 ** (-Fade * np.sin(np.pi * i / max(Samples, 1)) ** 2)).astype(np.float32).astype(np.float64)


def window(name):
    """The scipy form of a window's name."""
    name, *args = name.split(":")
    return (name, *map(float, args)) if args else name


def split(z):
    return np.concatenate([z.real, z.imag], axis=-1)


def framing(c):
    pad = c.get("Pad", 0)
    return dict(n_fft=c["N"], hop_length=c.get("Hop"), win_length=c.get("WindowLen"),
                window=window(c.get("Taper", "hann")), center=pad != 2, pad_mode="reflect" if pad == 1 else "constant")


def get_window(c):
    return signal.get_window(window(c["Taper"]), c["N"], fftbins=not c["Symmetric"])


def stft(c):
    x = make_signal(**c)
    if c.get("IQ"):  # librosa takes only real signals, but the transform is linear
        def full(part):
            half = librosa.stft(part, **framing(c)).T
            return np.concatenate([half, half[:, (c["N"] - 1) // 2:0:-1].conj()], axis=1)
        z = full(x.real.copy()) + 1j * full(x.imag.copy())
    else:
        z = librosa.stft(x, **framing(c)).T
    return [split(z), abs(z), abs(z) ** 2][c.get("Scale", 0)]


def istft(c):
    """Inverts frames that are no signal's transform, as edited frames are."""
    bins, options = c["N"] // 2 + 1, framing(c)
    rows = make_signal(c["Frames"] * 2 * bins).reshape(-1, 2, bins)
    del options["pad_mode"]
    return librosa.istft((rows[:, 0] + 1j * rows[:, 1]).T, length=c["Samples"], **options)


def griffinlim(c):
    magnitudes = abs(librosa.stft(make_signal(**c), **framing(c)))
    return librosa.griffinlim(magnitudes, n_iter=c["Iterations"], momentum=max(0, c.get("Momentum", 0.99)), init=None,
                              length=c["Samples"], **framing(c))


def mel(c):
    power = 1 if c.get("Magnitude") else 2
    s = librosa.feature.melspectrogram(
        y=make_signal(**c), sr=c["Rate"], n_mels=c.get("Bands", 128), fmin=c.get("MinFreq", 0), fmax=c.get("MaxFreq"),
        htk=c.get("MelScale") == 1, norm=None if c.get("NoNorm") else "slaney", power=power, dtype=np.float64,
        **framing(c) | {"hop_length": c.get("Hop", 512)})
    if c.keys() & {"DB", "TopDB", "MFCC"}:
        s = (librosa.amplitude_to_db if power == 1 else librosa.power_to_db)(s, top_db=c.get("TopDB"))
    return (librosa.feature.mfcc(S=s, n_mfcc=c["MFCC"]) if "MFCC" in c else s).T


def whisper(c):
    x, pieces = make_signal(**c), []
    for start in range(0, len(x), 480000):
        piece = librosa.util.fix_length(x[start:start + 480000], size=480000)
        s = librosa.feature.melspectrogram(y=piece, sr=16000, n_fft=400, hop_length=160, pad_mode="reflect", n_mels=c["Bands"])
        s = np.log10(np.maximum(s[:, :-1], 1e-10))
        pieces.append((np.maximum(s, s.max() - 8).T + 4) / 4)
    return np.concatenate(pieces)


def feature_frames(c):
    """Width columns of values that are not negative, as librosa lays them out."""
    return abs(make_signal(**c)).reshape(-1, c["Width"]).T


def pcen(c):
    return librosa.pcen(feature_frames(c) * c.get("FullScale", 1), sr=c["FrameRate"], hop_length=1, gain=c.get("Gain", 0.98),
                        bias=max(c.get("Bias", 2), 0), power=c.get("Power", 0.5), time_constant=c.get("TimeConstant", 0.4),
                        eps=c.get("Epsilon", 1e-6)).T


def deltas(c):
    x = feature_frames(c)
    return np.vstack([x, *[librosa.feature.delta(x, width=c.get("Span", 9), order=d + 1) for d in range(c.get("Order", 1))]]).T


def cmvn(c):
    x = feature_frames(c).T
    return (x - x.mean(axis=0)) / (1 if c.get("MeanOnly") else x.std(axis=0))


def cqt(c):
    options = dict(y=make_signal(**c), sr=c["Rate"], hop_length=c.get("Hop", 512), fmin=c.get("MinFreq"), tuning=0)
    if c.get("Chroma"):
        return librosa.feature.chroma_cqt(**options).T
    return abs(librosa.cqt(n_bins=c.get("Bins", 84), bins_per_octave=c.get("BinsPerOctave", 12), **options)).T


def spectrum_options(c, default_window="hann"):
    return dict(fs=c.get("Rate", 1), window=window(c.get("Taper", default_window)), nfft=c.get("N"),
                detrend=[False, "constant", "linear"][c.get("Detrend", 0)])


def segments(c):
    length = c.get("WindowLen", c.get("N"))
    return spectrum_options(c) | dict(nperseg=length, noverlap=length - c["Hop"] if "Hop" in c else None)


def scaling(c):
    return dict(scaling="spectrum" if c.get("Spectrum") else "density", return_onesided=not c.get("IQ"))


def welch(c):
    return signal.welch(make_signal(**c), **segments(c), **scaling(c))[1]


def periodogram(c):
    return signal.periodogram(make_signal(**c), **spectrum_options(c, "boxcar"), **scaling(c))[1]


def cross(c):
    """Rows: XY, H1 and H2 as split rows, then coherence. y is x, delayed by two samples, with noise."""
    x = make_signal(**c)
    y = (0.5 * np.roll(x, 2) + 0.25 * make_signal(c["Samples"], Seed=7)).astype(np.float32).astype(np.float64)
    xx, yy, xy = (signal.csd(a, b, **segments(c), **scaling(c))[1] for a, b in [(x, x), (y, y), (x, y)])
    parts = dict(XY=split(xy), H1=split(xy / xx), H2=split(yy / xy.conj()), Coherence=signal.coherence(x, y, **segments(c))[1])
    return parts[c["Part"]]


def analytic(c):
    z = signal.hilbert(make_signal(**c).reshape(-1, c["N"]))
    return abs(z) if c.get("Envelope") else split(z)


WINDOWS = "hann hamming blackman blackmanharris flattop boxcar kaiser:8.6 kaiser:0 kaiser:40 tukey:0.3 tukey:1 gaussian:3.5".split()

CASES = [
    *[(get_window, dict(Taper=w, N=n, Symmetric=s)) for w in WINDOWS for n in (1, 2, 15, 16) for s in (False, True)],
    *[(stft, dict(N=n, Hop=hop, Samples=length, Pad=pad)) for pad in range(3) for n, hop, length in [(64, 16, 320), (15, 4, 61)]],
    *[(stft, dict(N=64, Hop=10, Samples=length, Pad=pad, Taper="hamming")) for pad in range(2) for length in (1, 2, 20, 32, 33)],
    (stft, dict(N=64, WindowLen=41, Samples=203, Taper="hamming", Pad=1)),
    (stft, dict(N=15, WindowLen=8, Hop=3, Samples=60, Taper="hamming")),
    (stft, dict(N=64, WindowLen=41, Hop=7, Samples=203, Pad=2)),
    (stft, dict(N=15, Hop=40, Samples=203, Pad=1)),
    (stft, dict(N=400, Hop=160, Samples=4001, Pad=1, Scale=1)),
    (stft, dict(N=1024, Samples=5000, Scale=2)),
    (stft, dict(N=101, Hop=33, Samples=700, Taper="kaiser:6")),
    (stft, dict(N=64, Hop=16, Samples=150, IQ=True, Pad=1)),
    (stft, dict(N=15, Hop=5, Samples=150, IQ=True, Scale=2)),
    *[(istft, dict(N=64, Hop=16, Frames=20, Samples=length)) for length in (200, 304, 319)],
    (istft, dict(N=64, Hop=48, Frames=9, Samples=500, Taper="hamming", Pad=2)),
    (istft, dict(N=15, WindowLen=10, Hop=4, Frames=30, Samples=130, Taper="hamming")),
    (istft, dict(N=1024, Hop=256, Frames=20, Samples=5000)),
    (griffinlim, dict(N=64, Hop=16, Samples=330, Iterations=3)),
    (griffinlim, dict(N=64, Hop=16, Samples=330, Iterations=3, Momentum=-1, Pad=1, Taper="hamming")),
    (mel, dict(Rate=22050, N=2048, Samples=6000)),
    (mel, dict(Rate=16000, N=400, Hop=160, Bands=80, Samples=2500, Pad=1, DB=True)),
    *[(mel, dict(Rate=16000, N=400, Hop=160, Bands=23, MinFreq=20, MaxFreq=7600, MelScale=scale, NoNorm=no_norm, Samples=2500))
      for scale in range(2) for no_norm in (False, True)],
    (mel, dict(Rate=8000, N=101, WindowLen=80, Hop=40, Bands=12, Samples=900, Magnitude=True, DB=True, Fade=7)),
    (mel, dict(Rate=16000, N=64, Hop=32, Bands=40, Samples=300)),
    (mel, dict(Rate=16000, N=400, Hop=160, Bands=40, Samples=4000, Fade=6, TopDB=80)),
    (mel, dict(Rate=16000, N=400, Hop=160, Bands=40, Samples=4000, Fade=6, MFCC=13)),
    (mel, dict(Rate=22050, N=2048, Samples=30000, Fade=6, MFCC=20, TopDB=80)),
    (whisper, dict(Bands=80, Samples=500000, Fade=6)),
    (whisper, dict(Bands=128, Samples=479950, Fade=6)),
    (pcen, dict(Width=5, FrameRate=100, FullScale=2**31, Samples=6000, Fade=6)),
    (pcen, dict(Width=3, FrameRate=43, Samples=300, Fade=3, Gain=0.8, Bias=10, Power=0.25, TimeConstant=0.06, Epsilon=1e-3)),
    (pcen, dict(Width=3, FrameRate=43, Samples=99, Bias=-1)),
    (deltas, dict(Width=5, Order=2, Samples=125)),
    (deltas, dict(Width=3, Order=4, Span=7, Samples=21)),
    *[(cmvn, dict(Width=3, Samples=150, Offset=2, MeanOnly=m)) for m in (False, True)],
    (cqt, dict(Rate=22050, Scale=1, Samples=40000)),
    (cqt, dict(Rate=22050, Chroma=True, Samples=40000)),
    (welch, dict(Samples=3000)),
    *[(welch, dict(Rate=8000, N=n, Samples=1000, Spectrum=s, Taper="hamming")) for n in (64, 15) for s in (False, True)],
    *[(welch, dict(N=64, WindowLen=41, Hop=13, Samples=1000, Detrend=d, Offset=300)) for d in (1, 2)],
    (welch, dict(Rate=48000, N=1024, Hop=1024, Samples=70001, Taper="flattop", Spectrum=True)),
    (welch, dict(N=64, Samples=1000, IQ=True, Detrend=2, Offset=1)),
    (periodogram, dict(Rate=100, Samples=101)),
    (periodogram, dict(N=400, Samples=333, Taper="hann", Detrend=1, Offset=1, Spectrum=True)),
    *[(cross, dict(Rate=8000, Samples=2000, Part=part, **sizes)) for part in ("XY", "H1", "H2", "Coherence")
      for sizes in (dict(N=64), dict(N=15, WindowLen=12, Detrend=1, Taper="hamming"))],
    *[(analytic, dict(N=n, Samples=3 * n, Envelope=e, Offset=0.2)) for n in (64, 101) for e in (False, True)],
]


def line(kind, settings):
    want = np.ravel(kind(settings))
    step = next(s for s in range(len(want) // KEPT + 1, len(want) + 2) if np.gcd(s, len(want)) == 1)  # meets every column
    digits = 14 if kind is get_window else 9
    kept = [float(f"{v:.{digits}g}") for v in want[::step]]
    return json.dumps(dict(Kind=kind.__name__, Settings=settings, Len=len(want), Step=step, Want=kept), separators=(",", ":"))


if __name__ == "__main__":
    text = ",\n".join(line(kind, settings) for kind, settings in CASES)
    pathlib.Path(__file__).with_name("golden.json").write_text(f"[\n{text}\n]\n")
