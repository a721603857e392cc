package dev.refinery.sql.scalar;

import dev.refinery.rows.RowValues;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Types;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.table.utils.DateTimeUtils;
import org.jspecify.annotations.Nullable;

/** Dates and times, all in UTC. */
final class Calendar {
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private Calendar() {}

  static @Nullable Eval implement(Call call, List<Eval> args) {
    return switch (call.name()) {
      case "TO_MICROS" -> Eval.strict(args.get(0), value -> micros(call.arg(0).type(), value));
      case "FROM_MICROS" -> Eval.strict(args.get(0), micros -> RowValues.fromMicros((Long) micros));
      default -> null;
    };
  }

  private static long micros(LogicalType type, Object value) {
    return value instanceof TimestampData moment
        ? RowValues.toMicros(moment)
        : ((Number) value).longValue() * 1000 * (type instanceof DateType ? DAY_MILLIS : 1);
  }

  static Eval.@Nullable Unary cast(LogicalType from, LogicalType to) {
    if (to.is(LogicalTypeFamily.TIMESTAMP) && from instanceof DateType) {
      return day -> TimestampData.fromEpochMillis((Integer) day * DAY_MILLIS);
    } else if (to.is(LogicalTypeFamily.TIMESTAMP) && from.is(LogicalTypeFamily.TIMESTAMP)) {
      int precision = LogicalTypeChecks.getPrecision(to);
      return precision >= LogicalTypeChecks.getPrecision(from)
          ? moment -> moment
          : moment -> DateTimeUtils.truncate((TimestampData) moment, precision);
    } else if (to instanceof DateType && from.is(LogicalTypeFamily.TIMESTAMP)) {
      return moment -> (int) Math.floorDiv(((TimestampData) moment).getMillisecond(), DAY_MILLIS);
    } else if (to instanceof DateType && Types.isText(from)) {
      return text -> {
        try {
          return (int) LocalDate.parse(text.toString()).toEpochDay();
        } catch (DateTimeException e) {
          throw new RowFailure("'%s' is no date".formatted(text));
        }
      };
    }
    return null;
  }
}
