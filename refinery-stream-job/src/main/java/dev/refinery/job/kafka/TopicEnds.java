package dev.refinery.job.kafka;

import dev.refinery.lake.Lake;
import dev.refinery.lake.Offsets;
import dev.refinery.model.Source;
import dev.refinery.runtime.commit.Upstream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sources' topics, as what phase 1 lags behind. */
public record TopicEnds(KafkaAccess kafka, List<Source> sources) implements Upstream {
  @Override
  public Ends open(Lake lake) {
    return new Ends() {
      private @Nullable TopicInspector topics;

      @Override
      public Offsets beyond(Offsets committed) {
        // Not earlier: it cannot be created while the brokers' names do not resolve.
        if (topics == null) {
          topics = new TopicInspector(kafka);
        }
        return new Offsets(
            topics.extents(sources, committed).values().stream()
                .flatMap(extent -> extent.end().partitions().stream())
                .toList());
      }

      @Override
      public void close() {
        if (topics != null) {
          topics.close();
        }
      }
    };
  }
}
