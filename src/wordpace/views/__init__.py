"""`.text()` and `.messages()`: a stream's items as updates of text.

view.py      when the next update may go out
turns.py     whose text it has, if speakers overlap
displays.py  what it is: a piece, a snapshot or a closed snapshot
messages.py  or a message's number and text
loops.py     the sync and the async loop, which only read and wait
"""
