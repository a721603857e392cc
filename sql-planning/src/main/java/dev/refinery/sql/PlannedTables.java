package dev.refinery.sql;

import java.util.List;

/**
 * The outcome of planning a job's derived tables.
 *
 * @param ready each after the tables that it reads
 */
public record PlannedTables(List<TablePlan> ready, List<Waiting> waiting) {}
