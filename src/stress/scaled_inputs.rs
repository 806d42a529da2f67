//! Generates series of inputs that double in size, for measuring growth.

use super::{
    explain::{Explainer, SEED},
    timing::magnitude,
};
use crate::{
    error::{Error, Result},
    problem::Case,
};

/// The largest value that a size argument is doubled to. A series also ends at an input of this magnitude.
const LARGEST: usize = 1 << 21;
const SMALLEST: usize = 4;
/// An argument counts as a size if dividing it by four shrinks the input to at most this share.
const SHRUNK: f64 = 0.9;

/// The generator arguments that a series of inputs is made from.
#[derive(Debug, Clone, Copy)]
pub enum Series<'p> {
    /// The arguments of a tier's case, with their sizes scaled. They keep the shape that was slow.
    Like(&'p str),
    /// The problem's `stress` arguments.
    Stress,
}

/// A generated case, with its [`magnitude`].
pub type Input = (Case, f64);

/// Joins the arguments, with each size multiplied by `factor`. `sizes` holds the index and the value of each.
fn scaled(argv: &[&str], sizes: &[(usize, usize)], factor: f64) -> String {
    let argument =
        |(index, argument): (usize, &&str)| match sizes.iter().find(|(at, _)| *at == index) {
            Some(&(_, size)) => ((size as f64 * factor) as usize).max(1).to_string(),
            None => (*argument).to_owned(),
        };
    Vec::from_iter(argv.iter().enumerate().map(argument)).join(" ")
}

impl Explainer<'_, '_> {
    /// Runs the generator once for these arguments. Returns `None` if it refuses them, which it may, since they are
    /// made up.
    fn generate_input(&self, arguments: &str) -> Result<Option<Input>> {
        self.inputs
            .get(arguments, || match self.tools.generate(arguments) {
                Err(Error::Usage(_)) => Ok(None),
                made => {
                    let (case, _) = made?;
                    let size = magnitude(&case.input()?);
                    Ok(Some((case, size)))
                }
            })
    }

    /// Makes a series of argument lists from one case's. Nothing states which arguments are sizes, so each number is
    /// tried.
    fn arguments_like(&self, arguments: &str) -> Result<Vec<String>> {
        let Some((_, whole)) = self.generate_input(arguments)? else {
            return Ok(Vec::new());
        };
        let argv = Vec::from_iter(arguments.split(' '));
        let mut sizes = Vec::new();
        for (index, argument) in argv.iter().enumerate() {
            if let Ok(number @ SMALLEST..) = argument.parse()
                && let Some((_, size)) =
                    self.generate_input(&scaled(&argv, &[(index, number)], 0.25))?
                && size <= whole * SHRUNK
            {
                sizes.push((index, number));
            }
        }
        let Some(most) = sizes.iter().map(|&(_, size)| size).max() else {
            return Ok(Vec::new());
        };
        let doublings = |from: usize, to: usize| (to / from).checked_ilog2().unwrap_or(0) as i32;
        let powers = -doublings(SMALLEST, most)..=doublings(most, LARGEST);
        Ok(Vec::from_iter(
            powers.map(|power| scaled(&argv, &sizes, 2_f64.powi(power))),
        ))
    }

    /// Generates a series lazily, from the first input that the generator makes up to the first that it then refuses.
    pub(super) fn series_inputs(
        &self,
        series: Series,
    ) -> Result<impl Iterator<Item = Result<Input>>> {
        let mut arguments = match series {
            Series::Like(arguments) => self.arguments_like(arguments)?,
            Series::Stress => (SMALLEST.ilog2()..=LARGEST.ilog2())
                .map(|power| self.tools.stress_arguments(SEED, 1 << power))
                .collect(),
        }
        .into_iter();
        let mut last_size = None;
        Ok(std::iter::from_fn(move || {
            let mut made = arguments.by_ref().map(|argv| self.generate_input(&argv));
            let next = match last_size {
                None => made.find_map(Result::transpose),
                Some(size) if size < LARGEST as f64 => made.next()?.transpose(),
                Some(_) => None,
            }?;
            last_size = next.as_ref().ok().map(|(_, size)| *size);
            Some(next)
        }))
    }
}
