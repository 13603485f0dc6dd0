"""examples/rasa-shop without Rasa: its domain and rules, behind Rasa's routes, with keywords for an NLU."""

import re
import time
from collections import defaultdict
from pathlib import Path

import yaml
from aiohttp import web

SHOP = Path(__file__).parents[2] / "examples/rasa-shop"
DOMAIN = yaml.safe_load((SHOP / "domain.yml").read_text("utf-8"))
RULES = yaml.safe_load((SHOP / "data/rules.yml").read_text("utf-8"))["rules"]
FIRST_ACTIONS = {rule["steps"][0]["intent"]: rule["steps"][1]["action"] for rule in RULES if "condition" not in rule}
SUBMITS = {rule["steps"][0]["action"]: rule["steps"][-1]["action"] for rule in RULES if "action" in rule["steps"][0]}
KEYWORDS = {
    "stop": "^thôi|^dừng",
    "cancel_order": "hủy",
    "unsubscribe": "quảng cáo",
    "ask_installments": "trả góp",
    "ask_warranty": "bảo hành",
    "ask_promotions": "khuyến mãi",
    "ask_hours": "giờ",
    "ask_price": "giá",
    "track_order": "đơn hàng",
    "order": "mua|đặt",
    "greet": "chào",
    "thank": "cảm ơn",
}
PRODUCT = re.compile(r"(iPhone|Galaxy|Redmi|Oppo|Nokia|Vivo|Realme) \w+")


def parse(text):
    known = [intent for intent, words in KEYWORDS.items() if re.search(words, text.lower())]
    intent = text[1:] if text.startswith("/") else next(iter(known), "nlu_fallback")
    entities = [
        {"entity": "product", "start": match.start(), "end": match.end(), "value": match[0]}
        for match in PRODUCT.finditer(text)
    ]
    return {"text": text, "intent": {"name": intent, "confidence": 0.99}, "entities": entities}


class Conversation:
    def __init__(self):
        self.slots = defaultdict(lambda: None)
        self.form = None
        self.events = []

    def take(self, text):
        parsed = parse(text)
        intent = parsed["intent"]["name"]
        self.events.append({"event": "user", "text": text, "parse_data": parsed})
        self.slots.update({entity["entity"]: entity["value"] for entity in parsed["entities"]})
        response = self._answer_form(text, intent) if self.form else FIRST_ACTIONS.get(intent, "utter_default")
        if response in DOMAIN["forms"]:
            self.form = response
            (self.slots["requested_slot"],) = DOMAIN["forms"][response]["required_slots"]
            response = f"utter_ask_{self.slots['requested_slot']}"
        (said,) = DOMAIN["responses"][response]
        return [said | {"text": said["text"].format_map(self.slots)}]

    def _answer_form(self, text, intent):
        form = self.form
        self.form = None
        slot = self.slots.pop("requested_slot")
        if intent == "stop":
            return "utter_stopped"
        self.slots[slot] = text
        return SUBMITS[form]

    def tracker(self):
        return {
            "active_loop": {"name": self.form} if self.form else {},
            "slots": self.slots,
            "events": self.events,
            "latest_message": self.events[-1]["parse_data"] if self.events else {},
            "latest_event_time": time.time(),
        }


class ShopBot:
    def __init__(self):
        self.conversations = defaultdict(Conversation)

    async def __call__(self, request):
        body = await request.json() if request.can_read_body else {}
        if request.path.endswith("/tracker"):
            return web.json_response(self.conversations[request.path.split("/")[2]].tracker())
        if request.path == "/model/parse":
            return web.json_response(parse(body["text"]))
        if request.method == "GET":
            return web.json_response(DOMAIN)
        replies = self.conversations[body["sender"]].take(body["message"])
        return web.json_response([{"recipient_id": body["sender"]} | said for said in replies])
