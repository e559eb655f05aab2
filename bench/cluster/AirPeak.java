import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** The provinces with each year's highest CO reading: a plain job, with a combiner and one reducer. */
public class AirPeak extends Configured implements Tool {
  /** Emits each reading under "year TAB province". */
  public static class Readings extends Mapper<LongWritable, Text, Text, DoubleWritable> {
    private final Text key = new Text();
    private final DoubleWritable value = new DoubleWritable();

    @Override
    protected void map(LongWritable offset, Text line, Context out) throws IOException, InterruptedException {
      String[] cells = line.toString().split(";");
      if (offset.get() > 0 && !cells[1].isEmpty()) {
        key.set(cells[0].substring(6) + "\t" + cells[10]);
        value.set(Double.parseDouble(cells[1]));
        out.write(key, value);
      }
    }
  }

  public static class Highest extends Reducer<Text, DoubleWritable, Text, DoubleWritable> {
    @Override
    protected void reduce(Text key, Iterable<DoubleWritable> values, Context out) throws IOException, InterruptedException {
      out.write(key, new DoubleWritable(max(values)));
    }
  }

  /** Sees a year's provinces one after another. */
  public static class Peaks extends Reducer<Text, DoubleWritable, Text, DoubleWritable> {
    private final List<String> best = new ArrayList<>();
    private double highest;

    @Override
    protected void reduce(Text key, Iterable<DoubleWritable> values, Context out) throws IOException, InterruptedException {
      String name = key.toString();
      if (!best.isEmpty() && !best.get(0).regionMatches(0, name, 0, 4)) {
        cleanup(out);
      }
      double value = max(values);
      if (best.isEmpty() || value > highest) {
        best.clear();
        highest = value;
      }
      if (value == highest) {
        best.add(name);
      }
    }

    @Override
    protected void cleanup(Context out) throws IOException, InterruptedException {
      for (String name : best) {
        out.write(new Text(name), new DoubleWritable(highest));
      }
      best.clear();
    }
  }

  private static double max(Iterable<DoubleWritable> values) {
    double max = Double.NEGATIVE_INFINITY;
    for (DoubleWritable value : values) {
      max = Math.max(max, value.get());
    }
    return max;
  }

  @Override
  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "air peak in Java");
    job.setJarByClass(AirPeak.class);
    job.setMapperClass(Readings.class);
    job.setCombinerClass(Highest.class);
    job.setReducerClass(Peaks.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(DoubleWritable.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new AirPeak(), args));
  }
}
