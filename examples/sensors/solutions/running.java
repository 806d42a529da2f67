import java.util.Arrays;
import java.util.List;

class SensorLog {
    private final List<String> names;
    private final double[] sums;
    private final double[][] ranges;
    private final long[] peakTimes;
    private double[] latest;
    private int count;

    SensorLog(String[] names) {
        this.names = Arrays.asList(names);
        sums = new double[names.length];
        ranges = new double[names.length][2];
        peakTimes = new long[names.length];
    }

    void add(long[] times, double[][] rows) {
        for (int i = 0; i < rows.length; i++, count++) {
            latest = rows[i];
            for (int j = 0; j < latest.length; j++) {
                sums[j] += latest[j];
                if (count == 0 || latest[j] < ranges[j][0]) ranges[j][0] = latest[j];
                if (count == 0 || latest[j] > ranges[j][1]) {
                    ranges[j][1] = latest[j];
                    peakTimes[j] = times[i];
                }
            }
        }
    }

    double mean(String name) { return sums[names.indexOf(name)] / count; }

    long peakTime(String name) { return peakTimes[names.indexOf(name)]; }

    double[][] ranges() { return ranges; }

    String highest() {
        int best = 0;
        for (int j = 1; j < latest.length; j++) {
            if (latest[j] > latest[best]) best = j;
        }
        return names.get(best);
    }
}
