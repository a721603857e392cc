package dev.refinery.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * SeaweedFS as an S3 service with one bucket, which demands its keys. It holds back writes until it
 * is 15 seconds old, so start it before the other servers.
 */
public final class S3Server implements AutoCloseable {
  public static final String BUCKET = "lake";
  public static final String REGION = "us-east-1";
  public static final String ACCESS_KEY = "TESTACCESSKEY7Q";
  public static final String SECRET_KEY = "open/oats+s3.9Zk";

  private static final Duration START_MAX = Duration.ofMinutes(3);
  private static final int ATTEMPTS_MAX = 3;
  private static final List<String> PARTS = List.of("s3", "master", "volume", "filer");

  private record Running(Process process, String endpoint, S3Client client) {
    void stop() throws IOException {
      client.close();
      process.getOutputStream().close();
      process.onExit().join();
    }
  }

  private final Folder folder = new Folder("refinery-s3");
  private final Running running;

  /** Runs the program that {@code REFINERY_TEST_WEED} names, or the {@code weed} on the path. */
  public S3Server() throws IOException {
    Files.writeString(
        folder.resolve("identities.json"),
        """
        {"identities": [{"name": "refinery",
          "credentials": [{"accessKey": "%s", "secretKey": "%s"}],
          "actions": ["Admin", "Read", "List", "Tagging", "Write"]}]}
        """
            .formatted(ACCESS_KEY, SECRET_KEY));
    running = start();
  }

  /** Tries again, as another program can take a port between its choice and its use. */
  private Running start() throws IOException {
    for (int attempt = 0; attempt < ATTEMPTS_MAX; attempt++) {
      Running started = launch(Files.createDirectory(folder.resolve("data" + attempt)));
      if (stores(started)) {
        return started;
      }
      started.stop();
    }
    throw new IOException("SeaweedFS did not start:\n" + Files.readString(folder.resolve("log")));
  }

  private Running launch(Path data) throws IOException {
    List<String> command = new ArrayList<>(Server.ENDING_WITH_ITS_INPUT);
    command.addAll(
        List.of(
            System.getenv().getOrDefault("REFINERY_TEST_WEED", "weed"),
            "-logtostderr",
            "server",
            "-dir=" + data,
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.electionTimeout=300ms",
            "-master.heartbeatInterval=100ms",
            "-master.volumeSizeLimitMB=1024",
            "-volume.max=64",
            "-volume.minFreeSpace=0",
            "-filer.localSocket=" + data.resolve("filer.sock"),
            "-s3",
            "-s3.ip.bind=127.0.0.1",
            "-s3.localSocket=" + data.resolve("s3.sock"),
            "-s3.port.iceberg=0",
            "-s3.config=" + folder.resolve("identities.json")));
    List<Integer> ports = Server.freePorts(2 * PARTS.size());
    for (int part = 0; part < PARTS.size(); part++) {
      command.add("-" + PARTS.get(part) + ".port=" + ports.get(2 * part));
      command.add("-" + PARTS.get(part) + ".port.grpc=" + ports.get(2 * part + 1));
    }
    ProcessBuilder weed =
        new ProcessBuilder(command)
            .directory(data.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile());
    // It would take these for an administrator's keys.
    weed.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    weed.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    String endpoint = "http://127.0.0.1:" + ports.get(0);
    return new Running(
        weed.start(),
        endpoint,
        S3Client.builder()
            .endpointOverride(URI.create(endpoint))
            .forcePathStyle(true)
            .region(Region.of(REGION))
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
            .build());
  }

  /** It answers some time before it has a volume to write to. */
  private static boolean stores(Running server) throws IOException {
    Instant deadline = Instant.now().plus(START_MAX);
    S3Client s3 = server.client();
    while (server.process().isAlive()) {
      try {
        if (s3.listBuckets().buckets().isEmpty()) {
          s3.createBucket(request -> request.bucket(BUCKET));
        }
        s3.putObject(request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
        s3.deleteObject(request -> request.bucket(BUCKET).key("ready"));
        return true;
      } catch (SdkException e) {
        if (Instant.now().isAfter(deadline)) {
          server.stop();
          throw new IOException("SeaweedFS stores nothing", e);
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
    return false;
  }

  public String endpoint() {
    return running.endpoint();
  }

  /** What Iceberg needs, in a profile's {@code catalog}. */
  public Map<String, String> catalogProperties() {
    return Map.of(
        "s3.endpoint", endpoint(),
        "s3.path-style-access", "true",
        "s3.access-key-id", ACCESS_KEY,
        "s3.secret-access-key", SECRET_KEY,
        "client.region", REGION);
  }

  /** What Flink's file system needs, in a cluster's settings. */
  public Map<String, String> flinkProperties() {
    return Map.of(
        "s3.endpoint",
        endpoint(),
        "s3.path.style.access",
        "true",
        "s3.access-key",
        ACCESS_KEY,
        "s3.secret-key",
        SECRET_KEY);
  }

  /** Keeps a child process's AWS clients from looking anywhere else. */
  public Map<String, String> environment() {
    return Map.of(
        "AWS_EC2_METADATA_DISABLED", "true",
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
        "AWS_REGION", REGION,
        "AWS_ENDPOINT_URL", endpoint());
  }

  /** The keys in the bucket that start with {@code prefix}. */
  public List<String> keys(String prefix) {
    return running
        .client()
        .listObjectsV2Paginator(request -> request.bucket(BUCKET).prefix(prefix))
        .contents()
        .stream()
        .map(S3Object::key)
        .toList();
  }

  public byte[] read(String key) {
    return running
        .client()
        .getObjectAsBytes(request -> request.bucket(BUCKET).key(key))
        .asByteArray();
  }

  public void write(String key, String text) {
    running
        .client()
        .putObject(request -> request.bucket(BUCKET).key(key), RequestBody.fromString(text, UTF_8));
  }

  public void delete(String prefix) {
    for (String key : keys(prefix)) {
      running.client().deleteObject(request -> request.bucket(BUCKET).key(key));
    }
  }

  @Override
  public void close() throws IOException {
    running.stop();
    folder.close();
  }
}
