"""The voice guide's recipes in the real frameworks, between a model on loopback and a stand-in for speech."""

import asyncio

import pytest
from livekit import agents
from livekit.agents import tts, voice
from livekit.plugins.openai import LLM
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.runner import PipelineRunner
from pipecat.pipeline.task import PipelineTask
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.tts_service import TTSService

from tests.kit.chunks import chat_chunk
from tests.kit.docs import execute, snippet_with, snippets
from tests.kit.servers import PATIENCE, Turns, serving, sse
from tests.kit.wire import chat_answer, point_sdks_at

pytestmark = pytest.mark.filterwarnings("ignore", "error:wordpace")

GUIDE = "docs/guides/voice.md"
CALL = {"index": 0, "id": "c", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
BEFORE_THE_CALL = """<think>Use the **tool**.</think>
## Plan
1. Pack a **coat**.
2. Read [the table](https://example.com/tides).

Let me look"""
CONVERSATION = [
    [
        *chat_answer(BEFORE_THE_CALL, finish=None),
        *sse([chat_chunk(tool_calls=[CALL]), chat_chunk("tool_calls")]),
    ],
    chat_answer("It is high at `nine`."),
    [
        *chat_answer("One moment. Now a long <think>thought", finish=None),
        3,
        *chat_answer("</think> Too late."),
    ],
    chat_answer("Of **course**. Enjoy! 😊"),
]
SPOKEN = [
    "Plan",
    "Pack a coat.",
    "Read the table.",
    "Let me look",
    "It is high at nine.",
    "One moment.",
    "Of course.",
    "Enjoy!",
]


@pytest.fixture(autouse=True)
def _model(monkeypatch):
    with serving(Turns(*CONVERSATION)) as endpoint:
        point_sdks_at(endpoint.url, monkeypatch)
        yield


def recipe(words):
    return execute(snippet_with(GUIDE, words), execute(snippets(GUIDE)[0][1], {}))


async def hears(said, sentence):
    async with asyncio.timeout(PATIENCE):
        while sentence not in said:
            await asyncio.sleep(0.01)


def test_pipecat():
    class Speech(TTSService):
        async def run_tts(self, text, context_id):
            said.append(text.strip())
            yield frames.TTSAudioRawFrame(bytes(4800), self.sample_rate, 1, context_id=context_id)

    async def tide(call):
        await call.result_callback("high")
        await ask()

    async def ask():
        await task.queue_frame(frames.LLMContextFrame(LLMContext([{"role": "user", "content": "Tide?"}])))

    async def converse():
        await ask()
        await hears(said, "It is high at nine.")
        await ask()
        await hears(said, "One moment.")
        await task.queue_frame(frames.InterruptionFrame())
        await asyncio.sleep(0.2)
        await ask()
        await hears(said, "Enjoy!")
        await task.queue_frame(frames.EndFrame())

    async def main():
        nonlocal task
        llm = OpenAILLMService(api_key="none")
        llm.register_function("tide", tide)
        task = PipelineTask(Pipeline([llm, speakable(), Speech()]), enable_rtvi=False)
        await asyncio.gather(PipelineRunner(handle_sigint=False).run(task), converse())
        assert not [each for each in asyncio.all_tasks() if "wordpace" in each.get_name()]

    said, task, speakable = [], None, recipe("from pipecat")["Speakable"]
    asyncio.run(main())
    assert said == SPOKEN


@pytest.mark.parametrize("owners", [["session"], ["agent"], ["agent", "session"]], ids=" and ".join)
def test_livekit(owners):
    class Audio(tts.ChunkedStream):
        async def _run(self, emitter):
            said.append(self.input_text)
            emitter.initialize(request_id="r", sample_rate=24000, num_channels=1, mime_type="audio/pcm")
            emitter.push(bytes(24000))

    class Speech(tts.TTS):
        def synthesize(self, text, *, conn_options=agents.DEFAULT_API_CONNECT_OPTIONS):
            heard.add(self)
            return Audio(tts=self, input_text=text, conn_options=conn_options)

    class Loudspeaker(voice.io.AudioOutput):
        is_playing = False

        async def capture_frame(self, frame):
            await super().capture_frame(frame)
            self.is_playing = True

        def flush(self):
            super().flush()
            self.clear_buffer()

        def clear_buffer(self):
            if self.is_playing:
                self.is_playing = False
                self.on_playback_finished(playback_position=0.5, interrupted=False)

    @agents.function_tool
    async def tide():
        """The tide."""
        return "high"

    async def main():
        settings = {"session": {}, "agent": {}}
        for owner in owners:
            settings[owner]["tts"] = Speech(
                capabilities=tts.TTSCapabilities(streaming=False), sample_rate=24000, num_channels=1
            )
        session = agents.AgentSession(
            llm=LLM(model="m"),
            vad=None,
            turn_handling={"turn_detection": None},
            tts_text_transforms=[],
            **settings["session"],
        )
        session.output.audio = Loudspeaker(
            label="test", capabilities=voice.io.AudioOutputCapabilities(pause=False)
        )
        await session.start(assistant(instructions="Help.", tools=[tide], **settings["agent"]), record=False)
        await session.generate_reply(user_input="Tide?")
        await hears(said, "It is high at nine.")
        session.generate_reply(user_input="More?")
        await hears(said, "One moment.")
        await session.interrupt()
        await session.generate_reply(user_input="Stop.")
        await session.aclose()
        assert heard == {settings[owners[0]]["tts"]}
        assert not [each for each in asyncio.all_tasks() if "wordpace" in each.get_name()]

    said, heard, assistant = [], set(), recipe("from livekit")["Assistant"]
    asyncio.run(main())
    assert said == SPOKEN
