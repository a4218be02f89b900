"""A pickle holds the bytes of the object's file. Stored ones name `_load`, so it must stay."""

import os
from collections.abc import Callable
from typing import Any

from bitsieve._core import BloomFilter, IntSet

Reduced = tuple[Callable[..., object], tuple[object, ...]]


def reduce_set(members: IntSet) -> Reduced:
    options = {"format": "npy" if (members.min() or 0) < 0 else "roaring64"}
    return _load, (IntSet, _save(members, options), options)


def reduce_filter(bloom: BloomFilter) -> Reduced:
    if bloom.type is None:
        return BloomFilter, (bloom.capacity, bloom.fpr)
    return _load, (BloomFilter, _save(bloom, {}), {})


def _save(source: Any, options: dict[str, str]) -> bytes:
    with open(os.memfd_create("bitsieve"), "rb") as file:
        source.save(f"/proc/self/fd/{file.fileno()}", **options)
        return file.read()


def _load(kind: Any, content: bytes, options: dict[str, str]) -> object:
    with open(os.memfd_create("bitsieve"), "wb") as file:
        file.write(content)
        file.flush()
        return kind.load(f"/proc/self/fd/{file.fileno()}", **options)
