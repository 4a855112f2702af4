-- telemetry.db: what drones and sensors have sent. Times are UNIX milliseconds.

-- One drone's or one sensor's part in one task.
CREATE TABLE stream (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL,
    task_id    INTEGER NOT NULL,
    kind       INTEGER NOT NULL, -- 0 a drone, 1 a sensor
    source_id  INTEGER NOT NULL,
    drone_id   INTEGER,          -- the task's, so that a drone's readings can be picked out
    -- Its samples lie between these. They are widened in whole minutes, and so seldom written.
    not_before INTEGER NOT NULL,
    not_after  INTEGER NOT NULL,
    UNIQUE (task_id, kind, source_id)
) STRICT;

CREATE INDEX stream_by_mission ON stream (mission_id);
CREATE INDEX stream_by_source ON stream (kind, source_id, not_after);
CREATE INDEX stream_by_age ON stream (not_before);

-- Streams that have been deleted, until their samples have been too.
CREATE TABLE doomed_stream (id INTEGER PRIMARY KEY) STRICT;

CREATE TABLE sample (
    stream_id INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    rank      INTEGER NOT NULL, -- from 0, in order of arrival, among samples of one time
    members   BLOB NOT NULL,    -- its JSON apart from the time, shortened by sql/packing.c
    PRIMARY KEY (stream_id, time, rank)
) STRICT, WITHOUT ROWID;

-- The digests of samples whose rank is above 0, so that a drone with a stuck clock does not have
-- each message compared with all before it.
CREATE TABLE twin (
    stream_id INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    digest    INTEGER NOT NULL,
    PRIMARY KEY (stream_id, time, digest)
) STRICT, WITHOUT ROWID;

-- The latest samples in the order of their storing, for /events.
CREATE TABLE arrival (
    id        INTEGER PRIMARY KEY,
    stream_id INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    rank      INTEGER NOT NULL
) STRICT;

CREATE TABLE reject (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    time    INTEGER NOT NULL, -- of its arrival
    topic   TEXT NOT NULL,
    code    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    size    INTEGER NOT NULL, -- of the whole payload
    payload BLOB NOT NULL     -- only its start, if it was over the limit
) STRICT;

-- One row: about how much room they take, with 200 bytes each for the reason and the rest.
CREATE TABLE reject_total (bytes INTEGER NOT NULL) STRICT;
INSERT INTO reject_total VALUES (0);

CREATE TRIGGER reject_added AFTER INSERT ON reject BEGIN
    UPDATE reject_total SET bytes = bytes + (200 + length(new.topic) + length(new.payload));
END;

CREATE TRIGGER reject_deleted AFTER DELETE ON reject BEGIN
    UPDATE reject_total SET bytes = bytes - (200 + length(old.topic) + length(old.payload));
END;
