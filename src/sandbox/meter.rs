//! Adds up the usage samples of a run, and says when it is over a limit.
//!
//! The charged time is CPU time plus the sampled time in which no thread could run. Waiting for a core is free, so a
//! busy machine changes no verdict, while sleeping is charged.

use std::{
    os::fd::OwnedFd,
    time::{Duration, Instant},
};

use super::{
    Ending, Facts, MAX_THREADS, RunLimits, Stop, process_tree::UsageSample, reaper::ReapedUsage,
    segments::Checkpoint,
};

/// The time between two samples of a run with one process.
pub const PROGRAM_INTERVAL: Duration = Duration::from_millis(5);
/// The time between two samples of a run with several processes, which take longer to find.
const TREE_INTERVAL: Duration = Duration::from_millis(10);
/// The time between two samples of a session. It can be long, because the caller keeps a session's time.
const SESSION_INTERVAL: Duration = Duration::from_millis(100);

/// The running totals of one run's usage.
pub struct Meter {
    pub bounds: RunLimits,
    pub started: Instant,
    pub sampled_at: Instant,
    slept: Duration,
    pub last: UsageSample,
    /// The highest CPU time that any sample showed.
    pub cpu: Duration,
    peak_bytes: u64,
    pub marks: Vec<Checkpoint>,
    lap_peak: u64,
}

/// Computes the charged time. Sampling errs both ways, so sleep is counted only as far as the wall clock allows.
fn charge(cpu: Duration, slept: Duration, wall: Duration) -> Duration {
    (cpu + slept).min(cpu.max(wall))
}

pub fn size(file: &OwnedFd) -> u64 {
    rustix::fs::fstat(file).map_or(0, |file| file.st_size as u64)
}

impl Meter {
    pub fn new(bounds: RunLimits, started: Instant) -> Self {
        Self {
            bounds,
            started,
            sampled_at: started,
            slept: Duration::ZERO,
            last: UsageSample::default(),
            cpu: Duration::ZERO,
            peak_bytes: 0,
            marks: Vec::new(),
            lap_peak: 0,
        }
    }

    /// What the run has been charged so far.
    pub fn time(&self) -> Duration {
        charge(self.cpu, self.slept, self.started.elapsed())
    }

    pub fn interval(&self) -> Duration {
        match (self.bounds.time, self.last.processes) {
            (None, _) => SESSION_INTERVAL,
            (_, 2..) => TREE_INTERVAL,
            _ => PROGRAM_INTERVAL,
        }
    }

    /// Adds a sample, and returns the limit that the run is now over, if any. `side` is the run's descriptor 3.
    pub fn add(
        &mut self,
        reading: UsageSample,
        reaped: &ReapedUsage,
        side: Option<&OwnedFd>,
    ) -> Option<Stop> {
        let bounds = self.bounds;
        if !reading.busy && bounds.partner_time.is_none() {
            // A long gap means that the launcher itself was kept waiting, and saw nothing.
            self.slept += self.sampled_at.elapsed().min(self.interval() * 10);
        }
        self.sampled_at = Instant::now();
        self.cpu = self.cpu.max(reading.cpu + reaped.cpu).max(reading.seen_cpu);
        self.peak_bytes = self.peak_bytes.max(reading.resident_bytes);
        self.lap_peak = self.lap_peak.max(reading.resident_bytes);
        let wall = self.started.elapsed();
        let now = Checkpoint {
            bytes: bounds.laps.and(side).map_or(0, size),
            time: charge(self.cpu, self.slept, wall),
            cpu: self.cpu,
            system_time: reading.system_time + reaped.system_time,
            wall,
            peak_bytes: self.lap_peak,
        };
        self.last = reading;
        if now.bytes > self.marks.last().map_or(0, |mark| mark.bytes) {
            self.marks.push(now);
            self.lap_peak = 0;
        }
        let lap = self.marks.last().copied().unwrap_or_default();
        let first_lap = if self.marks.is_empty() {
            bounds.laps
        } else {
            None
        };
        let longest_wait =
            |time| (time + bounds.partner_time.unwrap_or_default()) * 16 + Duration::from_secs(5);
        match first_lap.map(|laps| laps.first).or(bounds.time) {
            _ if self.last.threads > MAX_THREADS => Some(Stop::Threads),
            _ if self.last.resident_bytes > bounds.memory_bytes => Some(Stop::Memory),
            _ if bounds.laps.is_some_and(|laps| now.time > laps.total) => Some(Stop::Time),
            Some(time) if now.time.saturating_sub(lap.time) > time => Some(Stop::Time),
            Some(time) if wall - lap.wall > longest_wait(time) => Some(Stop::Starved),
            _ => None,
        }
    }

    /// Combines the samples with the kernel's final figures for the run.
    pub fn facts(
        &self,
        ending: Ending,
        wall: Duration,
        [cpu, system_time]: [Duration; 2],
        peak_bytes: u64,
    ) -> Facts {
        let cpu = cpu.max(self.cpu);
        let time = charge(cpu, self.slept, wall);
        Facts {
            ending,
            time,
            cpu,
            system_time,
            waited: wall.saturating_sub(time),
            peak_bytes: peak_bytes.max(self.peak_bytes),
            has_written: false,
        }
    }
}
