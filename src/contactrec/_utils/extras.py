"""Optional dependencies."""

from importlib.util import find_spec
from pathlib import Path


def require(package: str, *, extra: str) -> Path:
    """The folder of an optional package, found without importing it.

    Raises:
        ModuleNotFoundError: If it is not installed. The message says how to install `extra`.

    Examples:
        >>> require("json", extra="data").name
        'json'
    """
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(
            f"this needs {package}, from the extra {extra!r}; "
            f'run pip install ".[{extra}]" in the contactrec folder',
            name=package,
        )
    return Path(spec.origin).parent
