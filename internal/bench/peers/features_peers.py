"""torchaudio beside the cases of features.go. It takes clips of unequal length padded to the longest."""

import torch
from peer import Peer, noise
from stft_peers import log_mel


def host_to_host(x, p):
    """Log-mel between two reused, unpinned host buffers."""
    mel = log_mel(x, p)
    src, dst = x.cpu(), mel().cpu()

    def run():
        x.copy_(src)
        dst.copy_(mel())

    return run


def peers(name, p):
    if name.startswith("10min/"):  # their peers are in cpu.py
        return
    if name.startswith("kaldi/"):
        from torchaudio.compliance import kaldi

        x = torch.from_dlpack(noise(p["samples"])).view(1, -1).mul_(32768)
        yield Peer("torchaudio's kaldi.fbank", lambda: kaldi.fbank(x, num_mel_bins=p["bands"], dither=0), target=10)
    else:
        x = torch.from_dlpack(noise(p["clips"] * p["longest"])).view(p["clips"], -1)
        if name == "batch/slices":
            yield Peer("torchaudio, padded, reused buffers", host_to_host(x, p))
        else:
            target = {"batch/equal": 6, "batch/unequal": 10}.get(name)
            yield Peer("torchaudio" if name == "batch/equal" else "torchaudio, padded", log_mel(x, p), target=target)
    torch.cuda.empty_cache()
