package dev.refinery.sql.calcite;

import static java.util.Objects.requireNonNull;

import dev.refinery.sql.text.Inexact;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Says whose value a bare name of a USING stands for. Calcite knows such a name only among the
 * selected, and there it overlooks a third table.
 */
final class UsingColumns extends SqlShuttle {
  private final SqlNode from;

  private UsingColumns(SqlNode from) {
    this.from = from;
  }

  static void qualifyIn(SqlSelect select) {
    if (!(select.getFrom() instanceof SqlJoin join)) {
      return;
    }
    UsingColumns names = new UsingColumns(join);
    select
        .getSelectList()
        .replaceAll(
            item -> {
              SqlNode value = requireNonNull(item.accept(names));
              return item instanceof SqlIdentifier name && !(value instanceof SqlIdentifier)
                  ? SqlValidatorUtil.addAlias(value, name.getSimple())
                  : value;
            });
    Optional.ofNullable(select.getWhere()).ifPresent(where -> select.setWhere(where.accept(names)));
    Optional.ofNullable(select.getGroup())
        .ifPresent(group -> select.setGroupBy((SqlNodeList) group.accept(names)));
    Optional.ofNullable(select.getHaving())
        .ifPresent(having -> select.setHaving(having.accept(names)));
    Optional.ofNullable(select.getQualify())
        .ifPresent(qualify -> select.setQualify(qualify.accept(names)));
    select.getWindowList().replaceAll(window -> requireNonNull(window.accept(names)));
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(Set.of(SqlKind.AS, SqlKind.DOT))) {
      call.setOperand(0, call.operand(0).accept(this));
      return call;
    }
    return call.isA(SqlKind.QUERY) ? call : super.visit(call);
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    if (!name.isSimple() || uses(from, name) == 0) {
      return name;
    }
    Optional<SqlNode> value = valueIn(from, name);
    if (value.isEmpty() && uses(from, name) > 1) {
      throw new Inexact(
          "it does not tell which table gives %s to its first USING. Put that table's name before it."
              .formatted(name),
          "USING");
    }
    return value.orElse(name);
  }

  private static boolean isUsing(SqlJoin join, SqlIdentifier name) {
    return join.getConditionType() == JoinConditionType.USING
        && join.getCondition() instanceof SqlNodeList names
        && SqlIdentifier.simpleNames(names).contains(name.getSimple());
  }

  /** How many joins name it. */
  private static int uses(SqlNode item, SqlIdentifier name) {
    return item instanceof SqlJoin join
        ? (isUsing(join, name) ? 1 : 0) + uses(join.getLeft(), name) + uses(join.getRight(), name)
        : 0;
  }

  /** Empty where only the tables' columns could tell. */
  private static Optional<SqlNode> valueIn(SqlNode item, SqlIdentifier name) {
    if (!(item instanceof SqlJoin join)) {
      return Optional.ofNullable(SqlValidatorUtil.getAlias(item, -1))
          .map(
              table ->
                  new SqlIdentifier(List.of(table, name.getSimple()), name.getParserPosition()));
    } else if (!isUsing(join, name)) {
      List<SqlNode> sides =
          Stream.of(join.getLeft(), join.getRight()).filter(side -> uses(side, name) > 0).toList();
      return sides.size() == 1 ? valueIn(sides.get(0), name) : Optional.empty();
    }
    Optional<SqlNode> left = valueIn(join.getLeft(), name);
    Optional<SqlNode> right = valueIn(join.getRight(), name);
    return switch (join.getJoinType()) {
      case LEFT -> left;
      case RIGHT -> right;
      case FULL ->
          left.flatMap(
              one ->
                  right.map(
                      other ->
                          SqlStdOperatorTable.COALESCE.createCall(
                              name.getParserPosition(), one, other)));
      default -> left.or(() -> right);
    };
  }
}
