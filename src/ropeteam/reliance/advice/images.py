"""A person's picture as an image that a log can hold and a model can take."""

import base64
import io
import os
from pathlib import Path

from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image

MAX_FILE_BYTES, MAX_PIXELS = 30_000_000, 80_000_000
_LONGEST_SIDE = 1568
"""Providers scale anything larger down to about this."""
_LARGEST_PNG_BYTES = 400_000
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF")


def read_image(file: str | os.PathLike[str]) -> Image:
    path = Path(file).expanduser()
    try:
        with path.open("rb") as opened:
            content = opened.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise BadInput(f"The image {path} can't be read: {cause}. Check the path.") from None
    return image_from(content, f"The image {path}")


def image_from(content: bytes, source: str = "The image") -> Image:
    """Upright, scaled down and encoded anew, which also drops what it says of where it was taken."""
    from PIL import Image as Pictures
    from PIL import ImageOps

    too_large = BadInput(f"{source} is over the limit of {MAX_FILE_BYTES:,} bytes or {MAX_PIXELS:,} pixels.")
    if len(content) > MAX_FILE_BYTES:
        raise too_large
    try:
        with Pictures.open(io.BytesIO(content), formats=_FORMATS) as opened:
            if opened.width * opened.height > MAX_PIXELS:
                raise Pictures.DecompressionBombError
            opened.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            upright = ImageOps.exif_transpose(opened).convert("RGBA")
    except Pictures.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise BadInput(f"{source} is damaged, or is none of {', '.join(_FORMATS)}.") from None
    picture = Pictures.new("RGB", upright.size, "white")
    picture.paste(upright, mask=upright)
    picture.save(png := io.BytesIO(), "PNG")
    if png.tell() <= _LARGEST_PNG_BYTES:  # Charts and text stay sharp.
        return Image(media_type="image/png", data=base64.b64encode(png.getvalue()).decode())
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return Image(media_type="image/jpeg", data=base64.b64encode(jpeg.getvalue()).decode())
