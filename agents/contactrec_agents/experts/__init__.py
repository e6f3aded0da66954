"""Recommendation by the authority of community experts (Ma, Wang, Zheng and Wang)."""

from contactrec_agents.experts.agent import ExpertAuthority
from contactrec_agents.experts.model import ExpertModel, expert_model
from contactrec_agents.experts.text import chinese_words, words

__all__ = ["ExpertAuthority", "ExpertModel", "chinese_words", "expert_model", "words"]
