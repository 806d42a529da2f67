"use strict";
// Draws what the server says. Only the code and the results come as HTML, which its templates have escaped.
const $ = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const editor = $("#editor");
let state = null;
let drawn = {};
// The chosen line, which the keys act on. With none, they act on the whole hand-in.
let cursor = null;

function made(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (words, onclick) => made("button", { type: "button", onclick }, words);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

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
  cursor = line ?? null;
  cursor?.classList.add("chosen");
  drawTarget();
  if (block) cursor?.scrollIntoView({ block });
}

function drawHeader() {
  const [done, total] = state.progress;
  Object.assign($("#progress"), { max: total || 1, value: done });
  $("#done").textContent = `${done} of ${total} marked`;
  document.title = `Marking ${state.assignment ?? ""}`;
  const listed = state.list.filter((one) => one.is_in_part || one.key === state.open?.key);
  whenChanged("list", listed, () => $("#list").replaceChildren(...listed.map((one) => new Option(`${one.is_to_do ? "○" : "✓"} ${one.label} (${one.state})`, one.key))));
  $("#list").value = state.open?.key;
  const notices = [...(state.trouble ? [`Nothing can be saved until this is mended: ${state.trouble}`] : []), ...state.notices];
  whenChanged("notices", [notices, state.is_outdated], () => {
    $("#notices").replaceChildren(...notices.map((words) => made("p", { className: "notice" }, words)));
    if (state.is_outdated) $("#notices").append(made("p", { className: "actions" }, button("Run the batch now", runBatch)));
  });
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
    input.seen = seenOf(item);
  }
  input.placeholder = item.score ?? "";
  const others = item.given.filter(({ sheet }) => sheet !== state.sheet);
  const keep = ({ points, sheet }) => button(`Keep ${points}, from ${sheet}`, () => settle(item, points));
  const choices = [...item.given.map(keep), ...(item.has_deductions_apart ? [button("Keep the deductions", () => settle(item, ""))] : [])];
  const words = item.is_disputed ? ["The marks conflict, so there is no score. ", ...choices] : others.map(({ sheet }) => `From ${sheet}. `);
  words.push(...item.deductions.flatMap(({ name, other_sheets }) => other_sheets.map((sheet) => ` “${name}” is from ${sheet}. `)));
  const isOverruled = !item.is_disputed && item.given.length && item.deductions.some((one) => one.is_applied);
  if (isOverruled) words.push("The typed points count, and not the deductions. Empty the field to count those.");
  words.push(...item.apart.map((member) => ` ${member}, and is marked apart.`));
  whenChanged(`item ${item.name}`, item, () => {
    $("p", row).replaceWith(made("p", { className: item.is_disputed || item.apart.length || isOverruled ? "notice" : "faint" }, ...words));
    row.lastElementChild.replaceChildren(...item.deductions.map(deductionRow));
  });
}

function drawRubric({ items }) {
  const row = ({ name, most }) => {
    const input = made("input", { name, inputMode: "decimal", autocomplete: "off" });
    return made("div", {}, made("label", { className: "item" }, made("span", {}, name), input, made("span", {}, `/ ${most}`)), made("p", {}), made("div", {}));
  };
  whenChanged("rubric", items.map(({ name, most }) => [name, most]), () => {
    $("#rubric").replaceChildren(...items.map(row));
    for (const { name } of items) delete drawn[`item ${name}`];
  });
  items.forEach((item, index) => drawItem(item, $("#rubric").children[index]));
  for (const one of all(".for-rubric")) one.hidden = !items.length;
}

function drawComments({ comments }) {
  for (const old of all("#code .comment, #general .comment")) old.remove();
  for (const comment of comments) {
    const line = lineAt(comment.place);
    const about = [comment.item, !line && comment.about, comment.is_stale && "on an earlier hand-in", comment.is_own && "not for the whole group", comment.sheet !== state.sheet && comment.sheet];
    const tools = [button("Edit", () => openEditor(line, comment)), button("Delete", () => removeComment(comment))];
    (line ?? $("#general")).append(made("p", { className: "comment" }, comment.text, " ", made("span", { className: "faint" }, about.filter(Boolean).join(", ")), ...tools));
  }
}

function drawHandIn(open) {
  if (drawn.key !== open.key) {
    drawn = { key: open.key, list: drawn.list, parts: drawn.parts, questions: drawn.questions, notices: drawn.notices };
    $("#together").checked = !sessionStorage.getItem(open.key);
    scrollTo(0, 0);
  }
  $("#who").textContent = open.label;
  $("#score").textContent = open.score;
  $("#group").hidden = !open.partners.length;
  $("#group span").textContent = open.partners.join(", ");
  $("#over").hidden = !open.is_over;
  $("#stale").hidden = !open.is_stale || open.questions.some((one) => !one.is_answered && one.actions.includes("hold"));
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
    delete drawn.deducted;
    moveCursor(lineAt(state.mistake), "center");
  });
  drawRubric(open);
  whenChanged("comments", open.comments, () => drawComments(open));
  whenChanged("deducted", deductions(), drawDeducted);
  whenChanged("asked", open.questions, drawAsked);
  drawSet();
  drawTarget();
}

function draw(next) {
  state = next;
  drawHeader();
  whenChanged("parts", [state.parts, state.class_progress], drawParts);
  $("#part").value = state.part;
  whenChanged("questions", state.questions, drawQuestions);
  if (!state.open) return;
  history.replaceState(null, "", `#${new URLSearchParams({ key: state.open.key, part: state.part, ...($("#hide").checked && { hidden: 1 }) })}`);
  drawHandIn(state.open);
}

