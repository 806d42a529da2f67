"use strict";
const body = document.querySelector("#grid tbody");
const rows = [...body.rows];
const headings = [...document.querySelectorAll("#columns th")];
const search = document.querySelector("#search");
const dialog = document.querySelector("#detail");
const details = new Map([...document.querySelectorAll("template")].map((one) => [one.dataset.student, one]));
const textOf = (row) => ["", ...[...row.cells].map((cell) => cell.textContent), row.dataset.ids, ""].join(" ").toLowerCase();
const searchable = new Map(rows.map((row) => [row, textOf(row)]));
const verdicts = ["wa", "tle", "mle", "ole", "re", "ce", "je"];

function filter() {
  // A verdict counts only as a whole word, or RE would find "unreadable".
  const words = search.value.toLowerCase().split(/\s+/).map((word) => (verdicts.includes(word) ? ` ${word} ` : word));
  for (const row of rows) row.hidden = !words.every((word) => searchable.get(row).includes(word));
  document.querySelector("#count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sortBy(column) {
  const sign = headings[column].ariaSort === "ascending" ? -1 : 1;
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => (a.dataset.value ? a.dataset.value - b.dataset.value : names.compare(a.textContent, b.textContent));
  for (const heading of headings) heading.ariaSort = null;
  headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}

function open(event) {
  const student = event.target.closest("[data-student]")?.dataset.student;
  if (student === undefined) return;
  const problem = event.target.closest("[data-problem]")?.dataset.problem;
  const detail = details.get(student).content.cloneNode(true);
  dialog.querySelector("h1").replaceWith(detail.querySelector("h1"));
  dialog.lastElementChild.replaceChildren(detail);
  dialog.showModal();
  dialog.scrollTop = 0;
  [...dialog.querySelectorAll(".result")].slice(1).find((section) => section.dataset.problem === problem)?.scrollIntoView();
}

search.addEventListener("input", filter);
headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
document.querySelector("main").addEventListener("click", open);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
filter();
