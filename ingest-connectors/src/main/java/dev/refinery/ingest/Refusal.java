package dev.refinery.ingest;

/** Why a file cannot land, with the way out. The lander adds the file's name. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Refusal(String reason) {
    super(reason);
  }
}
