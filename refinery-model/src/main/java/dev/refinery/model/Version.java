package dev.refinery.model;

import java.util.List;

/**
 * A stable view of a derived table.
 *
 * @param columns items of a select list over that table
 */
public record Version(String table, int number, Place place, List<Sql> columns) {
  public String name() {
    return table + "_v" + number;
  }
}
