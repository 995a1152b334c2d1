// The page's events are joined to the functions above.

document.addEventListener("submit", onSubmit);
document.addEventListener("input", onInput);
document.addEventListener("click", (event) => {
  const [link, item, mark] = ["a[href]:not([download])", "[data-item]", "[data-mark]"].map((selector) => event.target.closest(selector));
  if (link && !(event.ctrlKey || event.metaKey || link.hash)) leave(event, () => location.assign(link.href));
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault(); // a double click acts once
  if (event.target.id === "add") addRow();
  if (item) showItem(item);
  if (mark) {
    openMark(JSON.parse(mark.dataset.mark));
    byId("new-mark").elements.comment.focus();
  }
});
// A picker goes at once, but not while the arrow keys pass through its choices. Left unsent, it shows the truth again.
for (const picker of document.querySelectorAll("form.picker")) {
  let lastKey = -Infinity;
  picker.addEventListener("keydown", (event) => {
    lastKey = event.key === "Enter" ? -Infinity : event.timeStamp;
  });
  picker.addEventListener("change", (event) => event.timeStamp - lastKey > 100 && picker.requestSubmit());
  picker.addEventListener("focusout", (event) => event.relatedTarget && !picker.contains(event.relatedTarget) && picker.reset());
}
addEventListener("beforeunload", (event) => {
  if (hasUnsaved()) event.preventDefault();
});
// A page that the browser kept in memory would show answers as they were, and perhaps another person's name.
addEventListener("pageshow", (event) => event.persisted && location.reload());

prepare(document.body)();
poll();
if (byId("new-mark")) startMarking(byId("new-mark"));
// On a small screen, an item, its texts and the judge's answer to come fit only once the header is scrolled away.
const cameFromAnotherPage = document.referrer && !/\/(review|who)\b/.test(document.referrer) && innerWidth > 960;
if (byId("answer") && !cameFromAnotherPage) {
  if (byId("view").getBoundingClientRect().bottom > innerHeight) byId("answer").scrollIntoView();
  byId("answer").focus({ preventScroll: true });
}
