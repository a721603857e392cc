package dev.refinery.sql.calcite;

import dev.refinery.sql.frontend.Outline;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Outline} of a parse tree. */
final class Outliner {

  private final Set<List<String>> tables = new LinkedHashSet<>();
  private final Set<String> names = new LinkedHashSet<>();
  private final StringBuilder shape = new StringBuilder();
  private boolean selectsStar;

  private Outliner() {}

  static Outline of(SqlNode query) {
    Outliner found = new Outliner();
    found.visit(query, Set.of());
    return new Outline(
        List.copyOf(found.tables), found.names, found.selectsStar, found.shape.toString());
  }

  /** {@code local} are the names that WITH has given, which hide tables. */
  private void visit(@Nullable SqlNode node, Set<String> local) {
    if (node instanceof SqlWith with) {
      Set<String> given = new HashSet<>(local);
      for (SqlNode item : with.withList) {
        visit(item, given);
        given.add(((SqlWithItem) item).name.getSimple());
      }
      visit(with.body, given);
    } else if (node instanceof SqlCall call) {
      if (call instanceof SqlSelect select) {
        selectsStar |= select.getSelectList().stream().anyMatch(Outliner::isStar);
        addTables(select.getFrom(), local);
      } else if (call.getKind() == SqlKind.EXPLICIT_TABLE) {
        selectsStar = true;
        addTables(call.operand(0), local);
      }
      shape.append(call.getOperator().getName().toUpperCase(Locale.ROOT));
      visit(call.getFunctionQuantifier(), local);
      visitAll(call.getOperandList(), local);
    } else if (node instanceof SqlNodeList list) {
      visitAll(list, local);
    } else if (node instanceof SqlIdentifier name) {
      names.addAll(name.names);
      shape.append(name.names);
    } else if (node != null) {
      shape.append(' ').append(node);
    }
  }

  private void visitAll(List<SqlNode> nodes, Set<String> local) {
    shape.append('(');
    for (SqlNode node : nodes) {
      visit(node, local);
      shape.append(',');
    }
    shape.append(')');
  }

  private static boolean isStar(SqlNode item) {
    return item.getKind() == SqlKind.DOT
        ? isStar(((SqlCall) item).operand(1))
        : item instanceof SqlIdentifier name && name.isStar();
  }

  private void addTables(@Nullable SqlNode from, Set<String> local) {
    if (from instanceof SqlIdentifier name
        && !(name.isSimple() && local.contains(name.getSimple()))) {
      tables.add(name.names);
    } else if (from instanceof SqlJoin join) {
      addTables(join.getLeft(), local);
      addTables(join.getRight(), local);
    } else if (from instanceof SqlCall call
        && call.isA(
            Set.of(
                SqlKind.AS,
                SqlKind.TABLE_REF,
                SqlKind.LATERAL,
                SqlKind.SNAPSHOT,
                SqlKind.TABLESAMPLE,
                SqlKind.MATCH_RECOGNIZE,
                SqlKind.PIVOT,
                SqlKind.UNPIVOT))) {
      addTables(call.operand(0), local);
    }
  }
}
