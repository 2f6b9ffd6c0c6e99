"""CuPy and torch beside the cases of convolve.go."""

import cupy
from peer import Peer, noise


def linear(p):
    """The target is against the faster of the two, so it holds for each."""
    from cupyx.scipy.signal import fftconvolve, oaconvolve

    x, taps = noise(p["samples"]), noise(p["taps"])
    target = 7 if p["taps"] > 1025 else 6
    yield Peer("CuPy oaconvolve", lambda: oaconvolve(x, taps), target=target)
    yield Peer("CuPy fftconvolve", lambda: fftconvolve(x, taps), target=target)


def circular(p):
    """The filter's spectrum is ready and carries the scale, so torch makes three passes."""
    import torch

    def rows(count):
        x = torch.from_dlpack(noise(count * p["parts"] * p["n"]))
        return torch.view_as_complex(x.view(count, p["n"], 2)) if p["parts"] == 2 else x.view(count, p["n"])

    forward, inverse = (torch.fft.fft, torch.fft.ifft) if p["parts"] == 2 else (torch.fft.rfft, torch.fft.irfft)
    x, spectrum = rows(p["rows"]), forward(rows(1), norm="forward")
    yield Peer("torch fft, product, inverse", lambda: inverse(forward(x).mul_(spectrum), n=p["n"], norm="forward"), target=2)
    torch.cuda.empty_cache()


def resample(p):
    """torchaudio with a filter of the same length and shape as spectro's."""
    import torch
    import torchaudio

    x = torch.from_dlpack(noise(p["samples"]))
    resampler = torchaudio.transforms.Resample(
        p["from"], p["to"], resampling_method="sinc_interp_kaiser",
        lowpass_filter_width=68, rolloff=0.95, beta=11.16).cuda()
    yield Peer("torchaudio", lambda: resampler(x), target=3)
    torch.cuda.empty_cache()


def peers(name, p):
    if name.startswith("10min/"):  # their peers are in cpu.py
        return
    yield from (linear if "taps" in p else circular if "rows" in p else resample)(p)
    cupy.fft.config.get_plan_cache().clear()
    cupy.get_default_memory_pool().free_all_blocks()
