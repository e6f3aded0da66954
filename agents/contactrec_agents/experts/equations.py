"""The paper's fourteen equations. A * marks those reconstructed from its prose."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from contactrec.toolkit import Floats

Matrix = csr_array
VERIFIED_WEIGHT, VIP_WEIGHT = 0.6348, 0.3652
FOLLOWER_WEIGHT, REPOST_WEIGHT, COMMENT_WEIGHT = 0.2614, 0.5017, 0.2359


def level_of_interaction(counts: Matrix) -> Matrix:
    """(1*) Each pair's share of all the first user's interactions."""
    return _scale_rows(counts, counts.sum(axis=1))


def level_of_expertise(useful: Floats, supplied: Floats) -> Floats:
    """(2*) The share of the items one user supplied that were useful to the other."""
    return np.divide(useful, supplied, out=np.zeros(len(useful)), where=supplied > 0)


def level_of_trust(interaction: Matrix, expertise: Matrix, alpha: float) -> Matrix:
    """(3) A mix of the two levels."""
    return alpha * interaction + (1 - alpha) * expertise


def trust_thresholds(trust: Matrix) -> Floats:
    """(4*) The mean of each user's distinct positive trust values."""
    entries = trust.tocoo()
    pairs = np.column_stack([entries.row, entries.data.round(12)])[entries.data > 0]
    rows, values = np.unique(pairs, axis=0).T
    counts, totals = (np.bincount(rows.astype(int), w, trust.shape[0]) for w in (None, values))
    return totals / np.maximum(counts, 1)


def plain_profile_index(
    verified: Floats, level: Floats, vip: Floats, level_weight: float
) -> Floats:
    """(5) The profile index before the paper replaces it with (6). It gives no level weight."""
    return VERIFIED_WEIGHT * verified + level_weight * level + VIP_WEIGHT * vip


def profile_index(verified: Floats, vip: Floats, word_weight: Floats) -> Floats:
    """(6) Verification and VIP status, times the weight of the description's words."""
    return (VERIFIED_WEIGHT * verified + VIP_WEIGHT * vip) * word_weight


def description_weights(frequencies: Matrix) -> Matrix:
    """(7*) From how many descriptions of each verification type (row) have each word."""
    return frequencies.log1p() @ diags_array(_inverse_frequency(frequencies))


def activity(authors: np.ndarray, ages: Floats, n_users: int, theta: float) -> Floats:
    """(8*) Each author's posts, decayed by their age in days."""
    return np.bincount(authors, decay(ages, theta), n_users).astype(np.float64)


def decay(ages: Floats, theta: float) -> Floats:
    """(9) What a post still counts for after some days."""
    return (1 + theta) ** -ages


def influence(followers: Floats, reposts: Floats, comments: Floats) -> Floats:
    """(10*) A weighted sum of three scaled counts."""
    terms = (FOLLOWER_WEIGHT, followers), (REPOST_WEIGHT, reposts), (COMMENT_WEIGHT, comments)
    return np.asarray(sum(weight * min_max(counts) for weight, counts in terms))


def min_max(values: Floats) -> Floats:
    """(11*) Scaled to [0, 1]; all zero if they are constant."""
    return (values - values.min()) / (np.ptp(values) or 1)


def authority(*parts: Floats) -> Floats:
    """(12*) The mean of the scaled profile index, activity and influence."""
    return np.mean([min_max(part) for part in parts], axis=0)


def interest_vectors(counts: Matrix, n_documents: int) -> Matrix:
    """(13*) Unit TF-IDF rows from each user's word counts, so that similarity is a dot product."""
    weights = counts @ diags_array(_inverse_frequency(counts, n_documents))
    return _scale_rows(weights, np.sqrt(weights.power(2).sum(axis=1)))


def score(trust: Floats, similarity: Floats) -> Floats:
    """(14) How strongly to recommend a trusted user or an expert."""
    return trust + similarity


def _inverse_frequency(counts: Matrix, n_rows: int | None = None) -> Floats:
    return np.log((n_rows or counts.shape[0]) / np.maximum((counts > 0).sum(axis=0), 1))


def _scale_rows(matrix: Matrix, divisors: Floats) -> Matrix:
    return csr_array(diags_array(1 / np.where(divisors > 0, divisors, 1)) @ matrix)
