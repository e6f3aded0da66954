"""What has come of the recommendations so far."""

import numpy as np

from contactrec.compiled import Indices, Int32s, Struct, inline
from contactrec.compiled.lists import Lists, append
from contactrec.metrics.recommendations import Recommendations
from contactrec.metrics.tracked import TrackedMetrics


class Feedback(Struct):
    """Hits and misses for each user, as the one recommended to and as the contact."""

    user_hits: Int32s
    user_misses: Int32s
    contact_hits: Int32s
    contact_misses: Int32s
    refusal_streak: Int32s
    accepted: Lists
    weakness: float = 0.0
    novelty: float = 0.0
    last_weakness: float = 0.0
    last_novelty: float = 0.0

    @classmethod
    def for_users(cls, n_users: int) -> "Feedback":
        counts = np.zeros((6, n_users), np.int32)
        return cls(
            user_hits=counts[0],
            user_misses=counts[1],
            contact_hits=counts[2],
            contact_misses=counts[3],
            refusal_streak=counts[4],
            accepted=Lists.with_sizes(counts[5]),
        )

    def totals(self, present: Indices, group: Int32s | None, minority: int) -> Recommendations:
        times = self.contact_hits + self.contact_misses
        accepted = int(self.contact_hits.sum())
        is_minority = np.zeros(len(present), bool) if group is None else group[present] == minority
        return Recommendations(times, accepted, self.weakness, self.novelty, is_minority, present)


@inline
def record_hit(feedback: Feedback, tracked: TrackedMetrics, user: int, contact: int) -> None:
    feedback.user_hits[user] += 1
    feedback.refusal_streak[user] = 0
    feedback.contact_hits[contact] += 1
    append(feedback.accepted, user, contact)
    feedback.last_weakness, feedback.last_novelty = tracked.last_weakness, tracked.last_novelty
    feedback.weakness += tracked.last_weakness
    feedback.novelty += tracked.last_novelty


@inline
def record_miss(feedback: Feedback, user: int, contact: int) -> None:
    feedback.user_misses[user] += 1
    feedback.refusal_streak[user] += 1
    feedback.contact_misses[contact] += 1
