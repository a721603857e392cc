package dev.refinery.runtime.graph;

import dev.refinery.lake.Layout;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.job.Part;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TablePlan;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;

/** One table of a {@link TableGraph}, and what it is made from. */
public sealed interface TableNode {
  TableName name();

  /** The name of the {@link Part} that gives its rows. */
  default String part() {
    return this instanceof Current table
        ? Part.ofSource(table.source)
        : this instanceof History history
            ? Part.ofSource(history.source)
            : Part.ofTable(name().name());
  }

  /** The tables that it is made from, by their names in the job's SQL. */
  default Set<String> reads() {
    return Set.of();
  }

  /** A table that the job writes. */
  sealed interface Written extends TableNode {
    RowType columns();
  }

  /** A table of phase 1, as a consumer reads it. */
  record Upstream(TableName name, Set<String> columns) implements TableNode {}

  /** A source's table. */
  record Current(TableName name, RowType columns, String source) implements Written {}

  /** A source's history. */
  record History(TableName name, RowType columns, String source) implements Written {}

  /** A table of SQL. */
  record Derived(TableName name, TablePlan plan) implements Written {
    public static List<Derived> all(String namespace, PlannedTables planned) {
      return planned.ready().stream()
          .map(plan -> new Derived(new TableName(namespace, plan.name()), plan))
          .toList();
    }

    @Override
    public RowType columns() {
      return plan.columns();
    }

    @Override
    public Set<String> reads() {
      return plan.reads().keySet();
    }

    /** Whether its SQL has CURRENT_DATE. */
    public boolean followsDate() {
      return plan.query().nodes().anyMatch(Relation.Today.class::isInstance);
    }

    public Layout layout() {
      return Layout.of(plan.definition(), plan.columns(), plan.properties());
    }
  }

  /**
   * What is said of the records of {@code sources}, and of the rows of {@code ruled}, that fail a
   * rule.
   *
   * @param wanted whether the table should exist even if nothing can fill it yet
   */
  record Rejected(
      TableName name, Layout layout, List<String> sources, List<Derived> ruled, boolean wanted)
      implements Written {
    /** Keeps those of the tables that have rules. */
    public Rejected {
      ruled = ruled.stream().filter(table -> !table.plan().checks().rules().isEmpty()).toList();
    }

    @Override
    public RowType columns() {
      return layout.columns();
    }

    @Override
    public Set<String> reads() {
      return ruled.stream().flatMap(table -> table.reads().stream()).collect(Collectors.toSet());
    }

    /**
     * A record's reject is for ever, so its source appends it. But a derived table's must go when
     * its row is corrected, so with such rules one writer keeps them all.
     */
    boolean isAppended() {
      return ruled.isEmpty() && !sources.isEmpty();
    }
  }

  /**
   * The keys that rows refer to and no parent has.
   *
   * @param holding the tables that keep such rows out, which count too
   * @param wanted whether the table should exist even if nothing can fill it yet
   */
  record Orphans(TableName name, List<Link> links, List<Derived> holding, boolean wanted)
      implements Written {
    /** Keeps those of the tables that hold rows. */
    public Orphans {
      holding = holding.stream().filter(table -> !table.plan().checks().holds().isEmpty()).toList();
    }

    @Override
    public RowType columns() {
      return Integrity.ORPHAN_COLUMNS;
    }

    @Override
    public Set<String> reads() {
      return Link.columnsOf(links).keySet();
    }
  }
}
