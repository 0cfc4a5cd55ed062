"""`wordpace demo`"""

from random import Random

import click

from wordpace import smooth_stream
from wordpace.cli.compare import compare
from wordpace.recordings.format import Arrival

ANSWER = """\
A rainbow is sunlight that has been inside a raindrop. The light bends as it enters the drop, \
reflects off the far wall, and bends again on its way out.

Each colour bends by its own amount. Red leaves at about 42 degrees from the shadow of your head, \
and violet at about 40, so every drop sends you just one colour and a million drops paint the arc.

日本語では「虹」と言います。雨上がりに太陽を背にして立つと、よく見えます。

中文叫做“彩虹”。阳光在水滴里反射两次，就会出现颜色相反的第二道虹。

No two people ever see the same rainbow: yours is made of the drops that line up with your eyes.\
"""


def simulated_bursts(text: str) -> list[Arrival]:
    """Cut the text into lumps of about 50 bytes, about half a second apart, as hosted models often do."""
    random = Random(7)
    arrivals: list[Arrival] = []
    t = 0.0
    while text:
        lump = text.encode()[: random.randint(30, 70)].decode(errors="ignore")
        arrivals.append(Arrival(t, lump))
        text = text[len(lump) :]
        t += random.uniform(0.3, 0.6)
    return arrivals


@click.command()
def demo() -> None:
    """Watch a bursty answer raw and smoothed, side by side. Needs no key or network."""
    caption = "A written answer, arriving in simulated bursts. No model is called."
    compare(simulated_bursts(ANSWER), caption, "adaptive", smooth_stream())
