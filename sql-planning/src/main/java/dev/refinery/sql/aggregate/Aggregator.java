package dev.refinery.sql.aggregate;

import com.google.common.collect.Lists;
import dev.refinery.rows.sorted.PageStore;
import dev.refinery.sql.algebra.AggregateCall;
import dev.refinery.sql.algebra.Aggregation;
import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.scalar.Eval;
import dev.refinery.sql.scalar.Evaluator;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Makes the accumulators of one aggregate call. */
public final class Aggregator {
  /** An accumulator that keeps more values than this is too large to be stored with each row. */
  private static final int COMPACT_VALUES_MAX = 16;

  private final AggregateCall call;
  private final Function<@Nullable PageStore, Accumulator> factory;

  /**
   * For rows of the columns {@code input}.
   *
   * @param appendOnly whether no row will be taken back, so that fewer need be kept
   */
  public Aggregator(
      AggregateCall call, List<Column> input, boolean appendOnly, Evaluator evaluator) {
    this.call = call;
    Function<@Nullable PageStore, Accumulator> plain = plain(call, input, appendOnly, evaluator);
    Eval filter = evaluator.compile(call.filter(), input);
    Function<RowData, byte[]> values =
        evaluator.sortKeys(Lists.transform(call.args(), SortField::ascending), input);
    factory =
        call.filter().equals(Literal.TRUE) && !call.distinct()
            ? plain
            : pages -> {
              Accumulator inner = plain.apply(pages == null ? null : pages.part(1));
              return new Selecting(inner, filter, call.distinct() ? values : null, pages);
            };
  }

  /** An empty one, which keeps what does not fit its own bytes in two parts of the store. */
  public Accumulator create(@Nullable PageStore pages) {
    return factory.apply(pages);
  }

  /** Whether an accumulator's size is bounded, if no row is taken back. */
  public boolean isCompact() {
    return call.function() instanceof Aggregation.Own own
        && !call.distinct()
        && switch (own) {
          case LIST, PERCENTILE, PERCENTILE_DISC -> false;
          case NTH -> Math.abs(position(call)) <= COMPACT_VALUES_MAX;
          default -> true;
        };
  }

  private static long position(AggregateCall call) {
    return Literal.integer(call.arg(1)).orElseThrow();
  }

  private static Function<@Nullable PageStore, Accumulator> plain(
      AggregateCall call, List<Column> input, boolean appendOnly, Evaluator evaluator) {
    if (call.function() instanceof Aggregation.User user) {
      return UserAccumulator.factory(user.code(), call, input, evaluator);
    }
    List<Eval> args = evaluator.compile(call.args(), input);
    Aggregation.Own function = (Aggregation.Own) call.function();
    return switch (function) {
      case COUNT, ROW_NUMBER -> pages -> new Count(args);
      case SUM, AVG, VAR_POP, VAR_SAMP -> pages -> new Moments(function, args.get(0), call.type());
      case RANK, DENSE_RANK -> {
        Function<RowData, byte[]> peers = evaluator.sortKeys(call.order(), input);
        yield pages -> new Rank(peers, function == Aggregation.Own.DENSE_RANK);
      }
      case MIN, MAX, NTH -> {
        long position =
            switch (function) {
              case MIN -> 1;
              case MAX -> -1;
              default -> position(call);
            };
        boolean byValue = function != Aggregation.Own.NTH;
        SortedValues.Layout layout =
            new SortedValues.Layout(
                byValue ? List.of(SortField.ascending(call.arg(0))) : call.order(),
                call.args().subList(0, 1),
                input,
                evaluator);
        yield pages -> new Pick(layout, pages, position, byValue, appendOnly);
      }
      case LIST -> {
        SortedValues.Layout layout =
            new SortedValues.Layout(call.order(), call.args(), input, evaluator);
        yield pages -> new Listing(layout, pages);
      }
      case PERCENTILE, PERCENTILE_DISC -> Percentile.factory(call, input, evaluator);
    };
  }
}
