// Shows the rubric's deductions, applies them, and edits them.
const deductions = () => state.open.items.flatMap((item) => item.deductions);
const isAt = (deduction, line) => (line ? deduction.places.some((place) => lineAt(place) === line) : deduction.is_applied);

const hasIt = (member, deduction) => deduction.users.some((user) => user.key === member.key);

// Members who had the deduction before it was given to their set keep it when it is taken back.
function deduct(deduction, line, applies) {
  const { item, name, points } = deduction;
  const store = JSON.stringify(["had", state.part, item, name]);
  const noted = JSON.parse(sessionStorage.getItem(store) ?? "null");
  const had = noted ?? (applies ? members().filter((one) => hasIt(one, deduction)).map(({ key }) => key) : []);
  const others = ticked().filter(({ key }) => applies || !had.includes(key));
  const scope = others.length ? `, and for ${count(others.length, "other")}` : "";
  const words = `${applies ? `Applied “${name}” (−${points})` : `Took off “${name}”`}${line ? ` at line ${placeOf(line)[1]}` : ""}${scope}.`;
  if (!saveTyped() || !save({ kind: "deduct", item, name, place: line ? placeOf(line) : null, applies }, words, others) || !ticked().length) return;
  const isLeft = deductions().some((one) => one.item === item && one.name === name && one.is_applied);
  if (isLeft) sessionStorage.setItem(store, JSON.stringify(had));
  else sessionStorage.removeItem(store);
}

// Takes the deduction off if it is there, and the set's ticked members have it too. Otherwise it applies it.
function toggle(deduction, line) {
  const isEverywhere = ticked().every((one) => hasIt(one, deduction));
  deduct(deduction, line, !(isAt(deduction, line) && isEverywhere));
}

function pressDigit(digit) {
  const deduction = deductions().find((one) => one.digit === digit);
  if (deduction) toggle(deduction, cursor);
  else say(`No deduction has the key ${digit}.`);
}

// A click on one that is applied takes it off everywhere, as its pressed look promises.
function deductionRow(deduction) {
  const { name, points, users, is_applied, digit } = deduction;
  const key = digit ? made("kbd", {}, digit) : "";
  const onclick = () => toggle(deduction, is_applied ? null : cursor);
  const apply = made("button", { ariaPressed: is_applied, onclick }, key, made("span", {}, name), made("b", {}, `−${points}`));
  const edit = Object.assign(button(`×${users.length} Edit`, () => openDeduction(deduction)), { title: "Who has it, its text and its points" });
  return made("div", { className: "deduction" }, apply, edit);
}

function drawTarget() {
  $("#target").hidden = !state?.open || !deductions().length;
  $("#target").textContent = cursor ? "Number keys mark the chosen line. Esc chooses the whole hand-in." : "Number keys mark the whole hand-in. Click a line, or press j, to mark that.";
}

function drawDeducted() {
  for (const old of all("#code .deducted")) old.remove();
  for (const deduction of deductions()) {
    for (const line of deduction.places.map(lineAt).filter(Boolean)) {
      line.append(made("p", { className: "deducted" }, `${deduction.name} −${deduction.points}`, button("Take off", () => deduct(deduction, line, false))));
    }
  }
}

// The deductions under a new comment's field, for those who mark with a mouse or a finger.
function drawDeductHere(line) {
  const choice = (deduction) => Object.assign(button(`${deduction.name} −${deduction.points}`, () => toggle(deduction, line)), { ariaPressed: isAt(deduction, line) });
  $("#deduct-here").replaceChildren(...(line ? deductions().map(choice) : []));
}

const deductionFields = $("#deduction form").elements;
let editedDeduction = null;

function openDeduction(deduction) {
  const [dialog, { name, points, rubric: item }] = [$("#deduction"), deductionFields];
  if (!state.open.items.length) return say("A deduction needs a rubric item. Add a [[rubric]] to the problem, and run the batch.", true);
  if (!openDialog(dialog)) return;
  editedDeduction = deduction;
  $("h2", dialog).textContent = deduction ? "Edit the deduction, for everyone" : "New deduction";
  name.value = name.defaultValue = deduction?.name ?? "";
  points.value = points.defaultValue = deduction?.points ?? "";
  item.replaceChildren(...state.open.items.map((one) => new Option(one.name, one.name, false, one.name === deduction?.item)));
  item.closest("label").hidden = Boolean(deduction) || item.length === 1;
  const user = ({ key, label }) => button(label, () => (dialog.close(), visit(key)));
  const users = deduction?.users.length ? [`Used on ${count(deduction.users.length, "hand-in")}: `, ...deduction.users.map(user)] : ["Nobody has it."];
  $("#users").replaceChildren(...(deduction ? users : [`It is applied to ${cursor ? "the chosen line" : "this hand-in"} at once.`]));
  $("#remove").hidden = !deduction || deduction.users.length > 0;
  name.focus();
}

function saveDeduction(removes) {
  const [dialog, { name, points, rubric: item }] = [$("#deduction"), deductionFields];
  if (!removes && name.value && !points.value) return points.focus();
  const was = editedDeduction && { name: editedDeduction.name, points: editedDeduction.points };
  saveFrom(dialog, { kind: "deduction", item: item.value, was, now: removes ? null : { name: name.value, points: points.value } });
  if (dialog.open) return;
  $("#code").focus({ preventScroll: true });
  if (!was) deduct(deductions().findLast((one) => one.item === item.value), cursor, true);
}

$("#remove").addEventListener("click", () => saveDeduction(true));

