package dev.refinery.runtime.commit;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;

/**
 * Lets processes be written as straight code and still be interleaved by a seed: each has a thread,
 * and only one of them runs at a time.
 */
final class Turns {
  private record Process(String name, Semaphore turn) {}

  private final Random random;
  private final List<Process> live = new ArrayList<>();
  private final Semaphore allEnded = new Semaphore(0);
  private Process current;

  Turns(Random random) {
    this.random = random;
  }

  String current() {
    return current.name();
  }

  int live() {
    return live.size();
  }

  /** It begins when it first gets its turn. */
  void add(String name, Runnable code) {
    Process process = new Process(name, new Semaphore(0));
    live.add(process);
    new Thread(
            () -> {
              process.turn().acquireUninterruptibly();
              try {
                code.run();
              } finally {
                live.remove(process);
                handOver(live);
              }
            },
            name)
        .start();
  }

  void runAll() {
    handOver(live);
    allEnded.acquireUninterruptibly();
  }

  /** Stalls the current process, if there is another. */
  void pass() {
    Process stalled = current;
    if (live.size() > 1) {
      handOver(live.stream().filter(other -> other != stalled).toList());
      stalled.turn().acquireUninterruptibly();
    }
  }

  private void handOver(List<Process> candidates) {
    if (candidates.isEmpty()) {
      allEnded.release();
    } else {
      current = candidates.get(random.nextInt(candidates.size()));
      current.turn().release();
    }
  }
}
