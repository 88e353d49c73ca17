"""Arrays on their way to and from the native module."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _onlooker import Error

Frame = NDArray[np.uint8]


def picture(parts: tuple[bytearray, int, int]) -> Frame:
    pixels, height, width = parts
    return np.ndarray((height, width, 3), np.uint8, pixels)


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise Error(f"`{name}` is no array of one shape: {error}") from None
    if array.dtype.kind not in "biuf":
        raise Error(f"`{name}` has dtype {array.dtype}; give an array of numbers")
    return array


def as_frame(frame: ArrayLike) -> Frame:
    """H×W×3 uint8, from grey or RGBA too, and from whole numbers to 255 or floats to 1."""
    array = numbers(frame, "frame")
    if array.ndim == 2:
        array = array[:, :, None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or array.size == 0:
        raise Error(f"`frame` has shape {np.shape(frame)}; give H×W×3, with the colours last")
    if array.shape[2] == 4 and array[:, :, 3].min() != array[:, :, 3].max():
        raise Error(f"`frame` has shape {array.shape}, as a stack does; give its latest picture")
    if array.dtype != np.uint8:
        low, high = array.min(), array.max()
        if not 0 <= low <= high <= 255:
            raise Error(f"`frame` holds {array.dtype} from {low} to {high}; give uint8")
        scale = 255 if array.dtype.kind in "bf" and high <= 1 else 1
        array = np.rint(array.astype(np.float32) * scale).astype(np.uint8)
    if array.shape[2] != 3:
        array = np.broadcast_to(array[:, :, :3], (*array.shape[:2], 3))
    return np.ascontiguousarray(array)


def lives_of(lives: Any) -> int | None:
    """Some games count on below 0 at their end."""
    if lives is None:
        return None
    if not isinstance(lives, int | float | np.number) or not abs(float(lives)) < 2**31:
        raise Error(f"`lives` is {lives!r}; give a whole number, or None")
    return max(int(lives), 0)


def npz(frames: Iterable[ArrayLike], count: int, steps: Mapping[str, ArrayLike | None]) -> bytes:
    """What `np.savez_compressed` would write, made one frame at a time to spare memory.

    `steps` is read after the frames.
    """
    out, first = io.BytesIO(), None
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("frames.npy", "w", force_zip64=True) as file:
            for at, frame in enumerate(frames):
                array = numbers(frame, "frames")
                if first is None:
                    first = array
                    shape = (count, *array.shape)
                    header = {"descr": array.dtype.str, "fortran_order": False, "shape": shape}
                    np.lib.format.write_array_header_1_0(file, header)
                elif (array.shape, array.dtype) != (first.shape, first.dtype):
                    raise Error(
                        f"`frames[{at}]` is {array.dtype} of shape {array.shape}, but the first is "
                        f"{first.dtype} of shape {first.shape}; make them alike"
                    )
                file.write(array.tobytes())
        if first is None:
            raise Error("`frames` is empty; give at least one frame")
        for name, values in steps.items():
            if values is not None and (name != "lives" or np.size(values)):
                with archive.open(f"{name}.npy", "w") as file:
                    np.lib.format.write_array(file, numbers(values, name))
    return out.getvalue()
