"""Keeps a sync source inside its consumer's database transaction.

Django gives each thread a connection of its own. So what a source wrote from the reader thread would be
outside the consumer's `atomic()` block, and a rollback would miss it.
"""

import sys

from wordpace.drivers.threads import ThreadDriver


class TransactionAwareDriver(ThreadDriver):
    """Reads in the consumer's thread if that has a transaction open when it asks for the first item.

    It decides no sooner, because a view often makes a stream in a transaction that ends before it is read.
    """

    def _start(self) -> None:
        if _is_in_django_transaction():
            self._read_ahead = False
        super()._start()


def _is_in_django_transaction() -> bool:
    # An app that has not imported Django has no transaction, and must not pay for the import.
    connections = getattr(sys.modules.get("django.db"), "connections", None)
    settings = getattr(sys.modules.get("django.conf"), "settings", None)
    if connections is None or settings is None or not settings.configured:
        return False
    if sys.modules["django"].VERSION < (4, 1):
        in_use = connections.all()
    else:
        in_use = connections.all(initialized_only=True)  # which loads no other database's driver
    # An `atomic()` block turns autocommit off, and so does an app that commits by hand.
    return any(each.connection is not None and not each.autocommit for each in in_use)
