package dev.refinery.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The JSON Schema of the project file, from which editors complete and explain its keys. */
public final class ProjectSchema {
  /** The name of a project's own copy, beside its project file. */
  public static final String FILE = "refinery.schema.json";

  /** The comment by which a project file points an editor at that copy. */
  public static final String MODELINE = "# yaml-language-server: $schema=" + FILE;

  private ProjectSchema() {}

  public static String text() {
    try (InputStream schema = requireNonNull(ProjectSchema.class.getResourceAsStream("/" + FILE))) {
      return new String(schema.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
