"""A toy data folder for the recipes, made from the written rows. It has the real one's files, and none of its text.

Tests get it as the fixture `toy_data`. To build one by hand, give this script a folder.
"""

import json
import lzma
import random
import re
import sys
from collections import Counter
from pathlib import Path

from training import sources

LINES_IN_A_CORPUS = 600
REQUESTS_FOR_AN_INTENT = 12
CORPORA = [
    *("wikipedia_1", "wikipedia_2", "wikipedia_3", "laws", "literature_pd", "d2l_book", "ntrex_news", "xquad"),
    *("ud_vtb", "tatoeba", "commonvoice", "xcopa", "home_assistant", "android_ui", "cocoa_mt", "talpco"),
    "utehy_chat_noisy",
]
PROVINCES = ["Hà Nội", "Huế", "Đà Nẵng", "Cần Thơ", "Hải Phòng"]
NAMES = ["Lan", "Minh", "Hùng", "Hoa", "Tuấn"]
SLOTS = {
    "date": r"\b(?:hôm nay|ngày mai|thứ (?:hai|ba|tư|năm|sáu|bảy)|chủ nhật)\b",
    "time": r"\b\w+ giờ (?:sáng|chiều|tối)\b",
    "place_name": rf"(?i)\b(?:{'|'.join(PROVINCES)})\b",
    "person": rf"(?i)(?<=anh |chị )(?:{'|'.join(NAMES)})\b",
}


def build(folder):
    rng = random.Random(0)
    for part in ("corpus", "lexicon", "massive"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    sentences = sources.sentences("casual") + sources.sentences("reports")
    for name in CORPORA:
        with lzma.open(folder / "corpus" / f"{name}.txt.xz", "wt", encoding="utf-8", preset=0) as corpus:
            corpus.writelines(f"{line}\n" for line in rng.sample(sentences, LINES_IN_A_CORPUS))
    _write_lexicon(folder / "lexicon", sentences)
    _write_lines(folder / "massive" / "train.jsonl", (json.dumps(row, ensure_ascii=False) for row in _requests(rng)))
    return folder


def _requests(rng):
    """A few written commands for each intent, with slots found by patterns."""
    commands = sources.written_commands()
    rng.shuffle(commands)
    taken = Counter()
    for row in commands:
        taken[row["intent"]] += 1
        if taken[row["intent"]] <= REQUESTS_FOR_AN_INTENT:
            yield row | {"entities": _entities(row["text"])}


def _entities(text):
    matches = [(match.span(), name) for name, pattern in SLOTS.items() for match in re.finditer(pattern, text)]
    entities = []
    for (start, end), name in sorted(matches):
        if not entities or entities[-1]["end"] <= start:
            entities.append({"entity": name, "start": start, "end": end})
    return entities


def _write_lexicon(folder, sentences):
    english = sources.own_lines("english_words.txt")
    counts = Counter(word for line in sentences for word in re.findall(r"[^\W\d_]+", line.lower())).most_common()
    tables = {
        "syllable_freq": [
            ("syllable", "count_all_open", "count_conversational"),
            *((word, count, count) for word, count in counts if word not in english),
        ],
        "opensubtitles2018_freq": [("token", "count"), *counts],
        "foreign_tokens": [("commonest_casing", "count_all_open"), *((word, 100) for word in english)],
        "given_names": [("name", "list"), *((name, "boy") for name in NAMES)],
        "places_2024": [
            ("province", "district", "ward"),
            *((f"Thành phố {name}", "Quận Bình An", "Phường Tân Lập") for name in PROVINCES),
        ],
        "places_2025": [("province", "ward"), *((f"Thành phố {name}", "Phường Tân Lập") for name in PROVINCES)],
        "streets_2019": [("province", "street"), *((name, "Lê Lợi") for name in PROVINCES)],
    }
    for name, rows in tables.items():
        _write_lines(folder / f"{name}.tsv", ("\t".join(map(str, row)) for row in rows))
    _write_lines(folder / "drugs.txt", ["Paracetamol", "Ibuprofen"])
    _write_lines(folder / "shop_chains.txt", ["Viettel", "Vinamilk"])


def _write_lines(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
