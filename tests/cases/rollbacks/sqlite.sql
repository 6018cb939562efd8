CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  email TEXT NOT NULL COLLATE NOCASE UNIQUE,
  name TEXT NOT NULL,
  age INT CHECK (age >= 0),
  joined TEXT DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE posts (
  id INTEGER PRIMARY KEY,
  author INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
  body TEXT,
  slug TEXT DEFAULT ('a' || 'b')
);
CREATE INDEX by_age ON users (age DESC) WHERE age > 17;
CREATE VIEW bodies AS SELECT author, body FROM posts;
CREATE VIEW ids AS SELECT id FROM users;
CREATE TRIGGER tidy AFTER UPDATE ON users BEGIN UPDATE posts SET body = '' WHERE author = new.id; END;
-- rows
INSERT INTO users (email, name, age) VALUES ('a', 'A', 1), ('b', 'B', 2);
INSERT INTO posts (author, body) VALUES (1, 'x'), (2, 'y');
-- case: additions
CREATE TABLE tags (post INTEGER REFERENCES posts (id));
ALTER TABLE users ADD COLUMN boss INTEGER REFERENCES users (id);
CREATE INDEX by_boss ON users (boss);
-- case: columns that only a rebuild brings back
ALTER TABLE users DROP COLUMN name;
ALTER TABLE users DROP COLUMN joined;
ALTER TABLE posts DROP COLUMN slug;
-- keeps: SELECT count(*) FROM posts => 2
-- case: a column with an index and a check
DROP INDEX by_age;
ALTER TABLE users DROP COLUMN age;
-- case: a rebuild is undone by a rebuild
DROP VIEW ids;
CREATE TABLE new_users (id INTEGER PRIMARY KEY AUTOINCREMENT, full_name TEXT, age TEXT, extra INT);
INSERT INTO new_users (id, full_name, age) SELECT id, name, age FROM users;
DROP TABLE users;
ALTER TABLE new_users RENAME TO users;
CREATE INDEX by_extra ON users (extra);
CREATE VIEW ids AS SELECT id FROM users;
-- keeps: SELECT group_concat(name) FROM users => A,B
-- keeps: SELECT count(*) FROM posts => 2
-- case: a rebuild by way of a temporary copy
CREATE TEMPORARY TABLE kept AS SELECT id, author, body FROM posts;
DROP TABLE posts;
CREATE TABLE posts (id INTEGER PRIMARY KEY, author INTEGER, body TEXT NOT NULL);
INSERT INTO posts (id, author, body) SELECT id, author, body FROM kept;
DROP TABLE kept;
-- keeps: SELECT group_concat(body) FROM posts => x,y
-- case: renames
ALTER TABLE users RENAME TO people;
ALTER TABLE posts RENAME COLUMN body TO words;
-- case: a table with a trigger
DROP VIEW ids;
DROP TABLE users;
