"""Split text into words, and count them."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_array

from contactrec.toolkit import require

Tokeniser = Callable[[str], Iterable[str]]


def words(text: str) -> list[str]:
    """Lower-case words and hashtags, for languages that put spaces between words.

    Examples:
        >>> words("Graphs, #Networks!")
        ['graphs', '#networks']
    """
    return re.findall(r"#?\w+", text.casefold())


def hashtags(text: str) -> list[str]:
    return re.findall(r"#\w+", text.casefold())


def chinese_words(text: str) -> list[str]:
    """Words as jieba segments them. Needs the extra `chinese`.

    Examples:
        >>> chinese_words("我喜欢音乐")
        ['我', '喜欢', '音乐']
    """
    require("jieba", extra="chinese")
    import jieba

    return [word for piece in jieba.cut(text) for word in words(piece)]


TOKENISERS: dict[str, Tokeniser] = {"words": words, "hashtags": hashtags, "chinese": chinese_words}


def count_words(
    owners: Iterable[int], texts: Iterable[str], n_owners: int, tokeniser: Tokeniser
) -> csr_array:
    """A row for each owner, and a column for each word."""
    vocabulary: dict[str, int] = {}
    cells = [
        (owner, vocabulary.setdefault(word, len(vocabulary)))
        for owner, text in zip(owners, texts, strict=True)
        for word in tokeniser(text)
    ]
    rows, columns = np.array(cells, int).reshape(-1, 2).T
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=(n_owners, len(vocabulary) or 1))
