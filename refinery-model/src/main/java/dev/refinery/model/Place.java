package dev.refinery.model;

import java.io.Serializable;

/** A line of a project's file; the file is relative to the project, and lines count from 1. */
public record Place(String file, int line) implements Serializable {
  @Override
  public String toString() {
    return file + ":" + line;
  }
}
