"""A folder of write-once HDF5 files that keeps kernel values between runs.

docs/reference/files.md gives the layout.
"""

from relsvm.store.folder import Store, StoreInfo

__all__ = ["Store", "StoreInfo"]
