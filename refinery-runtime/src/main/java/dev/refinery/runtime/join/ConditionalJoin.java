package dev.refinery.runtime.join;

import com.google.common.collect.Lists;
import dev.refinery.lake.TableName;
import dev.refinery.rows.NetChange;
import dev.refinery.rows.Packed;
import dev.refinery.sql.algebra.Band;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Conditions;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.scalar.Eval;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * A join with a condition besides equal columns. Each row keeps its number of partners, where that
 * matters.
 */
final class ConditionalJoin extends JoinStep {
  private static final long serialVersionUID = 1L;

  private final List<Column> leftColumns;
  private final List<Column> rightColumns;
  private final List<Column> pairColumns;
  private final Expr condition;
  private final @Nullable Band band;
  private transient List<Eval> conjuncts;
  private transient IndexedRows left;
  private transient IndexedRows right;

  ConditionalJoin(TableName table, JoinShape shape, Relation.Join join, Expr condition) {
    super(table, shape);
    this.condition = condition;
    leftColumns = join.left().columns();
    rightColumns = join.right().columns();
    pairColumns = Stream.concat(leftColumns.stream(), rightColumns.stream()).toList();
    band =
        Band.in(condition, join.left(), join.right())
            .filter(
                found ->
                    Stream.of(found.point(), found.low(), found.high())
                        .allMatch(Column.class::isInstance))
            .orElse(null);
  }

  @Override
  protected void open() {
    super.open();
    conjuncts = sql.evaluator.compile(Conditions.conjuncts(condition), pairColumns);
    left = new IndexedRows(band, true, leftColumns, sql.evaluator);
    right = new IndexedRows(band, false, rightColumns, sql.evaluator);
  }

  /** A change, and how many partners it has met. */
  private static final class Arrival {
    final NetChange change;
    final RowData row;
    final IndexedRows.Span span;
    long partners;

    Arrival(NetChange change, RowData row, IndexedRows.Span span) {
      this.change = change;
      this.row = row;
      this.span = span;
    }
  }

  @Override
  void apply(JoinInput input, Packed key, List<NetChange> changes, List<RowData> rows)
      throws IOException {
    IndexedRows own = input.left ? left : right;
    IndexedRows others = input.left ? right : left;
    own.load(input.rows.at(key));
    others.load(other(input).rows.at(key));
    List<Arrival> arrivals = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      arrivals.add(new Arrival(changes.get(i), rows.get(i), own.spanOf(rows.get(i))));
    }
    // In order, each page is read and written once.
    arrivals.sort(
        Comparator.<Arrival, byte[]>comparing(
                arrival -> arrival.span.low(), Arrays::compareUnsigned)
            .thenComparing(arrival -> arrival.change.identity().bytes(), Arrays::compareUnsigned));
    for (List<Arrival> together : Lists.partition(arrivals, band == null ? arrivals.size() : 1)) {
      others.forEachNear(together.get(0).span, partner -> meet(input, together, others, partner));
    }
    boolean watched = shape.type().watchesPartners(input.left);
    for (Arrival arrival : arrivals) {
      own.add(arrival.span, arrival.change, watched ? arrival.partners : 0);
      emitSingle(input, arrival.row, arrival.partners > 0, arrival.change.count());
    }
    own.save();
    others.save();
  }

  private void meet(
      JoinInput input, List<Arrival> arrivals, IndexedRows others, IndexedRows.Kept kept) {
    JoinInput other = other(input);
    RowData partner = other.format.unpack(kept.row());
    long partners = kept.partners();
    for (Arrival arrival : arrivals) {
      RowData pair = pair(input, arrival.row, partner);
      long copies = arrival.change.count() * kept.copies();
      if (holdsFor(pair, copies)) {
        arrival.partners += kept.copies();
        partners += arrival.change.count();
        sql.emit(pair, shape.type().yieldsPairs() ? copies : 0);
      }
    }
    if (partners != kept.partners() && shape.type().watchesPartners(other.left)) {
      others.setPartners(kept, partners);
      if ((partners > 0) != (kept.partners() > 0)) {
        emitSingle(other, partner, kept.partners() > 0, -kept.copies());
        emitSingle(other, partner, partners > 0, kept.copies());
      }
    }
  }

  private boolean holdsFor(RowData pair, long copies) {
    try {
      return Eval.allHold(conjuncts, pair);
    } catch (RuntimeException e) {
      sql.failing.add(pair, pairColumns, e, copies);
      return false;
    }
  }
}
