"""Checks that a Mach-O library has a signature, and that each of its pages has the hash given there."""

import hashlib
import struct
import sys
from pathlib import Path

CODE_SIGNATURE, CODE_DIRECTORY, SHA256 = 0x1D, 0xFADE0C02, 2


def signature_of(library: bytes) -> int:
    """Where the signature begins."""
    at = 32
    for _ in range(struct.unpack_from("<I", library, 16)[0]):
        kind, size, offset = struct.unpack_from("<III", library, at)
        if kind == CODE_SIGNATURE:
            return int(offset)
        at += size
    sys.exit("it has no signature")


def main(path: Path) -> None:
    library = path.read_bytes()
    start = signature_of(library)
    # The first entry of a signature is its directory of hashes.
    directory = start + struct.unpack_from(">I", library, start + 16)[0]
    magic, hashes, count, limit, width, kind, shift = struct.unpack_from(
        ">I12xI8xIIBBxB", library, directory
    )
    if (magic, kind, limit) != (CODE_DIRECTORY, SHA256, start) or count << shift < limit:
        sys.exit(f"{path}: its signature does not cover it with SHA-256")
    for n in range(count):
        page = library[n << shift : min((n + 1) << shift, limit)]
        if not library.startswith(hashlib.sha256(page).digest(), directory + hashes + n * width):
            sys.exit(f"{path}: page {n} does not match its signature")
    print(f"{path.name}: all {count} pages match its signature")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
