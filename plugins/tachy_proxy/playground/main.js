// Ask the server as the user types, and when they send.

const TYPING_PAUSE = 150; // milliseconds
const SLOW = 2000;
const UNAUTHORIZED = 401;
const NOT_IN_A_TOKEN = /[^ -~]/;
const HELD = "/tachy_held "; // how the payload of a held request's button begins

const byId = (id) => document.getElementById(id);
let conversation = newConversation();
let isSending = false;
let preview = new AbortController(); // aborted as soon as what it was asked for is out of date

function newConversation() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return {
    id: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
    earlier: [], // the messages so far, where there is no bot; before one, the server's settings decide what is read
    offered: new Map(), // the held requests that wait for a press, by payload
  };
}

// Throws an Error whose message is a sentence for the user.
async function ask(route, fields, signal) {
  const token = byId("token").value.trim();
  if (NOT_IN_A_TOKEN.test(token)) throw new Error("That token is wrong: a token has no accents. Is Telex on?");
  const body = JSON.stringify({ ...fields, conversation: conversation.id });
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  let response;
  try {
    response = await fetch(`playground/${route}`, { method: "POST", headers, body, signal });
  } catch {
    throw new Error("tachy is not answering. Check that “tachy serve” is still running.");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === UNAUTHORIZED) byId("more").open = true;
  throw new Error(answer?.error ?? `tachy is not answering. Something in front of it gave status ${response.status}.`);
}

// The old result goes at once, so that it never stands under new text.
function refresh() {
  preview.abort();
  preview = new AbortController();
  byId("result").replaceChildren();
  byId("error").textContent = "";
  byId("retry").hidden = true;
  if (!byId("text").value.trim()) {
    byId("status").textContent = "Type a message in Vietnamese.";
    return;
  }
  byId("status").textContent = "Reading…";
  const signal = preview.signal;
  setTimeout(() => showPreview(signal), TYPING_PAUSE);
}

async function showPreview(signal) {
  if (signal.aborted) return;
  const slowness = setTimeout(() => {
    if (!signal.aborted) byId("status").textContent = "Still waiting for the server…";
  }, SLOW);
  const tried = byId("context").value.split("\n").filter((line) => line.trim());
  const context = [...conversation.earlier, ...tried];
  try {
    const answer = await ask("preview", { text: byId("text").value, context }, signal);
    if (signal.aborted) return;
    const view = answer.result ? resultView(answer.result, answer.turns) : ["A button's payload is left alone."];
    byId("result").replaceChildren(...view);
  } catch (error) {
    if (signal.aborted) return;
    byId("error").textContent = error.message;
    byId("retry").hidden = false;
  } finally {
    clearTimeout(slowness);
  }
  byId("status").textContent = "";
}

// `shown` differs from `text` for a button, which sends its payload.
async function send(text, shown) {
  if (isSending) return;
  setSending(true);
  const waiting = element("p", "dim", "Waiting for the answer…");
  const turn = element("li", "turn", customerView(shown), waiting);
  byId("conversation").append(turn);
  scrollToLatest();
  try {
    const answer = await ask("send", { text, context: conversation.earlier });
    waiting.replaceWith(...answerView(answer, send));
    remember(text, answer);
    const held = new Set([...answer.held, ...conversation.offered.values()]);
    byId("memory").replaceChildren(...memoryView(answer.state, [...held]));
  } catch (error) {
    waiting.replaceWith(element("p", "problem", error.message));
    if (!byId("text").value && text === shown) byId("text").value = text; // so that it need not be typed again
  }
  setSending(false);
  scrollToLatest();
  refresh(); // the conversation has moved on, and so may the reading of what is being typed
}

function remember(text, answer) {
  if (answer.sent === null) conversation.earlier.push(text);
  if (!answer.error) conversation.offered.delete(text);
  for (const button of answer.replies.flatMap(buttonsOf)) {
    if (button.payload.startsWith(HELD)) conversation.offered.set(button.payload, button.title);
  }
}

function setSending(value) {
  isSending = value;
  byId("send").disabled = value;
  byId("restart").disabled = value;
  byId("restart").hidden = false;
}

function scrollToLatest() {
  byId("conversation").scrollTop = byId("conversation").scrollHeight;
}

function sendTypedMessage(event) {
  event.preventDefault();
  const text = byId("text").value;
  if (isSending || !text.trim()) return;
  byId("text").value = "";
  refresh();
  send(text, text);
}

function restart() {
  conversation = newConversation();
  byId("conversation").replaceChildren();
  byId("memory").replaceChildren();
  byId("restart").hidden = true;
  refresh();
}

byId("composer").addEventListener("submit", sendTypedMessage);
byId("text").addEventListener("keydown", (event) => {
  // With a Vietnamese input method, Enter may only finish a word.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) sendTypedMessage(event);
});
byId("restart").addEventListener("click", restart);
byId("retry").addEventListener("click", refresh);
document.addEventListener("input", refresh);
window.addEventListener("pageshow", refresh); // at first, and after Back
