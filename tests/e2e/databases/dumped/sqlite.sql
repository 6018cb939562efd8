CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer REFERENCES users, label TEXT, note TEXT, [café au lait] REAL, raw BLOB);
CREATE TABLE 'visits' (day DATE);
INSERT INTO users (email) VALUES ('é@example.com');
INSERT INTO posts (author, slug, body) VALUES (1, 'a', 'one;' || char(10) || 'DROP TABLE users; ''two');
INSERT INTO orders VALUES (1, 1, 'a', '/* $$ ${x}', 1.5e10, x'00ff');
INSERT INTO search VALUES ('running');
ANALYZE;
