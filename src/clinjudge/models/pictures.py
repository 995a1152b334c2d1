"""Read images, and encode them for a model."""

import base64
import hashlib
import io
import math
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clinjudge.core.errors import ClinjudgeError

MARK = "\ufffc"
"""This stands in a prompt where the next of its pictures goes."""
MAX_BYTES, MAX_PIXELS = 50_000_000, 50_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
_SENT_AS_THEY_ARE = {"JPEG": "image/jpeg", "MPO": "image/jpeg", "PNG": "image/png", "WEBP": "image/webp"}
_PIXELS_FOR_A_TOKEN, _FEWEST_TOKENS, _MOST_TOKENS = 750, 255, 1600
_ORIENTATION = 0x0112


@dataclass(frozen=True, slots=True)
class Picture:
    path: Path
    digest: str
    pixels: int
    content: bytes | None = None
    """This holds the file's bytes, for a machine that does not have the file."""

    @property
    def tokens(self) -> int:
        """Guess the image's tokens, for estimates. Providers count in their own ways."""
        return min(max(math.ceil(self.pixels / _PIXELS_FOR_A_TOKEN), _FEWEST_TOKENS), _MOST_TOKENS)

    def with_content(self) -> "Picture":
        return replace(self, content=self.path.read_bytes())

    def image(self) -> Any:
        """Return the image in RGB, and upright."""
        import numpy as np
        from PIL import Image, ImageOps

        with Image.open(io.BytesIO(self.content) if self.content else self.path, formats=_FORMATS) as stored:
            image = ImageOps.exif_transpose(stored)
        if image.mode.startswith(("I", "F")):
            # Pillow would clip a 16-bit scan to white.
            values = np.asarray(image, dtype=np.float32)
            image = Image.fromarray((255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8))
        return image.convert("RGB")

    def data_url(self) -> str:
        from PIL import Image

        with Image.open(self.path, formats=_FORMATS) as stored:
            plain = stored.mode in ("RGB", "RGBA", "L", "P") and stored.getexif().get(_ORIENTATION, 1) == 1
            media_type = _SENT_AS_THEY_ARE.get(str(stored.format)) if plain else None
        return _data_url(media_type, self.path.read_bytes()) if media_type else _encoded(self.image(), "PNG")

    def thumbnail_url(self, side: int) -> str:
        image = self.image()
        image.thumbnail((side, side))
        return _encoded(image, "JPEG")


def read_picture(path: Path, place: str) -> Picture:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            pixels = image.width * image.height
            if fits := pixels <= MAX_PIXELS and path.stat().st_size <= MAX_BYTES:
                image.load()
    except Image.DecompressionBombError:
        fits = False
    except (OSError, ValueError, SyntaxError):
        raise ClinjudgeError(f"{place}: its image cannot be read. Save it as one of: {', '.join(_FORMATS)}.") from None
    if not fits:
        raise ClinjudgeError(f"{place}: its image is over 50 MB or 50 million pixels. Save a smaller copy.")
    return Picture(path, hashlib.sha256(path.read_bytes()).hexdigest()[:32], pixels)


def _encoded(image: Any, format: str) -> str:
    image.save(saved := io.BytesIO(), format)
    return _data_url(f"image/{format.lower()}", saved.getvalue())


def _data_url(media_type: str, raw: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(raw).decode()}"
