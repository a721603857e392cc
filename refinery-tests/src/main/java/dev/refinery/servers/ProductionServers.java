package dev.refinery.servers;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The servers that the profile {@code prod} of {@code examples/retail} names, but for Flink. */
public final class ProductionServers implements AutoCloseable {
  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private final SaslKafkaServer kafka;
  private final PostgresServer postgres;
  private final S3Server s3;
  private final RestCatalogServer catalog;

  public ProductionServers() throws IOException {
    try {
      s3 = keep(new S3Server());
      kafka = keep(new SaslKafkaServer());
      postgres = keep(new PostgresServer());

      catalog = keep(new RestCatalogServer(s3));
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private <T extends AutoCloseable> T keep(T server) {
    started.push(server);
    return server;
  }

  public SaslKafkaServer kafka() {
    return kafka;
  }

  public PostgresServer postgres() {
    return postgres;
  }

  public S3Server s3() {
    return s3;
  }

  public RestCatalogServer catalog() {
    return catalog;
  }

  /** The profile's variables, and those that keep AWS clients to these servers. */
  public Map<String, String> environment() {
    Map<String, String> variables = new HashMap<>(s3.environment());
    variables.put("KAFKA_SERVERS", kafka.bootstrapServers());
    variables.put("KAFKA_USER", SaslKafkaServer.USER);
    variables.put("KAFKA_PASSWORD", SaslKafkaServer.PASSWORD);
    variables.put("KAFKA_CA", kafka.certificate());
    variables.put("CATALOG_URI", catalog.uri());
    variables.put("CATALOG_TOKEN", RestCatalogServer.TOKEN);
    variables.put("S3_ENDPOINT", s3.endpoint());
    variables.put("S3_REGION", S3Server.REGION);
    variables.put("S3_BUCKET", S3Server.BUCKET);
    variables.put("S3_ACCESS_KEY", S3Server.ACCESS_KEY);
    variables.put("S3_SECRET_KEY", S3Server.SECRET_KEY);
    variables.put("MART_URL", postgres.address("postgres"));
    variables.put("MART_USER", "postgres");
    variables.put("MART_PASSWORD", PostgresServer.PASSWORD);
    return variables;
  }

  /** What must appear in no log, table or message. */
  public List<String> secrets() {
    return List.of(
        SaslKafkaServer.PASSWORD,
        RestCatalogServer.TOKEN,
        S3Server.SECRET_KEY,
        PostgresServer.PASSWORD);
  }

  /** Stops all of them, even if one fails to. */
  @Override
  public void close() throws IOException {
    if (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception e) {
        throw new IOException(e);
      } finally {
        close();
      }
    }
  }
}
