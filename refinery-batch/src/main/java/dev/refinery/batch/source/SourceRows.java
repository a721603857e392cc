package dev.refinery.batch.source;

import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;

/** What a source's records come to. */
public interface SourceRows {
  /** For a graph without sources. */
  Function<String, SourceRows> NONE =
      source -> {
        throw new IllegalArgumentException("The graph should have no source " + source);
      };

  DataStream<RowData> rows();

  DataStream<RowData> history();

  DataStream<RowData> rejects();
}
