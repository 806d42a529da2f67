class SensorLog:
    def __init__(self, names):
        self.times = []
        self.readings = {name: [] for name in names}

    def add(self, times, rows):
        self.times += times
        for row in rows:
            for sensor, readings in enumerate(self.readings.values()):
                readings.append(row[sensor])

    def mean(self, name):
        return sum(self.readings[name]) / len(self.times)

    def peakTime(self, name):
        readings = self.readings[name]
        return self.times[readings.index(max(readings))]

    def ranges(self):
        return [[min(readings), max(readings)] for readings in self.readings.values()]

    def highest(self):
        return max(self.readings, key=lambda name: self.readings[name][-1])
