package dev.refinery.runtime.flow;

/** A checkpoint is about to be taken. Unless the job is whole, nothing will be committed for it. */
public record Barrier(long checkpoint, Progress progress) {
  public boolean isWhole() {
    return progress.isWhole();
  }
}
