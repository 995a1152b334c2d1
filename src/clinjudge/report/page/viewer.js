// One note, or two, beside the transcript.

const SOURCES = ["transcript", "context", "reference", "rules"];

function readNote(encounter, entry) {
  const stored = encounter.notes[entry.place];
  const texts = { rules: "" };
  const offsets = {};
  for (const [source, number] of Object.entries(stored.sources)) {
    texts[source] = encounter.texts[number];
    offsets[source] = offsetsOf(texts[source]);
  }
  const note = { entry, texts, figures: stored.figures, errors: stored.errors, images: stored.images.map((number) => encounter.texts[number]) };
  note.passedOver = stored.passedOver.map(([start, end, kind]) => ({ start: offsets.note(start), end: offsets.note(end), kind }));
  note.items = stored.items.map(([group, label, tone, priority, text, span, reason, evidence, isGrade]) => ({
    ...{ note, group, label, tone, priority, text, reason, isGrade },
    span: span && span.map(offsets.note),
    evidence: evidence.map(([source, start, end, speaker, time]) => ({
      ...{ source, speaker, time },
      start: offsets[source](start),
      end: offsets[source](end),
    })),
  }));
  return note;
}

function quoteElement(quote, texts) {
  const clock = quote.time === null ? "" : ` ${Math.floor(quote.time / 60)}:${String(Math.floor(quote.time % 60)).padStart(2, "0")}`;
  const cite = make("cite", {}, (quote.speaker || quote.source) + clock);
  return make("blockquote", {}, cite, " ", texts[quote.source].slice(quote.start, quote.end));
}

function itemElement(item, choose, remark) {
  const locatable = item.span || item.evidence.length;
  const claim = locatable ? make("button", { type: "button", click: () => choose(item) }, item.text) : item.text;
  return make(
    "div",
    { class: "item" },
    make("div", {}, make("span", { class: `badge ${item.tone}` }, item.label)),
    make(
      "div",
      {},
      make("p", { class: "claim" }, claim),
      make("p", { class: "remark" }, [item.reason, remark].filter(Boolean).join(" ")),
      item.evidence.map((quote) => quoteElement(quote, item.note.texts)),
    ),
  );
}

function itemLists(note, other, choose) {
  const passedByOther = new Set((other?.items || []).filter((item) => item.tone === "good").map((item) => item.text));
  const groups = new Map();
  for (const item of [...note.items].sort((a, b) => b.priority - a.priority)) {
    if (!groups.has(item.group)) groups.set(item.group, []);
    groups.get(item.group).push(item);
  }
  const lists = [...groups].map(([name, items]) => {
    const remark = (item) => (item.priority && passedByOther.has(item.text) ? `${other.entry.system} passes it.` : "");
    const elements = items.map((item) => itemElement(item, choose, remark(item)));
    return make("details", items[0].priority || items[0].isGrade ? { open: "" } : {}, make("summary", {}, items[0].isGrade ? name : `${name}: ${items.length}`), elements);
  });
  const errors = Object.entries(note.errors).map(([measure, why]) => make("p", { class: "notices" }, `No ${measure} verdicts: ${why}.`));
  return make("section", {}, other && make("h4", {}, note.entry.system), errors, lists);
}

function paneOf(title, remark, blocks) {
  const box = make("div", { class: "box", tabindex: 0, role: "group", "aria-label": title }, blocks);
  return { box, element: make("section", { class: "pane" }, make("h4", {}, title), make("p", { class: "remark" }, remark), box) };
}

function notePane(note, choose) {
  const block = textBlock(note.texts.note, marksOf(note.items), choose, note.passedOver);
  const pane = paneOf([capitalised(NOTE), note.entry.system].filter(Boolean).join(" by "), note.figures.join(" · "), [note.texts.note ? block.element : `The ${NOTE} is empty.`]);
  withArrowKeys(pane.box, ".fact");
  pane.box.querySelector(".fact")?.setAttribute("tabindex", 0);
  return { ...pane, blocks: { note: block } };
}

function sourcePane(note, remark) {
  const blocks = Object.fromEntries(SOURCES.map((name) => [name, textBlock(note.texts[name], [])]));
  const titles = { context: "Chart data that the writer also had", reference: "Reference", rules: "The physician's rules" };
  const chart = Object.keys(titles).flatMap((name) => (note.texts[name] ? [make("h4", {}, titles[name]), blocks[name].element] : []));
  const images = note.images.map((src) => make("img", { src, alt: "An image of the question" }));
  const parts = [...images, note.texts.transcript ? blocks.transcript.element : "There is no transcript.", ...chart];
  return { ...paneOf(capitalised(SOURCE), remark, parts), blocks, note };
}

function legend() {
  const kinds = { good: "supported", doubt: "unclear", bad: "wrong, unsupported or a fault", open: "not judged" };
  const samples = Object.entries(kinds).map(([tone, meaning]) => make("span", { class: `sample ${tone}` }, meaning));
  return make("p", { class: "legend" }, samples, make("span", { class: "passed-over" }, "no claim, so not checked"));
}

// Returns the element, the findings in reading order, and ways to show an item or a search's matches.
function viewOf(notes, { remark = "Any evidence for the chosen item is highlighted.", onChoice = () => {} } = {}) {
  const lists = make("div", { class: "lists" }, notes.map((note, at) => itemLists(note, notes[1 - at], (item) => choose(item, true))));
  if (!WITH_TEXT) {
    const heads = notes.map((note) =>
      make("section", {}, make("h4", {}, note.entry.system), make("p", {}, note.figures.join(" · ")), make("p", {}, findingsLine(note.entry))),
    );
    return { element: make("div", {}, make("div", { class: "lists" }, heads), lists), notes, findings: [], showMatches() {} };
  }

  const panes = new Map(notes.map((note) => [note, notePane(note, choose)]));
  let source = sourcePane(notes[0], remark);
  const hint = make("p", { class: "remark" }, "Choose a marked sentence, or an item below, to see the judge's reason and its evidence.");
  const reason = make("div", { class: "reason", tabindex: 0, role: "status", "aria-label": "The judge's reason" }, hint);
  const stage = make("div", { class: `stage of-${notes.length}` }, [...panes.values()].map((pane) => pane.element), source.element, reason);

  function highlight(rangesOf) {
    for (const [owner, pane] of [...panes, [source.note, source]]) {
      const firsts = Object.entries(pane.blocks).map(([name, block]) => block.highlight(rangesOf(owner, name, block.text)));
      if (firsts.some(Boolean)) scrollWithin(pane.box, firsts.find(Boolean));
    }
  }

  function choose(item, fromAfar = false) {
    if (SOURCES.some((name) => source.note.texts[name] !== item.note.texts[name])) {
      const own = sourcePane(item.note, remark);
      source.element.replaceWith(own.element);
      source = own;
    }
    const quoted = (owner, name) => (name !== "note" || owner === item.note ? item.evidence.filter((quote) => quote.source === name) : []);
    highlight(quoted);
    stage.querySelector(".fact.chosen")?.classList.remove("chosen");
    item.mark?.element.classList.add("chosen");
    if (item.mark) scrollWithin(panes.get(item.note).box, item.mark.element);
    const others = (item.mark?.items || []).filter((each) => each !== item);
    reason.replaceChildren(...[item, ...others].map((each) => itemElement(each, (next) => { choose(next); reason.focus(); })));
    reason.scrollTop = 0;
    reason.classList.add("given");
    view.chosen = item;
    onChoice(item);
    if (fromAfar) stage.scrollIntoView({ block: "nearest" });
  }

  const place = (item) => (item.span ? item.span[0] : Number.MAX_SAFE_INTEGER);
  const view = {
    element: make("div", {}, Boolean(stage.querySelector(".fact")) && legend(), stage, lists),
    stage,
    panes: { note: panes.get(notes[0]), transcript: source },
    notes,
    findings: notes.flatMap((note) => note.items.filter((item) => item.priority).sort((a, b) => place(a) - place(b))),
    choose,
    showMatches: (words) => highlight((owner, name, text) => matchesIn(text, words)),
  };
  return view;
}

function findingsLine(entry) {
  const words = (label) => label.toLowerCase().replace(/, (critical|major|minor)$/, " ($1)");
  return entry.findings.map(([label, count]) => (label.startsWith("No ") ? words(label) : `${count} ${words(label)}`)).join(", ") || "no findings";
}
