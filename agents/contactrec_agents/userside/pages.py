"""Another agent as a black box that shows a page of contacts for any user."""

from collections.abc import Iterator

import numpy as np

from contactrec.toolkit import Bools, Int32s
from contactrec.toolkit.kernels import kernel
from contactrec_agents.base.scoring import ScoringAgent

_DEPTH = 8  # in pages; enough is kept that hiding one reader's contacts rarely exhausts it


class Pages:
    """The provider's rankings, each as it was when first read since `forget`."""

    def __init__(self, provider: ScoringAgent, k: int) -> None:
        self.provider, self.k = provider, k
        self._rankings = np.full((provider.env.graph.n_users, _DEPTH * k), -1, np.int32)
        self._is_known = np.zeros(len(self._rankings), bool)
        self._page = np.zeros(k, np.int32)

    def forget(self, user: int | slice = slice(None)) -> None:
        self._is_known[user] = False

    def page(self, user: int, is_shown: Bools) -> list[int]:
        """The top k for `user`, among those that the reader may be shown."""
        ranking = self._ranking(user)
        size = _fill_page(ranking, is_shown, self._page)
        if size < self.k and ranking[-1] >= 0:
            for deeper in self.deeper_rankings(user, _DEPTH * len(ranking)):
                if (size := _fill_page(deeper, is_shown, self._page)) == self.k:
                    break
        return list(self._page[:size].tolist())

    def deeper_rankings(self, user: int, depth: int | None = None) -> Iterator[Int32s]:
        """Ever longer heads of the provider's ranking as it is now, until one is the whole."""
        depth = depth or _DEPTH * self.k
        while len(ranking := self.provider.top(user, depth)) == depth:
            yield ranking
            depth *= _DEPTH
        yield ranking

    def table(self, is_shown: Bools) -> Int32s:
        """Every present user's page, padded with -1."""
        present = self.provider.env.graph.present
        for user in present[~self._is_known[present]].tolist():
            self._ranking(user)
        table = np.empty((len(is_shown), self.k), np.int32)
        _fill_pages(self._rankings, is_shown, table)
        for user in np.flatnonzero((table[:, -1] < 0) & (self._rankings[:, -1] >= 0)).tolist():
            page = self.page(user, is_shown)
            table[user, : len(page)] = page
        return table

    def _ranking(self, user: int) -> Int32s:
        ranking: Int32s = self._rankings[user]
        if not self._is_known[user]:
            top = self.provider.top(user, len(ranking))
            ranking[: len(top)], ranking[len(top) :], self._is_known[user] = top, -1, True
        return ranking


@kernel
def _fill_pages(rankings: Int32s, is_shown: Bools, table: Int32s) -> None:
    for user in range(len(table)):
        _fill_page(rankings[user], is_shown, table[user])


@kernel
def _fill_page(ranking: Int32s, is_shown: Bools, page: Int32s) -> int:
    """Copy the first who may be shown, pad with -1, and return how many there were."""
    size = 0
    for contact in ranking:
        if size == len(page) or contact < 0:
            break
        if is_shown[contact]:
            page[size], size = contact, size + 1
    for place in range(size, len(page)):
        page[place] = -1
    return size
