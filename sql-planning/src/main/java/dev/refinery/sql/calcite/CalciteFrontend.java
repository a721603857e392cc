package dev.refinery.sql.calcite;

import dev.refinery.sql.algebra.Column;
import dev.refinery.sql.algebra.PlanText;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Selection;
import dev.refinery.sql.frontend.Frontend;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.frontend.SqlTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.parser.SqlParseException;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlConformance;
import org.apache.calcite.sql.validate.SqlDelegatingConformance;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.flink.sql.parser.validate.FlinkSqlConformance;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.calcite.FlinkCalciteSqlValidator;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.delegation.PlannerContext;
import org.apache.flink.table.planner.operations.PlannerQueryOperation;
import org.apache.flink.table.planner.plan.FlinkCalciteCatalogReader;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Flink's dialect, with Refinery's types and functions. */
public final class CalciteFrontend implements Frontend {
  private static final String CATALOG = "default_catalog";

  private static final SqlConformance CONFORMANCE =
      new SqlDelegatingConformance(FlinkSqlConformance.DEFAULT) {
        @Override
        public boolean isGroupByOrdinal() {
          return true;
        }

        @Override
        public boolean isBangEqualAllowed() {
          return true;
        }

        @Override
        public boolean isPercentRemainderAllowed() {
          return true;
        }

        @Override
        public boolean isSortByOrdinal() {
          return true;
        }

        @Override
        public boolean isSortByAlias() {
          return true;
        }
      };

  private static final SqlValidator.Config VALIDATION =
      SqlValidator.Config.DEFAULT
          .withIdentifierExpansion(true)
          .withDefaultNullCollation(NullCollation.LOW)
          .withConformance(CONFORMANCE)
          .withTypeCoercionEnabled(true)
          .withTypeCoercionFactory(Coercion::new);

  private final PlannerContext flink;
  private final FrameworkConfig config;
  private final ExactTypes types;
  private final SqlOperatorTable operators;

  /** A table in Calcite's catalog. */
  static final class CatalogTable extends AbstractTable {
    final SqlTable table;

    CatalogTable(SqlTable table) {
      this.table = table;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory factory) {
      return ((FlinkTypeFactory) factory).buildRelNodeRowType(table.columns());
    }
  }

  private record Validated(SqlNode query, FlinkCalciteSqlValidator validator) {
    RowType columns() {
      RelDataType type = validator.getValidatedNodeType(query);
      return RowType.of(
          type.getFieldList().stream()
              .map(field -> FlinkTypeFactory.toLogicalType(field.getType()))
              .toArray(LogicalType[]::new),
          SqlValidatorUtil.uniquify(type.getFieldNames(), SqlValidatorUtil.EXPR_SUGGESTER, true)
              .toArray(String[]::new));
    }
  }

  public CalciteFrontend(Planner planner) {
    flink = ((PlannerBase) planner).plannerContext();
    config = flink.createFrameworkConfig();
    types = new ExactTypes(flink.getFlinkContext().getClassLoader());
    operators = new Operators(flink.getFlinkContext(), types);
    BatchProgram.setIn(flink.getFlinkContext().getTableConfig());
  }

  @Override
  public Outline outline(String sql) {
    return Outliner.of(parse(sql));
  }

  @Override
  public RowType validate(String sql, String namespace, Collection<SqlTable> tables) {
    return validated(sql, namespace, tables).columns();
  }

  @Override
  public Bound bind(String sql, String namespace, Collection<SqlTable> tables, Column.Ids ids) {
    Validated validated = validated(sql, namespace, tables);
    return new Bound(
        new QueryBinder(validated.validator, flink, ids).selection(validated.query),
        validated.columns());
  }

  @Override
  public QueryOperation inBatch(
      Selection plan, List<String> names, Function<Relation.Scan, QueryOperation> scans) {
    return new PlannerQueryOperation(
        new BatchExport(flink, scans).of(plan, names), () -> PlanText.of(plan.rows()));
  }

  /**
   * A column hides a selected alias of its name, so an alias is put in only where validation fails
   * on it.
   */
  private Validated validated(String sql, String namespace, Collection<SqlTable> tables) {
    Set<SqlParserPos> aliases = new HashSet<>();
    while (true) {
      ParseRewrites rewrites = new ParseRewrites(aliases);
      SqlNode query = rewrites.apply(parse(sql));
      FlinkCalciteSqlValidator validator =
          new FlinkCalciteSqlValidator(
              operators,
              catalog(namespace, tables),
              types,
              VALIDATION,
              null,
              flink.getCluster(),
              config);
      try {
        return new Validated(validator.validate(query), validator);
      } catch (CalciteContextException e) {
        if (!rewrites.aliasAt(e.getPosLine(), e.getPosColumn()).map(aliases::add).orElse(false)) {
          throw e;
        }
      }
    }
  }

  private SqlNode parse(String sql) {
    ParseChecks.checkChains(sql);
    try {
      SqlParser.Config parsing = config.getParserConfig().withConformance(CONFORMANCE);
      List<SqlNode> statements = SqlParser.create(sql, parsing).parseStmtList();
      if (statements.size() != 1 || !statements.get(0).isA(SqlKind.QUERY)) {
        throw new ValidationException("Unsupported SQL query");
      }
      ParseChecks.check(statements.get(0));
      return statements.get(0);
    } catch (SqlParseException e) {
      if (e.getCause() instanceof StackOverflowError tooDeep) {
        throw tooDeep;
      }
      throw new SqlParserException(e.getMessage(), e);
    }
  }

  private FlinkCalciteCatalogReader catalog(String namespace, Collection<SqlTable> tables) {
    Map<String, Map<String, Table>> byNamespace = new HashMap<>(Map.of(namespace, new HashMap<>()));
    tables.forEach(
        table ->
            byNamespace
                .computeIfAbsent(table.namespace(), unused -> new HashMap<>())
                .put(table.name(), new CatalogTable(table)));
    CalciteSchema root = CalciteSchema.createRootSchema(false, false);
    CalciteSchema catalog = root.add(CATALOG, new AbstractSchema());
    byNamespace.forEach((name, own) -> own.forEach(catalog.add(name, new AbstractSchema())::add));
    return new FlinkCalciteCatalogReader(
        root,
        List.of(List.of(CATALOG, namespace), List.of(CATALOG)),
        types,
        CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "true"));
  }
}
