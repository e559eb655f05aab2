package oracle;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** A value that mixes plain fields with nested Writables. */
public class Station implements Writable {
  private String name;
  private int readings;
  private double mean;
  private boolean open;
  private YearProvince founded = new YearProvince();
  private Texts measures = new Texts();

  public Station() {}

  Station(String name, int readings, double mean, boolean open, YearProvince founded, Texts measures) {
    this.name = name;
    this.readings = readings;
    this.mean = mean;
    this.open = open;
    this.founded = founded;
    this.measures = measures;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeUTF(name);
    WritableUtils.writeVInt(out, readings);
    out.writeDouble(mean);
    out.writeBoolean(open);
    founded.write(out);
    measures.write(out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    name = in.readUTF();
    readings = WritableUtils.readVInt(in);
    mean = in.readDouble();
    open = in.readBoolean();
    founded.readFields(in);
    measures.readFields(in);
  }
}
