package dev.refinery.model;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A project folder, read and validated. Lists keep the order of the project file. */
public record Project(
    String name,
    Path folder,
    Duration commitEvery,
    List<Source> sources,
    List<DerivedTable> tables,
    List<Consumer> consumers,
    Housekeeping housekeeping,
    Map<String, Profile> profiles) {

  /** Where embedded services, checkpoints and logs live. */
  public Path stateFolder() {
    return folder.resolve(".refinery");
  }
}
