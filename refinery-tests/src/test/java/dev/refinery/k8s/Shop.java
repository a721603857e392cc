package dev.refinery.k8s;

import dev.refinery.cli.Main;
import dev.refinery.cli.terminal.Terminal;
import dev.refinery.testing.TestRefinery.Result;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A project with awkward names and every kind of variable. */
final class Shop {
  static final String LONG_NAME = "A" + "_long".repeat(19);
  static final String YAML =
      """
      name: shop # password: opensesame
      commit_every: ${EVERY:-10s}
      sources:
        orders: {key: [id], columns: {type: string, password: string}}
        customers:
          postgres: {url: "${CRM_URL}", password: "${CRM_PASSWORD}", table: public.customers}
      tables:
        sales: {}
      consumers:
        mart:
          to: [{type: jdbc, url: "jdbc:postgresql://${DB_HOST}:${DB_PORT:-5432}/mart"}]
          tables: {facts: {key: [id], sql: "SELECT id, '${SALT}' AS salt FROM sales"}}
        ml_online:
          to: [{type: redis, url: "redis://:opensesame@${DEV_HOST}"}]
          tables: {features: {key: [id], sql: SELECT id FROM sales}}
        %s:
          tables:
            copy:
              sql: |+ # opensesame
                SELECT id, '
                # kept' AS tag FROM sales
      # 🔑 opensesame
                    # opensesame
      profiles:
        dev:
          catalog: {uri: "${DEV_URI}", token: &dev opensesame, credential: *dev, pw: opensesame, none: }
          kafka:
            sasl.jaas.config: >
              PlainLoginModule required 🔑
              password="opensesame";
        prod:
          kafka:
            bootstrap.servers: kafka:9092
            #sasl.jaas.config: PlainLoginModule required password="opensesame";
            sasl.jaas.config: PlainLoginModule required password="${KAFKA_PASSWORD}";
          catalog: {type: rest, uri: "http://catalog:8181", token-refresh-enabled: true}
          flink:
            rest.address: ${FLINK_HOST:-localhost}
            execution.checkpointing.dir: s3://${BUCKET}/checkpoints/
            s3.access-key: ${S3_KEY}
            s3.secret-key: ${S3_SECRET}
            parallelism.default: 8
            execution.checkpointing.incremental: on
          to:
            ml_online: [{type: redis, url: "${REDIS_URL}"}]
          kubernetes:
            image: registry.example/refinery:${TAG}
            namespace: data
            task_manager: {cpu: 3.5, memory: 16Gi, disk: 100Gi}
      """
          .formatted(LONG_NAME);
  static final Map<String, String> ENVIRONMENT = Map.of("BUCKET", "lake", "TAG", "1.0");
  static final List<String> SECRETS =
      List.of("CRM_URL", "CRM_PASSWORD", "SALT", "REDIS_URL", "KAFKA_PASSWORD", "S3_SECRET");
  static final String SQL = "  SELECT id, 'né: no' AS word \n\tFROM orders # yes\n\n";

  private Shop() {}

  static void write(Path folder, String yaml) throws IOException {
    Files.writeString(folder.resolve("refinery.yaml"), yaml);
    Files.writeString(Files.createDirectories(folder.resolve("tables")).resolve("sales.sql"), SQL);
  }

  static void addJar(Path folder, String name, byte[] content) throws IOException {
    Files.write(Files.createDirectories(folder.resolve("lib")).resolve(name), content);
  }

  static String render(Path folder, String yaml) throws IOException {
    write(folder, yaml);
    return deploy(folder, ENVIRONMENT).succeeded().out();
  }

  static Result deploy(Path folder, Map<String, String> environment) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] call = {"deploy", "-p", folder.toString(), "--profile", "prod", "--kubernetes"};
    int status = Main.execute(new Terminal(out, err, environment), call);
    return new Result(status, out.toString(), err.toString());
  }
}
