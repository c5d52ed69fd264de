"""Decode a picture of a graph."""

import io
import warnings
from functools import lru_cache
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image, ImageOps

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.picture import Picture
from regress_gui.i18n.messages import tr

MAX_PIXELS = 40_000_000
_MAX_BYTES = 300_000_000
_SIGNATURES = (b"\x89PNG\r\n", b"\xff\xd8\xff", b"II*\0", b"MM\0*")


def is_image(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(8).startswith(_SIGNATURES)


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


@lru_cache(maxsize=1)
def decode_image(data: bytes) -> NDArray[np.uint8]:
    """Return the RGB pixels of a PNG, JPEG or TIFF, upright and on white."""
    too_large = Refusal(
        tr(
            "The picture has over {max_pixels:,} pixels, which is the limit. Crop or shrink it.",
            max_pixels=MAX_PIXELS,
        )
    )
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF")) as file,
        ):
            if file.width * file.height > MAX_PIXELS:
                raise too_large
            image = ImageOps.exif_transpose(file)
            if image.mode.startswith("I;16"):  # which Pillow would clip at 255
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                image = Image.alpha_composite(
                    Image.new("RGBA", image.size, "white"), image.convert("RGBA")
                )
            return np.asarray(image.convert("RGB"))
    except Refusal:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise Refusal(tr("The picture is damaged, or is not a PNG, JPEG or TIFF.")) from error
