"""Decode a picture of a graph."""

import io
import math
import re
import warnings
from functools import lru_cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image, ImageOps

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.picture import Picture
from regress_gui.i18n.messages import tr

_MAX_PIXELS = 40_000_000  # a larger picture is reduced
_MAX_BYTES = 300_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
_SIGNATURE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|BM....\0{4}|RIFF....WEBP", re.DOTALL
)


def is_image(file: BinaryIO) -> bool:
    file.seek(0)
    return bool(_SIGNATURE.match(file.read(12)))


def read_picture(file: BinaryIO) -> Picture:
    if file.seek(0, io.SEEK_END) > _MAX_BYTES:
        raise Refusal(
            tr(
                "The picture has over {max_bytes} MB, which is the limit.",
                max_bytes=_MAX_BYTES // 10**6,
            )
        )
    file.seek(0)
    height, width, _ = decode_image(data := file.read()).shape
    return Picture.from_image(data, width, height)


def decode_image(data: bytes) -> NDArray[np.uint8]:
    return decode_reduced_image(data)[0]


@lru_cache(maxsize=1)
def decode_reduced_image(data: bytes) -> tuple[NDArray[np.uint8], int]:
    """Return the RGB pixels, upright and on white, and the factor by which they were reduced."""
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as file,
        ):
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith(("I", "F")):  # which Pillow would clip at 255
                image = Image.fromarray(_scale_to_bytes(np.array(image, np.float32)))
            if image.has_transparency_data:
                image = Image.alpha_composite(
                    Image.new("RGBA", image.size, "white"), image.convert("RGBA")
                )
            factor = math.ceil(math.sqrt(image.width * image.height / _MAX_PIXELS))
            return np.asarray(image.convert("RGB").reduce(factor)), factor
    except Image.DecompressionBombError:
        raise Refusal(
            tr(
                "The picture has over {max_pixels:,} pixels, which is the limit. "
                "Crop or shrink it.",
                max_pixels=2 * (Image.MAX_IMAGE_PIXELS or 0),
            )
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Refusal(tr("The picture is damaged.")) from error


def _scale_to_bytes(values: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Make the brightest of `values` white, as a file does not say how many bits it uses."""
    values = np.nan_to_num(values, nan=0, posinf=0, neginf=0)
    values -= min(float(values.min()), 0)
    return np.round(values / (values.max() or 1) * 255).astype(np.uint8)
