"""NumPy arrays to and from the interpreter's form, which has eight bytes for each lane."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import Type
from .errors import LimitError, RunError

Array: TypeAlias = NDArray[Any]
Packed: TypeAlias = tuple[Type, tuple[int, ...], bytes]

# The interpreter's limit. A broadcast array may be far larger, and must not be copied out first.
_MOST_ELEMENTS = 1 << 25


def _dtype(type_: Type) -> np.dtype[Any]:
    name = str(type_.scalar)
    if type_.bits == 0:
        raise RunError(f"a parameter of type {type_} cannot be an array")
    try:
        return np.dtype(name)
    except TypeError:
        raise RunError(f"NumPy has no {name} until ml_dtypes is imported") from None


def _from_numbers(name: str, value: ArrayLike, dtype: np.dtype[Any]) -> Array:
    """Python's numbers have no width, so they take the parameter's unless that changes an int."""
    exact = np.asarray(value, dtype=object)
    if not all(isinstance(item, int | float | np.number | np.bool_) for item in exact.flat):
        raise TypeError(f"{name} must be an array or numbers")
    array = exact.astype(dtype)
    if dtype.kind in "biu" and not np.array_equal(array, exact):
        raise TypeError(f"{name} holds numbers that are no {dtype}")
    return array


def pack(name: str, value: ArrayLike, type_: Type) -> Packed:
    dtype = _dtype(type_)
    if isinstance(value, int | float | list | tuple):
        value = _from_numbers(name, value, dtype)
    array = np.asarray(value)
    if array.dtype.newbyteorder("=") != dtype:
        raise TypeError(f"{name} must hold {dtype}, not {array.dtype}")
    if array.size > _MOST_ELEMENTS:
        raise LimitError(f"{name} has more than {_MOST_ELEMENTS} elements")
    shape = array.shape
    if type_.lanes > 1:
        if shape[-1:] != (type_.lanes,):
            raise TypeError(f"the last axis of {name} must hold the {type_.lanes} lanes")
        shape = shape[:-1]
    flat = array.astype(dtype, copy=False).reshape(-1)
    bits = flat if dtype.kind in "biu" else flat.view(f"u{dtype.itemsize}")
    return type_, shape, bits.astype(np.uint64).tobytes()


def unpack(packed: Packed) -> Array:
    type_, shape, data = packed
    dtype = _dtype(type_)
    flat = np.frombuffer(data, np.uint64).astype(f"u{dtype.itemsize}").view(dtype)
    return flat.reshape((*shape, type_.lanes) if type_.lanes > 1 else shape)
