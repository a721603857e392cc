package dev.refinery.runtime.sql;

import com.google.common.collect.Maps;
import dev.refinery.lake.TableName;
import dev.refinery.rows.ChangeBatch;
import dev.refinery.rows.Packer;
import dev.refinery.rows.Routing;
import dev.refinery.rows.RowKey;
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
import dev.refinery.sql.session.Feed;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Adds an operator to a job for each relation of a table's plan. Equal relations share theirs. */
public final class PlanWiring {
  /** What the tables of a job share. */
  public interface Job {
    /** A stream that only passes barriers. */
    DataStream<Boolean> ticks();

    DataStream<RowData> today();

    /** Has the committer hear of the rows that fail in an operator. */
    void watch(SingleOutputStreamOperator<?> operator);
  }

  private final TableName table;
  private final Feed feed;
  private final Job job;
  private final PlanText text = new PlanText();
  private final Map<String, DataStream<RowData>> made = new HashMap<>();

  public PlanWiring(TableName table, Feed feed, Job job) {
    this.table = table;
    this.feed = feed;
    this.job = job;
  }

  /** The plan's changelog, as rows of these columns. */
  public DataStream<RowData> changelog(Relation plan, RowType columns) {
    return typed(of(plan), columns);
  }

  private DataStream<RowData> of(Relation relation) {
    String uid = table.name() + "/sql/" + text.digest(relation);
    DataStream<RowData> rows = made.get(uid);
    if (rows == null) {
      rows = make(relation, uid);
      made.put(uid, rows);
    }
    return rows;
  }

  private DataStream<RowData> make(Relation relation, String uid) {
    if (relation instanceof Relation.Scan scan) {
      return feed.read(scan);
    } else if (relation instanceof Relation.Today) {
      return job.today();
    } else if (relation instanceof Relation.Values values) {
      return attach(job.ticks(), new Constants(table, values), relation, uid);
    } else if (relation instanceof Relation.Union union) {
      return union.parts().stream()
          .map(part -> typed(of(part), Types.row(union.columns())))
          .reduce((one, other) -> one.union(other))
          .orElseThrow();
    } else if (relation instanceof Relation.Join join) {
      return JoinWiring.attach(of(join.left()), of(join.right()), join, table, uid, job::watch);
    } else if (relation instanceof Relation.Unnest unnest) {
      return watched(attach(of(unnest.input()), new Unnest(table, unnest), relation, uid));
    } else if (relation instanceof Relation.Aggregate aggregate) {
      return watched(
          attach(
              grouped(aggregate.input(), aggregate.keys().values(), uid),
              new GroupAggregate(table, aggregate),
              relation,
              uid));
    } else if (relation instanceof Relation.Window window) {
      return window.spansPartition()
          ? of(joinedToTotals(window))
          : watched(
              attach(
                  grouped(window.input(), window.partition(), uid),
                  new OrderedGroup(table, window),
                  relation,
                  uid));
    }
    Relation below = relation instanceof Relation.Project project ? project.input() : relation;
    Relation input = below instanceof Relation.Filter filter ? filter.input() : below;
    Expr condition = below instanceof Relation.Filter filter ? filter.condition() : Literal.TRUE;
    List<? extends Expr> values =
        relation instanceof Relation.Project ? relation.exprs() : relation.columns();
    SingleOutputStreamOperator<RowData> calc =
        attach(of(input), new Calc(table, input.columns(), condition, values), relation, uid);
    // One that only picks columns cannot fail, and is spared a channel to the committer.
    return condition.equals(Literal.TRUE) && values.stream().allMatch(Column.class::isInstance)
        ? calc
        : watched(calc);
  }

  private DataStream<RowData> watched(SingleOutputStreamOperator<RowData> operator) {
    job.watch(operator);
    return operator;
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

  private DataStream<ChangeBatch> grouped(Relation input, Collection<Expr> keys, String uid) {
    List<Column> columns = input.columns();
    RowType type = Types.row(columns);
    Routing routing =
        keys.isEmpty()
            ? new Routing.Single()
            : new Routing.ByKey(RowKey.at(type, keys.stream().map(columns::indexOf).toList()));
    return ChangeBatch.byKey(of(input), new Packer(type, routing), uid);
  }

  private <T> SingleOutputStreamOperator<RowData> attach(
      DataStream<T> input,
      OneInputStreamOperator<T, RowData> operator,
      Relation relation,
      String uid) {
    return input
        .transform(
            relation.getClass().getSimpleName() + " " + table.name(),
            InternalTypeInfo.of(Types.row(relation.columns())),
            operator)
        .uid(uid);
  }

  private static DataStream<RowData> typed(DataStream<RowData> rows, RowType columns) {
    InternalTypeInfo<RowData> type = InternalTypeInfo.of(columns);
    return rows.getType().equals(type) ? rows : rows.map(row -> row, type);
  }
}
