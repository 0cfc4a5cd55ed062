"""Is a stream steadier through the proxy than without it, under any load? All is on loopback. Needs Linux.

python -m benchmarks.proxy RECORDINGS [KIND:STREAMS[:RAMP] ...]
"""

import asyncio
import gc
import json
import os
import re
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, quantiles
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import urlopen

import uvloop

from benchmarks.cadence import BURST
from benchmarks.loopback import Model, Script, Stream, chunk, head
from benchmarks.pacing import WORSE, read_folder
from tests.kit.processes import free_port, proxy, wait_until
from wordpace.recordings.format import Arrival
from wordpace.recordings.scores import score

SECONDS = 10


class Row(NamedTuple):
    kind: str
    """"fast", "bursty", "mix", or "filtered" for fast streams and a proxy with a filter."""
    streams: int
    ramp: int = 2
    """The seconds over which the streams start."""


ROWS = [
    *(Row(kind, streams) for kind in ("fast", "bursty", "mix") for streams in (50, 150, 400, 1000)),
    Row("fast", 1000, ramp=0),
    Row("filtered", 400),
]


def kind_of(recording: list[Arrival]) -> str | None:
    seconds = recording[-1].t - recording[0].t
    size = fmean(len(arrival.text) for arrival in recording)
    if seconds >= 1 and len(recording) / seconds >= 40:
        return "fast"
    return "bursty" if seconds >= 1 and len(recording) / seconds <= 10 and size >= 20 else None


def scripts_in(folder: Path) -> dict[str, list[Script]]:
    recordings = read_folder(folder)
    fast, bursty = (
        [Script(each, SECONDS) for each in recordings if kind_of(each) == kind] for kind in ("fast", "bursty")
    )
    mix = [script for pair in zip(fast, cycle(bursty)) for script in pair]
    return {"fast": fast, "bursty": bursty, "mix": mix, "filtered": fast}


def kilobytes(pid: int, field: str = "VmRSS") -> int:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def cpu_seconds(pid: int) -> float:
    stat = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK")


async def played(model: Model, port: int, scripts: list[Script], row: Row) -> list[Stream]:
    talking = asyncio.create_task(model.run())
    chosen = enumerate(islice(cycle(scripts), row.streams))
    streams = await asyncio.gather(*(model.ask(port, each, row.ramp * n / row.streams) for n, each in chosen))
    talking.cancel()
    await asyncio.wait([talking])
    return streams


def health_of(url: str) -> dict[str, int]:
    try:
        with urlopen(f"{url}/up") as response:
            return json.load(response)
    except HTTPError as overloaded:
        return json.load(overloaded)


def wobble_of(stream: Stream) -> float:
    shown = stream.shown()
    if "".join(arrival.text for arrival in shown) != stream.script.text:
        raise RuntimeError("a stream's text was not whole")
    return score(shown, shown).wobble


async def measured(row: Row, scripts: list[Script]) -> str:
    model, port = Model(), free_port()
    async with await asyncio.start_server(model.answer, "127.0.0.1", port, backlog=4096):
        direct = await played(model, port, scripts, row)
    model = Model()
    flags = ["--hide-tag", "never-written"] if row.kind == "filtered" else []
    async with await asyncio.start_server(model.answer, "127.0.0.1", port, backlog=4096):
        with proxy(f"http://127.0.0.1:{port}", "--health-path", "/up", *flags) as process:
            wait_until(lambda: "startup complete" in process.log(), "the proxy is up")
            cpu = cpu_seconds(process.pid)
            proxied = await played(model, process.port, scripts, row)
            cpu = cpu_seconds(process.pid) - cpu
            memory = kilobytes(process.pid, "VmHWM")
            health = health_of(process.url)
    served = [pair for pair in zip(direct, proxied, strict=True) if not pair[1].was_refused()]
    without = [wobble_of(stream) for stream, _ in served]
    through = [wobble_of(stream) for _, stream in served]
    worse = sum(after > before + WORSE for before, after in zip(without, through, strict=True))
    later = [after.lateness() - before.lateness() for before, after in served]
    cells = [
        f"{row.streams:,}, {row.kind}" + ("" if row.ramp else ", in one instant"),
        f"{fmean(without):.3f}",
        f"{fmean(through):.3f}",
        f"{fmean(through) - fmean(without):+.3f}",
        f"{worse}",
        f"{health['passed']}",
        f"{row.streams - len(served)}",
        f"{quantiles(later, n=100)[-1]:.2f} s",
        f"{cpu / (SECONDS + row.ramp):.0%}",
        f"{memory / 1024:.0f} MB",
    ]
    return f"| {' | '.join(cells)} |"


async def faults() -> None:
    closed_at: list[float] = []

    async def misbehave(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        request = await reader.readuntil(b"\r\n\r\n")
        writer.write(head() + chunk(0, BURST))
        try:
            while b"/flood" in request:
                writer.write(chunk(0, BURST * 100))
                await writer.drain()
                await asyncio.sleep(0)
            await reader.read()
        except (ConnectionError, RuntimeError):
            pass
        closed_at.append(time.monotonic())
        writer.close()

    async def ask(path: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection("127.0.0.1", process.port)
        writer.write(f"GET {path} HTTP/1.1\r\nhost: proxy\r\n\r\n".encode())
        return reader, writer

    async with await asyncio.start_server(misbehave, "127.0.0.1", port := free_port()):
        with proxy(f"http://127.0.0.1:{port}") as process:
            delays = []
            for _ in range(20):
                reader, writer = await ask("/stall")
                await reader.readuntil(b"data:")
                left_at = time.monotonic()
                writer.close()
                await asyncio.sleep(0.2)
                delays.append(closed_at.pop() - left_at)
            print(
                f"\nA client leaves: the upstream is closed within {max(delays) * 1000:.0f} ms (worst of 20)."
            )

            idle, (_, writer) = kilobytes(process.pid), await ask("/flood")
            for seconds in (10, 20):
                await asyncio.sleep(10)
                held = (kilobytes(process.pid) - idle) / 1024
                print(f"A client stops reading an endless stream: {held:.0f} MB is held after {seconds} s.")
            writer.close()
            await asyncio.sleep(0.5)


async def main(folder: str, *chosen: str) -> None:
    gc.disable()  # a collection would stall the mock, and show as the proxy's lag
    scripts = scripts_in(Path(folder))
    rows = [Row(kind, *map(int, numbers)) for kind, *numbers in (each.split(":") for each in chosen)]
    print("| Streams | No proxy | Proxy | Difference | Worse | Passed | Refused | p99 end | CPU | Memory |")
    print("|---" * 10 + "|")
    for row in rows or ROWS:
        if scripts[row.kind]:  # the folder may have no recording of this kind
            print(await measured(row, scripts[row.kind]), flush=True)
        gc.collect()
    if not rows:
        await faults()


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
