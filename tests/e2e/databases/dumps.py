"""A database's schema as its engine describes it, one fact a line."""

from __future__ import annotations

import re

from servers import Server

OWN = "nspname !~ '^(pg_|information_schema)'"
MINE = f"c.relnamespace IN (SELECT oid FROM pg_namespace WHERE {OWN})"
# All but the order of columns, which PostgreSQL cannot change, and the names that it gives NOT NULL.
POSTGRESQL = f"""
SELECT 'schema', nspname FROM pg_namespace WHERE {OWN};
SELECT 'extension', extname FROM pg_extension;
SELECT 'relation', c.oid::regclass::text, relkind, relpersistence, relrowsecurity,
  relforcerowsecurity, relreplident, (SELECT array_agg(o ORDER BY o) FROM unnest(reloptions) o),
  relacl::text, pg_get_expr(relpartbound, c.oid), pg_get_partkeydef(c.oid),
  obj_description(c.oid, 'pg_class'), pg_get_viewdef(c.oid),
  (SELECT array_agg(inhparent::regclass::text) FROM pg_inherits WHERE inhrelid = c.oid)
FROM pg_class c WHERE {MINE};
SELECT 'column', c.oid::regclass::text, attname, format_type(atttypid, atttypmod), attnotnull,
  attidentity, attgenerated, attcollation::text, pg_get_expr(adbin, adrelid), attstorage,
  attstattarget, attoptions, to_jsonb(a) ->> 'attcompression', col_description(c.oid, attnum),
  pg_get_serial_sequence(c.oid::regclass::text, attname)
FROM pg_class c JOIN pg_attribute a ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_attrdef ON adrelid = c.oid AND adnum = attnum
WHERE {MINE} AND relkind IN ('r', 'p', 'v', 'm', 'c');
SELECT 'index', pg_get_indexdef(indexrelid), indisvalid, indisreplident, indisclustered
FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE {MINE};
SELECT 'constraint', conrelid::regclass::text, contypid::regtype::text,
  CASE WHEN conname !~ '_not_null' THEN conname END, pg_get_constraintdef(c.oid),
  obj_description(c.oid, 'pg_constraint')
FROM pg_constraint c JOIN pg_namespace n ON n.oid = connamespace AND {OWN};
SELECT 'sequence', seqrelid::regclass::text, seqtypid::regtype::text, seqstart, seqincrement,
  seqmin, seqmax, seqcache, seqcycle FROM pg_sequence;
SELECT 'trigger', pg_get_triggerdef(oid), tgenabled FROM pg_trigger WHERE NOT tgisinternal;
SELECT 'policy', p::text FROM pg_policies p;
SELECT 'statistics', stxname FROM pg_statistic_ext;
SELECT 'function', pg_get_functiondef(p.oid)
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace AND {OWN} WHERE prokind <> 'a';
SELECT 'type', t.oid::regtype::text, format_type(typbasetype, typtypmod), typnotnull, typdefault,
  (SELECT array_agg(enumlabel::text ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)
FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace AND {OWN} WHERE typtype IN ('e', 'd')"""

MYSQL_OBJECTS = """
SELECT trigger_name, event_object_table, action_timing, event_manipulation, action_statement
FROM information_schema.triggers WHERE trigger_schema = 'app';
SELECT routine_name, routine_definition FROM information_schema.routines
WHERE routine_schema = 'app'"""

# What no pragma tells is counted in the table's text.
SQLITE = """
SELECT 'object', type, name, tbl_name, CASE WHEN type <> 'table' THEN replace(sql, char(10), ' ') END
FROM sqlite_master WHERE sql IS NOT NULL AND name <> 'sqlite_sequence';
SELECT 'column', t.name, c.name, c.type, "notnull" OR pk, dflt_value, pk
FROM sqlite_master t, pragma_table_info(t.name) c
WHERE t.type = 'table' AND t.name <> 'sqlite_sequence';
SELECT 'index', t.name, "unique", origin, partial, seqno, c.name, "desc", coll
FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c WHERE key;
SELECT 'key', t.name, seq, "table", "from", on_update, on_delete,
  coalesce("to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = seq + 1))
FROM sqlite_master t, pragma_foreign_key_list(t.name) k;
SELECT 'word', name, column1, length(sql) - length(replace(upper(sql), column1, ''))
FROM sqlite_master, (VALUES ('CHECK'), ('CONSTRAINT'), ('ON CONFLICT'), ('DEFERRED'), ('COLLATE'),
  ('AUTOINCREMENT'), (' AS ('), ('STORED'), ('STRICT'), ('WITHOUT ROWID'))
WHERE type = 'table' AND name <> 'sqlite_sequence'"""


def _mysql(server: Server) -> list[str]:
    """SHOW CREATE, with the columns in their order and the keys in any."""
    lines = list(map(str, server.run(MYSQL_OBJECTS)))
    names = [name.replace("`", "``") for (name,) in server.run("SHOW TABLES")]
    script = "".join(f"SHOW CREATE TABLE `{name}`;" for name in names)
    for name, text, *_ in server.run(script) if names else []:
        usual = re.findall(r"\n\).* COLLATE=(\w+)", text)
        for number, line in enumerate(re.sub(r" AUTO_INCREMENT=\d+", "", text).splitlines()):
            # MySQL repeats a column's collation once it has been said, even if it is the table's.
            line = re.sub(r" CHARACTER SET \w+(?= COLLATE)", "", line.rstrip(","))
            line = line.replace(f" COLLATE {usual[0]}", "") if usual else line
            lines.append(f"{name} {number if line.startswith('  `') else ''} {line}")
    return lines


def dump(server: Server) -> set[str]:
    """Equal for two databases that have the same schema."""
    if server.dialect == "postgresql":
        return set(map(str, server.run(POSTGRESQL)))
    if server.dialect == "sqlite":
        # It keeps the text that it was given, whose spacing, case and quotes mean nothing.
        noise = r'[\s"`()]|if not exists'
        return {re.sub(noise, "", "|".join(row).lower()) for row in server.run(SQLITE)}
    return set(_mysql(server))
