"""How many streams does the proxy carry? Mock, proxy and clients are all on loopback. Needs Linux."""

import asyncio
import gc
import json
import os
import re
import sys
import time
from pathlib import Path
from statistics import quantiles
from urllib.request import urlopen

import uvloop

from benchmarks.cadence import BURST
from benchmarks.loopback import BY_TOKEN, IN_BURSTS, Cadence, Model, chunk, head
from tests.kit.processes import free_port, proxy, wait_until

SECONDS = 12
RAMP = 4  # seconds over which the streams start

SMOOTHED, UNSMOOTHED = "text/event-stream", "application/octet-stream"
ROWS = [  # cadence, streams, ramp, content type
    *[(BY_TOKEN, streams, RAMP, kind) for streams in (50, 150) for kind in (UNSMOOTHED, SMOOTHED)],
    *[(BY_TOKEN, streams, RAMP, SMOOTHED) for streams in (300, 400, 1000)],
    (BY_TOKEN, 1000, 0, SMOOTHED),
    *[(IN_BURSTS, streams, RAMP, SMOOTHED) for streams in (100, 500, 1000)],
]


def kilobytes(pid: int, field: str = "VmRSS") -> int:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def cpu_seconds(pid: int) -> float:
    stat = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK")


async def load(cadence: Cadence, count: int, ramp: float, content_type: str) -> str:
    model, port = Model(cadence := cadence.lasting(SECONDS), content_type), free_port()
    async with await asyncio.start_server(model.answer, "127.0.0.1", port, backlog=4096):
        with proxy(f"http://127.0.0.1:{port}", "--health-path", "/up") as process:
            wait_until(lambda: "startup complete" in process.log(), "the proxy is up")
            cpu = cpu_seconds(process.pid)
            talking = asyncio.create_task(model.run())
            await asyncio.gather(*(model.ask(process.port, ramp * n / count) for n in range(count)))
            cpu, memory = cpu_seconds(process.pid) - cpu, kilobytes(process.pid, "VmHWM")
            talking.cancel()
            with urlopen(f"{process.url}/up") as response:
                health = json.load(response)
    served = [stream for stream in model.streams if not stream.was_refused()]
    whole = sum("".join(text for _, text in stream.pieces()) == "".join(cadence.texts) for stream in served)
    lags = [lag for stream in served for lag in stream.lags(cadence)]
    wait = max(stream.reads[0][0] - stream.asked_at for stream in model.streams)
    overrun = max(stream.sent[-1] - stream.sent[0] for stream in served) - SECONDS + cadence.gap
    cells = [
        cadence.name + (", unsmoothed" if content_type == UNSMOOTHED else ""),
        f"{count:,}" + ("" if ramp else " at once"),
        f"{count - len(served)}",
        f"{health['passed']}",
        "yes" if health["smoothing"] else "no",
        "all" if whole == len(served) else f"{whole}",
        f"{wait:.2f} s",
        f"{quantiles(lags, n=100)[-1]:.2f} s",
        "yes" if model.was_slowed else "no" if overrun < 0.25 else f"no, but {overrun:.1f} s late",
        f"{len(lags) / len(served) / SECONDS:.0f}",
        f"{cpu / len(served) / len(cadence.texts) * 1e6:.0f} µs",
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


async def main(rows: list[int]) -> None:
    gc.disable()  # a collection would stall the mock, and show as the proxy's lag
    print(
        "| Upstream | Streams | Refused | Passed | Smooths right after | Whole | Longest wait to start |"
        " p99 lag | Upstream slowed | Updates a second | CPU an event | Peak memory |"
    )
    print("|---" * 12 + "|")
    for row in [ROWS[number] for number in rows] or ROWS:
        print(await load(*row), flush=True)
        gc.collect()
    if not rows:
        await faults()


if __name__ == "__main__":
    uvloop.run(main([int(number) for number in sys.argv[1:]]))
