"""A sync source that writes to the database is part of its consumer's Django transaction."""

import subprocess
import sys
from threading import current_thread

import django
import pytest
from django.conf import settings
from django.db import connection, transaction

from wordpace import smooth_stream

smooth = smooth_stream(delay_in_ms=None, chunking="word")
WORDS = ["High ", "water"]


@pytest.fixture(scope="module", autouse=True)
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("django") / "words.sqlite"
    settings.configure(
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}, LOGGING_CONFIG=None
    )
    django.setup()
    execute("create table words (word text)")
    yield
    connection.close()


@pytest.fixture(autouse=True)
def no_rows():
    execute("delete from words")


def execute(statement, *values):
    with connection.cursor() as cursor:
        return cursor.execute(statement, values).fetchall()


def saving():
    for word in WORDS:
        execute("insert into words values (%s)", word)
        yield word


def test_a_rollback_undoes_what_the_source_wrote():
    with transaction.atomic():
        assert list(smooth(saving())) == WORDS
        assert len(execute("select * from words")) == 2
        transaction.set_rollback(True)
    assert execute("select * from words") == []


def test_the_transaction_may_open_after_the_stream_was_made():
    stream = smooth(saving())
    with transaction.atomic():
        assert list(stream) == WORDS
        transaction.set_rollback(True)
    assert execute("select * from words") == []


def test_a_transaction_without_atomic_counts_too():
    transaction.set_autocommit(False)
    try:
        assert list(smooth(saving())) == WORDS
    finally:
        transaction.rollback()
        transaction.set_autocommit(True)
    assert execute("select * from words") == []


@pytest.mark.parametrize("is_connected", [True, False])
def test_a_stream_that_is_read_after_the_transaction_reads_ahead(is_connected):
    def thread_name():
        yield current_thread().name

    with transaction.atomic():
        stream = smooth(thread_name())
    if not is_connected:
        connection.close()
        connection.autocommit = False  # as it is before the first query
    assert "".join(stream) == "wordpace reader"


@pytest.mark.parametrize(
    ("before", "after"),
    [("", "assert 'django' not in sys.modules"), ("import django.db", "")],
    ids=["not imported", "not configured"],
)
def test_an_app_that_does_not_use_django_is_left_alone(before, after):
    lines = ["import sys, wordpace", before, "assert list(wordpace.smooth_stream()(['a'])) == ['a']", after]
    subprocess.run([sys.executable, "-c", "\n".join(lines)], check=True)
