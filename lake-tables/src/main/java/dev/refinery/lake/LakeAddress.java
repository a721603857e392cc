package dev.refinery.lake;

import com.google.common.base.Throwables;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Secrets;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;

/** Iceberg's catalog properties, which travel with a job to its tasks. */
public record LakeAddress(Map<String, String> properties) implements Serializable {
  /** An empty catalog that is stored nowhere. */
  public static final LakeAddress NOWHERE =
      new LakeAddress(
          Map.of(CatalogProperties.CATALOG_IMPL, "org.apache.iceberg.inmemory.InMemoryCatalog"));

  private static final String SQLITE = "jdbc:sqlite:";
  private static final Pattern SQLITE_FILE =
      Pattern.compile(SQLITE + "(?:file:)?([^?%:]+)(?:\\?.*)?");

  /** Whether the catalog lies on this machine, with no server in between. */
  public boolean isSqlite() {
    return uri().startsWith(SQLITE);
  }

  /** Whether it is a SQLite file that is not there, which {@link #open} would create. */
  public boolean isMissingFile() {
    Matcher file = SQLITE_FILE.matcher(uri());
    return file.matches() && Files.notExists(Path.of(file.group(1)));
  }

  private String uri() {
    return properties.getOrDefault(CatalogProperties.URI, "");
  }

  public Lake open() {
    Map<String, String> all = CatalogSettings.complete(properties);
    try {
      if (uri().startsWith("jdbc:")) {
        // An application has a class loader of its own, in which Java looks for no driver.
        ServiceLoader.load(Driver.class, LakeAddress.class.getClassLoader()).forEach(driver -> {});
      }
      return new Lake(
          this,
          CatalogUtil.buildIcebergCatalog(
              name(), all, new org.apache.hadoop.conf.Configuration(false)));
    } catch (RuntimeException | NoClassDefFoundError e) {
      throw failure(e, Secrets.in(properties).hideIn(Secrets.in(all).hideIn(e)));
    }
  }

  private static RefineryException failure(Throwable failure, Throwable withoutSecrets) {
    String reason = firstLine(withoutSecrets);
    String root = firstLine(Throwables.getRootCause(withoutSecrets));
    String message =
        "Cannot open the catalog: " + (reason.contains(root) ? reason : reason + " (" + root + ")");
    boolean lacksCode =
        root.startsWith("No suitable driver")
            || Throwables.getCausalChain(failure).stream()
                .anyMatch(
                    link ->
                        link instanceof NoClassDefFoundError
                            || link instanceof NoSuchMethodException);
    return lacksCode
        ? RefineryException.failed(
            message
                + ". Check \"type\" or \"catalog-impl\" under the profile's \"catalog\", and put"
                + " the jars that it needs in the project's lib/.",
            withoutSecrets)
        : RefineryException.unavailable(
            message + ". Check that it is up and, with a profile, the settings under \"catalog\".",
            withoutSecrets);
  }

  private static String firstLine(Throwable failure) {
    String line = Objects.toString(failure.getMessage(), "").lines().findFirst().orElse("");
    return line.isEmpty() ? failure.getClass().getSimpleName() : line.replaceFirst("\\.$", "");
  }

  /** The catalog's own name. */
  public String name() {
    return properties.getOrDefault("name", "refinery");
  }

  /** The properties can hold secrets. */
  @Override
  public String toString() {
    return "LakeAddress";
  }
}
