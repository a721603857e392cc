package dev.refinery.runtime.flow;

import com.google.common.collect.Lists;
import dev.refinery.lake.PlanOutdated;
import dev.refinery.lake.read.TableSnapshot;
import dev.refinery.rows.Codec;
import dev.refinery.rows.JavaSerialized;
import dev.refinery.runtime.state.Store;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.time.Deadline;
import org.apache.iceberg.FileScanTask;

/**
 * The stored files that a new step reads before its job is whole. It keeps its place in the step's
 * state, so after a crash it goes on from the last checkpoint.
 */
public final class Load {
  /** The accumulators with the rows that a job has to load, and those that it has. */
  public static final String ROWS = "load/rows";

  public static final String DONE = "load/done";

  private static final Codec<Place> PLACE = new JavaSerialized<>(Place.class);

  /** One file. {@code readIfOwn} returns whether it was this subtask's. */
  public record Piece(FileScanTask file, BooleanSupplier readIfOwn) {
    long rows() {
      return file.file().recordCount();
    }
  }

  private record Place(String files, int pieces, long ownRows) implements Serializable {}

  private final Store store;
  private final List<Piece> pieces;
  private final LongCounter done;
  private Place place;

  /** Every subtask must give the same pieces. If a later start does not, the job starts over. */
  public Load(StepContext context, Store store, List<Piece> pieces) {
    this.store = store;
    this.pieces = context.isOpening() ? pieces : List.of();
    Place start = new Place(TableSnapshot.digest(Lists.transform(this.pieces, Piece::file)), 0, 0);
    place = context.isOpening() ? Objects.requireNonNullElse(store.get(PLACE), start) : start;
    if (!place.files.equals(start.files)) {
      throw new PlanOutdated(PlanOutdated.Cause.LOAD_REWRITTEN);
    }
    done = context.host().counter(DONE);
    done.add(place.ownRows);
    if (context.isFirstSubtask()) {
      context.host().counter(ROWS).add(this.pieces.stream().mapToLong(Piece::rows).sum());
    }
  }

  public boolean isDone() {
    return place.pieces == pieces.size();
  }

  /** Reads files until the time is up, and at least one. */
  public void advance(Deadline until) {
    for (boolean goesOn = !isDone(); goesOn; ) {
      Piece next = pieces.get(place.pieces);
      boolean own = next.readIfOwn.getAsBoolean();
      long rows = own ? next.rows() : 0;
      done.add(rows);
      place = new Place(place.files, place.pieces + 1, place.ownRows + rows);
      store.set(place, PLACE);
      goesOn = !isDone() && (!own || until.hasTimeLeft());
    }
  }
}
