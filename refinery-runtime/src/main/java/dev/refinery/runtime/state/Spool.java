package dev.refinery.runtime.state;

import dev.refinery.rows.Change;
import java.util.function.UnaryOperator;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.util.function.ThrowingConsumer;

/** Changes that wait in a step's state, to be given back in the order of their places. */
public final class Spool {
  private final Store store;

  public Spool(Store store) {
    this.store = store;
  }

  /** {@code place} gives it one of its own, beneath the spool's. */
  public void add(UnaryOperator<Store> place, Change change) {
    place.apply(store).write(change::write);
  }

  /** It is empty afterwards. */
  public void replay(ThrowingConsumer<Change, Exception> changes) throws Exception {
    if (!store.isEmpty()) {
      store.scan(
          (place, value) -> {
            changes.accept(Change.read(new DataInputDeserializer(value)));
            return true;
          });
      store.clear();
    }
  }
}
