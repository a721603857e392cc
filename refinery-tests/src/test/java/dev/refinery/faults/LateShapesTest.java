package dev.refinery.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Sources whose first run does not show what their rows will look like. */
@Tag("faults")
class LateShapesTest {
  @RegisterExtension final Scenario shop = new Scenario().withOneCommitPerRun();

  @Test
  void heartbeatsFixNoColumnsAndXmlMayChangeItsShape() throws Exception {
    shop.define(
        """
        sources:
          items: {format: debezium-json, key: [id], columns: {id: bigint}}
          pinned: {files: pinned/*, columns: {id: bigint}}
          orders: {files: orders/*, key: [id]}
          expiring: {files: orders/*, key: [id], retain: {raw: 100ms}}
          report: {files: report.csv}
        tables:
          item_copy: {sql: SELECT * FROM items}
          pinned_copy: {sql: SELECT * FROM pinned}
          priced: {key: [id], sql: "SELECT id, 2 * price AS twice, line FROM orders"}
        """);
    shop.sendJson(0, "{\"ts_ms\": 5}");
    shop.sendTombstone(9);
    write("pinned/1.csv", "id\n1\n");
    write("orders/1.xml", "<order id='1'><price>3</price><line><n>1</n></line></order>");
    write("report.csv", "item,weight\n,kg\na,1\nb,2\nTotal,3\n");
    shop.run();

    shop.sendJson(1, "{\"op\": \"c\", \"after\": {\"id\": 1, \"name\": \"lamp\"}}");
    write("pinned/2.csv", "id,name\n2,wick\n");
    write(
        "orders/2.xml",
        "<order id='2'><price unit='EUR'>4</price><line><n>2</n></line><line>gift</line></order>");
    shop.run();

    shop.assertRows("item_copy", "1 lamp");
    shop.assertRows("pinned_copy", "1", "2");
    for (String source : List.of("orders", "expiring")) {
      shop.assertRows(source, "1 3 [[1, null]] null", "2 4 [[2, null], [null, gift]] [EUR]");
    }
    shop.assertRows("priced", "1 6 [[1]]", "2 8 [[2], [null]]");
    shop.assertRows("report", "a 1", "b 2");
    assertThat(shop.rows("raw.report", "_source_row")).containsExactly("1", "2", "3", "4");
    assertThat(shop.rows("audit.rejects", "rule", "action", "_source_row"))
        .containsExactly("left_out warn 1", "left_out warn 4");
    shop.call("verify").succeeded();
  }

  private void write(String name, String text) throws IOException {
    Path file = shop.folder().resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
