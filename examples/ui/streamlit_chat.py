"""streamlit run examples/ui/streamlit_chat.py"""

import asyncio

import streamlit as st
from model import CAPTION
from turns import POLICY, take_turn


async def answer(question: str) -> None:
    turn = take_turn(history, question)
    while True:
        update = asyncio.ensure_future(anext(turn, None))
        # Streamlit stops a script only when it draws, so it must draw while a model hangs.
        while not (await asyncio.wait([update], timeout=1))[0]:
            sign.caption("Waiting for the model")
        if not update.result():
            return
        place.markdown(history[-1]["content"])
        sign.empty()


# Streamlit's own Stop would leave the page as it is, with no mark. The button below draws it again.
st.html("<style>[data-testid=stStatusWidget] { display: none }</style>")
st.html(POLICY, unsafe_allow_javascript=True)
st.caption(CAPTION)
history = st.session_state.setdefault("history", [])
for message in history:
    with st.chat_message(message["role"]):
        (st.text if message["role"] == "user" else st.markdown)(message["content"])
        if message.get("notice"):
            st.warning(message["notice"])

if question := st.chat_input("How do rainbows form?"):
    st.chat_message("user").text(question)
    with st.chat_message("assistant"):
        place, sign = st.empty(), st.empty()
        st.button("Stop", key="stop")
        asyncio.run(answer(question))
    st.rerun()
