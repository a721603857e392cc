package dev.refinery.lake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  private static final String BEFORE =
      """
      id BIGINT, home ROW<city STRING, floors BIGINT>, grid ARRAY<ARRAY<ROW<x BIGINT>>>,
      parts ARRAY<ROW<n BIGINT, `a.b` STRING>>, byName MAP<STRING NOT NULL, ROW<n BIGINT>>,
      tags ARRAY<BIGINT>
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id BIGINT | tier STRING, id BIGINT | tier
          floors BIGINT | floors BIGINT, geo ROW<lat DOUBLE> | home.geo home.geo.lat
          floors BIGINT | floors DOUBLE | home.floors
          city STRING, floors BIGINT | floors BIGINT, city STRING | ''
          city STRING, floors BIGINT | floors BIGINT | ''
          x BIGINT | x DOUBLE, y BIGINT | grid.element.element.x grid.element.element.y
          n BIGINT, `a.b` STRING | n DOUBLE, `a.b` STRING, element STRING | parts.element.n parts.element.element
          ROW<n BIGINT>> | ROW<m STRING, n BIGINT>> | byName.value.m
          tags ARRAY<BIGINT> | tags ARRAY<DOUBLE> | tags tags.element
          home ROW<city STRING, floors BIGINT> | home STRING | home
          """)
  void onlyANewOrRetypedFieldGetsANewId(String from, String to, String fresh) throws IOException {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize("test", Map.of());
      catalog.createNamespace(Namespace.of("shop"));
      Table table = catalog.createTable(TableIdentifier.of("shop", "t"), layout(BEFORE).schema());
      Map<Integer, String> before = table.schema().idToName();
      Layout wanted = layout(BEFORE.replace(from, to));

      Transaction transaction = table.newTransaction();
      wanted.applyTo(transaction);
      transaction.commitTransaction();

      assertThat(FlinkSchemaUtil.convert(table.schema()))
          .isEqualTo(FlinkSchemaUtil.convert(wanted.schema()));
      assertThat(Sets.difference(table.schema().idToName().entrySet(), before.entrySet()))
          .extracting(Map.Entry::getValue)
          .containsExactlyInAnyOrder(fresh.isEmpty() ? new String[0] : fresh.split(" "));
    }
  }

  private static Layout layout(String fields) {
    return Layout.unpartitioned(
        (RowType)
            LogicalTypeParser.parse("ROW<" + fields + ">", LayoutTest.class.getClassLoader()));
  }
}
