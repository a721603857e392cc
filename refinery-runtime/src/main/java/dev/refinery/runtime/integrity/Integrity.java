package dev.refinery.runtime.integrity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.refinery.model.Rule;
import dev.refinery.sql.plan.CompiledRule;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.TablePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Adds rules and references to a job, whose rows are of the kind {@code S}: a stream's, or batch's.
 */
public final class Integrity<S> {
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

  private final Steps<S> steps;
  private final ListMultimap<String, Steps.Read<S>> held = ArrayListMultimap.create();
  private final Map<String, S> rejects = new HashMap<>();

  public Integrity(Steps<S> steps) {
    this.steps = steps;
  }

  /** Those rows of a table's SQL that belong in the table. Call it once for each table. */
  public S admit(TablePlan table, S candidates) {
    S rows = candidates;
    RowType columns = table.columns();
    for (int i = 0; i < table.checks().holds().size(); i++) {
      List<S> released =
          steps.apply(
              withParent(table, i, rows), Holding.release(columns), List.of(columns, columns));
      held.put(table.name(), new Steps.Read<>(released.get(Holding.HELD), columns));
      rows = released.get(0);
    }
    List<CompiledRule> rules = table.checks().rules();
    if (rules.isEmpty()) {
      return rows;
    }
    RuleGate gate = new RuleGate(table);
    List<S> outputs = steps.apply(rows, gate, gate.outputs());
    rejects.put(table.name(), outputs.get(RuleGate.REJECTS));
    return rules.stream().anyMatch(each -> each.rule().onFail() == Rule.OnFail.FAIL)
        ? steps.unlessFailed(table.name(), outputs.get(0), outputs.get(RuleGate.FAILURES))
        : outputs.get(0);
  }

  private S withParent(TablePlan table, int hold, S rows) {
    Link link = table.checks().holds().get(hold);
    RowType withKey = Holding.withText(table.columns());
    S children =
        steps.apply(rows, Holding.withKey(new KeyText(link.columns(), table.columns())), withKey);
    if (link.key().isEmpty()) {
      return steps.apply(children, Holding.withNoParent(), Holding.withText(withKey));
    }
    Steps.Read<S> parents = steps.read(link.parent(), link.key().topLevel());
    return steps.leftJoin(
        table.name(),
        hold,
        children,
        steps.apply(
            parents.rows(),
            Holding.onlyKey(new KeyText(link.key(), parents.columns())),
            Holding.KEY));
  }

  /**
   * The {@link #REJECT_COLUMNS} of a table that has rules, and has been given to {@link #admit}.
   */
  public S rejects(TablePlan table) {
    return requireNonNull(rejects.get(table.name()));
  }

  /** Of at least one link. Each child that holds rows must have been given to {@link #admit}. */
  public S orphans(List<Link> links) {
    List<S> mentions = new ArrayList<>();
    for (String child : links.stream().map(Link::child).distinct().toList()) {
      List<Link> own = links.stream().filter(link -> link.child().equals(child)).toList();
      Steps.Read<S> stored =
          steps.read(
              child,
              own.stream().flatMap(l -> l.columns().topLevel().stream()).distinct().toList());
      for (Steps.Read<S> each : Iterables.concat(List.of(stored), held.get(child))) {
        mentions.add(
            steps.apply(each.rows(), Mentions.byChild(each.columns(), own), Mentions.COLUMNS));
      }
    }
    Set<String> parents = new HashSet<>();
    for (Link link : links) {
      if (!link.key().isEmpty() && parents.add(link.parent())) {
        Steps.Read<S> stored = steps.read(link.parent(), link.key().topLevel());
        mentions.add(
            steps.apply(
                stored.rows(),
                Mentions.byParent(link.parent(), new KeyText(link.key(), stored.columns())),
                Mentions.COLUMNS));
      }
    }
    return steps.orphans(mentions.stream().reduce(steps::union).orElseThrow());
  }

  static RowType texts(List<String> names) {
    return new RowType(
        false,
        names.stream().map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE)).toList());
  }
}
