package dev.refinery.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import dev.refinery.job.kafka.KafkaAccess;
import dev.refinery.lake.Lake;
import dev.refinery.lake.LakeAddress;
import dev.refinery.local.EmbeddedCatalog;
import dev.refinery.local.ProjectBroker;
import dev.refinery.local.registry.EmbeddedRegistry;
import dev.refinery.model.Profile;
import dev.refinery.model.Project;
import dev.refinery.schemas.registry.RegistryAccess;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;
import org.jspecify.annotations.Nullable;

/** A project together with the services that its profile chooses. */
public record Workspace(Project project, @Nullable String profileName, InstantSource clock) {

  public Workspace(Project project, @Nullable String profileName) {
    this(project, profileName, InstantSource.system());
  }

  /** The value of CURRENT_DATE. */
  public LocalDate today() {
    return LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
  }

  public Profile profile() {
    return profileName == null
        ? Profile.EMBEDDED
        : requireNonNull(project.profiles().get(profileName));
  }

  public Path logFile(String name) {
    return project.stateFolder().resolve("logs").resolve(name + ".log");
  }

  /** The embedded broker's data. */
  public Path kafkaFolder() {
    return project.stateFolder().resolve("kafka");
  }

  /** The embedded schema registry's data. */
  public Path registryFolder() {
    return project.stateFolder().resolve("registry");
  }

  /** The profile's own Kafka and registry. */
  public KafkaAccess profileKafka() {
    return kafka(null, null);
  }

  /** The embedded services that are given, else the profile's. Waits for the broker to serve. */
  public KafkaAccess kafka(@Nullable ProjectBroker broker, @Nullable EmbeddedRegistry registry) {
    return new KafkaAccess(
        broker == null ? profile().kafka() : Map.of("bootstrap.servers", broker.bootstrapServers()),
        registry == null
            ? new RegistryAccess(profile().registry())
            : RegistryAccess.at(registry.url()));
  }

  /** Holds nothing that outlives a run. */
  public Path scratch() {
    return project.stateFolder().resolve("scratch");
  }

  public Lake openLake() {
    if (!profile().catalog().isEmpty()) {

      return new LakeAddress(profile().catalog()).open();
    }
    EmbeddedCatalog.requireUnmoved(project.stateFolder());
    return new LakeAddress(EmbeddedCatalog.properties(project.stateFolder())).open();
  }

  /** For a command that changes nothing: an empty stand-in, where opening would create a file. */
  public Lake openLakeOrNone() {
    return hasCatalog() ? openLake() : LakeAddress.NOWHERE.open();
  }

  public boolean hasCatalog() {
    Map<String, String> catalog = profile().catalog();
    return catalog.isEmpty()
        ? EmbeddedCatalog.exists(project.stateFolder())
        : !new LakeAddress(catalog).isMissingFile();
  }

  /** One job's folder under that of all checkpoints. */
  public String checkpointsOf(String root, String job) {
    return root + "/" + project.name() + "/" + job;
  }

  public Optional<String> profileCheckpoints() {
    return Optional.ofNullable(
        profile().flink().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()));
  }

  /** The project's folder for checkpoints. A profile's own catalog has its own. */
  public String ownCheckpoints() {
    Path folder = project.stateFolder().resolve("checkpoints");
    if (!profile().catalog().isEmpty()) {
      folder =
          folder
              .resolve("profiles")
              .resolve(
                  Hashing.murmur3_32_fixed()
                      .hashString(requireNonNull(profileName), UTF_8)
                      .toString());
    }
    return "file:" + folder;
  }
}
