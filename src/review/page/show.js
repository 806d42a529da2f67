"use strict";
// Draws what the server says. Only the code and the results come as HTML, which its templates have escaped.
const $ = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const editor = $("#editor");
let state = null;
let drawn = {};
let cursor = null;

function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(words, isRefusal) {
  $("#status").textContent = words;
  $("#status").className = isRefusal ? "refusal" : "";
}

// A part that has not changed stays, and with it the focus and any click that is under way.
function whenChanged(part, content, draw) {
  const text = JSON.stringify(content);
  if (drawn[part] !== text) draw();
  drawn[part] = text;
}

const lines = () => all("#code .code > li:not(.left-out)");
const lineAt = (place) => place && $(`#code [data-file="${place[0]}"] .code`)?.children[place[1] - 1];
const placeOf = (line) => [Number(line.closest(".file").dataset.file), [...line.parentElement.children].indexOf(line) + 1];

function moveCursor(line, block = "nearest") {
  cursor?.classList.remove("chosen");
  cursor = line ?? cursor;
  cursor?.classList.add("chosen");
  if (block) cursor?.scrollIntoView({ block });
}

function drawHeader() {
  const [done, total] = state.progress;
  Object.assign($("#progress"), { max: total || 1, value: done });
  $("#done").textContent = `${done} of ${total} marked`;
  document.title = `Marking ${state.assignment ?? ""}`;
  whenChanged("list", state.list, () => $("#list").replaceChildren(...state.list.map((one) => new Option(`${one.is_to_do ? "○" : "✓"} ${one.label}`, one.key))));
  $("#list").value = state.open?.key;
  const notices = [...(state.trouble ? [`Nothing can be saved until this is mended: ${state.trouble}`] : []), ...state.notices];
  $("#notices").replaceChildren(...notices.map((words) => made("p", { className: "notice" }, words)));
  $("#undone").hidden = !state.undone.length;
  $("#undone ul").replaceChildren(...state.undone.map((words) => made("li", {}, words)));
}

function drawItem(item, row) {
  const input = $("input", row);
  const own = item.given.find(({ sheet }) => sheet === state.sheet) ?? (item.is_disputed ? null : item.given[0]);
  // What is being typed stays, and is still held against what it was typed over.
  if (input.value === input.defaultValue) {
    input.value = input.defaultValue = own?.points ?? "";
    input.ariaInvalid = null;
    input.seen = item.given.map(({ points }) => points);
  }
  const others = item.given.filter(({ sheet }) => sheet !== state.sheet);
  const keep = ({ points, sheet }) => made("button", { onclick: () => settle(item, points) }, `Keep ${points}, from ${sheet}`);
  const words = item.is_disputed ? ["The marks conflict, so there is no score. ", ...item.given.map(keep)] : others.map(({ sheet }) => `From ${sheet}. `);
  words.push(...item.apart.map((member) => ` ${member}, and is marked apart.`));
  whenChanged(`item ${item.name}`, item, () => $("p", row).replaceWith(made("p", { className: item.is_disputed || item.apart.length ? "notice" : "faint" }, ...words)));
}

function drawRubric({ items }) {
  const row = ({ name, most }) => {
    const input = made("input", { name, inputMode: "decimal", autocomplete: "off" });
    return made("div", {}, made("label", { className: "item" }, made("span", {}, name), input, made("span", {}, `/ ${most}`)), made("p", {}));
  };
  whenChanged("rubric", items.map(({ name, most }) => [name, most]), () => $("#rubric").replaceChildren(...items.map(row)));
  items.forEach((item, index) => drawItem(item, $("#rubric").children[index]));
}

function drawComments({ comments }) {
  for (const old of all("#code .comment, #general .comment")) old.remove();
  for (const comment of comments) {
    const line = lineAt(comment.place);
    const about = [comment.item, !line && comment.about, comment.is_stale && "on an earlier hand-in", comment.is_own && "not for the whole group", comment.sheet !== state.sheet && comment.sheet];
    const tools = [made("button", { onclick: () => openEditor(line, comment) }, "Edit"), made("button", { onclick: () => removeComment(comment) }, "Delete")];
    (line ?? $("#general")).append(made("p", { className: "comment" }, comment.text, " ", made("span", { className: "faint" }, about.filter(Boolean).join(", ")), ...tools));
  }
}

function drawHandIn(open) {
  if (drawn.key !== open.key) {
    drawn = { key: open.key, list: drawn.list };
    $("#together").checked = !sessionStorage.getItem(open.key);
    scrollTo(0, 0);
  }
  $("#who").textContent = open.label;
  $("#score").textContent = open.score;
  $("#group").hidden = !open.partners.length;
  $("#group span").textContent = open.partners.join(", ");
  $("#over").hidden = !open.is_over;
  $("#stale").hidden = !open.is_stale;
  $("#choose").hidden = !open.files.length;
  $("#choose").className = open.asks_for_file ? "some" : "";
  const { points, add, reason } = open.override ?? {};
  const overridden = [points !== undefined && `The final score is set to ${points}, so marks do not move it`, add !== undefined && `Added: ${add}`];
  $("#override-words").textContent = [...overridden, reason].filter(Boolean).join(". ");
  $("#override-words").hidden = !$("#override-words").textContent;
  whenChanged("result", open.result_html, () => ($("#result").innerHTML = open.result_html));
  whenChanged("code", open.code_html, () => {
    // What was typed for a line that is gone can still be saved as a comment on the whole.
    if ($("#code").contains(editor)) $("#general").append(editor);
    $("#code").innerHTML = open.code_html.trim();
    delete drawn.comments;
    cursor = null;
    moveCursor(lines()[0], null);
  });
  drawRubric(open);
  whenChanged("comments", open.comments, () => drawComments(open));
}

function draw(next) {
  state = next;
  drawHeader();
  if (!state.open) return;
  history.replaceState(null, "", `#${state.open.key}${$("#hide").checked ? "&hidden" : ""}`);
  drawHandIn(state.open);
}

