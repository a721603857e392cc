package dev.refinery.sql.functions;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Throwables;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.refinery.model.Place;
import dev.refinery.model.Problems;
import dev.refinery.model.Project;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Spelling;
import dev.refinery.model.UserFunction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.functions.UserDefinedFunctionHelper;
import org.jspecify.annotations.Nullable;

/** A project's own functions, loaded from the jars in its {@code lib} folder. */
public final class UserFunctions implements AutoCloseable {
  public static final UserFunctions NONE = new UserFunctions(List.of(), "", null);
  private static final String FOLDER = "lib";

  private final List<Path> jars;
  private final String jarsHash;
  private final @Nullable URLClassLoader loader;
  private final Map<String, UserDefinedFunction> functions =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private UserFunctions(List<Path> jars, String jarsHash, @Nullable URLClassLoader loader) {
    this.jars = jars;
    this.jarsHash = jarsHash;
    this.loader = loader;
  }

  /** Loads and checks every function that the project declares. */
  public static UserFunctions load(Project project) throws IOException {
    return load(project.functions(), jarsOf(project));
  }

  /** Loads those that it can, and adds what is wrong with the others to {@code problems}. */
  public static UserFunctions load(Project project, Problems problems) throws IOException {
    return load(project.functions(), jarsOf(project), problems);
  }

  /** Loads copies, so that a job keeps the code it was planned with while a jar is replaced. */
  public static UserFunctions loadCopies(Project project, Path folder) throws IOException {
    List<Path> copies = new ArrayList<>();
    for (Path jar : jarsOf(project)) {
      copies.add(Files.copy(jar, Files.createDirectories(folder).resolve(jar.getFileName())));
    }
    return load(project.functions(), copies);
  }

  public static UserFunctions load(List<UserFunction> declared, List<Path> jars)
      throws IOException {
    Problems problems = new Problems();
    UserFunctions loaded = load(declared, jars, problems);
    if (!problems.isEmpty()) {
      loaded.close();
    }
    problems.throwIfAny();
    return loaded;
  }

  private static UserFunctions load(List<UserFunction> declared, List<Path> jars, Problems problems)
      throws IOException {
    if (declared.isEmpty()) {
      return NONE;
    }
    String hash = problems.attempt(() -> hash(jars, declared.get(0).place())).orElse(null);
    if (hash == null) {
      declared.forEach(function -> problems.doubt(function.name().toLowerCase(Locale.ROOT)));
      return NONE;
    }
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    UserFunctions loaded =
        new UserFunctions(
            jars,
            hash,
            new URLClassLoader(urls.toArray(URL[]::new), UserFunctions.class.getClassLoader()));
    for (UserFunction function : declared) {
      Optional.of(function)
          .filter(it -> !it.className().isEmpty())
          .flatMap(it -> problems.attempt(() -> loaded.instantiate(it)))
          .ifPresentOrElse(
              instance -> loaded.functions.put(function.name(), instance),
              () -> problems.doubt(function.name().toLowerCase(Locale.ROOT)));
    }
    return loaded;
  }

  private static List<Path> jarsOf(Project project) throws IOException {
    return project.functions().isEmpty() ? List.of() : jarsIn(project);
  }

  /**
   * All that is in the project's {@code lib} folder, which may serve its catalog and Kafka's client
   * too. Where the launcher has put copies on the class path, those are the code that runs.
   */
  public static List<Path> jarsIn(Project project) throws IOException {
    String copies = System.getProperty("refinery.project.lib");
    Path folder = copies == null ? project.folder().resolve(FOLDER) : Path.of(copies);
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.jar"))
          .sorted()
          .toList();
    }
  }

  /** Of the entries, not of the files, which differ each time that the same code is built. */
  private static String hash(List<Path> jars, Place place) {
    Hasher hasher = Hashing.murmur3_128().newHasher();
    for (Path jar : jars) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        zip.stream()
            .sorted(Comparator.comparing(ZipEntry::getName))
            .forEach(
                entry ->
                    hasher
                        .putUnencodedChars(entry.getName())
                        .putLong(entry.getSize())
                        .putLong(entry.getCrc()));
      } catch (IOException e) {
        throw RefineryException.invalid(
            place,
            "%s/%s cannot be read as a jar: %s. Build it again, or remove it."
                .formatted(FOLDER, jar.getFileName(), e.getMessage()));
      }
    }
    return hasher.hash().toString();
  }

  private UserDefinedFunction instantiate(UserFunction function) {
    if (function.name().equalsIgnoreCase(SurrogateKey.NAME)) {
      throw invalid(function, "Refinery relies on the built-in function of that name. Rename it.");
    }
    try {
      Class<?> type = Class.forName(function.className(), true, classLoader());
      if (Stream.of(ScalarFunction.class, TableFunction.class, AggregateFunction.class)
          .noneMatch(kind -> kind.isAssignableFrom(type))) {
        throw invalid(
            function,
            "%s must extend ScalarFunction, TableFunction or AggregateFunction of org.apache.flink.table.functions."
                .formatted(type.getName()));
      }
      UserDefinedFunction instance = UserDefinedFunctionHelper.instantiateFunction(type);
      UserDefinedFunctionHelper.prepareInstance(new Configuration(), instance);
      return instance;
    } catch (ClassNotFoundException e) {
      String names = jars.stream().map(jar -> jar.getFileName().toString()).collect(joining(", "));
      throw invalid(
          function,
          "the class %s is not in %s/, which has %s. Check its full name, and put its jar there.%s"
              .formatted(
                  function.className(),
                  FOLDER,
                  jars.isEmpty() ? "no jar" : names,
                  Spelling.didYouMean(function.className(), classNames())));
    } catch (LinkageError e) {
      throw invalid(
          function,
          "%s cannot be loaded: %s. Compile it for Java 17, and put the jars that it needs in %s/ too."
              .formatted(function.className(), Throwables.getRootCause(e), FOLDER));
    } catch (ValidationException e) {
      throw invalid(
          function,
          e.getMessage() + (e.getCause() == null ? "" : " " + Throwables.getRootCause(e)));
    }
  }

  private List<String> classNames() {
    List<String> names = new ArrayList<>();
    for (Path jar : jars) {
      try (ZipFile zip = new ZipFile(jar.toFile())) {
        zip.stream()
            .map(ZipEntry::getName)
            .filter(name -> name.endsWith(".class"))
            .forEach(name -> names.add(name.replaceFirst("\\.class$", "").replace('/', '.')));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return names;
  }

  private static RefineryException invalid(UserFunction function, String problem) {
    return RefineryException.invalid(
        function.place(), "function %s: %s".formatted(function.name(), problem));
  }

  public ClassLoader classLoader() {
    return loader == null ? UserFunctions.class.getClassLoader() : loader;
  }

  /** What a job that calls these functions has to carry. */
  public List<Path> jars() {
    return jars;
  }

  public void registerIn(TableEnvironment tables) {
    functions.forEach(
        (name, function) -> tables.createTemporarySystemFunction(name, function.getClass()));
  }

  public Optional<UserDefinedFunction> named(String name) {
    return Optional.ofNullable(functions.get(name));
  }

  /** Stands for the code of those of these functions that are the project's; empty if none is. */
  public String fingerprint(Collection<String> names) {
    String classes =
        names.stream()
            .flatMap(name -> named(name).stream())
            .map(function -> function.getClass().getName())
            .collect(joining(" "));
    return classes.isEmpty() ? "" : classes + " " + jarsHash;
  }

  @Override
  public void close() throws IOException {
    if (loader != null) {
      loader.close();
    }
  }
}
