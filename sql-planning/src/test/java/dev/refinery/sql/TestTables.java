package dev.refinery.sql;

import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Sql;
import dev.refinery.sql.schema.Input;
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

  static DerivedTable view(String name, String sql) {
    Place place = new Place("tables/" + name + ".sql", 1);
    return new DerivedTable(
        name,
        place,
        new Sql(sql, place),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        true);
  }

  /** A source whose key is {@code id}, and which can gain columns. */
  static Input source(String name, String fields) {
    return new Input(
        "shop", name, columns(fields), false, List.of(List.of("id")), true, List.of("id"));
  }

  static DerivedTable table(String name, String sql) {
    return new DerivedTable(
        name, PLACE, new Sql(sql, PLACE), List.of(), List.of(), List.of(), List.of(), List.of());
  }
}
