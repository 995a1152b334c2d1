// Words of the note or the transcript are picked here, by dragging, by tapping a sentence or by keyboard.

const KINDS = { note: "error", transcript: "omission" };
const TITLES = { error: "An error in the note", omission: "Said, and left out of the note" };
let markable = [];

function sentencesOf(text) {
  const found = [...new Intl.Segmenter("en", { granularity: "sentence" }).segment(text)].filter(({ segment }) => segment.trim());
  return found.map(({ segment, index }) => ({ start: index, end: index + segment.trimEnd().length }));
}

function offsetIn(element, node, offset) {
  const before = new Range();
  before.setStart(element, 0);
  before.setEnd(node, offset);
  return before.toString().length;
}

function openMark(values) {
  const form = byId("new-mark");
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  byId("new-mark-title").textContent = TITLES[values.kind];
  form.hidden = false;
}

function pick({ block, kind }, { start, end }) {
  openMark({ kind, start: [...block.text.slice(0, start)].length, words: block.text.slice(start, end).trim() });
}

function highlightPick(own, range) {
  for (const other of markable) other.block.highlight([]);
  scrollWithin(own.box, own.block.highlight([range]));
  pick(own, range);
}

function allowMarking(view) {
  markable = Object.entries(KINDS).map(([name, kind]) => ({ kind, box: view.panes[name].box, block: view.panes[name].blocks[name] }));
  for (const own of markable) {
    const sentences = sentencesOf(own.block.text);
    let [first, last] = [-1, -1];
    const pickSentences = () => highlightPick(own, { start: sentences[Math.min(first, last)].start, end: sentences[Math.max(first, last)].end });

    own.block.element.addEventListener("click", (event) => {
      if (!getSelection().isCollapsed || event.target.closest(".fact") || event.detail > 1) return;
      const caret = document.caretPositionFromPoint?.(event.x, event.y);
      const range = caret ? null : document.caretRangeFromPoint(event.x, event.y);
      const offset = offsetIn(own.block.element, caret?.offsetNode || range.startContainer, caret?.offset ?? range.startOffset);
      first = last = sentences.findLastIndex((sentence) => sentence.start <= offset);
      if (first >= 0) pickSentences();
    });
    own.box.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (event.target !== own.box || !sentences.length) return;
      if (event.key === "Enter" && !byId("new-mark").hidden) byId("new-mark").elements.words.focus();
      if (step) {
        last = Math.min(Math.max(last + step, 0), sentences.length - 1);
        first = event.shiftKey && first >= 0 ? first : last;
        pickSentences();
      }
      if (step || event.key === "Enter") event.preventDefault();
    });
  }
}

// A selection that runs past the end of a text counts up to that end, and a word that it cuts counts whole.
function onSelection() {
  const selection = getSelection();
  const own = !selection.isCollapsed && markable.find(({ block }) => block.element.contains(selection.anchorNode));
  if (!own) return;
  const { element, text } = own.block;
  const range = selection.getRangeAt(0);
  let start = element.contains(range.startContainer) ? offsetIn(element, range.startContainer, range.startOffset) : 0;
  let end = element.contains(range.endContainer) ? offsetIn(element, range.endContainer, range.endOffset) : text.length;
  const cutsAWord = (at) => at > 0 && /^[\p{Lu}\p{Ll}\d]{2}$/u.test(text.slice(at - 1, at + 1));
  while (cutsAWord(start)) start -= 1;
  while (cutsAWord(end)) end += 1;
  if (text.slice(start, end).trim()) pick(own, { start, end });
}

function startMarking(form) {
  form.addEventListener("input", () => unsaved.add("new-mark"));
  form.addEventListener("stored", () => form.reset());
  form.addEventListener("reset", () => {
    const hadFocus = form.contains(document.activeElement) || document.activeElement === document.body;
    form.hidden = true;
    form.elements.replaces.value = "";
    for (const known of [unsaved, failures]) known.delete("new-mark");
    say("new-mark");
    for (const { block } of markable) block.highlight([]);
    if (hadFocus) markable.find(({ kind }) => kind === form.elements.kind.value)?.box.focus({ preventScroll: true });
  });
  document.addEventListener("selectionchange", onSelection);
}
