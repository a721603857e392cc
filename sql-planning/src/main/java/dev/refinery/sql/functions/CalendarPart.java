package dev.refinery.sql.functions;

import java.time.Duration;
import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentTypeStrategy;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.Signature;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * A timestamp's day or its time of day, again as a timestamp. Flink splits one by a division that
 * rounds towards 1970, so before then it gives the next day and a negative hour.
 */
public abstract class CalendarPart extends ScalarFunction {
  public static final String DAY = "REFINERY_MIDNIGHT";
  public static final String TIME = "REFINERY_TIME_OF_DAY";
  private static final long serialVersionUID = 1L;
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  /** The day's midnight. */
  public static final class Day extends CalendarPart {
    private static final long serialVersionUID = 1L;

    public @Nullable TimestampData eval(@Nullable TimestampData moment) {
      return moment == null
          ? null
          : TimestampData.fromEpochMillis(
              Math.floorDiv(moment.getMillisecond(), DAY_MILLIS) * DAY_MILLIS);
    }
  }

  /** The same time on the first day of 1970. */
  public static final class Time extends CalendarPart {
    private static final long serialVersionUID = 1L;

    public @Nullable TimestampData eval(@Nullable TimestampData moment) {
      return moment == null
          ? null
          : TimestampData.fromEpochMillis(
              Math.floorMod(moment.getMillisecond(), DAY_MILLIS), moment.getNanoOfMillisecond());
    }
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.sequence(new AnyTimestamp()))
        .outputTypeStrategy(CalendarPart::timestamp)
        .build();
  }

  private static Optional<DataType> timestamp(CallContext call) {
    return Optional.of(call.getArgumentDataTypes().get(0))
        .filter(type -> type.getLogicalType().is(LogicalTypeFamily.TIMESTAMP))
        .map(DataType::toInternal);
  }

  private static final class AnyTimestamp implements ArgumentTypeStrategy {
    @Override
    public Optional<DataType> inferArgumentType(CallContext call, int position, boolean strict) {
      return timestamp(call);
    }

    @Override
    public Signature.Argument getExpectedArgument(FunctionDefinition function, int position) {
      return Signature.Argument.ofGroup("TIMESTAMP");
    }
  }
}
