"""Checks that the arguments of several public classes and functions share."""

import inspect


def checked_switch(option: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError(f"{option} must be True or False, not {value!r:.80}")
    return value


def checked_count(option: str, value: object, least: int) -> int:
    if type(value) is not int or value < least:
        error = ValueError if type(value) is int else TypeError
        raise error(f"{option} must be a whole number, {least} or more, not {value!r:.40}")
    return value


def is_async_function(value: object) -> bool:
    """Also true of an object whose `__call__` is one."""
    functions = value, type(value).__call__
    return any(inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each) for each in functions)
