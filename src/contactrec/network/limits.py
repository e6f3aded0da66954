"""The largest inputs accepted."""

MAX_USERS = 10_000_000
MAX_EDGES = 100_000_000
MAX_BYTES = 2 * 1024**3  # of a file, once decompressed


def _exceeded(problem: str) -> ValueError:
    return ValueError(f"{problem}, which is past contactrec's limit; use a sample of the network")


def check_file(path: object, n_bytes: int, n_rows: int) -> None:
    for count, most, unit in ((n_bytes, MAX_BYTES, "bytes"), (n_rows, MAX_EDGES, "rows")):
        if count > most:
            raise _exceeded(f"{path} holds more than {most:,} {unit}")


def check_size(n_users: int = 0, n_edges: int = 0) -> None:
    if n_users > MAX_USERS:
        raise _exceeded(f"the network has {n_users:,} users, more than {MAX_USERS:,}")
    if n_edges > MAX_EDGES:
        raise _exceeded(f"the network has {n_edges:,} rows of edges, more than {MAX_EDGES:,}")
