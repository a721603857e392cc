package dev.refinery.lake;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.refinery.model.stored.TableProperty;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;

/** The JSON in table properties and snapshot summaries. */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);

  private Json() {}

  public static String write(Object value) {
    return MAPPER.valueToTree(value).toString();
  }

  /** A property's value, if the table has it. */
  public static <T> Optional<T> property(Table table, TableProperty property, Class<T> type) {
    return property.in(table.properties()).map(json -> read(json, type));
  }

  /** A property that holds an array, which is empty where the table lacks it. */
  public static <T> List<T> listProperty(Table table, TableProperty property, Class<T[]> type) {
    return property(table, property, type).map(List::of).orElse(List.of());
  }

  /** Sets a property, in a commit of its own. */
  public static void setProperty(Table table, TableProperty property, Object value) {
    table.updateProperties().set(property.key(), write(value)).commit();
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
