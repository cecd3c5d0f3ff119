"""A gallery's tables. Each format is the one before it and a migration, so a new gallery runs them all."""

import sqlite3

APPLICATION = int.from_bytes(b"fdrd")

_FORMAT_1 = f"""
CREATE TABLE about (model TEXT NOT NULL, width INTEGER NOT NULL, revision TEXT NOT NULL);
CREATE TABLE person (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL, centres BLOB, crc INTEGER
);
CREATE TABLE picture (
    digest TEXT PRIMARY KEY, person INTEGER NOT NULL, modality TEXT NOT NULL,
    features BLOB NOT NULL, thumbnail BLOB NOT NULL
);
PRAGMA application_id = {APPLICATION}
"""

# Large values have tables of their own, so that counting and sorting faces reads few pages.
_FORMAT_2 = """
ALTER TABLE about DROP COLUMN width;
ALTER TABLE about ADD COLUMN next_model TEXT;  -- while the model is being changed
ALTER TABLE about ADD COLUMN suggested TEXT;  -- the revision that every suggestion reflects
ALTER TABLE about ADD COLUMN grouped INTEGER NOT NULL DEFAULT 0;  -- the last features that were grouped
ALTER TABLE person RENAME TO person_1;
ALTER TABLE picture RENAME TO picture_1;

CREATE TABLE person (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL, authority TEXT
);
CREATE TABLE alias (key TEXT PRIMARY KEY, person INTEGER NOT NULL);  -- a former name, which a folder may keep
CREATE TABLE centres (person INTEGER PRIMARY KEY, revision TEXT, crc INTEGER, vectors BLOB);
CREATE INDEX centres_revision ON centres (person, revision);

CREATE TABLE content (  -- a file's bytes, wherever they lie
    id INTEGER PRIMARY KEY,
    digest TEXT UNIQUE NOT NULL,
    as_scan INTEGER NOT NULL DEFAULT 0,  -- whether it has been read as one
    as_portrait INTEGER NOT NULL DEFAULT 0,
    is_erased INTEGER NOT NULL DEFAULT 0,
    scan_problem TEXT,
    portrait_problem TEXT
);
CREATE TABLE file (
    path BLOB PRIMARY KEY,
    stamp TEXT,  -- its size and times when it was last read to the end
    content INTEGER,
    earlier INTEGER,  -- its content before a change, until the verdicts have been carried over
    is_missing INTEGER NOT NULL DEFAULT 0,
    problem TEXT
);
CREATE INDEX file_content ON file (content, is_missing);
CREATE INDEX file_skipped ON file (path) WHERE problem NOT NULL;
CREATE TABLE page (
    id INTEGER PRIMARY KEY AUTOINCREMENT, content INTEGER NOT NULL, number INTEGER NOT NULL,
    width INTEGER NOT NULL, height INTEGER NOT NULL, is_searched INTEGER NOT NULL, UNIQUE (content, number)
);
CREATE TABLE preview (page INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);

CREATE TABLE face (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT UNIQUE,  -- of the file, page and box that it was enrolled by
    content INTEGER, page INTEGER, x0 INTEGER, y0 INTEGER, x1 INTEGER, y1 INTEGER,  -- format 1 had none
    flaw TEXT,
    is_portrait INTEGER NOT NULL DEFAULT 0,
    is_drawn INTEGER NOT NULL DEFAULT 0,
    is_missing INTEGER NOT NULL DEFAULT 0,
    verdict TEXT NOT NULL DEFAULT 'open',
    person INTEGER,
    suggestion INTEGER,
    probability REAL NOT NULL DEFAULT 0,
    cluster INTEGER
);
CREATE INDEX face_page ON face (content, page);
CREATE INDEX face_person ON face (person, verdict, is_portrait) WHERE person NOT NULL;
CREATE INDEX face_queue ON face (verdict, is_missing, is_portrait, probability DESC);
CREATE INDEX face_suggestion ON face (suggestion, probability) WHERE suggestion NOT NULL;
CREATE INDEX face_cluster ON face (cluster, verdict, is_missing, probability) WHERE cluster NOT NULL;
CREATE TABLE features (
    id INTEGER PRIMARY KEY AUTOINCREMENT, face INTEGER NOT NULL, model TEXT NOT NULL,
    modality TEXT NOT NULL, vector BLOB NOT NULL, UNIQUE (face, model)
);
CREATE TABLE thumbnail (face INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE rejection (face INTEGER, person INTEGER, PRIMARY KEY (face, person)) WITHOUT ROWID;

CREATE TABLE action (  -- a verdict on some faces
    id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER, made_person INTEGER NOT NULL
);
CREATE TABLE history (  -- what those faces were before it
    action INTEGER, face INTEGER, verdict TEXT NOT NULL, person INTEGER, was_rejected INTEGER NOT NULL,
    PRIMARY KEY (action, face)
) WITHOUT ROWID;
CREATE INDEX history_face ON history (face);

INSERT INTO person (id, key, name) SELECT id, key, name FROM person_1;
INSERT INTO centres SELECT id, crc, crc, centres FROM person_1;
INSERT INTO face (id, digest, is_portrait, verdict, person)
    SELECT rowid, digest, 1, 'confirmed', person FROM picture_1;
INSERT INTO features (face, model, modality, vector)
    SELECT picture_1.rowid, model, modality, features FROM picture_1, about;
INSERT INTO thumbnail SELECT rowid, thumbnail FROM picture_1;
DROP TABLE person_1;
DROP TABLE picture_1;

CREATE VIEW picture AS  -- the named faces. One that the model cannot judge has no features
    SELECT face.id, digest, content, person, modality, vector AS features, jpeg AS thumbnail
    FROM face
    LEFT JOIN features ON features.face = face.id AND flaw IS NULL AND model = (SELECT model FROM about)
    LEFT JOIN thumbnail ON thumbnail.face = face.id
    WHERE verdict = 'confirmed'
"""

_MIGRATIONS = (_FORMAT_1, _FORMAT_2)
FORMAT = len(_MIGRATIONS)


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Within the caller's transaction, which `executescript` would end."""
    for reached, script in enumerate(_MIGRATIONS[version:], version + 1):
        for statement in script.split(";"):
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {reached}")


def view_format_1(db: sqlite3.Connection) -> None:
    """What a search reads, as the newest format has it. So a search need not change the file."""
    db.execute(
        "CREATE TEMP VIEW centres AS"
        " SELECT id AS person, CAST(crc AS TEXT) AS revision, crc, centres AS vectors FROM person"
    )
    db.execute("CREATE TEMP VIEW picture AS SELECT *, NULL AS content FROM main.picture")
