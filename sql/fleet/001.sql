-- fleet.db: the registry, the site and missions. Times are UNIX milliseconds.
-- AUTOINCREMENT keeps the server from picking an id that stored telemetry once used.

CREATE TABLE drone (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT
) STRICT;

CREATE TABLE sensor (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT
) STRICT;

CREATE TABLE camera (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT,
    stream_url TEXT
) STRICT;

CREATE TABLE mission (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    uid          TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))), -- the same on any server
    name         TEXT,
    state        TEXT NOT NULL
                 CHECK (state IN ('queued', 'running', 'done', 'aborted', 'failed', 'external')),
    policy       TEXT,
    paused       INTEGER NOT NULL DEFAULT FALSE,
    requested_at INTEGER NOT NULL,
    started_at   INTEGER,
    measured_at  INTEGER,
    finished_at  INTEGER
) STRICT;

CREATE INDEX mission_by_state ON mission (state, id);
CREATE INDEX mission_by_request ON mission (requested_at, id);

CREATE TABLE task (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    drone_id   INTEGER REFERENCES drone -- unknown if a sensor registered it by speaking first
) STRICT;

CREATE INDEX task_by_mission ON task (mission_id);
CREATE INDEX task_by_drone ON task (drone_id);

CREATE TABLE task_sensor (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    sensor_id INTEGER NOT NULL REFERENCES sensor,
    PRIMARY KEY (task_id, sensor_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX task_sensor_by_sensor ON task_sensor (sensor_id);

CREATE TABLE task_camera (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    camera_id INTEGER NOT NULL REFERENCES camera,
    PRIMARY KEY (task_id, camera_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE point (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL
) STRICT;

CREATE INDEX point_by_place ON point (latitude, longitude);

-- A copy of each point as it was when requested, so that editing the site rewrites no history.
CREATE TABLE mission_point (
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    point_id   INTEGER NOT NULL,
    ordinal    INTEGER NOT NULL,
    name       TEXT NOT NULL,
    latitude   REAL NOT NULL,
    longitude  REAL NOT NULL,
    failure    TEXT, -- why it will not be measured
    PRIMARY KEY (mission_id, point_id)
) STRICT, WITHOUT ROWID;

-- The key is what makes a point count once, however often its result arrives.
CREATE TABLE measurement (
    mission_id INTEGER NOT NULL,
    point_id   INTEGER NOT NULL,
    drone_id   INTEGER NOT NULL REFERENCES drone,
    time       INTEGER NOT NULL,
    magnitude  TEXT NOT NULL,
    value      REAL NOT NULL,
    unit       TEXT NOT NULL,
    latitude   REAL NOT NULL,
    longitude  REAL NOT NULL,
    height     REAL NOT NULL,
    altitude   REAL, -- these four are unknown from a vehicle of the original schema
    samples    INTEGER,
    spread     REAL,
    tilt       REAL, -- degrees
    delivered  INTEGER NOT NULL DEFAULT TRUE, -- to the broker, as a reading
    PRIMARY KEY (mission_id, point_id),
    FOREIGN KEY (mission_id, point_id) REFERENCES mission_point ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE INDEX measurement_by_point ON measurement (point_id, time);

CREATE INDEX measurement_undelivered ON measurement (delivered) WHERE NOT delivered;

-- The mission that last measured each point, at the place that the point has now.
CREATE VIEW last_visit AS
SELECT id, (
    SELECT mission_id FROM measurement CROSS JOIN mission_point AS visited USING (mission_id, point_id)
    WHERE point_id = point.id
      AND (visited.latitude, visited.longitude) = (point.latitude, point.longitude)
    ORDER BY time DESC LIMIT 1
) AS mission_id FROM point;

CREATE VIEW open_point AS
SELECT * FROM mission_point AS wanted
WHERE failure IS NULL AND NOT EXISTS (
    SELECT 1 FROM measurement WHERE mission_id = wanted.mission_id AND point_id = wanted.point_id
);

-- A deleted mission keeps one event, which says so, until its id is used again.
CREATE TABLE mission_event (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    drone_id   INTEGER,
    point_id   INTEGER,
    message    TEXT NOT NULL
) STRICT;

CREATE INDEX mission_event_by_mission ON mission_event (mission_id, id);

CREATE TRIGGER mission_starts_afresh AFTER INSERT ON mission BEGIN
    DELETE FROM mission_event WHERE mission_id = new.id;
END;

-- The drones that the ground commands, and what it must remember of each across a restart.
CREATE TABLE vehicle (
    drone_id       INTEGER PRIMARY KEY REFERENCES drone,
    sensor_id      INTEGER NOT NULL REFERENCES sensor,
    pad_latitude   REAL,
    pad_longitude  REAL,
    task_id        INTEGER REFERENCES task,
    order_id       INTEGER NOT NULL DEFAULT 0,
    duty           TEXT NOT NULL DEFAULT 'parked',
    point_id       INTEGER, -- the one it is flying to
    service        TEXT NOT NULL DEFAULT 'unreleased',
    boot_id        INTEGER,
    pack_lowest    REAL,
    pack_used      REAL NOT NULL DEFAULT 0,
    pack_flown_s   REAL NOT NULL DEFAULT 0,
    -- The airspace that is kept for it.
    from_latitude  REAL,
    from_longitude REAL,
    to_latitude    REAL,
    to_longitude   REAL,
    via_pad        INTEGER NOT NULL DEFAULT FALSE,
    spot_latitude  REAL,
    spot_longitude REAL
) STRICT;
