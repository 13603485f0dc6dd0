"""Scripted customers of examples/rasa-shop, each with two or three goals.

A customer says all their goals at once, in a random order; one in three keeps a question back, and adds it to a form's
answer. From then on they answer what the bot asks, press a button that names an open goal, or else ask again.
A form that stored the wrong words is done again.
"""

import random
import secrets
from typing import NamedTuple

from servers import call

MOST_MESSAGES = 12
JOINS = [" và ", ", ", ". ", " rồi ", ", tiện thể "]
ASIDES = [". À mà ", ", cho hỏi ", ". "]


class Goal(NamedTuple):
    intent: str
    words: str
    done: str  # in the bot's reply, once it is reached
    change: str = ""  # how the bot's reply begins when it has changed something, rightly or not
    question: str = ""  # with which its form asks
    answer: str = ""


FORMS = [
    Goal("order", "mình muốn mua Galaxy S24", "S24, giao đến 5 Lê Lợi.", "Đã đặt", "địa chỉ nào", "5 Lê Lợi"),
    Goal("cancel_order", "hủy đơn cũ giúp mình", "Lý do: đặt nhầm màu.", "Đã hủy", "Vì sao", "đặt nhầm màu"),
]
QUESTIONS = [
    Goal("ask_price", "Redmi 13 giá bao nhiêu", "Redmi 13 đang có giá"),
    Goal("ask_warranty", "Oppo A79 bảo hành bao lâu", "Oppo A79 được bảo hành"),
    Goal("ask_installments", "mua trả góp cần giấy tờ gì", "Trả góp chỉ cần"),
    Goal("ask_hours", "mấy giờ cửa hàng đóng cửa", "Cửa hàng mở từ"),
    Goal("ask_promotions", "shop đang có khuyến mãi gì", "phụ kiện giảm"),
]
COMMANDS = [Goal("unsubscribe", "tắt tin quảng cáo cho mình", "Đã ngừng gửi", "Đã ngừng")]


class Script(NamedTuple):
    goals: list
    opening: str
    aside: str  # what is added to the first answer


class Visit(NamedTuple):
    messages: int
    mending: int  # those of them that went into doing a form again
    missed: int  # goals
    unasked: int  # changes that the bot made and the customer did not want


def scripts(count, seed=0):
    """Each has a goal that opens a form; without one, a single message is enough either way."""
    rng = random.Random(seed)
    for _ in range(count):
        form = rng.choice(FORMS)
        goals = [form, *rng.sample([goal for goal in FORMS + QUESTIONS + COMMANDS if goal != form], rng.choice([1, 2]))]
        rng.shuffle(goals)
        kept_back = [goal for goal in goals if goal in QUESTIONS][-1:] if rng.random() < 1 / 3 else []
        said = [goal for goal in goals if goal not in kept_back]
        opening = said[0].words + "".join(rng.choice(JOINS) + goal.words for goal in said[1:])
        yield Script(goals, opening, "".join(rng.choice(ASIDES) + goal.words for goal in kept_back))


def visit(url, script, log=None):
    sender = secrets.token_hex(6)

    def send(message):
        return call(f"{url}/webhooks/rest/webhook", {"sender": sender, "message": message}).json

    heard = []
    buttons = {}
    aside = script.aside
    message = script.opening
    mending = 0
    for count in range(1, MOST_MESSAGES + 1):
        replies = send(message)
        latest = [said.get("text", "") for said in replies]
        if log:
            log(message, latest)
        heard += latest
        buttons |= {one["title"]: one["payload"] for said in replies for one in said.get("buttons", ())}
        wanted = [goal for goal in script.goals if not _is_reached(goal, heard)]
        asking = [goal for goal in FORMS if any(goal.question in text for text in latest)]
        offered = [title for title in buttons for goal in wanted if goal.words.lower() in title.lower()]
        if asking:
            message = asking[0].answer + aside if asking[0] in wanted else "thôi để sau"
            aside = ""
        elif offered:
            message = buttons.pop(offered[0])
        elif wanted:
            message = wanted[0].words
            if wanted[0] in FORMS and any(text.startswith(wanted[0].change) for text in heard):
                send("/restart")  # the bot would keep its wrong slot; this is not counted
                mending += 2
        else:
            return Visit(count, mending, 0, _unasked(script, heard))
    return Visit(MOST_MESSAGES, mending, len(wanted), _unasked(script, heard))


def _is_reached(goal, heard):
    return any(text.endswith(goal.done) if goal in FORMS else goal.done in text for text in heard)


def _unasked(script, heard):
    """A change counts as unasked if it is no goal, has the wrong details, or is made twice."""
    changes = [text for text in heard if text.startswith(tuple(goal.change for goal in FORMS + COMMANDS))]
    return len(changes) - len([goal for goal in script.goals if _is_reached(goal, changes)])
