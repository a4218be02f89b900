"""Sort, count and filter billions of keys, on a GPU or the CPU."""

from bitsieve._core import BloomFilter, Error, IntSet, __version__, devices, isin, sort, unique

__all__ = ["BloomFilter", "Error", "IntSet", "__version__", "devices", "isin", "sort", "unique"]
