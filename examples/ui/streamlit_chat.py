"""streamlit run examples/ui/streamlit_chat.py"""

import asyncio
from collections.abc import AsyncIterator

import streamlit as st
from model import CAPTION, ModelError, ask

from wordpace import smooth_stream

smooth = smooth_stream(max_fps=20)  # each update sends the whole text again


async def show(stream: AsyncIterator[str], answer: dict) -> None:
    """Stop ends the script anywhere, so the answer is already in the history, and grows there."""
    place = st.empty()
    with st.spinner("Waiting for the model"):
        try:
            async for text in smooth(stream).text(so_far=True, close_markdown=True):
                place.markdown(text)
                answer["content"] = text
            answer["notice"] = None
        except ModelError as error:
            answer["notice"] = str(error)
            st.warning(answer["notice"])


st.caption(CAPTION)
history = st.session_state.setdefault("history", [])
for message in history:
    with st.chat_message(message["role"]):
        st.markdown(message["content"])
        if message.get("notice"):
            st.warning(message["notice"])

if question := st.chat_input("How do rainbows form?"):
    stream = ask(history.copy(), question)
    history.append({"role": "user", "content": question})
    history.append({"role": "assistant", "content": "", "notice": "Stopped."})
    st.chat_message("user").markdown(question)
    with st.chat_message("assistant"):
        asyncio.run(show(stream, history[-1]))
