// The list of notes: search, filters, keys and printing.

const ROWS_AT_ONCE = 100;
const MOST_PRINTED = 50;
const [ANY_FINDING, NO_FINDING] = ["Any finding", "No finding"];
const storedEncounters = document.querySelectorAll("script.encounter");
const readEncounter = (number) => JSON.parse(storedEncounters[number].textContent);
const notesOf = (shown) => shown.map((entry) => readNote(readEncounter(entry.encounter), entry));
const entries = JSON.parse(byId("listed").textContent);
const sliceMenus = [...document.querySelectorAll("select.slice")];
const byEncounter = new Map();
for (const entry of entries) byEncounter.set(entry.encounter, [...(byEncounter.get(entry.encounter) || []), entry]);

const state = { matching: [], rows: ROWS_AT_ONCE, entry: null, view: null, isOpen: false, beside: matchMedia("(min-width: 60rem)").matches ? null : "" };
const plain = (text) => text.toLowerCase().replace(/\s\s+|[^\S ]/g, " ");
// Words match in any order, and a phrase in quotes as it stands.
const searched = () => [...plain(byId("search").value).matchAll(/["“”]([^"“”]+)["“”]?|[^\s"“”]+/g)].map((found) => found[1] || found[0]);

function makeSearchable(number) {
  const encounter = readEncounter(number);
  const texts = encounter.texts.map(plain);
  for (const entry of byEncounter.get(number)) {
    const note = encounter.notes[entry.place];
    const findings = note.items.flatMap(([, , , priority, text]) => (priority ? [text] : []));
    const own = [`${entry.id} ${entry.system}`, ...findings].map(plain).join("\n");
    entry.searchable = [own, ...Object.values(note.sources).map((at) => texts[at])];
  }
}

// In small steps after the page has opened, so that the first search does not wait for it.
function prepareSearch(from) {
  const until = performance.now() + 12;
  let number = from;
  while (number < storedEncounters.length && performance.now() < until) makeSearchable(number++);
  if (number < storedEncounters.length) setTimeout(prepareSearch, 0, number);
}

function holds(entry, words) {
  if (words.length && !entry.searchable) makeSearchable(entry.encounter);
  return words.every((word) => entry.searchable.some((text) => text.includes(word)));
}

function hasFinding(entry, wanted) {
  if (wanted === ANY_FINDING || wanted === NO_FINDING) return entry.findings.length > 0 === (wanted === ANY_FINDING);
  return !wanted || entry.findings.some(([label, , kind]) => label === wanted || kind === wanted);
}

function filter() {
  const [words, system, order] = [searched(), byId("system").value, byId("order").value];
  const score = (entry) => entry.scores[order.slice("lowest ".length)] ?? Number.MAX_SAFE_INTEGER;
  const rank = { worst: (entry) => -entry.priority, input: () => 0 }[order] || score;
  state.matching = entries
    .filter((entry) => (!system || entry.system === system) && hasFinding(entry, byId("finding").value))
    .filter((entry) => sliceMenus.every((menu, at) => !menu.value || entry.slices[at] === menu.value) && holds(entry, words))
    .sort((a, b) => rank(a) - rank(b) || a.order - b.order || a.place - b.place);
  state.rows = ROWS_AT_ONCE;
  byId("count").textContent = `${state.matching.length.toLocaleString("en")} of ${counted(entries.length, NOTE)}`;
  byId("print").textContent = state.matching.length > MOST_PRINTED ? `Print the first ${MOST_PRINTED}` : `Print these ${NOTE}s`;
  byId("print").disabled = !state.matching.length;
  drawRows();
  show(state.matching[0]);
}

function drawRows() {
  const rows = state.matching.slice(0, state.rows).map((entry) => {
    const title = make("span", {}, make("b", {}, entry.id), " ", entry.system);
    const attributes = { type: "button", class: "row", tabindex: -1, "data-key": entry.key, click: () => show(entry) };
    return make("button", attributes, title, make("span", { class: "remark" }, findingsLine(entry)));
  });
  const showMore = () => {
    const firstNew = state.rows;
    state.rows += ROWS_AT_ONCE;
    drawRows();
    byId("listing").children[firstNew].focus();
  };
  const more = state.matching.length > state.rows && make("button", { type: "button", class: "row", tabindex: -1, click: showMore }, "Show more");
  byId("listing").replaceChildren(...rows, ...(more ? [more] : []));
}

function markCurrentRow() {
  const at = state.matching.indexOf(state.entry);
  if (at >= state.rows) {
    state.rows = at + ROWS_AT_ONCE;
    drawRows();
  }
  [...byId("listing").children].forEach((row, number) => {
    row.setAttribute("aria-current", number === at);
    row.tabIndex = number === at ? 0 : -1;
    if (number === at) scrollWithin(byId("listing"), row);
  });
}

function besideMenu(others, other) {
  const change = (event) => {
    const { chosen } = state.view;
    const [owner, number] = [chosen?.note.entry, chosen?.note.items.indexOf(chosen)];
    state.beside = event.target.value;
    show(state.entry);
    const again = state.view.notes.find((note) => note.entry === owner)?.items[number];
    if (again) state.view.choose(again);
    byId("beside").focus();
  };
  const options = others.map((each) => new Option(each.system, each.system, false, each === other));
  return make("label", {}, "Beside ", make("select", { id: "beside", change }, new Option(`No other ${NOTE}`, ""), options));
}

// The address names the note and its chosen item, so that a reload or a copied link opens them again.
function setAddress(entry, item) {
  const number = item ? `-${item.note.items.indexOf(item) + 1}` : "";
  if (state.isOpen && entry) history.replaceState(null, "", `#note-${entry.key}${number}`);
}

function show(entry) {
  Object.assign(state, { entry, view: null });
  setAddress(entry);
  markCurrentRow();
  if (!entry) return byId("viewer").replaceChildren(make("p", {}, `No ${NOTE} matches. Change the search or the filters.`));
  const others = byEncounter.get(entry.encounter).filter((each) => each !== entry);
  const other = state.beside !== "" && (others.find((each) => each.system === state.beside) || others[0]);
  state.view = viewOf(notesOf(other ? [entry, other] : [entry]), { onChoice: (item) => setAddress(item.note.entry, item) });
  const heading = make("div", { class: "heading" }, make("h3", { tabindex: -1 }, entry.id), others.length > 0 && besideMenu(others, other));
  byId("viewer").replaceChildren(heading, state.view.element);
  state.view.showMatches(searched());
}

// A link such as #note-3-2-14 opens a note at one of its items, whatever the filters hide.
function follow(address) {
  const [, key, number] = address.match(/^#note-(\d+-\d+)(?:-(\d+))?$/) || [];
  const entry = entries.find((each) => each.key === key);
  if (!entry) return;
  if (!state.matching.includes(entry)) {
    for (const control of [byId("search"), byId("finding"), byId("system"), ...sliceMenus]) control.value = "";
    filter();
  }
  show(entry);
  const item = WITH_TEXT && state.view.notes[0].items[number - 1];
  if (item) state.view.choose(item);
  byId("viewer").scrollIntoView();
  (item?.mark?.element || byId("viewer").querySelector("h3")).focus({ preventScroll: true });
}

function stepNote(step) {
  const next = state.matching[state.matching.indexOf(state.entry) + step];
  if (next) show(next);
  byId("viewer").scrollIntoView();
}

function stepFinding(step) {
  const findings = state.view?.findings || [];
  const at = findings.indexOf(state.view?.chosen);
  const item = findings.at(at < 0 ? Math.min(step, 0) : (at + step) % findings.length);
  if (!item) return;
  state.view.choose(item, true);
  item.mark?.element.focus({ preventScroll: true });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const action = {
    "/": () => byId("search").focus(),
    j: () => stepNote(1),
    k: () => stepNote(-1),
    n: () => stepFinding(1),
    p: () => stepFinding(-1),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function printListed() {
  const pages = state.matching.slice(0, MOST_PRINTED).map((entry) => make("article", {}, make("h3", {}, entry.id), viewOf(notesOf([entry])).element));
  byId("printed").replaceChildren(...pages);
  document.body.classList.add("printing-notes");
  print();
}

function fillMenu(menu, values) {
  menu.append(...[...new Set(values)].map((value) => new Option(capitalised(value), value)));
}

const worstFirst = [...entries].sort((a, b) => b.priority - a.priority);
fillMenu(byId("finding"), [ANY_FINDING, ...worstFirst.flatMap((entry) => entry.findings.map(([label]) => label)), NO_FINDING]);
fillMenu(byId("order"), entries.flatMap((entry) => Object.keys(entry.scores).map((measure) => `lowest ${measure}`)));
byId("system").append(...[...new Set(entries.map((entry) => entry.system))].map((system) => new Option(system, system)));
sliceMenus.forEach((menu, at) => fillMenu(menu, entries.map((entry) => entry.slices[at]).sort(new Intl.Collator("en", { numeric: true }).compare)));
withArrowKeys(byId("listing"), ".row");
byId("controls").addEventListener("input", filter);
byId("print").addEventListener("click", printListed);
document.addEventListener("keydown", onKey);
document.addEventListener("click", (event) => {
  if (event.target.hash && event.target.hash === location.hash) follow(location.hash); // no hashchange would come
});
addEventListener("hashchange", () => follow(location.hash));
addEventListener("afterprint", () => {
  document.body.classList.remove("printing-notes");
  byId("printed").replaceChildren();
});
document.body.classList.add("scripted");
filter();
state.isOpen = true;
follow(location.hash);
setTimeout(prepareSearch, 0, 0);
