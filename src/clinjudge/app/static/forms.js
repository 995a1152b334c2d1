// Forms are sent in the background and in turn, so that a failure is said beside the form and nothing typed is lost.

const ANSWER_MILLISECONDS = 15_000;
const WORK_MILLISECONDS = 600_000;
const TYPING_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 3000;
const NO_ANSWER = "The app does not answer. Check your connection, and try again.";
// Forms are known by their ids, since a reply may replace one.
const unsaved = new Set(); // these have something that the server has not confirmed
const failures = new Map(); // each stands until its form is sent well
const typing = new Map(); // each form's timer, from a change until it is sent
let sending = Promise.resolve();

class Refusal extends Error {}

const idOf = (form) => form.getAttribute("id") || (form.setAttribute("id", `form-${Math.random()}`), idOf(form));

function say(id, text) {
  const status = [...(byId(id)?.querySelectorAll(".status") || [])].at(-1);
  const failure = failures.get(id)?.message;
  status?.querySelector(".news")?.remove();
  if (failure || text) status?.append(make("span", { class: failure ? "news problem" : "news" }, failure || text));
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
  const [id, focused, keeps] = [idOf(form), document.activeElement, "autosave" in form.dataset];
  const redraws = Boolean(button && "redraw" in button.dataset);
  let uploads = keeps ? [...form.querySelectorAll("[type=file]")].filter((input) => input.files.length) : [];
  clearTimeout(typing.get(form));
  typing.delete(form);
  announce(form, button); // again, since the reply to an earlier sending has cleared it
  if (redraws) byId("rows").inert = true;
  try {
    const reply = await post(form, button);
    const page = reply.headers.has("Content-Disposition") ? await saveFile(reply) : await parsed(reply);
    // Keeping a draft does not make up for a button that failed.
    if (button || !failures.get(id)?.ofButton) failures.delete(id);
    if (!typing.has(form) && !(page || document).querySelector("[data-unkept]")) unsaved.delete(id);
    if (page && reply.redirected && reply.url !== location.href.split("#")[0]) return location[keeps ? "replace" : "assign"](reply.url);
    if (page && page.body.dataset.page !== document.body.dataset.page) return location.reload();
    const wanted = { rows: redraws, kept: keeps, trial: !keeps };
    const isOutdated = typing.has(form) && !redraws; // it may still say which version was saved
    if (page) update(page, (kind) => (isOutdated ? kind === "kept" : (wanted[kind] ?? true)));
    for (const each of [id, ...failures.keys()]) say(each, each === id && typing.has(form) && "saves" in form.dataset ? "Saving…" : "");
    if (!page && !typing.has(form)) sendSoon(form, 0); // a file brings no advice on what was just typed
    form.dispatchEvent(new Event("stored"));
  } catch (error) {
    const isRefused = error instanceof Refusal;
    const opening = "saves" in form.dataset && button?.value !== "download" ? "Not saved. " : "";
    const ofButton = Boolean(button || failures.get(id)?.ofButton);
    failures.set(id, { message: opening + (isRefused ? error.message : NO_ANSWER), ofButton });
    const status = say(id);
    if (button || isRefused) status?.scrollIntoView({ block: "nearest" });
    if (keeps && !isRefused) {
      uploads = [];
      sendSoon(form, RETRY_MILLISECONDS);
    }
  } finally {
    for (const input of uploads) input.value = "";
    if (redraws) byId("rows").inert = false;
    if (redraws && document.activeElement === document.body) (byId(focused.id) || byId("add")).focus({ preventScroll: true });
  }
}

function announce(form, button) {
  const id = idOf(form);
  if ("saves" in form.dataset) unsaved.add(id);
  if (button) failures.delete(id);
  if (button || "saves" in form.dataset) say(id, "saves" in form.dataset ? "Saving…" : "One moment…");
}

function send(form, button) {
  announce(form, button);
  return (sending = sending.then(() => exchange(form, button)));
}

function sendTyped(except) {
  for (const form of typing.keys()) if (form !== except) send(form);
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
    unsaved.add(idOf(form));
    failures.delete(idOf(form));
    say(idOf(form), "saves" in form.dataset ? "Saving…" : "");
    sendSoon(form, target.matches("textarea, input:not([type])") ? TYPING_MILLISECONDS : 0);
  }
}

const hasUnsaved = () => [...unsaved].some(byId);

// Leaving waits for what is on its way. If that fails, the page stays and says so. Otherwise the browser asks.
async function leave(event, go) {
  if (!hasUnsaved()) return;
  event.preventDefault();
  const known = failures.size;
  sendTyped();
  await sending;
  if (failures.size <= known) go();
}

let lastPressed; // a button is not sent again while it is on its way

async function onSubmit(event) {
  const { target: form, submitter: button } = event;
  if (form.getAttribute("method") !== "post") return leave(event, () => form.submit());
  event.preventDefault();
  const question = button?.dataset.confirm || form.dataset.confirm;
  if ((button === lastPressed && button?.value !== "download") || (question && !confirm(question))) return;
  lastPressed = button;
  sendTyped(form);
  await send(form, button);
  if (lastPressed === button) lastPressed = undefined;
}
