"""Estimate how many of the bot's requests a run of words holds."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from tachy_fit.phrases import key_of
from tachy_split.sequence import token_texts

SHRINKAGE = 3.0


def learn_shares(texts: Sequence[str]) -> dict[str, float]:
    """Each word's share of a request, such that the words of every example add up to about one.

    The largest go to words that a request has exactly once, such as its verb.
    """
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import Ridge

    counter = CountVectorizer(analyzer=lambda text: [key_of(token) for token in token_texts(text) if token.isalnum()])
    shares = Ridge(SHRINKAGE, fit_intercept=False).fit(counter.fit_transform(texts), [1.0] * len(texts)).coef_
    return dict(zip(counter.get_feature_names_out().tolist(), shares.round(3).tolist(), strict=True))


def requests_before(keys: Sequence[str], first: int, shares: Mapping[str, float]) -> list[float]:
    """For each place among the tokens, the number of requests between the message's start and there."""
    return [0.0] * first + list(accumulate((shares.get(key, 0.0) for key in keys[first:]), initial=0.0))
