"""The former home of ``read_source``."""

from relsvm.formats.source import read_source

__all__ = ["read_source"]
