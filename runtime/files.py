"""Writing files so that a failed or interrupted run leaves the old one."""

import os
from pathlib import Path

from .errors import SaysoError

PathLike = str | os.PathLike[str]


def replace_atomically(path: PathLike, content: bytes) -> None:
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise SaysoError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    finally:
        if partial.exists():
            partial.unlink()
