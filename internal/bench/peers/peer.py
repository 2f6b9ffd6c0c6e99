"""What a GROUP_peers.py module builds its peers from. See gpu.py."""

import dataclasses
import functools
from typing import Callable, Optional

import cupy
import numpy


@dataclasses.dataclass
class Peer:
    """Another library's way to do one of spectro's benchmark cases."""

    label: str
    # Starts the work once. None stands for a copy of the case's bytes.
    run: Optional[Callable[[], object]]
    # The least speed that spectro aims for, as a multiple of this peer's.
    target: Optional[float] = None
    # Gives the peer's relative L2 error, after run.
    error: Optional[Callable[[], float]] = None
    # The geometric mean that this ratio counts towards, and that mean's target.
    mean: Optional[tuple[str, float]] = None


def copy_rate(target=None):
    """The time that spectro's plain copy takes to move the case's bytes."""
    return Peer("copy rate", None, target)


@functools.cache
def _block():
    values = numpy.random.default_rng(1).random(1 << 24, dtype=numpy.float32)
    return cupy.asarray(2 * values - 1)


def noise(n):
    """A new resident array of n float32s, uniform in [-1, 1).

    It is tiled from random places in one uploaded block, by copies that need
    no kernel to be compiled.
    """
    block, out = _block(), cupy.empty(n, cupy.float32)
    tile = block.size // 2
    rng = numpy.random.default_rng(n)
    for at in range(0, n, tile):
        start = int(rng.integers(tile))
        out[at:].data.copy_from_device(block[start:].data, 4 * min(tile, n - at))
    cupy.cuda.runtime.deviceSynchronize()
    return out
