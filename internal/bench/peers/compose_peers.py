"""torch and CuPy beside the cases of compose.go."""

import cupy
import torch
from peer import Peer, copy_rate, noise


def rows(p):
    return torch.from_dlpack(noise(p["rows"] * p["width"])).view(p["rows"], p["width"])


def complex_noise(n):
    return noise(2 * n).view(cupy.complex64)


def gate(p):
    x = torch.from_dlpack(noise(p["samples"]))
    frames = {"n_fft": p["nfft"], "hop_length": p["hop"], "window": torch.hann_window(p["nfft"], device="cuda")}

    def complex_mask(s):
        power = s.abs().square()
        return s * (power / (power + 0.1))

    def real_mask(parts):
        power = parts.square().sum(-1, keepdim=True)
        return parts * (power / (power + 0.1))

    def run(mask):
        return torch.istft(mask(torch.stft(x, pad_mode="constant", return_complex=True, **frames)), length=len(x), **frames)

    yield Peer("torch", lambda: run(complex_mask), target=4)
    # The compiler generates no code for complex tensors, so it gets their parts.
    fused = torch.compile(real_mask)
    yield Peer("torch.compile", lambda: run(lambda s: torch.view_as_complex(fused(torch.view_as_real(s)))))


def gcc_phat(p):
    x, y = rows(p), rows(p).roll(1, 0)

    def run():
        cross = torch.fft.rfft(x) * torch.fft.rfft(y).conj()
        return torch.fft.irfft(cross / (cross.abs() + 1e-9)).argmax(-1)

    yield Peer("torch", run, target=2)


def zoom(p):
    from cupyx.scipy.signal import ZoomFFT

    x, plan = complex_noise(p["rows"] * p["width"]).reshape(p["rows"], -1), ZoomFFT(p["width"], [0.1, 0.15], p["bins"], fs=1)
    yield Peer("CuPy ZoomFFT", lambda: plan(x), target=3)


def mix_down(p):
    """The oscillator is ready."""
    from cupyx.scipy.signal import upfirdn

    x, oscillator, taps = complex_noise(p["samples"]), complex_noise(p["samples"]), noise(p["taps"])
    yield Peer("CuPy product, upfirdn", lambda: upfirdn(taps, x * oscillator, down=p["down"]), target=5)


def small(name, p):
    host = torch.randn(p["n"], dtype=torch.complex64)
    x = host.cuda()

    def resident():
        torch.fft.fft(x)
        torch.cuda.synchronize()

    if name == "small/fft":
        yield Peer("torch", resident, target=0.5)
    elif name == "small/uncompiled":
        yield Peer("torch", resident)
    elif name == "small/slices":
        yield Peer("torch", lambda: torch.fft.fft(host.cuda()).cpu())


def peers(name, p):
    if name.startswith("map/"):
        yield copy_rate(0.9)
    elif name.startswith("reduce/"):
        x = rows(p)
        yield Peer("torch", lambda: x.argmax(-1), target=1) if name == "reduce/argmax" else Peer("torch", lambda: x.sum(-1))
    elif name.startswith("small/"):
        yield from small(name, p)
    elif case := {"compose/gate": gate, "compose/gcc-phat": gcc_phat, "compose/zoom": zoom, "compose/mix-down": mix_down}.get(name):
        yield from case(p)
    torch.cuda.empty_cache()
    cupy.fft.config.get_plan_cache().clear()
    cupy.get_default_memory_pool().free_all_blocks()
