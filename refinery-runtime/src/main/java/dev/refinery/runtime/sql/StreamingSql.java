package dev.refinery.runtime.sql;

import com.google.common.base.Suppliers;
import dev.refinery.lake.TableName;
import dev.refinery.runtime.follow.Ticks;
import dev.refinery.runtime.integrity.Integrity;
import dev.refinery.runtime.integrity.StreamSteps;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.session.Feed;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Adds planned tables' SQL to a streaming job. */
public final class StreamingSql implements PlanWiring.Job {
  private final String namespace;
  private final Consumer<SingleOutputStreamOperator<?>> reporters;
  private final Feed feed;
  private final Integrity integrity;
  private final Map<String, Function<List<String>, Feed.Rows>> changelogs = new HashMap<>();
  private final Supplier<DataStream<Boolean>> ticks;
  private final Supplier<DataStream<RowData>> today;

  /**
   * SQL reads the tables given to {@link #provide}, and all others from {@code upstream}.
   *
   * @param namespace of the job's own tables
   * @param reporters is given each operator that reports to the committer
   */
  public StreamingSql(
      StreamExecutionEnvironment env,
      String namespace,
      Feed upstream,
      InstantSource clock,
      Consumer<SingleOutputStreamOperator<?>> reporters) {
    this.namespace = namespace;
    this.reporters = reporters;
    feed =
        (space, table, columns) -> {
          Function<List<String>, Feed.Rows> changelog = changelogs.get(table);
          return changelog == null
              ? upstream.read(space, table, columns)
              : changelog.apply(columns);
        };
    integrity = new Integrity(namespace, feed, new StreamSteps(namespace, reporters));
    ticks = Suppliers.memoize(() -> Ticks.once(env, "sql/constants"));
    today =
        Suppliers.memoize(
            () -> {
              SingleOutputStreamOperator<RowData> date =
                  ticks()
                      .transform(
                          "Current date",
                          InternalTypeInfo.of(RowType.of(Types.DATE)),
                          new CurrentDate(namespace, clock))
                      .uid("constants/date");
              reporters.accept(date);
              return date;
            });
  }

  @Override
  public DataStream<Boolean> ticks() {
    return ticks.get();
  }

  @Override
  public DataStream<RowData> today() {
    return today.get();
  }

  @Override
  public void watch(SingleOutputStreamOperator<?> operator) {
    reporters.accept(operator);
  }

  /** {@code changelog} gives a new stream of the columns that it is asked for. */
  public void provide(String table, Function<List<String>, Feed.Rows> changelog) {
    changelogs.put(table, changelog);
  }

  /** The table's changelog, before netting. */
  public DataStream<RowData> run(TablePlan table) {
    return integrity.admit(
        table,
        new PlanWiring(new TableName(namespace, table.name()), feed, this)
            .changelog(table.query(), table.columns()));
  }

  /** The changelog of what is said of the rows that fail a table's rules, once it has been run. */
  public DataStream<RowData> rejects(TablePlan table) {
    return integrity.rejects(table);
  }

  /** The changelog of the orphans of some links, once all their tables have been provided. */
  public DataStream<RowData> orphans(List<Link> links) {
    return integrity.orphans(links);
  }
}
