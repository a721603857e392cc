package dev.refinery.consumers.destination;

/** The consumer that a delivered table belongs to. Nobody else may replace it. */
public record Owner(String project, String consumer) {

  @Override
  public String toString() {
    return "consumer \"%s\" of project \"%s\"".formatted(consumer, project);
  }
}
