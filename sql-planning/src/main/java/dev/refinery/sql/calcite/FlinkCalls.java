package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Literal;
import dev.refinery.sql.algebra.Operator;
import dev.refinery.sql.algebra.UserCode;
import dev.refinery.sql.scalar.RowFailure;
import dev.refinery.sql.scalar.Scalars;
import dev.refinery.sql.scalar.UserInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexRangeRef;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql2rel.InitializerExpressionFactory;
import org.apache.calcite.sql2rel.NullInitializerExpressionFactory;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.functions.FunctionKind;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.apache.flink.table.planner.calcite.FlinkConvertletTable;
import org.apache.flink.table.planner.calcite.FlinkRexBuilder;
import org.apache.flink.table.planner.calcite.FlinkSqlCallBinding;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.codegen.CodeGenUtils;
import org.apache.flink.table.planner.codegen.CodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ConstantCodeGeneratorContext;
import org.apache.flink.table.planner.codegen.ExprCodeGenerator;
import org.apache.flink.table.planner.codegen.FunctionCodeGenerator;
import org.apache.flink.table.planner.codegen.GeneratedExpression;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlAggFunction;
import org.apache.flink.table.planner.functions.bridging.BridgingSqlFunction;
import org.apache.flink.table.planner.functions.inference.CallBindingCallContext;
import org.apache.flink.table.planner.utils.InternalConfigOptions;
import org.apache.flink.table.runtime.generated.GeneratedFunction;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInferenceUtil;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.NullType;
import org.apache.flink.table.types.logical.RowType;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;
import scala.Option;

/**
 * Binds one call of a function by its name: to Refinery's code if there is some, and else to
 * Flink's or a user's.
 */
final class FlinkCalls implements SqlRexContext {
  /** These tell from an argument's shape, not its value, what it means. */
  private static final Set<String> NESTING =
      Set.of("JSON_OBJECT", "JSON_ARRAY", "JSON", "OVERLAPS");

  private static final Set<String> CLOCKS =
      Set.of(
          "CURRENT_TIMESTAMP",
          "CURRENT_ROW_TIMESTAMP",
          "NOW",
          "LOCALTIMESTAMP",
          "CURRENT_TIME",
          "LOCALTIME",
          "PROCTIME");

  private final QueryBinder query;
  private final ExprBinder exprs;
  private final RexBuilder rex;

  private final StringBuilder name = new StringBuilder();
  private final List<SqlNode> leaves = new ArrayList<>();

  FlinkCalls(QueryBinder query, ExprBinder exprs) {
    this.query = query;
    this.exprs = exprs;
    rex = new FlinkRexBuilder(query.validator.getTypeFactory());
  }

  Expr scalar(SqlCall written, LogicalType type) {
    SqlCall call = permuted(written);
    collect(call);
    List<Expr> args = exprs.all(leaves);
    Optional<UserDefinedFunction> user = Operators.userFunction(call.getOperator());
    if (user.filter(function -> function.getKind() != FunctionKind.SCALAR).isPresent()) {
      throw new ValidationException(
          "%s is a table function. Join to it: FROM t, LATERAL TABLE(%<s(...))."
              .formatted(call.getOperator().getName()));
    }
    Call own = Call.of(name.toString(), type, args);
    Optional<String> sized = sizedType(call);
    Call exact =
        sized
            .map(spelled -> Call.of(own.name() + " SIZED", type, args.get(0), Literal.of(spelled)))
            .orElse(own);
    if (user.isEmpty()
        && (exact.is("CAST") || exact.is("TRY_CAST"))
        && (args.get(0).type() instanceof NullType || args.get(0).type().equals(type))) {
      return Scalars.cast(args.get(0), type);
    } else if (user.isEmpty() && isOwn(exact, call)) {
      return Scalars.fold(exact);
    }
    boolean isClock =
        user.isEmpty()
            && (CLOCKS.contains(own.name()) || (own.is("UNIX_TIMESTAMP") && args.isEmpty()));
    boolean deterministic =
        !isClock
            && user.map(UserDefinedFunction::isDeterministic)
                .orElseGet(call.getOperator()::isDeterministic);
    return new Call(
        new Operator.Generated(
            own.name() + sized.map(spelled -> " " + spelled).orElse(""),
            deterministic,
            user.isPresent() ? generate(call, written) : builtIn(own, call, written)),
        args,
        type);
  }

  private static boolean isOwn(Call call, SqlCall written) {
    try {
      return Scalars.has(call);
    } catch (RowFailure e) {
      throw mistake(written, String.valueOf(e.getMessage()));
    }
  }

  /** With its place, as the validator writes it. */
  private static ValidationException mistake(SqlCall call, String message) {
    SqlParserPos at = call.getParserPosition();
    return new ValidationException(
        "At line %d, column %d: %s".formatted(at.getLineNum(), at.getColumnNum(), message));
  }

  /** The type of a cast, if it gives a length to text or bytes, which plain types do not have. */
  private Optional<String> sizedType(SqlCall call) {
    return Optional.of(call)
        .filter(cast -> cast.operandCount() == 2 && cast.operand(1) instanceof SqlDataTypeSpec)
        .map(cast -> FlinkTypeFactory.toLogicalType(query.validator.deriveType(exprs.scope, cast)))
        .filter(Scalars::hasLength)
        .map(LogicalType::asSerializableString);
  }

  /** Flink validates more calls than it can write code for, or compile. */
  private GeneratedFunction<MapFunction<RowData, Object>> builtIn(
      Call own, SqlCall call, SqlCall written) {
    try {
      GeneratedFunction<MapFunction<RowData, Object>> code = generate(call, written);
      // Flink's own way to compile prints the code that fails.
      SimpleCompiler compiler = new SimpleCompiler();
      compiler.setParentClassLoader(query.flink.getClassLoader());
      compiler.cook(code.getCode());
      return code;
    } catch (ValidationException e) {
      throw e;
    } catch (CompileException | RuntimeException | AssertionError e) {
      throw mistake(
          call,
          "Cannot apply '%s' to (%s)%s"
              .formatted(
                  call.getOperator().getName(),
                  own.args().stream()
                      .map(arg -> arg.type().asSummaryString())
                      .collect(joining(", ")),
                  own.name().endsWith("CAST") ? " for " + own.type().asSummaryString() : ""));
    }
  }

  /** Its rows, as an array. */
  Expr tableFunction(SqlCall written) {
    SqlCall call = permuted(written);
    if (!(call.getOperator() instanceof BridgingSqlFunction function)
        || function.getDefinition().getKind() != FunctionKind.TABLE) {
      throw new ValidationException(
          call.getOperator().getName()
              + " is not a table function, so it cannot stand in LATERAL TABLE.");
    }
    UserCode code = userCode(call);
    return new Call(
        new Operator.UserTable(code),
        Lists.transform(call.getOperandList(), this::argument),
        new ArrayType(code.result().getLogicalType()));
  }

  private Expr argument(SqlNode node) {
    return node.getKind() == SqlKind.DEFAULT
        ? Literal.nullOf(exprs.typeOf(node))
        : exprs.bind(node);
  }

  private SqlCall permuted(SqlCall call) {
    return call.getOperator() instanceof BridgingSqlFunction
        ? new FlinkSqlCallBinding(query.validator, exprs.scope, call).permutedCall()
        : call;
  }

  /** A table or aggregate function, as it is for this call's types. */
  UserCode userCode(SqlCall call) {
    DataTypeFactory types = query.flink.getCatalogManager().getDataTypeFactory();
    FunctionDefinition definition =
        call.getOperator() instanceof BridgingSqlFunction table
            ? table.getDefinition()
            : ((BridgingSqlAggFunction) call.getOperator()).getDefinition();
    String function = call.getOperator().getName();
    CallContext context =
        new CallBindingCallContext(
            types, definition, new SqlCallBinding(query.validator, exprs.scope, call), null, null);
    UserDefinedFunction instance =
        UserDefinedFunctionHelper.createSpecializedFunction(
            function,
            definition,
            context,
            PlannerBase.class.getClassLoader(),
            query.flink.getTableConfig(),
            null);
    TypeInferenceUtil.Result inferred =
        TypeInferenceUtil.runTypeInference(instance.getTypeInference(types), context, null);
    UserCode code =
        new UserCode(
            function.toUpperCase(Locale.ROOT),
            instance,
            List.copyOf(inferred.getExpectedArgumentTypes()),
            inferred.getStateInfos().values().stream()
                .findFirst()
                .map(TypeInferenceUtil.StateInfo::getDataType)
                .orElse(null),
            inferred.getOutputDataType());
    String method =
        code.accumulator() == null
            ? UserDefinedFunctionHelper.TABLE_EVAL
            : UserDefinedFunctionHelper.AGGREGATE_ACCUMULATE;
    if (UserInstance.find(code, method).isEmpty()) {
      throw new ValidationException(
          "%s has no method %s for the arguments %s"
              .formatted(instance.getClass().getName(), method, code.args()));
    }
    return code;
  }

  /** Takes a call's keywords into its name, and its expressions as its arguments. */
  private void collect(SqlCall call) {
    String function = call.getOperator().getName().toUpperCase(Locale.ROOT);
    name.append(function);
    for (SqlNode operand : call.getOperandList()) {
      if (operand instanceof SqlIntervalQualifier unit) {
        name.append(' ')
            .append(
                unit.timeFrameName != null
                    ? unit.timeFrameName.toUpperCase(Locale.ROOT)
                    : unit.timeUnitRange.name());
      } else if (operand instanceof SqlLiteral literal
          && literal.getTypeName() == SqlTypeName.SYMBOL) {
        name.append(' ').append(((Enum<?>) requireNonNull(literal.getValue())).name());
      } else if (NESTING.contains(function)
          && operand instanceof SqlCall inner
          && (NESTING.contains(inner.getOperator().getName())
              || (function.equals("OVERLAPS") && inner.getKind() == SqlKind.ROW))) {
        name.append(" (").append(leaves.size()).append(' ');
        collect(inner);
        name.append(' ').append(leaves.size()).append(')');
      } else if (operand != null
          && !(operand instanceof SqlDataTypeSpec)
          && operand.getKind() != SqlKind.DEFAULT) {
        if (NESTING.contains(function) && SqlUtil.isNullLiteral(operand, false)) {
          // The validator has given it the type ANY, for which Flink has none.
          query.validator.setValidatedNodeType(
              operand,
              getTypeFactory()
                  .createTypeWithNullability(
                      getTypeFactory().createSqlType(SqlTypeName.VARCHAR), true));
        }
        leaves.add(operand);
      }
    }
  }

  private GeneratedFunction<MapFunction<RowData, Object>> generate(SqlCall call, SqlCall written) {
    RelDataType type = query.validator.deriveType(exprs.scope, written);
    query.validator.setValidatedNodeType(call, type);
    RexNode value = rex.ensureType(type, convertCall(call), true);
    RowType input =
        RowType.of(
            leaves.stream()
                .map(
                    leaf ->
                        FlinkTypeFactory.toLogicalType(
                            query.validator.deriveType(exprs.scope, leaf)))
                .toArray(LogicalType[]::new));
    // A clock is read once for the whole query.
    Configuration settings = new Configuration(query.flink.getTableConfig().getConfiguration());
    settings.set(InternalConfigOptions.TABLE_QUERY_START_EPOCH_TIME, query.startedAt);
    settings.set(InternalConfigOptions.TABLE_QUERY_START_LOCAL_TIME, query.startedAt);
    settings.set(
        InternalConfigOptions.TABLE_QUERY_CURRENT_DATABASE,
        query.flink.getCatalogManager().getCurrentDatabase());
    CodeGeneratorContext context =
        new ConstantCodeGeneratorContext(settings, query.flink.getClassLoader());
    GeneratedExpression result =
        new ExprCodeGenerator(context, false)
            .bindInput(input, "in", Option.empty())
            .generateExpression(value);
    String body =
        "%s\nif (%s) { return null; }\nreturn (%s) %s;"
            .formatted(
                result.code(),
                result.nullTerm(),
                CodeGenUtils.primitiveTypeTermForType(result.resultType()),
                result.resultTerm());
    if (Operators.userFunction(call.getOperator()).isEmpty()) {
      body =
          "try { %s } catch (Exception e) { throw new %s(\"%s has no value: \" + e.getMessage()); }"
              .formatted(body, RowFailure.class.getName(), call.getOperator().getName());
    }
    @SuppressWarnings("unchecked")
    Class<MapFunction<RowData, Object>> kind =
        (Class<MapFunction<RowData, Object>>) (Class<?>) MapFunction.class;
    return FunctionCodeGenerator.generateFunction(
        context,
        "Call",
        kind,
        body,
        result.resultType(),
        input,
        "in",
        Option.empty(),
        Option.empty(),
        "out",
        "context");
  }

  @Override
  public RexNode convertExpression(SqlNode node) {
    int index = Iterables.indexOf(leaves, leaf -> leaf == node);
    // Flink has no constant for an interval of many digits.
    if (node instanceof SqlLiteral literal && !(node instanceof SqlIntervalLiteral)) {
      return convertLiteral(literal);
    } else if (index >= 0) {
      return rex.makeInputRef(query.validator.deriveType(exprs.scope, node), index);
    }
    return node instanceof SqlIntervalQualifier unit
        ? rex.makeIntervalLiteral(unit)
        : convertCall((SqlCall) node);
  }

  private RexNode convertCall(SqlCall call) {
    SqlRexConvertlet convertlet = FlinkConvertletTable.INSTANCE.get(call);
    if (convertlet == null) {
      throw QueryBinder.unsupported(call);
    }
    return convertlet.convertCall(this, call);
  }

  @Override
  public RexNode convertLiteral(SqlLiteral literal) {
    return new SqlToRelConverter(
            null,
            query.validator,
            null,
            query.cluster,
            FlinkConvertletTable.INSTANCE,
            SqlToRelConverter.config())
        .convertExpression(query.validator.resolveLiteral(literal));
  }

  @Override
  public int getGroupCount() {
    return -1;
  }

  @Override
  public RexBuilder getRexBuilder() {
    return rex;
  }

  @Override
  public RexRangeRef getSubQueryExpr(SqlCall call) {
    throw QueryBinder.unsupported(call);
  }

  @Override
  public RelDataTypeFactory getTypeFactory() {
    return rex.getTypeFactory();
  }

  @Override
  public InitializerExpressionFactory getInitializerExpressionFactory() {
    return NullInitializerExpressionFactory.INSTANCE;
  }

  @Override
  public SqlValidator getValidator() {
    return query.validator;
  }
}
