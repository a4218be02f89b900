import array
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bitsieve

DTYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "q", ">i2", ">u4", ">i8"]


def assert_same(ours, expected):
    assert type(ours) is np.ndarray
    np.testing.assert_array_equal(ours, expected, strict=True)


def draw(dtype, shape):
    limits = np.iinfo(dtype)
    random = np.random.default_rng(1)
    pool = random.integers(limits.min, limits.max, 50, np.dtype(dtype).newbyteorder("="))
    pool[:2] = limits.min, limits.max
    return random.choice(pool, shape).astype(dtype)


def layouts(dtype):
    cube = draw(dtype, (4, 5, 30))
    unaligned = np.frombuffer(b"\0" + cube.tobytes(), dtype, offset=1)
    flat = cube.ravel()
    yield from (flat, flat[:1], flat[:0], flat[::-3], cube, cube.T, cube[:, 1, ::2], cube[:, :0])
    yield from (unaligned, np.broadcast_to(flat[:7], (3, 7)), draw(dtype, 9000))


@pytest.mark.parametrize("dtype", DTYPES)
def test_results_are_numpys_for_every_layout(dtype):
    for keys in layouts(dtype):
        before = keys.copy()
        keys.flags.writeable = False
        for axis in (-1, 0, None):
            assert_same(bitsieve.sort(keys, axis), np.sort(keys, axis))
        values, counts = np.unique(keys, return_counts=True)
        assert_same(bitsieve.unique(keys), values.astype(dtype))
        ours = bitsieve.unique(keys, return_counts=True)
        assert_same(ours[0], values.astype(dtype))
        assert_same(ours[1], counts)
        assert_same(bitsieve.isin(keys, values[::2]), np.isin(keys, values[::2]))
        assert_same(bitsieve.isin(keys, values[:1], invert=True), ~np.isin(keys, values[:1]))
        assert_same(keys, before)


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
def test_results_are_numpys_for_every_small_size_and_a_large_one(dtype):
    random = np.random.default_rng(2)
    for size in [*range(300), 700, 2500, 40_000, 600_000]:
        keys = random.integers(-size * 40, size * 40 + 1, size).astype(dtype)
        assert_same(bitsieve.sort(keys), np.sort(keys))
        assert_same(bitsieve.unique(keys, threads=3), np.unique(keys))


def test_isin_compares_by_value_across_types():
    wide = np.array([2**64 - 1, 2**53 + 1, 5], np.uint64)
    assert bitsieve.isin(wide, np.array([-1, 2**53, 5])).tolist() == [False, False, True]
    assert bitsieve.isin(np.array([-1, 1], np.int8), [255, 1]).tolist() == [False, True]
    assert bitsieve.isin(5, {5, 6}).shape == ()


@pytest.mark.parametrize(
    "keys",
    [
        [3, 1, 3],
        (3, np.int8(1), 3),
        array.array("H", [3, 1, 3]),
        np.array([3, 1, 3], object),
        np.ma.array([3, 1, 3]),
        pa.array([9, 3, 1, 3], pa.uint16())[1:],
        pa.chunked_array([[3], [], [1, 3]], pa.int32()),
        pl.Series([None, 3, 1, 3])[1:],
        pd.Series([3, 1, 3]),
        pd.Series([3, 1, 3], dtype="Int64"),
        pd.Series([3, 1, 3], dtype="uint8[pyarrow]"),
        pd.Series([3, 1, 3], dtype="category"),
        pd.Index([3, 1, 3]),
    ],
    ids=lambda keys: type(keys).__name__,
)
def test_other_containers(keys):
    assert bitsieve.sort(keys).tolist() == [1, 3, 3]


def test_lists_never_pass_through_floats():
    assert_same(bitsieve.sort([2**64 - 1, 1]), np.array([1, 2**64 - 1], np.uint64))
    assert bitsieve.sort([[2**63, 1], [4, 3]]).tolist() == [[1, 2**63], [3, 4]]
    assert_same(bitsieve.unique([]), np.array([], np.int64))
    with pytest.raises(ValueError, match="negative"):
        bitsieve.sort([2**63, -1])
    with pytest.raises(OverflowError):
        bitsieve.sort([2**64])


class OnlyDLPack:
    def __init__(self, keys):
        self.__dlpack__ = keys.__dlpack__
        self.__dlpack_device__ = keys.__dlpack_device__


@pytest.mark.parametrize("wrap", [np.asarray, pa.array, pl.Series, pd.Series, OnlyDLPack])
def test_inputs_are_not_copied(wrap):
    keys = wrap(np.arange(1_000_000))
    bitsieve.IntSet(keys)
    tracemalloc.start()
    try:
        assert len(bitsieve.IntSet(keys)) == 1_000_000
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("call", [bitsieve.sort, bitsieve.IntSet, lambda k: bitsieve.isin([1], k)])
def test_floats_and_nulls_are_errors(call):
    floats = [np.array([1.0]), [1, 2.0], 1.5, pa.array([1.0]), pl.Series([1.0]), pd.Series([1.0])]
    others = [
        np.array([True]),
        [True],
        ["1"],
        pa.array([5]).dictionary_encode(),
        pa.table({"a": [1]}),
    ]
    for keys in [*floats, *others, np.array(["2026"], "M8[Y]"), object()]:
        with pytest.raises(TypeError):
            call(keys)
    masked = np.ma.array([1, 2], mask=[0, 1])
    for keys in [[1, None], pa.array([1, None]), pl.Series([1, None]), masked, pd.array([1, None])]:
        with pytest.raises((ValueError, TypeError), match="null"):
            call(keys)


def test_nesting_hides_no_null_or_cast():
    with pytest.raises(ValueError, match="null"):
        bitsieve.unique([np.ma.array([1, 2], mask=[0, 1])])
    with pytest.raises(ValueError, match="null"):
        bitsieve.unique(pd.array([1, None]))
    with pytest.raises(TypeError, match="datetime64"):
        bitsieve.unique([np.array(["2026"], "M8[ns]")])
    with pytest.raises(TypeError, match="timedelta64"):
        bitsieve.IntSet().add(np.timedelta64(5, "s"))
    with pytest.raises(TypeError, match="float64"):
        bitsieve.unique(np.array([]))
    assert bitsieve.unique([np.arange(2), range(1, 3)]).tolist() == [0, 1, 2]


def test_wrong_arguments_are_errors():
    with pytest.raises(np.exceptions.AxisError):
        bitsieve.sort([1], axis=1)
    with pytest.raises(ValueError, match="device"):
        bitsieve.sort([1], device="tpu")
    assert [device["name"] for device in bitsieve.devices()] == ["cpu", "cuda", "reference"]
