// Shows the open questions, each with the buttons that answer it.
// A first word that may be a file's name keeps its letter case.
const capitalised = (words) => words.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
const sentence = (words) => `${capitalised(words)}${/[.?\n]$/.test(words) ? "" : "."}`;
const answer = (question, is_confirmed) => saveTyped() && save({ kind: "answer", question: question.id, is_confirmed });
const runBatch = () => saveTyped() && saveSlowly({ kind: "batch" });

function confirmButton(question) {
  const waiting = state.questions.find(({ id }) => id === question.id)?.hand_ins.length ?? 1;
  return button(`${capitalised(question.condition)}${waiting > 1 ? `, for all ${waiting}` : ""}`, () => answer(question, true));
}

const ANSWERS = {
  hold: (question) => button(capitalised(question.condition), () => saveTyped() && save({ kind: "confirm" })),
  confirm: confirmButton,
  file: () => button("Choose the file", openFiles),
  time: () => button("Say when it came", () => ($("#time form").reset(), openDialog($("#time")))),
  batch: () => button("Grade again", runBatch),
  no_penalty: () => button("It has one, so take off nothing here", () => saveTyped() && confirm("Remove this assignment's late penalty, for every student?") && saveSlowly({ kind: "no_penalty" })),
  score: () => button("Set the score", () => openOverride("points")),
};

// The open hand-in's questions.
function drawAsked() {
  const entry = (question) => {
    const [className, buttons] = question.is_answered
      ? ["faint", [`Answered: ${question.condition}. `, button(`Take it back${question.is_shared ? ", for everyone" : ""}`, () => answer(question, false))]]
      : ["notice", question.actions.map((action) => ANSWERS[action](question))];
    return made("div", { className }, made("p", {}, sentence(question.text)), made("p", {}, ...buttons));
  };
  $("#asked").replaceChildren(...state.open.questions.map(entry));
}

// The whole class's questions. One that concerns a single hand-in is answered there, with the code in sight.
function drawQuestions() {
  const entry = (question) => {
    const links = question.hand_ins.map(({ key, label }) => button(label, () => (($("#questions").open = false), visit(key))));
    const confirms = question.is_shared && question.actions.includes("confirm") ? [made("p", {}, confirmButton(question))] : [];
    return made("li", {}, made("p", {}, sentence(question.text)), made("p", {}, "Open: ", ...links), ...confirms);
  };
  $("#questions").hidden = !state.questions.length;
  $("#questions summary").replaceChildren(made("b", {}, count(state.questions.length, "open question")), " ", made("kbd", {}, "q"));
  $("#questions ul").replaceChildren(...state.questions.map(entry));
}

