package dev.refinery.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;
import org.apache.iceberg.util.JsonUtil;

/** Maps the REST protocol's requests to Iceberg's own handlers, which decide each of them. */
final class RestRoutes {
  private static final Map<String, Integer> STATUSES =
      Map.of(
          "IllegalArgumentException", 400,
          "ValidationException", 400,
          "NoSuchNamespaceException", 404,
          "NoSuchTableException", 404,
          "NoSuchIcebergTableException", 404,
          "NoSuchViewException", 404,
          "AlreadyExistsException", 409,
          "CommitFailedException", 409,
          "NamespaceNotEmptyException", 409);

  record Reply(int status, String json) {}

  private record Route(Endpoint endpoint, Pattern path, Function<Request, Reply> handler) {}

  private record Request(Matcher path, String query, String body) {
    Namespace namespace() {
      return Namespace.of(RESTUtil.decodeString(path.group(1)));
    }

    Namespace parent() {
      Matcher parent = Pattern.compile("parent=([^&]+)").matcher(query);
      return parent.find() ? Namespace.of(parent.group(1)) : Namespace.empty();
    }

    TableIdentifier name() {
      return TableIdentifier.of(namespace(), RESTUtil.decodeString(path.group(2)));
    }

    <T> T as(Class<T> type) {
      try {
        return JsonUtil.mapper().getClass().cast(MAPPER).readValue(body, type);
      } catch (IOException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  /** Iceberg's own, whose type is relocated and which it does not offer. */
  private static final Object MAPPER = mapper();

  private final List<Route> routes = new ArrayList<>();

  RestRoutes(JdbcCatalog catalog) {
    addNamespaces(catalog);
    addTables(catalog);
    addViews(catalog);
  }

  private void addNamespaces(JdbcCatalog catalog) {
    reply(Endpoint.V1_LIST_NAMESPACES, r -> CatalogHandlers.listNamespaces(catalog, r.parent()));
    reply(Endpoint.V1_LOAD_NAMESPACE, r -> CatalogHandlers.loadNamespace(catalog, r.namespace()));
    act(Endpoint.V1_NAMESPACE_EXISTS, r -> CatalogHandlers.namespaceExists(catalog, r.namespace()));
    act(Endpoint.V1_DELETE_NAMESPACE, r -> CatalogHandlers.dropNamespace(catalog, r.namespace()));
    reply(
        Endpoint.V1_CREATE_NAMESPACE,
        r -> CatalogHandlers.createNamespace(catalog, r.as(CreateNamespaceRequest.class)));
  }

  private void addTables(JdbcCatalog catalog) {
    reply(Endpoint.V1_LIST_TABLES, r -> CatalogHandlers.listTables(catalog, r.namespace()));
    reply(
        Endpoint.V1_LOAD_TABLE,
        r -> CatalogHandlers.loadTable(catalog, r.name(), SnapshotMode.ALL));
    act(Endpoint.V1_TABLE_EXISTS, r -> CatalogHandlers.tableExists(catalog, r.name()));
    act(Endpoint.V1_DELETE_TABLE, r -> CatalogHandlers.dropTable(catalog, r.name()));
    reply(
        Endpoint.V1_UPDATE_TABLE,
        r -> CatalogHandlers.updateTable(catalog, r.name(), r.as(UpdateTableRequest.class)));
    reply(
        Endpoint.V1_CREATE_TABLE,
        r -> {
          CreateTableRequest table = r.as(CreateTableRequest.class);
          return table.stageCreate()
              ? CatalogHandlers.stageTableCreate(catalog, r.namespace(), table)
              : CatalogHandlers.createTable(catalog, r.namespace(), table);
        });
  }

  private void addViews(JdbcCatalog catalog) {
    reply(Endpoint.V1_LIST_VIEWS, r -> CatalogHandlers.listViews(catalog, r.namespace()));
    reply(Endpoint.V1_LOAD_VIEW, r -> CatalogHandlers.loadView(catalog, r.name()));
    act(Endpoint.V1_VIEW_EXISTS, r -> CatalogHandlers.viewExists(catalog, r.name()));
    act(Endpoint.V1_DELETE_VIEW, r -> CatalogHandlers.dropView(catalog, r.name()));
    reply(
        Endpoint.V1_UPDATE_VIEW,
        r -> CatalogHandlers.updateView(catalog, r.name(), r.as(UpdateTableRequest.class)));
    reply(
        Endpoint.V1_CREATE_VIEW,
        r -> CatalogHandlers.createView(catalog, r.namespace(), r.as(CreateViewRequest.class)));
  }

  private void reply(Endpoint endpoint, Function<Request, Object> handler) {
    add(endpoint, request -> json(handler.apply(request)));
  }

  private void act(Endpoint endpoint, Consumer<Request> handler) {
    add(
        endpoint,
        request -> {
          handler.accept(request);
          return new Reply(204, "");
        });
  }

  private void add(Endpoint endpoint, Function<Request, Reply> handler) {
    String path = endpoint.path().replace("/{prefix}", "").replaceAll("\\{\\w+}", "([^/]+)");
    routes.add(new Route(endpoint, Pattern.compile(path), handler));
  }

  Reply answer(String method, URI uri, String body) {
    if (uri.getPath().equals("/v1/config")) {
      return json(
          ConfigResponse.builder()
              .withEndpoints(routes.stream().map(Route::endpoint).toList())
              .build());
    }
    for (Route route : routes) {
      Matcher path = route.path().matcher(uri.getRawPath());
      if (route.endpoint().httpMethod().equals(method) && path.matches()) {
        try {
          return route
              .handler()
              .apply(new Request(path, Objects.toString(uri.getQuery(), ""), body));
        } catch (RuntimeException e) {
          String type = e.getClass().getSimpleName();
          return error(STATUSES.getOrDefault(type, 500), type, Objects.toString(e.getMessage()));
        }
      }
    }
    return error(400, "BadRequestException", "No route for " + method + " " + uri.getPath());
  }

  static Reply error(int status, String type, String message) {
    return new Reply(
        status,
        ErrorResponseParser.toJson(
            ErrorResponse.builder()
                .responseCode(status)
                .withType(type)
                .withMessage(message)
                .build()));
  }

  private static Reply json(Object response) {
    try {
      return new Reply(200, JsonUtil.mapper().getClass().cast(MAPPER).writeValueAsString(response));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Object mapper() {
    try {
      Method mapper =
          Class.forName("org.apache.iceberg.rest.RESTObjectMapper").getDeclaredMethod("mapper");
      mapper.setAccessible(true);
      return mapper.invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Iceberg's REST classes have changed", e);
    }
  }
}
