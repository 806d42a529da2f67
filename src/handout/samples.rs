//! The samples, both as students read them in `samples/` and as a self-check runs them. The check has a copy of its
//! own, so that an edit or a change of line ends cannot alter a verdict.

use super::{Subject, Table, expectations, file, refusal, under};
use crate::{
    error::Result,
    model::{Messages, Topic},
    problem::{Case, Exit, File, Problem},
    text,
};

fn sample_name(case: &Case) -> &str {
    case.name.strip_prefix("sample/").unwrap_or(&case.name)
}

/// The table for one sample. `about` tells students where to find it.
pub fn sample(case: &Case, about: &str, input: Vec<u8>, expectations: &[Table]) -> Table {
    let mut files = under("work", &case.setup.files);
    files.extend([file("input", input), file("replies", "")]);
    let (lowest, highest) = match case.setup.exit {
        _ if case.test.is_some() => (0, 255),
        Exit::Zero => (0, 0),
        Exit::With(status) => (status, status),
        Exit::NonZero => (1, 255),
    };
    Table::default()
        .with("name", sample_name(case))
        .with("about", about)
        .with_files("files", &files)
        .with_number("lowest_status", lowest)
        .with_number("highest_status", highest)
        .with_list("expectations", expectations)
}

fn from_case(case: &Case, expectations: &[Table]) -> Result<Table> {
    let setup = &case.setup;
    let input = match &case.script {
        Some(script) => script.wire()?,
        None => case.input()?.into_owned(),
    };
    let mut about = format!("input: samples/{}.in", sample_name(case));
    if !setup.args.is_empty() {
        about += &format!("; arguments: {}", toml::Value::from(setup.args.clone()));
    }
    if setup.exit != Exit::Zero {
        about += &format!("; expected exit status: {}", setup.exit);
    }
    Ok(sample(case, &about, input, expectations).with_list("arguments", &setup.args))
}

/// The samples that a check can judge as the grader does, and the names of the others.
pub fn from_cases(subject: &Subject, told: &mut Messages) -> Result<(Vec<Table>, Vec<String>)> {
    let (cases, mut samples, mut left_out) = (&subject.problem.samples, Vec::new(), Vec::new());
    for case in cases {
        let name = sample_name(case);
        match expectations::from_case(subject, case)? {
            Ok(expectations) => samples.push(from_case(case, &expectations)?),
            Err(cause) if left_out.len() + 1 == cases.len() => {
                let cause = format!(
                    "no sample can be checked ({name}: {cause}); choose another language or checker"
                );
                return Err(refusal::because(subject.problem, cause));
            }
            Err(cause) => {
                let warning = Topic::HandoutFiles.warning(format!(
                    "the check leaves out the sample {name}, since {cause}"
                ));
                told.warnings.push(warning);
                left_out.push(name.to_owned());
            }
        }
    }
    Ok((samples, left_out))
}

/// The files of `samples/`, which are for reading only.
pub fn readable_files(problem: &Problem) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for case in problem.samples.iter().filter(|case| case.test.is_none()) {
        let (name, setup) = (format!("samples/{}", sample_name(case)), &case.setup);
        // Messages name a call by its line in this file.
        let input = match case.script {
            Some(_) => text::read(&case.path)?.into_bytes(),
            None => case.input()?.into_owned(),
        };
        files.push(file(format!("{name}.in"), input));
        files.push(file(format!("{name}.ans"), case.answer()?));
        let exit = match setup.exit {
            Exit::Zero => String::new(),
            Exit::With(status) => format!("exit = {status}\n"),
            Exit::NonZero => "exit = \"nonzero\"\n".into(),
        };
        let stderr = setup.stderr.iter().map(|text| toml::Value::from(&**text));
        let stderr = String::from_iter(stderr.map(|text| format!("stderr = {text}\n")));
        if !setup.args.is_empty() || !exit.is_empty() || !stderr.is_empty() {
            let settings = format!(
                "args = {}\n{exit}{stderr}",
                toml::Value::from(setup.args.clone())
            );
            files.push(file(format!("{name}.toml"), settings));
        }
        files.extend(under(&format!("{name}.files"), &setup.files));
        files.extend(under(&format!("{name}.writes"), &setup.writes));
    }
    Ok(files)
}
