"""What `tachy fit` has learned of a bot, in the form that the splitter asks for."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tachy import Understanding
from tachy_fit.counting import requests_before
from tachy_fit.gap_model import GapModel
from tachy_fit.gaps import Gap, describe, find_gaps
from tachy_fit.knowledge import Knowledge
from tachy_fit.phrases import key_of
from tachy_models import ModelFolder
from tachy_nlu.model import open_model
from tachy_split.boundaries import FAINT, SURE_OF_BOTH
from tachy_split.readings import Weights
from tachy_split.sequence import ASKS, CUT, DROP, Tagging

KIND = "fit"
DESCRIPTION = "bot.json"
GAP_MODEL = "gaps.npz"
NLU_FOLDER = "nlu"
LEAST_REQUEST = 0.5
LIKELY_CUT = 0.2  # the connective in a likelier gap may be left out


class FittedBot:
    faintest_cut = 0.001

    def __init__(self, path: Path) -> None:
        with ModelFolder(KIND, path).reading() as folder:
            description = folder.json(DESCRIPTION)
            self.weights = Weights(**description["weights"])
            self._knowledge = Knowledge(description["knowledge"])
            self._entities = {intent: set(kinds) for intent, kinds in description["entities"].items()}
            self._small_talk = set(description["small_talk"])
            self._gap_model = GapModel(**folder.arrays(GAP_MODEL))
        self._nlu = open_model(path / NLU_FOLDER)

    def retagged(self, tagging: Tagging) -> Tagging:
        gaps = find_gaps(tagging)
        if not gaps:
            return tagging
        chances = self._gap_model.chances(describe(tagging, gaps, self._knowledge))
        tags = tagging.tags.copy()
        tags[gaps[0].before + 1 : gaps[-1].after + 1, CUT] = 0
        # A bot's request need not look like asking. The review will tell whether it knows each piece.
        tags[:, ASKS:] = 1
        for (before, after), chance in self._pooled(tagging, dict(zip(gaps, chances, strict=True))):
            tags[after, CUT] = chance
            if chance >= LIKELY_CUT:
                tags[before + 1 : after, DROP] = 1
        return tagging._replace(tags=tags)

    def _pooled(self, tagging: Tagging, chances: dict[Gap, float]) -> Iterator[tuple[Gap, float]]:
        """Gaps with less than half a request between them are rivals for one cut. The likeliest stands for them all."""
        if sum(chances.values()) < FAINT:
            return
        keys = [key_of(token.text) for token in tagging.tokens]
        requests = requests_before(keys, tagging.first, self._knowledge.shares)
        while sum(chances.values()) >= FAINT:
            likeliest = max(chances, key=chances.__getitem__)
            total = chances.pop(likeliest)
            for gap, chance in list(chances.items()):
                is_near = abs(requests[gap.after] - requests[likeliest.after]) < LEAST_REQUEST
                if is_near and total + chance < SURE_OF_BOTH:
                    total += chances.pop(gap)
            yield likeliest, min(total, 1.0)

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        answers = self._nlu.understand(texts)
        return [Understanding() if one.intent and one.intent.name in self._small_talk else one for one in answers]

    def takes(self, intent: str, entity: str) -> bool:
        return entity in self._entities.get(intent, ())

    def has_phrase(self, tokens: Sequence[str]) -> bool:
        return " ".join(map(key_of, tokens)) in self._knowledge.phrases.anywhere
