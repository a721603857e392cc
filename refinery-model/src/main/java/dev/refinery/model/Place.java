package dev.refinery.model;

import java.io.Serializable;
import java.util.Map;

/**
 * A spot in one of a project's files.
 *
 * @param file relative to the project
 * @param line from 1
 * @param column in characters, from 1; 0 stands for the whole line
 * @param parts where the keys or the names beneath it are written
 */
public record Place(String file, int line, int column, Map<String, Place> parts)
    implements Serializable {

  public Place(String file, int line) {
    this(file, line, 0);
  }

  public Place(String file, int line, int column) {
    this(file, line, column, Map.of());
  }

  /** Where a key or a name beneath it is written, or else this place. */
  public Place of(String part) {
    return parts.getOrDefault(part, this);
  }

  public Place with(Map<String, Place> beneath) {
    return new Place(file, line, column, Map.copyOf(beneath));
  }

  @Override
  public String toString() {
    return file + ":" + line + (column == 0 ? "" : ":" + column);
  }
}
