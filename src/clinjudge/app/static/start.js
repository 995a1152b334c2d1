// The page's events are joined to the functions above.

document.addEventListener("submit", onSubmit);
document.addEventListener("input", onInput);
document.addEventListener("click", (event) => {
  const [link, item, mark] = ["a[href]:not([download])", "[data-item]", "[data-mark]"].map((selector) => event.target.closest(selector));
  if (link && !(event.ctrlKey || event.metaKey || link.hash)) leave(event, () => location.assign(link.href));
  if (item) showItem(item);
  if (mark) {
    openMark(JSON.parse(mark.dataset.mark));
    byId("new-mark").elements.comment.focus();
  }
});
addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((form) => form.isConnected)) event.preventDefault();
});
// A page that the browser kept in memory would show answers as they were, and perhaps another person's name.
addEventListener("pageshow", (event) => event.persisted && location.reload());

prepare(document.body)();
poll();
if (byId("new-mark")) startMarking(byId("new-mark"));
// On a small screen, an item, its texts and the judge's answer to come fit only once the header is scrolled away.
if (byId("answer") && byId("view").getBoundingClientRect().bottom > innerHeight) byId("answer").scrollIntoView();
