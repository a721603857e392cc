package dev.refinery.consumers;

import dev.refinery.consumers.files.FilesDestination;
import dev.refinery.consumers.jdbc.DatabaseDestination;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.text.SqlWords;
import java.util.List;

/** Finds, before anything runs, what a consumer's destinations could never take. */
final class DestinationLimits {
  private DestinationLimits() {}

  /** It connects to nothing. */
  static void check(Project project, Consumer consumer, List<TablePlan> tables, Problems problems) {
    for (DestinationSpec destination : consumer.destinations()) {
      if (destination instanceof DestinationSpec.Jdbc jdbc
          && !problems.inDoubt(consumer.describeDestinations())) {
        problems
            .attempt(() -> new DatabaseDestination(project, consumer, jdbc))
            .ifPresent(database -> tables.forEach(table -> checkNames(database, table, problems)));
      } else if (destination instanceof DestinationSpec.Files files
          && files.mode() == DestinationSpec.Files.Mode.CHANGES) {
        tables.forEach(table -> checkChangeColumns(table, problems));
      }
    }
  }

  private static void checkChangeColumns(TablePlan table, Problems problems) {
    for (String column : table.columns().getFieldNames()) {
      if (FilesDestination.isChangeColumn(column)) {
        problems.add(
            SqlWords.placeOfColumn(table.definition().sql(), column),
            "%s has a column \"%s\", a name that \"mode: changes\" needs. Rename it with AS."
                .formatted(table.name(), column));
      }
    }
  }

  private static void checkNames(DatabaseDestination database, TablePlan table, Problems problems) {
    checkName(() -> database.checkTableName(table.name()), table.definition().place(), problems);
    for (String column : table.columns().getFieldNames()) {
      checkName(
          () -> database.checkColumnName(column),
          SqlWords.placeOfColumn(table.definition().sql(), column),
          problems);
    }
  }

  private static void checkName(Runnable check, Place place, Problems problems) {
    try {
      check.run();
    } catch (RefineryException e) {
      problems.add(place, String.valueOf(e.getMessage()));
    }
  }
}
