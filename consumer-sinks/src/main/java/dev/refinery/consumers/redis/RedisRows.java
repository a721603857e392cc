package dev.refinery.consumers.redis;

import com.google.common.hash.Hashing;
import dev.refinery.consumers.destination.KeyedRows;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.RowValues;
import dev.refinery.sql.functions.SurrogateKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** A table's rows as hashes: a field for each column that is not null. */
final class RedisRows extends KeyedRows<String, Map<String, String>> {
  private static final String NULL = "%null";

  private final List<String> columns;
  private final Function<RowData, List<@Nullable Object>> converter;

  RedisRows(TableSnapshot snapshot, List<String> key) {
    super(snapshot, key);
    columns = snapshot.columns().getFieldNames();
    converter = RowValues.converter(snapshot.columns());
  }

  /** Without the table's prefix. */
  @Override
  protected String key(List<@Nullable Object> parts) {
    StringJoiner key = new StringJoiner(":");
    for (Object part : parts) {
      key.add(part == null ? NULL : keyText(part).replace("%", "%25").replace(":", "%3A"));
    }
    return key.toString();
  }

  /** A number is the same in any type, so a key keeps its name when its column widens. */
  private static String keyText(Object part) {
    // A table tells -0.0 from 0.0, so that one keeps its sign.
    boolean negativeZero = part instanceof Number n && Double.compare(n.doubleValue(), -0.0) == 0;
    return RowValues.toText(negativeZero ? part : SurrogateKey.byValue(part));
  }

  @Override
  protected Map<String, String> value(RowData row) {
    List<@Nullable Object> values = converter.apply(row);
    Map<String, String> fields = new LinkedHashMap<>();
    for (int i = 0; i < values.size(); i++) {
      Object value = values.get(i);
      if (value != null) {
        fields.put(columns.get(i), RowValues.toText(value));
      }
    }
    return fields;
  }

  /** A sum, as Redis gives a hash's fields in any order. */
  @Override
  protected long digest(Map<String, String> fields) {
    long sum = 0;
    for (Map.Entry<String, String> field : fields.entrySet()) {
      sum +=
          Hashing.murmur3_128()
              .newHasher()
              .putInt(field.getKey().length())
              .putUnencodedChars(field.getKey())
              .putUnencodedChars(field.getValue())
              .hash()
              .asLong();
    }
    return sum;
  }
}
