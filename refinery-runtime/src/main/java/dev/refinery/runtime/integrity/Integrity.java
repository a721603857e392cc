package dev.refinery.runtime.integrity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ListMultimap;
import dev.refinery.model.Rule;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.KeyColumns;
import dev.refinery.sql.session.Feed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Adds rules and references to a job, whether in a stream or in batch. */
public final class Integrity {
  /** What is said of a row or a record that fails a rule. */
  public static final RowType REJECT_COLUMNS =
      texts(List.of("source", "rule", "action", "message"));

  public static final List<String> ORPHAN_KEY = List.of("child", "parent", "missing_key");

  public static final RowType ORPHAN_COLUMNS =
      new RowType(
          false,
          ImmutableList.<RowType.RowField>builder()
              .addAll(texts(ORPHAN_KEY).getFields())
              .add(new RowType.RowField("row_count", new BigIntType()))
              .build());

  private final String namespace;
  private final Feed feed;
  private final Steps steps;
  private final ListMultimap<String, DataStream<RowData>> held = ArrayListMultimap.create();
  private final Map<String, DataStream<RowData>> rejects = new HashMap<>();

  /** Parents, and the children whose orphans are counted, are read from {@code feed}. */
  public Integrity(String namespace, Feed feed, Steps steps) {
    this.namespace = namespace;
    this.feed = feed;
    this.steps = steps;
  }

  /** Those rows of a table's SQL that belong in the table. Call it once for each table. */
  public DataStream<RowData> admit(TablePlan table, DataStream<RowData> candidates) {
    DataStream<RowData> rows = candidates;
    List<Link> holds = table.checks().holds();
    for (int i = 0; i < holds.size(); i++) {
      Holding holding = new Holding(table.columns());
      SingleOutputStreamOperator<RowData> released =
          holding.release(withParent(rows, holding, holds.get(i), table.name() + "/hold/" + i));
      held.put(table.name(), released.getSideOutput(holding.held()));
      rows = released;
    }
    List<CompiledRule> rules = table.checks().rules();
    if (rules.isEmpty()) {
      return rows;
    }
    SingleOutputStreamOperator<RowData> passed = RuleGate.attach(rows, table);
    rejects.put(table.name(), passed.getSideOutput(RuleGate.REJECTS));
    return rules.stream().anyMatch(each -> each.rule().onFail() == Rule.OnFail.FAIL)
        ? steps.unlessFailed(table.name(), passed)
        : passed;
  }

  private DataStream<RowData> withParent(
      DataStream<RowData> rows, Holding holding, Link link, String uid) {
    DataStream<RowData> children = holding.withKey(rows, link.columns());
    if (link.key().isEmpty()) {
      return Holding.withNoParent(children);
    }
    Read parents = read(link.parent(), link.key().topLevel());
    return steps.leftJoin(uid, children, Holding.keys(parents.rows, parents.text(link.key())));
  }

  /**
   * The {@link #REJECT_COLUMNS} of a table that has rules, and has been given to {@link #admit}.
   */
  public DataStream<RowData> rejects(TablePlan table) {
    return requireNonNull(rejects.get(table.name()));
  }

  /** Of at least one link. Each child that holds rows must have been given to {@link #admit}. */
  public DataStream<RowData> orphans(List<Link> links) {
    List<DataStream<RowData>> mentions = new ArrayList<>();
    for (String child : links.stream().map(Link::child).distinct().toList()) {
      List<Link> own = links.stream().filter(link -> link.child().equals(child)).toList();
      Read stored =
          read(
              child,
              own.stream().flatMap(l -> l.columns().topLevel().stream()).distinct().toList());
      mentions.add(Mentions.byChild(stored.rows, stored.columns, own));
      held.get(child)
          .forEach(rows -> mentions.add(Mentions.byChild(rows, Fields.of(rows.getType()), own)));
    }
    Set<String> parents = new HashSet<>();
    for (Link link : links) {
      if (!link.key().isEmpty() && parents.add(link.parent())) {
        Read stored = read(link.parent(), link.key().topLevel());
        mentions.add(Mentions.byParent(stored.rows, link.parent(), stored.text(link.key())));
      }
    }
    return steps.orphans(mentions.stream().reduce((a, b) -> a.union(b)).orElseThrow());
  }

  private record Read(DataStream<RowData> rows, RowType columns) {
    KeyText text(KeyColumns key) {
      return new KeyText(key, columns);
    }
  }

  /** With the types that the table has now, as a struct may have grown since it was planned. */
  private Read read(String table, List<String> columns) {
    Feed.Rows rows = feed.read(namespace, table, columns);
    return new Read(rows.stream(), Fields.only(columns, rows.table()));
  }

  static RowType texts(List<String> names) {
    return new RowType(
        false,
        names.stream().map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE)).toList());
  }
}
