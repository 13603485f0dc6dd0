// Show one result: its corrections, its cuts, and each request.

const LETTERS_AROUND_A_SOURCE = 40;

function percent(confidence) {
  return `${Math.round(100 * confidence)}%`;
}

// `turns` holds the earlier messages as tachy corrected them.
function resultView(result, turns) {
  const failures = result.errors.map((error) => element("p", "problem", `${error.plugin} failed: ${error.message}`));
  const count = result.queries.length;
  return [
    ...failures,
    element("h3", "", "Spelling"),
    vietnamese("p", "corrected", ...marked(result.text, result.corrections, "fix")),
    correctionsView(result.corrections),
    element("h3", "", count === 1 ? "One request" : `${count} requests`),
    vietnamese("p", "cuts", ...marked(result.text, result.queries, "cut")),
    element("ol", "", ...result.queries.map((query) => queryView(query, result.text, turns))),
    folded("JSON", element("pre", "", JSON.stringify(result, null, 2))),
  ];
}

function correctionsView(corrections) {
  if (corrections.length === 0) return element("small", "", "Nothing was corrected.");
  const row = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const rows = corrections.map((fix) => row("td", [fix.original, fix.replacement, fix.kind, percent(fix.confidence)]));
  const table = element("table", "", row("th", ["typed", "corrected", "kind", "confidence"]), ...rows);
  return folded(corrections.length === 1 ? "1 correction" : `${corrections.length} corrections`, table);
}

function queryView(query, message, turns) {
  const copies = query.recovered.map((copy) => ({ start: copy.query_start, end: copy.query_end }));
  const pairs = [
    ["intent", ...intentView(query.intent)],
    ...query.entities.map(entityFact),
    ...query.recovered.map((copy) => ["copied", ...copyView(copy, message, turns)]),
    ["cut", element("small", "", `confidence ${percent(query.confidence)} that the request is whole and right`)],
  ];
  return element("li", "query", vietnamese("p", "words", ...marked(query.text, copies, "copy")), facts(pairs));
}

function intentView(intent) {
  if (!intent) return [element("span", "dim", "none")];
  return [element("span", "intent", intent.name), confidenceNote(intent.confidence)];
}

function confidenceNote(confidence) {
  return element("small", "", ` confidence\u00a0${percent(confidence)}`);
}

function entityFact(entity) {
  const name = entity.role ? `${entity.entity} (${entity.role})` : entity.entity;
  const note = entity.inferred ? " not said in this request" : "";
  return [name, vietnamese("span", "slot", asText(entity.value)), element("small", "", note)];
}

function copyView(copy, message, turns) {
  const words = `“${copy.text}”`;
  const confidence = confidenceNote(copy.confidence);
  if (copy.start !== null) {
    return [`${words} from this message`, confidence, sourceView(message, copy.start, copy.end)];
  }
  if (copy.turn_start !== null) {
    const source = sourceView(turns[copy.turn], copy.turn_start, copy.turn_end);
    return [`${words} from an earlier message`, confidence, source];
  }
  return [`${words} remembered from the conversation`, confidence];
}

// The copied words where they were said, with a little of what stood around them.
function sourceView(text, start, end) {
  const letters = Array.from(text);
  const first = Math.max(start - LETTERS_AROUND_A_SOURCE, 0);
  const last = Math.min(end + LETTERS_AROUND_A_SOURCE, letters.length);
  const excerpt = letters.slice(first, last).join("");
  const parts = marked(excerpt, [{ start: start - first, end: end - first }], "source");
  return vietnamese("p", "dim", first > 0 ? "…" : "", ...parts, last < letters.length ? "…" : "");
}
