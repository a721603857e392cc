package dev.refinery.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Completes a catalog's properties, so that a profile need not name what its warehouse implies. */
final class CatalogSettings {
  /** Named as text, so that a local warehouse loads none of the AWS SDK. */
  static final String S3_FILE_IO = "org.apache.iceberg.aws.s3.S3FileIO";

  private static final Pattern S3 = Pattern.compile("s3[an]?://");
  private static final Pattern DRIVERS = Pattern.compile("jdbc:(postgresql|mysql|mariadb):");
  private static final Pattern PASSWORD = Pattern.compile("(?<=[?&])((?:ssl)?password)=([^&]*)&?");

  private CatalogSettings() {}

  static Map<String, String> complete(Map<String, String> given) {
    Map<String, String> all = new HashMap<>(given);
    // Another catalog, or a table that was renamed, may have the folder of a table's name.
    all.putIfAbsent(CatalogProperties.UNIQUE_TABLE_LOCATION, "true");
    String warehouse = all.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
    if (warehouse.startsWith(LocalFileIo.SCHEME)) {
      all.putIfAbsent(CatalogProperties.FILE_IO_IMPL, LocalFileIo.class.getName());
    } else if (S3.matcher(warehouse).lookingAt()) {
      all.putIfAbsent(CatalogProperties.FILE_IO_IMPL, S3_FILE_IO);
    }
    String uri = all.getOrDefault(CatalogProperties.URI, "");
    if (DRIVERS.matcher(uri).lookingAt()) {
      movePasswords(uri, all);
    }
    return all;
  }

  /** The catalog repeats its URI whenever it cannot connect, and so may the driver. */
  private static void movePasswords(String uri, Map<String, String> all) {
    Matcher options = PASSWORD.matcher(uri);
    while (options.find()) {
      all.put(
          JdbcCatalog.PROPERTY_PREFIX + options.group(1),
          URLDecoder.decode(options.group(2).replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8));
    }
    all.put(CatalogProperties.URI, options.replaceAll("").replaceFirst("[?&]$", ""));
  }
}
