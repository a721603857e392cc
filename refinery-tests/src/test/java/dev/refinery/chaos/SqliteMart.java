package dev.refinery.chaos;

import dev.refinery.property.Answer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The database of a project's consumer {@code mart}, whose only fractions are prices. */
record SqliteMart(Path project) {
  /** The rows, with values as in an {@link Answer}. */
  List<List<@Nullable Object>> rows(String table, List<String> columns) throws SQLException {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + project.resolve(".refinery/mart.db"));
        Statement statement = database.createStatement();
        ResultSet result =
            statement.executeQuery("SELECT " + String.join(", ", columns) + " FROM " + table)) {
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (String column : columns) {
          row.add(asInAnswer(result.getObject(column)));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  private static @Nullable Object asInAnswer(@Nullable Object value) {
    if (value instanceof Double price) {
      return BigDecimal.valueOf(price).setScale(2, RoundingMode.UNNECESSARY).toPlainString();
    }
    return value instanceof Integer small ? Long.valueOf(small) : value;
  }
}
