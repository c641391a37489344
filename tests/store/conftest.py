import duckdb
import pytest


def is_in_bytes(store, text):
    return any(
        text.encode() in file.read_bytes() for file in store.path.parent.glob("store.duckdb*")
    )


@pytest.fixture
def uncompressed(monkeypatch):
    """Compression would hide text from a search of the bytes."""
    connect = duckdb.connect

    def plainly(path, *, config, **options):
        return connect(path, config=config | {"force_compression": "uncompressed"}, **options)

    monkeypatch.setattr(duckdb, "connect", plainly)
