package dev.refinery.sql.schema;

import java.util.List;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table that SQL may read.
 *
 * @param uniqueKeys sets of columns that tell its rows apart
 * @param inferred whether it can gain columns, so that SQL which names a missing one should wait
 * @param routedBy the key, if any, whose rows come in order from one writer, so that it never has
 *     two, not even between barriers
 * @param provisional whether its columns rest on a source that has had no row, so that it is too
 *     early to fix them
 * @param key what references to it compare with; empty if it has none
 */
public record Input(
    String namespace,
    String name,
    RowType columns,
    boolean appendOnly,
    List<List<String>> uniqueKeys,
    boolean inferred,
    List<String> routedBy,
    boolean provisional,
    KeyColumns key) {

  public Input(
      String namespace,
      String name,
      RowType columns,
      boolean appendOnly,
      List<List<String>> uniqueKeys,
      boolean inferred,
      List<String> routedBy) {
    this(
        namespace,
        name,
        columns,
        appendOnly,
        uniqueKeys,
        inferred,
        routedBy,
        false,
        KeyColumns.NONE);
  }

  /** A table of which only the columns matter, as in batch. */
  public static Input of(String namespace, String name, RowType columns) {
    return new Input(namespace, name, columns, false, List.of(), false, List.of());
  }

  /** A table that has no plan, as far as the SQL of its readers can be checked against it. */
  public static Input standIn(
      String namespace, String name, RowType columns, boolean inferred, boolean provisional) {
    return new Input(
        namespace,
        name,
        columns,
        false,
        List.of(),
        inferred,
        List.of(),
        provisional,
        KeyColumns.NONE);
  }

  /** A table that may turn out to have any column. */
  public static Input unknown(String namespace, String name) {
    return standIn(namespace, name, Fields.with(" unknown ", new RowType(List.of())), true, true);
  }

  /** The same table where any of its rows may be taken back, as a consumer must assume. */
  public Input retractable() {
    return new Input(
        namespace, name, columns, false, uniqueKeys, inferred, List.of(), provisional, key);
  }

  public Input asProvisional() {
    return new Input(
        namespace, name, columns, appendOnly, uniqueKeys, inferred, routedBy, true, key);
  }

  public Input withKey(KeyColumns columnsOfKey) {
    return new Input(
        namespace,
        name,
        columns,
        appendOnly,
        uniqueKeys,
        inferred,
        routedBy,
        provisional,
        columnsOfKey);
  }
}
