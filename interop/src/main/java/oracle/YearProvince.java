package oracle;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** A composite key of two strings. */
public class YearProvince implements Writable {
  private String year;
  private String province;

  public YearProvince() {}

  YearProvince(String year, String province) {
    this.year = year;
    this.province = province;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Text.writeString(out, year);
    Text.writeString(out, province);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    year = Text.readString(in);
    province = Text.readString(in);
  }

  @Override
  public int hashCode() {
    return 163 * year.hashCode() + province.hashCode();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof YearProvince that && year.equals(that.year) && province.equals(that.province);
  }
}
