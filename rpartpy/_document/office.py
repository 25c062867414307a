"""What the writers for Word, Excel and PowerPoint share."""

from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from PIL import Image

from rpartpy._document.blocks import Picture
from rpartpy._document.cells import one_line

_LONGEST_PROPERTY = 255


def picture_of(picture: Picture) -> tuple[BytesIO, tuple[float, float]]:
    """Its pixels, and its size in inches."""
    file = BytesIO(picture.rendered("png"))
    with Image.open(file) as image:
        dpi = image.info["dpi"][0]
        inches = image.width / dpi, image.height / dpi
    file.seek(0)
    return file, inches


def set_properties(properties: Any, title: str) -> None:
    """In place of those of the library's template, which name its author."""
    properties.title = one_line(title)[:_LONGEST_PROPERTY]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
