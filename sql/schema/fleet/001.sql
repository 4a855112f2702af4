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
    paused       INTEGER NOT NULL DEFAULT FALSE,
    holds_fleet  INTEGER NOT NULL DEFAULT FALSE, -- it was paused while it had the fleet
    stood_in     INTEGER NOT NULL DEFAULT FALSE, -- another script, for its policy
    by_hand      INTEGER NOT NULL DEFAULT FALSE, -- external, but one of our vehicles flew it
    requested_at INTEGER NOT NULL,
    started_at   INTEGER,
    measured_at  INTEGER,
    finished_at  INTEGER,
    -- The terms of a request, as docs/missions.md has them.
    policy       TEXT,
    priority     INTEGER,
    deadline     INTEGER,
    dwell_s      REAL,
    height       REAL,
    every_s      REAL,
    linger_s     REAL,
    vehicles     TEXT,    -- a JSON list of ids
    queued_at    INTEGER, -- earlier than requested_at if it took another's place
    request_key  TEXT UNIQUE,
    request_hash TEXT     -- to tell a retry from another request with that key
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

CREATE TABLE site (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    elevation REAL,
    revision  INTEGER NOT NULL DEFAULT 0 -- counts the changes to its fence and keep-out areas
) STRICT;

INSERT INTO site (id) VALUES (1);

CREATE TABLE point (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL,
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL,
    height    REAL
) STRICT;

CREATE INDEX point_by_place ON point (latitude, longitude);

CREATE TABLE pad (
    id        INTEGER PRIMARY KEY, -- its vehicle's
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL
) STRICT;

CREATE TABLE area (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    name  TEXT NOT NULL,
    kind  TEXT NOT NULL CHECK (kind IN ('area', 'fence', 'keep-out')),
    top   REAL,
    shape TEXT NOT NULL CHECK (json_valid(shape)) -- corners and holes, or a circle, as in the API
) STRICT;

CREATE INDEX area_by_shape ON area (shape, name);

CREATE TRIGGER zone_added AFTER INSERT ON area WHEN new.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;

CREATE TRIGGER zone_changed AFTER UPDATE ON area WHEN new.kind <> 'area' OR old.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;

CREATE TRIGGER zone_removed AFTER DELETE ON area WHEN old.kind <> 'area' BEGIN
    UPDATE site SET revision = revision + 1;
END;

-- A copy of each point as it was when requested, so that editing the site rewrites no history.
CREATE TABLE mission_point (
    mission_id   INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    point_id     INTEGER NOT NULL,
    ordinal      INTEGER NOT NULL,
    name         TEXT NOT NULL,
    latitude     REAL NOT NULL,
    longitude    REAL NOT NULL,
    height       REAL,
    due_at       INTEGER, -- when it is next to be measured: 0 at first, and NULL for never
    failure_code TEXT,    -- why it will not be measured, for programs
    failure      TEXT,    -- and for people
    PRIMARY KEY (mission_id, point_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX mission_point_due ON mission_point (mission_id, due_at) WHERE due_at IS NOT NULL;

-- Each script that has decided a mission, from the time when it took over.
CREATE TABLE mission_script (
    id         INTEGER PRIMARY KEY,
    mission_id INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    time       INTEGER NOT NULL,
    policy     TEXT NOT NULL,
    files      TEXT NOT NULL CHECK (json_valid(files)),      -- texts by path
    conditions TEXT NOT NULL CHECK (json_valid(conditions)), -- as they were then, for a trial
    imported   INTEGER NOT NULL DEFAULT FALSE                -- and so never run here
) STRICT;

CREATE INDEX mission_script_by_mission ON mission_script (mission_id);
CREATE INDEX mission_script_by_policy ON mission_script (policy);

-- What a script in the data folder has been, as far as the API has seen it.
CREATE TABLE script_version (
    id   INTEGER PRIMARY KEY,
    path TEXT NOT NULL, -- assign/mine
    time INTEGER NOT NULL,
    text TEXT NOT NULL
) STRICT;

CREATE INDEX script_version_by_path ON script_version (path, id);

-- Only a standing request has more than one for a point.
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
    PRIMARY KEY (mission_id, point_id, time),
    FOREIGN KEY (mission_id, point_id) REFERENCES mission_point ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE INDEX measurement_by_mission ON measurement (mission_id, time);
CREATE INDEX measurement_by_point ON measurement (point_id, time);

CREATE INDEX measurement_undelivered ON measurement (delivered) WHERE NOT delivered;

-- Measurements with the place that their point had then, which it may not have now.
CREATE VIEW visit AS
SELECT point_id, time, asked.latitude, asked.longitude
FROM measurement CROSS JOIN mission_point AS asked USING (mission_id, point_id);

CREATE VIEW mission_point_state AS
SELECT *, (
    SELECT max(time) FROM measurement WHERE mission_id = wanted.mission_id AND point_id = wanted.point_id
) AS measured_at FROM mission_point AS wanted;

-- A deleted mission keeps one event, which says so, until its id is used again.
CREATE TABLE mission_event (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    mission_id INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    drone_id   INTEGER,
    point_id   INTEGER,
    code       TEXT NOT NULL,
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
    pad_height     REAL NOT NULL DEFAULT 0,
    task_id        INTEGER REFERENCES task,
    order_id       INTEGER NOT NULL DEFAULT 0,
    duty           TEXT NOT NULL DEFAULT 'parked',
    point_id       INTEGER, -- the one it is flying to
    service        TEXT NOT NULL DEFAULT 'unreleased',
    boot_id        INTEGER,
    pack_lowest    REAL,
    pack_used      REAL NOT NULL DEFAULT 0,
    pack_flown_s   REAL NOT NULL DEFAULT 0,
    history_until  INTEGER NOT NULL DEFAULT 0,
    -- The airspace that is kept for it.
    from_latitude  REAL,
    from_longitude REAL,
    to_latitude    REAL,
    to_longitude   REAL,
    via_pad        INTEGER NOT NULL DEFAULT FALSE,
    spot_latitude  REAL,
    spot_longitude REAL,
    dips           INTEGER NOT NULL DEFAULT FALSE,
    is_above       INTEGER NOT NULL DEFAULT FALSE,
    detours        TEXT -- a JSON list: metres from its pad towards each of 32 bearings
) STRICT;

-- Which task a vehicle had when, for telemetry that comes late.
CREATE TABLE vehicle_stint (
    drone_id INTEGER NOT NULL REFERENCES drone ON DELETE CASCADE,
    since    INTEGER NOT NULL,
    task_id  INTEGER REFERENCES task ON DELETE SET NULL,
    PRIMARY KEY (drone_id, since)
) STRICT, WITHOUT ROWID;

CREATE INDEX vehicle_stint_by_task ON vehicle_stint (task_id);

-- Who may do what. Secrets are kept only as hashes, and times here are real ones, even in a simulation.
CREATE TABLE user (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role          TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'admin')),
    password_hash TEXT NOT NULL,
    created_at    INTEGER NOT NULL DEFAULT (1000 * unixepoch())
) STRICT;

CREATE TABLE session (
    hash       TEXT PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES user ON DELETE CASCADE,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE invitation (
    hash       TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE sign_in_attempt (
    time    INTEGER NOT NULL DEFAULT (1000 * unixepoch()),
    user_id INTEGER NOT NULL, -- or below 0, standing for a name that nobody has
    address TEXT NOT NULL
) STRICT;

CREATE TABLE token (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL UNIQUE COLLATE NOCASE,
    role       TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'admin', 'drone', 'site')),
    hash       TEXT NOT NULL UNIQUE,
    drone_id   INTEGER,
    sensor_ids TEXT, -- a JSON list
    site_id    INTEGER,
    created_at INTEGER NOT NULL DEFAULT (1000 * unixepoch())
) STRICT;

-- Counts the times that somebody has lost a right, so that open streams can be checked again.
CREATE TABLE revocation (count INTEGER NOT NULL) STRICT;

INSERT INTO revocation VALUES (0);

CREATE TRIGGER session_ended AFTER DELETE ON session BEGIN
    UPDATE revocation SET count = count + 1;
END;

CREATE TRIGGER token_revoked AFTER DELETE ON token BEGIN
    UPDATE revocation SET count = count + 1;
END;

CREATE TRIGGER password_changed AFTER UPDATE OF password_hash ON user
WHEN new.password_hash <> old.password_hash BEGIN
    DELETE FROM session WHERE user_id = new.id;
END;

CREATE TABLE audit (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    time    INTEGER NOT NULL DEFAULT (CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)),
    actor   TEXT NOT NULL,
    address TEXT,
    action  TEXT NOT NULL,
    detail  TEXT,
    refusal TEXT
) STRICT;
