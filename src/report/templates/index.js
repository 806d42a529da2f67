"use strict";
const grid = document.querySelector("#grid");
const rows = [...grid.tBodies[0].rows];
const headings = [...document.querySelectorAll("#columns th")];
const search = document.querySelector("#search");
const dialog = document.querySelector("#detail");
const title = document.title;
const details = new Map([...document.querySelectorAll("template[data-student]")].map((one) => [one.dataset.student, one.content]));
const within = (root, selector, name, value) => [...root.querySelectorAll(selector)].find((one) => one.dataset[name] === value);

// All that the page shows follows from its address, so Back and a reload lose nothing.
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const NO_DIALOG = { student: "", problem: "", at: "", hard: "" };

function go(changes, isStep) {
  const entries = Object.entries({ ...address(), ...changes }).filter(([, value]) => value);
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(entries)}`);
  show();
}

const LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[øłđıßæœ]/g, (letter) => LETTERS[letter]);
const wordsOf = (text) => plain(text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);
// People type O'Brien and Anne-Marie with the mark, without it, or with a blank in its place.
const spellings = (text) => [text, text.replace(/['’ʼ`-]/g, "")].map(wordsOf);
const ownOf = (row) => spellings([...row.querySelectorAll(".name")].map((cell) => cell.textContent).join(" ") + " " + row.dataset.ids).flat();
const searchable = new Map(rows.map((row) => [row, { own: ownOf(row), keywords: wordsOf(row.dataset.words) }]));

// A word finds the words that it starts. Numbers, and scripts without blanks, are found anywhere.
function fits(word, { own, keywords }) {
  const isInside = /[^a-z]/.test(word);
  return own.some((known) => (isInside ? known.includes(word) : known.startsWith(word)))
    || keywords.some((known) => known === word || (word.length > 2 && known.startsWith(word)));
}

// `only` is one of the states that the buttons count. A row must have that very state.
function filter(typed, only) {
  if (search.value !== typed) search.value = typed;
  const isFound = (row) => spellings(typed).some((words) => words.every((word) => fits(word, searchable.get(row))));
  for (const row of rows) row.hidden = !isFound(row) || Boolean(only && !row.dataset.states.split("|").includes(only));
  for (const button of document.querySelectorAll("[data-only]")) button.ariaPressed = button.dataset.only === only;
  document.querySelector("#count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

// `order` counts the columns from 1, and is negative for falling values.
let sortedBy = 0;
function sort(order) {
  if (order === sortedBy || Math.abs(order) > headings.length) return;
  sortedBy = order;
  const [column, sign] = [Math.max(Math.abs(order) - 1, 0), Math.sign(order)];
  const names = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => (a.dataset.value ? a.dataset.value - b.dataset.value : names.compare(a.textContent, b.textContent));
  for (const heading of headings) heading.ariaSort = null;
  if (sign) headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
  grid.tBodies[0].append(...[...rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
}

function made(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function hardCase(problem, label) {
  const failing = [];
  for (const [student, detail] of details) {
    const result = within(detail, ".result", "problem", problem);
    const failure = result && within(result, ".case[data-failed]", "case", label);
    if (!failure) continue;
    const entry = made("div", made("button", detail.querySelector("h1").textContent), failure.firstElementChild.cloneNode(true));
    entry.className = "case";
    Object.assign(entry.dataset, { student, problem, at: label });
    failing.push(entry);
  }
  const excerpt = [...document.querySelectorAll("template[data-hard]")].find(({ dataset }) => dataset.problem === problem && dataset.hard === label);
  const content = document.createDocumentFragment();
  content.append(made("h1", `${problem} ${label}`), excerpt?.content.cloneNode(true) ?? "", made("h3", `Who fails it: ${failing.length}`), ...failing);
  return content;
}

// `at` is a line as FILE:LINE, a part such as tier3, or a case.
function scrollToPart(problem, at) {
  const result = within(dialog, ".result", "problem", problem);
  if (!result) return;
  const [, file, line] = /^(\d+):(\d+)$/.exec(at) ?? [];
  const code = within(result, ".file", "file", file)?.querySelector("ol").children[line - 1];
  const target = code ?? within(result, "[data-part]", "part", at) ?? within(result, ".case", "case", at);
  if (!target && result === dialog.querySelector(".result")) return;
  target?.classList.add("chosen");
  (target ?? result).scrollIntoView({ block: code ? "center" : "start" });
}

let opened = "";
function showDialog({ student, problem, at, hard }) {
  const wanted = JSON.stringify([student, problem, at, hard]);
  if (wanted === opened) return;
  opened = wanted;
  const content = hard ? hardCase(problem, hard) : details.get(student)?.cloneNode(true);
  if (!content) {
    document.title = title;
    return dialog.close();
  }
  const heading = content.querySelector("h1");
  document.title = heading.textContent;
  dialog.querySelector("h1").replaceChildren(...heading.childNodes);
  heading.remove();
  dialog.lastElementChild.replaceChildren(content);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button").focus();
  dialog.scrollTop = 0;
  scrollToPart(problem, at);
}

function show() {
  const state = address();
  filter(state.find ?? "", state.only);
  sort(Math.trunc(state.sort) || 0);
  showDialog(state);
}

function follow(element) {
  const stated = (name) => element.closest(`[data-${name}]`)?.dataset[name];
  if (stated("only")) return go({ only: address().only === stated("only") ? "" : stated("only") });
  if (stated("hard")) return go({ ...NO_DIALOG, problem: stated("problem"), hard: stated("hard") }, true);
  const student = stated("student") ?? (stated("at") && address().student);
  if (student) go({ ...NO_DIALOG, student, problem: stated("problem"), at: stated("at") }, true);
}

function moveInGrid(event) {
  const cell = event.target.closest("td, th");
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (event.altKey || (down === undefined && (event.key !== "Enter" || event.target !== cell))) return;
  event.preventDefault();
  if (down === undefined) return follow(cell);
  const shown = [...grid.tBodies[0].rows].filter((row) => !row.hidden);
  const next = shown[shown.indexOf(cell.parentElement) + down]?.cells[cell.cellIndex + right];
  if (next?.tagName === "TD") next.tabIndex = -1;
  (next?.querySelector("button") ?? next)?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// The styles keep what has the focus clear of the sticky cells.
function measure() {
  const sizes = { head: grid.tHead.offsetHeight, side: headings[0].offsetWidth };
  for (const [name, size] of Object.entries(sizes)) grid.parentElement.style.setProperty(`--${name}`, size);
}

// Paper cannot scroll, so the table is printed in pieces of a few columns, each with the students' names.
const PRINTED_COLUMNS = 7;
function printedTables() {
  const names = headings.filter((heading) => heading.matches(".name")).length;
  const groups = [...grid.tHead.rows[0].cells].flatMap((cell) => Array(cell.colSpan).fill(cell.textContent));
  const shown = [...grid.tBodies[0].rows].filter((row) => !row.hidden);
  const tables = [];
  for (let first = names; first < headings.length; first += PRINTED_COLUMNS) {
    const piece = (cells) => [...cells].filter((_, index) => index < names || (index >= first && index < first + PRINTED_COLUMNS));
    const heading = (cell) => made("th", made("small", groups[cell.cellIndex]), made("br"), cell.textContent);
    const body = shown.map((row) => made("tr", ...piece(row.cells).map((cell) => cell.cloneNode(true))));
    tables.push(made("table", made("thead", made("tr", ...piece(headings).map(heading))), made("tbody", ...body)));
  }
  return tables;
}

search.addEventListener("input", () => go({ find: search.value }));
headings.forEach((heading, index) => heading.addEventListener("click", () => go({ sort: sortedBy === index + 1 ? -sortedBy : index + 1 })));
grid.tBodies[0].addEventListener("keydown", moveInGrid);

// A selection that is dragged past the dialog's edge ends in a click there too.
let pressed;
document.addEventListener("pointerdown", (event) => (pressed = event.target));
document.addEventListener("click", ({ target }) => {
  if (target === dialog && pressed === dialog) dialog.close();
  else if (target.closest("button") || getSelection().isCollapsed) follow(target);
});
dialog.addEventListener("close", () => dialog.open || go(NO_DIALOG));

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open], .more)")];
  for (const one of unfolded) one.open = true;
  document.querySelector("#printed").replaceChildren(...printedTables());
});
addEventListener("afterprint", () => {
  for (const one of unfolded) one.open = false;
  document.querySelector("#printed").replaceChildren();
});
addEventListener("popstate", show);
addEventListener("pageshow", show);
measure();
show();
