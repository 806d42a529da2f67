//! What a run of a sample must have got right, as a self-check reads it.
//!
//! An expectation is a table. It names a `file` that the run wrote, perhaps a piece of it, a `rule` and the `expected`
//! text. Each self-check implements the rules of `check/` directly, since students do not have the grader.

use super::{Subject, Table, regex, values::Speller};
use crate::{
    check::{self, Loose, Rule, Tokens, Tolerance, loose},
    error::{Result, fault},
    problem::{
        Case, Checker, PRINT_MARK, Script,
        interface::{Interface, Slot},
    },
    text,
};

/// What turns a driver's spelling of a value into the usual one. A map stays a list of pairs.
const READABLE_VALUES: [[&str; 2]; 6] = [
    ["{\"\":[", "["],
    ["]}", "]"],
    ["\\u000a", "\\n"],
    ["\\u0009", "\\t"],
    ["\\u0022", "\\\""],
    ["\\u005c", "\\\\"],
];
const VISIBLE_BLANKS: [[&str; 2]; 3] = [["\r", "\\r"], ["\t", "\\t"], ["\n", "\\n\n"]];

/// Starts an expectation of a file in the check's temporary folder. A failure is told as `place` and then `complaint`.
pub fn expect(file: &str, place: &str) -> Table {
    Table::default().with("file", file).with("place", place)
}

/// Starts an expectation of one tab-separated field in the driver's replies.
pub fn expect_reply(line: usize, column: usize, place: &str) -> Table {
    let piece = expect("replies", place).with("terminator", "\n");
    piece
        .with_number("piece", line)
        .with_number("column", column)
}

impl Table {
    /// Completes an expectation.
    pub fn with_rule(self, rule: &str, expected: impl AsRef<[u8]>, complaint: &str) -> Self {
        let table = self.with("rule", rule).with("expected", expected);
        table.with("complaint", complaint)
    }

    /// Makes a failure show `expected` beside what the run gave, with these replacements in both.
    fn showing(self, expected: impl AsRef<[u8]>, replacements: &[[&str; 2]]) -> Self {
        let table = self.with_flag("shows", true).with("shown", expected);
        table.with_list("replacements", replacements.concat())
    }

    fn with_token_options(self, rule: Rule) -> Self {
        let Rule::Tokens(tokens) = rule else {
            return self;
        };
        let (absolute, relative) = (tokens.tolerance.absolute, tokens.tolerance.relative);
        self.with_flag("ignores_case", tokens.ignore_case)
            .with_flag("exact_spaces", tokens.exact_spaces)
            .with_flag("has_tolerance", absolute.or(relative).is_some())
            .with_number("absolute", absolute.unwrap_or(0.0))
            .with_number("relative", relative.unwrap_or(0.0))
    }
}

/// Collects the expectations of one sample.
struct Expectations<'e> {
    subject: &'e Subject<'e>,
    case: &'e Case,
    rule: Rule,
    all: Vec<Table>,
    /// Why the check could not judge this sample as the grader does, if that is so.
    obstacle: Option<String>,
}

impl Expectations<'_> {
    fn regex(&mut self, answer: &[u8]) -> Vec<u8> {
        let (language, pattern) = (&self.subject.language.name, regex::translate(answer));
        if !self.subject.check.profile().has_regex {
            self.obstacle = Some(format!("a check in {language} has no regular expressions"));
        } else if pattern.is_none() {
            self.obstacle = Some("a check cannot match its regular expression".into());
        }
        pattern.unwrap_or_default().into()
    }

    fn add_text(&mut self, start: Table, answer: &[u8]) {
        let counts_blanks = matches!(
            self.rule,
            Rule::Exact
                | Rule::Tokens(Tokens {
                    exact_spaces: true,
                    ..
                })
        );
        let (mut shown, mut replacements) = (answer.to_vec(), &VISIBLE_BLANKS[..]);
        if !counts_blanks {
            shown.retain(|&byte| byte != b'\r' || self.rule != Rule::Lines);
            (shown, replacements) = (loose::lines(&shown).join(&b'\n'), &VISIBLE_BLANKS[..1]);
        }
        let start = start
            .with_flag("trims", !counts_blanks)
            .with_token_options(self.rule);
        let table = match self.rule {
            Rule::Lines => start.with_rule("lines", &shown, " is wrong"),
            Rule::Exact => start.with_rule("exact", &shown, " is wrong"),
            Rule::Tokens(_) => start.with_rule("tokens", &shown, " is wrong"),
            Rule::Loose(Loose::Unordered) => {
                start.with_rule("unordered", &shown, " must have these lines, in any order")
            }
            Rule::Loose(Loose::Contains) => {
                start.with_rule("contains", &shown, " must contain these lines, in order")
            }
            Rule::Loose(Loose::Regex) => {
                start.with_rule("regex", self.regex(answer), " does not match the pattern")
            }
        };
        self.all.push(table.showing(shown, replacements));
    }

    fn add_program(&mut self) -> Result<()> {
        let rule = self.rule;
        // A check has no terminal to tell prompts by, so it looks for the answer's lines among them.
        if self.subject.problem.judging.has_prompts {
            match rule {
                Rule::Lines | Rule::Exact | Rule::Loose(Loose::Contains) => {}
                Rule::Tokens(tokens) if tokens.tolerance == Tolerance::default() => {}
                _ => {
                    self.obstacle =
                        Some("a check cannot tell prompts from output under this checker".into())
                }
            }
            self.rule = Rule::Loose(Loose::Contains);
        }
        self.add_text(expect("output", "the output"), &self.case.answer()?);
        self.rule = rule;
        for file in &self.case.setup.writes {
            let start = expect(&format!("work/{}", file.name), &file.name);
            if file.is_text() {
                self.add_text(start, &text::clean_package_file(file.bytes.clone()));
            } else {
                let table = start.with_rule("bytes", &file.bytes, " is wrong");
                self.all.push(table);
            }
        }
        Ok(())
    }

    fn add_throw(&mut self, reply: Table, classes: &[String]) {
        let any = reply.clone();
        let (names, shown) = (classes.join(" "), classes.join(" or "));
        let named = reply.with_rule("throws", names, ", but it threw something else");
        self.all.extend([
            any.with_rule("throws", "", ", but it threw nothing"),
            named.showing(shown, &[["!", ""]]),
        ]);
    }

    fn add_calls(&mut self, interface: &Interface, script: &Script) -> Result<()> {
        let (answer, mut speller) = (self.case.answer()?, Speller::new(interface, self.rule));
        let mut answers = check::answer_lines(&answer).map(check::values::parse);
        let (first_line, mut marks) = (usize::from(self.subject.language.announces_ready()), 0);
        for (line, (step, call)) in (first_line..).zip(script.listing()?.iter()) {
            let (method, place) = (&interface.methods[step.method], step.place(call));
            marks += 2 * usize::from(method.prints);
            if let Some(classes) = step.throws {
                self.add_throw(expect_reply(line, 0, &place), classes);
                continue;
            }
            // This names the call in which a run crashed, even if that call has no answer.
            let is_start = step.line == 0 && interface.class.is_none();
            let reply = expect_reply(line, 0, if is_start { "at the start" } else { &place });
            self.all.push(reply.with_rule("any", "", ""));
            let mut column = 0;
            for slot in method.slots() {
                let Some(answer) = answers.next().flatten() else {
                    return Err(fault!("{}: {place} has no answer", self.case.name));
                };
                let complaint = match slot {
                    Slot::Printed => {
                        let printed = expect("output", &format!("{place}: what it printed"))
                            .with("terminator", PRINT_MARK)
                            .with_number("piece", marks - 1);
                        self.add_text(printed, answer.as_str().unwrap_or_default().as_bytes());
                        continue;
                    }
                    Slot::Returned(_) => ": it returned a wrong value".into(),
                    Slot::Changed(own) => format!(": it left a wrong value in {}", own.name),
                };
                let [pattern, shown] = speller.spell_answer(slot.kind(), &answer);
                let reply = expect_reply(line, column, &place).with_token_options(self.rule);
                let reply = reply.with_rule("value", pattern, &complaint);
                self.all.push(reply.showing(shown, &READABLE_VALUES));
                column += 1;
            }
        }
        if speller.is_ambiguous {
            self.obstacle = Some("a set in it has doubles within each other's tolerance".into());
        }
        Ok(())
    }
}

/// The inner `Err` says why a self-check cannot judge this case as the grader does.
pub fn from_case(subject: &Subject, case: &Case) -> Result<Result<Vec<Table>, String>> {
    let Checker::BuiltIn(rule) = case.checker else {
        return Err(fault!("the sample {} has no built-in checker", case.name));
    };
    let mut expectations = Expectations {
        subject,
        case,
        rule,
        all: Vec::new(),
        obstacle: None,
    };
    match (subject.problem.task.interface(), &case.script) {
        (Some(interface), Some(script)) => expectations.add_calls(interface, script)?,
        _ => expectations.add_program()?,
    }
    Ok(expectations.obstacle.map_or(Ok(expectations.all), Err))
}
