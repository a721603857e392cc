package dev.refinery.sql.plan;

import dev.refinery.model.Advice;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.Waiting;
import java.util.List;

/**
 * The outcome of planning a job's derived tables.
 *
 * @param ready each after the tables that it reads
 * @param links the references of all the job's tables, sources too
 * @param versions those that do not wait
 * @param standIns what is known of the columns of those that do
 * @param advice what {@code check} says of the ready tables
 */
public record PlannedTables(
    List<TablePlan> ready,
    List<Waiting> waiting,
    List<Link> links,
    List<VersionPlan> versions,
    List<Input> standIns,
    List<ViewPlan> views,
    List<Advice> advice) {

  public static final PlannedTables NONE =
      new PlannedTables(
          List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of());
}
