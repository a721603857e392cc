package dev.refinery.supervisor.control;

import dev.refinery.lake.log.ControlChannel;
import dev.refinery.model.Project;
import dev.refinery.model.stored.TableProperty;
import dev.refinery.workspace.ProjectFiles;
import java.io.IOException;

/**
 * Phase 1's word that its tables have the columns that a project plans for them. A consumer in a
 * cluster of its own plans from the stored tables, and so must not while they are being replaced.
 *
 * @param project the digest of the project's files
 * @param plan the fingerprint of phase 1's plan, which also changes with its columns
 */
public record PublishedSchema(String project, String plan) {
  public static final PublishedSchema CHANGING = new PublishedSchema("", "");
  public static final ControlChannel.Kind<PublishedSchema> KIND =
      new ControlChannel.Kind<>(TableProperty.PUBLISHED_SCHEMA, PublishedSchema.class);

  public static String digestOf(Project project) throws IOException {
    return ProjectFiles.digest(ProjectFiles.of(project)).toString();
  }
}
