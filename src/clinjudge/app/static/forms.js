// Forms are sent in the background and in turn, so that a failure is said beside the form and nothing typed is lost.

const ANSWER_MILLISECONDS = 15_000;
const WORK_MILLISECONDS = 600_000;
const TYPING_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 3000;
const NO_ANSWER = "The app does not answer. Check your connection, and try again.";
const unsaved = new Set(); // forms with something that the server has not confirmed
const typing = new Map(); // each form's timer, from a change until it is sent
let sending = Promise.resolve();

class Refusal extends Error {}

function say(form, text, tone = "") {
  const status = [...(byId(form.getAttribute("id")) || form).querySelectorAll(".status")].at(-1);
  status?.querySelector(".news")?.remove();
  if (text) status?.append(make("span", { class: `news ${tone}` }, text));
  return status;
}

// The fields are read when the form's turn comes, so that they hold what an earlier reply has changed.
function fieldsOf(form, button) {
  const fields = new FormData(form);
  for (const [name, value] of form.dataset.with ? new FormData(byId(form.dataset.with)) : []) fields.set(name, value);
  if (button?.name) fields.set(button.name, button.value);
  const bytes = [...fields.values()].reduce((sum, value) => sum + (value.size || 0), 0);
  const { megabytes } = document.body.dataset;
  if (bytes > megabytes * 2 ** 20) throw new Refusal(`That is over ${megabytes} MB. Split it, or choose fewer files.`);
  return fields;
}

async function post(form, button) {
  const body = fieldsOf(form, button);
  const isQuick = "saves" in form.dataset && ![...body.values()].some((value) => value.size);
  const signal = AbortSignal.timeout(isQuick ? ANSWER_MILLISECONDS : WORK_MILLISECONDS);
  const reply = await fetch(button?.getAttribute("formaction") || form.getAttribute("action"), { method: "POST", body, signal });
  if (reply.ok) return reply;
  const page = await parsed(reply);
  throw new Refusal(page.getElementById("problem")?.textContent || `The app could not be reached (error ${reply.status}). Try again.`);
}

async function saveFile(reply) {
  const name = decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]);
  const link = make("a", { href: URL.createObjectURL(await reply.blob()), download: name });
  link.click();
  setTimeout(URL.revokeObjectURL, WORK_MILLISECONDS, link.href);
}

async function exchange(form, button) {
  const keeps = "autosave" in form.dataset;
  const redraws = Boolean(button && "redraw" in button.dataset);
  const focused = document.activeElement;
  const uploads = keeps ? [...form.querySelectorAll("[type=file]")].filter((input) => input.files.length) : [];
  clearTimeout(typing.get(form));
  typing.delete(form);
  if (redraws) byId("rows").inert = true;
  try {
    const reply = await post(form, button);
    const isFile = reply.headers.has("Content-Disposition");
    const page = isFile ? await saveFile(reply) : await parsed(reply);
    if (!typing.has(form)) settle(form);
    const hasMoved = reply.redirected && reply.url !== location.href.split("#")[0];
    if (page && hasMoved) return location.assign(reply.url);
    if (page && page.body.dataset.page !== document.body.dataset.page) return location.reload();
    if (page && !(typing.has(form) && !redraws)) update(page, (kind) => ({ rows: redraws, trial: Boolean(form.dataset.with) })[kind] ?? true);
    form.dispatchEvent(new Event("stored"));
  } catch (error) {
    const isRefused = error instanceof Refusal;
    const opening = "saves" in form.dataset && button?.value !== "download" ? "Not saved. " : "";
    const status = say(form, opening + (isRefused ? error.message : NO_ANSWER), "problem");
    if (button || isRefused) status?.scrollIntoView({ block: "nearest" });
    if (keeps && !isRefused) sendSoon(form, RETRY_MILLISECONDS);
  } finally {
    for (const input of uploads) input.value = "";
    if (redraws) byId("rows").inert = false;
    if (redraws && document.activeElement === document.body) (byId(focused.id) || byId("add")).focus({ preventScroll: true });
  }
}

// An answer's form may have been replaced since it failed, so it is known by its id too.
function settle(form) {
  const id = form.getAttribute("id");
  for (const other of unsaved) if (other === form || (id && other.getAttribute("id") === id)) unsaved.delete(other);
  say(form, "");
}

function send(form, button) {
  const question = button && (button.dataset.confirm || form.dataset.confirm);
  if (question && !confirm(question)) return sending;
  if ("saves" in form.dataset) unsaved.add(form);
  if (button || "saves" in form.dataset) say(form, "saves" in form.dataset ? "Saving…" : "One moment…");
  return (sending = sending.then(() => exchange(form, button)));
}

function sendSoon(form, milliseconds) {
  clearTimeout(typing.get(form));
  typing.set(form, setTimeout(send, milliseconds, form));
}

function onInput({ target }) {
  const { form } = target;
  if (target.dataset.sends) {
    form.querySelector("[data-of-file]")?.replaceChildren();
    served.delete(form.querySelector("[data-of-file]")?.id);
    send(form, byId(target.dataset.sends));
  } else if (form && "autosave" in form.dataset) {
    unsaved.add(form);
    say(form, "saves" in form.dataset ? "Saving…" : "");
    sendSoon(form, target.matches("textarea, input:not([type])") ? TYPING_MILLISECONDS : 0);
  }
}

// Leaving waits for what is on its way. If that fails, the page stays and says so.
async function leave(event, go) {
  if (!unsaved.size) return;
  event.preventDefault();
  const hadFailed = document.querySelector(".news.problem");
  for (const form of typing.keys()) send(form);
  await sending;
  if (!unsaved.size || hadFailed) go();
}

function onSubmit(event) {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return leave(event, () => form.submit());
  event.preventDefault();
  send(form, event.submitter);
}
