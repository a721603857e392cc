package dev.refinery.sql.frontend;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads the one package of Refinery that sees both Refinery and the inside of Flink's planner.
 * Flink keeps that, with Calcite and Scala, off the class path, where its versions would clash with
 * others.
 */
final class PlannerSideLoader extends ClassLoader {
  static final String PACKAGE = "dev.refinery.sql.calcite.";

  private static final List<String> OF_PLANNER =
      List.of("org.apache.calcite.", "org.apache.flink.", "scala.");
  private static final Map<ClassLoader, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private final ClassLoader planner;

  private PlannerSideLoader(ClassLoader planner) {
    super(PlannerSideLoader.class.getClassLoader());
    this.planner = planner;
  }

  static ClassLoader beside(ClassLoader planner) {
    return LOADERS.computeIfAbsent(planner, PlannerSideLoader::new);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith(PACKAGE)) {
      return (OF_PLANNER.stream().anyMatch(name::startsWith) ? planner : getParent())
          .loadClass(name);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = in.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
