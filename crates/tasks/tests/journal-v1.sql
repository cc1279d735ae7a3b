-- A journal as the first release wrote it.
CREATE TABLE task (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL, title TEXT NOT NULL,
    instructions TEXT NOT NULL, standing TEXT NOT NULL, rejections INTEGER NOT NULL DEFAULT 0, feedback TEXT);
CREATE TABLE attempt (
    task TEXT NOT NULL, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, accepted INTEGER NOT NULL, said TEXT NOT NULL);
CREATE TABLE seeded (task TEXT, path TEXT, digest TEXT NOT NULL, PRIMARY KEY (task, path));
CREATE TABLE stored (task TEXT, path TEXT, content BLOB, PRIMARY KEY (task, path));
PRAGMA user_version = 1;

INSERT INTO task VALUES ('model-aaaaaa', 'model', 'one', 'Model it', 'Write a model.', 'accepted', 1, NULL);
INSERT INTO task VALUES ('fix-bbbbbb', 'fix', 'one/Lost', 'Fix it', 'Write a fix.', 'waiting', 1, 'not yet');
INSERT INTO attempt VALUES ('model-aaaaaa', '2026-01-01 00:00:00', 0, 'no');
INSERT INTO attempt VALUES ('model-aaaaaa', '2026-01-01 00:01:00', 1, 'good');
INSERT INTO attempt VALUES ('fix-bbbbbb', '2026-01-01 00:02:00', 0, 'not yet');
INSERT INTO seeded VALUES ('fix-bbbbbb', 'gone.py', '0');
INSERT INTO stored VALUES ('model-aaaaaa', 'gainsay/model', CAST('kept' AS BLOB));
