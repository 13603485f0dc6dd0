"""A model from `tachy train nlu`: a classifier for the intents and a tagger for the slots, over one small encoder."""

from collections.abc import Sequence

from tachy import Understanding
from tachy_models import ModelFolder
from tachy_models.packing import unpack_arrays
from tachy_models.reading import rank_rows, word_texts
from tachy_nlu.examples import Examples
from tachy_nlu.hints import Hints
from tachy_nlu.intents import Calibration, Classifier
from tachy_nlu.sentences import Encoder, Sentence
from tachy_nlu.slots import SlotTagger

READ_AT_ONCE = 512  # texts, so that a long list takes no more memory than a short one


class TrainedModel:
    def __init__(self, folder: ModelFolder) -> None:
        description = folder.json("intents.json")
        self._folder = folder
        self._intents: list[str] = description["intents"]
        self._calibration = Calibration(**description["calibration"])
        self._hints = Hints(description["lookups"], description["regexes"])
        self._encoder = Encoder(folder)
        self._classifier = Classifier(**unpack_arrays(folder.arrays("intents.npz")))
        self._tagger = SlotTagger(folder) if "slots.json" in folder else None

    def understand(self, texts: Sequence[str]) -> list[Understanding]:
        answers = [Understanding()] * len(texts)
        for start in range(0, len(texts), READ_AT_ONCE):
            sentences = self._encoder.read(texts[start : start + READ_AT_ONCE], self._hints)
            for number, answer in zip(sentences, self._understand(list(sentences.values())), strict=True):
                answers[start + number] = answer
        return answers

    def _understand(self, sentences: list[Sentence]) -> list[Understanding]:
        if not sentences:
            return []
        chances = self._calibration.chances(*self._classifier.scores(sentences))
        answers = [Understanding(intent, [], ranking) for intent, ranking in rank_rows(chances, self._intents)]
        if self._tagger:
            intents = {number: answer.intent.name for number, answer in enumerate(answers) if answer.intent}
            found = self._tagger.slots([sentences[number] for number in intents], list(intents.values()))
            for number, slots in zip(intents, found, strict=True):
                answers[number] = answers[number]._replace(slots=slots)
        return answers

    def examples(self) -> Examples:
        with self._folder.reading() as folder:
            rows = folder.json("examples.json")["examples"]
            vectors = self._encoder.vectors([word_texts(text) for text, _ in rows])
            return Examples(rows, vectors, self._encoder.vectors)
