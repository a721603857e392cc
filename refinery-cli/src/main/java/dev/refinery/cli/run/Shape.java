package dev.refinery.cli.run;

import dev.refinery.cli.ProjectFiles;
import dev.refinery.lake.Notices;
import dev.refinery.model.Project;
import java.io.IOException;

/**
 * Phase 1's word that its tables have the columns that a project plans for them. A consumer in a
 * cluster of its own plans from the stored tables, and so must not while they are being replaced.
 *
 * @param project the digest of the project's files
 * @param plan the fingerprint of phase 1's plan, which also changes with its columns
 */
record Shape(String project, String plan) {
  static final Shape CHANGING = new Shape("", "");
  static final Notices.Kind<Shape> NOTICE = new Notices.Kind<>("refinery.shape", Shape.class);

  static String digestOf(Project project) throws IOException {
    return ProjectFiles.digest(ProjectFiles.of(project)).toString();
  }
}
