package dev.refinery.sql;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Tables to plan, in few words. */
public final class TestTables {
  static final Place PLACE = new Place("tables/t.sql", 1);

  private TestTables() {}

  public static RowType columns(String fields) {
    return (RowType)
        LogicalTypeParser.parse("ROW<" + fields + ">", TestTables.class.getClassLoader());
  }

  static DerivedTable table(String name, String sql) {
    return new DerivedTable(
        name, PLACE, new Sql(sql, PLACE), List.of(), List.of(), List.of(), List.of(), List.of());
  }
}
