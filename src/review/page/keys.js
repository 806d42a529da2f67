// The keys, and the buttons that stand for them.
function step(by, isWanted = () => true) {
  if (!saveTyped()) return;
  const here = state.list.findIndex(({ key }) => key === state.open.key);
  const round = state.list.map((_, index) => state.list.at((here + by * (index + 1)) % state.list.length));
  const next = round.find((one) => one.is_in_part && isWanted(one));
  if (!next) return say(state.part ? "Every hand-in of this part is marked." : "Every hand-in is marked.");
  visit(next.key);
  $("#code").focus({ preventScroll: true });
}

const nextToDo = () => step(1, (one) => one.is_to_do);

function giveFullMarks() {
  if (!saveTyped() || !state.open.items.length || !save({ kind: "full_marks" })) return;
  const { key, label, score } = state.open;
  const isOpen = state.list.find((one) => one.key === key).is_to_do;
  nextToDo();
  if (state.open.key !== key) say(`${label}: ${score}${isOpen ? ", and still needs an answer" : ""}.`);
}

function stepCursor(distance) {
  const each = lines();
  moveCursor(each[Math.max(0, Math.min(each.length - 1, each.indexOf(cursor) + distance))]);
  $("#code").focus({ preventScroll: true });
}

function nextFault() {
  const each = lines();
  const here = each.indexOf(cursor) + 1;
  moveCursor([...each.slice(here), ...each.slice(0, here)].find((line) => $(".fault", line)) ?? cursor, "center");
}

function editComment() {
  const comments = state.open.comments;
  const comment = comments.findLast(({ place }) => cursor && lineAt(place) === cursor) ?? comments.findLast(({ place }) => !place);
  if (comment) openEditor(lineAt(comment.place), comment);
}

function enterRubric() {
  const inputs = all("#rubric input");
  const input = inputs.find((one) => !(one.value || one.placeholder) || isTyped(one)) ?? inputs[0];
  input?.focus();
  input?.select();
}

const plain = (words) => words.toLowerCase().normalize("NFKD").replace(/[\p{M}'’]/gu, "");
const wordsOf = (words) => plain(words).split(/[^\p{L}\p{N}]+/u).filter(Boolean);

// Looks through names and ids, and never scores. Those who have the very words come first.
function found() {
  const typed = wordsOf($("#find input").value);
  const having = (fits) => state.list.filter(({ label, ids }) => typed.every((word) => wordsOf([label, ...ids].join(" ")).some((own) => fits(own, word))));
  return [...new Set([...having((own, word) => own === word), ...having((own, word) => own.includes(word))])];
}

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
  n: nextToDo,
  a: giveFullMarks,
  d: () => openDeduction(null),
  Escape: () => moveCursor(null),
  "]": () => step(1),
  "[": () => step(-1),
  s: () => ($("#find form").reset(), drawFound(), openDialog($("#find"))),
  j: () => stepCursor(1),
  k: () => stepCursor(-1),
  J: () => stepCursor(10),
  K: () => stepCursor(-10),
  x: nextFault,
  c: () => openEditor(cursor),
  e: editComment,
  g: () => openEditor(null),
  r: enterRubric,
  o: () => openOverride(),
  q: () => $("#questions").toggleAttribute("open") && scrollTo(0, 0),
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
  // A key that is held down must not mark hand-ins unseen.
  const isDigit = /^[0-9]$/.test(key) && !target.matches("#rubric input");
  if (event.repeat && (isDigit || key === "a")) return true;
  if (isDigit) return (pressDigit(key), true);
  const isOnCode = target === $("#code") || target === document.body;
  const meant = (isOnCode && { Enter: "c", ArrowDown: "j", ArrowUp: "k" }[key]) || key;
  if (!Object.hasOwn(KEYS, meant)) return false;
  KEYS[meant]();
  return true;
}

document.addEventListener("keydown", (event) => {
  const isCommand = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph")) || (event.altKey && event.key.length > 1);
  if (state?.open && !isCommand && !event.isComposing && !$("dialog[open]") && !document.body.inert && press(event)) event.preventDefault();
});

// The first click of a double click redraws the page, so the second would land on another button.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button:not(nav *)") && (event.preventDefault(), event.stopPropagation()), true);

document.addEventListener("click", ({ target }) => {
  const pressed = target.closest("button");
  if (pressed?.dataset.key) KEYS[pressed.dataset.key]();
  else if (pressed?.dataset.at) moveCursor(lineAt(pressed.dataset.at.split(":")), "center");
  else if (pressed && "closes" in pressed.dataset) pressed.closest("dialog").close();
  else if (target.matches("#code li, #code li > code, #code li > code *") && !target.closest("#editor") && !target.offer && getSelection().isCollapsed) {
    if (target.closest("li") === cursor) openEditor(cursor);
    else if (saveTyped()) moveCursor(target.closest("li"));
  }
});
$("#find").addEventListener("input", drawFound);
$("#cancel").addEventListener("click", cancelComment);
$("#forget").addEventListener("click", () => save({ kind: "forget" }));
$("#list").addEventListener("change", ({ target }) => visit(target.value));
$("#hide").addEventListener("change", () => visit(state.open.key));
addEventListener("focus", poll);

const address = new URLSearchParams(location.hash.slice(1));
$("#hide").checked ||= address.has("hidden");
visit(address.get("key"), address.get("part"));
setInterval(poll, 2000);
