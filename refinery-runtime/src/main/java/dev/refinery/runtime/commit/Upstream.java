package dev.refinery.runtime.commit;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import java.io.Serializable;

/** What a job reads: Kafka for phase 1, and phase 1's commits for a consumer. */
public interface Upstream extends Serializable {
  Ends open(Lake lake);

  /** Tells how far the job could have read by now. For one thread. */
  interface Ends extends AutoCloseable {
    Offsets beyond(Offsets committed);

    @Override
    default void close() {}
  }
}
