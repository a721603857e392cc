package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The embedded broker's program, set to demand TLS and a password. It creates no topic unasked, and
 * gives a topic two partitions by default. The caller supplies {@code local-stack}.
 */
public final class SaslKafkaServer implements AutoCloseable {
  public static final String USER = "refinery";
  public static final String PASSWORD = "open(rye)+$1.[kafka";

  private static final String SETTINGS = "dev/refinery/local/broker.properties";
  private static final String READY = "Serving at ";
  private static final String STORE_PASSWORD = "only-for-tests";
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\""
          .formatted(USER, PASSWORD);

  private final Folder folder = new Folder("refinery-kafka");
  private final String certificate;
  private final Process process;
  private @Nullable String address;

  /** Returns while the broker is still starting. */
  public SaslKafkaServer() throws IOException {
    certificate = createCertificate();
    writeSettings();
    Path jars = Path.of(System.getProperty("refinery.home"), "local-stack", "target", "broker-lib");
    process =
        new ProcessBuilder(
                jdk("java"),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.net.preferIPv4Stack=true",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                // Our settings come first, and so hide the embedded broker's.
                String.join(
                    File.pathSeparator,
                    folder.resolve("settings").toString(),
                    jars.toAbsolutePath().resolve("*").toString(),
                    localStack()),
                "dev.refinery.local.BrokerMain")
            .directory(folder.path().toFile())
            .redirectError(folder.resolve("broker.log").toFile())
            .start();
  }

  private static String jdk(String program) {
    return Path.of(System.getProperty("java.home"), "bin", program).toString();
  }

  private static String localStack() throws IOException {
    try {
      var code = Class.forName("dev.refinery.local.EmbeddedKafka").getProtectionDomain();
      return Path.of(code.getCodeSource().getLocation().toURI()).toString();
    } catch (ClassNotFoundException | URISyntaxException e) {
      throw new IOException("local-stack is not on the class path", e);
    }
  }

  private String createCertificate() throws IOException {
    String arguments =
        "-J-XX:TieredStopAtLevel=1 -genkeypair -alias broker -keyalg EC -dname CN=localhost -ext"
            + " SAN=ip:127.0.0.1,dns:localhost -startdate -1d -keystore broker.p12 -storepass "
            + STORE_PASSWORD;
    Process keytool =
        new ProcessBuilder(
                Stream.concat(
                        Stream.of(jdk("keytool")), Pattern.compile(" ").splitAsStream(arguments))
                    .toList())
            .directory(folder.path().toFile())
            .redirectErrorStream(true)
            .start();
    String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.onExit().join().exitValue() != 0) {
      throw new IOException("keytool failed:\n" + said);
    }
    try {
      KeyStore store =
          KeyStore.getInstance(folder.resolve("broker.p12").toFile(), STORE_PASSWORD.toCharArray());
      return "-----BEGIN CERTIFICATE-----\n"
          + Base64.getEncoder().encodeToString(store.getCertificate("broker").getEncoded())
          + "\n-----END CERTIFICATE-----";
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private void writeSettings() throws IOException {
    Properties settings = new Properties();
    try (InputStream embedded = SaslKafkaServer.class.getResourceAsStream("/" + SETTINGS)) {
      settings.load(embedded);
    }
    // The clients' listener keeps its name, which says nothing of its protocol.
    settings.setProperty(
        "listener.security.protocol.map", "PLAINTEXT:SASL_SSL,CONTROLLER:PLAINTEXT");
    settings.setProperty("inter.broker.listener.name", "PLAINTEXT");
    settings.setProperty("sasl.enabled.mechanisms", "PLAIN");
    settings.setProperty("sasl.mechanism.inter.broker.protocol", "PLAIN");
    settings.setProperty(
        "listener.name.plaintext.plain.sasl.jaas.config",
        LOGIN + " user_%s=\"%s\";".formatted(USER, PASSWORD));
    settings.setProperty("ssl.keystore.type", "PKCS12");
    settings.setProperty("ssl.keystore.location", folder.resolve("broker.p12").toString());
    settings.setProperty("ssl.keystore.password", STORE_PASSWORD);
    settings.setProperty("ssl.truststore.type", "PEM");
    settings.setProperty("ssl.truststore.certificates", certificate);
    settings.setProperty("num.partitions", "2");
    // On a busy machine the broker must not be taken for dead.
    settings.setProperty("broker.session.timeout.ms", "120000");
    Files.createDirectories(folder.resolve("settings/dev/refinery/local"));
    try (OutputStream file = Files.newOutputStream(folder.resolve("settings/" + SETTINGS))) {
      settings.store(file, null);
    }
  }

  /** Blocks until the broker serves. */
  public synchronized String bootstrapServers() {
    if (address == null) {
      address =
          process
              .inputReader(UTF_8)
              .lines()
              .filter(line -> line.startsWith(READY))
              .map(line -> line.substring(READY.length()))
              .findFirst()
              .orElseThrow(() -> new IllegalStateException("The broker has stopped:\n" + log()));
    }
    return address;
  }

  private String log() {
    try {
      return Files.readString(folder.resolve("broker.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The broker's own certificate, as PEM text. */
  public String certificate() {
    return certificate;
  }

  /** All that a client needs, and so a profile's {@code kafka}. */
  public Map<String, String> properties() {
    return Map.of(
        "bootstrap.servers",
        bootstrapServers(),
        "security.protocol",
        "SASL_SSL",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        LOGIN + ";",
        "ssl.truststore.type",
        "PEM",
        "ssl.truststore.certificates",
        certificate);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    folder.close();
  }
}
