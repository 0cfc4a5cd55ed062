"""Draws the README's animation: one answer, raw beside smoothed."""

from itertools import accumulate
from pathlib import Path

from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from wordpace.recordings.format import Arrival

_FRAME_MS, _LAST_FRAME_MS = 40, 1500
_PANEL, _MARGIN, _TOP, _LINE = 420, 22, 54, 25
_FONT = ImageFont.truetype(findfont("DejaVu Sans"), 16)
_TITLE = ImageFont.truetype(findfont("DejaVu Sans Mono:bold"), 16)


def _wrapped(text: str) -> str:
    """Laid out once, so that no word jumps to the next line as it grows. Its length does not change."""
    lines = [""]
    for word in text.split(" "):
        if _FONT.getlength(lines[-1].rpartition("\n")[2] + word.partition("\n")[0]) > _PANEL - 2 * _MARGIN:
            lines.append("")
        lines[-1] += word + " "
    return "\n".join(line[:-1] for line in lines)


def _frame(texts: dict[str, str], height: int) -> Image.Image:
    image = Image.new("L", (_PANEL * len(texts), height), 255)
    draw = ImageDraw.Draw(image)
    for column, (title, text) in enumerate(texts.items()):
        left = column * _PANEL
        draw.rounded_rectangle((left + 4, 4, left + _PANEL - 5, height - 5), 10, fill=246, outline=210)
        draw.text((left + _MARGIN, 18), title, font=_TITLE, fill=100)
        for row, line in enumerate(text.split("\n")):
            draw.text((left + _MARGIN, _TOP + row * _LINE), line, font=_FONT, fill=20)
    return image


def save_animation(paces: dict[str, list[Arrival]], path: Path) -> None:
    layout = _wrapped("".join(each.text for each in next(iter(paces.values()))))
    height = _TOP + len(layout.splitlines()) * _LINE + _MARGIN
    end = max(arrivals[-1].t for arrivals in paces.values())

    def shown(arrivals: list[Arrival], now: float) -> str:
        sizes = accumulate(len(each.text) for each in arrivals if each.t <= now)
        return layout[: max(sizes, default=0)]

    times = [frame * _FRAME_MS / 1000 for frame in range(int(end * 1000 / _FRAME_MS) + 2)]
    first, *rest = (
        _frame({title: shown(each, now) for title, each in paces.items()}, height) for now in times
    )
    first.save(path, append_images=rest, duration=[*[_FRAME_MS] * len(rest), _LAST_FRAME_MS], loop=0)
