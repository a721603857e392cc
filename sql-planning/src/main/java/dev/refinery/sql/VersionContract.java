package dev.refinery.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/**
 * The columns that a version has given its readers.
 *
 * @param columns a row type, as SQL
 * @param sources the type of each source column beneath it, which tells a number that has widened
 *     there from one that changed SQL gives another type
 * @param provisional whether a source beneath it has had no record, so that structs may yet grow
 */
record VersionContract(String columns, Map<String, String> sources, boolean provisional) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<LogicalTypeRoot> WIDENING =
      List.of(
          LogicalTypeRoot.INTEGER,
          LogicalTypeRoot.BIGINT,
          LogicalTypeRoot.DECIMAL,
          LogicalTypeRoot.FLOAT,
          LogicalTypeRoot.DOUBLE);

  static VersionContract parse(String json) {
    try {
      return JSON.readValue(json, VersionContract.class);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  String toJson() {
    return JSON.valueToTree(this).toString();
  }

  /** The same columns, each with its promised type where that holds all of its values. */
  RowType conform(RowType given) {
    RowType promised = row();
    List<RowType.RowField> fields = new ArrayList<>();
    for (RowType.RowField field : given.getFields()) {
      int index = promised.getFieldIndex(field.getName());
      boolean held = index >= 0 && holds(promised.getTypeAt(index), field.getType());
      fields.add(held ? promised.getFields().get(index) : field);
    }
    return new RowType(false, fields);
  }

  /** How a later plan breaks this promise, and how to keep it. */
  Optional<String> breach(VersionContract later) {
    RowType before = row();
    RowType after = later.row();
    if (!before.getFieldNames().equals(after.getFieldNames())) {
      return Optional.of(
          "its columns would be %s instead of %s. List the same names in the same order."
              .formatted(after.getFieldNames(), before.getFieldNames()));
    }
    boolean mayWiden = !Maps.difference(sources, later.sources).entriesDiffering().isEmpty();
    for (int i = 0; i < before.getFieldCount(); i++) {
      LogicalType was = before.getTypeAt(i);
      LogicalType is = after.getTypeAt(i);
      if (!keeps(was, is, mayWiden)) {
        return Optional.of(
            "its column \"%s\" would be %s instead of %s. Restate it as CAST(... AS %<s)."
                .formatted(
                    before.getFieldNames().get(i), is.asSummaryString(), was.asSummaryString()));
      }
    }
    return Optional.empty();
  }

  private boolean keeps(LogicalType was, LogicalType is, boolean mayWiden) {
    if (was.getTypeRoot() != is.getTypeRoot()) {
      int rank = WIDENING.indexOf(was.getTypeRoot());
      return mayWiden && rank >= 0 && WIDENING.indexOf(is.getTypeRoot()) > rank;
    } else if (was instanceof DecimalType old && is instanceof DecimalType now) {
      return old.copy(true).equals(now.copy(true))
          || (mayWiden && now.getPrecision() >= old.getPrecision());
    } else if (was instanceof RowType old
        && is instanceof RowType now
        && !old.getFieldNames().equals(now.getFieldNames())) {
      return provisional;
    }
    return IntStream.range(0, was.getChildren().size())
        .allMatch(i -> keeps(was.getChildren().get(i), is.getChildren().get(i), mayWiden));
  }

  private static boolean holds(LogicalType wide, LogicalType narrow) {
    if (wide instanceof DecimalType room && narrow.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      int scale = LogicalTypeChecks.getScale(narrow);
      int whole = LogicalTypeChecks.getPrecision(narrow) - scale;
      return room.getScale() >= scale && room.getPrecision() - room.getScale() >= whole;
    }
    return narrow.is(LogicalTypeRoot.INTEGER)
        ? wide.isAnyOf(LogicalTypeRoot.BIGINT, LogicalTypeRoot.DOUBLE)
        : narrow.is(LogicalTypeRoot.FLOAT) && wide.is(LogicalTypeRoot.DOUBLE);
  }

  private RowType row() {
    return (RowType) LogicalTypeParser.parse(columns, VersionContract.class.getClassLoader());
  }
}
