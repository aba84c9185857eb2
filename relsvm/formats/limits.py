"""The readers' stated limits; docs/formats.md explains each one."""

MIB = 2**20

MAX_FILE_BYTES = 512 * MIB  # after unpacking
MAX_LINE_BYTES = 16 * MIB
MAX_LINES = 5_000_000
MAX_LABEL_CHARACTERS = 200
MAX_XML_DEPTH = 100
MAX_KELP_SLOTS = 100
