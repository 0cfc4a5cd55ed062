"""streamlit run examples/ui/streamlit_chat.py"""

import asyncio

import streamlit as st
from model import CAPTION
from streamlit.delta_generator import DeltaGenerator
from turns import as_html, take_turn


def show(message: dict, place: DeltaGenerator) -> None:
    place.markdown(as_html(message["content"]), unsafe_allow_html=True)


async def answer(question: str, place: DeltaGenerator, sign: DeltaGenerator) -> None:
    turn = take_turn(history, question)
    while True:
        update = asyncio.ensure_future(anext(turn, None))
        # Streamlit stops a script only when it draws, so it must draw while a model hangs.
        while not (await asyncio.wait([update], timeout=1))[0]:
            sign.caption("Waiting for the model")
        if not (message := update.result()):
            return
        show(message, place)
        sign.empty()


# Streamlit's own Stop would leave the page as it is, with no mark. The button below draws it again.
st.html("<style>[data-testid=stStatusWidget] { display: none }</style>")
st.caption(CAPTION)
history = st.session_state.setdefault("history", [])
for message in history:
    with st.chat_message(message["role"]):
        show(message, st.empty())
        if message.get("notice"):
            st.warning(message["notice"])

if question := st.chat_input("How do rainbows form?"):
    show({"content": question}, st.chat_message("user"))
    with st.chat_message("assistant"):
        place, sign = st.empty(), st.empty()
        st.button("Stop", key="stop")
        asyncio.run(answer(question, place, sign))
    st.rerun()
