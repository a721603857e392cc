package dev.refinery.runtime.flow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ObjectArrays;
import dev.refinery.lake.write.WriterReport;
import dev.refinery.runtime.state.Store;
import java.util.Arrays;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One step's share of its stage. */
public final class StepContext implements RowFunction.Outputs {
  private static final RowStep[] NO_READERS = {};

  private final Stage stage;
  private final StepStates.@Nullable State state;
  private RowStep[][] readers = {NO_READERS};

  StepContext(Stage stage, StepStates.@Nullable State state) {
    this.stage = stage;
    this.state = state;
  }

  void addReader(int output, RowStep reader) {
    while (readers.length <= output) {
      readers = Arrays.copyOf(readers, readers.length + 1);
      readers[readers.length - 1] = NO_READERS;
    }
    readers[output] = ObjectArrays.concat(readers[output], reader);
  }

  @Override
  public void emit(int output, RowData row) {
    for (RowStep reader : output < readers.length ? readers[output] : NO_READERS) {
      reader.accept(row);
    }
  }

  /** Only a step with a uid has one. */
  public Store store() {
    return requireNonNull(state).store();
  }

  /** Whether its store was empty when the job started. */
  public boolean isNew() {
    return requireNonNull(state).isNew();
  }

  /** Whether it has yet to pass a barrier at which the job is whole. */
  public boolean isOpening() {
    return requireNonNull(state).isOpening();
  }

  public Host host() {
    return stage.host;
  }

  public TaskInfo task() {
    return host().task();
  }

  /** Of what one subtask must do for all, this one does it. */
  public boolean isFirstSubtask() {
    return task().getIndexOfThisSubtask() == 0;
  }

  public void report(WriterReport report) {
    host().report(report);
  }

  void send(Parcel parcel) {
    stage.send(parcel);
  }
}
