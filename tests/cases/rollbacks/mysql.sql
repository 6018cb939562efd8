CREATE TABLE users (
  id int unsigned AUTO_INCREMENT PRIMARY KEY,
  email varchar(80) CHARACTER SET latin1 NOT NULL UNIQUE COMMENT 'it''s the login',
  mood enum('sad', 'ok') NOT NULL,
  `order` decimal(9, 2) NOT NULL,
  born date NOT NULL,
  seen timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  CONSTRAINT positive CHECK (`order` > 0),
  KEY by_mood (mood, born DESC) COMMENT 'For Lists'
) COMMENT = 'All People';
CREATE TABLE posts (
  id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  author int unsigned NOT NULL,
  body text,
  size int AS (length(body)) STORED,
  KEY by_start (body(20)),
  CONSTRAINT posts_author FOREIGN KEY (author) REFERENCES users (id) ON DELETE CASCADE
) CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
CREATE TABLE events (id int PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
CREATE SQL SECURITY INVOKER VIEW authors AS SELECT id, author FROM posts;
CREATE TRIGGER tidy BEFORE INSERT ON posts FOR EACH ROW BEGIN SET NEW.body = trim(NEW.body); END;
CREATE PROCEDURE clean() BEGIN DELETE FROM posts; END;
-- rows
INSERT INTO users (email, mood, `order`, born) VALUES ('a', 'ok', 1, '2000-01-01'), ('b', 'ok', 2, '2000-01-01');
INSERT INTO posts (author, body) VALUES (1, 'x'), (2, 'y');
-- case: new tables that refer to each other
CREATE TABLE a (id int PRIMARY KEY, b int);
CREATE TABLE b (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES a (id));
ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b (id);
CREATE INDEX by_a ON b (a);
-- case: required columns come back to a table with rows
ALTER TABLE users DROP COLUMN email, DROP COLUMN born;
ALTER TABLE users DROP CONSTRAINT positive;
ALTER TABLE users DROP COLUMN `order`;
-- keeps: SELECT count(DISTINCT email) FROM users => 2
-- case: a parent table, whose children stay
ALTER TABLE posts DROP FOREIGN KEY posts_author;
DROP TABLE users;
-- keeps: SELECT count(*) FROM posts => 2
-- case: everything else
DROP VIEW authors;
DROP PROCEDURE clean;
DROP TABLE posts, events;
-- case: renames
RENAME TABLE users TO people;
ALTER TABLE people CHANGE email mail varchar(100), RENAME INDEX by_mood TO moods;
CREATE OR REPLACE VIEW authors AS SELECT id FROM posts;
-- keeps: SELECT min(email) FROM users => a
-- case: a table is swapped for a copy
CREATE TABLE events_new (id bigint PRIMARY KEY, note text);
INSERT INTO events_new (id) SELECT id FROM events;
RENAME TABLE events TO events_old, events_new TO events;
DROP TABLE events_old;
