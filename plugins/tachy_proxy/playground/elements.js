// Build the page's elements. Strings become text nodes, so nothing that is typed or answered is read as markup.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function vietnamese(tag, className, ...children) {
  const node = element(tag, className, ...children);
  node.lang = "vi";
  return node;
}

// Each pair is a caption, and then what stands beside it.
function facts(pairs) {
  const entries = pairs.flatMap(([caption, ...content]) => [element("dt", "", caption), element("dd", "", ...content)]);
  return element("dl", "", ...entries);
}

function folded(caption, ...children) {
  return element("details", "", element("summary", "", caption), ...children);
}

function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

// The text, with each range in a <mark>. A range may bring a `replacement` to show in its place.
function marked(text, ranges, className) {
  const letters = Array.from(text); // offsets count code points, where JavaScript counts UTF-16 units
  const parts = [];
  let done = 0;
  for (const range of [...ranges].sort((first, second) => first.start - second.start)) {
    if (range.start < done) continue;
    const words = range.replacement ?? letters.slice(range.start, range.end).join("");
    parts.push(letters.slice(done, range.start).join(""), element("mark", className, words));
    done = range.end;
  }
  parts.push(letters.slice(done).join(""));
  return parts;
}
