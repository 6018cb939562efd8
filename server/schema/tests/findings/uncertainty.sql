CREATE TABLE users (id integer PRIMARY KEY, age integer);
CREATE TABLE orders (id integer PRIMARY KEY);
CREATE TYPE mood AS ENUM ('sad', 'ok');

-- case: a history that starts midway | fresh
ALTER TABLE accounts ADD COLUMN a text; -- => not-modelled
-- next
ALTER TABLE invoices DROP COLUMN b; -- => drop-column, not-modelled

-- case: a table that comes later in the first file is a mistake | fresh
CREATE TABLE posts (author integer REFERENCES authors); -- => unknown-object
CREATE TABLE authors (id integer PRIMARY KEY);

-- case: what a tool or a platform provides | supabase
ALTER TABLE schema_migrations ADD COLUMN note text;
CREATE TABLE profiles (id uuid PRIMARY KEY DEFAULT uuid_generate_v4() REFERENCES auth.users);
CREATE POLICY own ON profiles USING (auth.uid() = id);
INSERT INTO storage.buckets (id, name, file_size_limit) VALUES ('a', 'a', 1);

-- case: an unreadable statement makes only its own table uncertain
ALTER TABLE users ADD COLUMN a text NOT NUL; -- => unreadable-statement
COMMENT ON COLUMN users.a IS '';
ALTER TABLE users ADD COLUMN age integer; -- => not-modelled
COMMENT ON COLUMN orders.a IS ''; -- => unknown-object

-- case: dynamic SQL
DO $$ BEGIN EXECUTE format('ALTER TABLE users ADD COLUMN %I text', 'a'); END $$; -- => not-modelled
COMMENT ON COLUMN users.a IS '';

-- case: a guard finds an object by any of its names
CREATE SCHEMA shop;
CREATE TYPE shop."Size" AS ENUM ('s');
CREATE TABLE shop.carts (id integer CONSTRAINT positive CHECK (id > 0));
CREATE INDEX by_id ON shop.carts (id);
CREATE POLICY own ON shop.carts USING (true);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE TRIGGER touched BEFORE UPDATE ON shop.carts FOR EACH ROW EXECUTE FUNCTION touch();
CREATE VIEW ages AS SELECT age FROM users;
CREATE MATERIALIZED VIEW ids AS SELECT id FROM users;
ALTER TABLE shop.carts RENAME TO "Bags";
-- next
DO $$ BEGIN
  IF EXISTS (SELECT FROM information_schema.tables WHERE 'Bags' = table_name) THEN
    COMMENT ON COLUMN orders.c0 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM information_schema.views WHERE table_name = 'ages') THEN
    COMMENT ON COLUMN orders.c1 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM information_schema.table_constraints WHERE constraint_name = 'positive') THEN
    COMMENT ON COLUMN orders.c2 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_tables WHERE tablename = 'users' OR tablename = 'gone') THEN
    COMMENT ON COLUMN orders.c3 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_tables WHERE tablename <> 'gone') THEN
    COMMENT ON COLUMN orders.c4 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_views WHERE viewname = 'ages') THEN
    COMMENT ON COLUMN orders.c5 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_matviews WHERE matviewname = 'ids') THEN
    COMMENT ON COLUMN orders.c6 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = 'shop."Bags"'::regclass AND attname = 'id') THEN
    COMMENT ON COLUMN orders.c7 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_indexes WHERE indexname = 'by_id') THEN
    COMMENT ON COLUMN orders.c8 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_policies WHERE policyname = 'own') THEN
    COMMENT ON COLUMN orders.c9 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_trigger WHERE tgname = 'touched') THEN
    COMMENT ON COLUMN orders.c10 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_class WHERE relname = 'by_id') THEN
    COMMENT ON COLUMN orders.c11 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_constraint c JOIN pg_class t ON t.oid = c.conrelid WHERE conname = 'positive' AND relname = 'Bags') THEN
    COMMENT ON COLUMN orders.c12 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_type t JOIN pg_enum e ON e.enumtypid = t.oid WHERE typname = 'Size' AND enumlabel = 's') THEN
    COMMENT ON COLUMN orders.c13 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_enum WHERE enumtypid = (SELECT oid FROM pg_type WHERE typname = 'mood')) THEN
    COMMENT ON COLUMN orders.c14 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_class a, pg_class b WHERE b.relname = 'users' AND a.relkind = 'm') THEN
    COMMENT ON COLUMN orders.c15 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_tables WHERE tablename = 'carts') THEN
    COMMENT ON COLUMN orders.c16 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_tables WHERE tablename = 'bags') THEN
    COMMENT ON COLUMN orders.c17 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_class WHERE relname = 'positive') THEN
    COMMENT ON COLUMN orders.c18 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_enum WHERE enumtypid = 'mood'::regtype AND enumlabel = 's') THEN
    COMMENT ON COLUMN orders.c19 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_tables WHERE tablename IN ('gone', 'users')) THEN
    COMMENT ON COLUMN orders.c20 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass('users') AND attname = 'age') THEN
    COMMENT ON COLUMN orders.c21 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid WHERE c.relname = 'users' AND attname = 'age') THEN
    COMMENT ON COLUMN orders.c22 IS ''; -- => unknown-object
  END IF;
  IF EXISTS (SELECT FROM pg_type t LEFT JOIN pg_namespace n ON n.oid = t.typnamespace WHERE typname = 'Size' AND nspname = 'shop') THEN
    COMMENT ON COLUMN orders.c23 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_type t LEFT JOIN pg_namespace n ON n.oid = t.typnamespace WHERE typname = 'Size' AND nspname = 'public') THEN
    COMMENT ON COLUMN orders.c24 IS ''; -- => unknown-object
  END IF;
  IF NOT EXISTS (SELECT FROM pg_type t LEFT JOIN pg_enum e ON e.enumtypid = t.oid WHERE typname = 'mood' AND enumlabel = 's') THEN
    COMMENT ON COLUMN orders.c25 IS ''; -- => unknown-object
  END IF;
END $$;

-- case: a false guard that we cannot work out is not taken to hold
CREATE EXTENSION citext;
DO $$ BEGIN
  IF EXISTS (SELECT FROM information_schema.tables t JOIN information_schema.columns c USING (table_name) WHERE t.table_name = 'orders' AND column_name = 'age') THEN
    COMMENT ON COLUMN orders.c0 IS '';
  END IF;
  IF EXISTS (SELECT FROM information_schema.tables t NATURAL JOIN information_schema.columns c WHERE t.table_name = 'orders' AND column_name = 'age') THEN
    COMMENT ON COLUMN orders.c1 IS '';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_class c LEFT JOIN pg_trigger t ON t.tgrelid = c.oid WHERE relname = 'users') THEN
    COMMENT ON COLUMN orders.c2 IS '';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_trigger t RIGHT JOIN pg_class c ON t.tgrelid = c.oid WHERE relname = 'users') THEN
    COMMENT ON COLUMN orders.c3 IS '';
  END IF;
  IF NOT EXISTS (SELECT count(*) FROM pg_tables WHERE tablename = 'gone') THEN
    COMMENT ON COLUMN orders.c4 IS '';
  END IF;
  IF EXISTS (SELECT FROM pg_tables WHERE tablename = 'users' GROUP BY tablename HAVING count(*) > 1) THEN
    COMMENT ON COLUMN orders.c5 IS '';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_type WHERE typname = 'uuid') THEN
    COMMENT ON COLUMN orders.c6 IS '';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_type WHERE typname = 'users') THEN
    COMMENT ON COLUMN orders.c7 IS '';
  END IF;
  IF NOT EXISTS (SELECT FROM pg_type WHERE typname = 'citext') THEN
    COMMENT ON COLUMN orders.c8 IS '';
  END IF;
END $$;

-- case: guards are decided from the catalog
DO $$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM pg_type WHERE typname = 'mood') THEN
    CREATE TYPE mood AS ENUM ('a');
  END IF;
  IF EXISTS (SELECT FROM information_schema.columns WHERE table_name = 'users' AND column_name = 'phone') THEN
    ALTER TABLE users DROP COLUMN phone;
  ELSIF to_regclass('public.users') IS NOT NULL THEN
    ALTER TABLE users ALTER COLUMN age TYPE bigint; -- => table-rewrite
  END IF;
  IF NOT EXISTS (SELECT FROM pg_constraint c JOIN pg_class t ON t.oid = c.conrelid WHERE t.relname = 'users' AND contype = 'p') THEN
    ALTER TABLE users ADD PRIMARY KEY (id);
  END IF;
END $$;
ALTER TABLE users DROP COLUMN phone; -- => unknown-object

-- case: a handler swallows only what it names
DO $$ BEGIN CREATE TYPE mood AS ENUM ('a'); EXCEPTION WHEN duplicate_object THEN NULL; END $$;
DO $$ BEGIN ALTER TABLE users DROP COLUMN phone; EXCEPTION WHEN duplicate_object THEN NULL; END $$; -- => unknown-object

-- case: a guard on data decides nothing
DO $$ BEGIN IF (SELECT count(*) FROM orders) = 0 THEN ALTER TABLE users ADD COLUMN a text; END IF; END $$;
-- next
ALTER TABLE users ADD COLUMN a text; -- => not-modelled
