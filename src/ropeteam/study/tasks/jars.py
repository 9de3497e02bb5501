"""Pictures of jars. Every bean is drawn, from the back to the front, so most end up hidden."""

import base64
import io
import math
import random
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from ropeteam.values.model import Image

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw

FEWEST_BEANS, MOST_BEANS = 50, 2_000

_SIZE = (880, 1040)
"""Twice the picture's, since scaling down smooths the edges."""
_MIDDLE, _RADIUS, _SHOULDER, _FLOOR = 440, 300, 210, 920
_TILT = 0.2
"""Seen from a little above, so that the top of the heap shows how deep the jar is."""
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_COLOURS = ((200, 52, 48), (238, 150, 40), (240, 208, 84), (92, 160, 76), (122, 78, 160), (236, 140, 168))
_OUTLINE = [(math.cos(step * math.pi / 10), math.sin(step * math.pi / 10)) for step in range(20)]
_GLASS = (150, 172, 184)


class Bean(NamedTuple):
    nearness: float
    """From -1 at the back of the jar to 1 at the front."""
    x: float
    y: float
    length: float


def layers_of(beans: float) -> int:
    """About how many layers a jar of that many has."""
    return round(1.4 * math.cbrt(beans))


def heap(count: int, seed: str) -> list[Bean]:
    """More beans are smaller ones, and the seed sets the height, so the level doesn't tell the count."""
    chance = random.Random(f"heap/{seed}")
    height = chance.uniform(0.72, 0.92) * (_FLOOR - _SHOULDER)
    layers = round(layers_of(count) * chance.uniform(0.9, 1.1))
    rise, length = height / layers, 2.5 * _RADIUS / math.sqrt(count / layers + 8)
    beans = []
    for layer in range(layers):
        in_layer = count * (layer + 1) // layers - count * layer // layers
        turn = chance.uniform(0, math.tau)
        for place in range(in_layer):
            # A sunflower's spiral fills a disc evenly.
            out, angle = math.sqrt((place + 1) / in_layer), turn + place * _GOLDEN_ANGLE
            reach, nearness = _RADIUS - length * 0.45, out * math.sin(angle)
            y = _FLOOR - length * 0.35 - rise * (layer + chance.uniform(0, 0.4)) + _TILT * reach * nearness
            beans.append(Bean(nearness, _MIDDLE + reach * out * math.cos(angle), y, length))
    return sorted(beans, key=lambda bean: bean.nearness * _RADIUS - _TILT * bean.y)


@lru_cache(maxsize=256)
def jar_picture(count: int, seed: str) -> Image:
    from PIL import Image as Pictures
    from PIL import ImageDraw

    picture, chance = Pictures.new("RGB", _SIZE, (246, 243, 236)), random.Random(f"beans/{seed}")
    pen = ImageDraw.Draw(picture, "RGBA")
    pen.ellipse(_ring(_FLOOR + 22, _RADIUS + 40), fill=(0, 0, 0, 26))
    _draw_cylinder(pen, _SHOULDER - 60, _FLOOR, _RADIUS + 8, (228, 238, 242), _GLASS)
    for bean in heap(count, seed):
        _draw_bean(pen, bean, chance)
    pen.rounded_rectangle(
        (_MIDDLE - 250, _SHOULDER + 40, _MIDDLE - 222, _FLOOR - 40), 14, (255, 255, 255, 60)
    )
    _draw_cylinder(pen, _SHOULDER - 110, _SHOULDER - 60, _RADIUS + 14, (176, 182, 188), (124, 132, 140))
    pen.ellipse(_ring(_SHOULDER - 110, _RADIUS + 14), fill=(204, 209, 214), outline=(124, 132, 140), width=5)
    picture.reduce(2).save(file := io.BytesIO(), "WEBP", quality=60)
    return Image(media_type="image/webp", data=base64.b64encode(file.getvalue()).decode())


def _ring(y: float, radius: float) -> tuple[float, float, float, float]:
    return (_MIDDLE - radius, y - _TILT * radius, _MIDDLE + radius, y + _TILT * radius)


def _draw_cylinder(
    pen: "ImageDraw", top: float, bottom: float, radius: float, fill: tuple[int, ...], edge: tuple[int, ...]
) -> None:
    pen.ellipse(_ring(bottom, radius), fill=fill)
    pen.rectangle((_MIDDLE - radius, top, _MIDDLE + radius, bottom), fill=fill)
    pen.arc(_ring(bottom, radius), 0, 180, edge, 5)
    for x in (_MIDDLE - radius + 2, _MIDDLE + radius - 2):
        pen.line((x, top, x, bottom), edge, 5)


def _draw_bean(pen: "ImageDraw", bean: Bean, chance: random.Random) -> None:
    angle, light = chance.gauss(0, 0.6), 0.78 + 0.22 * bean.nearness
    colour = [channel * light for channel in chance.choice(_COLOURS)]
    cos, sin = math.cos(angle), math.sin(angle)

    def shape(size: float, lift: float = 0) -> list[tuple[float, float]]:
        half = bean.length * size / 2
        bent = [(x * half, (0.6 * y + 0.2 * x * x - 0.1) * half) for x, y in _OUTLINE]
        return [(bean.x + x * cos - y * sin, bean.y - lift + x * sin + y * cos) for x, y in bent]

    pen.polygon(shape(1), tuple(round(channel * 0.55) for channel in colour))
    pen.polygon(shape(0.9, 1), tuple(map(round, colour)))
    pen.polygon(shape(0.3, bean.length * 0.12), (255, 255, 255, 90))
