"""What the ONNX ranker sees of the positions where the trigrams are in doubt."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tachy_spelling.lattice import WIDTH, Lattice, histories
from tachy_spelling.lexicon import BOUNDARY, CLASSES
from tachy_spelling.ngrams import Ids, Ngrams
from tachy_spelling.windows import windows

CERTAIN = 0.998


def doubtful(lattice: Lattice, best: Ids) -> tuple[Ids, Ids, NDArray[np.bool_]]:
    """The doubtful positions; for each, WIDTH reading numbers; and which of those exist."""
    positions = np.flatnonzero(lattice.probability[best] < CERTAIN)
    readings = lattice.starts[positions, None] + np.arange(WIDTH)
    exists = readings < lattice.starts[positions + 1, None]
    return positions, np.where(exists, readings, readings[:, :1]), exists


def ranker_inputs(
    lattice: Lattice, best: Ids, positions: Ids, readings: Ids, exists: NDArray[np.bool_], ngrams: Ngrams
) -> dict[str, NDArray[Any]]:
    """Each reading is scored between its neighbours' likeliest readings."""
    heads, tails, inner = (lattice.rows[field].astype(np.int64) for field in ("head", "tail", "before_tail"))
    own = readings[exists]
    at = lattice.position[own]
    head, tail = heads[own], tails[own]
    far_left, left, right, far_right = best[at - 2], best[at - 1], best[at + 1], best[at + 2]
    first = [histories(tails[far_left], tails[left], inner[left]), histories(tails[left], tail, inner[own])]
    first.append(histories(tail, tails[right], inner[right]))
    second = [tails[left], tail, tails[right]]
    third = [head, heads[right], np.where(heads[right] == BOUNDARY, BOUNDARY, heads[far_right])]
    histories_, middles, words = map(np.concatenate, (first, second, third))
    trigram, found = ngrams.trigram(histories_, middles, words)
    bigram, unigram = ngrams.bigram(middles, words), ngrams.unigram[words]
    logs = np.log(
        np.vstack(
            [
                lattice.probability[own].clip(min=1e-7),
                lattice.weight[own].clip(1e-14, 1),
                ngrams.unigram[head],
                (trigram / bigram).reshape(3, -1),
                (bigram / unigram).reshape(3, -1)[:2],
            ]
        )
    )
    flags = np.vstack([found.reshape(3, -1), own == lattice.starts[at], inner[own] >= 0, head < len(CLASSES)])
    features = np.zeros((*readings.shape, len(logs) + len(flags)), dtype=np.float32)
    features[exists] = np.vstack([logs, flags]).T
    is_name = [lattice.is_name[position] for position in positions.tolist()]
    return {
        "features": features,
        "words": heads[readings],
        "sources": lattice.rows["source"][readings].astype(np.int64),
        "exists": exists,
        "styles": np.column_stack([lattice.styles[positions], is_name]).astype(np.float32),
        "sides": windows(tails[best], heads[best], positions),
    }
