package dev.refinery.chaos;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Does something again and again on a thread of its own, until it fails or is closed. */
final class Repeated implements AutoCloseable {
  private final CountDownLatch closing = new CountDownLatch(1);
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  interface Step {
    void run() throws Exception;
  }

  Repeated(String name, Duration pause, Step step) {
    new Thread(
            () -> {
              try {
                while (!closing.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                  step.run();
                }
                done.complete(null);
              } catch (Exception | Error failure) {
                done.completeExceptionally(failure);
              }
            },
            name)
        .start();
  }

  /** Throws what a step has thrown. */
  void requireHealthy() {
    if (done.isDone()) {
      done.join();
    }
  }

  /** Waits for the step in progress, and throws what a step has thrown. */
  @Override
  public void close() {
    closing.countDown();
    done.join();
  }
}
