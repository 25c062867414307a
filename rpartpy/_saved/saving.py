"""A fit as a JSON file: written whole or not at all, and read without trusting it."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from rpartpy._cart import result
from rpartpy._files import replace_file
from rpartpy._limits import MAX_SAVED_BYTES
from rpartpy._saved import upgrade
from rpartpy._saved.checks import check_model
from rpartpy._saved.checks_details import check_candidates, check_chaid, check_rpart
from rpartpy._saved.codecs import FormatError, require
from rpartpy._saved.layout import FIT, VERSION
from rpartpy._saved.mapping import Details, fields_of, fit_of
from rpartpy._tree.model import Model

_NAME = "rpartpy"


def save(model: Model, details: Details, path: str | os.PathLike[str]) -> None:
    fit = FIT.write(fields_of(model, details))
    text = _compact({"format": _NAME, "version": VERSION, "sha256": checksum(fit), "fit": fit})
    if len(text) >= MAX_SAVED_BYTES:
        raise ValueError(
            f"The fit takes {len(text):,} bytes, and the limit for a saved one is "
            f"{MAX_SAVED_BYTES:,}. Save a smaller tree."
        )
    replace_file(Path(path).expanduser(), (text + "\n").encode("ascii"))


def _compact(content: Any, sort_keys: bool = False) -> str:
    return json.dumps(content, allow_nan=False, separators=(",", ":"), sort_keys=sort_keys)


def checksum(fit: Any) -> str:
    """Of the content, so that spacing, line endings and the order of fields do not matter."""
    return hashlib.sha256(_compact(fit, sort_keys=True).encode("ascii")).hexdigest()


def read(path: str | os.PathLike[str]) -> tuple[Model, Details]:
    file, name = Path(path).expanduser(), repr(os.fspath(path))
    if file.stat().st_size > MAX_SAVED_BYTES:
        raise ValueError(f"{name} is over {MAX_SAVED_BYTES:,} bytes, the limit for a saved fit.")
    try:
        with file.open("rb") as stream:  # a pipe has no size to check beforehand
            return _fit_in(_parse(stream.read(MAX_SAVED_BYTES)), name)
    except FormatError as error:
        place = f" at {'.'.join(map(str, error.path)):.200}" if error.path else ""
        problem = f"{error}{place}"
    except RecursionError:
        problem = "it is nested too deeply"
    raise ValueError(
        f"{name} is damaged, or was not written by save(): {problem}. "
        "Copy the original file again, or refit and save."
    )


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except ValueError as error:
        raise FormatError(f"it is cut short or is not JSON ({error})") from None


def _fit_in(document: Any, name: str) -> tuple[Model, Details]:
    is_ours = isinstance(document, dict) and document.get("format") == _NAME
    require(is_ours, f'it lacks "format": "{_NAME}"')
    version, fit = document.get("version"), document.get("fit")
    require(type(version) is int and version > 0, "it has no version")
    if version > VERSION:
        raise ValueError(
            f"{name} is in version {version} of the format, and this rpartpy reads up to version "
            f"{VERSION}. Upgrade rpartpy to load it."
        )
    try:
        is_intact = checksum(fit) == document.get("sha256")
    except ValueError:  # a bare NaN or Infinity
        is_intact = False
    require(is_intact, "its content does not match its checksum, so it has been edited")
    model, details = fit_of(FIT.read(upgrade.to_present(fit, version)))
    with np.errstate(all="ignore"):
        check_model(model)
        if isinstance(details, result.Details):
            check_rpart(model, details)
            return model, details
        check_chaid(model, details)
        details = upgrade.with_counts(model, details, fit) if version == 1 else details
        check_candidates(model, details)
    return model, details
