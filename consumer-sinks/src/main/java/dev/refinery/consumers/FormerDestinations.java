package dev.refinery.consumers;

import com.google.common.collect.Iterables;
import dev.refinery.lake.Json;
import dev.refinery.lake.Lake;
import dev.refinery.lake.TableName;
import dev.refinery.model.Consumer;
import dev.refinery.model.DestinationSpec;
import dev.refinery.model.Project;
import dev.refinery.model.Secrets;
import dev.refinery.model.stored.TableProperty;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Every place that a consumer has delivered to, as its commit log remembers them for {@code drop}.
 * No credential is stored, so a server is reached only with those of a consumer that the project
 * still has.
 */
public record FormerDestinations(Project project, Lake lake, String consumer) {
  private static final String JDBC = "jdbc";
  private static final String SQLITE = "jdbc:sqlite:";
  private static final String FILES = "files";
  private static final String REDIS = "redis";

  /** A stored format. The address is null for the embedded SQLite file. */
  record Address(String type, @Nullable String address, @Nullable String schema) {}

  /** Those that can be reached, and a phrase for each of the others. */
  public record Found(List<DestinationSpec> reachable, List<String> unreachable) {}

  /** Adds the consumer's present ones. */
  public void note() {
    Table log = lake.load(TableName.commits(project.name(), consumer));
    Set<Address> known = stored(log);
    if (known.addAll(present().flatMap(to -> addressOf(to).stream()).toList())) {
      Json.setProperty(log, TableProperty.DESTINATIONS, known);
    }
  }

  public Found find() {
    Set<Address> known = stored(lake.load(TableName.commits(project.name(), consumer)));
    present().forEach(to -> addressOf(to).ifPresent(known::add));
    // Release 0.1.0 noted none, and this one is found without.
    known.add(new Address(JDBC, null, null));
    Found found = new Found(new ArrayList<>(), new ArrayList<>());
    for (Address address : known) {
      reach(address)
          .ifPresentOrElse(
              found.reachable::add,
              () -> found.unreachable.add(address.type + " at " + address.address));
    }
    return found;
  }

  private Optional<DestinationSpec> reach(Address to) {
    List<DestinationSpec> named =
        Stream.concat(
                present(), project.consumers().stream().flatMap(it -> it.destinations().stream()))
            .toList();
    for (DestinationSpec each : named) {
      if (addressOf(each).equals(Optional.of(to))) {
        return Optional.of(each);
      }
    }
    String address = to.address;
    if (to.toString().contains(Secrets.MASK)) {
      return Optional.empty();
    }
    if (to.type.equals(JDBC) && (address == null || address.startsWith(SQLITE))) {
      return Optional.of(new DestinationSpec.Jdbc(address, null, null, null));
    }
    for (DestinationSpec.Jdbc server : Iterables.filter(named, DestinationSpec.Jdbc.class)) {
      DestinationSpec there =
          new DestinationSpec.Jdbc(server.url(), server.user(), server.password(), to.schema);
      if (addressOf(there).equals(Optional.of(to))) {
        return Optional.of(there);
      }
    }
    return to.type.equals(FILES) && address != null
        ? Optional.of(
            new DestinationSpec.Files(
                address,
                DestinationSpec.Files.Format.CSV,
                DestinationSpec.Files.Mode.SNAPSHOT,
                false))
        : Optional.empty();
  }

  private Stream<DestinationSpec> present() {
    return project.consumers().stream()
        .filter(each -> each.name().equals(consumer))
        .map(Consumer::destinations)
        .flatMap(List::stream);
  }

  private Optional<Address> addressOf(DestinationSpec to) {
    if (to instanceof DestinationSpec.Jdbc jdbc) {
      // A URL's options can hold a password.
      String url = jdbc.url() == null ? null : hidden(jdbc.url().replaceFirst("(?s)[?&;].*", ""));
      return Optional.of(
          new Address(JDBC, url, jdbc.schema() == null ? null : hidden(jdbc.schema())));
    } else if (to instanceof DestinationSpec.Files files) {
      return Optional.of(new Address(FILES, hidden(files.path()), null));
    } else if (to instanceof DestinationSpec.Redis redis) {
      return Optional.of(
          new Address(
              REDIS, hidden(redis.host() + ":" + redis.port() + "/" + redis.database()), null));
    }
    return Optional.empty();
  }

  private String hidden(String text) {
    return project.secrets().hideIn(text);
  }

  private static Set<Address> stored(Table log) {
    return new LinkedHashSet<>(Json.listProperty(log, TableProperty.DESTINATIONS, Address[].class));
  }
}
