package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import dev.refinery.sql.algebra.Types;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.DelegatingTypeSystem;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.calcite.FlinkTypeSystem;
import org.apache.flink.table.types.logical.DecimalType;
import org.jspecify.annotations.Nullable;

/** Flink's types, but for the results that would lose digits in them. */
final class ExactTypes extends FlinkTypeFactory {
  private static final int QUOTIENT_SCALE_MIN = 6;

  ExactTypes(ClassLoader loader) {
    super(loader, new Results());
  }

  /** An interval's digits are no part of its type, as in {@code INTERVAL '365' DAY}. */
  @Override
  public RelDataType createSqlIntervalType(SqlIntervalQualifier qualifier) {
    return super.createSqlIntervalType(
        ParseRewrites.withDigits(qualifier, RelDataType.PRECISION_NOT_SPECIFIED));
  }

  @Override
  public @Nullable RelDataType leastRestrictive(List<RelDataType> types) {
    boolean nullable = types.stream().anyMatch(RelDataType::isNullable);
    if (Coercion.mixesDatesAndTimestamps(types)) {
      return createTypeWithNullability(
          requireNonNull(
              leastRestrictive(types.stream().filter(SqlTypeUtil::isTimestamp).toList())),
          nullable);
    }
    if (types.stream().anyMatch(SqlTypeUtil::isDate)
        && types.stream().anyMatch(ExactTypes::hasHours)) {
      // The type of their sum.
      return createTypeWithNullability(createSqlType(SqlTypeName.TIMESTAMP, 3), nullable);
    }
    RelDataType common = super.leastRestrictive(types);
    if (common != null && SqlTypeUtil.isTimestamp(common)) {
      int digits =
          types.stream()
              .filter(SqlTypeUtil::isTimestamp)
              .mapToInt(RelDataType::getPrecision)
              .max()
              .orElse(0);
      return digits > common.getPrecision()
          ? createTypeWithNullability(createSqlType(common.getSqlTypeName(), digits), nullable)
          : common;
    }
    if (common == null || !SqlTypeUtil.isDecimal(common)) {
      return common;
    }
    int scale =
        types.stream()
            .filter(SqlTypeUtil::isDecimal)
            .mapToInt(RelDataType::getScale)
            .max()
            .orElse(0);
    return createFieldTypeFromLogicalType(
        Types.decimal(whole(common), scale).copy(common.isNullable()));
  }

  private static boolean hasHours(RelDataType type) {
    return SqlTypeName.DAY_INTERVAL_TYPES.contains(type.getSqlTypeName())
        && type.getSqlTypeName() != SqlTypeName.INTERVAL_DAY;
  }

  private static int whole(RelDataType exact) {
    return exact.getPrecision() - exact.getScale();
  }

  private static final class Results extends DelegatingTypeSystem {
    Results() {
      super(FlinkTypeSystem.INSTANCE);
    }

    @Override
    public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
      return SqlTypeUtil.isIntType(argument)
          ? like(types, argument, SqlTypeName.BIGINT)
          : super.deriveSumType(types, argument);
    }

    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
      return SqlTypeUtil.isIntType(argument)
          ? like(types, argument, SqlTypeName.DOUBLE)
          : super.deriveAvgAggType(types, argument);
    }

    private static RelDataType like(
        RelDataTypeFactory types, RelDataType argument, SqlTypeName name) {
      return types.createTypeWithNullability(types.createSqlType(name), argument.isNullable());
    }

    @Override
    public @Nullable RelDataType deriveDecimalPlusType(
        RelDataTypeFactory types, RelDataType one, RelDataType other) {
      return ofDecimals(
          types,
          one,
          other,
          () ->
              Types.decimal(
                  Math.max(whole(one), whole(other)) + 1,
                  Math.max(one.getScale(), other.getScale())));
    }

    @Override
    public @Nullable RelDataType deriveDecimalMultiplyType(
        RelDataTypeFactory types, RelDataType one, RelDataType other) {
      return ofDecimals(
          types,
          one,
          other,
          () -> Types.decimal(whole(one) + whole(other) + 1, one.getScale() + other.getScale()));
    }

    @Override
    public @Nullable RelDataType deriveDecimalDivideType(
        RelDataTypeFactory types, RelDataType one, RelDataType other) {
      return ofDecimals(
          types,
          one,
          other,
          () -> {
            int whole = whole(one) + other.getScale();
            int scale = Math.max(QUOTIENT_SCALE_MIN, one.getScale() + other.getPrecision() + 1);
            return Types.decimal(
                whole,
                whole + scale > DecimalType.MAX_PRECISION
                    ? Math.max(scale, Types.WIDE_SCALE)
                    : scale);
          });
    }

    private static @Nullable RelDataType ofDecimals(
        RelDataTypeFactory types,
        RelDataType one,
        RelDataType other,
        Supplier<DecimalType> result) {
      boolean applies =
          SqlTypeUtil.isExactNumeric(one)
              && SqlTypeUtil.isExactNumeric(other)
              && (SqlTypeUtil.isDecimal(one) || SqlTypeUtil.isDecimal(other));
      return applies
          ? ((FlinkTypeFactory) types).createFieldTypeFromLogicalType(result.get().copy(false))
          : null;
    }
  }
}
