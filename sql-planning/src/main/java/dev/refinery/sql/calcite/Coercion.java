package dev.refinery.sql.calcite;

import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/**
 * Lets a date be compared with a timestamp, and NULL go without a type. As in Flink, nothing else
 * is converted unasked.
 */
final class Coercion extends TypeCoercionImpl {
  Coercion(RelDataTypeFactory types, SqlValidator validator) {
    super(types, validator);
  }

  static boolean mixesDatesAndTimestamps(List<RelDataType> types) {
    return types.stream().anyMatch(SqlTypeUtil::isDate)
        && types.stream().anyMatch(SqlTypeUtil::isTimestamp)
        && types.stream()
            .allMatch(
                type ->
                    SqlTypeUtil.isDate(type)
                        || SqlTypeUtil.isTimestamp(type)
                        || SqlTypeUtil.isNull(type));
  }

  @Override
  public boolean binaryComparisonCoercion(SqlCallBinding call) {
    List<RelDataType> types = call.collectOperandTypes();
    if (!mixesDatesAndTimestamps(types)) {
      return false;
    }
    RelDataType timestamp =
        types.stream().filter(SqlTypeUtil::isTimestamp).findFirst().orElseThrow();
    for (int i = 0; i < types.size(); i++) {
      if (SqlTypeUtil.isDate(types.get(i))) {
        coerceOperandType(call.getScope(), call.getCall(), i, timestamp);
      }
    }
    return true;
  }

  @Override
  public boolean inOperationCoercion(SqlCallBinding call) {
    return false;
  }

  @Override
  public boolean binaryArithmeticCoercion(SqlCallBinding call) {
    return false;
  }

  @Override
  public boolean caseWhenCoercion(SqlCallBinding call) {
    return false;
  }

  @Override
  public boolean builtinFunctionCoercion(
      SqlCallBinding call, List<RelDataType> types, List<SqlTypeFamily> families) {
    return false;
  }

  @Override
  public boolean userDefinedFunctionCoercion(
      SqlValidatorScope scope, SqlCall call, SqlFunction function) {
    return false;
  }

  @Override
  public @Nullable RelDataType getWiderTypeFor(List<RelDataType> types, boolean stringPromotion) {
    return null;
  }

  @Override
  public @Nullable RelDataType implicitCast(RelDataType type, SqlTypeFamily expected) {
    return null;
  }
}
