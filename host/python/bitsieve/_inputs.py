"""Turns other libraries' containers into those that the binding reads."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bitsieve._core import IntSet

_DLPACK_CUDA = (2, 13)  # device and managed memory


def simplify(keys: Any) -> object:
    """A NumPy array or a list; `keys` itself if it speaks Arrow; or None if it is on a GPU."""
    if isinstance(keys, IntSet):
        return keys.to_numpy()
    if isinstance(keys, np.ma.MaskedArray) and np.ma.is_masked(keys):
        raise ValueError("keys cannot be null; drop the masked ones first")
    if isinstance(keys, bytearray):
        return bytes(keys)
    if _is_backed_by_numpy(keys):
        return np.asarray(keys)
    if hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return keys
    if hasattr(keys, "__dlpack_device__"):
        return None if keys.__dlpack_device__()[0] in _DLPACK_CUDA else np.from_dlpack(keys)
    if isinstance(keys, range):
        return list(keys)
    if hasattr(keys, "__array__") or hasattr(keys, "itemsize") or not isinstance(keys, Iterable):
        array = np.asarray(keys)
        return array if array.ndim > 0 or array.dtype != object else [keys]
    return list(keys)


def stack(rows: Iterable[Any]) -> NDArray[Any]:
    """Nested sequences as one array of objects, with the checks that NumPy would cast away."""
    return np.array(_unnest(rows), object)


def _unnest(row: Any) -> Any:
    if isinstance(row, list | tuple):
        return [_unnest(item) for item in row]
    if isinstance(row, int | str | bytes | np.generic) or not isinstance(row, Iterable):
        return row
    simple = simplify(row)
    if isinstance(simple, np.ndarray) and simple.dtype.kind not in "iuOUST":
        raise TypeError(f"keys cannot have the dtype {simple.dtype}; it is never cast")
    return simple if isinstance(simple, bytes | list | np.ndarray) else list(row)


def _is_backed_by_numpy(keys: Any) -> bool:
    """True for pandas' NumPy columns too, whose way to Arrow needs pyarrow."""
    if isinstance(keys, np.ndarray | np.generic):
        return True
    if not type(keys).__module__.startswith("pandas") or not hasattr(keys, "dtype"):
        return False
    if keys.isna().any():
        raise ValueError("keys cannot be null; drop the missing ones first")
    return getattr(keys.dtype, "storage", None) != "pyarrow"


def iterate(members: NDArray[Any]) -> Iterator[int]:
    batch = 1 << 16
    for first in range(0, len(members), batch):
        yield from members[first : first + batch].tolist()
