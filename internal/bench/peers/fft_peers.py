"""cuFFT beside the cases of fft.go: interleaved, out of place, planned once."""

import cupy
import numpy
from cupy.cuda import cufft
from peer import Peer, copy_rate, noise

# By the kind of case: the least speed, and the geometric mean that it counts towards.
COMPLEX, REAL, ND = (0.9, ("complex FFT", 1.25)), (0.95, ("real FFT", 1.15)), (0.9, ("2-D and 3-D FFT", 1.1))
TARGETS = {"fft": COMPLEX, "other": COMPLEX, "drawn": COMPLEX, "real": REAL, "real-inverse": REAL, "fft2d": ND, "fft3d": ND}
HARD = {f"fft/{1 << 15}": 0.8, f"fft/{1 << 24}": 0.8}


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
    if kind.startswith("dct"):  # cuFFT has none
        yield copy_rate(0.8)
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
    elif "rank" in p:
        from cupyx.scipy.fftpack import get_fft_plan

        src = complex_noise(rows, *[n] * p["rank"])
        dst = cupy.empty(src.shape, src.dtype)
        axes = tuple(range(1, src.ndim))
        plan, reference = get_fft_plan(src, axes=axes), lambda x: numpy.fft.fftn(x, axes=axes)
    else:
        src = complex_noise(rows, n)
        dst = cupy.empty(src.shape, src.dtype)
        plan, reference = cufft.Plan1d(n, cufft.CUFFT_C2C, rows), numpy.fft.fft
    target, mean = TARGETS.get(kind, (None, None))
    yield Peer(
        "cuFFT",
        lambda: plan.fft(src, dst, direction),
        target=HARD.get(name, target),
        error=(lambda: error(dst, src, reference)) if reference else None,
        mean=mean,
    )
