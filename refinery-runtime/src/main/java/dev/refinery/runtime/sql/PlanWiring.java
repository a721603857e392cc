package dev.refinery.runtime.sql;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.rows.RowKey;
import dev.refinery.runtime.flow.Dataflow;
import dev.refinery.runtime.flow.Flow;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.join.JoinWiring;
import dev.refinery.runtime.window.OrderedGroup;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.JoinType;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.PlanText;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.algebra.WindowCall;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.RowType;

/** Adds a step to a job for each relation of a table's plan. Equal relations share theirs. */
public final class PlanWiring {
  /** What the tables of a job share. */
  public interface Job {
    Dataflow dataflow();

    Flow scan(Relation.Scan scan);

    Flow today();
  }

  private final TableName table;
  private final Job job;
  private final PlanText text = new PlanText();
  private final Map<String, Flow> made = new HashMap<>();

  public PlanWiring(TableName table, Job job) {
    this.table = table;
    this.job = job;
  }

  /** The plan's changelog, as rows of these columns. */
  public Flow changelog(Relation plan, RowType columns) {
    return of(plan).as(columns);
  }

  private Flow of(Relation relation) {
    String uid = "sql/" + text.digest(relation);
    RowType columns = Types.row(relation.columns());
    Flow rows = made.get(uid);
    if (rows == null) {
      rows = make(relation, uid, columns);
      made.put(uid, rows);
    }
    return rows.as(columns);
  }

  private Flow make(Relation relation, String uid, RowType columns) {
    if (relation instanceof Relation.Scan scan) {
      return job.scan(scan);
    } else if (relation instanceof Relation.Today) {
      return job.today();
    } else if (relation instanceof Relation.Values values) {
      return job.dataflow().start(new Constants(values), uid, columns);
    } else if (relation instanceof Relation.Union union) {
      return union.parts().stream().map(this::of).reduce(Flow::union).orElseThrow();
    } else if (relation instanceof Relation.Join join) {
      return JoinWiring.attach(of(join.left()), of(join.right()), join, table, uid);
    } else if (relation instanceof Relation.Unnest unnest) {
      return of(unnest.input()).through(new Unnest(table, unnest), uid, columns);
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return job.dataflow()
          .exchange(
              new GroupAggregate(table, aggregate),
              uid,
              columns,
              grouped(aggregate.input(), aggregate.keys().values()));
    } else if (relation instanceof Relation.Window window) {
      return window.spansPartition()
          ? of(joinedToTotals(window))
          : job.dataflow()
              .exchange(
                  new OrderedGroup(table, window),
                  uid,
                  columns,
                  grouped(window.input(), window.partition()));
    }
    Relation below = relation instanceof Relation.Project project ? project.input() : relation;
    Relation input = below instanceof Relation.Filter filter ? filter.input() : below;
    Expr condition = below instanceof Relation.Filter filter ? filter.condition() : Literal.TRUE;
    List<? extends Expr> values =
        relation instanceof Relation.Project ? relation.exprs() : relation.columns();
    return of(input).through(new Calc(table, input.columns(), condition, values), uid, columns);
  }

  /** So a change that leaves the totals alone, as most do for MAX, touches no other row. */
  private static Relation joinedToTotals(Relation.Window window) {
    Column.Ids ids = Column.Ids.after(window);
    Map<Column, Expr> keys = new LinkedHashMap<>();
    window.partition().forEach(value -> keys.put(ids.of(value), value));
    Map<Column, AggregateCall> calls = Maps.transformValues(window.calls(), WindowCall::call);
    Set<Column> used = new HashSet<>();
    new Relation.Aggregate(window.input(), keys, calls)
        .exprs()
        .forEach(expr -> used.addAll(expr.uses()));
    Relation operands =
        window.input().select(window.input().columns().stream().filter(used::contains).toList());
    Expr same =
        Conditions.and(
            keys.entrySet().stream()
                .map(key -> Conditions.compare(key.getValue(), Conditions.SAME, key.getKey()))
                .toList());
    return new Relation.Join(
            JoinType.INNER, window.input(), new Relation.Aggregate(operands, keys, calls), same)
        .select(window.columns());
  }

  private Flow.Routed grouped(Relation input, Collection<Expr> keys) {
    Flow rows = of(input);
    return rows.routed(
        keys.isEmpty()
            ? new Routing.Single()
            : new Routing.ByKey(
                RowKey.at(rows.columns(), keys.stream().map(input.columns()::indexOf).toList())));
  }
}
