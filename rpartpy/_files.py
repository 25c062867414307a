"""Writing a file so that a reader sees the old one or the new one, even after a crash."""

import os
import secrets
import shutil
import stat
from pathlib import Path


def check_destination(path: Path) -> None:
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(path.parent)!r}. Create it first.")
    if not path.exists():
        return
    if not path.is_file():
        raise ValueError(f"{str(path)!r} is not a file. Give a file's name.")
    # Replacing a file asks only for the folder's permission, and root has every permission.
    if not (os.access(path, os.W_OK) and stat.filemode(path.stat().st_mode).count("w")):
        raise PermissionError(
            f"{str(path)!r} is read-only. Make it writable, or give another name."
        )


def replace_file(path: Path, content: bytes) -> None:
    path = path.resolve()
    check_destination(path)
    # What tempfile makes is the owner's alone, and on Windows stays so when it is moved.
    draft = path.with_name(f".rpartpy-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
