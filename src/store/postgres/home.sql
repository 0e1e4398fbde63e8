-- The schema of the store's tables, whether it exists, and whether they do. The first that applies wins.
SELECT quote_ident(home),
       to_regnamespace(quote_ident(home)) IS NOT NULL,
       to_regclass(quote_ident(home) || '.formats') IS NOT NULL
FROM COALESCE(
    -- A store stays where it is: on the search path, or in our own schema unless another was chosen.
    (SELECT nspname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
     WHERE pg_class.oid = to_regclass('activity_by_expiry')),
    (SELECT schemaname FROM pg_tables
     WHERE schemaname = 'wholeapi' AND tablename = 'formats' AND current_schema() = 'public'),
    -- A new one takes the current schema if nothing there can clash with it.
    (SELECT nspname FROM pg_namespace
     WHERE nspname = current_schema() AND has_schema_privilege(oid, 'CREATE')
       AND NOT EXISTS (SELECT 1 FROM pg_class WHERE relnamespace = pg_namespace.oid)
       AND NOT EXISTS (SELECT 1 FROM pg_type WHERE typnamespace = pg_namespace.oid)),
    (SELECT 'wholeapi' WHERE COALESCE(has_schema_privilege(to_regnamespace('wholeapi'), 'USAGE'),
                                      has_database_privilege(current_database(), 'CREATE'))),
    current_schema(),
    'public'
) AS home
