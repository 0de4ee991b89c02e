"use strict";
// Filters and sorts the best pages. Without this script, the whole list shows, best first.

const SHOWN_AT_FIRST = 10;
const [list, controls, filter, onlyRelevant, order, count, more] = [
  "pages", "controls", "filter", "only-relevant", "order", "count", "more",
].map((id) => document.getElementById(id));

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const { compare } = new Intl.Collator(undefined, { numeric: true });

const pages = [...(list?.children ?? [])].map((element) => ({
  ...element.dataset,
  element,
  relevant: element.classList.contains("relevant"),
  text: folded([...element.querySelectorAll(".text")].map((part) => part.textContent).join(" ")),
}));
let limit = SHOWN_AT_FIRST;

function show() {
  const words = folded(filter.value).split(/\s+/);
  const direction = order.value === "published" ? -1 : 1;
  const wanted = pages
    .filter((page) => page.relevant || !onlyRelevant.checked)
    .filter((page) => words.every((word) => page.text.includes(word)))
    .sort((one, other) => direction * compare(one[order.value], other[order.value]));
  list.replaceChildren(...wanted.slice(0, limit).map((page) => page.element));
  count.value = `${wanted.length} of ${pages.length}`;
  more.hidden = wanted.length <= limit;
}

if (list) {
  controls.hidden = false;
  controls.addEventListener("input", show);
  more.addEventListener("click", () => {
    limit = Infinity;
    show();
  });
  show();
}
