package dev.refinery.sql.scalar;

import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.jspecify.annotations.Nullable;

/** Functions of arrays and maps. Their elements are equal and ordered as in a comparison. */
final class Containers {
  private Containers() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    LogicalType type = call.type();
    LogicalType first = args.isEmpty() ? type : call.arg(0).type();
    if (call.is("ARRAY")) {
      List<Eval> values = Casts.all(call, args, i -> element(type));
      return row -> array(values.stream().map(value -> value.of(row)));
    } else if (call.is("MAP")) {
      List<Eval> values = Casts.all(call, args, i -> type.getChildren().get(i % 2));
      return row -> {
        List<@Nullable Object> keys = new ArrayList<>();
        List<@Nullable Object> entries = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
          (i % 2 == 0 ? keys : entries).add(values.get(i).of(row));
        }
        return map(type, keys, entries);
      };
    } else if (first instanceof MapType map) {
      return ofMap(call, args, map);
    }
    return first instanceof ArrayType array ? ofArray(call, args, array.getElementType()) : null;
  }

  private static @Nullable Eval ofMap(Call call, List<Eval> args, MapType type) {
    if (call.is("CARDINALITY")) {
      return Eval.strict(args.get(0), map -> ((MapData) map).size());
    } else if (call.is("MAP_UNION")) {
      return Eval.strict(
          Casts.all(call, args, i -> call.type()),
          maps -> {
            List<@Nullable Object> keys = new ArrayList<>();
            List<@Nullable Object> values = new ArrayList<>();
            for (Object map : maps) {
              keys.addAll(list(element(call.type()), ((MapData) map).keyArray()));
              values.addAll(list(call.type().getChildren().get(1), ((MapData) map).valueArray()));
            }
            return map(call.type(), keys, values);
          });
    } else if (!call.is("ITEM")) {
      return null;
    }
    BiPredicate<@Nullable Object, @Nullable Object> equal = equality(type.getKeyType(), call);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.getValueType());
    return Eval.strict(
        args.get(0),
        args.get(1),
        (map, key) -> {
          int index = indexOf(list(type.getKeyType(), ((MapData) map).keyArray()), key, equal);
          return index < 0 ? null : getter.getElementOrNull(((MapData) map).valueArray(), index);
        });
  }

  private static Eval withElement(Call call, List<Eval> args) {
    List<Eval> wide = Casts.all(call, args, i -> i == 0 ? call.type() : element(call.type()));
    return row -> {
      Object value = wide.get(0).of(row);
      if (value == null) {
        return null;
      }
      List<@Nullable Object> all = list(element(call.type()), value);
      all.add(call.is("ARRAY_APPEND") ? all.size() : 0, wide.get(1).of(row));
      return array(all.stream());
    };
  }

  private static @Nullable Eval ofArray(Call call, List<Eval> args, LogicalType element) {
    Eval array = args.get(0);
    return switch (call.name()) {
      case "CARDINALITY" -> Eval.strict(array, value -> ((ArrayData) value).size());
      case "ELEMENT" ->
          Eval.strict(
              array,
              value -> {
                List<@Nullable Object> all = list(element, value);
                if (all.size() > 1) {
                  throw new RowFailure("ELEMENT needs one element, not " + all.size());
                }
                return all.isEmpty() ? null : all.get(0);
              });
      case "ITEM" -> {
        if (Literal.integer(call.arg(1)).orElse(1) < 1) {
          throw new RowFailure("An array's first element is at 1");
        }
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(element);
        yield Args.strict(
            args,
            a ->
                a.count(1) < 1 || a.count(1) > a.get(0, ArrayData.class).size()
                    ? null
                    : getter.getElementOrNull(a.get(0, ArrayData.class), a.count(1) - 1));
      }
      case "ARRAY_MAX", "ARRAY_MIN" -> {
        Comparator<Object> order = order(element, call.is("ARRAY_MAX"));
        yield Eval.strict(
            array,
            value ->
                list(element, value).stream().filter(Objects::nonNull).max(order).orElse(null));
      }
      case "ARRAY_SORT" ->
          Args.strict(
              args,
              a -> {
                boolean ascending = a.size() < 2 || a.get(1, Boolean.class);
                Comparator<Object> order = order(element, ascending);
                return array(
                    list(element, a.get(0)).stream()
                        .sorted(
                            (a.size() < 3 ? ascending : a.get(2, Boolean.class))
                                ? Comparator.nullsFirst(order)
                                : Comparator.nullsLast(order)));
              });
      case "ARRAY_POSITION" -> {
        BiPredicate<@Nullable Object, @Nullable Object> equal = equality(element, call);
        yield Args.strict(args, a -> indexOf(list(element, a.get(0)), a.get(1), equal) + 1);
      }
      case "ARRAY_CONTAINS", "ARRAY_REMOVE" -> {
        BiPredicate<@Nullable Object, @Nullable Object> equal = equality(element, call);
        yield row -> {
          Object value = array.of(row);
          Object wanted = args.get(1).of(row);
          if (value == null) {
            return null;
          }
          return call.is("ARRAY_CONTAINS")
              ? (Object) (indexOf(list(element, value), wanted, equal) >= 0)
              : array(list(element, value).stream().filter(each -> !equal.test(each, wanted)));
        };
      }
      case "ARRAY_APPEND", "ARRAY_PREPEND" -> withElement(call, args);
      case "ARRAY_DISTINCT", "ARRAY_UNION", "ARRAY_EXCEPT", "ARRAY_INTERSECT" -> asSets(call, args);
      case "MAP_FROM_ARRAYS" ->
          Args.strict(
              args,
              a ->
                  map(
                      call.type(),
                      list(element, a.get(0)),
                      list(element(call.arg(1).type()), a.get(1))));
      default -> null;
    };
  }

  /** Each element comes once, at its first place. */
  private static Eval asSets(Call call, List<Eval> args) {
    LogicalType element = element(call.type());
    Comparator<@Nullable Object> order = Comparator.nullsFirst(Comparisons.order(element));
    return Args.strict(
        Casts.all(call, args, i -> call.type()),
        a -> {
          List<@Nullable Object> all = list(element, a.get(0));
          List<@Nullable Object> others = a.size() > 1 ? list(element, a.get(1)) : List.of();
          Set<@Nullable Object> seen = new TreeSet<>(order);
          if (call.is("ARRAY_UNION")) {
            all.addAll(others);
          } else {
            seen.addAll(others);
          }
          return array(all.stream().filter(call.is("ARRAY_INTERSECT") ? seen::remove : seen::add));
        });
  }

  /** A key that comes twice has its last value. */
  private static MapData map(
      LogicalType type, List<@Nullable Object> keys, List<@Nullable Object> values) {
    if (keys.size() != values.size()) {
      throw new RowFailure("A map of %d keys has %d values".formatted(keys.size(), values.size()));
    }
    Map<@Nullable Object, @Nullable Object> firsts =
        new TreeMap<>(Comparator.nullsFirst(Comparisons.order(element(type))));
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(firsts.computeIfAbsent(keys.get(i), key -> key), values.get(i));
    }
    return Nested.toMap(type, entries);
  }

  /** Of an element and the call's second argument. Nulls are equal. */
  private static BiPredicate<@Nullable Object, @Nullable Object> equality(
      LogicalType element, Call call) {
    LogicalType common = Comparisons.common(element, call.arg(1).type());
    Eval.Unary own = Casts.implicit(element, common);
    Eval.Unary theirs = Casts.implicit(call.arg(1).type(), common);
    Comparator<Object> order = Comparisons.order(common);
    return (one, other) ->
        (one == null || other == null)
            ? (one == null && other == null)
            : order.compare(own.apply(one), theirs.apply(other)) == 0;
  }

  private static int indexOf(
      List<@Nullable Object> all,
      @Nullable Object wanted,
      BiPredicate<@Nullable Object, @Nullable Object> equal) {
    return IntStream.range(0, all.size())
        .filter(i -> equal.test(all.get(i), wanted))
        .findFirst()
        .orElse(-1);
  }

  private static Comparator<Object> order(LogicalType type, boolean ascending) {
    return ascending ? Comparisons.order(type) : Comparisons.order(type).reversed();
  }

  private static LogicalType element(LogicalType container) {
    return Types.inRow(container.getChildren().get(0));
  }

  private static List<@Nullable Object> list(LogicalType element, Object array) {
    return Nested.elements(element, (ArrayData) array);
  }

  private static ArrayData array(Stream<? extends @Nullable Object> elements) {
    return new GenericArrayData(elements.toArray());
  }
}
