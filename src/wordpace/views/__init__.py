"""The views: a stream's outputs as updates of text, or as labelled events.

loops.py         the sync and the async loop, which only read and wait
view.py          what a view is to them
reading.py       what the views of one stream share
wholes.py        which text is new, where items repeat it

text.py          `.text()` and the other views of text
turns.py         whose text an update has, if answers overlap
displays.py      what an update is: a piece, a snapshot or a closed snapshot
messages.py      or a message's number and text
fresh.py         for how long unfinished Markdown may be hidden
unshown.py       what a view has taken and not shown

events.py        `.events()`
event_blocks.py  and its blocks
"""
