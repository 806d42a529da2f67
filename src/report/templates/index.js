"use strict";
const body = document.querySelector("#grid tbody");
const rows = [...body.rows];
const headings = [...document.querySelectorAll("#columns th")];
const search = document.querySelector("#search");
const dialog = document.querySelector("#detail");
const details = new Map([...document.querySelectorAll("template")].map((one) => [one.dataset.student, one]));
const searchable = new Map(rows.map((row) => [row, [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase()]));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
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
  dialog.lastElementChild.replaceChildren(details.get(student).content.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
  [...dialog.querySelectorAll(".result")].slice(1).find((section) => section.dataset.problem === problem)?.scrollIntoView();
}

search.addEventListener("input", filter);
headings.forEach((heading, column) => heading.addEventListener("click", () => sortBy(column)));
document.querySelector("main").addEventListener("click", open);
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
filter();
