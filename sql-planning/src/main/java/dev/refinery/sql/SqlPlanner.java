package dev.refinery.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.refinery.model.Advice;
import dev.refinery.model.Consumer;
import dev.refinery.model.DerivedTable;
import dev.refinery.model.Place;
import dev.refinery.model.Problem;
import dev.refinery.model.Problems;
import dev.refinery.model.Reference;
import dev.refinery.model.RefineryException;
import dev.refinery.model.Sql;
import dev.refinery.sql.algebra.Relation;
import dev.refinery.sql.algebra.Types;
import dev.refinery.sql.frontend.Outline;
import dev.refinery.sql.functions.UserFunctions;
import dev.refinery.sql.plan.Link;
import dev.refinery.sql.plan.PlannedTables;
import dev.refinery.sql.plan.TableChecks;
import dev.refinery.sql.plan.TablePlan;
import dev.refinery.sql.plan.VersionPlan;
import dev.refinery.sql.plan.ViewPlan;
import dev.refinery.sql.schema.Fields;
import dev.refinery.sql.schema.FixedColumns;
import dev.refinery.sql.schema.Input;
import dev.refinery.sql.schema.StoredTypes;
import dev.refinery.sql.schema.TableView;
import dev.refinery.sql.schema.Waiting;
import dev.refinery.sql.session.RowCheck;
import dev.refinery.sql.session.SqlError;
import dev.refinery.sql.session.SqlSession;
import dev.refinery.sql.text.Inexact;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Checks and compiles the SQL of one job. Planning touches neither Kafka nor a table. */
public final class SqlPlanner {

  private final String namespace;
  private final UserFunctions functions;
  private final Function<String, Optional<String>> fixedColumns;
  private final SqlSession session;
  private final List<TablePlan> ready = new ArrayList<>();
  private final Map<String, ViewPlan> views = new LinkedHashMap<>();
  private final List<Advice> advice = new ArrayList<>();
  private final Map<String, Waiting> waiting = new LinkedHashMap<>();
  private final Map<String, DerivedTable> unplanned = new LinkedHashMap<>();
  private final Map<String, List<Reference>> references = new LinkedHashMap<>();
  private final IntegrityPlanner integrity;
  private final Versions versions;
  private final RowConditions conditions;
  private final Review review;
  private final Problems problems;
  private final boolean throwsProblems;
  private @Nullable ConsumerScope consumer;

  /** A planner whose plans throw their mistakes, all together. */
  public SqlPlanner(
      String namespace, UserFunctions functions, Function<String, Optional<String>> fixedColumns) {
    this(namespace, functions, fixedColumns, new Problems(), true);
  }

  /**
   * A planner that adds mistakes to {@code problems}, and goes on as if their tables were waiting.
   *
   * @param fixedColumns gives, by a table's name, the {@link FixedColumns} that were stored for it,
   *     and by a version's name its {@link VersionPlan#promise}
   */
  public SqlPlanner(
      String namespace,
      UserFunctions functions,
      Function<String, Optional<String>> fixedColumns,
      Problems problems) {
    this(namespace, functions, fixedColumns, problems, false);
  }

  private SqlPlanner(
      String namespace,
      UserFunctions functions,
      Function<String, Optional<String>> fixedColumns,
      Problems problems,
      boolean throwsProblems) {
    this.problems = problems;
    this.throwsProblems = throwsProblems;
    this.functions = functions;
    this.fixedColumns = fixedColumns;
    this.namespace = namespace;
    session = new SqlSession(new StreamExecutionEnvironment(), namespace, functions);
    integrity = new IntegrityPlanner(this, session::input, waiting, problems);
    versions = new Versions(session, functions, fixedColumns, problems);
    conditions = new RowConditions(session, namespace, functions, problems);
    review = new Review(new Reviewed(), session, namespace, functions, problems, waiting);
  }

  public void declare(Input input) {
    session.declare(input);
  }

  /** Adds the references of a declared input to those of the tables. */
  public void declare(String input, List<Reference> own) {
    references.put(input, own);
  }

  /** Makes tables that read this one wait too. */
  public void declare(Waiting table) {
    waiting.put(table.table(), table);
  }

  /** The same, for a source against whose columns so far their SQL can be checked. */
  public void declare(Waiting source, RowType columns, boolean unseen) {
    declare(source);
    review.suppose(Input.standIn(namespace, source.table(), columns, true, unseen));
  }

  private void declare(ViewPlan view) {
    views.put(view.name(), view);
    session.declare(
        new TableView(namespace, view.name(), view.definition().sql().text(), Set.of()));
  }

  /** Plans tables over the declared inputs and over each other, in whatever order they come. */
  public PlannedTables plan(List<DerivedTable> tables) {
    tables.forEach(table -> unplanned.put(table.name(), table));
    for (DerivedTable table : tables) {
      if (unplanned.containsKey(table.name())) {
        plan(table, List.of());
      }
    }
    List<Input> standIns = review.finish();
    Predicate<String> isOwn = name -> tables.stream().anyMatch(table -> table.gives(name));
    List<Waiting> waits = new ArrayList<>(Maps.filterKeys(waiting, isOwn::test).values());
    List<Link> links = new ArrayList<>();
    references.forEach((child, own) -> links.addAll(integrity.links(child, own, waits::add)));
    if (throwsProblems) {
      problems.throwIfAny();
    }
    return new PlannedTables(
        List.copyOf(ready),
        waits,
        links,
        versions.planned(),
        standIns,
        List.copyOf(Maps.filterKeys(views, isOwn::test).values()),
        List.copyOf(advice));
  }

  /** Plans a consumer's tables over as much of phase 1 as it may read. */
  public PlannedTables plan(
      Consumer owner, List<Input> inputs, List<Waiting> waits, PlannedTables phaseOne) {
    ConsumerScope scope = new ConsumerScope(owner, inputs, waits, phaseOne, problems);
    consumer = scope;
    session.restrictTo(scope::mayRead);
    inputs.forEach(this::declare);
    phaseOne.views().forEach(this::declare);
    waits.stream().filter(table -> scope.mayRead(table.table())).forEach(this::declare);
    phaseOne.standIns().stream()
        .filter(input -> scope.mayRead(input.name()))
        .forEach(review::suppose);
    versions.adopt(phaseOne, inputs);
    return plan(owner.definitions());
  }

  /** A compiled condition, or what it waits for. */
  public sealed interface Condition {
    record Ready(RowCheck check) implements Condition {}

    record Waits(Waiting waiting, String column) implements Condition {}
  }

  /** Compiles a condition over one row of a table, which need not be declared. */
  public Condition condition(String source, RowType columns, String what, Sql condition) {
    return conditions.compile(source, columns, what, condition);
  }

  private void plan(DerivedTable table, List<String> dependants) {
    List<String> path = Stream.concat(dependants.stream(), Stream.of(table.name())).toList();
    if (dependants.contains(table.name())) {
      boolean holds =
          path.stream().anyMatch(name -> !heldFor(requireNonNull(unplanned.get(name))).isEmpty());
      problems.add(
          table.place(),
          "tables read each other in a circle: "
              + String.join(" reads ", path)
              + (holds
                  ? ". A reference with \"hold\" reads its parent; one without it does not."
                  : ". Take one of them out of the other's SQL."));
      postpone(table, Waiting.forMistake(table.name()), null);
    } else if (problems.inDoubt(table.name())) {
      postpone(table, Waiting.forMistake(table.name()), null);
    }
    if (!unplanned.containsKey(table.name())) {
      return;
    }
    for (String parent : heldFor(table)) {
      Optional.ofNullable(unplanned.get(parent)).ifPresent(needed -> plan(needed, path));
    }
    // The validator names the first table that it misses, which is then planned ahead of this one.
    while (unplanned.containsKey(table.name())) {
      try {
        if (table.view()) {
          declare(compileView(table));
        } else {
          add(compileAsFixed(table).orElseGet(() -> compile(table, FixedColumns.NONE)));
        }
        unplanned.remove(table.name());
      } catch (IntegrityPlanner.NotYet e) {
        postpone(table, e.waiting, null);
      } catch (RefineryException e) {
        problems.add(e);
        postpone(table, Waiting.forMistake(table.name()), null);
      } catch (Inexact e) {
        refuse(table, e);
      } catch (StackOverflowError e) {
        refuse(table, Inexact.tooDeep());
      } catch (RuntimeException | AssertionError e) {
        SqlError error = SqlError.of(e);
        String missing = error.missingTable().orElse("");
        unplanned.values().stream()
            .filter(each -> each.gives(missing))
            .findFirst()
            .ifPresentOrElse(needed -> plan(needed, path), () -> postpone(table, error));
      }
    }
  }

  private void add(TablePlan plan) {
    Notes.wholeTable(plan).ifPresent(advice::add);
    leftOut(plan).ifPresent(advice::add);
    session.declare(plan.asInput(namespace));
    ready.add(plan);
    references.put(plan.name(), plan.definition().references());
    versions.plan(plan, plan.asInput(namespace), this::declare);
  }

  /** Compares the table's columns with those that its SQL would give if it saw every field. */
  private Optional<Advice> leftOut(TablePlan plan) {
    if (session.seesAllOf(plan.fixed())) {
      return Optional.empty();
    }
    session.show(FixedColumns.NONE);
    try {
      RowType all = session.validate(plan.definition().sql().text(), List.of());
      return Notes.leftOut(
          plan, consumer == null ? plan.name() : consumer.qualify(plan.name()), all);
    } catch (RuntimeException e) {
      // The new fields would break the SQL, so there is nothing to take in.
      return Optional.empty();
    }
  }

  private void postpone(DerivedTable table, SqlError error) {
    Optional<String> parent = error.missingTable().filter(waiting::containsKey);
    if (parent.isPresent()) {
      postpone(table, Waiting.forTable(table.name(), parent.get()), null);

    } else {
      postpone(table, Waiting.forMistake(table.name()), error);
    }
  }

  private void refuse(DerivedTable table, Inexact cause) {
    problems.add(
        hasRunUnchanged(table)
            ? blame(table, cause.placeIn(table.sql()), "", cause.reason())
            : Diagnosis.inexact(table, cause));
    postpone(table, Waiting.forMistake(table.name()), null);
  }

  /** The review finds out what is behind an {@code error}. */
  private void postpone(DerivedTable table, Waiting waits, @Nullable SqlError error) {
    declare(waits);
    table.versions().forEach(version -> declare(Waiting.forTable(version.name(), table.name())));
    unplanned.remove(table.name());
    review.add(table, error);
  }

  private static List<String> heldFor(DerivedTable table) {
    return table.references().stream().filter(Reference::hold).map(Reference::parent).toList();
  }

  private boolean hasRunUnchanged(DerivedTable table) {
    return consumer != null && storedColumns(table).isPresent();
  }

  private Problem blame(DerivedTable table, Place place, String name, String sentence) {
    ConsumerScope scope = consumer;
    if (scope == null) {
      return new Problem(place, "table " + table.name() + ": " + sentence);
    }
    String message =
        hasRunUnchanged(table)
            ? scope.broken(table, sentence)
            : scope.describe(table) + ": " + sentence;
    return new Problem(place, scope.refusal(table, name).orElse(message));
  }

  private final class Reviewed implements Review.Planner {
    @Override
    public List<Input> readable() {
      return SqlPlanner.this.readable();
    }

    @Override
    public boolean hasRunUnchanged(DerivedTable table) {
      return SqlPlanner.this.hasRunUnchanged(table);
    }

    @Override
    public Problem blame(DerivedTable table, Place place, String name, String sentence) {
      return SqlPlanner.this.blame(table, place, name, sentence);
    }

    @Override
    public void checkIntegrity(DerivedTable table, RowType columns) {
      integrity.check(table, columns);
    }
  }

  private List<Input> readable() {
    return Streams.concat(
            session.inputs().stream(),
            versions.inputs(),
            views.values().stream().map(ViewPlan::input))
        .filter(input -> consumer == null || consumer.mayRead(input.name()))
        .toList();
  }

  private Optional<FixedColumns> storedColumns(DerivedTable table) {
    return fixedColumns.apply(table.name()).flatMap(json -> FixedColumns.parse(json, table));
  }

  /**
   * Empty where the fixed columns will not do any more, as when a table that it reads has lost one
   * of them, or its key names a newer one. A plan over all columns then succeeds, or says why not.
   */
  private Optional<TablePlan> compileAsFixed(DerivedTable table) {
    FixedColumns fixed = storedColumns(table).orElse(null);
    if (fixed == null) {
      return Optional.empty();
    }

    // Where a derived table's new column would break the SQL, that stays out of sight too.
    return compileIfUnchanged(table, fixed.following(versions.tableNames()))
        .or(() -> compileIfUnchanged(table, fixed));
  }

  private Optional<TablePlan> compileIfUnchanged(DerivedTable table, FixedColumns fixed) {
    try {
      return Optional.of(compile(table, fixed))
          .filter(plan -> plan.fixed().views().equals(fixed.views()))
          .filter(plan -> Set.copyOf(plan.columns().getFieldNames()).containsAll(fixed.columns()));
    } catch (RuntimeException e) {
      if (SqlError.of(e).missingTable().isPresent()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** It is planned by itself, so that its mistakes are not left for its readers to find. */
  private ViewPlan compileView(DerivedTable view) {
    session.show(FixedColumns.NONE);
    SqlSession.Bound bound = session.bind(view.sql().text());
    plan(bound, Types.row(bound.selection().columns()));
    boolean mayGrow = checkColumns(view, bound.columns());
    return new ViewPlan(
        view,
        Input.standIn(namespace, view.name(), bound.columns(), mayGrow, isProvisional(bound)));
  }

  private Relation plan(SqlSession.Bound bound, RowType columns) {
    Repeatable.check(bound.selection().rows(), functions);
    return bound.plan(columns);
  }

  /** Throws their mistakes, and returns whether records may bring more of them. */
  private boolean checkColumns(DerivedTable table, RowType columns) {
    Outline outline = Outline.of(table.sql().text());
    Set<String> starred = outline.selectsStar() ? outline.tableNames() : Set.of();
    List<Input> growing =
        readable().stream()
            .filter(input -> input.inferred() && starred.contains(input.name()))
            .toList();
    Diagnosis.checkColumns(table, columns, growing.stream().anyMatch(Input::provisional));
    return !growing.isEmpty();
  }

  private boolean isProvisional(SqlSession.Bound bound) {
    return inputsOf(bound).stream().anyMatch(Input::provisional);
  }

  private List<Input> inputsOf(SqlSession.Bound bound) {
    return Stream.concat(
            session.inputsOf(bound).stream(),
            versions.inputs().filter(input -> bound.named().contains(input.name())))
        .toList();
  }

  private TablePlan compile(DerivedTable table, FixedColumns fixed) {
    session.show(fixed);
    SqlSession.Bound bound = session.bind(table.sql().text());
    RowType columns = StoredTypes.of(bound.columns());
    Relation query = plan(bound, columns);

    Map<String, RowType> reads = new TreeMap<>();
    query
        .nodes()
        .forEach(
            node -> {
              if (node instanceof Relation.Scan scan) {
                reads.merge(scan.table(), scan.type(), Fields::union);
              }
            });
    List<VersionPlan> stable = versions.among(bound.named());
    for (VersionPlan view : stable) {
      reads.computeIfPresent(
          view.definition().table(), (name, used) -> Fields.union(used, view.values().reads()));
    }
    TableChecks checks = integrity.checks(table, columns, checkColumns(table, columns));
    FixedColumns after =
        fixed.after(
            table,
            columns,
            inputsOf(bound),
            Maps.transformValues(
                Maps.filterKeys(views, bound.named()::contains), ViewPlan::definition));
    integrity.addReads(checks, after, reads);
    return new TablePlan(
        table,
        query,
        columns,
        reads,
        after,
        functions.fingerprint(Repeatable.callsIn(query)),
        isProvisional(bound),
        checks,
        stable);
  }
}
