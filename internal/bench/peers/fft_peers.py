"""cuFFT beside the cases of fft.go: interleaved, out of place, planned once."""

import cupy
import numpy
from cupy.cuda import cufft
from peer import Peer, copy_rate, noise

MEAN = ("complex FFT", 0.9)
MEAN_LENGTHS = {16, 64, 256, 512, 1024, 2048, 4096, 8192, 1 << 14, 1 << 15, 1 << 16,
                1 << 20, 1 << 24, 400, 1000, 44100, 1009, 10007}
TARGETS = {
    **{f"fft/{n}": 0.6 for n in MEAN_LENGTHS},
    **{f"fft/{1 << k}": 0.95 for k in range(4, 12)},
    **{f"fft/{n}": 0.85 for n in (4096, 8192)},
    **{f"fft/{n}": 1.0 for n in (400, 1009, 10007)},
    **{f"real/{n}": 0.8 for n in (400, 1024, 4096)},
    "fft2d/1024": 0.8,
}


def error(dst, src, reference):
    """The relative L2 error of the last rows of dst, against float64."""
    rows = min(len(src), max(1, 8192 // src[0].size))
    x = src[-rows:].get()
    want = reference(x.astype(numpy.result_type(x.dtype, numpy.float64)))
    return float(numpy.linalg.norm(dst[-rows:].get() - want) / numpy.linalg.norm(want))


def complex_noise(*shape):
    return noise(2 * int(numpy.prod(shape))).view(cupy.complex64).reshape(shape)


def peers(name, p):
    kind = name.split("/")[0]
    if kind == "copy":
        src = noise(p["values"])
        dst = cupy.empty(src.shape, src.dtype)
        yield Peer("cudaMemcpy", lambda: dst.data.copy_from_device_async(src.data, src.nbytes))
        return
    if kind == "dct":  # cuFFT has none
        yield copy_rate()
        return

    n, rows = p["n"], p["rows"]
    direction = cufft.CUFFT_FORWARD
    if kind == "real":
        src = noise(rows * n).reshape(rows, n)
        dst = cupy.empty((rows, n // 2 + 1), cupy.complex64)
        plan, reference = cufft.Plan1d(n, cufft.CUFFT_R2C, rows), numpy.fft.rfft
    elif kind == "real-inverse":
        # cuFFT may overwrite this transform's input, so its error is not taken.
        src = complex_noise(rows, n // 2 + 1)
        dst = cupy.empty((rows, n), cupy.float32)
        plan, reference = cufft.Plan1d(n, cufft.CUFFT_C2R, rows), None
        direction = cufft.CUFFT_INVERSE
    elif kind == "fft2d":
        from cupyx.scipy.fftpack import get_fft_plan

        src = complex_noise(rows, n, n)
        dst = cupy.empty(src.shape, src.dtype)
        plan, reference = get_fft_plan(src, axes=(1, 2)), numpy.fft.fft2
    else:
        src = complex_noise(rows, n)
        dst = cupy.empty(src.shape, src.dtype)
        plan, reference = cufft.Plan1d(n, cufft.CUFFT_C2C, rows), numpy.fft.fft
    yield Peer(
        "cuFFT",
        lambda: plan.fft(src, dst, direction),
        target=TARGETS.get(name),
        error=(lambda: error(dst, src, reference)) if reference else None,
        mean=MEAN if kind == "fft" and n in MEAN_LENGTHS else None,
    )
