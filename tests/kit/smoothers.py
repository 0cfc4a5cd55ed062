"""Driving the core by hand, with no driver and no clock."""

from math import inf

from wordpace import smooth_stream
from wordpace.transform import assembly_of


def smoother(**options):
    return assembly_of(smooth_stream(**options)).for_items()[0]


def pulled(smoother, now):
    return [output.to_item() for output in smoother.pull(now)]


def drain(smoother, now, until=inf):
    """Pull whenever the smoother asks to be woken. Returns each item with its time."""
    shown = []
    while not smoother.is_done() and (wake_at := smoother.wake_at()) < until:
        now = max(now, wake_at)
        shown += [(now, item) for item in pulled(smoother, now)]
    return shown


def played(script, **options):
    """What comes out for a script of (time, item), each with its time."""
    core, shown, now = smoother(**options), [], 0
    for t, item in script:
        shown += drain(core, now, until=t) if t > now else []
        core.feed(item, now := t)
    core.end(now)
    return shown + drain(core, now)
