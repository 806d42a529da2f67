// Sends each change at once, and keeps whatever was typed until the server has it.
const STOPPED = "The server has stopped, so nothing more is saved. Start `grader review` again, and open its new address.";
const sight = (key = state?.open?.key, part = state?.part) => ({
  hand_in: key,
  part,
  hides_names: $("#hide").checked,
  version: state?.open?.version,
  is_alone: !$("#together").checked,
  others: [],
});
let asked = 0;

// It waits for the answer, so that no key can land on another student than the one in sight. Returns any refusal.
function ask(question) {
  const request = new XMLHttpRequest();
  asked += 1;
  try {
    request.open("POST", "state", false);
    request.setRequestHeader("Content-Type", "application/json");
    request.send(JSON.stringify(question));
  } catch {
    return STOPPED;
  }
  if (request.status !== 200) return request.status === 403 ? STOPPED : request.responseText;
  draw(JSON.parse(request.responseText));
  return state.refusal;
}

function save(change, words = "Saved.", others = ticked()) {
  const refusal = ask({ sight: { ...sight(), others: others.map(({ key }) => key) }, change });
  say(refusal ? `NOT SAVED: ${refusal}` : words, refusal);
  return !refusal;
}

// For a change that has programs run. The browser gets a moment to show that it is under way.
function saveSlowly(change, dialog) {
  say("Grading…");
  if (dialog) $(".refusal", dialog).textContent = "Grading…";
  const blocked = dialog ?? document.body;
  blocked.inert = true;
  setTimeout(() => {
    blocked.inert = false;
    if (dialog) saveFrom(dialog, change);
    else save(change, "Graded.");
  }, 50);
}

const isTyped = (input) => input.value !== input.defaultValue;
const isBusy = () => !editor.hidden || document.body.inert || $("dialog[open]") || all("#rubric input").some(isTyped);

async function poll() {
  const before = asked;
  const body = JSON.stringify({ sight: { ...sight(), revision: state?.revision } });
  try {
    const next = await (await fetch("state", { method: "POST", headers: { "Content-Type": "application/json" }, body })).json();
    if (next && before === asked && !isBusy()) draw(next);
  } catch {
    say(STOPPED, true);
  }
}

// An item's marks as the tab shows them. The server refuses points that were typed over anything else.
const seenOf = (item) => ({ seen: item.given.map(({ points }) => points), seen_deductions: item.deductions.filter((one) => one.is_applied).map(({ name }) => name) });

function savePoints(input) {
  if (!isTyped(input)) return true;
  const [typed, shown, seen] = [input.value, input.defaultValue, input.seen];
  input.defaultValue = typed;
  if (save({ kind: "points", item: input.name, points: typed, ...seen, settles: false })) return true;
  // A mistyped value stays to be mended; one that came too late gives way to what the file has.
  if (JSON.stringify(input.seen) === JSON.stringify(seen)) [input.defaultValue, input.value] = [shown, typed];
  input.ariaInvalid = true;
  // The next item's points, typed blind, must not take its place.
  input.setSelectionRange(input.value.length, input.value.length);
  return false;
}

function settle(item, points) {
  save({ kind: "points", item: item.name, points: String(points), ...seenOf(item), settles: true });
}

const [text, itemChoice] = [$("textarea", editor), $("select", editor)];
let editing = null;
// What was deleted or cancelled in this tab is offered again.
const discarded = [];

function drawOffers() {
  const words = text.value.toLowerCase().split(/\s+/);
  const offers = [...discarded.filter((one) => state.open.offered.every((other) => other.text !== one.text)), ...state.open.offered];
  const fitting = offers.filter((offer) => offer.text !== text.value && words.every((word) => offer.text.toLowerCase().includes(word)));
  const entry = (offer) => made("li", { role: "option", offer, onclick: () => takeOffer(offer) }, offer.text, " ", made("span", { className: "faint" }, offer.uses ? `×${offer.uses}` : ""));
  $("#offers").replaceChildren(...fitting.slice(0, 7).map(entry));
}

function takeOffer(offer) {
  text.value = offer.text;
  itemChoice.value ||= offer.item;
  text.focus();
  drawOffers();
}

function moveAmongOffers(step) {
  const offers = all("#offers li");
  const next = offers[offers.findIndex((one) => one.ariaSelected === "true") + step];
  for (const one of offers) one.ariaSelected = one === next;
}

function openEditor(line, comment) {
  if (!saveTyped()) return;
  editing = comment;
  text.value = comment?.text ?? "";
  itemChoice.replaceChildren(new Option("About no rubric item", ""), ...state.open.items.map(({ name }) => new Option(`About ${name}`, name)));
  Object.assign(itemChoice, { value: comment?.item ?? "", hidden: !state.open.items.length });
  (line ?? $("#general")).append(editor);
  editor.hidden = false;
  drawDeductHere(comment ? null : line);
  drawOffers();
  text.focus();
  editor.scrollIntoView({ block: "nearest" });
}

function closeEditor() {
  editor.hidden = true;
  document.body.append(editor);
  $("#code").focus({ preventScroll: true });
}

function discard(words, item) {
  if (words.trim() && discarded.every((one) => one.text !== words)) discarded.unshift({ text: words, item });
}

function cancelComment() {
  discard(text.value, itemChoice.value);
  closeEditor();
}

function saveComment() {
  const line = editor.closest("li");
  const isNew = text.value.trim() !== (editing?.text ?? "") || (editing && itemChoice.value !== editing.item);
  if (isNew && !save({ kind: "comment", text: text.value, item: itemChoice.value, place: line ? placeOf(line) : editing?.place, was: editing?.id })) return false;
  closeEditor();
  return true;
}

function removeComment(comment) {
  discard(comment.text, comment.item);
  if (saveTyped()) save({ kind: "comment", text: "", item: comment.item, was: comment.id });
}

// False where something typed could not be saved, and so must stay in sight.
const saveTyped = () => all("#rubric input").every(savePoints) && (editor.hidden || saveComment());

function visit(key, part) {
  const refusal = saveTyped() ? ask({ sight: sight(key, part) }) ?? "" : null;
  if (refusal !== null) say(refusal, refusal);
  if (state?.open) [$("#list").value, $("#part").value] = [state.open.key, state.part];
}

function openDialog(dialog) {
  if (!saveTyped()) return false;
  $(".refusal", dialog)?.replaceChildren();
  dialog.showModal();
  return true;
}

// The dialog keeps the token of the override that it was filled from, since the page behind it may move on.
function fillOverride() {
  for (const field of all("#override [name]")) field.value = field.defaultValue = state.open.override?.[field.name] ?? "";
  $("#override").seen = state.open.override_token;
  $("#override-others").textContent = `This also goes to ${count(ticked().length, "other hand-in")} of the set.`;
  $("#override-name").textContent = $("#override-label").textContent;
  $("#override-others").hidden = !ticked().length;
}

function openOverride(field = "add") {
  if (!openDialog($("#override"))) return;
  fillOverride();
  $(`#override [name=${field}]`).focus();
}

function saveOverride(dialog) {
  const { points, add, reason, comment } = $("form", dialog).elements;
  const note = (field) => (isTyped(field) ? field.value : null);
  saveFrom(dialog, { kind: "override", points: points.value, add: add.value, reason: note(reason), comment: note(comment), seen: dialog.seen });
  if (state.open.override_token !== dialog.seen) fillOverride();
}

function saveFrom(dialog, change) {
  if (save(change)) dialog.close();
  else $(".refusal", dialog).textContent = $("#status").textContent;
}

function openFiles() {
  const choice = ({ name, is_named }) => made("label", {}, made("input", { type: "checkbox", checked: is_named }), " ", name);
  $("#files div").replaceChildren(...state.open.files.map(choice));
  if (state.open.files.length) openDialog($("#files"));
}

const SUBMITS = {
  override: saveOverride,
  files: (dialog) => saveSlowly({ kind: "files", files: all("input", dialog).flatMap((box, index) => (box.checked ? [index] : [])) }, dialog),
  time: (dialog) => saveSlowly({ kind: "time", time: $("input", dialog).value }, dialog),
  deduction: () => saveDeduction(),
  find: () => visitFound(),
};

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const dialog = event.target.closest("dialog");
  if (dialog) SUBMITS[dialog.id](dialog);
  else saveComment();
});
// Typing takes the place of a field's old value, however the field was entered.
let entered = null;
document.addEventListener("focusin", ({ target }) => {
  entered = target.matches("input[inputmode]:not([aria-invalid])") ? target : null;
  entered?.select();
});
document.addEventListener("mouseup", ({ target }) => {
  if (target === entered) setTimeout(() => target.select());
  entered = null;
});
$("#together").addEventListener("change", ({ target }) => sessionStorage.setItem(state.open.key, target.checked ? "" : "alone"));
text.addEventListener("input", drawOffers);
$("#rubric").addEventListener("change", ({ target }) => savePoints(target));
// A browser sends no request while it unloads, so it is made to ask whether to leave what was typed.
addEventListener("beforeunload", (event) => {
  const hasNewComment = !editor.hidden && text.value.trim() !== (editing?.text ?? "");
  if (hasNewComment || all("#rubric input, dialog[open]:not(#find) :is(textarea, input:not([type]))").some(isTyped)) event.preventDefault();
});

