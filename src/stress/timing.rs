//! Estimates how a program's time grows with its input, from noisy measurements.
//!
//! It times ever larger inputs until three in a row are slow enough to measure, and repeats those three until their
//! times are steady. It gives a result only if both steps between them show about the same growth. All times are in
//! seconds.

use crate::error::Result;

/// The inputs stop growing once the smallest of the last three takes this long, apart from start-up.
const AMPLE_TIME: f64 = 0.015;
/// If the inputs run out sooner, this time is enough for the smallest of the three.
const MIN_TIME: f64 = 0.002;
/// A program that takes longer than this on almost no input is slow for another reason than growth.
const LONGEST_START_UP: f64 = 0.5;
const START_UP_RUNS: usize = 3;
const MAX_ROUNDS: usize = 7;
/// The largest ratio between an input's two best times that counts as steady.
const MAX_SCATTER: f64 = 1.15;
/// The largest ratio between the growth factors of the two steps that counts as one trend.
const MAX_BEND: f64 = 1.2;
/// A ratio between those factors that more rounds will not bring down.
const HOPELESS_BEND: f64 = 2.0;
/// A smaller factor may be noise on a time that does not grow at all.
const MIN_GROWTH: f64 = 1.2;
/// A smaller step between two inputs would magnify the noise.
const MIN_SIZE_RATIO: f64 = 1.4;

/// A measured growth rate, with the size and the time of the largest input that it was measured on.
#[derive(Debug, Clone, Copy)]
pub struct Trend {
    /// How many times longer the program takes when its input doubles.
    pub factor: f64,
    size: f64,
    time: f64,
}

impl Trend {
    /// Extrapolates the time to an input of this size.
    pub fn time_at(&self, size: f64) -> f64 {
        self.time * self.factor.powf((size / self.size).log2())
    }
}

/// One input, with the times that were measured on it.
struct TimedInput<T> {
    input: T,
    size: f64,
    /// The times without start-up, shortest first. The shortest is the best, since other load only adds to a time.
    times: Vec<f64>,
}

impl<T> TimedInput<T> {
    fn is_steady(&self) -> bool {
        matches!(self.times[..], [best, second, ..] if second <= best * MAX_SCATTER)
    }

    fn factor_to(&self, next: &Self) -> f64 {
        (next.times[0] / self.times[0]).powf(1.0 / (next.size / self.size).log2())
    }
}

/// An input's size as a student would count it: a number is one thing, however many digits it has. A lone number is its value.
pub fn magnitude(input: &[u8]) -> f64 {
    const MAX_DIGITS: usize = 20;
    let lone = std::str::from_utf8(input.trim_ascii()).map(str::parse::<u64>);
    if let Ok(Ok(number)) = lone {
        return number as f64;
    }
    let numbers = input.split(|byte| !byte.is_ascii_digit());
    let numbers: usize = numbers.map(|run| run.len().div_ceil(MAX_DIGITS)).sum();
    let is_other = |byte: &&u8| !matches!(byte, b'0'..=b'9' | b',' | b'-' | ..=b' ');
    (numbers + input.iter().filter(is_other).count()) as f64
}

/// Measures the trend, if there is a clear one. `inputs` come with their sizes, smallest first. `time` returns a run's
/// CPU time, or `None` if the run failed.
pub fn measure_growth<T>(
    mut inputs: impl Iterator<Item = Result<(T, f64)>>,
    mut time: impl FnMut(&T) -> Result<Option<f64>>,
) -> Result<Option<Trend>> {
    let Some((smallest, _)) = inputs.next().transpose()? else {
        return Ok(None);
    };
    let mut start_up = f64::MAX;
    for _ in 0..START_UP_RUNS {
        match time(&smallest)? {
            Some(time) if time <= LONGEST_START_UP => start_up = start_up.min(time),
            _ => return Ok(None),
        }
    }
    let mut net_time = |input: &T| Ok(time(input)?.map(|time| time - start_up));
    let mut timed_inputs = Vec::<TimedInput<T>>::new();
    for next in inputs {
        let (input, size) = next?;
        let is_larger = timed_inputs
            .last()
            .is_none_or(|low| size >= low.size * MIN_SIZE_RATIO);
        if !is_larger {
            continue;
        }
        let Some(time) = net_time(&input)? else { break };
        let times = vec![time];
        timed_inputs.push(TimedInput { input, size, times });
        // A busy machine may have inflated any one time, so an input counts only if the next two take clearly longer.
        if let Some([low, middle, high]) = timed_inputs.last_chunk()
            && low.times[0] >= start_up.max(AMPLE_TIME)
            && middle.times[0] > low.times[0] * MIN_GROWTH
            && high.times[0] > middle.times[0] * MIN_GROWTH
        {
            break;
        }
    }
    match timed_inputs.last_chunk_mut() {
        Some(timed_inputs) => {
            repeat_until_steady(timed_inputs, MIN_TIME.max(start_up / 2.0), &mut net_time)
        }
        None => Ok(None),
    }
}

/// Times the three inputs in turn until their figures agree. Taking turns lets a change in the machine's load affect
/// all three alike.
fn repeat_until_steady<T>(
    timed_inputs: &mut [TimedInput<T>; 3],
    least_time: f64,
    net_time: &mut impl FnMut(&T) -> Result<Option<f64>>,
) -> Result<Option<Trend>> {
    for round in 2..=MAX_ROUNDS {
        for timed in timed_inputs.iter_mut() {
            if timed.times[0] < least_time {
                return Ok(None);
            }
            let Some(time) = net_time(&timed.input)? else {
                return Ok(None);
            };
            timed.times.push(time);
            timed.times.sort_by(f64::total_cmp);
        }
        let [low, middle, high] = &*timed_inputs;
        let bend = low.factor_to(middle) / middle.factor_to(high);
        let trend = Trend {
            factor: low.factor_to(high),
            size: high.size,
            time: high.times[0],
        };
        if round > 2 && low.times[0] >= least_time && timed_inputs.iter().all(TimedInput::is_steady)
        {
            match bend.max(1.0 / bend) {
                ..=MAX_BEND => return Ok((trend.factor > MIN_GROWTH).then_some(trend)),
                HOPELESS_BEND.. => return Ok(None),
                _ => {}
            }
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a program that starts in 10 ms and has 3 s, on inputs that grow by `step`.
    fn factor(step: f64, mut cost: impl FnMut(f64) -> f64) -> Option<f64> {
        let sizes = (1..=16).map(|timed| step.powi(timed));
        let time = |&size: &f64| Ok(Some(0.01 + cost(size)).filter(|&time| time < 3.0));
        let trend = measure_growth(sizes.map(|size| Ok((size, size))), time).unwrap();
        trend.map(|trend| (trend.factor * 10.0).round() / 10.0)
    }

    #[test]
    fn the_factor_is_for_a_doubled_input_without_the_start_up() {
        assert_eq!(factor(2.0, |n| n * n * 1e-8), Some(4.0));
        assert_eq!(factor(2.0, |n| n * 1e-6), Some(2.0));
        assert_eq!(factor(4.0, |n| n * 1e-6), Some(2.0));
    }

    #[test]
    fn a_run_that_the_machine_slowed_is_outvoted() {
        let mut runs = 0;
        let cost = |n| {
            runs += 1;
            n * n * 1e-8 + if runs % 7 == 0 { 0.1 } else { 0.0 }
        };
        assert_eq!(factor(2.0, cost), Some(4.0));
    }

    #[test]
    fn nothing_is_said_of_unclear_figures() {
        assert_eq!(factor(2.0, |n| n * 1e-8), None, "too quick");
        assert_eq!(factor(2.0, |_| 0.2), None, "no growth");
        assert_eq!(factor(2.0, |n| 1.2_f64.powf(n) * 1e-4), None, "bent");
        assert_eq!(factor(1.0, |n| n), None, "one size");
        let mut slowing = 1.0;
        let unsteady = |n| {
            slowing *= 1.1;
            n * 1e-6 * slowing
        };
        assert_eq!(factor(2.0, unsteady), None);
    }

    #[test]
    fn a_number_counts_once_and_a_letter_too() {
        assert_eq!(magnitude(b"3\n-1000000 7,22\n"), 4.0);
        assert_eq!(magnitude(b"ab#.\n"), 4.0);
        assert_eq!(magnitude(b"5000\n"), 5000.0);
    }
}
