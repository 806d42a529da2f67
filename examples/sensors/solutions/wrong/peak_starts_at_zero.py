# Wrong for a sensor that never reads above 0.
class SensorLog:
    def __init__(self, names):
        self.names = names
        self.rows = []
        self.peaks = [(0.0, 0)] * len(names)

    def add(self, times, rows):
        self.rows += rows
        for index, row in enumerate(rows):
            for sensor, reading in enumerate(row):
                if reading > self.peaks[sensor][0]:
                    self.peaks[sensor] = (reading, times[index])

    def mean(self, name):
        return sum(row[self.names.index(name)] for row in self.rows) / len(self.rows)

    def peakTime(self, name):
        return self.peaks[self.names.index(name)][1]

    def ranges(self):
        return [[min(row[sensor] for row in self.rows), peak] for sensor, (peak, _) in enumerate(self.peaks)]

    def highest(self):
        return self.names[self.rows[-1].index(max(self.rows[-1]))]
