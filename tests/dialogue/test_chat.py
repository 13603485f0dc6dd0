"""`tachy chat`, with no bot behind it."""

import json


def test_it_shows_each_request_and_the_state(tachy, nlu_of):
    lines = "áo thun còn hàng không\n> Bạn tìm màu nào?\nđen\n\nmàu trắng thì sao\n"
    done = tachy("chat", "--nlu", nlu_of("shop"), stdin=lines)
    assert done.out.splitlines()[-3:] == [
        "you: màu trắng thì sao",
        "     áo thun còn hàng màu trắng không  (check_stock)",
        "     state: product=áo thun, color=trắng",
    ]


def test_it_goes_on_after_a_bad_message(tachy):
    done = tachy("chat", "--json", stdin="a" * 3000 + "\n/1\nthời tiết ở Huế\x1b[2J\n")
    assert done.returncode == 3
    assert "the limit is 2,000" in done.err
    assert "there is no button 1" in done.err
    assert "state" in json.loads(done.out.splitlines()[-1])


def test_input_that_is_not_utf_8_is_refused(tachy):
    assert "not UTF-8" in tachy("chat", stdin=b"\xff\xfe").err
