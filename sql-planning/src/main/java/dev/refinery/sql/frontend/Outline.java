package dev.refinery.sql.frontend;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.refinery.sql.text.Inexact;
import dev.refinery.sql.text.SqlWords;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;

/**
 * What the parser tells of a query, for where there is no plan yet.
 *
 * @param tables the paths of the tables that it reads, as it writes them
 * @param names those of its tables, columns, fields and aliases
 * @param selectsStar whether it selects all the columns of something
 * @param shape is the same for texts that differ only in comments, layout and the case of keywords
 */
public record Outline(
    List<List<String>> tables, Set<String> names, boolean selectsStar, String shape) {

  private static final Supplier<Frontend> PARSER =
      Suppliers.memoize(
          () -> {
            EnvironmentSettings settings =
                EnvironmentSettings.newInstance()
                    .inBatchMode()
                    .withClassLoader(Outline.class.getClassLoader())
                    .build();
            return Frontend.of(
                ((TableEnvironmentImpl) TableEnvironment.create(settings)).getPlanner());
          });

  /**
   * A text that does not parse may mean any of its words, so that no other mistake follows from
   * that one.
   */
  public static Outline of(String sql) {
    try {
      return PARSER.get().outline(sql);
    } catch (SqlParserException | ValidationException | Inexact | StackOverflowError e) {
      Set<String> words = SqlWords.names(sql);
      return new Outline(words.stream().map(List::of).toList(), words, false, sql);
    }
  }

  /** Of a condition, or of a selected value. */
  public static Outline ofValue(String expression) {
    return of("SELECT " + expression);
  }

  /** Without their namespaces. */
  public Set<String> tableNames() {
    return tables.stream().map(Iterables::getLast).collect(toCollection(LinkedHashSet::new));
  }
}
