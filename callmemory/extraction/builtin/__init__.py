"""The extractor that needs no key and no network."""

from callmemory.extraction.builtin.extractor import BuiltinExtractor

__all__ = ["BuiltinExtractor"]
