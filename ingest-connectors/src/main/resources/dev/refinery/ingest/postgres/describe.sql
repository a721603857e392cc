-- A table as one JSON document. The parameters are the publication's name and the table's.
-- The xmin of a catalog row changes whenever DDL writes that row.
SELECT json_build_object(
  'plain', c.relkind = 'r' AND c.relpersistence = 'p' AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
  'readable', has_table_privilege(c.oid, 'SELECT'),
  'filtered', row_security_active(c.oid),
  'deferrable', NOT coalesce(i.indimmediate, true),
  'keyLogged', c.relreplident IN ('d', 'f') OR coalesce(i.indisreplident, false),
  'table', json_build_object(
    'schema', n.nspname,
    'name', c.relname,
    'identity', concat_ws('/',
      (SELECT system_identifier FROM pg_control_system()), c.oid, (SELECT xmin FROM pg_type WHERE oid = c.reltype)),
    'publication', coalesce((
      SELECT concat_ws('/', p.xmin, r.xmin)
      FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
      WHERE p.pubname = ? AND p.pubinsert AND p.pubupdate AND p.pubdelete AND p.pubtruncate AND NOT p.pubviaroot
        -- Row filters and column lists came with PostgreSQL 15.
        AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL), ''),
    'file', c.relfilenode::text,
    'columnsVersion', (
      SELECT md5(string_agg(xmin::text, '/' ORDER BY attnum)) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0),
    'labels', (
      WITH RECURSIVE used (type) AS (
        SELECT c.reltype
        UNION
        SELECT part FROM used JOIN pg_type t ON t.oid = used.type, LATERAL (
          VALUES (t.typbasetype), (t.typelem)
          UNION SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
          UNION SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)) parts (part))
      SELECT json_object_agg(e.oid, e.enumlabel) FROM pg_enum e JOIN used ON used.type = e.enumtypid),
    'key', ARRAY(
      SELECT a.attname
      FROM unnest(i.indkey) WITH ORDINALITY k (number, place)
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
      WHERE k.place <= i.indnkeyatts ORDER BY k.place),
    'columns', ARRAY(
      SELECT json_build_object(
        'name', a.attname, 'number', a.attnum, 'type', base.type::bigint, 'modifier', base.modifier,
        'dimensions', base.dimensions, 'generated', a.attgenerated <> '', 'filled', a.atthasmissing)
      FROM pg_attribute a, LATERAL (
        WITH RECURSIVE layers (type, modifier, dimensions, depth) AS (
          SELECT a.atttypid, a.atttypmod, 0, 0
          UNION ALL
          SELECT CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
            CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE l.modifier END,
            l.dimensions + (t.typtype <> 'd')::int, l.depth + 1
          FROM layers l JOIN pg_type t ON t.oid = l.type
          WHERE t.typtype = 'd' OR (t.typinput = 'array_in'::regproc AND t.typdelim = ','))
        SELECT * FROM layers ORDER BY depth DESC LIMIT 1) base
      WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum)))
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
WHERE c.oid = to_regclass(?)
