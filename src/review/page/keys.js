// The keys, and the buttons that stand for them.
function step(by, isWanted = () => true) {
  if (!saveTyped()) return;
  const here = state.list.findIndex(({ key }) => key === state.open.key);
  const round = state.list.map((_, index) => state.list.at((here + by * (index + 1)) % state.list.length));
  const next = round.find(isWanted);
  if (!next) return say("Every hand-in is marked.");
  visit(next.key);
  $("#code").focus({ preventScroll: true });
}

function moveBy(count) {
  const each = lines();
  moveCursor(each[Math.max(0, Math.min(each.length - 1, each.indexOf(cursor) + count))]);
  $("#code").focus({ preventScroll: true });
}

function nextFault() {
  const each = lines();
  const here = each.indexOf(cursor) + 1;
  moveCursor([...each.slice(here), ...each.slice(0, here)].find((line) => $(".fault", line)), "center");
}

function editComment() {
  const comments = state.open.comments;
  const comment = comments.findLast(({ place }) => lineAt(place) === cursor) ?? comments.findLast(({ place }) => !place);
  if (comment) openEditor(lineAt(comment.place), comment);
}

function enterRubric() {
  const inputs = all("#rubric input");
  const input = inputs.find((one) => !one.value || isTyped(one)) ?? inputs[0];
  input?.focus();
  input?.select();
}

const plain = (words) => words.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
const found = () => state.list.filter(({ label }) => plain($("#find input").value).split(/\s+/).every((word) => plain(label).includes(word)));

function drawFound() {
  const [first, ...others] = found();
  $("#find [role=status]").textContent = first ? `${first.label}${others.length ? `, the first of ${others.length + 1}` : ""}` : "Nobody fits.";
}

function visitFound() {
  if (!found().length) return;
  $("#find").close();
  visit(found()[0].key);
}

const KEYS = {
  n: () => step(1, (one) => one.is_to_do),
  "]": () => step(1),
  "[": () => step(-1),
  s: () => ($("#find form").reset(), drawFound(), openDialog($("#find"))),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  J: () => moveBy(10),
  K: () => moveBy(-10),
  x: nextFault,
  c: () => openEditor(cursor),
  e: editComment,
  g: () => openEditor(null),
  r: enterRubric,
  o: () => (fillOverride(), openDialog($("#override"))),
  f: openFiles,
  h: () => $("#hide").click(),
  y: () => state.open.is_stale && saveTyped() && save({ kind: "confirm" }),
  u: () => state.undone.length && saveTyped() && save({ kind: "restore" }),
  "?": () => openDialog($("#help")),
};

function keyInEditor({ key, shiftKey, target }) {
  const offer = $('#offers [aria-selected="true"]')?.offer;
  const isAtEnd = !text.value.slice(text.selectionEnd).includes("\n");
  if (key === "Escape") cancelComment();
  else if (key === "Enter" && !shiftKey && target.tagName !== "BUTTON") {
    if (offer) takeOffer(offer);
    saveComment();
  } else if (target !== text) return false;
  else if (key === "ArrowDown" && isAtEnd) moveAmongOffers(1);
  else if (key === "ArrowUp" && offer) moveAmongOffers(-1);
  else if (key === "Tab" && offer) takeOffer(offer);
  else return false;
  return true;
}

function keyInRubric({ key, target }) {
  if (key === "Escape") {
    Object.assign(target, { value: target.defaultValue, ariaInvalid: null });
    say("");
  } else if (key !== "Enter") return false;
  else if (!savePoints(target)) return true;
  const inputs = all("#rubric input");
  const next = key === "Enter" && inputs[inputs.indexOf(target) + 1];
  (next || $("#code")).focus({ preventScroll: !next });
  if (next) next.select();
  return true;
}

// Whether the key had a meaning here. No letter has one in a field for points, so all go on working there.
function press(event) {
  const { key, target } = event;
  if (editor.contains(target)) return keyInEditor(event);
  if (target.matches("#rubric input") && keyInRubric(event)) return true;
  const isOnCode = target === $("#code") || target === document.body;
  const meant = (isOnCode && { Enter: "c", ArrowDown: "j", ArrowUp: "k" }[key]) || key;
  if (!Object.hasOwn(KEYS, meant)) return false;
  KEYS[meant]();
  return true;
}

document.addEventListener("keydown", (event) => {
  const isCommand = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph")) || (event.altKey && event.key.length > 1);
  if (state?.open && !isCommand && !event.isComposing && !$("dialog[open]") && press(event)) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.key) KEYS[button.dataset.key]();
  else if (button?.dataset.at) moveCursor(lineAt(button.dataset.at.split(":")), "center");
  else if (button && "closes" in button.dataset) button.closest("dialog").close();
  else if (target.matches("#code li, #code li > code, #code li > code *") && !target.closest("#editor") && !target.offer && getSelection().isCollapsed) {
    moveCursor(target.closest("li"));
    openEditor(cursor);
  }
});
$("#find").addEventListener("input", drawFound);
$("#find").addEventListener("submit", visitFound);
$("#cancel").addEventListener("click", cancelComment);
$("#forget").addEventListener("click", () => save({ kind: "forget" }));
$("#list").addEventListener("change", ({ target }) => visit(target.value));
$("#hide").addEventListener("change", () => visit(state.open.key));
addEventListener("focus", poll);

const [wanted, hidden] = location.hash.slice(1).split("&");
$("#hide").checked ||= Boolean(hidden);
visit(wanted);
setInterval(poll, 2000);
