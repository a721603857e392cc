package dev.refinery.lake;

import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** A real catalog and warehouse in a folder. */
public final class TestLake {
  private TestLake() {}

  public static Lake in(Path folder) {
    return new LakeAddress(
            Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + folder.resolve("catalog.db"),
                "jdbc.schema-version",
                "V1",
                "warehouse",
                "file://" + folder.resolve("warehouse")))
        .open();
  }

  public static RowType columns(String sql) {
    return (RowType) LogicalTypeParser.parse("ROW<" + sql + ">", TestLake.class.getClassLoader());
  }
}
