// Shows the sections, the shares and the sets of alike hand-ins, and keeps track of a set's ticked members.
const PART_KINDS = { share: "Shares", section: "Sections", identical: "Identical programs", mistake: "Shared mistakes" };
const shownPart = () => state?.parts.find(({ id }) => id === state.part);
// The members that the TA has unticked, each as its set's id and its key.
const unticked = new Set(JSON.parse(sessionStorage.getItem("unticked") ?? "[]"));
const isTicked = ({ key }) => !unticked.has(state.part + key);

// The members of the set that the open hand-in is in, if the tab shows one.
function members() {
  const listed = ["identical", "mistake"].includes(shownPart()?.kind) ? state.list.filter((one) => one.is_in_part) : [];
  return listed.some(({ key }) => key === state.open.key) ? listed : [];
}

// The other members whom a change goes to. An unticked hand-in is marked by itself.
const ticked = () => (members().length && isTicked(state.open) ? members().filter((one) => one.key !== state.open.key && isTicked(one)) : []);

function drawParts() {
  const option = (name, [done, total], id) => new Option(`${name} (${done} of ${total})`, id);
  const group = ([kind, label]) => made("optgroup", { label }, ...state.parts.filter((part) => part.kind === kind).map((part) => option(kind === "share" ? capitalised(part.name) : part.name, part.progress, part.id)));
  const groups = Object.entries(PART_KINDS).map(group).filter((one) => one.children.length);
  $("#part").replaceChildren(option("Whole class", state.class_progress, ""), ...groups);
  $("#part").hidden = !groups.length;
}

function tick(member, isOn) {
  unticked[isOn ? "delete" : "add"](state.part + member.key);
  sessionStorage.setItem("unticked", JSON.stringify([...unticked]));
  drawSet();
}

function drawSet() {
  $("#set").hidden = !members().length;
  $("#override-label").textContent = ticked().length ? "Partial credit" : "Override";
  if (!members().length) return;
  const what = shownPart().kind === "identical" ? "All marks" : "Deductions, comments and partial credit";
  $("#set summary").textContent = ticked().length ? `${what} go to these ${ticked().length + 1} hand-ins` : "This hand-in is marked by itself";
  const box = (member) => made("label", {}, made("input", { type: "checkbox", checked: isTicked(member), onchange: ({ target }) => tick(member, target.checked) }), " ", member.label);
  whenChanged("set", [state.part, members().map(({ label }) => label)], () => $("#set > div").replaceChildren(...members().map(box)));
}

$("#part").addEventListener("change", ({ target }) => {
  delete drawn.code;
  visit(null, target.value);
  $("#code").focus({ preventScroll: true });
});

