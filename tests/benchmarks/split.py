"""split.py DATA [DIALOGUSR_MODEL]: the domains that the splitter never saw, and DialogUSR's test set."""

import sys
from pathlib import Path

from common import calibration_error, scorer, sources, table

from tachy import Config, Pipeline

score = scorer()


def figures(name, pipeline, rows, same):
    counts, queries, judged = [], [], []
    for row in rows:
        got, wanted = pipeline.parse(row["text"], row.get("context")).queries, row["queries"]
        counts.append(len(got) == len(wanted))
        queries += [at < len(got) and same(got[at].text, query) for at, query in enumerate(wanted)]
        judged += [(query.confidence, any(same(query.text, one) for one in wanted)) for query in got]
    return name, len(rows), score.share(counts), score.share(queries), calibration_error(judged)


shipped = Pipeline(until="rewrite")
results = [
    figures("held-out domains, short", shipped, sources.held_out(sources.written_rows()), score.same_query),
    figures("held-out domains, long", shipped, sources.held_out(sources.written_messages()), score.same_query),
    figures("`eval/split`", shipped, score.Scorer(shipped).rows("split"), score.same_query),
]
if len(sys.argv) > 2:
    chinese = Pipeline(Config(["split"], {"split": {"model": Path(sys.argv[2])}}))
    results.append(
        figures("DialogUSR, exact match", chinese, score.read(Path(sys.argv[1], "dialogusr/test.jsonl")), str.__eq__)
    )
table(["rows", "count", "right number of queries", "queries matched", "calibration error"], results)
