//! A damaged notebook gets the score of the undamaged one, or a question, and never another number.

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};
use serde_json::{Value, json};

use super::*;

const HAND_INS: usize = 120;

/// For each question, a right answer and a wrong one.
const ANSWERS: [[&str; 2]; 3] = [
    [RIGHT[0], "def double(x):\n    return x * x"],
    [RIGHT[1], "stack.append(limit)"],
    [
        RIGHT[2],
        "def mean(values):\n    return sum(values) // len(values)",
    ],
];
const SCRATCH: [&str; 6] = [
    "print(nothing)",
    "for x in",
    "!pip install seaborn",
    "x = 1\nx",
    "%%bash\nexit 1",
    "",
];

/// What students and their editors do to a notebook. Each number picks a cell or a place.
#[derive(Debug, Clone)]
enum Damage {
    AddScratch(usize, usize),
    Copy(usize),
    Move(usize, usize),
    /// An answer cannot be deleted or overwritten without losing the work, so these two spare them.
    Delete(usize),
    EditLocked(usize),
    StripMetadata,
    AsColabSaves,
}

fn damage() -> impl Strategy<Value = Damage> {
    let index = || 0..100_usize;
    prop_oneof![
        2 => (index(), index()).prop_map(|(place, which)| Damage::AddScratch(place, which)),
        2 => index().prop_map(Damage::Copy),
        2 => (index(), index()).prop_map(|(from, to)| Damage::Move(from, to)),
        2 => index().prop_map(Damage::Delete),
        1 => index().prop_map(Damage::EditLocked),
        1 => Just(Damage::StripMetadata),
        1 => Just(Damage::AsColabSaves),
    ]
}

fn apply(damage: &Damage, cells: &mut Vec<Value>) {
    let count = cells.len();
    let is_answer = |cell: &Value| ANSWERS.as_flattened().contains(&&*source_of(cell));
    match *damage {
        Damage::AddScratch(place, which) => {
            cells.insert(place % count, code(SCRATCH[which % SCRATCH.len()]))
        }
        Damage::Copy(index) => {
            let mut copy = cells[index % count].clone();
            copy.as_object_mut().unwrap().remove("id");
            cells.insert(index % count + 1, copy);
        }
        Damage::Move(from, to) => {
            let moved = cells.remove(from % count);
            cells.insert(to % count, moved);
        }
        Damage::Delete(index) if !is_answer(&cells[index % count]) => {
            drop(cells.remove(index % count))
        }
        Damage::EditLocked(index) if cells[index % count]["metadata"]["editable"] == false => {
            cells[index % count]["source"] = "pass".into();
        }
        Damage::Delete(_) | Damage::EditLocked(_) => {}
        Damage::StripMetadata => cells.iter_mut().for_each(|cell| {
            cell["metadata"] = json!({});
            cell.as_object_mut().unwrap().remove("id");
        }),
        Damage::AsColabSaves => cells.iter_mut().enumerate().for_each(|(index, cell)| {
            cell.as_object_mut().unwrap().remove("id");
            cell["metadata"]["id"] = format!("colab-{index}").into();
            cell["source"] = Vec::from_iter(source_of(cell).split_inclusive('\n')).into();
        }),
    }
}

fn check(staff: &[Value], seed: u64) {
    let assignment = Assignment::new("", staff);
    let answered = |choice: usize| {
        assignment.answered(&[0, 1, 2].map(|question| ANSWERS[question][choice >> question & 1]))
    };
    for choice in 0..8 {
        assignment.hand_in(&format!("whole{choice}"), &answered(choice));
    }
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let strategy = (0..8_usize, prop::collection::vec(damage(), 1..5));
    let drawn =
        Vec::from_iter((0..HAND_INS).map(|_| strategy.new_tree(&mut runner).unwrap().current()));
    let mut notebooks = Vec::new();
    for (number, (choice, damages)) in drawn.iter().enumerate() {
        let mut cells = answered(*choice);
        damages.iter().for_each(|damage| apply(damage, &mut cells));
        let name = ["hw.ipynb", "Copy of hw (1).ipynb", "Untitled.ipynb"][number % 3];
        hand_in(
            &assignment.workspace,
            &format!("s{number}"),
            &[(name, &notebook(&cells))],
        );
        notebooks.push(Vec::from_iter(cells.iter().map(source_of)));
    }
    let (class, mut asked, mut wrong) = (assignment.grade(), 0, Vec::new());
    for (number, (choice, damages)) in drawn.iter().enumerate() {
        let (result, whole) = (
            class.result(&format!("s{number}")),
            &class.result(&format!("whole{choice}"))["score"],
        );
        assert!(whole.is_number());
        if result["score"].is_null() && result["questions"][0].is_object() {
            asked += 1;
        } else if result["score"] != *whole {
            wrong.push(format!(
                "{} for {whole} after {damages:?}: {:?}",
                result["score"], notebooks[number]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(asked < HAND_INS / 4, "{asked} questions");
}

#[test]
fn damage_changes_no_score_under_nbgrader() {
    if has_tools() {
        check(&nbgrader_source(), 1);
    }
}

#[test]
fn damage_changes_no_score_under_otter() {
    if has_tools() {
        check(&otter_master(), 2);
    }
}
