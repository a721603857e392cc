package dev.refinery.consumers.jdbc;

import static dev.refinery.consumers.Shop.decimal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.Shop;
import dev.refinery.lake.Commit;
import dev.refinery.model.DestinationSpec;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class SqliteTest extends DatabaseContract {
  @Override
  DestinationSpec.Jdbc database() {
    return Shop.EMBEDDED;
  }

  @Override
  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:sqlite:" + shop.folder.resolve(".refinery/mart.db").toUri());
  }

  @Test
  void keepsADecimalAsANumberUnlessThatWouldRoundIt() throws SQLException {
    shop.table("prices", "id INT, wide DECIMAL(38, 3), narrow DECIMAL(10, 2)", "id")
        .add(1, decimal("100", 38, 3), decimal("12", 10, 2))
        .add(2, decimal("9.5", 38, 3), decimal("0.1", 10, 2))
        .add(3, decimal("9007199254740.993", 38, 3), null);
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT wide, typeof(wide), narrow / 5 FROM prices ORDER BY wide"))
        .containsExactly("9.5|real|0.02", "100.0|real|2.4", "9007199254740.993|text|null");
    assertThat(query("SELECT sum(wide) FROM prices WHERE wide < 200")).containsExactly("109.5");
  }

  @Test
  void keepsInfinityAndSortsInstants() throws SQLException {
    shop.table("times", "t TIMESTAMP_LTZ(6), d DOUBLE", "t")
        .add(TimestampData.fromEpochMillis(500), Double.NEGATIVE_INFINITY)
        .add(TimestampData.fromEpochMillis(0), -0.0);
    assertThat(differences(shop.deliver(database()))).isEmpty();
    assertThat(query("SELECT * FROM times ORDER BY t"))
        .containsExactly("1970-01-01 00:00:00+00:00|0.0", "1970-01-01 00:00:00.5+00:00|-Inf");
  }

  @Test
  void verifiesWithoutCreatingAFile() {
    sales().add(1, "a");
    Commit commit = shop.commit();
    Destinations delivery =
        shop.delivery(
            database(),
            new DestinationSpec.Jdbc(
                "jdbc:sqlite:" + shop.folder.resolve("b.db").toUri(), null, null, null),
            Shop.CSV);
    assertThat(delivery.differences(shop.lake, commit))
        .map(line -> line.substring(0, line.indexOf(':')))
        .containsExactly("mart (jdbc 1)", "mart (jdbc 2)", "mart (files)");
    assertThat(shop.folder).isEmptyDirectory();
    delivery.run(shop.lake, commit);
    assertThat(delivery.differences(shop.lake, commit)).isEmpty();
    assertThat(shop.folder.resolve(".refinery").toFile().list()).containsExactly("mart.db");
  }
}
