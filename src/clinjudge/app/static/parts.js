// The server always answers with a whole page. Elements marked data-part are then replaced where they have changed.

const served = new Map(); // each part as the server last sent it, by id
const views = new WeakMap();
const POLL_MILLISECONDS = 700;
let polling = null;
let updates = 0;

function prepare(root) {
  const within = (selector) => [...(root.matches(selector) ? [root] : []), ...root.querySelectorAll(selector)];
  for (const part of within("[data-part]")) served.set(part.id, part.outerHTML);
  return () => {
    within("[data-view]").forEach(drawView);
    for (const group of within(".answers")) withArrowKeys(group, "button", { ArrowRight: 1, ArrowLeft: -1 });
    for (const remarks of within("[data-opens-more]")) remarks.parentElement.querySelector(".more").open = true;
  };
}

// `isWanted` is asked about each kind of part, since some hold fields that the person may be typing in.
function update(page, isWanted) {
  const focused = document.activeElement.id;
  updates += 1;
  for (const part of page.querySelectorAll("[data-part]")) {
    const old = byId(part.id);
    if (!old || old === part || !isWanted(part.dataset.part)) continue;
    if (served.get(part.id) === part.outerHTML && part.dataset.part !== "rows") continue;
    const draw = prepare(part);
    const scrolled = [...old.querySelectorAll(".box")].map((box) => box.scrollTop);
    old.replaceWith(part);
    draw();
    if (!("chosen" in part.dataset)) part.querySelectorAll(".box").forEach((box, at) => (box.scrollTop = scrolled[at] || 0));
  }
  if (document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  poll();
}

function drawView(holder) {
  const { system = "", chosen, lists, marking } = holder.dataset;
  const note = readNote(JSON.parse(holder.firstElementChild.textContent), { place: 0, system });
  const view = viewOf([note], lists === undefined ? { remark: "" } : {});
  holder.replaceChildren(lists === undefined ? view.stage : view.element);
  views.set(holder, view);
  if (chosen) view.choose(note.items[chosen]);
  if (marking !== undefined) allowMarking(view);
}

// A row is added at once, so that what is typed next lands in it.
function addRow() {
  const at = byId("rows").querySelectorAll("fieldset").length;
  byId("rows").insertAdjacentHTML("beforeend", byId("new-row").innerHTML.replaceAll("@at", at).replaceAll("@number", at + 1));
  byId("rows").lastElementChild.querySelector("textarea").focus();
}

function showItem(button) {
  const view = views.get((button.closest("[data-viewed]") || document).querySelector("[data-view]"));
  view.choose(view.notes[0].items[button.dataset.item], true);
}

function poll() {
  clearTimeout(polling);
  if (!document.querySelector("[data-poll]")) return;
  polling = setTimeout(async () => {
    const before = updates;
    try {
      const reply = await fetch(location.href, { redirect: "manual", signal: AbortSignal.timeout(ANSWER_MILLISECONDS) });
      if (!reply.ok) return hasUnsaved() ? poll() : location.reload();
      const page = await parsed(reply);
      if (before === updates) update(page, (kind) => kind === "task");
    } catch {
      const state = document.querySelector("[data-poll]");
      state?.replaceChildren(make("p", { class: "problem" }, "The app does not answer. This page keeps trying."));
      served.delete(state?.id);
      poll();
    }
  }, POLL_MILLISECONDS);
}

const parsed = async (reply) => new DOMParser().parseFromString(await reply.text(), "text/html");
