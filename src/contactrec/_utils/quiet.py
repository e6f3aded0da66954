"""Hold back warnings that the user has already been given."""

import logging

_logger = logging.getLogger("contactrec")


class Quietly:
    """Inside this context, contactrec logs nothing."""

    def __enter__(self) -> None:
        self._was_disabled, _logger.disabled = _logger.disabled, True

    def __exit__(self, *error: object) -> None:
        _logger.disabled = self._was_disabled
