package dev.refinery.supervisor.cluster;

import static java.util.stream.Collectors.joining;

import dev.refinery.lake.LakeAddress;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Profile;
import dev.refinery.model.RefineryException;
import dev.refinery.workspace.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Refuses a project that would keep something on the disk of whichever machine runs it. */
public final class Deployable {
  private Deployable() {}

  public static void require(Workspace workspace) {
    String name = workspace.profileName();
    if (name == null) {
      throw RefineryException.invalid(
          "A cluster cannot use the embedded services. Add a profile with \"kafka\", \"catalog\""
              + " and \"flink\" to refinery.yaml, and name it with --profile.");
    }
    Profile profile = workspace.profile();
    List<String> lacks = new ArrayList<>();
    if (profile.kafka().isEmpty()) {
      lacks.add("\"kafka\", with the bootstrap.servers that the cluster reaches.");
    }
    if (profile.catalog().isEmpty() || new LakeAddress(profile.catalog()).isSqlite()) {
      lacks.add("a \"catalog\" that the cluster reaches, such as {type: rest, uri: ...}.");
    }
    if (workspace.profileCheckpoints().isEmpty()) {
      lacks.add("execution.checkpointing.dir under \"flink\", such as s3://bucket/checkpoints.");
    }
    for (Consumer consumer : workspace.project().consumers()) {
      consumer.destinations().stream()
          .flatMap(destination -> whyLocal(destination).stream())
          .forEach(
              why ->
                  lacks.add(
                      "an entry \"%s\" under \"to\", as that consumer (%s) writes %s."
                          .formatted(consumer.name(), consumer.place(), why)));
    }
    if (!lacks.isEmpty()) {
      throw RefineryException.invalid(
          lacks.stream()
              .map(lack -> "To be deployed, the profile \"%s\" needs %s".formatted(name, lack))
              .collect(joining("\n")));
    }
  }

  private static Optional<String> whyLocal(DestinationSpec destination) {
    if (destination instanceof DestinationSpec.Jdbc jdbc
        && (jdbc.url() == null || jdbc.url().startsWith("jdbc:sqlite:"))) {
      return Optional.of("a SQLite file. Give it the url of a database");
    }
    if (destination instanceof DestinationSpec.Files files
        && !files.path().contains("://")
        && !files.path().startsWith("/")) {
      return Optional.of("to the project's folder. Give it an s3:// path, or that of a volume");
    }
    return Optional.empty();
  }
}
