"""streamlit run examples/ui/streamlit_chat.py

Streamlit has marks of its own, which cannot be turned off. Outside code, it draws `:smile:` as an emoji,
`:red[text]` in colour and ` -> ` as an arrow. "Copy answer" has the text as the model wrote it.
"""

import asyncio
from contextlib import aclosing

import streamlit as st
from markup import for_drawing
from model import CAPTION
from turns import POLICY, take_back, take_turn


async def draw(question: str) -> None:
    # Streamlit interrupts a script by raising where it draws. The turn must then be closed in order.
    async with aclosing(take_turn(history, question)) as turn:
        async for _, text in turn:
            place.markdown(for_drawing(text))
            sign.empty()


async def answer(question: str) -> None:
    drawing, shown = asyncio.create_task(draw(question)), ""
    # Streamlit stops a script only when it draws, so it must draw while a model hangs.
    while not (await asyncio.wait([drawing], timeout=1))[0]:
        if history[-1]["content"] == shown:
            sign.caption("Waiting for the model")
        shown = history[-1]["content"]
    await drawing


# Streamlit's own Stop would leave the page as it is, with no mark. The button below draws it again.
st.html(
    "<style>[data-testid=stStatusWidget] { display: none } .katex-display { overflow: auto hidden }</style>"
)
st.html(POLICY, unsafe_allow_javascript=True)
st.caption(CAPTION)

history = st.session_state.setdefault("history", [])
question = st.chat_input("How do rainbows form?")
if st.session_state.get("again"):
    question = take_back(history)

for message in history:
    with st.chat_message(message["role"]):
        if message["role"] == "user":
            st.text(message["content"])
            continue
        st.markdown(for_drawing(message["content"]))
        if message["notice"]:
            st.warning(message["notice"])
        with st.container(horizontal=True):
            if message["content"]:  # only a code block has a button that copies
                st.popover("Copy answer").code(message["content"], language=None, wrap_lines=True)
            if message is history[-1] and not question:
                st.button("Try again", key="again")

if question:
    st.chat_message("user").text(question)
    with st.chat_message("assistant"):
        place, sign = st.empty(), st.empty()
        st.button("Stop", key="stop")
        asyncio.run(answer(question))
    st.rerun()
