package dev.refinery.runtime.testing;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.operators.testutils.MockEnvironmentBuilder;
import org.apache.flink.runtime.state.TestTaskStateManager;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.util.OneInputStreamOperatorTestHarness;
import org.jspecify.annotations.Nullable;

/** A Flink operator with one subtask, in Flink's test harness. */
final class Subtask extends OneInputStreamOperatorTestHarness<Object, Object> {
  /** One builder, as each new one starts threads and makes folders. */
  private static final MockEnvironmentBuilder ENVIRONMENTS =
      new MockEnvironmentBuilder().setIOManager(new IOManagerAsync());

  private Subtask(OneInputStreamOperator<Object, Object> operator) throws Exception {
    super(operator, environment());
  }

  /** {@code state} is null for a first start. */
  @SuppressWarnings("unchecked") // The wiring has checked the types.
  static Subtask open(Transformation<?> operator, @Nullable OperatorSubtaskState state)
      throws Exception {
    Subtask subtask =
        new Subtask(((OneInputTransformation<Object, Object>) operator).getOperator());
    subtask.setCheckpointStorage(new JobManagerCheckpointStorage(Integer.MAX_VALUE));
    subtask.setup(
        ((TypeInformation<Object>) operator.getOutputType())
            .createSerializer(subtask.executionConfig.getSerializerConfig()));
    if (state != null) {
      subtask.initializeState(state);
    }
    subtask.open();
    return subtask;
  }

  private static synchronized MockEnvironment environment() {
    return ENVIRONMENTS
        .setTaskConfiguration(new Configuration())
        .setTaskStateManager(new TestTaskStateManager())
        .build();
  }
}
