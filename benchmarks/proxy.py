"""How many streams does one proxy process hold? Mock, proxy and load are all on loopback. Needs Linux."""

import asyncio
import json
import os
import re
import sys
import time
from itertools import accumulate
from pathlib import Path
from statistics import quantiles

import uvloop

from benchmarks.cadence import BURST, GAP
from tests.kit.chunks import chat_chunk
from tests.kit.processes import free_port, proxy

BURSTS = 45  # 20 s
RAMP = 4  # seconds over which the streams start

_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n"

closed_at: list[float] = []


def burst(text: str) -> bytes:
    """A piece repeats the envelope of its oldest character, so `created` gives its worst lag."""
    return f"data: {json.dumps(chat_chunk(content=text) | {'created': time.monotonic()})}\n\n".encode()


async def model(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    request = await reader.readuntil(b"\r\n\r\n")
    writer.write(_HEAD)
    if b"/stall" in request:
        writer.write(burst(BURST))
        await reader.read()
        closed_at.append(time.monotonic())
    elif b"/flood" in request:
        try:
            while True:
                writer.write(burst(BURST * 100))
                await writer.drain()
                await asyncio.sleep(0)
        except (ConnectionError, RuntimeError):
            pass
    else:
        for _ in range(BURSTS):
            writer.write(burst(BURST))
            await asyncio.sleep(GAP)
    writer.close()


async def connect(port: int, path: str) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"GET {path} HTTP/1.1\r\nhost: proxy\r\nconnection: close\r\n\r\n".encode())
    return reader, writer


async def listen(port: int, delay: float) -> list[tuple[float, bytes]]:
    await asyncio.sleep(delay)
    reader, writer = await connect(port, "/")
    reads = []
    while data := await reader.read(65536):
        reads.append((time.monotonic(), data))
    writer.close()
    return reads


def kilobytes(pid: int, field: str = "VmRSS") -> int:
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def cpu_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


async def load(upstream: str, streams: int) -> None:
    with proxy(upstream) as process:
        idle, cpu, start = kilobytes(process.pid), cpu_seconds(process.pid), time.monotonic()
        results = await asyncio.gather(*(listen(process.port, RAMP * n / streams) for n in range(streams)))
        busy = (cpu_seconds(process.pid) - cpu) / (time.monotonic() - start)
        memory = kilobytes(process.pid, "VmHWM") - idle
    lags, whole = [], 0
    for reads in results:
        events = [
            (t, json.loads(found)) for t, data in reads for found in re.findall(rb"data: (.*)\n\n", data)
        ]
        lags += [t - event["created"] for t, event in events]
        whole += "".join(event["choices"][0]["delta"]["content"] for _, event in events) == BURST * BURSTS
    # A saturated process is slow to accept, so not all that were asked for need be open together.
    edges = sorted(edge for reads in results for edge in ((reads[0][0], 1), (reads[-1][0], -1)))
    at_once = max(accumulate(change for _, change in edges))
    wait = max(reads[0][0] - start - RAMP * n / streams for n, reads in enumerate(results))
    cells = [f"{at_once}", f"{wait:.2f} s"]
    cells += [f"{quantiles(lags, n=100)[-1]:.2f} s", f"{max(lags):.2f} s", f"{len(lags) / streams:.0f}"]
    print(
        f"| {streams} | {whole} |",
        " | ".join(cells),
        f"| {memory / at_once:.0f} kB | {busy:.0%} |",
        flush=True,
    )


async def faults(upstream: str) -> None:
    with proxy(upstream) as process:
        delays = []
        for _ in range(20):
            reader, writer = await connect(process.port, "/stall")
            await reader.readuntil(b"data:")
            left_at = time.monotonic()
            writer.close()
            await asyncio.sleep(0.2)
            delays.append(closed_at.pop() - left_at)
        print(f"\nA client leaves: the upstream is closed within {max(delays) * 1000:.0f} ms (worst of 20).")

        idle, (_, writer), growth = kilobytes(process.pid), await connect(process.port, "/flood"), []
        for _ in range(2):
            await asyncio.sleep(10)
            growth.append((kilobytes(process.pid) - idle) / 1024)
        reads = await listen(process.port, 0)
        worst = max(t - float(sent) for t, data in reads for sent in re.findall(rb'"created":([\d.]+)', data))
        writer.close()
        print(
            f"A client stops reading an endless stream: {growth[0]:.0f} MB is held after 10 s, and "
            f"{growth[1]:.0f} MB after 20 s. Another stream's worst lag is {worst:.2f} s."
        )


async def main(counts: list[int]) -> None:
    port = free_port()
    async with await asyncio.start_server(model, "127.0.0.1", port, backlog=4096):
        print(
            "| Streams | Whole | Open at once | Longest wait to start | p99 lag |"
            " Worst lag | Events each | Memory each | CPU |"
        )
        print("|---" * 9 + "|")
        for streams in counts:
            await load(f"http://127.0.0.1:{port}", streams)
        await faults(f"http://127.0.0.1:{port}")


if __name__ == "__main__":
    uvloop.run(main([int(count) for count in sys.argv[1:]] or [100, 500, 1000]))
