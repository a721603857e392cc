package dev.refinery.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.lake.Commit;
import dev.refinery.model.Advice;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.RefineryException;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DestinationsTest {
  private Shop shop;

  @BeforeEach
  void open(@TempDir Path temporary) throws IOException {
    shop = new Shop(temporary);
    shop.table("sales", "id INT", "id").add(1);
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void deliversTheOthersWhenOneFailsAndKeepsItsSecrets() throws Exception {
    // The driver cannot parse this port, so it connects to nothing and quotes the URL.
    DestinationSpec broken = url("jdbc:postgresql://127.0.0.1:port/shop?password=sesame");
    Destinations delivery = shop.delivery(broken, url("jdbc:sqlite:out/a.db"), Shop.CSV);
    Commit commit = shop.commit();
    assertThatThrownBy(() -> delivery.run(shop.lake, commit))
        .isInstanceOfSatisfying(
            RefineryException.class, e -> assertThat(e.exitStatus()).isEqualTo(1))
        .hasMessage("Cannot deliver commit 1 to mart (jdbc 1): Unable to parse URL <url>")
        .hasNoCause();
    assertThat(delivery.differences(shop.lake, commit))
        .containsExactly("mart (jdbc 1): cannot be read: Unable to parse URL <url>");
    assertThat(delivery.unreachable())
        .extracting(Advice::message)
        .containsExactly("mart (jdbc 1) cannot be reached from here: Unable to parse URL <url>");
    assertThat(shop.folder.resolve("out/a.db")).exists();
  }

  @Test
  void deliversAndComparesATableWhoseSnapshotAnotherEngineHasExpired() {
    Shop.Rows sales = shop.table("sales", "id INT", "id").add(1);
    Commit commit = shop.commit();
    sales.maintainAsAnotherEngine();

    Destinations delivery = shop.delivery(Shop.EMBEDDED, Shop.CSV);
    delivery.run(shop.lake, commit);
    assertThat(delivery.differences(shop.lake, commit)).isEmpty();
  }

  @Test
  void refusesADatabaseThatItCouldNeverWrite() {
    assertThatThrownBy(() -> shop.delivery("shop", "Catalog", Shop.EMBEDDED))
        .hasMessageStartingWith("refinery.yaml:4: consumer \"Catalog\" cannot use jdbc")
        .hasMessageContaining("catalog.db");
    assertThatThrownBy(() -> shop.delivery(url("jdbc:sqlite::memory:")))
        .hasMessageContaining("must name a file");
    assertThatThrownBy(() -> shop.delivery(url("jdbc:h2:mem:a;password=sesame")))
        .hasMessageContaining("must start with jdbc:postgresql: or jdbc:sqlite:")
        .hasMessageNotContaining("sesame");
    assertThatThrownBy(() -> shop.delivery(url("jdbc:postgresql://me:sesame@127.0.0.1/shop")))
        .hasMessageContaining("Set \"user\" and \"password\"")
        .hasMessageNotContaining("sesame");
  }

  private static DestinationSpec url(String url) {
    return new DestinationSpec.Jdbc(url, null, null, null);
  }
}
