"""What is learned from a Rasa project's stories, rules and domain."""

from pathlib import Path

import pytest

from tachy_dialogue.training.learning import learn_policy
from tachy_dialogue.training.project import read_project
from tachy_dialogue.turns.course import Turn
from tachy_toolkit.files import FileError

SHOP = Path(__file__).parents[2] / "examples/rasa-shop"
STORIES = """
stories:
  - story: book
    steps:
      - intent: book
      - action: utter_ask_city
      - intent: inform
        entities: [{city: Huế}]
      - action: utter_ask_sure
      - checkpoint: asked
  - story: agreed
    steps:
      - checkpoint: asked
      - or: [{intent: yes}, {intent: thanks}]
      - action: action_book
  - story: small talk while booking
    steps:
      - intent: book
      - action: utter_ask_city
      - intent: joke
      - action: utter_joke
      - action: utter_ask_city
  - story: cancel
    steps:
      - intent: cancel
      - action: utter_ask_really
      - intent: yes
      - action: action_cancel
"""
MARKDOWN = """
## book <!-- the usual way -->
* book{"city": "Huế"}
  - booking_form
  - form{"name": "booking_form"}
* form: inform
  - form: booking_form
  - form{"name": null}
  - utter_booked

## hours
* ask_hours OR ask_open
  - utter_hours
"""
ASKED_IF_SURE = [Turn("book", [], ["utter_ask_city"]), Turn("inform", ["city"], ["utter_ask_sure"])]


def policy_of(folder):
    return learn_policy(read_project(folder))


def test_rules_tell_which_requests_open_a_form():
    policy = policy_of(SHOP)
    assert policy.foresee([], "order", ["product"]) == (["order_form"], True, False)
    assert policy.foresee([], "ask_hours", []) == (["utter_hours"], False, True)
    assert policy.foresee([], "never_seen", []) is None
    assert policy.leaving == {"stop"}
    assert policy.fallbacks == ["Anh chị nhắn lại theo cách khác giúp em nhé."]


def test_the_turns_so_far_decide_and_digressions_are_skipped(write, tmp_path):
    write("data/stories.yml", STORIES)
    policy = policy_of(tmp_path)
    joke = Turn("joke", [], ["utter_joke", "utter_ask_sure"])
    assert policy.foresee(ASKED_IF_SURE, "joke", []).actions == joke.actions
    assert policy.foresee([*ASKED_IF_SURE, joke, joke], "yes", []).actions == ["action_book"]
    assert policy.foresee([Turn("cancel", [], ["utter_ask_really"]), joke], "yes", []).actions == ["action_cancel"]
    assert policy.foresee([], "cancel", []).waits


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_markdown_stories_are_read(write, tmp_path, line_end):
    write("data/stories.md", MARKDOWN.replace("\n", line_end).encode("utf-8-sig"))
    policy = policy_of(tmp_path)
    assert policy.foresee([], "book", []).waits
    assert policy.foresee([], "ask_open", []).actions == ["utter_hours"]


def test_test_stories_are_not_learned_from(write, tmp_path):
    write("tests/test_stories.yml", STORIES)
    assert read_project(tmp_path).stories == []


def test_checkpoints_in_a_circle_end(write, tmp_path):
    write("data/stories.yml", "stories:\n- steps: [{checkpoint: a}, {intent: x}, {action: utter_y}, {checkpoint: a}]")
    assert policy_of(tmp_path).foresee([], "x", []).actions == ["utter_y"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("stories:\n- story: [", "not valid YAML"),
        ("stories: 5", "must hold a list"),
        ("rules:\n- rule: greet\n  steps: [greet]", "rule 'greet' has a step"),
        ("rules:\n- rule: greet\n  steps: [{action: [a]}]", "where a name should be"),
        ("stories: " + "[" * 5000, "not valid YAML"),
    ],
)
def test_a_bad_file_is_named(write, tmp_path, content, cause):
    write("data/stories.yml", content)
    with pytest.raises(FileError, match=rf"stories\.yml.*{cause}"):
        read_project(tmp_path)
