package dev.refinery.lake;

import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.Table;

/**
 * The part of a table's UUID that is in the name of all that Refinery writes for the table. Other
 * tables may share its folder, so only a name with its mark shows that a file is its own.
 */
public record TableMark(long bits) {
  public static TableMark of(Table table) {
    return new TableMark(table.uuid().getMostSignificantBits());
  }

  /** The file's name, with the mark before its extension. */
  public String on(String fileName) {
    int extension = fileName.lastIndexOf('.');
    return fileName.substring(0, extension) + suffix() + fileName.substring(extension + 1);
  }

  public boolean isOn(String fileName) {
    return fileName.contains(suffix());
  }

  /** A new UUID that starts as the table's does. */
  public String newId() {
    return new UUID(bits, UUID.randomUUID().getLeastSignificantBits()).toString();
  }

  public boolean starts(String id) {
    return id.replace("-", "").startsWith(digits());
  }

  private String suffix() {
    return "-" + digits() + ".";
  }

  private String digits() {
    return HexFormat.of().toHexDigits(bits);
  }
}
