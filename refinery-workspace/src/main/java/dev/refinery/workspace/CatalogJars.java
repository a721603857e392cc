package dev.refinery.workspace;

import dev.refinery.model.Project;
import dev.refinery.sql.functions.UserFunctions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Adds a project's jars to the class path, for a catalog that Refinery does not carry whole. A
 * class loader of their own would not do: Iceberg's Glue and Hive catalogs, and its JDBC one, look
 * for their clients in the loader that Iceberg itself came from. Nor would the launcher's class
 * path, which is fixed before the profile is known.
 */
final class CatalogJars {
  private static final Pattern NAMES_A_CLASS = Pattern.compile("[.-](impl|factory|provider)$");
  private static final Pattern OUR_DRIVERS = Pattern.compile("jdbc:(postgresql|sqlite):");

  private CatalogJars() {}

  /** Does nothing on a cluster, which no launcher has started: its own lib folder serves. */
  static void add(Project project, Map<String, String> catalog) {
    ClassLoader system = ClassLoader.getSystemClassLoader();
    if (isCarried(catalog) || System.getProperty("refinery.home") == null) {
      return;
    }
    try {
      for (Path jar : UserFunctions.jarsIn(project)) {
        // The method that java.lang.instrument demands of a system class loader.
        Method append =
            system
                .getClass()
                .getDeclaredMethod("appendToClassPathForInstrumentation", String.class);
        append.setAccessible(true);
        append.invoke(system, jar.toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This JVM's class path cannot grow", e);
    }
  }

  private static boolean isCarried(Map<String, String> catalog) {
    String type = catalog.getOrDefault("type", "");
    return catalog.keySet().stream().noneMatch(NAMES_A_CLASS.asPredicate())
        && (type.equalsIgnoreCase("rest")
            || (type.equalsIgnoreCase("jdbc")
                && OUR_DRIVERS.matcher(catalog.getOrDefault("uri", "")).lookingAt()));
  }
}
