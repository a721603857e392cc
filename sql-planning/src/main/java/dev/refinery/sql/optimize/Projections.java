package dev.refinery.sql.optimize;

import com.google.common.collect.Maps;
import dev.refinery.sql.algebra.Call;
import dev.refinery.sql.algebra.Expr;
import dev.refinery.sql.algebra.Relation;
import java.util.HashSet;
import java.util.Set;

/** Makes one projection of several, and none of one that changes nothing. */
final class Projections {
  private Projections() {}

  static Relation merge(Relation relation) {
    Relation node = relation.mapInputs(Projections::merge);
    if (!(node instanceof Relation.Project project)) {
      return node;
    }
    if (project.input() instanceof Relation.Project below && repeatsNoCall(project, below)) {
      project =
          new Relation.Project(
              below.input(),
              Maps.transformValues(project.values(), value -> value.replace(below.values())));
    }
    return project.columns().equals(project.input().columns())
            && project.exprs().equals(project.columns())
        ? project.input()
        : project;
  }

  private static boolean repeatsNoCall(Relation.Project project, Relation.Project below) {
    Set<Expr> used = new HashSet<>();
    return project.exprs().stream()
        .flatMap(Expr::parts)
        .filter(part -> below.values().get(part) instanceof Call)
        .allMatch(used::add);
  }
}
