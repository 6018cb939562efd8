CREATE SCHEMA audit;
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE DOMAIN percent AS integer DEFAULT 0 CHECK (VALUE BETWEEN 0 AND 100);
CREATE SEQUENCE tickets START WITH 100 INCREMENT BY 5 CACHE 10;
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE FUNCTION twice(n integer) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT n * 2';
CREATE TABLE users (
  id serial PRIMARY KEY,
  email varchar(80) NOT NULL UNIQUE,
  token uuid NOT NULL,
  name text NOT NULL CHECK (name <> ''),
  code text NOT NULL CHECK (code ~ '^[a-z]+$'),
  mood mood NOT NULL DEFAULT 'ok',
  done percent,
  "Order" numeric(9, 2) NOT NULL CHECK ("Order" > 0),
  ticket bigint DEFAULT nextval('tickets'),
  UNIQUE NULLS NOT DISTINCT (token) DEFERRABLE INITIALLY DEFERRED
) WITH (fillfactor = 80);
CREATE TABLE posts (
  id bigint GENERATED ALWAYS AS IDENTITY (START WITH 7) PRIMARY KEY,
  author integer NOT NULL REFERENCES users ON DELETE CASCADE,
  body text COLLATE "C",
  size integer GENERATED ALWAYS AS (twice(length(body))) STORED
);
CREATE TABLE audit.events (id serial, day date NOT NULL, who integer) PARTITION BY RANGE (day);
CREATE TABLE audit.early PARTITION OF audit.events FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE INDEX ON audit.events (who);
CREATE INDEX by_mail ON users (lower(email) DESC) INCLUDE (mood) WITH (fillfactor = 70) WHERE done > 1;
CREATE VIEW authors WITH (security_invoker = true) AS SELECT id, author FROM posts;
CREATE VIEW busy AS SELECT author FROM authors WHERE id > 3 WITH LOCAL CHECK OPTION;
CREATE MATERIALIZED VIEW counts AS SELECT author, count(*) AS total FROM posts GROUP BY author;
CREATE UNIQUE INDEX ON counts (author);
CREATE TRIGGER first BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION touch();
ALTER TRIGGER first ON posts RENAME TO touch;
ALTER TABLE posts DISABLE TRIGGER touch, ENABLE ROW LEVEL SECURITY, ALTER body SET STORAGE EXTERNAL;
CREATE POLICY own ON posts FOR SELECT USING (author = 1);
ALTER POLICY own ON posts USING (author = 2);
COMMENT ON TABLE posts IS 'It''s all here';
COMMENT ON COLUMN users.email IS 'login';
-- rows
INSERT INTO users (email, token, name, code, "Order")
VALUES ('a', gen_random_uuid(), 'A', 'a', 1), ('b', gen_random_uuid(), 'B', 'b', 2);
-- case: new tables that refer to each other
CREATE TABLE a (id serial PRIMARY KEY, b integer);
CREATE TABLE b (id serial PRIMARY KEY, a integer REFERENCES a);
ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b;
CREATE INDEX ON b (a);
INSERT INTO a DEFAULT VALUES;
-- case: required columns come back to a table with rows
ALTER TABLE users DROP COLUMN email, DROP COLUMN token, DROP COLUMN name, DROP COLUMN mood;
-- keeps: SELECT count(DISTINCT email) FROM users => 2
-- case: a column loses its parts first
ALTER TABLE users DROP CONSTRAINT users_email_key;
ALTER TABLE users ALTER email DROP NOT NULL;
ALTER TABLE users DROP COLUMN email;
ALTER TABLE users DROP COLUMN "Order";
-- case: a table with everything on it
DROP TABLE posts CASCADE;
-- case: a parent table
DROP TABLE users CASCADE;
-- case: a schema
DROP SCHEMA audit CASCADE;
-- case: what a function takes along
DROP FUNCTION touch CASCADE;
DROP FUNCTION twice CASCADE;
-- case: types and sequences
DROP DOMAIN percent CASCADE;
DROP SEQUENCE tickets CASCADE;
DROP TYPE mood CASCADE;
-- case: renames
ALTER TABLE users RENAME TO people;
ALTER TABLE people RENAME email TO mail;
ALTER INDEX by_mail RENAME TO by_address;
ALTER SEQUENCE users_id_seq RENAME TO people_id_seq;
ALTER TABLE people SET SCHEMA audit;
ALTER SCHEMA audit RENAME TO log;
ALTER TYPE mood RENAME TO feeling;
ALTER FUNCTION twice RENAME TO doubled;
ALTER VIEW authors RENAME TO writers;
ALTER TRIGGER touch ON posts RENAME TO on_change;
ALTER POLICY own ON posts RENAME TO mine;
-- keeps: SELECT min(email) FROM users => a
-- case: an enum is swapped for a smaller one
CREATE TYPE mood_new AS ENUM ('sad', 'ok');
ALTER TABLE users ALTER mood DROP DEFAULT;
ALTER TABLE users ALTER mood TYPE mood_new USING (mood::text::mood_new);
ALTER TYPE mood RENAME TO mood_old;
ALTER TYPE mood_new RENAME TO mood;
DROP TYPE mood_old;
ALTER TABLE users ALTER mood SET DEFAULT 'sad';
-- case: a column is swapped for a wider one
ALTER TABLE users ADD COLUMN wider numeric(12, 2);
UPDATE users SET wider = "Order";
ALTER TABLE users DROP COLUMN "Order";
ALTER TABLE users RENAME wider TO "Order";
-- keeps: SELECT sum("Order") FROM users => 3.00
-- case: replacements
CREATE OR REPLACE VIEW authors AS SELECT id, author, body FROM posts;
CREATE OR REPLACE VIEW busy AS SELECT author FROM authors;
CREATE OR REPLACE FUNCTION twice(n integer) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT n + n';
ALTER POLICY own ON posts USING (true);
-- case: settings
ALTER TABLE users SET (fillfactor = 50, autovacuum_enabled = false), FORCE ROW LEVEL SECURITY;
ALTER TABLE posts ENABLE TRIGGER touch, DISABLE ROW LEVEL SECURITY;
ALTER SEQUENCE tickets INCREMENT BY 1 MAXVALUE 1000 CYCLE;
ALTER SEQUENCE tickets OWNED BY users.ticket;
ALTER DOMAIN percent DROP DEFAULT;
COMMENT ON TABLE posts IS NULL;
COMMENT ON COLUMN users.name IS 'shown';
-- case: a serial becomes an identity
ALTER TABLE users ALTER id DROP DEFAULT;
DROP SEQUENCE users_id_seq;
ALTER TABLE users ALTER id ADD GENERATED BY DEFAULT AS IDENTITY;
ALTER TABLE posts ALTER id DROP IDENTITY;
-- keeps: SELECT nextval('users_id_seq') => 3
