from training import sources


def test_the_recipes_can_read_the_toy_folder(toy_data):
    requests = sources.massive(toy_data)
    assert len({row["intent"] for row in requests}) > 50
    assert {"date", "time", "place_name"} <= {entity["entity"] for row in requests for entity in row["entities"]}
    assert len(list(sources.corpus(toy_data, "wikipedia_1", "tatoeba"))) == 1200
    assert "không" in [row[0] for row in sources.lexicon(toy_data, "syllable_freq")[:50]]
    assert "Huế" in sources.place_names(toy_data, levels=1)
