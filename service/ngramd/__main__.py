"""The entry point of `ngramd` and of `python -m ngramd`."""

import atexit
import gc

from ngramd.cli.main import main


def run() -> None:
    # Numba makes a great many lasting objects, and looking among them for garbage, as they are
    # made and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    main()


if __name__ == "__main__":
    run()
