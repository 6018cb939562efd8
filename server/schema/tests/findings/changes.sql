CREATE TABLE users (id integer PRIMARY KEY, email varchar(100), plan text NOT NULL DEFAULT 'free', age integer);
CREATE TABLE orders (id integer PRIMARY KEY, user_id integer REFERENCES users, code text);
CREATE VIEW contacts AS SELECT id, email FROM users;
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$;
CREATE TRIGGER orders_touch BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION touch();

-- case: each kind of refusal
ALTER TABLE users DROP COLUMN phone; -- => unknown-object
ALTER TABLE users ADD COLUMN age integer; -- => duplicate-object
ALTER TABLE users ALTER COLUMN email TYPE text; -- => dependent-object
ALTER TABLE orders ALTER COLUMN code TYPE bigint; -- => type-mismatch
ALTER TABLE users ALTER COLUMN id DROP NOT NULL; -- => invalid-definition
ALTER TABLE users ADD COLUMN name text NOT NULL; -- => rows-refused

-- case: one mistake is reported once
CREATE TABLE tags (id integer AUTO_INCREMENT PRIMARY KEY); -- => foreign-syntax
CREATE INDEX ON tags (id);
ALTER TABLE user_s ADD COLUMN a text; -- => unknown-object
ALTER TABLE user_s ADD COLUMN b text;

-- case: a type of our own may have another engine's name
CREATE DOMAIN datetime AS timestamptz;
ALTER TABLE users ADD COLUMN seen datetime;

-- case: nothing about locks or loss on a new table
CREATE TABLE tags (id integer, user_id integer, label text);
ALTER TABLE tags ADD COLUMN rank_ integer NOT NULL, ALTER COLUMN id TYPE bigint, ADD PRIMARY KEY (id);
ALTER TABLE tags ADD FOREIGN KEY (user_id) REFERENCES users;
CREATE UNIQUE INDEX ON tags (label);
ALTER TABLE tags RENAME COLUMN label TO name;
ALTER TABLE tags DROP COLUMN name;
DROP TABLE tags;

-- case: a new table with rows refuses a required column
CREATE TABLE tags (id integer);
INSERT INTO tags VALUES (1);
ALTER TABLE tags ADD COLUMN label text NOT NULL; -- => rows-refused

-- case: an emptied table takes a required column
DELETE FROM orders; -- => delete-all
ALTER TABLE orders ADD COLUMN total integer NOT NULL;

-- case: slow work under a lock
ALTER TABLE users ALTER COLUMN age TYPE bigint; -- => table-rewrite
CREATE INDEX ON users (age); -- => blocking-index
ALTER TABLE users ADD CHECK (age > 0); -- => blocking-constraint, stored-values

-- case: the safe forms are quiet
ALTER TABLE orders ALTER COLUMN code TYPE varchar;
ALTER TABLE users ADD COLUMN seen timestamptz NOT NULL DEFAULT now();
CREATE INDEX CONCURRENTLY ON users (age);
ALTER TABLE users ADD CONSTRAINT age_known CHECK (age IS NOT NULL) NOT VALID;

-- case: NOT NULL after a validated check
ALTER TABLE users ADD CONSTRAINT age_known CHECK (age IS NOT NULL) NOT VALID;
ALTER TABLE users VALIDATE CONSTRAINT age_known;
-- next
ALTER TABLE users ALTER COLUMN age SET NOT NULL;
ALTER TABLE users DROP CONSTRAINT age_known;

-- case: loss
ALTER TABLE users DROP COLUMN age; -- => drop-column
DELETE FROM orders WHERE id = 1;
DROP TABLE orders; -- => drop-table

-- case: values that were copied are not lost, but their name is
ALTER TABLE users ADD COLUMN years bigint;
UPDATE users SET years = age;
ALTER TABLE users DROP COLUMN age; -- => drop-object

-- case: a column that is swapped for its copy
ALTER TABLE users ADD COLUMN years bigint;
UPDATE users SET years = age;
ALTER TABLE users DROP COLUMN age;
ALTER TABLE users RENAME COLUMN years TO age;

-- case: a partial copy loses the rest
ALTER TABLE users ADD COLUMN years bigint;
UPDATE users SET years = age WHERE age > 1;
ALTER TABLE users DROP COLUMN age; -- => drop-column

-- case: renames
ALTER TABLE users RENAME COLUMN age TO years; -- => rename
ALTER TABLE orders RENAME TO purchases; -- => rename
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'; -- => rename
ALTER INDEX users_pkey RENAME TO users_id;

-- case: a name that comes back breaks nothing
ALTER TABLE orders RENAME TO purchases;
CREATE VIEW orders AS SELECT * FROM purchases;
DROP VIEW contacts;
CREATE VIEW contacts AS SELECT id, email, age FROM users;

-- case: what CASCADE takes
DROP FUNCTION touch() CASCADE; -- => cascade
ALTER TABLE users DROP COLUMN email CASCADE; -- => drop-column, drop-object

-- case: inserts from running code
ALTER TABLE users ALTER COLUMN plan DROP DEFAULT; -- => required-column

-- case: a rollback is judged only on whether it runs | down
ALTER TABLE users DROP COLUMN age;
CREATE INDEX ON users (plan);
DROP TABLE users; -- => dependent-object

-- case: implicit names stay with a renamed table, and are not given twice
ALTER TABLE orders RENAME TO old_orders;
CREATE TABLE orders (id integer PRIMARY KEY, user_id integer REFERENCES users);
-- next
ALTER TABLE orders DROP CONSTRAINT orders_user_id_fkey1, DROP CONSTRAINT orders_pkey1;
ALTER TABLE orders DROP CONSTRAINT orders_pkey; -- => unknown-object

-- case: the search path decides between namesakes
CREATE SCHEMA billing;
CREATE TABLE billing.users (id integer, iban text);
-- next
SET search_path TO billing, public;
COMMENT ON COLUMN users.iban IS '';
COMMENT ON COLUMN orders.code IS '';
COMMENT ON COLUMN users.age IS ''; -- => unknown-object

-- case: names in queries
WITH adults AS (SELECT u.id AS who FROM users u WHERE u.age > 17) SELECT who FROM adults ORDER BY who;
SELECT c.*, (SELECT count(*) FROM orders o WHERE o.user_id = c.id) n FROM contacts c ORDER BY n;
SELECT id FROM users JOIN orders USING (id), generate_series(1, 2) g WHERE g > 0;
SELECT s.age FROM (SELECT id FROM users) s; -- => unknown-object
UPDATE orders SET total = 1 WHERE id = 1; -- => unknown-object
INSERT INTO users (email) VALUES ('a'); -- => invalid-definition

-- case: another engine's type | sqlite fresh
CREATE TABLE tags (id SERIAL PRIMARY KEY); -- => misleading-syntax

-- case: with no dialect, only what holds everywhere | unknown
CREATE INDEX users_age ON users (age);
ALTER TABLE users ADD COLUMN name text NOT NULL;
ALTER TABLE users DROP COLUMN phone; -- => unknown-object
ALTER TABLE users DROP COLUMN age; -- => drop-column

-- case: a refused drop leaves what stood in its way
ALTER TABLE users ADD COLUMN mood mood;
-- next
DROP TYPE mood; -- => dependent-object
ALTER TABLE users DROP COLUMN mood; -- => drop-column

-- case: a function gains and loses users between one drop and the next
CREATE FUNCTION one() RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION two() RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT 2';
CREATE FUNCTION three() RETURNS integer IMMUTABLE LANGUAGE sql AS 'SELECT 3';
ALTER TABLE users ALTER age SET DEFAULT two();
DROP FUNCTION one;
-- next
ALTER TABLE users ALTER age DROP DEFAULT;
ALTER TABLE orders ALTER user_id SET DEFAULT three();
DROP FUNCTION two; -- => drop-object
DROP FUNCTION three; -- => dependent-object

-- case: odd forms that PostgreSQL takes
ALTER TABLE users ADD CONSTRAINT users_plan_not_null NOT NULL plan;
UPDATE users SET age = 1 WHERE id = 1 RETURNING old, new.age;
INSERT INTO users (id) VALUES (1) ON CONFLICT (id, id) DO NOTHING;
CREATE TYPE pair AS (a integer, b integer);
CREATE TABLE pairs (LIKE pair, c bigint DEFAULT nextval('later'::text));

-- case: a new default is the same in every old row
ALTER TABLE users ADD COLUMN slug text NOT NULL DEFAULT '';
CREATE UNIQUE INDEX ON users (slug); -- => rows-refused
UPDATE users SET slug = id;
CREATE UNIQUE INDEX CONCURRENTLY ON users (slug);

-- case: a key that only widens cannot meet duplicates
ALTER TABLE orders DROP CONSTRAINT orders_pkey, ADD UNIQUE (id, code); -- => blocking-index

-- case: repeatable migrations may bring a view back | repeatables
DROP VIEW contacts;

-- case: a rename that a tool wrote as a drop and an add
ALTER TABLE users DROP COLUMN age, ADD COLUMN years integer NOT NULL; -- => rows-refused, drop-column

-- case: tables cannot form a loop
CREATE TABLE a (n integer) PARTITION BY LIST (n);
CREATE TABLE b PARTITION OF a FOR VALUES IN (1) PARTITION BY LIST (n);
ALTER TABLE b ATTACH PARTITION a FOR VALUES IN (1); -- => invalid-definition
CREATE INDEX ON a (n);
CREATE TABLE c () INHERITS (c); -- => invalid-definition

-- case: emptying a new table loses nothing
CREATE TEMP TABLE scratch (n integer);
INSERT INTO scratch VALUES (1);
TRUNCATE scratch;
DELETE FROM orders WHERE true; -- => delete-all

-- case: a copy counts only if it lasts
ALTER TABLE users ADD COLUMN years integer;
UPDATE users SET years = age WHERE age IS NOT NULL;
ALTER TABLE users DROP COLUMN age; -- => drop-object
ALTER TABLE users DROP COLUMN years; -- => drop-column
CREATE TEMP TABLE codes AS SELECT code FROM orders;
ALTER TABLE orders DROP COLUMN code; -- => drop-column

-- case: a table that was copied whole
CREATE TABLE old_orders AS SELECT * FROM orders;
DROP TABLE orders; -- => drop-object

-- case: a name that lived only inside the migration
ALTER TABLE users RENAME age TO old_age;
ALTER TABLE users ADD COLUMN age bigint;
UPDATE users SET age = old_age;
ALTER TABLE users DROP COLUMN old_age;

-- case: casts and range types of our own
CREATE CAST (text AS mood) WITH INOUT AS ASSIGNMENT;
CREATE TYPE span AS RANGE (subtype = float8);
CREATE TABLE notes (feeling text, spans span_multirange);
ALTER TABLE notes ALTER COLUMN feeling TYPE mood;

-- case: a policy that compares a user's id with text | supabase
CREATE POLICY own ON users USING (auth.uid() = email); -- => type-mismatch

-- case: conversions that silently change values
CREATE TABLE sales (price numeric(8,2), cost numeric(8,2), at timestamptz, note text, code text, token integer);
-- next
ALTER TABLE sales ALTER price TYPE integer; -- => lossy-change, table-rewrite
ALTER TABLE sales ALTER cost TYPE numeric(12,4); -- => table-rewrite
ALTER TABLE sales ALTER at TYPE date; -- => lossy-change, table-rewrite
ALTER TABLE sales ALTER note TYPE varchar(9) USING note::varchar(9); -- => lossy-change, table-rewrite
ALTER TABLE sales ALTER code TYPE varchar(9); -- => table-rewrite, stored-values
ALTER TABLE sales ALTER token TYPE uuid USING gen_random_uuid(); -- => lossy-change, table-rewrite
