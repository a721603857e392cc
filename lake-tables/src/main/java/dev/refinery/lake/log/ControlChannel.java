package dev.refinery.lake.log;

import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.stored.TableProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;

/**
 * What a deployed job's supervisor and the commands tell each other. They share nothing but the
 * catalog, so messages are properties of the job's commit log.
 */
public final class ControlChannel {
  /** How the name of an owner on a cluster begins. */
  public static final String DEPLOYED = "deployed ";

  public static final Kind<String[]> PROBLEMS = new Kind<>(TableProperty.PROBLEMS, String[].class);

  /** A property, and the type of the JSON in it. */
  public record Kind<T>(TableProperty property, Class<T> type) {}

  private final Map<String, String> properties;

  ControlChannel(Map<String, String> properties) {
    this.properties = properties;
  }

  /** The messages as they are now. A log that does not exist has none. */
  public static ControlChannel of(Lake lake, TableName log) {
    return new ControlChannel(lake.find(log).map(Table::properties).orElse(Map.of()));
  }

  public static <T> void post(Lake lake, TableName log, Kind<T> kind, T message) {
    Json.setProperty(lake.load(log), kind.property(), message);
  }

  public <T> Optional<T> read(Kind<T> kind) {
    return kind.property().in(properties).map(json -> Json.read(json, kind.type()));
  }

  /** Who claimed the log last; empty if nobody has. */
  public String owner() {
    return TableProperty.OWNER.in(properties).orElse("");
  }

  public boolean deployed() {
    return owner().startsWith(DEPLOYED);
  }

  /** Why the deployed job, or one of its destinations, is failing or waiting. */
  public List<String> problems() {
    return deployed() ? read(PROBLEMS).map(List::of).orElse(List.of()) : List.of();
  }
}
