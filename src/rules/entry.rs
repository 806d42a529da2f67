//! One entry of `ban` or `allow_imports`: how it is read, and what is wrong with one that cannot be.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Name,
    /// `.sort`
    Method,
    /// `println!`
    Macro,
    /// `<map>`, `sys/time.h`
    Header,
}

#[derive(Debug)]
pub struct Entry<'r> {
    pub written: &'r str,
    pub form: Form,
    /// None for a header, unless it may be a module's path, as `math/rand` is.
    pub parts: Vec<&'r str>,
    /// The header that it names, if it can be taken for one.
    pub header: Option<&'r str>,
}

fn is_name(part: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    !part.is_empty()
        && !part.starts_with(|first: char| first.is_ascii_digit())
        && part.chars().all(is_letter)
}

fn is_header(name: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || "_-+./".contains(letter);
    !name.is_empty() && name.chars().all(is_letter)
}

impl<'r> Entry<'r> {
    pub fn parse(written: &'r str) -> Option<Self> {
        let text = written.trim();
        let entry = |form, parts, header| Self {
            written,
            form,
            parts,
            header,
        };
        let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let is_file = [".h", ".hh", ".hpp", ".hxx"]
            .iter()
            .any(|end| text.ends_with(end))
            || text.contains('/');
        if let Some(name) = inside('<', '>')
            .or(inside('"', '"').filter(|name| name.contains(".h")))
            .or(is_file.then_some(text))
        {
            let parts = if name.contains('/') {
                name.split(['/', '.']).collect()
            } else {
                Vec::new()
            };
            return is_header(name).then(|| entry(Form::Header, parts, Some(name)));
        }
        let (form, name) = match (text.strip_prefix('.'), text.strip_suffix('!')) {
            (Some(name), _) => (Form::Method, name),
            (_, Some(name)) => (Form::Macro, name),
            _ => (Form::Name, text.strip_prefix("::").unwrap_or(text)),
        };
        let name = name
            .strip_suffix(".*")
            .or(name.strip_suffix("::*"))
            .unwrap_or(name);
        let parts: Vec<_> = name.split("::").flat_map(|part| part.split('.')).collect();
        let is_sound =
            parts.iter().all(|part| is_name(part)) && (form != Form::Method || parts.len() == 1);
        let header = (form == Form::Name && parts.len() == 1).then_some(name);
        is_sound.then(|| entry(form, parts, header))
    }

    pub fn word(&self) -> Option<&'r str> {
        match self.parts[..] {
            [word] if self.form == Form::Name => Some(word),
            _ => None,
        }
    }
}

/// The entries that were probably meant, if they can be told.
fn meant(text: &str) -> Option<Vec<String>> {
    let text = text.trim_end_matches(';');
    if let Some((module, names)) = text
        .strip_prefix("from ")
        .and_then(|rest| rest.split_once(" import "))
    {
        return Some(
            names
                .split(',')
                .map(|name| format!("{}.{}", module.trim(), name.trim()))
                .collect(),
        );
    }
    let leads = [
        "import static ",
        "import ",
        "#include",
        "using namespace ",
        "using ",
        "use ",
        "new ",
    ];
    let text = leads
        .iter()
        .find_map(|lead| text.strip_prefix(lead))
        .unwrap_or(text)
        .trim();
    // Without a call's or a template's arguments.
    let cut = text.find('(').or(text
        .find('<')
        .filter(|&at| at > 0 && !text.starts_with('<')));
    let text = text[..cut.unwrap_or(text.len())].split(" as ").next()?;
    if !text.contains([',', ';']) && text.contains(' ') {
        return None;
    }
    Some(
        text.split([',', ';'])
            .map(|name| name.trim().trim_end_matches(['.', ':']).into())
            .collect(),
    )
}

pub fn check(written: &str) -> Result<(), String> {
    if Entry::parse(written).is_some() {
        return Ok(());
    }
    let text = written.trim();
    let sound = meant(text).filter(|all| all.iter().all(|one| Entry::parse(one).is_some()));
    let quoted = |all: &[String]| {
        all.iter()
            .map(|one| format!("{one:?}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    Err(match sound {
        Some(all) if all.len() > 1 => {
            format!("{written:?} holds several names; write {}", quoted(&all))
        }
        Some(all) => format!("{written:?} is more than a name; write {}", quoted(&all)),
        None => format!(
            "{written:?} is not a name, keyword or header; write one in each string, such as \"sorted\", \"java.util.*\", \"while\" or \"<map>\""
        ),
    })
}
