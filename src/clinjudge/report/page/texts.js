// A note or a transcript, with its marks and highlights.

// Stored offsets count code points, and JavaScript counts an emoji as two.
function offsetsOf(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (offset) => offset;
  const units = [0];
  for (const character of text) units.push(units[units.length - 1] + character.length);
  return (offset) => units[offset];
}

// Items whose places overlap share a mark, which takes the look of the worst.
function marksOf(items) {
  const marks = [];
  for (const item of items.filter((each) => each.span).sort((a, b) => a.span[0] - b.span[0])) {
    const last = marks[marks.length - 1];
    if (last && item.span[0] < last.end) {
      last.end = Math.max(last.end, item.span[1]);
      last.items.push(item);
    } else marks.push({ start: item.span[0], end: item.span[1], items: [item] });
  }
  const rank = (item) => item.priority || (item.tone === "open" ? 0.5 : 0);
  for (const mark of marks) mark.items.sort((a, b) => rank(b) - rank(a));
  return marks;
}

function markElement(mark, choose) {
  const [worst] = mark.items;
  const activate = (event) => {
    if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
    event.preventDefault();
    choose(worst);
  };
  const attributes = { class: `fact ${worst.tone}`, role: "button", tabindex: -1, title: worst.label };
  const element = make("span", { ...attributes, "data-label": worst.label, click: activate, keydown: activate });
  for (const item of mark.items) item.mark = { element, items: mark.items };
  return element;
}

// Returns the element, and a function that highlights ranges of it and gives the first highlight.
function textBlock(text, marks, choose, passedOver = []) {
  const pieces = [];
  let position = 0;
  // A fault of style can mark what no fact was made of, such as a chat model's remark.
  const unmarked = passedOver.filter((part) => !marks.some((mark) => mark.start < part.end && mark.end > part.start));
  for (const mark of [...marks, ...unmarked].sort((a, b) => a.start - b.start)) {
    const own = mark.kind ? make("span", { class: "passed-over", title: `Not checked: ${mark.kind}` }) : markElement(mark, choose);
    pieces.push({ start: position, end: mark.start, element: make("span", {}) });
    pieces.push({ start: mark.start, end: mark.end, element: own });
    position = mark.end;
  }
  pieces.push({ start: position, end: text.length, element: make("span", {}) });

  function highlight(ranges) {
    const ordered = [...ranges].sort((a, b) => a.start - b.start);
    for (const piece of pieces) {
      const within = ordered.filter((range) => range.start < piece.end && range.end > piece.start);
      if (piece.plain && !within.length) continue;
      piece.plain = !within.length;
      let at = piece.start;
      piece.element.replaceChildren();
      for (const range of within) {
        const [start, end] = [Math.max(range.start, at), Math.min(range.end, piece.end)];
        if (start >= end) continue;
        piece.element.append(text.slice(at, start), make("mark", {}, text.slice(start, end)));
        at = end;
      }
      piece.element.append(text.slice(at, piece.end));
    }
    return element.querySelector("mark");
  }

  const element = make("div", { class: "text", dir: "auto" });
  for (const piece of pieces) element.append(piece.element);
  highlight([]);
  return { element, highlight, text };
}

// Where the words stand together, only those places are given.
function matchesIn(text, words) {
  if (!words.length) return [];
  const patterns = words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll(" ", "\\s+"));
  const together = [...text.matchAll(new RegExp(patterns.join("\\s+"), "gi"))];
  const found = (together.length ? together : [...text.matchAll(new RegExp(patterns.join("|"), "gi"))]).slice(0, 500);
  return found.map((match) => ({ start: match.index, end: match.index + match[0].length }));
}
