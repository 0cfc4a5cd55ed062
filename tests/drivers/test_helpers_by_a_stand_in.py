"""Which sources count as an SDK's stream helper, and what that gets them. A stand-in plays the helper."""

import asyncio

import pytest

from wordpace import smooth_stream

WORDS = [f"w{number} " for number in range(20)]
SDK_MODULES = ["openai.lib.streaming.chat._completions", "anthropic.lib.streaming._messages"]
smooth = smooth_stream(chunking="word", delay_in_ms=None)


class Source:
    """It adds up what has been read from it, and fails after its words if it is given an error."""

    def __init__(self, error=None):
        self.read = []
        self.is_closed = False
        self._words = self._generate(error)

    def _generate(self, error):
        for word in WORDS:
            self.read.append(word)
            yield word
        if error:
            raise error

    def close(self):
        self.is_closed = True


class SyncSource(Source):
    def __iter__(self):
        return self

    def __next__(self):
        return next(self._words)


class Helper(SyncSource):
    def __stream_text__(self):
        for word in self._words:  # noqa: UP028, since `yield from` would close the words too
            yield word

    def shouted(self):
        for word in self._words:
            yield word.upper()

    def until_done(self):
        for _ in self._words:
            pass
        return self.read


class AsyncHelper(Source):
    def __aiter__(self):
        return self

    async def __anext__(self):
        await asyncio.sleep(0)
        for word in self._words:
            return word
        raise StopAsyncIteration

    async def __stream_text__(self):
        async for word in self:
            yield word

    async def until_done(self):
        async for _ in self:
            pass
        return self.read


def made_in(module, kind, error=None):
    return type(kind.__name__, (kind,), {"__module__": module})(error)


def read_one_and_close(source):
    with smooth_stream(chunking="word", delay_in_ms=None, read_ahead=False)(source) as stream:
        next(stream)


@pytest.mark.parametrize("module", SDK_MODULES)
def test_a_helper_is_left_open_and_reads_on(module):
    helper = made_in(module, Helper)
    read_one_and_close(helper)
    assert not helper.is_closed
    assert helper.until_done() == WORDS


@pytest.mark.parametrize(
    ("module", "kind"), [("an_app", Helper), (SDK_MODULES[0], SyncSource)], ids=["no SDK's", "no until_done"]
)
def test_a_source_that_is_only_like_a_helper_is_closed(module, kind):
    source = made_in(module, kind)
    read_one_and_close(source)
    assert source.is_closed


def test_a_helpers_text_stream_is_left_open():
    text_stream = made_in(SDK_MODULES[1], Helper).__stream_text__()
    read_one_and_close(text_stream)
    assert list(text_stream)


def test_any_other_generator_of_a_helper_is_closed():
    shouted = made_in(SDK_MODULES[1], Helper).shouted()
    read_one_and_close(shouted)
    assert not list(shouted)


def test_until_done_raises_the_error_that_only_the_reader_has_met():
    helper = made_in(SDK_MODULES[0], Helper, ConnectionError("cut"))
    with smooth(helper) as stream:
        next(stream)
        with pytest.raises(ConnectionError, match="cut"):
            helper.until_done()


@pytest.mark.parametrize("is_text_stream", [False, True], ids=["helper", "text_stream"])
def test_an_async_until_done_raises_the_error_that_only_the_reader_has_met(is_text_stream):
    async def main():
        helper = made_in(SDK_MODULES[1], AsyncHelper, ConnectionError("cut"))
        source = helper.__stream_text__() if is_text_stream else helper
        async with smooth(source) as stream:
            await anext(stream)
            for _ in range(10 * len(WORDS)):  # the reader gets to the error
                await asyncio.sleep(0)
            with pytest.raises(ConnectionError, match="cut"):
                await helper.until_done()

    asyncio.run(main())


def test_an_async_helper_is_left_open_and_reads_on():
    async def main():
        helper = made_in(SDK_MODULES[0], AsyncHelper)
        async with smooth(helper) as stream:
            await anext(stream)
        assert await helper.until_done() == WORDS
        assert not helper.is_closed

    asyncio.run(main())
