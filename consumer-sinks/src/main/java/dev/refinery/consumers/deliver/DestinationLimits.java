package dev.refinery.consumers.deliver;

import dev.refinery.model.Consumer;
import dev.refinery.model.Destination;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.sql.SqlWords;
import dev.refinery.sql.TablePlan;
import java.util.List;

/** Finds, before anything runs, what a consumer's destinations could never take. */
public final class DestinationLimits {
  private DestinationLimits() {}

  /** It connects to nothing. */
  public static void check(
      Project project, Consumer consumer, List<TablePlan> tables, Problems problems) {
    for (Destination destination : consumer.destinations()) {
      if (destination instanceof Destination.Jdbc jdbc
          && !problems.inDoubt(consumer.describeDestinations())) {
        problems
            .attempt(() -> Dialect.of(project, consumer, jdbc))
            .ifPresent(dialect -> tables.forEach(table -> checkNames(dialect, table, problems)));
      } else if (destination instanceof Destination.Files files
          && files.mode() == Destination.Files.Mode.CHANGES) {
        tables.forEach(table -> checkChangeColumns(table, problems));
      }
    }
  }

  private static void checkChangeColumns(TablePlan table, Problems problems) {
    for (String column : table.columns().getFieldNames()) {
      if (Export.isChangeColumn(column)) {
        problems.add(
            SqlWords.placeOfColumn(table.definition().sql(), column),
            "%s has a column \"%s\", a name that \"mode: changes\" needs. Rename it with AS."
                .formatted(table.name(), column));
      }
    }
  }

  private static void checkNames(Dialect dialect, TablePlan table, Problems problems) {
    checkName(dialect, table.name(), table.definition().place(), problems);
    for (String column : table.columns().getFieldNames()) {
      checkName(
          dialect, column, SqlWords.placeOfColumn(table.definition().sql(), column), problems);
    }
  }

  private static void checkName(Dialect dialect, String name, Place place, Problems problems) {
    try {
      dialect.checkName(name);
    } catch (RefineryException e) {
      problems.add(place, String.valueOf(e.getMessage()));
    }
  }
}
