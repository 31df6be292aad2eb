"""Compile the C files to loops.wasm. It needs the `kernel` extra, which is a C compiler."""

import subprocess
import sys
import zlib

from bipol_metric.system.errors import require_extra
from bipol_metric.text.kernel.instance import COMPILED

_SOURCES = sorted(COMPILED.parent.glob("*.[ch]"))
_OPTIONS = "-target wasm32-freestanding -O3 -msimd128 -nostdlib -s -Wall -Wextra -Werror"
_LINKING = "-Wl,--no-entry -Wl,-z,stack-size=65536"


def source_checksum() -> int:
    return zlib.crc32("".join(path.read_text(encoding="utf-8") for path in _SOURCES).encode()) >> 1


def main() -> None:
    require_extra("kernel", "Compiling the kernel", "ziglang")
    options = [*_OPTIONS.split(), *_LINKING.split(), f"-DSOURCE_CHECKSUM={source_checksum()}"]
    names = [path.name for path in _SOURCES if path.suffix == ".c"]
    command = [sys.executable, "-m", "ziglang", "cc", *options, *names, "-o", COMPILED.name]
    subprocess.run(command, cwd=COMPILED.parent, check=True)
    COMPILED.chmod(0o644)


if __name__ == "__main__":
    main()
