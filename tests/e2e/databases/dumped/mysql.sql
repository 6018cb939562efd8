CREATE TABLE orders (
  id int PRIMARY KEY,
  buyer int unsigned,
  label varchar(20),
  note text,
  `café au lait` set('a', 'b'),
  flags bit(3) DEFAULT b'101',
  raw blob,
  hidden int INVISIBLE,
  KEY by_label ((lower(label))),
  KEY unused (label) INVISIBLE,
  FOREIGN KEY (buyer) REFERENCES users (id)
) COMMENT 'It''s; sold';
CREATE TABLE places (id int PRIMARY KEY, spot point NOT NULL SRID 0, SPATIAL KEY (spot));
CREATE TABLE visits (day date NOT NULL) PARTITION BY RANGE (year(day))
  (PARTITION early VALUES LESS THAN (2025), PARTITION late VALUES LESS THAN MAXVALUE);
CREATE VIEW buyers AS SELECT u.id, u.email, count(*) AS total FROM users u JOIN orders o ON o.buyer = u.id GROUP BY u.id;
CREATE VIEW big_buyers AS SELECT id FROM buyers WHERE total > 9;
CREATE FUNCTION twice(n int) RETURNS int DETERMINISTIC RETURN n * 2;
CREATE PROCEDURE sweep(IN since date) BEGIN IF since IS NOT NULL THEN DELETE FROM visits WHERE day < since; END IF; END;
CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO CALL sweep('2000-01-01');
INSERT INTO users (email, mood) VALUES ('a@example.com', 'ok');
INSERT INTO posts (author, body) VALUES (1, 'one;\nDROP TABLE users;\n\\''two é');
INSERT INTO orders (id, buyer, note, raw) VALUES (1, 1, '/* $$ ${x} #', x'00ff275c1a');
INSERT INTO places VALUES (1, point(1, 2));
INSERT INTO visits VALUES ('2025-02-03');
