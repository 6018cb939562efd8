CREATE TABLE albums (id INTEGER PRIMARY KEY, title TEXT);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, album_id INTEGER REFERENCES albums ON DELETE CASCADE);
CREATE TABLE labels (id INTEGER PRIMARY KEY);
CREATE TABLE deals (label_id INTEGER REFERENCES labels (id));
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT);

-- case: a rebuild that copies every column | sqlite keys-on
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT DEFAULT '');
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes;

-- case: a rebuild that renames first | sqlite keys-on
ALTER TABLE notes RENAME TO old_notes;
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT DEFAULT '');
INSERT INTO notes SELECT * FROM old_notes;
DROP TABLE old_notes;

-- case: a rebuild through a spare copy | sqlite
CREATE TEMP TABLE spare AS SELECT * FROM notes;
DROP TABLE notes;
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT DEFAULT '');
INSERT INTO notes SELECT * FROM spare;
DROP TABLE spare;

-- case: a spare copy that is never put back | sqlite
CREATE TABLE spare AS SELECT * FROM notes;
DROP TABLE notes;
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT DEFAULT '');
DROP TABLE spare; -- => drop-table

-- case: a rebuild that leaves out a column | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO new_notes (id) SELECT id FROM notes;
DROP TABLE notes; -- => drop-column
ALTER TABLE new_notes RENAME TO notes;

-- case: a rebuilt table still holds old values | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes;
ALTER TABLE notes DROP COLUMN body; -- => drop-column

-- case: a copy with a filter | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
INSERT INTO new_notes SELECT * FROM notes WHERE body IS NOT NULL;
DROP TABLE notes; -- => partial-copy
ALTER TABLE new_notes RENAME TO notes;

-- case: a copy with an outer join | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT, title TEXT);
INSERT INTO new_notes SELECT n.id, n.body, a.title FROM notes n LEFT JOIN albums a ON a.id = n.id;
DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes;

-- case: a copy that leaves a NOT NULL column without a value | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL, author TEXT NOT NULL);
INSERT INTO new_notes (id, body) SELECT id, body FROM notes; -- => rows-refused
INSERT INTO new_notes SELECT id, coalesce(body, ''), NULL FROM notes; -- => rows-refused
INSERT INTO new_notes SELECT id, body, '' FROM notes; -- => stored-values
INSERT INTO new_notes SELECT id, coalesce(body, ''), '' FROM notes;

-- case: OR IGNORE then skips every row | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT, author TEXT NOT NULL);
INSERT OR IGNORE INTO new_notes (id, body) SELECT id, body FROM notes;
DROP TABLE notes; -- => drop-table
ALTER TABLE new_notes RENAME TO notes;

-- case: a quoted name that is no column | sqlite
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT, author TEXT);
INSERT INTO new_notes SELECT "id", "body", "author" FROM notes; -- => quoted-name-as-text
INSERT INTO new_notes SELECT "id", "body", 'author' FROM notes;

-- case: the same with a driver that refuses it | sqlite strict-quotes
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT, author TEXT);
INSERT INTO new_notes SELECT "id", "body", "author" FROM notes; -- => unknown-object

-- case: the pragma does nothing in the tool's transaction | sqlite keys-on wrapped
PRAGMA foreign_keys = OFF;
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums; -- => cascading-delete
ALTER TABLE new_albums RENAME TO albums;

-- case: and works outside one | sqlite keys-on
PRAGMA foreign_keys = OFF;
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums;
ALTER TABLE new_albums RENAME TO albums;

-- case: or after leaving the tool's | sqlite keys-on wrapped
COMMIT;
PRAGMA foreign_keys = OFF;
BEGIN;
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums;
ALTER TABLE new_albums RENAME TO albums;

-- case: a driver with foreign keys off | sqlite keys-off wrapped
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums;
ALTER TABLE new_albums RENAME TO albums;

-- case: children that are saved and put back | sqlite keys-on wrapped
CREATE TABLE saved AS SELECT * FROM tracks;
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums;
ALTER TABLE new_albums RENAME TO albums;
INSERT INTO tracks SELECT * FROM saved;
DROP TABLE saved;

-- case: children that are copied too late | sqlite keys-on wrapped
CREATE TABLE new_albums (id INTEGER PRIMARY KEY, title TEXT DEFAULT '');
INSERT INTO new_albums SELECT * FROM albums;
DROP TABLE albums; -- => cascading-delete
ALTER TABLE new_albums RENAME TO albums;
CREATE TABLE new_tracks (id INTEGER PRIMARY KEY, album_id INTEGER REFERENCES albums);
INSERT INTO new_tracks SELECT * FROM tracks;
DROP TABLE tracks;
ALTER TABLE new_tracks RENAME TO tracks;

-- case: a new table that refers to the old one by name | sqlite keys-on wrapped
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT, up INTEGER REFERENCES notes ON DELETE SET NULL);
INSERT INTO new_notes SELECT id, body, id FROM notes;
DROP TABLE notes; -- => cascading-delete
ALTER TABLE new_notes RENAME TO notes;

-- case: children with no action | sqlite keys-on wrapped
CREATE TABLE new_labels (id INTEGER PRIMARY KEY);
INSERT INTO new_labels SELECT * FROM labels;
DROP TABLE labels; -- => rows-refused
ALTER TABLE new_labels RENAME TO labels;

-- case: their check is put off and forgotten | sqlite keys-on wrapped
PRAGMA defer_foreign_keys = ON;
CREATE TABLE new_labels (id INTEGER PRIMARY KEY);
INSERT INTO new_labels SELECT * FROM labels;
DROP TABLE labels;
ALTER TABLE new_labels RENAME TO labels;
PRAGMA defer_foreign_keys = OFF;

-- case: children follow a table that is renamed away | sqlite keys-off
ALTER TABLE labels RENAME TO old_labels;
CREATE TABLE labels (id INTEGER PRIMARY KEY);
INSERT INTO labels SELECT * FROM old_labels;
DROP TABLE old_labels; -- => dangling-reference

-- case: but not under legacy_alter_table | sqlite keys-off
PRAGMA legacy_alter_table = ON;
ALTER TABLE labels RENAME TO old_labels;
CREATE TABLE labels (id INTEGER PRIMARY KEY);
INSERT INTO labels SELECT * FROM old_labels;
DROP TABLE old_labels;

-- case: an index that the old table still holds | sqlite
CREATE INDEX by_body ON notes (body);
-- next
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
CREATE INDEX IF NOT EXISTS by_body ON new_notes (body);
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes; -- => lost-in-rebuild
ALTER TABLE new_notes RENAME TO notes;

-- case: a lost trigger | sqlite
CREATE TRIGGER trim AFTER INSERT ON notes BEGIN UPDATE notes SET body = trim(body); END;
-- next
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes; -- => lost-in-rebuild
ALTER TABLE new_notes RENAME TO notes;

-- case: an index under another name | sqlite
CREATE INDEX by_body ON notes (body);
-- next
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes;
CREATE INDEX notes_body ON notes (body);

-- case: a view stops the rename | sqlite
CREATE VIEW bodies AS SELECT body FROM notes;
-- next
CREATE TABLE new_notes (id INTEGER PRIMARY KEY, body TEXT);
INSERT INTO new_notes SELECT * FROM notes;
DROP TABLE notes;
ALTER TABLE new_notes RENAME TO notes; -- => dependent-object

-- case: a view that was sound at an earlier rename has lost its table since | sqlite
CREATE VIEW bodies AS SELECT body FROM "Notes";
ALTER TABLE albums RENAME title TO name;
-- next
DROP TABLE notes;
-- next
ALTER TABLE albums RENAME name TO title; -- => dependent-object

-- case: a view that is new since an earlier rename never had its table | sqlite
ALTER TABLE albums RENAME title TO name;
-- next
CREATE VIEW bodies AS SELECT body FROM memos;
-- next
ALTER TABLE albums RENAME name TO title; -- => dependent-object

-- case: a trigger that writes to a dropped column | sqlite
CREATE TRIGGER log AFTER INSERT ON albums BEGIN INSERT INTO notes (body) VALUES (new.title); END;
-- next
ALTER TABLE notes DROP COLUMN body; -- => drop-column, dangling-reference

-- case: the tool's transaction | sqlite wrapped
BEGIN; -- => transaction
VACUUM; -- => transaction
COMMIT;

-- case: no transaction but the file's | sqlite
BEGIN;
SAVEPOINT before;
CREATE TABLE extra (id INTEGER);
ROLLBACK TO before;
CREATE TABLE extra (id INTEGER);
COMMIT;
VACUUM;
COMMIT; -- => transaction

-- case: a column whose values have all moved | sqlite
CREATE TABLE texts (note_id INTEGER, body TEXT NOT NULL);
INSERT INTO texts SELECT id, body FROM notes WHERE body IS NOT NULL AND body <> '';
ALTER TABLE notes DROP COLUMN body; -- => drop-object

-- case: or only some of them | sqlite
CREATE TABLE texts (note_id INTEGER, body TEXT);
INSERT INTO texts SELECT id, body FROM notes WHERE id > 9;
ALTER TABLE notes DROP COLUMN body; -- => drop-column

-- case: a rebuild with a migration for each step | sqlite
CREATE TABLE _notes_tmp (id INTEGER PRIMARY KEY, body TEXT);
-- next
INSERT INTO _notes_tmp SELECT * FROM notes;
-- next
DROP TABLE notes;
ALTER TABLE _notes_tmp RENAME TO notes;

-- case: an earlier copy to a table that is in use | sqlite
CREATE TABLE archive (id INTEGER PRIMARY KEY, body TEXT);
-- next
INSERT INTO archive SELECT * FROM notes;
-- next
DROP TABLE notes; -- => drop-table
