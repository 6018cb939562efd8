"""Fixtures for the tests of `forewarn migrate`: an empty PostgreSQL database, and its URL."""

from collections.abc import Callable, Iterator

import pytest
from migrating import served
from servers import Server


@pytest.fixture
def server(database: Callable[[str], Server]) -> Server:
    """The database."""
    return database("postgresql")


@pytest.fixture
def url(server: Server) -> Iterator[str]:
    """Its address on a loopback port."""
    with served(server) as address:
        yield address
