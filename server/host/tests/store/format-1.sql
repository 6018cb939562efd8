-- A store of format 1, with every kind of event. Every later Forewarn must read it, so rows are
-- only ever added here.
PRAGMA application_id = 0x4657524E;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE events (
    id INTEGER PRIMARY KEY, at INTEGER NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
    topic TEXT NOT NULL, data TEXT NOT NULL
);
CREATE INDEX events_by_topic ON events (topic, session);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, started INTEGER NOT NULL, seen INTEGER NOT NULL, client TEXT, hook TEXT
) WITHOUT ROWID;
INSERT INTO sessions VALUES ('s1', 1790000000001, 1790000000099, 'claude-code', 'PostToolUse');
INSERT INTO events VALUES (1, 1790000000001, 's1', '', 'start', '{"kind":"started","tree":{"commit":"5f2b0c1d9e8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c","files":{"src/a.py":"0a1b2c3d","gone.py":null}}}');
INSERT INTO events VALUES (2, 1790000000002, 's1', '', 'context', '{"kind":"prompted","categories":["code","test"]}');
INSERT INTO events VALUES (3, 1790000000003, 's1', '', 'refusals', '{"kind":"refused","call":"t1","objections":[{"ground":"missing-skill","path":"db/2.sql","rule":"schema-work","subject":"safe-migrations","reason":"Why."}],"treatment":"denied"}');
INSERT INTO events VALUES (4, 1790000000004, '', '', 'refusals', '{"kind":"waived","refusal":3}');
INSERT INTO events VALUES (5, 1790000000005, 's1', '', 'refusals', '{"kind":"waiver-spent","refusal":3,"call":"t2"}');
INSERT INTO events VALUES (6, 1790000000006, 's1', '', 'refusals', '{"kind":"refused","call":null,"objections":[{"ground":"destroys","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"persons-decision","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"gate-config","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"accepts-loss","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"navigator","path":null,"rule":null,"subject":"","reason":"Why."}],"treatment":"asked"}');
INSERT INTO events VALUES (7, 1790000000007, 's1', '', 'refusals', '{"kind":"refused","call":null,"objections":[{"ground":"confined","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"forbidden","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"pairing","path":null,"rule":null,"subject":"","reason":"Why."}],"treatment":"warned"}');
INSERT INTO events VALUES (8, 1790000000008, 's1', '', 'refusals', '{"kind":"refused","call":null,"objections":[{"ground":"finding","path":null,"rule":null,"subject":"","reason":"Why."},{"ground":"merged-migration","path":null,"rule":null,"subject":"","reason":"Why."}],"treatment":"logged"}');
INSERT INTO events VALUES (9, 1790000000009, '', '', 'context', '{"kind":"skill-offered","skill":"plan"}');
INSERT INTO events VALUES (10, 1790000000010, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"tool"}');
INSERT INTO events VALUES (11, 1790000000011, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"typed"}');
INSERT INTO events VALUES (12, 1790000000012, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"read"}');
INSERT INTO events VALUES (13, 1790000000013, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"command"}');
INSERT INTO events VALUES (14, 1790000000014, 's1', 'a1', 'context', '{"kind":"skill-loaded","skill":"plan","by":"preloaded"}');
INSERT INTO events VALUES (15, 1790000000015, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"delivered"}');
INSERT INTO events VALUES (16, 1790000000016, 's1', '', 'context', '{"kind":"compacted"}');
INSERT INTO events VALUES (17, 1790000000017, 's1', '', 'edits', '{"kind":"edited","call":"t3","path":"db/2 é.sql","lines":4,"required":["safe-migrations"],"missing":["safe-migrations"],"stage":"proposed","untold":[["table-rewrite",2]],"isUnjudged":true,"digest":null}');
INSERT INTO events VALUES (18, 1790000000018, 's1', '', 'edits', '{"kind":"edited","call":"t3","path":"db/2 é.sql","lines":4,"required":["safe-migrations"],"missing":["safe-migrations"],"stage":"made","digest":"0a1b2c3d"}');
INSERT INTO events VALUES (19, 1790000000019, 's1', '', 'edits', '{"kind":"edited","call":"t4","path":"db/2 é.sql","lines":4,"required":["safe-migrations"],"missing":["safe-migrations"],"stage":"failed","digest":null}');
INSERT INTO events VALUES (20, 1790000000020, 's1', '', 'runs', '{"kind":"ran","call":"t5","command":"make all","purposes":["test","lint","build","review","security-scan","check","other"],"exit":0,"tree":{"commit":"5f2b0c1d9e8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c","files":{"src/a.py":"0a1b2c3d","gone.py":null}}}');
INSERT INTO events VALUES (21, 1790000000021, 's1', '', 'lapses', '{"kind":"bypassed","variable":"FOREWARN_GATE"}');
INSERT INTO events VALUES (22, 1790000000022, 's1', '', 'lapses', '{"kind":"failed","what":"the input is not JSON"}');
INSERT INTO events VALUES (23, 1790000000023, 's1', '', 'ledger', '{"kind":"ledger","entry":"opened","task":1,"title":"Add tags","criteria":["Tags are saved"]}');
INSERT INTO events VALUES (24, 1790000000024, 's1', '', 'ledger', '{"kind":"ledger","entry":"added","task":1,"step":1,"plan":{"title":"Read","kind":"read","dependsOn":[],"acceptance":[],"command":null,"isRemainder":false},"before":null,"blocks":[]}');
INSERT INTO events VALUES (25, 1790000000025, 's1', '', 'ledger', '{"kind":"ledger","entry":"added","task":1,"step":2,"plan":{"title":"Edit","kind":"edit","dependsOn":[],"acceptance":[],"command":null,"isRemainder":false},"before":null,"blocks":[]}');
INSERT INTO events VALUES (26, 1790000000026, 's1', '', 'ledger', '{"kind":"ledger","entry":"added","task":1,"step":3,"plan":{"title":"Verify","kind":"verify","dependsOn":[2],"acceptance":["It passes"],"command":"make all","isRemainder":false},"before":null,"blocks":[]}');
INSERT INTO events VALUES (27, 1790000000027, 's1', '', 'ledger', '{"kind":"ledger","entry":"added","task":1,"step":4,"plan":{"title":"Delegate","kind":"delegate","dependsOn":[],"acceptance":[],"command":null,"isRemainder":true},"before":3,"blocks":[3]}');
INSERT INTO events VALUES (28, 1790000000028, 's1', '', 'ledger', '{"kind":"ledger","entry":"moved","task":1,"step":1,"status":"in-progress","reason":null,"proof":null}');
INSERT INTO events VALUES (29, 1790000000029, 's1', '', 'ledger', '{"kind":"ledger","entry":"moved","task":1,"step":2,"status":"blocked","reason":"Waiting","proof":null}');
INSERT INTO events VALUES (30, 1790000000030, 's1', '', 'ledger', '{"kind":"ledger","entry":"moved","task":1,"step":2,"status":"pending","reason":null,"proof":null}');
INSERT INTO events VALUES (31, 1790000000031, 's1', '', 'ledger', '{"kind":"ledger","entry":"moved","task":1,"step":4,"status":"dropped","reason":null,"proof":null}');
INSERT INTO events VALUES (32, 1790000000032, 's1', '', 'ledger', '{"kind":"ledger","entry":"moved","task":1,"step":3,"status":"done","reason":null,"proof":20}');
INSERT INTO events VALUES (33, 1790000000033, '', '', 'ledger', '{"kind":"ledger","entry":"closed","task":1,"isAbandoned":true}');
INSERT INTO events VALUES (34, 1790000000034, '', '', 'pairing', '{"kind":"pairing","entry":"began","mode":"driver"}');
INSERT INTO events VALUES (35, 1790000000035, '', '', 'pairing', '{"kind":"pairing","entry":"began","mode":"navigator"}');
INSERT INTO events VALUES (36, 1790000000036, '', '', 'pairing', '{"kind":"pairing","entry":"began","mode":"tdd"}');
INSERT INTO events VALUES (37, 1790000000037, '', '', 'pairing', '{"kind":"pairing","entry":"began","mode":"debug"}');
INSERT INTO events VALUES (38, 1790000000038, '', '', 'pairing', '{"kind":"pairing","entry":"began","mode":"review","findings":[{"rule":"drop-column","path":"db/2.sql","line":1}]}');
INSERT INTO events VALUES (39, 1790000000039, '', '', 'pairing', '{"kind":"pairing","entry":"settled","choice":"accept"}');
INSERT INTO events VALUES (40, 1790000000040, '', '', 'pairing', '{"kind":"pairing","entry":"settled","choice":"fix"}');
INSERT INTO events VALUES (41, 1790000000041, '', '', 'pairing', '{"kind":"pairing","entry":"settled","choice":"fixed"}');
INSERT INTO events VALUES (42, 1790000000042, '', '', 'pairing', '{"kind":"pairing","entry":"settled","choice":"skip"}');
INSERT INTO events VALUES (43, 1790000000043, '', '', 'pairing', '{"kind":"pairing","entry":"paused"}');
INSERT INTO events VALUES (44, 1790000000044, '', '', 'pairing', '{"kind":"pairing","entry":"resumed"}');
INSERT INTO events VALUES (45, 1790000000045, '', '', 'pairing', '{"kind":"pairing","entry":"checked-in"}');
INSERT INTO events VALUES (46, 1790000000046, '', '', 'pairing', '{"kind":"pairing","entry":"decided","text":"Keep the index"}');
INSERT INTO events VALUES (47, 1790000000047, '', '', 'pairing', '{"kind":"pairing","entry":"follow-up","text":"Keep the index"}');
INSERT INTO events VALUES (48, 1790000000048, '', '', 'pairing', '{"kind":"pairing","entry":"ended"}');
INSERT INTO events VALUES (49, 1790000000049, 's1', '', 'context', '{"kind":"skill-loaded","skill":"plan","by":"requested"}');
INSERT INTO events VALUES (50, 1790000000050, 's1', '', 'context', '{"kind":"skill-failed","skill":"plan"}');
COMMIT;
