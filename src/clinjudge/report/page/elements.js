// Users' text reaches the page only as text nodes, through `make`.

const byId = (id) => document.getElementById(id);
const WITH_TEXT = document.body.dataset.text !== "false";
const { note: NOTE, source: SOURCE } = document.body.dataset;

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Scrolls a box alone, so that the page stays where the reader has it.
function scrollWithin(box, target) {
  const offset = target.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (offset < 0 || offset + target.offsetHeight > box.clientHeight) box.scrollTop += offset - box.clientHeight / 3;
}

// A group of many controls takes one Tab stop, and the arrow keys move within it.
function withArrowKeys(group, selector, steps = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }) {
  const members = () => [...group.querySelectorAll(selector)];
  group.addEventListener("focusin", (event) => {
    if (event.target.matches(selector)) for (const member of members()) member.tabIndex = member === event.target ? 0 : -1;
  });
  group.addEventListener("keydown", (event) => {
    const step = steps[event.key];
    const all = members();
    const next = step && all.includes(event.target) && all[all.indexOf(event.target) + step];
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
}
