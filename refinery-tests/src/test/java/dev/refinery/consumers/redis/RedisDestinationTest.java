package dev.refinery.consumers.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.refinery.consumers.Destinations;
import dev.refinery.consumers.KeyedStoreContract;
import dev.refinery.consumers.Shop;
import dev.refinery.lake.Commit;
import dev.refinery.model.DestinationSpec;
import dev.refinery.servers.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("servers")
class RedisDestinationTest extends KeyedStoreContract {
  private static final String PREFIX = "shop:mart:sales:";

  private static RedisServer server;
  private static Jedis redis;

  @BeforeAll
  static void startServer() throws IOException {
    server = new RedisServer();
    redis = new Jedis(URI.create(server.url() + "/3"));
  }

  @AfterAll
  static void stopServer() throws IOException {
    redis.close();
    server.close();
  }

  @Override
  protected Destinations delivery() {
    return shop.delivery(withPassword(RedisServer.PASSWORD));
  }

  @Override
  protected List<Map<String, String>> rows() {
    return redis.keys(PREFIX + "*").stream().map(redis::hgetAll).toList();
  }

  @Override
  protected void empty() {
    redis.flushAll();
  }

  @Test
  void writesEveryTypeAsText() {
    salesOfEveryType();
    assertThat(differences(deliver())).isEmpty();
    assertThat(new TreeMap<>(redis.hgetAll(PREFIX + 1)))
        .hasToString(
            """
            {1é=AP8=, big=-9223372036854775808, d=NaN, due=1969-12-31, f=0.1, id=1, \
            opens=01:00:00.001, sizes={"3":"L"}, sold=1969-07-20T20:17:40.000001Z, stock={"x":2}, \
            tags=[{"a.b":5},null], unit price=-1.50, unit_price=Zoë, \
            wall=1969-07-20 20:17:40.000001, yes=true}\
            """);
  }

  @Test
  void spellsKeysAndDropsAFieldThatBecomesNull() {
    Shop.Rows sales = shop.table("sales", "a STRING, b INT, n INT", "b", "a");
    sales.add("5%: é", null, 1).add(null, null, null);
    deliver();
    sales.remove("5%: é", null, 1).add("5%: é", null, null);
    assertThat(differences(deliver())).isEmpty();
    assertThat(redis.hgetAll(PREFIX + "%null:5%25%3A é")).isEqualTo(Map.of("a", "5%: é"));
    assertThat(redis.smembers("shop:mart:sales.refinery-keys"))
        .containsExactlyInAnyOrder("%null:5%25%3A é", "%null:%null");
  }

  @Test
  void spellsANumberInAKeyTheSameInAnyType() {
    shop.table("sales", "n BIGINT, d DOUBLE", "n", "d")
        .add(100L, 100.0)
        .add(1L, 1.5e10)
        .add(2L, 0.25);
    assertThat(differences(deliver())).isEmpty();
    assertThat(redis.smembers("shop:mart:sales.refinery-keys"))
        .containsExactlyInAnyOrder("100:100", "1:15000000000", "2:0.25");
  }

  @Test
  void sparesKeysThatAreNotItsOwnAndUndoesHalfADelivery() {
    redis.set(PREFIX + "notes", "mine");
    redis.hset(PREFIX + 1500, "item", "mine");
    Shop.Rows sales = sales().add(0, "kept");
    deliver();
    IntStream.rangeClosed(1, 1500).forEach(id -> sales.add(id, "x"));
    assertThatThrownBy(() -> deliver())
        .hasMessageContaining("a key \"shop:mart:sales:1500\" that Refinery did not write");
    assertThat(redis.exists(PREFIX + 1)).isTrue();

    IntStream.rangeClosed(1, 1500).forEach(id -> sales.remove(id, "x"));
    deliver();
    assertThat(redis.keys(PREFIX + "*"))
        .containsExactlyInAnyOrder(PREFIX + 0, PREFIX + 1500, PREFIX + "notes");
    assertThat(redis.hgetAll(PREFIX + 1500)).isEqualTo(Map.of("item", "mine"));
  }

  @Test
  void dropsItsOwnKeysAndNoOthers() {
    Shop.Rows sales = sales();
    IntStream.rangeClosed(1, 2500).forEach(id -> sales.add(id, "x"));
    deliver();
    redis.set(PREFIX + "notes", "mine");

    assertThat(delivery().drop(shop.lake)).containsExactly("sales from mart (redis)");
    assertThat(redis.keys("*")).containsExactly(PREFIX + "notes");
    assertThat(delivery().drop(shop.lake)).isEmpty();
  }

  @Test
  void noticesAFlushDuringADelivery() {
    RedisTable table = new RedisTable(redis, "shop:mart:sales");
    table.write("1", sale(1, "a"));
    table.flush();
    redis.flushAll();
    table.write("2", sale(2, "b"));
    assertThatThrownBy(() -> table.finish("done")).hasMessageContaining("Redis was flushed");
    assertThat(redis.dbSize()).isZero();
  }

  @Test
  void namesARowThatWasChangedByHandAndRepairsItWithoutTheNote() {
    sales().add(1, "a").add(2, "b");
    Commit commit = deliver();
    redis.set(PREFIX + 2, "by hand");
    assertThat(differences(commit))
        .containsExactly("mart (redis): sales differs at \"shop:mart:sales:2\"");
    redis.del("shop:mart:sales.refinery-note");
    deliver();
    assertThat(rows()).containsExactlyInAnyOrder(sale(1, "a"), sale(2, "b"));
  }

  @Test
  void showsNoPassword() {
    sales();
    DestinationSpec wrong = withPassword("sesame");
    assertThatThrownBy(() -> shop.deliver(wrong))
        .hasMessageContaining("WRONGPASS")
        .hasMessageNotContaining("sesame")
        .hasNoCause();
    assertThat(shop.delivery(wrong).unreachable())
        .singleElement()
        .asString()
        .contains("WRONGPASS")
        .doesNotContain("sesame");
    assertThat(shop.delivery(withPassword(null)).unreachable())
        .singleElement()
        .asString()
        .contains("NOAUTH");
    assertThat(delivery().unreachable()).isEmpty();
    assertThat(wrong.toString()).doesNotContain("sesame");
  }

  private static DestinationSpec withPassword(String password) {
    return new DestinationSpec.Redis("127.0.0.1", server.port(), 3, false, null, password);
  }
}
