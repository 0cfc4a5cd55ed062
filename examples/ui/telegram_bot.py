"""A Telegram bot: TELEGRAM_TOKEN=... make bot"""

import asyncio
import logging
import os
import re
import sys
from collections.abc import Awaitable, Callable

import telegramify_markdown
from markup import for_drawing
from model import CAPTION, ask
from notices import EMPTY, ModelError, checked
from telegram import Chat, LinkPreviewOptions, Message, MessageEntity, Update
from telegram.error import BadRequest, InvalidToken, RetryAfter, TelegramError
from telegram.ext import Application, ContextTypes, Defaults, MessageHandler, filters

from wordpace import smooth_stream
from wordpace.filters import HideTags

TOKEN = os.environ.get("TELEGRAM_TOKEN", "").strip() or sys.exit("Set TELEGRAM_TOKEN to your bot's token.")
API = os.environ.get("TELEGRAM_API", "https://api.telegram.org")
MAX_LENGTH = 4096
os.environ["PTB_TIMEDELTA"] = "true"  # for `retry_after`

smooth = smooth_stream(delay_in_ms=None, filters=[HideTags("think")])  # the floor sets the pace


def formatted(markdown: str) -> dict:
    """As plain text with entities. Telegram draws no maths, so that becomes Unicode in a code font."""
    # The converter's own `latex_escape` would rewrite code too.
    text, entities = telegramify_markdown.convert(for_drawing(markdown, display="$${}$$"), latex_escape=False)
    text = text.rstrip()  # Telegram strips it too, before it compares an edit
    end = telegramify_markdown.utf16_len(text)
    if not 0 < end <= MAX_LENGTH:  # a table's padding may add a lot
        return {"text": markdown.strip()}
    usable = [
        MessageEntity.de_json(each.to_dict() | {"length": min(each.length, end - each.offset)})
        for each in entities
        if each.offset < end and (not each.url or re.match(r"https?://[\w-]+\.", each.url))
    ]
    return {"text": text, "entities": usable}


async def show(write: Callable[..., Awaitable[Message]], markdown: str) -> Message:
    content = formatted(markdown)
    while True:
        try:
            return await write(**content)
        except RetryAfter as error:
            await asyncio.sleep(error.retry_after.total_seconds())
        except BadRequest:  # Telegram may refuse any link, so send the text as it was written
            if not content.get("entities"):
                raise
            content = {"text": markdown.strip()}


async def post(message: Message, history: list[dict], question: str) -> dict:
    """Post the answer as it grows, and return it for the history."""
    floor = 1 if message.chat.type == Chat.PRIVATE else 3  # seconds; a group takes 20 messages a minute
    sent, texts, shown, notice = {}, {}, None, None
    try:
        async with checked(smooth(ask(history, question))) as stream:
            async for number, text in stream.messages(max_length=MAX_LENGTH, min_interval_ms=floor * 1000):
                texts[number], content = text, formatted(text)
                if number not in sent:
                    sent[number] = await show(message.reply_text, text)  # in the question's topic
                elif content != shown:  # Telegram refuses an edit that changes nothing
                    await show(sent[number].edit_text, text)
                shown = content
        if not sent:  # the model only thought
            raise ModelError(EMPTY)
    except ModelError as error:
        notice = str(error)
        await asyncio.sleep(floor)
        await show(message.reply_text, f"⚠️ {notice}")
    await asyncio.sleep(floor)  # before the chat's next answer
    return {"role": "assistant", "content": "\n\n".join(texts.values()), "notice": notice}


async def reply(update: Update, context: ContextTypes.DEFAULT_TYPE) -> None:
    topic = update.message.message_thread_id if update.message.is_topic_message else None
    history, question = context.chat_data.setdefault(("history", topic), []), update.message.text
    async with context.chat_data.setdefault("turn", asyncio.Lock()):  # a chat's answers share its limit
        answer = await post(update.message, history, question)
        history += [{"role": "user", "content": question}, answer]


class WithoutToken(logging.Formatter):
    """The token is part of each request's address, which errors quote."""

    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace(TOKEN, "<token>")


logging.basicConfig()
logging.root.handlers[0].setFormatter(WithoutToken())
# A preview would fetch any address that the model writes.
defaults = Defaults(block=False, do_quote=False, link_preview_options=LinkPreviewOptions(is_disabled=True))
bot = Application.builder().token(TOKEN).base_url(f"{API}/bot").defaults(defaults).build()
bot.add_handler(MessageHandler(filters.TEXT & filters.UpdateType.MESSAGE, reply))
print(f"{CAPTION} Ctrl-C ends the bot.", flush=True)
try:
    bot.run_polling()
except InvalidToken:
    sys.exit("Telegram did not accept the token.")
except TelegramError:
    sys.exit("Telegram is unreachable.")
