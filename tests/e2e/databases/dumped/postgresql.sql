CREATE EXTENSION pg_trgm;
CREATE EXTENSION citext;
CREATE TYPE place AS (street text, zip integer);
CREATE TYPE span AS RANGE (subtype = float8);
CREATE COLLATION bytewise (locale = 'C');
CREATE SEQUENCE tickets AS integer START 100 CACHE 5 CYCLE;
CREATE TABLE orders (
  id integer PRIMARY KEY DEFAULT nextval('tickets'),
  buyer integer REFERENCES users,
  label varchar(20) CHECK (label IN ('a', 'b')),
  note text,
  "café au lait" citext,
  home place,
  raw bytea,
  extra jsonb NOT NULL DEFAULT '{}'
) WITH (fillfactor = 90);
CREATE UNLOGGED TABLE notes (id bigserial, body text);
CREATE TABLE old_notes (since date) INHERITS (notes);
CREATE INDEX by_note ON orders USING gin (note gin_trgm_ops);
CREATE INDEX ON counts (author);
ALTER TABLE orders CLUSTER ON orders_pkey, REPLICA IDENTITY FULL, ENABLE ROW LEVEL SECURITY,
  ALTER extra SET STORAGE EXTERNAL, ALTER label SET STATISTICS 50;
CREATE POLICY own ON orders USING (buyer = current_setting('app.user')::integer);
CREATE STATISTICS paired ON buyer, label FROM orders;
CREATE RULE keep AS ON DELETE TO notes DO INSTEAD NOTHING;
CREATE FUNCTION twice(n integer) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT n * 2';
CREATE PROCEDURE sweep(before date) LANGUAGE plpgsql AS $$ BEGIN DELETE FROM old_notes WHERE since < before; END $$;
CREATE AGGREGATE joined (text) (sfunc = textcat, stype = text);
CREATE VIEW buyers AS SELECT u.id, u.email, count(*) FROM users u JOIN orders o ON o.buyer = u.id GROUP BY u.id;
CREATE TEXT SEARCH CONFIGURATION words (COPY = english);
COMMENT ON TABLE orders IS 'It''s; sold';
COMMENT ON COLUMN orders.note IS 'Free text';
GRANT SELECT, UPDATE (note) ON orders TO PUBLIC;
ALTER DEFAULT PRIVILEGES IN SCHEMA audit GRANT SELECT ON TABLES TO PUBLIC;
INSERT INTO users (email, tags) VALUES ('é@example.com', '{a,"b c"}');
INSERT INTO posts (author, body) VALUES (1, E'one;\nDROP TABLE users;\n\\.\n''two');
INSERT INTO audit.events VALUES ('2025-02-03', 1);
INSERT INTO orders (buyer, label, note, home, raw) VALUES (1, 'a', '/* $$ ${x}', ('x', 1), '\x00ff');
INSERT INTO old_notes (body) VALUES ('-- migrate:down');
SELECT lo_from_bytea(0, 'large');
