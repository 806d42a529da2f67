//! Finishes the result of a hand-in that has notebooks: places become cells and lines, the staff's cells break no rule,
//! and a part that was not answered needs no marking.

use super::duplicates;
use crate::{
    model::{Breach, Program, QuestionKind, StudentResult, Verdict},
    notebook::{Alignment, Template, script::Script},
    problem::Problem,
};

fn template_for<'p>(problem: &'p Problem, name: &str) -> Option<&'p Template> {
    let templates = &problem.task.notebooks()?.templates;
    templates.iter().find(|template| template.name == name)
}

/// Gives each breach in a notebook its cell, and drops those in cells that are not the student's own code.
pub fn place_breaches(problem: &Problem, program: &Program, breaches: &mut Vec<Breach>) {
    for file in &program.files {
        let Some(script) = Script::read(&file.text) else {
            continue;
        };
        let alignment = template_for(problem, &file.name)
            .map(|template| Alignment::new(template, &script.cells));
        breaches.retain_mut(|breach| {
            if breach.file == file.name {
                breach.cell = script.cell_line(breach.line);
            }
            let own = breach
                .cell
                .filter(|_| breach.file == file.name)
                .zip(alignment.as_ref());
            own.is_none_or(|(place, alignment)| alignment.runs_as_own_code(place.cell - 1))
        });
    }
}

/// The rubric items for which the student has surely written nothing.
fn unanswered_items(problem: &Problem, program: &Program) -> Vec<String> {
    let mut unanswered = Vec::new();
    for template in problem
        .task
        .notebooks()
        .iter()
        .flat_map(|notebooks| &notebooks.templates)
    {
        let file = program.files.iter().find(|file| file.name == template.name);
        let script = file.and_then(|file| Script::read(&file.text));
        let alignment = script
            .as_ref()
            .map(|script| Alignment::new(template, &script.cells));
        let is_unanswered = |item: &&String| {
            let mut cells = (0..template.cells.len())
                .filter(|&index| template.cells[index].item.as_ref() == Some(item));
            cells.all(|index| {
                alignment
                    .as_ref()
                    .is_none_or(|alignment| alignment.is_unanswered(index))
            })
        };
        unanswered.extend(
            template
                .cells
                .iter()
                .flat_map(|cell| &cell.item)
                .filter(is_unanswered)
                .cloned(),
        );
    }
    unanswered.dedup();
    unanswered
}

/// Finishes a result, if its program has notebooks.
pub fn finish(problem: &Problem, result: &mut StudentResult) {
    let Some(program) = result
        .judged
        .program
        .take_if(|program| program.scripts().next().is_some())
    else {
        return;
    };
    let scripts = Vec::from_iter(program.scripts());
    let tiers = result.tiers.iter_mut().flat_map(|tier| &mut tier.cases);
    let texts = tiers
        .chain(&mut result.judged.samples)
        .flat_map(duplicates::texts_mut);
    let judged = [
        &mut result.judged.compile_output,
        &mut result.judged.compile_output_for_student,
    ];
    for text in texts.chain(judged.into_iter().flatten()) {
        for (name, script) in scripts
            .iter()
            .filter(|(name, _)| text.contains(name))
            .collect::<Vec<_>>()
        {
            *text = script.with_cells(name, text);
        }
    }
    let passes_nothing = result
        .cases()
        .all(|(_, case)| case.verdict != Verdict::Accepted);
    if problem.task.notebooks().is_none() && passes_nothing {
        let text = "the notebook's code cells ran as one program, which passes no case; a cell in which the student only tried something out may be the cause, so read it";
        result.ask(QuestionKind::WhichCell, text);
    }
    result.judged.unanswered = unanswered_items(problem, &program);
    result.judged.program = Some(program);
}
