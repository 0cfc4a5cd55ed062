"""Servers that a test starts on loopback, and stops again."""

import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def heeding_ctrl_c():
    """A shell's background job ignores Ctrl-C, and so would each process that it starts."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, inherited)


@contextmanager
def running(command, port, **arguments):
    """Start a server, and yield its process once it listens. `process.log()` is its output so far."""
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([*map(str, command)], stdout=log, stderr=log, **arguments) as process,
    ):
        process.log = lambda: Path(log.name).read_text(errors="replace")
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port), f"{command[0]} listens")
            assert process.poll() is None, process.log()
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def proxy(upstream, *flags, **arguments):
    port = free_port()
    command = [sys.executable, "-m", "wordpace", "proxy", "--upstream", upstream, "--port", port, *flags]
    with running(command, port, **arguments) as process:
        process.port, process.url = port, f"http://127.0.0.1:{port}"
        yield process
