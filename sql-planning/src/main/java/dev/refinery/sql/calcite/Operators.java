package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeTransforms;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.util.Optionality;
import org.apache.calcite.util.Static;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.planner.calcite.FlinkContext;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.catalog.FunctionCatalogOperatorTable;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.sql.FlinkSqlOperatorTable;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;

/**
 * What SQL can call: users' functions, then those that Refinery adds or types otherwise, then
 * Flink's.
 */
final class Operators implements SqlOperatorTable {
  private static final SqlReturnTypeInference ANY_DOUBLE =
      ReturnTypes.DOUBLE.andThen(SqlTypeTransforms.FORCE_NULLABLE);
  private static final SqlReturnTypeInference ARRAY =
      ReturnTypes.TO_ARRAY.andThen(SqlTypeTransforms.FORCE_NULLABLE);
  private static final SqlReturnTypeInference FIRST = ReturnTypes.ARG0_FORCE_NULLABLE;
  private static final SqlReturnTypeInference FIRST_VALUE =
      common(0).andThen(SqlTypeTransforms.LEAST_NULLABLE);
  private static final SqlOperandTypeChecker ARRAY_AND_VALUE =
      OperandTypes.family(SqlTypeFamily.ARRAY, SqlTypeFamily.ANY);

  static final SqlOperator ARRAY_AGG = aggregate("ARRAY_AGG", ARRAY, OperandTypes.ANY);
  static final SqlOperator ARRAY_AGG_OF_VALUES =
      aggregate("ARRAY_AGG IGNORE NULLS", ARRAY, OperandTypes.ANY);

  private static final SqlOperatorTable OWN =
      SqlOperatorTables.of(
          Stream.concat(
                  Stream.of(
                          "STDDEV",
                          "STDDEV_POP",
                          "STDDEV_SAMP",
                          "VARIANCE",
                          "VAR_POP",
                          "VAR_SAMP",
                          "MEDIAN")
                      .map(name -> aggregate(name, ANY_DOUBLE, OperandTypes.NUMERIC)),
                  Stream.of(
                      ARRAY_AGG,
                      ARRAY_AGG_OF_VALUES,
                      aggregate(
                          "LISTAGG",
                          ReturnTypes.explicit(SqlTypeName.VARCHAR, VarCharType.MAX_LENGTH)
                              .andThen(SqlTypeTransforms.FORCE_NULLABLE),
                          OperandTypes.STRING.or(OperandTypes.STRING_STRING)),
                      aggregate("BOOL_OR", FIRST, OperandTypes.BOOLEAN),
                      aggregate("BOOL_AND", FIRST, OperandTypes.BOOLEAN),
                      aggregate("MAX_BY", FIRST, OperandTypes.ANY_ANY),
                      aggregate("MIN_BY", FIRST, OperandTypes.ANY_ANY),
                      aggregate("ANY_VALUE", FIRST, OperandTypes.ANY),
                      aggregate("FIRST_VALUE", FIRST, OperandTypes.ANY),
                      aggregate("LAST_VALUE", FIRST, OperandTypes.ANY),
                      aggregate("NTH_VALUE", FIRST, OperandTypes.ANY_NUMERIC),
                      aggregate("PERCENTILE_CONT", ANY_DOUBLE, OperandTypes.NUMERIC),
                      SqlStdOperatorTable.PERCENTILE_DISC,
                      SqlLibraryOperators.ILIKE,
                      SqlLibraryOperators.NOT_ILIKE,
                      scalar("COALESCE", FIRST_VALUE, OperandTypes.ONE_OR_MORE),
                      // Flink would round the second operand to the type of the elements.
                      scalar("ARRAY_CONTAINS", ReturnTypes.BOOLEAN_NULLABLE, ARRAY_AND_VALUE),
                      scalar("ARRAY_POSITION", ReturnTypes.INTEGER_NULLABLE, ARRAY_AND_VALUE),
                      scalar("ARRAY_REMOVE", ReturnTypes.ARG0, ARRAY_AND_VALUE),
                      scalar("ARRAY_APPEND", Operators::widened, ARRAY_AND_VALUE),
                      scalar("ARRAY_PREPEND", Operators::widened, ARRAY_AND_VALUE),
                      scalar("IFNULL", FIRST_VALUE, OperandTypes.ANY_ANY),
                      scalar("GREATEST", common(0), OperandTypes.ONE_OR_MORE),
                      scalar(
                          "MAP_UNION",
                          common(0),
                          OperandTypes.repeat(
                              SqlOperandCountRanges.from(1),
                              OperandTypes.family(SqlTypeFamily.MAP))),
                      scalar("LEAST", common(0), OperandTypes.ONE_OR_MORE),
                      scalar(
                          "IF",
                          common(1),
                          OperandTypes.family(
                              SqlTypeFamily.BOOLEAN, SqlTypeFamily.ANY, SqlTypeFamily.ANY)),
                      scalar(
                          "DATE_TRUNC",
                          ReturnTypes.ARG1_NULLABLE,
                          OperandTypes.family(SqlTypeFamily.CHARACTER, SqlTypeFamily.DATETIME)),
                      scalar(
                          "TIMESTAMPADD",
                          ReturnTypes.cascade(Operators::shifted, SqlTypeTransforms.TO_NULLABLE),
                          requireNonNull(
                              SqlStdOperatorTable.TIMESTAMP_ADD.getOperandTypeChecker())),
                      scalar(
                          "TIMESTAMPDIFF",
                          ReturnTypes.BIGINT_NULLABLE,
                          requireNonNull(
                              SqlStdOperatorTable.TIMESTAMP_DIFF.getOperandTypeChecker()))))
              .toList());

  private final SqlOperatorTable catalog;

  Operators(FlinkContext flink, FlinkTypeFactory types) {
    catalog =
        new FunctionCatalogOperatorTable(
            flink.getFunctionCatalog(),
            flink.getCatalogManager().getDataTypeFactory(),
            types,
            flink.getRexFactory());
  }

  /** The type that holds all operands from this one on, without losing digits. */
  private static SqlReturnTypeInference common(int from) {
    return call -> common(call, call.collectOperandTypes().subList(from, call.getOperandCount()));
  }

  private static RelDataType common(SqlOperatorBinding call, List<RelDataType> types) {
    RelDataType common = call.getTypeFactory().leastRestrictive(types);
    if (common == null) {
      throw ((SqlCallBinding) call).newError(Static.RESOURCE.needSameTypeParameter());
    }
    return common;
  }

  /** An array that also holds the second operand. */
  private static RelDataType widened(SqlOperatorBinding call) {
    RelDataType array = call.getOperandType(0);
    RelDataType element = requireNonNullElse(array.getComponentType(), array);
    return SqlTypeUtil.createArrayType(
        call.getTypeFactory(),
        common(call, List.of(element, call.getOperandType(1))),
        array.isNullable());
  }

  /** The type of TIMESTAMPADD, which has room for its unit. */
  private static RelDataType shifted(SqlOperatorBinding call) {
    RelDataType from = call.getOperandType(2);
    int digits =
        switch (requireNonNullElse(call.getOperandLiteralValue(0, TimeUnit.class), TimeUnit.DAY)) {
          case HOUR, MINUTE, SECOND -> 0;
          case MILLISECOND -> 3;
          case MICROSECOND -> 6;
          case NANOSECOND -> 9;
          default -> -1;
        };
    RelDataTypeFactory types = call.getTypeFactory();
    if (digits < 0 || from.getSqlTypeName() == SqlTypeName.TIME) {
      return from;
    }
    return SqlTypeUtil.isDate(from)
        ? types.createSqlType(
            SqlTypeName.TIMESTAMP, Math.max(digits, TimestampType.DEFAULT_PRECISION))
        : types.createSqlType(from.getSqlTypeName(), Math.max(digits, from.getPrecision()));
  }

  private static SqlOperator scalar(
      String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
    return new SqlFunction(
        name, SqlKind.OTHER_FUNCTION, result, null, operands, SqlFunctionCategory.SYSTEM);
  }

  private static SqlOperator aggregate(
      String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
    return new SqlAggFunction(
        name,
        null,
        SqlKind.OTHER_FUNCTION,
        result,
        null,
        operands,
        SqlFunctionCategory.SYSTEM,
        false,
        false,
        Optionality.OPTIONAL) {
      @Override
      public boolean allowsNullTreatment() {
        return name.endsWith("_VALUE");
      }
    };
  }

  /** The class of the project that an operator stands for, or Refinery's {@code SURROGATE_KEY}. */
  static Optional<UserDefinedFunction> userFunction(SqlOperator operator) {
    FunctionDefinition definition =
        operator instanceof BridgingSqlFunction function
            ? function.getDefinition()
            : operator instanceof BridgingSqlAggFunction aggregate
                ? aggregate.getDefinition()
                : null;
    return definition instanceof UserDefinedFunction function
        ? Optional.of(function)
        : Optional.empty();
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    List<SqlOperator> listed = new ArrayList<>();
    catalog.lookupOperatorOverloads(name, category, syntax, listed, matcher);
    List<SqlOperator> own =
        OWN.getOperatorList().stream()
            .filter(
                operator ->
                    name.isSimple()
                        && operator.getName().equalsIgnoreCase(name.getSimple())
                        && operator.getSyntax().family == syntax.family)
            .toList();
    if (own.isEmpty() || listed.stream().anyMatch(operator -> userFunction(operator).isPresent())) {
      found.addAll(listed);
      FlinkSqlOperatorTable.instance(true)
          .lookupOperatorOverloads(name, category, syntax, found, matcher);
    } else {
      found.addAll(own);
    }
  }

  @Override
  public List<SqlOperator> getOperatorList() {
    return OWN.getOperatorList();
  }
}
