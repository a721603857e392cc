-- What a publication means for a table's writers. The parameters are the publication's name and the table's.
SELECT json_build_object(
  'checksGenerated', current_setting('server_version_num')::int >= 180000,
  'publishesChanges', coalesce(p.pubupdate OR p.pubdelete, false),
  'publishesStored', coalesce(to_jsonb(p) ->> 'pubgencols' = 's', false),
  'identified', c.relreplident = 'f' OR i.indexrelid IS NOT NULL,
  'storedInIdentity', 's' = ANY (identity.kinds),
  'virtualInIdentity', 'v' = ANY (identity.kinds))
FROM pg_class c
LEFT JOIN (pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid AND p.pubname = ?) ON r.prrelid = c.oid
LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indimmediate
  AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END,
LATERAL (
  SELECT ARRAY(
    SELECT attgenerated::text FROM pg_attribute
    WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
      AND (c.relreplident = 'f' OR attnum = ANY (i.indkey[0:i.indnkeyatts - 1]))) AS kinds) identity
WHERE c.oid = to_regclass(?)
