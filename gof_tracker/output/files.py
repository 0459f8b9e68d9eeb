"""Write a result file whole or not at all."""

import os
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from gof_tracker.common.errors import GofError


def kind_of(path: str | os.PathLike[str], kinds: Collection[str]) -> str:
    """The file's extension, once it is clear that the file can be written."""
    target = Path(path)
    if target.suffix[1:].lower() not in kinds:
        raise GofError(f"-o {path}: the extension must be one of .{', .'.join(kinds)}.")
    if target.is_dir() or not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise GofError(f"-o {path}: it must be a file in a folder that exists and can be written.")
    return target.suffix[1:].lower()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    draft = Path(path).with_name(f".{uuid.uuid4().hex}{Path(path).suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise GofError(
            f"Cannot write {path}: {error.strerror or error}. Check the folder and its free space."
        ) from None
    finally:
        draft.unlink(missing_ok=True)
