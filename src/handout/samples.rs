//! What each sample demands of a run.

use super::{
    Subject, papers,
    patterns::{Patterns, values},
    plan::{Demand, Origin, Sample, flag},
};
use crate::{
    check::{self, Loose, Rule},
    error::{Result, fault, usage},
    languages::Driver,
    problem::{
        Case, Checker, Exit, Script,
        interface::{Interface, Slot},
    },
    text,
};

/// From the drivers' spelling of a value to the usual one. A map stays a list of pairs.
const PLAIN_VALUES: &[(&str, &str)] = &[
    ("{\"\":[", "["),
    ("]}", "]"),
    ("\\u000a", "\\n"),
    ("\\u0009", "\\t"),
    ("\\u0022", "\\\""),
    ("\\u005c", "\\\\"),
];

struct Demands<'d> {
    patterns: &'d mut Patterns,
    case: &'d Case,
    rule: Rule,
    all: Vec<Demand>,
}

impl Demands<'_> {
    fn text(
        &mut self,
        rule: Rule,
        origin: Origin,
        place: &str,
        expected: &[u8],
    ) -> Result<&mut Demand> {
        let demand = self
            .patterns
            .demand_text(rule, expected)
            .map_err(|cause| usage!("{}: {cause}", self.case.path.display()))?;
        let index = self.all.len();
        self.all.push(Demand {
            origin,
            place: place.into(),
            ..demand
        });
        Ok(&mut self.all[index])
    }

    fn of_program(&mut self) -> Result<()> {
        self.text(
            self.rule,
            Origin::Output,
            "the output",
            &self.case.answer()?,
        )?;
        for file in &self.case.setup.writes {
            if file.is_text() {
                self.text(
                    self.rule,
                    Origin::File,
                    &file.name,
                    &text::clean_package_file(file.bytes.clone()),
                )?;
            } else {
                self.text(Rule::Exact, Origin::File, &file.name, &file.bytes)?
                    .flags = 0;
            }
        }
        Ok(())
    }

    fn of_throw(&mut self, line: usize, place: &str, names: &[String]) {
        let [anything, named] = [&[], names].map(|names| self.patterns.thrown(names));
        let demand = |pattern, complaint: &str| Demand {
            origin: Origin::Reply { line, column: 0 },
            pattern,
            place: place.into(),
            complaint: complaint.into(),
            ..Demand::default()
        };
        self.all.push(demand(anything, ", but it threw nothing"));
        self.all.push(Demand {
            flags: flag::SHOW,
            expected: names.join(" or ").into(),
            legible: &[("!", "")],
            ..demand(named, ", but it threw something else")
        });
    }

    /// `first_line` is that of the first call, among the driver's replies.
    fn of_calls(
        &mut self,
        interface: &Interface,
        script: &Script,
        first_line: usize,
    ) -> Result<()> {
        let answer = self.case.answer()?;
        let mut answers = check::answer_lines(&answer).map(check::values::parse);
        let mut printing_calls = 0;
        for (line, (step, call)) in (first_line..).zip(script.listing()?.iter()) {
            let (method, place) = (&interface.methods[step.method], step.place(call));
            printing_calls += usize::from(method.prints);
            if let Some(names) = step.throws {
                self.of_throw(line, &place, names);
                continue;
            }
            let mut column = 0;
            // So that a crash is told with its call, also where that has no answer.
            self.all.push(Demand {
                origin: Origin::Reply { line, column },
                pattern: self.patterns.rest(),
                place: if step.line == 0 && interface.class.is_none() {
                    "at the start".into()
                } else {
                    place.clone()
                },
                ..Demand::default()
            });
            for slot in method.slots() {
                let wanted = answers
                    .next()
                    .flatten()
                    .ok_or_else(|| fault!("{}: {place} has no answer", self.case.path.display()))?;
                let complaint = match slot {
                    Slot::Printed => {
                        let origin = Origin::Printed {
                            piece: 2 * printing_calls - 1,
                        };
                        let printed = wanted.as_str().unwrap_or_default().as_bytes();
                        self.text(
                            self.rule,
                            origin,
                            &format!("{place}: what it printed"),
                            printed,
                        )?;
                        continue;
                    }
                    Slot::Returned(_) => ": it returned a wrong value".into(),
                    Slot::Changed(parameter) => {
                        format!(": it left a wrong value in {}", parameter.name)
                    }
                };
                self.all.push(Demand {
                    origin: Origin::Reply { line, column },
                    flags: flag::SHOW
                        | if self.rule == Rule::Loose(Loose::Unordered)
                            || interface.needs_tidying(slot.kind())
                        {
                            0
                        } else {
                            flag::LOCATE
                        },
                    pattern: self
                        .patterns
                        .answer(interface, self.rule, slot.kind(), &wanted),
                    place: place.clone(),
                    complaint,
                    expected: values::as_reported(interface, slot.kind(), &wanted).into(),
                    legible: PLAIN_VALUES,
                });
                column += 1;
            }
        }
        Ok(())
    }
}

fn of_case(subject: &Subject, patterns: &mut Patterns, case: &Case) -> Result<Sample> {
    let (Checker::BuiltIn(rule), setup) = (&case.checker, &case.setup) else {
        return Err(fault!("the sample {} has no built-in checker", case.name));
    };
    let mut demands = Demands {
        patterns,
        case,
        rule: *rule,
        all: Vec::new(),
    };
    let input = match subject
        .problem
        .task
        .interface
        .as_ref()
        .zip(case.script.as_ref())
    {
        Some((interface, script)) => {
            demands.of_calls(interface, script, usize::from(subject.language.greets()))?;
            script.wire()?
        }
        None => {
            demands.of_program()?;
            case.input()?.into_owned()
        }
    };
    let name = papers::sample_name(case);
    let mut about = format!("input: samples/{name}.in");
    if !setup.args.is_empty() {
        about += &format!("; arguments: {}", toml::Value::from(setup.args.clone()));
    }
    if setup.exit != Exit::Zero {
        about += &format!("; expected exit status: {}", setup.exit);
    }
    let program = (subject.driver == Driver::Rust).then(|| super::build::PROGRAM.to_owned());
    Ok(Sample {
        name: name.into(),
        about,
        arguments: program.into_iter().chain(setup.args.clone()).collect(),
        input,
        files: setup.files.clone(),
        statuses: match setup.exit {
            Exit::Zero => 0..=0,
            Exit::With(status) => status..=status,
            Exit::NonZero => 1..=255,
        },
        demands: demands.all,
    })
}

pub fn of_cases(subject: &Subject, patterns: &mut Patterns) -> Result<Vec<Sample>> {
    subject
        .problem
        .samples
        .iter()
        .map(|case| of_case(subject, patterns, case))
        .collect()
}
