package dev.refinery.runtime.sql;

import com.google.common.collect.Lists;
import dev.refinery.lake.TableName;
import dev.refinery.rows.Change;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.Varints;
import dev.refinery.runtime.flow.Routing;
import dev.refinery.runtime.operator.GroupStep;
import dev.refinery.runtime.operator.KeyedPages;
import dev.refinery.runtime.operator.Outcome;
import dev.refinery.runtime.operator.Results;
import dev.refinery.sql.aggregate.Accumulator;
import dev.refinery.sql.aggregate.Aggregator;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.RowFacts;
import dev.refinery.sql.algebra.Types;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;

/**
 * GROUP BY. A group's accumulators are one value of the state, with pages for those that keep many
 * values.
 */
final class GroupAggregate extends GroupStep {
  private static final long serialVersionUID = 1L;

  private final List<Column> input;
  private final List<Column> keys;
  private final Map<Column, AggregateCall> calls;
  private final boolean appendOnly;
  private transient RowFormat rowFormat;
  private transient RowFormat keyFormat;
  private transient List<Aggregator> aggregators;
  private transient Results results;

  GroupAggregate(TableName table, Relation.Aggregate plan) {
    super(table);
    input = plan.input().columns();
    keys = List.copyOf(plan.keys().keySet());
    calls = plan.calls();
    appendOnly = RowFacts.isAppendOnly(plan.input());
  }

  @Override
  protected void open() throws Exception {
    super.open();
    rowFormat = new RowFormat(Types.row(input));
    keyFormat = new RowFormat(Types.row(keys));
    aggregators =
        calls.values().stream()
            .map(call -> new Aggregator(call, input, appendOnly, sql.evaluator))
            .toList();
    results = new Results(keys, calls.keySet(), sql);
    // Without keys, there is a group even before the first row.
    if (keys.isEmpty() && context.isNew() && context.isFirstSubtask()) {
      unsettle(Routing.NO_KEY);
    }
  }

  @Override
  protected void apply(Packed key, KeyedPages state, List<Change> changes, boolean settles)
      throws IOException {
    Group group = new Group(state);
    state.read(group::read);
    for (Change change : changes) {
      RowData row = rowFormat.unpack(change.row());
      group.rows += change.sign();
      for (Accumulator accumulator : group.accumulators) {
        accumulator.add(row, change.sign());
      }
    }
    if (settles && group.rows == 0 && !keys.isEmpty()) {
      results.retract(() -> keyFormat.unpack(key), group.outcome);
      state.clear();
      return;
    } else if (settles) {
      group.outcome =
          results.replace(
              () -> keyFormat.unpack(key),
              group.outcome,
              Lists.transform(group.accumulators, accumulator -> accumulator::result));
    }
    state.write(group::write);
  }

  private final class Group {
    final List<Accumulator> accumulators = new ArrayList<>(aggregators.size());
    long rows;
    Outcome outcome = Outcome.NONE;

    Group(KeyedPages state) {
      aggregators.forEach(
          each -> accumulators.add(each.create(state.part(2 * accumulators.size()))));
    }

    void read(DataInputDeserializer in) throws IOException {
      rows = Varints.read(in);
      outcome = Outcome.read(in);
      for (Accumulator accumulator : accumulators) {
        accumulator.read(in);
      }
    }

    void write(DataOutputSerializer out) throws IOException {
      Varints.write(rows, out);
      outcome.write(out);
      for (Accumulator accumulator : accumulators) {
        accumulator.write(out);
      }
    }
  }
}
