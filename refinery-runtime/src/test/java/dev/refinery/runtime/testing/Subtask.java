package dev.refinery.runtime.testing;

import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.operators.testutils.MockEnvironmentBuilder;
import org.apache.flink.runtime.state.TestTaskStateManager;
import org.apache.flink.runtime.state.storage.JobManagerCheckpointStorage;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.TwoInputTransformation;
import org.apache.flink.streaming.runtime.streamrecord.StreamElement;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** One subtask of an operator, with one input or two, in Flink's test harness. */
final class Subtask extends AbstractStreamOperatorTestHarness<Object> {
  /** One builder, as each new one starts threads and makes folders. */
  private static final MockEnvironmentBuilder ENVIRONMENTS =
      new MockEnvironmentBuilder().setIOManager(new IOManagerAsync());

  private Subtask(StreamOperatorFactory<Object> factory, MockEnvironment environment)
      throws Exception {
    super(factory, environment);
  }

  /** {@code state} is null for a first start. */
  @SuppressWarnings("unchecked") // The wiring has checked the types.
  static Subtask open(
      Transformation<?> operator, int index, int keyGroups, @Nullable OperatorSubtaskState state)
      throws Exception {
    StreamOperatorFactory<?> factory;
    List<KeySelector<?, ?>> keys;
    TypeInformation<?> keyType;
    if (operator instanceof TwoInputTransformation<?, ?, ?> two) {
      factory = two.getOperatorFactory();
      keys = Arrays.asList(two.getStateKeySelector1(), two.getStateKeySelector2());
      keyType = two.getStateKeyType();
    } else {
      var one = (OneInputTransformation<?, ?>) operator;
      factory = one.getOperatorFactory();
      keys = Arrays.asList(one.getStateKeySelector());
      keyType = one.getStateKeyType();
    }
    int parallelism = operator.getParallelism();
    Subtask subtask =
        new Subtask(
            (StreamOperatorFactory<Object>)
                (index == parallelism - 1 ? factory : InstantiationUtil.clone(factory)),
            environment(index, parallelism, keyGroups));
    subtask.setCheckpointStorage(new JobManagerCheckpointStorage(Integer.MAX_VALUE));
    var serializers = subtask.executionConfig.getSerializerConfig();
    if (keyType != null) {
      for (int input = 0; input < keys.size(); input++) {
        subtask.config.setStatePartitioner(input, keys.get(input));
      }
      subtask.config.setStateKeySerializer(keyType.createSerializer(serializers));
      subtask.config.serializeAllConfigs();
    }
    subtask.setup(
        ((TypeInformation<Object>) operator.getOutputType()).createSerializer(serializers));
    if (state != null) {
      subtask.initializeState(state);
    }
    subtask.open();
    return subtask;
  }

  private static synchronized MockEnvironment environment(
      int index, int parallelism, int keyGroups) {
    ExecutionConfig execution = new ExecutionConfig();
    execution.setMaxParallelism(keyGroups);
    return ENVIRONMENTS
        .setTaskConfiguration(new Configuration())
        .setTaskStateManager(new TestTaskStateManager())
        .setExecutionConfig(execution)
        .setMaxParallelism(keyGroups)
        .setParallelism(parallelism)
        .setSubtaskIndex(index)
        .build();
  }

  @SuppressWarnings("unchecked") // The wiring has checked the types.
  void process(int input, StreamElement element) throws Exception {
    if (!element.isRecord()) {
      if (operator instanceof OneInputStreamOperator<?, ?> one) {
        one.processWatermark(element.asWatermark());
      }
      return;
    }
    // An operator may reuse the record, which is sent again after a failure.
    StreamRecord<Object> record = new StreamRecord<>(element.asRecord().getValue());
    if (operator instanceof OneInputStreamOperator<?, ?> one) {
      one.setKeyContextElement1(record);
      ((OneInputStreamOperator<Object, Object>) one).processElement(record);
    } else if (input == 0) {
      operator.setKeyContextElement1(record);
      ((TwoInputStreamOperator<Object, Object, Object>) operator).processElement1(record);
    } else {
      operator.setKeyContextElement2(record);
      ((TwoInputStreamOperator<Object, Object, Object>) operator).processElement2(record);
    }
  }
}
