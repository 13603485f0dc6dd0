// Show a conversation: each message, what the bot was sent, what it replied, and what tachy remembers.

const PLAIN_FIELDS = ["recipient_id", "text", "buttons", "quick_replies"];

function customerView(text) {
  return vietnamese("p", "bubble customer", text);
}

// `press` is called with a button's payload and title.
function answerView(answer, press) {
  const parts = [];
  if (answer.result) {
    const caption = answer.sent === null ? [] : [element("p", "dim", "How tachy read it:")];
    parts.push(folded(outcomeInWords(answer), ...caption, ...resultView(answer.result, answer.turns)));
  } else if (answer.sent !== null) {
    parts.push(element("p", "outcome", outcomeInWords(answer)));
  }
  parts.push(...answer.replies.map((reply) => replyView(reply, press)));
  if (answer.error) {
    parts.push(element("p", "problem", answer.error));
  } else if (answer.sent?.length && answer.replies.length === 0) {
    parts.push(element("p", "dim", "The bot did not reply."));
  }
  return parts;
}

// `sent` is null where there is no bot, and `result` for a button's payload.
function outcomeInWords({ result, sent }) {
  const quoted = (text) => `“${text}”`;
  if (sent === null) {
    const requests = result.queries.map((query) => `${quoted(query.text)} (${query.intent?.name ?? "no intent"})`);
    return `Read as ${requests.join(", then ")}`;
  }
  if (sent.length === 0) return "Nothing was sent to the bot";
  if (sent.length === 1 && sent[0] === result?.text) return "Sent to the bot as typed";
  return `Sent to the bot: ${sent.map(quoted).join(", then ")}`;
}

function buttonsOf(reply) {
  const choices = [reply.buttons, reply.quick_replies].filter(Array.isArray).flat().filter(Boolean);
  return choices.map((choice) => {
    const title = asText(choice.title ?? choice);
    return { title, payload: asText(choice.payload ?? title) };
  });
}

function replyView(reply, press) {
  const buttons = buttonsOf(reply).map(({ title, payload }) => {
    const button = element("button", "", title);
    button.addEventListener("click", () => press(payload, title));
    return button;
  });
  // An image is named and not loaded, since the page talks only to tachy.
  const others = Object.entries(reply).filter(([field]) => !PLAIN_FIELDS.includes(field));
  const attachments = others.map(([field, value]) => element("pre", "dim", `${field}: ${asText(value)}`));
  return vietnamese("div", "bubble bot", element("p", "", asText(reply.text ?? "")), ...attachments, ...buttons);
}

function memoryView(state, held) {
  const parts = [];
  if (held.length > 0) {
    const requests = held.map((request) => vietnamese("li", "held", request));
    parts.push(element("h3", "", "Held until the bot is free"), element("ol", "", ...requests));
  }
  parts.push(element("h3", "", "State"), stateView(state));
  return parts;
}

function stateView(state) {
  if (!state) return element("small", "", "None is kept. Add [dialogue] to tachy.toml to keep one.");
  const pairs = Object.entries(state.slots).map(([name, value]) => [name, vietnamese("span", "state", asText(value))]);
  if (state.requested?.length > 0) pairs.push(["asked for", state.requested.join(", ")]);
  return pairs.length > 0 ? facts(pairs) : element("small", "", "Nothing yet.");
}
