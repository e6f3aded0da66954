"""How a vector env calls the rewards and the user model that take whole batches."""

from collections.abc import Sequence

from contactrec.compiled import Ints
from contactrec.envs.batch import Batch
from contactrec.rewards.batches import Batched, Graphs, Pairs, Steps
from contactrec.rewards.step import MetricLike, Step
from contactrec.simulation.episode import Episode


class BatchedCalls:
    """Each method takes a `Batch` whose `was_asked` marks the copies that take part."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        own = episodes[0].own
        assert own is not None
        self._episodes, self._graphs = episodes, Graphs([one.graph for one in episodes])
        self._rewards = [(one, weight) for one, weight in own.rewards if isinstance(one, Batched)]
        self._user_model = own.user_model if isinstance(own.user_model, Batched) else None
        self.has_any = bool(self._rewards or self._user_model)

    def set_chances(self, batch: Batch) -> None:
        if self._user_model and len(copies := batch.was_asked.nonzero()[0]):
            pairs = Pairs(batch.users[copies], batch.contacts[copies], copies.copy(), self._graphs)
            batch.chances[copies] = self._user_model.of_batch(pairs)

    def add_rewards(self, batch: Batch) -> None:
        if not self._rewards or not len(copies := batch.was_asked.nonzero()[0]):
            return
        for function, weight in self._rewards:
            steps = Steps(
                *(batch.users[copies], batch.contacts[copies], copies.copy(), self._graphs),
                batch.accepted[copies],
                lambda metric: self._deltas(batch, copies, metric),
            )
            batch.rewards[copies] += weight * function.of_batch(steps)
            steps._deltas = None

    def _deltas(self, batch: Batch, copies: Ints, metric: MetricLike) -> list[float]:
        changes = []
        for number in copies.tolist():
            episode = self._episodes[number]
            assert episode.own is not None
            deltas = episode.own.deltas
            answer = batch.users.item(number), batch.contacts.item(number)
            deltas.current = Step(*answer, batch.accepted.item(number), episode.graph, deltas)
            changes.append(deltas.current.delta(metric))
            deltas.current = None
        return changes
