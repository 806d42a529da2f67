// Sends each change at once, and keeps whatever was typed until the server has it.
const STOPPED = "The server has stopped, so nothing more is saved. Start `grader review` again, and open its new address.";
const sight = (key = state?.open?.key) => ({ hand_in: key, hides_names: $("#hide").checked, version: state?.open?.version, is_alone: !$("#together").checked });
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

function save(change) {
  const refusal = ask({ sight: sight(), change });
  say(refusal ? `NOT SAVED: ${refusal}` : "Saved.", refusal);
  return !refusal;
}

const isTyped = (input) => input.value !== input.defaultValue;
const isBusy = () => !editor.hidden || $("dialog[open]") || all("#rubric input").some(isTyped);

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

function savePoints(input) {
  if (!isTyped(input)) return true;
  const [typed, shown, seen] = [input.value, input.defaultValue, input.seen];
  input.defaultValue = typed;
  if (save({ kind: "points", item: input.name, points: typed, seen, settles: false })) return true;
  // A mistyped value stays to be mended; one that came too late gives way to what the file has.
  if (String(input.seen) === String(seen)) [input.defaultValue, input.value] = [shown, typed];
  input.ariaInvalid = true;
  // The next item's points, typed blind, must not take its place.
  input.setSelectionRange(input.value.length, input.value.length);
  return false;
}

function settle(item, points) {
  save({ kind: "points", item: item.name, points: String(points), seen: item.given.map((one) => one.points), settles: true });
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

function visit(key) {
  if (!saveTyped()) return void ($("#list").value = state.open.key);
  const refusal = ask({ sight: sight(key) });
  say(refusal ?? "", refusal);
  if (state?.open) $("#list").value = state.open.key;
}

function openDialog(dialog) {
  if (!saveTyped()) return;
  $(".refusal", dialog)?.replaceChildren();
  dialog.showModal();
}

function fillOverride() {
  for (const field of all("#override [name]")) field.value = state.open.override?.[field.name] ?? "";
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

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const dialog = event.target.closest("dialog");
  if (!dialog) return saveComment();
  if (dialog.id === "override") {
    const seen = state.open.override_token;
    saveFrom(dialog, { kind: "override", ...Object.fromEntries(new FormData(event.target)), seen });
    if (state.open.override_token !== seen) fillOverride();
  } else if (dialog.id === "files") {
    const files = all("input", dialog).flatMap((box, index) => (box.checked ? [index] : []));
    $(".refusal", dialog).textContent = "Grading…";
    dialog.inert = true;
    // The browser gets a moment to show that.
    setTimeout(() => {
      dialog.inert = false;
      saveFrom(dialog, { kind: "files", files });
    }, 50);
  }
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
addEventListener("beforeunload", (event) => saveTyped() || event.preventDefault());

