package dev.refinery.model;

import java.io.Serializable;

/** What is wrong at one place of a project, with the way out. */
public record Problem(Place place, String message) implements Serializable {
  @Override
  public String toString() {
    return place + ": " + message;
  }
}
