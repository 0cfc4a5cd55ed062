"""streamlit run examples/ui/streamlit_chat.py"""

import streamlit as st
from model import CAPTION, ask

from wordpace import smooth_stream

smooth = smooth_stream(chunking="markdown", max_fps=20)  # each update sends the whole text again

st.caption(CAPTION)
messages = st.session_state.setdefault("messages", [])
for message in messages:
    st.chat_message(message["role"]).markdown(message["content"])

if prompt := st.chat_input("How do rainbows form?"):
    messages.append({"role": "user", "content": prompt})
    st.chat_message("user").markdown(prompt)
    answer = st.chat_message("assistant").write_stream(smooth(ask(messages)).text())
    messages.append({"role": "assistant", "content": answer})
