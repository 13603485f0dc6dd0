"""Keep a negation, a condition, an alternative or a retraction with what it governs.

Run one by one, such pieces would mean something else: `nếu hết hàng thì báo tôi, rồi hủy đơn` would cancel the order
at once. A question changes nothing, so one may be parted from a condition or a prohibition before it.

Every text here comes from `language.spaced`.
"""

import re

from tachy_models.language import NEGATIONS
from tachy_split.language import LANGUAGE, any_of, entries

_WORDS = LANGUAGE["governing"]
_RETRACTIONS = LANGUAGE["retractions"]
NEVER_DELETED = NEGATIONS | entries(_WORDS["never_deleted"])

_ALSO_OTHER_WORDS = entries(_WORDS["also_other_words"])

_STOP = r"[.?!;]"
_PAUSE = r"[.?!;,…-]"
_CONNECTIVE = any_of(LANGUAGE["joins"]["sequence"], LANGUAGE["joins"]["coordinators"])
_CLAUSE_END = rf"(?: {any_of(LANGUAGE['closing']['particles'], LANGUAGE['closing']['persons'])})*(?: {_PAUSE}|$)"
_QUESTION = re.compile(
    rf"\?|{any_of(LANGUAGE['questions']['words'])}|\w {any_of(LANGUAGE['questions']['endings'])}{_CLAUSE_END}"
)
_HARMLESS = re.compile(any_of(_WORDS["harmless"]))
_CONDITION = re.compile(rf"{any_of(_WORDS['conditions'])}|{any_of(_WORDS['times'])}[^.?!;]* {any_of(_WORDS['then'])}")
_PROHIBITION = re.compile(rf"{any_of(_WORDS['prohibitions'])}|^{any_of(_WORDS['opening_prohibitions'])}")
_DICTATION = re.compile(any_of(_WORDS["dictations"]))
_OUTCOME = re.compile(any_of(_WORDS["outcomes"]))
_ALTERNATIVE = re.compile(rf"(?:{_CONNECTIVE} |\w+ )?(?:{_PAUSE} )?{any_of(_WORDS['alternatives'])}")
_UNFINISHED = re.compile(
    rf"{any_of(_WORDS['alternatives'], _WORDS['conditions'], _WORDS['prohibitions'], _WORDS['then'])}$"
)
_SUPPORT = re.compile(any_of(_WORDS["supports"]))
_QUANTITIES = LANGUAGE["quantities"]
_NEXT_ITEM = re.compile(rf"(?:\d+|{any_of(_QUANTITIES['number_words'])}) {any_of(_QUANTITIES['units']['count'])}")
_BROKEN_OFF = re.compile(rf"{any_of(_WORDS['unfinished'])}(?: {any_of(LANGUAGE['closing']['particles'])})*$")
_PHRASE = re.compile(any_of(_WORDS["alternatives"], _WORDS["conditions"], _WORDS["prohibitions"]))
_SEQUENCE = re.compile(any_of(LANGUAGE["joins"]["sequence"]))
_NEW_TOPIC = re.compile(any_of(LANGUAGE["joins"]["new_topic"]))
_SENTENCE_END = re.compile(_STOP)
_AFTERTHOUGHT = re.compile(
    rf"{any_of(_RETRACTIONS['afterthoughts'])}(?: {_PAUSE})* {any_of(_RETRACTIONS['additions'])}"
)
_RETRACTION = re.compile(rf"{any_of(_RETRACTIONS['anywhere'])}|{_PAUSE} {any_of(_RETRACTIONS['alone'])}(?= [.!;,…-]|$)")


def retracts(message: str) -> bool:
    """Whether the message takes something back. What it takes back could be any of its requests."""
    return _RETRACTION.search(_AFTERTHOUGHT.sub("", message)) is not None


def phrase_places(message: str) -> list[range]:
    """The tokens of each governing phrase that has several words, such as `không thì`."""
    places = []
    for match in _PHRASE.finditer(message):
        first = message.count(" ", 0, match.start())
        if " " in match[0]:
            places.append(range(first, first + match[0].count(" ") + 1))
    return places


def is_question(request: str) -> bool:
    return _QUESTION.search(request) is not None


def stand_alone(left: str, right: str) -> bool:
    """Whether the left piece is finished, and the right one is more than its reason or the next item of its order."""
    if _BROKEN_OFF.search(left):
        return False
    return is_question(right) or not (_SUPPORT.match(right) or _NEXT_ITEM.match(right))


def may_part(left: str, join: str, right: str) -> bool:
    """Whether two requests keep their meaning apart. `join` holds the punctuation and dropped words between them."""
    left = _HARMLESS.sub("_", left)
    right = _HARMLESS.sub("_", right)
    if _ALTERNATIVE.match(right) or _OUTCOME.match(right):
        return False
    if _UNFINISHED.search(left) and not _has_ended(left, join):
        return False
    is_next_step = (_SEQUENCE.search(join) or _SEQUENCE.match(right)) and not _NEW_TOPIC.search(right)
    if is_question(right) and not is_next_step:
        return True
    if _CONDITION.match(right):
        return False
    if _NEW_TOPIC.search(join) or (_SENTENCE_END.search(join) and not is_next_step):
        return True
    sentence = _SENTENCE_END.split(left)[-1].strip()
    if _CONDITION.search(f"{sentence} {join} {right}") and not is_question(left):
        return False  # even at the end, a condition may cover both
    return not (_CONDITION.search(sentence) or _PROHIBITION.search(sentence) or _DICTATION.search(sentence))


def _has_ended(left: str, join: str) -> bool:
    """`hay` also means `good`, as in `kể chuyện thật hay và tắt đèn`. A join after it shows that it offers nothing."""
    return bool(join) and left.rpartition(" ")[2] in _ALSO_OTHER_WORDS
