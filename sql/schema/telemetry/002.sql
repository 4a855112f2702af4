-- telemetry.db, format 2.

-- A stream that overlaps a window ends no later than its own length after the window. Streams are
-- therefore indexed by the number of digits in their length, and each such class is searched apart.
CREATE INDEX stream_by_length ON stream (kind, source_id, max(5, length(not_after - not_before)), not_after);

CREATE TABLE length_class (
    digits  INTEGER PRIMARY KEY,
    longest INTEGER NOT NULL
) STRICT;

WITH RECURSIVE class (digits, longest) AS (
    VALUES (5, 99999) UNION ALL SELECT digits + 1, 10 * longest + 9 FROM class WHERE digits < 16
)
INSERT INTO length_class SELECT * FROM class;

-- 0 until fleet.db has been asked; then 2 if reserved_stream lists the stream, and otherwise 1.
ALTER TABLE stream ADD COLUMN access INTEGER NOT NULL DEFAULT 0;

-- NULL unless the stream has had a sample from a clock that was ahead. Its newest sample is then the
-- last one up to newest_time, and was taken at about newest_recency by the server's clock.
ALTER TABLE stream ADD COLUMN newest_time INTEGER;
ALTER TABLE stream ADD COLUMN newest_recency INTEGER;

-- Whether the message had the mark of this server's ground, which a replay must know.
ALTER TABLE reject ADD COLUMN from_ground INTEGER NOT NULL DEFAULT FALSE;

-- The minutes in which each sensor's stream has a number for each magnitude. See
-- sql/telemetry/magnitude_index.h.
CREATE TABLE magnitude_minute (
    magnitude TEXT NOT NULL,
    minute    INTEGER NOT NULL, -- since 1970
    stream_id INTEGER NOT NULL,
    revision  INTEGER NOT NULL, -- rises when samples come after those of a later minute
    PRIMARY KEY (magnitude, minute, stream_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX magnitude_minute_by_stream ON magnitude_minute (stream_id, minute);

-- The samples of format 1 that ingest has yet to list there: each stream's, up to this time.
CREATE TABLE unindexed_stream (
    id      INTEGER PRIMARY KEY,
    through INTEGER NOT NULL
) STRICT;

CREATE INDEX unindexed_stream_by_time ON unindexed_stream (through);

INSERT INTO unindexed_stream SELECT id, not_after FROM stream WHERE kind = 1;
