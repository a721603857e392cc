package dev.refinery.workspace;

/** Tells a run that it should make a last commit and return. */
public final class StopSignal {
  private volatile boolean requested;

  public void request() {
    requested = true;
  }

  public boolean isRequested() {
    return requested;
  }
}
