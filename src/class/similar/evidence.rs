//! Collects what is known of a similar pair beside its similarity: who was first, which rare mistakes they share, and
//! which parts match.

use super::authors::Author;
use crate::{
    model::{Evidence, MarkedFile, RareMistake, Report, Side, Source},
    report::statistics::{self, SharedMistake},
    similarity::{Span, Tile, Work},
    text,
};

/// A larger file is shown only if a part of it matches.
const MAX_UNMARKED_BYTES: usize = 20_000;
const MAX_MISTAKES: usize = 5;

/// The wrong outputs that students share, from the standing grades if those are of these hand-ins.
pub struct ClassMistakes<'r> {
    mistakes: Vec<SharedMistake<'r>>,
    students: usize,
}

fn side((author, work): (&Author, &Work), spans: Vec<&Span>, starter: &[Span]) -> Side {
    let file = |(index, text): (usize, &&crate::similarity::Text)| {
        let own = spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.file == index);
        let marks = Vec::from_iter(own.map(|(number, span)| (span.bytes.clone(), number)));
        (!marks.is_empty() || text.text.len() <= MAX_UNMARKED_BYTES).then(|| MarkedFile {
            source: Source {
                name: text.name.clone(),
                text: text.text.clone(),
            },
            marks,
            starter: starter
                .iter()
                .filter(|span| span.file == index)
                .map(|span| span.bytes.clone())
                .collect(),
        })
    };
    let partners =
        (!author.partners.is_empty()).then(|| format!("with {}", text::listed(&author.partners)));
    let mut files = Vec::from_iter(work.files.iter().enumerate().filter_map(file));
    files.sort_by_key(|file| file.marks.is_empty());
    Side {
        title: Vec::from_iter(
            [Some(author.id.clone()), author.name.clone(), partners]
                .into_iter()
                .flatten(),
        )
        .join(", "),
        submitted_at: author.times.map(|[_, last]| last),
        files,
    }
}

/// The one whose last attempt came before the other's first. If their attempts alternate there is none, since the code
/// may have come with any of them.
fn first_to_hand_in([one, other]: [&Author; 2]) -> Option<&Author> {
    let is_before = |early: &Author, late: &Author| match (
        early.times.zip(late.times),
        early.uploads.zip(late.uploads),
    ) {
        _ if early.is_past || late.is_past => early.is_past,
        (Some(([_, last], [first, _])), _) => last < first,
        (_, Some(([_, last], [first, _]))) => last < first,
        _ => false,
    };
    [(one, other), (other, one)]
        .into_iter()
        .find_map(|(early, late)| is_before(early, late).then_some(early))
}

impl<'r> ClassMistakes<'r> {
    pub fn new(class: Option<&'r Report>) -> Self {
        Self {
            mistakes: class.map(statistics::shared_mistakes).unwrap_or_default(),
            students: class.map_or(0, |class| class.students().count()),
        }
    }

    /// The rare wrong outputs that both authors give. One is rare if at most one in twenty others has it.
    fn mistakes(&self, problem: Option<&str>, authors: [&Author; 2]) -> Vec<RareMistake> {
        let members = 2 + authors
            .iter()
            .map(|author| author.partners.len())
            .sum::<usize>();
        let is_shared = |mistake: &&SharedMistake| {
            problem.is_none_or(|problem| problem == mistake.problem)
                && authors
                    .iter()
                    .all(|author| mistake.students.contains(&author.id.as_str()))
        };
        let shared = self
            .mistakes
            .iter()
            .filter(is_shared)
            .map(|mistake| RareMistake {
                cases: mistake.cases.clone(),
                message: text::shorten(
                    mistake.first.message.lines().next().unwrap_or_default(),
                    200,
                ),
                others: mistake.students.len().saturating_sub(members),
            });
        shared
            .filter(|mistake| mistake.others * 20 <= self.students)
            .take(MAX_MISTAKES)
            .collect()
    }

    pub fn evidence(
        &self,
        problem: Option<&str>,
        sides: [(&Author, &Work); 2],
        tiles: &[Tile],
        starter: [&[Span]; 2],
    ) -> Evidence {
        let authors = sides.map(|(author, _)| author);
        Evidence {
            first: first_to_hand_in(authors).map(|author| author.id.clone()),
            shared_mistakes: self.mistakes(problem, authors),
            is_identical: sides[0].1.is_identical_to(sides[1].1),
            sides: [0, 1].map(|index| {
                side(
                    sides[index],
                    tiles.iter().map(|tile| &tile[index]).collect(),
                    starter[index],
                )
            }),
        }
    }
}
