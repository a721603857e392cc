package dev.refinery.sql.session;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** Joins SQL to streams of Flink's internal rows, with no conversion on the way in or out. */
final class Connector implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
  static final String NAME = "refinery";
  static final String APPEND_ONLY = "append-only";

  /** Where the feed has a table that SQL finds in another database. */
  static final String NAMESPACE = "namespace";

  private final Feed feed;
  private final boolean batch;
  private final Consumer<DataStream<RowData>> results;

  Connector(Feed feed, boolean batch, Consumer<DataStream<RowData>> results) {
    this.feed = feed;
    this.batch = batch;
    this.results = results;
  }

  @Override
  public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
    return Optional.of(this);
  }

  @Override
  public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
    return Optional.of(this);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    ResolvedCatalogTable table = context.getCatalogTable();
    ObjectIdentifier path = context.getObjectIdentifier();
    String namespace = table.getOptions().getOrDefault(NAMESPACE, path.getDatabaseName());
    return new Scan(
        ObjectIdentifier.of(path.getCatalogName(), namespace, path.getObjectName()),
        batch || Boolean.parseBoolean(table.getOptions().get(APPEND_ONLY)),
        (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new Result();
  }

  @Override
  public String factoryIdentifier() {
    return NAME;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  private final class Scan implements ScanTableSource, SupportsProjectionPushDown {
    private final ObjectIdentifier table;
    private final boolean appendOnly;
    private RowType columns;

    Scan(ObjectIdentifier table, boolean appendOnly, RowType columns) {
      this.table = table;
      this.appendOnly = appendOnly;
      this.columns = columns;
    }

    @Override
    public ChangelogMode getChangelogMode() {
      return appendOnly ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public boolean supportsNestedProjection() {
      return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType projected) {
      columns = (RowType) projected.getLogicalType();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
      return new DataStreamScanProvider() {
        @Override
        public DataStream<RowData> produceDataStream(
            ProviderContext provider, StreamExecutionEnvironment env) {
          return Narrowing.attach(
              feed.read(table.getDatabaseName(), table.getObjectName(), columns.getFieldNames()),
              columns);
        }

        @Override
        public boolean isBounded() {
          return batch;
        }
      };
    }

    @Override
    public DynamicTableSource copy() {
      return new Scan(table, appendOnly, columns);
    }

    @Override
    public String asSummaryString() {
      return table.getObjectName();
    }
  }

  private final class Result implements DynamicTableSink {
    /** Asking for every retraction keeps Flink's upsert materializer out of the plan. */
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
      return batch ? ChangelogMode.insertOnly() : ChangelogMode.all();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return new DataStreamSinkProvider() {
        @Override
        public DataStreamSink<?> consumeDataStream(
            ProviderContext provider, DataStream<RowData> rows) {
          results.accept(rows);
          // The planner insists on a sink, while the real work is attached to the same stream.
          return rows.sinkTo(new DiscardingSink<>()).setParallelism(rows.getParallelism());
        }
      };
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return NAME;
    }
  }
}
