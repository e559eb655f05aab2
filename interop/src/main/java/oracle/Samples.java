package oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;

/** The values that samples_test.go lists in Go. */
final class Samples {
  private Samples() {}

  static Map<String, List<Writable>> all() {
    Map<String, List<Writable>> all = new TreeMap<>();
    all.put("text", of(Text::new, "", "BURGOS", "ÁVILA 𝄞", "x".repeat(128)));
    all.put("bytes", of(BytesWritable::new, new byte[0], new byte[] {'o', 'k'}, new byte[] {0, -1, -128}));
    all.put("boolean", of(BooleanWritable::new, true, false));
    all.put("byte", of(ByteWritable::new, (byte) 0, Byte.MIN_VALUE, Byte.MAX_VALUE));
    all.put("short", of(ShortWritable::new, (short) -1, Short.MIN_VALUE, Short.MAX_VALUE));
    all.put("int", of(IntWritable::new, 0, -1, 1997, Integer.MIN_VALUE, Integer.MAX_VALUE));
    all.put("long", of(LongWritable::new, 0L, -1L, (1L << 40) + 5, Long.MIN_VALUE, Long.MAX_VALUE));
    all.put("vint", of(VIntWritable::new, 0, 127, 128, -112, -113, Integer.MIN_VALUE, Integer.MAX_VALUE));
    all.put("vlong", vlongs());
    all.put("float", of(FloatWritable::new, 7.2f, -0f, Float.NaN, Float.NEGATIVE_INFINITY, Float.MIN_VALUE));
    all.put("double", of(DoubleWritable::new, 7.2, -0d, Double.NaN, Double.POSITIVE_INFINITY, Double.MAX_VALUE));
    all.put("null", List.of(NullWritable.get(), NullWritable.get()));
    all.put("array", List.of(new Texts(), new Texts("co", "", "no2")));
    all.put("map", List.of(map(), map(new Text("a"), new DoubleWritable(0.5), new Text("b"), new DoubleWritable(-2))));
    all.put("mixedmap", List.of(numbered(
        new Text("ñ"), new BytesWritable(new byte[] {-1}), new BooleanWritable(true), new ShortWritable((short) 2),
        new ByteWritable((byte) 3), new LongWritable(4), new VIntWritable(5), new VLongWritable(6),
        new FloatWritable(7.5f), new DoubleWritable(8.5), NullWritable.get(), numbered(new DoubleWritable(9)))));
    all.put("custommap", List.of(map(new YearProvince("1997", "BURGOS"), new Texts("co"))));
    all.put("key", List.of(new YearProvince("1997", "BURGOS"), new YearProvince("2013", "LEÓN 𝄞")));
    all.put("station", List.of(
        new Station("Ñ\0€𝄞", 300, -1.5, true, new YearProvince("1997", "SORIA"), new Texts("co", "o3"))));
    // Enough for several blocks, sync marks and snappy chunks.
    all.put("many", IntStream.range(0, 400)
        .<Writable>mapToObj(i -> new Text((i + " ").repeat(i == 200 ? 200_000 : 3 * i))).toList());
    return all;
  }

  @SafeVarargs
  private static <T> List<Writable> of(Function<T, Writable> wrap, T... values) {
    return Stream.of(values).map(wrap).toList();
  }

  /** Both sides of each point where the encoding gains a byte. */
  private static List<Writable> vlongs() {
    List<Writable> all = new ArrayList<>(of(VLongWritable::new, Long.MIN_VALUE, Long.MAX_VALUE));
    for (long n = 256; n != 0; n <<= 8) {
      all.addAll(of(VLongWritable::new, n - 1, n, -n, -n - 1));
    }
    return all;
  }

  private static MapWritable map(Writable... keysAndValues) {
    MapWritable map = new MapWritable();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }

  private static MapWritable numbered(Writable... values) {
    MapWritable map = new MapWritable();
    for (Writable value : values) {
      map.put(new IntWritable(map.size()), value);
    }
    return map;
  }
}
