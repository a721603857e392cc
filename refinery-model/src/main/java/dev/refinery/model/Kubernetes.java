package dev.refinery.model;

import org.jspecify.annotations.Nullable;

/**
 * A profile's {@code kubernetes}. What is null is left to a default.
 *
 * @param secret the Secret that holds the project's variables
 * @param jarsInImage whether the image has the project's {@code lib} folder
 */
public record Kubernetes(
    String image,
    @Nullable String namespace,
    @Nullable String secret,
    boolean jarsInImage,
    Pod jobManager,
    Pod taskManager) {

  /** What one pod asks for. */
  public record Pod(@Nullable Double cpu, @Nullable String memory, @Nullable String disk) {
    public static final Pod DEFAULT = new Pod(null, null, null);
  }
}
