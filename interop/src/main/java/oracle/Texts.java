package oracle;

import java.util.Arrays;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Text;

/** The subclass that Hadoop needs in order to read an array. */
public class Texts extends ArrayWritable {
  public Texts() {
    super(Text.class, new Text[0]);
  }

  Texts(String... texts) {
    super(Text.class, Arrays.stream(texts).map(Text::new).toArray(Text[]::new));
  }
}
