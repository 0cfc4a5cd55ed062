"""`wordpace record`"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from time import monotonic
from typing import Any

import click

from wordpace.cli.terminal import fail, inert
from wordpace.extras import needs_extra
from wordpace.recordings.format import Arrival, arrival_line, header_line


@click.command()
@click.argument("prompt")
@click.option("--model", required=True, help="The model's name at the endpoint.")
@click.option("--output", "-o", type=Path, default="recording.jsonl", help="The file to create.")
@click.option("--base-url", envvar="OPENAI_BASE_URL", show_envvar=True, help="The endpoint, if not OpenAI.")
@click.option("--api-key", envvar="OPENAI_API_KEY", show_envvar=True, default="none", help="If it needs one.")
@click.option("--max-tokens", type=click.IntRange(1), help="Cut the answer short.")
def record(
    prompt: str, model: str, output: Path, base_url: str | None, api_key: str, max_tokens: int | None
) -> None:
    """Save an answer from an OpenAI-compatible endpoint, with the time at which each delta came."""
    try:
        with needs_extra("record", "`wordpace record`"):
            import openai
    except ModuleNotFoundError as error:
        fail(error)
    if output.exists():
        fail(f"{output} already exists; choose another name with --output")
    if base_url is None and api_key == "none":
        fail("give an endpoint with --base-url, or set OPENAI_API_KEY to use OpenAI")
    try:
        with openai.OpenAI(base_url=base_url, api_key=api_key) as client:
            stream = client.chat.completions.create(
                model=model,
                messages=[{"role": "user", "content": prompt}],
                max_tokens=max_tokens or openai.omit,
                stream=True,
            )
            _save(_arrivals(stream), output, model)
    except (openai.OpenAIError, OSError, ValueError) as error:
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        kept = f" What arrived is in {output}." if output.exists() else ""
        fail(f"could not record: {error}{cause}{kept}")


def _arrivals(stream: Iterable[Any]) -> Iterator[Arrival]:
    start = None
    for chunk in stream:
        now = monotonic()
        if start is None:
            start = now
        delta = chunk.choices[0].delta if chunk.choices else None
        reasoning = getattr(delta, "reasoning_content", None) or getattr(delta, "reasoning", None)
        text = getattr(delta, "content", None) or getattr(delta, "refusal", None)
        if reasoning and isinstance(reasoning, str):
            yield Arrival(now - start, reasoning, "reasoning")
        if text and isinstance(text, str):
            yield Arrival(now - start, text)


def _save(arrivals: Iterator[Arrival], output: Path, model: str) -> None:
    first = next(arrivals, None)
    if first is None:
        fail("the endpoint streamed no text, so nothing was saved")
    # Line by line, so that a broken or interrupted answer leaves a recording that opens.
    with output.open("x", encoding="utf-8", buffering=1) as file:
        file.write(header_line({"model": model, "timing": "recorded", "clock": "client"}))
        for arrival in chain([first], arrivals):
            file.write(arrival_line(arrival))
            print(inert(arrival.text), end="", flush=True)
    print(inert(f"\n\nSaved {output}. Watch it with: wordpace replay {output}"))
