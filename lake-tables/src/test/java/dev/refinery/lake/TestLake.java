package dev.refinery.lake;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A real catalog and warehouse in a folder. */
public final class TestLake {
  private TestLake() {}

  public static Lake in(Path folder) {
    return in(folder, Map.of());
  }

  /** With more settings of the catalog. */
  public static Lake in(Path folder, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("type", "jdbc");
    all.put("uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
    all.put("jdbc.schema-version", "V1");
    all.put("warehouse", "file://" + folder.resolve("warehouse"));
    return new LakeAddress(all).open();
  }

  public static RowType columns(String sql) {
    return (RowType) LogicalTypeParser.parse("ROW<" + sql + ">", TestLake.class.getClassLoader());
  }
}
