"""Take a message's queries in turn: note what each tells, and give it what it leaves unsaid."""

import msgspec

from tachy import Message, Nlu, Query, Slot, Understanding
from tachy_dialogue.language import is_question, name_as_words, only_looks_up, phrases, says
from tachy_dialogue.state.completing import places_of, pointer_in
from tachy_dialogue.state.fragments import as_request, should_repeat, with_entities
from tachy_dialogue.state.inheriting import Inheritance, with_inherited
from tachy_dialogue.state.knowledge import Bot, Knowledge
from tachy_dialogue.state.memory import DONT_CARE, Memory, Request, Value
from tachy_dialogue.state.profiles import NAMED
from tachy_dialogue.state.reading import Reader, Reading
from tachy_dialogue.state.schema import REQUEST_MARKS, marks_a_request, slot_name
from tachy_dialogue.state.values import Found
from tachy_dialogue.words import Run, Words
from tachy_models.words import is_payload

COMPLETED = "completed"  # the key in a query's `data`, which lists the slots that it got from earlier turns


class Tracker:
    """For one message. It changes `memory`."""

    def __init__(self, message: Message, memory: Memory, bot: Bot, nlu: Nlu) -> None:
        self._message = message
        self._memory = memory
        self._nlu = nlu
        self._knowledge = Knowledge(bot, memory)
        self._reader = Reader(memory, self._knowledge, nlu)
        self._told: set[str] = set()
        self._nearest: Request | None = None  # the last one in this message
        self.requested: list[str] = []

    def track(self) -> list[Query]:
        self._memory.turn += 1
        if phrases("secrets.names").are_in(name_as_words(self._memory.asked_slot)):
            self._memory.question = ""
            self._memory.asked_slot = ""
            return self._message.queries
        queries = self._message.queries
        if self._nlu.is_available:
            queries = self._uncut_fragment() or [self._without_context(query) for query in queries]
            self._nlu.understand(queries)
        self.requested += self._accepted_offer()
        tracked = [self._take(query) for query in queries]
        self._memory.question = ""
        self._memory.asked_slot = ""
        return tracked

    def _words(self, text: str) -> Words:
        return Words(text, is_unmarked=self._message.original.isascii())

    def _accepted_offer(self) -> list[str]:
        """A yes to `anh cần địa chỉ không` asks for the address."""
        question = Words(self._memory.question)
        if not is_question(question) or not self._nlu.is_free or not says("yes", self._words(self._message.text)):
            return []
        offer = question.said(question.last_sentence())
        (answer,) = self._nlu.ask([offer])
        return [_requested_slot(slot, offer) for slot in answer.slots if marks_a_request(slot)]

    def _uncut_fragment(self) -> list[Query]:
        """The splitter may have made two requests of `không phải Huế, Vinh`, or of an address."""
        if len(self._message.queries) > 1:
            whole = self._message.whole()
            if self._memory.asked_slot and not is_question(self._words(whole.text)):
                return [whole]
            reading = self._reader.read(self._words(whole.text), Understanding())
            if reading.request and len({found.slot for found in reading.values}) == len(reading.values):
                return [whole]
        return []

    def _without_context(self, query: Query) -> Query:
        """The splitter's copies from earlier turns stay only for a pointer in a conversation that has no slots."""
        copies = [copy for copy in query.copies if copy.turn is not None]
        if not copies or not self._memory.requests:
            return query
        bare = query.as_typed() if copies == query.copies else query.without(*copies)
        return query if not self._memory.slots and pointer_in(self._words(bare.text)) else bare

    def _take(self, query: Query) -> Query:
        if is_payload(query.text):
            return self._take_payload(query)
        reading = self._reader.read(self._words(query.text), query.understanding)
        if reading.request:
            return self._take_fragment(query, reading, reading.request)
        return self._take_request(query, reading)

    def _take_payload(self, query: Query) -> Query:
        """A button's values are no words of the customer's, so they are kept but never put into a query."""
        for slot in query.understanding.slots:
            if slot.value is not None:
                self._memory.tell(slot_name(slot), Value(msgspec.to_builtins(slot.value, enc_hook=str)))
        return query

    def _note(self, reading: Reading, request: Request) -> None:
        memory = self._memory
        for slot in reading.cues.rejected:
            memory.slots.pop(slot, None)
        for slot in reading.indifferent:
            memory.tell(slot, Value(DONT_CARE, turn=memory.turn))
        for found in reading.values:
            memory.tell(found.slot, self._value_of(found, reading.words, request))
        told = [found.slot for found in reading.values]
        self._told.update(told)
        request.slots = list(dict.fromkeys([*(slot for slot in request.slots if slot not in told), *told]))

    def _value_of(self, found: Found, words: Words, request: Request) -> Value:
        """Its lead is kept only if that names the slot, and so fits in any sentence."""
        lead, reliability = self._knowledge.profile(found.slot).lead(words, found.run.start)
        if reliability < NAMED:
            lead = phrases("words.locating").before(words, found.run.start) or Run(0, 0)
        earlier = self._memory.slots.get(found.slot, Value(None))
        return Value(
            msgspec.to_builtins(found.value, enc_hook=str),
            found.text,
            words.said(lead).lower() or earlier.lead,
            words.said(Run(found.run.end, found.phrase.end)),
            self._memory.turn,
            request.intent,
            is_spent=not request.only_looks_up,
        )

    def _take_request(self, query: Query, reading: Reading) -> Query:
        intent = query.understanding.intent
        marked = [_requested_slot(slot, query.text) for slot in query.understanding.slots if marks_a_request(slot)]
        request = Request(intent.name if intent else "", query.text, only_looks_up=only_looks_up(reading.words))
        request.requested = [] if marked else self._knowledge.bot.requested_by(request.intent)
        self.requested += [slot for slot in marked if slot not in reading.indifferent] + request.requested
        earlier = self._memory.values()
        changed = [found.slot for found in reading.values if earlier.get(found.slot, found.value) != found.value]
        self._note(reading, request)
        if intent is None or self._memory.asked_slot:
            return query
        request.confidence = round(intent.confidence, 3)
        inherited = Inheritance(request, reading, changed, self._memory, self._knowledge).values()
        inherited = {slot: value for slot, value in inherited.items() if slot not in self._told}
        if self._nearest and pointer_in(reading.words):  # it points no further back than that request does
            inherited = {slot: value for slot, value in inherited.items() if slot in self._nearest.slots}
        self._nearest = request
        completed, inherited = with_inherited(query, reading.words, inherited, self._knowledge, self._nlu)
        self._use(completed, inherited)
        request.slots = [*inherited, *request.slots]
        request.text = completed.text
        request.places = places_of(request.slots, self._memory.slots, completed.text)
        self._memory.note(request)
        return completed

    def _take_fragment(self, query: Query, reading: Reading, request: Request) -> Query:
        self._note(reading, request)
        if not reading.values:
            return query
        self._memory.note(request)
        self.requested += request.requested
        slots = self._memory.slots
        values = {slot: slots[slot] for slot in request.slots if slot in slots and slots[slot].text}
        own = {found.slot for found in reading.values}
        earlier = {slot: value for slot, value in values.items() if slot not in own}
        repeated = None
        if should_repeat(request, reading) and own <= values.keys():
            repeated = as_request(query, reading, request, values, self._knowledge, self._nlu)
        completed = repeated or with_entities(query, reading, earlier)
        self._use(completed, earlier)
        return completed

    def _use(self, query: Query, values: dict[str, Value]) -> None:
        for value in values.values():
            value.turn = self._memory.turn
        if values or any(isinstance(copy.source, str) for copy in query.copies):
            query.data[COMPLETED] = list(values)


def _requested_slot(slot: Slot, text: str) -> str:
    if slot.entity in REQUEST_MARKS:
        return str(slot.value or text[slot.start : slot.end])
    return slot.entity
