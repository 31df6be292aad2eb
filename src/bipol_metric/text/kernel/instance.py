"""Run the kernel, and move arrays in and out of its memory.

As WebAssembly, one small file serves every platform, needs no compiler and starts at once.
"""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

COMPILED = Path(__file__).with_name("loops.wasm")
_PAGE, _CACHE_LINE = 1 << 16, 64
_SPARE = 64  # bytes that the loops may touch past an array's end
_RESERVED, _RESERVED_AFTER_MOVING = 1 << 26, 1 << 30  # addresses; only a huge text needs more


class Kernel:
    """A memory of its own. What is put there within `turn` is forgotten afterwards."""

    def __init__(self) -> None:
        import wasmtime

        engine, module = _compiled()
        self._store = wasmtime.Store(engine)
        self._exports: Any = wasmtime.Instance(self._store, module, []).exports(self._store)
        self._memory: Any = self._exports["memory"]
        self._bytes = self._all_bytes()
        self._used = len(self._bytes)
        self._lock = threading.Lock()
        weakref.finalize(self, _close, self._lock, self._store)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._lock:
            kept = self._used
            try:
                yield
            finally:
                self._used = kept

    def call(self, name: str, *arguments: int) -> int:
        return int(self._exports[name](self._store, self.put(arguments, np.uint32)))

    def room(self, size: int) -> int:
        """The address of `size` bytes. Pages that are never touched cost nothing."""
        address = self._used
        self._used += -(-(size + _SPARE) // _CACHE_LINE) * _CACHE_LINE
        if self._used > len(self._bytes):
            self._memory.grow(self._store, -(-(self._used - len(self._bytes)) // _PAGE))
            self._bytes = self._all_bytes()
        return address

    def put(self, values: Any, dtype: DTypeLike) -> int:
        array = np.asarray(values)
        address = self.room(array.size * np.dtype(dtype).itemsize)
        self.view(address, array.size, dtype)[:] = array.ravel()
        return address

    def view(self, address: int, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """Good only until more room is asked for, which can move the memory."""
        return np.frombuffer(self._bytes, dtype, count, address)

    def _all_bytes(self) -> NDArray[np.uint8]:
        size = self._memory.data_len(self._store)
        return np.ctypeslib.as_array(self._memory.data_ptr(self._store), (size,))


@cache
def _compiled() -> tuple[Any, Any]:
    import wasmtime

    config = wasmtime.Config()
    # The defaults would start threads, take over signals and reserve 4 GB of addresses each.
    config.parallel_compilation = config.signals_based_traps = False
    config.memory_reservation = _RESERVED
    config.memory_reservation_for_growth = _RESERVED_AFTER_MOVING
    config.memory_guard_size = 0
    engine = wasmtime.Engine(config)
    module = wasmtime.Module(engine, COMPILED.read_bytes())
    weakref.finalize(_compiled, _close, threading.Lock(), module, engine)
    return engine, module


def _close(lock: "threading.Lock", *parts: Any) -> None:
    """At exit at the latest, since wasmtime cannot clean up once Python has begun to."""
    with lock:
        for part in parts:
            part.close()
