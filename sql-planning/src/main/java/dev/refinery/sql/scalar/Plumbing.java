package dev.refinery.sql.scalar;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.refinery.rows.Packed;
import dev.refinery.rows.RowFormat;
import dev.refinery.rows.SortKey;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.SortField;
import dev.refinery.sql.algebra.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.data.binary.BinaryStringDataUtil;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The functions that SQL cannot name, in which the planner writes what it can. */
final class Plumbing {
  /** An array of the copies of a row, or of the windows of a time, is held in memory. */
  private static final int SERIES_MAX = 10_000_000;

  private Plumbing() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    LogicalType type = call.type();
    return switch (call.name()) {
      case "FIELD" -> {
        RowData.FieldGetter getter =
            RowData.createFieldGetter(type, (int) Literal.integer(call.arg(1)).orElseThrow());
        yield Eval.strict(args.get(0), struct -> getter.getFieldOrNull((RowData) struct));
      }
      case "STRUCT" ->
          row -> {
            RowData struct = Eval.row(args, row);
            struct.setRowKind(RowKind.INSERT);
            return struct;
          };
      case "CANONICAL" -> {
        RowFormat format = new RowFormat(RowType.of(type));
        yield Eval.strict(
            args.get(0),
            value -> {
              Object plain = withOneZero(type, value);
              return Types.isFloating(type)
                  ? plain
                  : format.canonical(GenericRowData.of(plain)).getField(0);
            });
      }
      case "PACKED" -> {
        RowFormat format = new RowFormat(Types.row(call.args()));
        yield Eval.strict(args.get(0), value -> format.pack(GenericRowData.of(value)).bytes());
      }
      case "UNPACKED" -> {
        RowFormat format = new RowFormat(RowType.of(type));
        yield Eval.strict(
            args.get(0), bytes -> format.unpack(new Packed((byte[]) bytes)).getField(0));
      }
      case "ALL_HOLD" -> row -> Eval.allHold(args, row);
      case "SORT_KEY" -> sortKey(call, args);
      case "ONLY_ROW" ->
          row -> {
            if (args.get(0).of(row) instanceof Long rows && rows > 1) {
              throw new RowFailure(
                  "A subquery that stands for one value has %d rows".formatted(rows));
            }
            return args.get(1).of(row);
          };
      case "SERIES" ->
          Eval.strict(args, values -> series((Long) values[0], (Long) values[1], (Long) values[2]));
      case "FLOOR_MOD" ->
          Eval.strict(
              args.get(0),
              args.get(1),
              (value, step) -> Math.floorMod((Long) value, (long) (Long) step));
      case "NTILE_OF" ->
          Eval.strict(
              args, values -> tile((Long) values[0] - 1, (Long) values[1], (Long) values[2]));
      case "ENTRIES" -> Eval.strict(args.get(0), map -> entries(call.arg(0).type(), (MapData) map));
      case "JOINED" ->
          Eval.strict(
              args.get(0),
              args.get(1),
              (texts, separator) ->
                  BinaryStringDataUtil.concatWs(
                      (BinaryStringData) separator,
                      Lists.transform(
                          Nested.elements(Types.STRING, (ArrayData) texts),
                          BinaryStringData.class::cast)));
      case "COUNTED" -> row -> counted(type, (ArrayData) args.get(0).of(row));
      default -> null;
    };
  }

  /** Also makes all NaNs one. */
  private static @Nullable Object withOneZero(LogicalType type, Object value) {
    if (value instanceof Double number) {
      return number.isNaN() ? Double.NaN : number + 0.0;
    } else if (value instanceof Float number) {
      return number.isNaN() ? Float.NaN : number + 0.0f;
    }
    return type.getChildren().isEmpty()
        ? value
        : Nested.map(
            type, type, value, (index, part) -> withOneZero(type.getChildren().get(index), part));
  }

  /** Each value is followed by whether it descends, and whether nulls come first. */
  private static Eval sortKey(Call call, List<Eval> args) {
    SortKey key =
        SortField.key(
            Lists.partition(call.args(), 3).stream()
                .map(
                    field ->
                        new SortField(
                            field.get(0),
                            field.get(1).equals(Literal.TRUE),
                            field.get(2).equals(Literal.TRUE)))
                .toList());
    return row -> {
      Object[] values = new Object[args.size() / 3];
      Arrays.setAll(values, i -> args.get(3 * i).of(row));
      return StringData.fromBytes(key.of(values));
    };
  }

  /** From the first number up to, but without, the last. */
  private static ArrayData series(long from, long to, long step) {
    long size = to <= from ? 0 : (to - from + step - 1) / step;
    if (size > SERIES_MAX) {
      throw new RowFailure(
          "One row would become %d, and the limit is %d".formatted(size, SERIES_MAX));
    }
    return new GenericArrayData(LongStream.range(0, size).map(i -> from + i * step).toArray());
  }

  /** The first tiles have one row more than the others. */
  private static long tile(long index, long rows, long tiles) {
    if (tiles < 1) {
      throw new RowFailure("NTILE needs at least one tile");
    }
    long size = rows / tiles;
    long inLarger = rows % tiles * (size + 1);
    return 1 + (index < inLarger ? index / (size + 1) : rows % tiles + (index - inLarger) / size);
  }

  private static ArrayData entries(LogicalType type, MapData map) {
    List<@Nullable Object> keys = Nested.elements(type.getChildren().get(0), map.keyArray());
    List<@Nullable Object> values = Nested.elements(type.getChildren().get(1), map.valueArray());
    return new GenericArrayData(
        IntStream.range(0, keys.size())
            .mapToObj(i -> GenericRowData.of(keys.get(i), values.get(i)))
            .toArray());
  }

  /** A multiset of sorted values. */
  private static MapData counted(LogicalType type, @Nullable ArrayData values) {
    LogicalType element = ((MapType) type).getKeyType();
    Map<Object, Integer> counts = new TreeMap<>(Comparisons.order(element));
    if (values != null) {
      Nested.elements(element, values)
          .forEach(value -> counts.merge(requireNonNull(value), 1, Integer::sum));
    }
    return Nested.toMap(type, counts);
  }
}
