pub struct SensorLog {
    names: Vec<String>,
    times: Vec<i64>,
    rows: Vec<Vec<f64>>,
}

fn first_peak(readings: &[f64]) -> usize {
    (0..readings.len()).fold(0, |best, index| {
        if readings[index] > readings[best] {
            index
        } else {
            best
        }
    })
}

impl SensorLog {
    pub fn new(names: &[&str]) -> Self {
        Self {
            names: names.iter().map(|name| name.to_string()).collect(),
            times: Vec::new(),
            rows: Vec::new(),
        }
    }

    fn readings(&self, name: &str) -> Vec<f64> {
        let sensor = self.names.iter().position(|own| own == name).unwrap();
        self.rows.iter().map(|row| row[sensor]).collect()
    }

    pub fn add(&mut self, times: &[i64], rows: &[Vec<f64>]) {
        self.times.extend_from_slice(times);
        self.rows.extend_from_slice(rows);
    }

    pub fn mean(&self, name: &str) -> f64 {
        self.readings(name).iter().sum::<f64>() / self.rows.len() as f64
    }

    pub fn peak_time(&self, name: &str) -> i64 {
        self.times[first_peak(&self.readings(name))]
    }

    pub fn ranges(&self) -> Vec<Vec<f64>> {
        let range = |all: Vec<f64>| {
            vec![
                all.iter().copied().fold(f64::INFINITY, f64::min),
                all[first_peak(&all)],
            ]
        };
        self.names
            .iter()
            .map(|name| range(self.readings(name)))
            .collect()
    }

    pub fn highest(&self) -> String {
        self.names[first_peak(&self.rows[self.rows.len() - 1])].clone()
    }
}
