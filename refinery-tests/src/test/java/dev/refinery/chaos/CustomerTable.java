package dev.refinery.chaos;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A PostgreSQL table of many types, and seeded random writes to it. */
final class CustomerTable implements AutoCloseable {
  private static final int IDS = 60;

  /** Each column's name, its type, and SQL for a random value. The last four are TOASTed. */
  private static final List<String[]> COLUMNS =
      """
      active | boolean | random() < 0.5
      rank | smallint | random() * 65000 - 32500
      points | bigint | (random() - 0.5) * 1.8e19
      weight | real | random() * 100
      score | float8 | CASE WHEN random() < 0.1 THEN 'NaN' ELSE random() ^ 40 END
      balance | numeric(12,2) | (random() - 0.5) * 1e9
      rate | numeric | round((random() * 1000)::numeric, (random() * 9)::int)
      name | varchar(40) DEFAULT 'nobody' | 'Zoë "' || left(md5(random()::text), 5) || E'"\\n😀'
      code | char(4) | left(md5(random()::text), 2)
      token | uuid | md5(random()::text)::uuid
      born | date | date '1500-01-01' + (random() * 200000)::int
      seen | timestamp | timestamp '1900-01-01' + random() * interval '70000 days'
      changed | timestamptz | timestamptz '1900-01-01Z' + random() * interval '70000 days'
      opens | time | time '00:00' + random() * interval '23 hours'
      closes | time(3) | time '00:00' + random() * interval '23 hours'
      term | interval | (random() - 0.5) * interval '40 months'
      address | inet | inet '10.0.0.0' + (random() * 65000)::int
      mood | mood | (enum_range(NULL::mood))[1 + (random())::int]
      profile | jsonb | jsonb_build_object('n', random(), 'tags', ARRAY['a', NULL])
      visits | int[] | ARRAY[(random() * 9)::int, NULL]
      story | text | repeat(md5(random()::text), 100)
      photo | bytea | decode(repeat(md5(random()::text), 200), 'hex')
      labels | text[] | array_fill(md5(random()::text), '{100}')
      vector | float8[] | array_fill(random(), '{400}')
      """
          .lines()
          .map(line -> line.split(" \\| "))
          .toList();

  private final Connection connection;
  private final Random random;

  CustomerTable(Connection connection, long seed) throws SQLException {
    this.connection = connection;
    random = new Random(seed);
    execute("SELECT setseed(" + random.nextDouble() + ")");
    execute("CREATE TYPE mood AS ENUM ('glad', 'cross')");
    execute("CREATE TABLE customers (region text, id int, PRIMARY KEY (region, id))");
    for (String[] column : COLUMNS) {
      execute("ALTER TABLE customers ADD " + column[0] + " " + column[1]);
    }
    for (String[] column : COLUMNS.subList(COLUMNS.size() - 4, COLUMNS.size())) {
      execute("ALTER TABLE customers ALTER " + column[0] + " SET STORAGE EXTERNAL");
    }
  }

  /** Runs this many transactions of a few statements, and rolls some back. */
  void write(int transactions) throws SQLException {
    for (int i = 0; i < transactions; i++) {
      execute("BEGIN");
      for (int statements = 1 + random.nextInt(4); statements > 0; statements--) {
        execute(statement());
      }
      execute(random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
    }
  }

  private String statement() {
    int id = random.nextInt(IDS);
    String[] column = COLUMNS.get(random.nextInt(COLUMNS.size()));
    return switch (random.nextInt(10)) {
      case 0 -> "DELETE FROM customers WHERE id = " + id;
      case 1, 2 ->
          "UPDATE customers SET id = %d WHERE id = %d AND NOT EXISTS (SELECT FROM customers WHERE id = %1$d)"
              .formatted(random.nextInt(IDS), id);
      case 3, 4, 5 ->
          "INSERT INTO customers VALUES ('%s', %d, %s) ON CONFLICT DO NOTHING"
              .formatted(
                  random.nextBoolean() ? "north" : "south",
                  id,
                  COLUMNS.stream().map(this::value).collect(joining(", ")));
      default ->
          "UPDATE customers SET %s = %s WHERE id BETWEEN %d AND %<d + 2"
              .formatted(column[0], value(column), id);
    };
  }

  private String value(String[] column) {
    return random.nextInt(8) == 0 ? "NULL" : column[2];
  }

  /** Has PostgreSQL read the rows back into its own types, and names each value that differs. */
  List<String> differences(List<String> jsonRows) throws SQLException {
    String sql =
        """
        WITH copied AS (
          SELECT to_jsonb(jsonb_populate_record(NULL::customers, doc || jsonb_build_object(
            'photo', decode(doc ->> 'photo', 'base64'), 'profile', (doc ->> 'profile')::jsonb))) AS c
          FROM jsonb_array_elements(?::jsonb) doc)
        SELECT format('%s of %s is %s, not %s',
          name, coalesce(o, c) -> 'id', left(c ->> name, 60), left(o ->> name, 60))
        FROM copied
        FULL JOIN (SELECT to_jsonb(customers) AS o FROM customers) original
          ON o -> 'region' = c -> 'region' AND o -> 'id' = c -> 'id',
        jsonb_object_keys(coalesce(o, c)) name
        WHERE o -> name IS DISTINCT FROM c -> name
        """;
    List<String> differences = new ArrayList<>();
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, jsonRows.toString());
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        differences.add(rows.getString(1));
      }
    }
    return differences;
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
