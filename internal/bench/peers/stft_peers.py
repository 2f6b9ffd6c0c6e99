"""torch, torchaudio and CuPy beside the cases of stft.go, with the same frames: Hann, centred, zero-padded."""

import torch
from peer import Peer, noise


def stft(x, window, p):
    return torch.stft(x, p["nfft"], p["hop"], window=window, center=True, pad_mode="constant", return_complex=True)


def power(x, window, p):
    return stft(x, window, p).abs().square()


def host_to_host(x, window, p, pinned):
    """The power STFT between two reused host buffers."""
    src = torch.empty(x.shape, pin_memory=pinned).copy_(x)
    # torch.stft's result is frames × bins in memory, so its transpose is copied in one piece.
    dst = torch.empty(power(x, window, p).T.shape, pin_memory=pinned)

    def run():
        x.copy_(src, non_blocking=pinned)
        dst.copy_(power(x, window, p).T, non_blocking=pinned)
        torch.cuda.synchronize()

    return run


def log_mel(x, p):
    import torchaudio

    mel = torchaudio.transforms.MelSpectrogram(
        p["rate"], n_fft=p["nfft"], hop_length=p["hop"], n_mels=p["bands"],
        pad_mode="constant", norm="slaney", mel_scale="slaney").cuda()
    return lambda: mel(x).clamp_(min=1e-10).log10_().mul_(10)


def peers(name, p):
    if name.startswith("10min/"):  # their peers are in cpu.py
        return
    if name.startswith("welch/"):
        from cupyx.scipy.signal import welch

        signal = noise(p["samples"])
        yield Peer("CuPy welch", lambda: welch(signal, nperseg=p["nfft"], detrend=False), target=5)
        return

    x = torch.from_dlpack(noise(p["samples"]))
    window = torch.hann_window(p["nfft"], device="cuda")
    kind = name.split("/")[1]
    if kind == "power":
        yield Peer("torch.stft, abs, square", lambda: power(x, window, p), target=10 if p["nfft"] == 1024 else 7)
    elif kind == "complex":
        yield Peer("torch.stft", lambda: stft(x, window, p))
    elif kind == "slices":
        yield Peer("torch, reused buffers", host_to_host(x, window, p, pinned=False), target=1.5)
        yield Peer("torch, pinned buffers", host_to_host(x, window, p, pinned=True), target=1)
    elif kind == "inverse":
        frames = stft(x, window, p)
        yield Peer("torch.istft", lambda: torch.istft(frames, p["nfft"], p["hop"], window=window, length=p["samples"]), target=9)
    elif kind == "log":
        yield Peer("torchaudio", log_mel(x, p), target=12 if p["nfft"] == 400 else 8)
    torch.cuda.empty_cache()
