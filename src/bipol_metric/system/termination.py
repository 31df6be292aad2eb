"""Clean up when the process is told to end, as a job scheduler or a closed terminal does."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SIGNAL_STATUS = 128


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Python would die on the spot, and leave temporary files with users' texts behind."""
    is_main = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as under nohup, or that has a handler stays as it is.
    taken = [each for each in _SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        if not received:  # a second one must not cut the cleaning short
            received.append(number)
            raise SystemExit(_SIGNAL_STATUS + number)

    for each in taken:
        signal.signal(each, unwind)
    try:
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        if received:  # so that the parent still sees a death by that signal
            signal.raise_signal(received[0])
