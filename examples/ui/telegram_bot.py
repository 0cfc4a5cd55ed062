"""A Telegram bot: TELEGRAM_TOKEN=... make bot"""

import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial

import telegramify_markdown
from model import CAPTION, ask
from notices import EMPTY, ModelError, checked
from telegram import Chat, LinkPreviewOptions, Message, MessageEntity, Update
from telegram.error import InvalidToken, RetryAfter, TelegramError
from telegram.ext import Application, ContextTypes, Defaults, MessageHandler, filters

from wordpace import smooth_stream
from wordpace.filters import HideTags

TOKEN = os.environ.get("TELEGRAM_TOKEN", "").strip() or sys.exit("Set TELEGRAM_TOKEN to your bot's token.")
API = os.environ.get("TELEGRAM_API", "https://api.telegram.org")
MAX_LENGTH = 4096
os.environ["PTB_TIMEDELTA"] = "true"  # for `retry_after`

smooth = smooth_stream(delay_in_ms=None, filters=[HideTags("think")])  # the floor sets the pace


def formatted(markdown: str) -> dict:
    """As plain text with entities, which Telegram need not parse and so cannot refuse."""
    text, entities = telegramify_markdown.convert(markdown)
    text = text.rstrip()  # as Telegram does, before it decides whether an edit changes anything
    end = telegramify_markdown.utf16_len(text)
    if not 0 < end <= MAX_LENGTH:  # a table's padding may add a lot
        return {"text": markdown.strip()}
    usable = [
        MessageEntity.de_json(each.to_dict() | {"length": min(each.length, end - each.offset)})
        for each in entities
        if each.offset < end and (not each.url or each.url.startswith(("https://", "http://")))
    ]
    return {"text": text, "entities": usable}


async def patiently(call: Callable[[], Awaitable[Message]]) -> Message:
    while True:
        try:
            return await call()
        except RetryAfter as error:
            await asyncio.sleep(error.retry_after.total_seconds())


async def post(chat: Chat, history: list[dict], question: str) -> str:
    """Post the answer as it grows, and return what was posted."""
    floor = 1 if chat.type == Chat.PRIVATE else 3  # seconds; a group takes 20 messages a minute
    sent, texts, shown = {}, {}, None
    try:
        async with checked(smooth(ask(history, question))) as stream:
            async for number, text in stream.messages(max_length=MAX_LENGTH, min_interval_ms=floor * 1000):
                texts[number], content = text, formatted(text)
                if number not in sent:
                    sent[number] = await patiently(partial(chat.send_message, **content))
                elif content != shown:  # Telegram refuses an edit that changes nothing
                    await patiently(partial(sent[number].edit_text, **content))
                shown = content
        if not sent:  # the model only thought
            raise ModelError(EMPTY)
    except ModelError as error:
        await asyncio.sleep(floor)
        await patiently(partial(chat.send_message, f"⚠️ {error}"))
    await asyncio.sleep(floor)  # before the chat's next answer
    return "\n\n".join(texts.values())


async def reply(update: Update, context: ContextTypes.DEFAULT_TYPE) -> None:
    history, question = context.chat_data.setdefault("history", []), update.message.text
    async with context.chat_data.setdefault("turn", asyncio.Lock()):  # a chat's answers share its limit
        answer = await post(update.effective_chat, history, question)
        history += [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]


class WithoutToken(logging.Formatter):
    """The token is part of each request's address, which errors quote."""

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(TOKEN, "<token>")


logging.basicConfig()
logging.root.handlers[0].setFormatter(WithoutToken())
# A preview would fetch any address that the model writes.
defaults = Defaults(block=False, link_preview_options=LinkPreviewOptions(is_disabled=True))
bot = Application.builder().token(TOKEN).base_url(f"{API}/bot").defaults(defaults).build()
bot.add_handler(MessageHandler(filters.TEXT & filters.UpdateType.MESSAGE, reply))
print(f"{CAPTION} Ctrl-C ends the bot.", flush=True)
try:
    bot.run_polling()
except TelegramError as error:
    sys.exit(
        "Telegram did not accept the token."
        if isinstance(error, InvalidToken)
        else "Telegram is unreachable."
    )
