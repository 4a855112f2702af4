-- fleet.db, format 2.

-- Lists and lookups whose cost must not grow with the number of missions or measurements.

DROP INDEX mission_by_state;
CREATE INDEX mission_by_state ON mission (state, requested_at, id);

-- A big mission is imported and deleted in many short transactions, and is hidden meanwhile.
ALTER TABLE mission ADD COLUMN hidden TEXT CHECK (hidden IN ('importing', 'deleted'));

CREATE INDEX mission_hidden ON mission (hidden) WHERE hidden IS NOT NULL;
CREATE VIEW hidden_mission AS SELECT id FROM mission WHERE hidden IS NOT NULL;

CREATE INDEX mission_point_in_order ON mission_point (mission_id, ordinal);

-- What a mission's vehicles do at its points. The protocol is NULL unless the mission was requested.
ALTER TABLE mission ADD COLUMN protocol TEXT;
ALTER TABLE mission ADD COLUMN params TEXT CHECK (params ISNULL OR json_type(params) = 'object');
ALTER TABLE mission ADD COLUMN order_params TEXT; -- the part of params that is sent to the vehicles
ALTER TABLE mission ADD COLUMN needs TEXT NOT NULL DEFAULT '{"sensor":true}';
ALTER TABLE mission ADD COLUMN space_radius REAL NOT NULL DEFAULT 0; -- see struct work_space
ALTER TABLE mission ADD COLUMN space_low REAL NOT NULL DEFAULT 0;
ALTER TABLE mission ADD COLUMN space_high REAL NOT NULL DEFAULT 0;

-- The magnitude of a watch. Its every_s is 0, and its points keep a due_at of 0 until it ends.
ALTER TABLE mission ADD COLUMN watch TEXT;

UPDATE mission SET protocol = 'measure' WHERE policy IS NOT NULL;

-- A piece of a path or an area has a JSON list of places, which begins at the point.
ALTER TABLE mission_point ADD COLUMN path TEXT CHECK (path ISNULL OR json_type(path) = 'array');
ALTER TABLE mission_point ADD COLUMN seconds REAL; -- on the job; NULL for the mission's dwell

-- As it was asked for. A point's `height` is what that came to when the mission was admitted.
ALTER TABLE mission ADD COLUMN height_above_ground REAL;
ALTER TABLE mission_point ADD COLUMN height_above_ground REAL;

-- Results: a point may have any number of measurements and shots, and is done apart from them.

-- A long report is read in pages. It leaves out the results that were stored after it began, which
-- it tells by their serial numbers, because a result may arrive long after its time.
ALTER TABLE mission ADD COLUMN last_serial INTEGER NOT NULL DEFAULT 0;

-- When the point was last done in this mission, by which drone, and under which serial number.
ALTER TABLE mission_point ADD COLUMN last_time INTEGER;
ALTER TABLE mission_point ADD COLUMN done_by INTEGER;
ALTER TABLE mission_point ADD COLUMN done_serial INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mission_point ADD COLUMN measurement_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mission_point ADD COLUMN shot_count INTEGER NOT NULL DEFAULT 0;

DROP VIEW visit;
DROP VIEW mission_point_state;
ALTER TABLE measurement RENAME TO former_measurement;

CREATE TABLE measurement (
    mission_id   INTEGER NOT NULL,
    point_id     INTEGER NOT NULL,
    time         INTEGER NOT NULL,
    -- Counts an order's readings from 1. 0 is a single measurement: the one reading of its order,
    -- which also makes its point done.
    sequence     INTEGER NOT NULL DEFAULT 0,
    drone_id     INTEGER NOT NULL REFERENCES drone,
    sensor_id    INTEGER, -- unknown in the rows of format 1
    magnitude    TEXT NOT NULL,
    value        REAL NOT NULL,
    unit         TEXT NOT NULL,
    latitude     REAL NOT NULL,
    longitude    REAL NOT NULL,
    height       REAL NOT NULL,
    altitude     REAL, -- these four are unknown from a vehicle of the original schema
    samples      INTEGER,
    spread       REAL,
    tilt         REAL, -- degrees
    -- These two are about the MQTT message that begins with this reading, if one does.
    delivered    INTEGER NOT NULL DEFAULT TRUE,
    message_size INTEGER NOT NULL DEFAULT 1,
    serial       INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (mission_id, point_id, time, sequence),
    FOREIGN KEY (mission_id, point_id) REFERENCES mission_point ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit, latitude,
                         longitude, height, altitude, samples, spread, tilt, delivered)
SELECT * FROM former_measurement;

DROP TABLE former_measurement;

CREATE INDEX measurement_by_mission ON measurement (mission_id, time);
CREATE INDEX measurement_undelivered ON measurement (delivered) WHERE NOT delivered;

-- Points that were given by coordinates or measured by hand have ids above 1,000,000,000.
CREATE INDEX measurement_off_site ON measurement (time) WHERE point_id > 1000000000 AND sequence = 0;

UPDATE mission_point SET (last_time, done_by, measurement_count) = (
    SELECT max(time), drone_id, count(*) FROM measurement
    WHERE mission_id = mission_point.mission_id AND point_id = mission_point.point_id
);

CREATE VIEW mission_point_state AS SELECT *, last_time AS measured_at FROM mission_point;

-- Each mission's latest measurement of each magnitude at a point, with the place that the point had
-- then. A reading along a path is not the value of any point. Nor is a reading on the way to a
-- point, which is known by being more than 10 m outside the mission's space.
CREATE TABLE point_value (
    mission_id INTEGER NOT NULL,
    point_id   INTEGER NOT NULL,
    magnitude  TEXT NOT NULL,
    time       INTEGER NOT NULL,
    sequence   INTEGER NOT NULL,
    latitude   REAL NOT NULL,
    longitude  REAL NOT NULL,
    is_first   INTEGER NOT NULL, -- an order began with this magnitude, so it stands for the point
    PRIMARY KEY (mission_id, point_id, magnitude),
    FOREIGN KEY (mission_id, point_id) REFERENCES mission_point ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

INSERT INTO point_value
SELECT mission_id, point_id, magnitude, max(time), 0, asked.latitude, asked.longitude, TRUE
FROM measurement JOIN mission_point AS asked USING (mission_id, point_id)
GROUP BY mission_id, point_id, magnitude;

CREATE INDEX point_value_by_place
ON point_value (point_id, latitude, longitude, is_first, time, sequence DESC);
CREATE INDEX point_value_by_magnitude
ON point_value (point_id, latitude, longitude, magnitude, time, sequence DESC);

CREATE VIEW visit AS SELECT * FROM point_value WHERE mission_id NOT IN hidden_mission;

CREATE TRIGGER measurement_added AFTER INSERT ON measurement BEGIN
    UPDATE mission SET last_serial = new.serial WHERE id = new.mission_id AND new.serial > 0;

    UPDATE mission_point SET measurement_count = measurement_count + 1
    WHERE mission_id = new.mission_id AND point_id = new.point_id;

    UPDATE mission_point SET last_time = new.time, done_by = new.drone_id, done_serial = new.serial
    WHERE new.sequence = 0 AND mission_id = new.mission_id AND point_id = new.point_id
        AND (last_time IS NULL OR last_time < new.time);

    INSERT INTO point_value
    SELECT mission_id, point_id, new.magnitude, new.time, new.sequence, latitude, longitude,
        new.sequence <= 1 OR new.magnitude = (
            SELECT magnitude FROM measurement WHERE mission_id = new.mission_id
                AND point_id = new.point_id ORDER BY time, sequence LIMIT 1)
    FROM mission_point WHERE mission_id = new.mission_id AND point_id = new.point_id AND path ISNULL
        AND (new.sequence = 0 OR (SELECT 10 + space_radius FROM mission WHERE id = new.mission_id)
            >= 6371000 * sqrt(pow(radians(new.latitude - latitude), 2)
                + pow(sin(radians(new.longitude - longitude)) * cos(radians(latitude)), 2)))
    ON CONFLICT DO UPDATE SET is_first = is_first OR excluded.is_first,
        sequence = iif(excluded.time > time, excluded.sequence, sequence),
        time = max(excluded.time, time);
END;

CREATE TABLE shot (
    mission_id  INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    time        INTEGER NOT NULL,
    drone_id    INTEGER NOT NULL,
    point_id    INTEGER NOT NULL,
    camera_id   INTEGER,
    image_index INTEGER NOT NULL,
    file        TEXT,
    latitude    REAL NOT NULL,
    longitude   REAL NOT NULL,
    altitude    REAL NOT NULL,
    height      REAL NOT NULL,
    roll        REAL NOT NULL, -- these three are the camera's, in degrees
    pitch       REAL NOT NULL,
    yaw         REAL NOT NULL,
    serial      INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (mission_id, time, drone_id)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER shot_added AFTER INSERT ON shot BEGIN
    UPDATE mission SET last_serial = new.serial WHERE id = new.mission_id AND new.serial > 0;

    UPDATE mission_point SET shot_count = shot_count + 1
    WHERE mission_id = new.mission_id AND point_id = new.point_id;
END;

-- The site's points are kept in editions. See sql/site/editions.h.
ALTER TABLE site ADD COLUMN edition INTEGER NOT NULL DEFAULT 0;      -- the current one
ALTER TABLE site ADD COLUMN last_edition INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN oldest_draft INTEGER NOT NULL DEFAULT 1; -- that is not out of date
ALTER TABLE site ADD COLUMN last_point_id INTEGER NOT NULL DEFAULT 0;

UPDATE site SET last_point_id = coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'point'), 0);

CREATE TABLE edition_point (
    edition   INTEGER NOT NULL,
    id        INTEGER NOT NULL,
    name      TEXT NOT NULL,
    latitude  REAL NOT NULL,
    longitude REAL NOT NULL,
    height    REAL,
    height_above_ground REAL CHECK (height ISNULL OR height_above_ground ISNULL),
    PRIMARY KEY (edition, id)
) STRICT, WITHOUT ROWID;

INSERT INTO edition_point SELECT 0, *, NULL FROM point;
DROP TABLE point;

CREATE INDEX point_by_place ON edition_point (edition, latitude, longitude);

CREATE VIEW point AS
SELECT id, name, latitude, longitude, height, height_above_ground FROM edition_point
WHERE edition = (SELECT edition FROM site WHERE site.id = 1);

-- The simpler zones that are flown in place of the site's areas. See sql/site/geofence.h.
CREATE TABLE flown_zone (
    id            INTEGER PRIMARY KEY,
    made_for      INTEGER NOT NULL, -- the fingerprint of the outlines
    first_outline INTEGER NOT NULL, -- these three are a struct zone_source
    outline_count INTEGER NOT NULL,
    is_as_drawn   INTEGER NOT NULL,
    radius        REAL NOT NULL,
    top           REAL,
    corners       TEXT NOT NULL     -- a JSON list of latitudes and longitudes in turn
) STRICT;

-- The shape of the site's ground. See sql/site/terrain.h.
ALTER TABLE site ADD COLUMN is_flat INTEGER NOT NULL DEFAULT FALSE; -- as an operator has declared
ALTER TABLE site ADD COLUMN terrain_revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN lift INTEGER NOT NULL DEFAULT 0; -- see sql/site/lift.h

CREATE TABLE terrain (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    name    TEXT NOT NULL,
    south   REAL NOT NULL, -- these seven repeat what the grid holds
    west    REAL NOT NULL,
    north   REAL NOT NULL,
    east    REAL NOT NULL,
    cell    REAL NOT NULL,
    lowest  REAL NOT NULL,
    highest REAL NOT NULL,
    grid    BLOB NOT NULL  -- see core/geo/terrain_bytes.h
) STRICT;

CREATE TRIGGER terrain_stored AFTER INSERT ON terrain BEGIN
    UPDATE site SET terrain_revision = terrain_revision + 1, is_flat = FALSE;
END;

CREATE TRIGGER terrain_removed AFTER DELETE ON terrain BEGIN
    UPDATE site SET terrain_revision = terrain_revision + 1;
END;

-- Ids that the server has picked, which an outside program may pick too. See sql/missions/reserved.h.

ALTER TABLE mission ADD COLUMN id_was_picked INTEGER NOT NULL DEFAULT FALSE;

CREATE TABLE reserved_stream (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    kind      INTEGER NOT NULL, -- 0 a drone, 1 a sensor
    source_id INTEGER NOT NULL,
    -- Samples from between these times need no mark. Both are NULL if every sample needs it.
    unmarked_from  INTEGER,
    unmarked_until INTEGER,
    PRIMARY KEY (task_id, kind, source_id)
) STRICT, WITHOUT ROWID;

-- The ground of format 1 sent no mark, and the broker or the rejects may still hold its messages.
-- They are known by their times: from an hour before the mission until a day after it.
WITH flown AS (
    SELECT DISTINCT task.id, vehicle.drone_id, vehicle.sensor_id, requested_at - 3600000 AS began,
        86400000 + coalesce(iif(by_hand, requested_at, finished_at),
                            max(requested_at, 1000 * unixepoch())) AS ended
    FROM vehicle_stint JOIN vehicle USING (drone_id) JOIN task ON task.id = vehicle_stint.task_id
    JOIN mission ON mission.id = task.mission_id
)
INSERT INTO reserved_stream SELECT id, 0, drone_id, began, ended FROM flown
UNION ALL SELECT id, 1, sensor_id, began, ended FROM flown;

-- One row: how much of the ground's command log, the file commands.bin, has reached this database.
CREATE TABLE command_mark (
    database_id    INTEGER NOT NULL, -- tells this database's commands from another's
    stored_through INTEGER NOT NULL
) STRICT;

INSERT INTO command_mark VALUES (random(), 0);

-- A script that a vehicle has run, with its libraries.
CREATE TABLE script_bundle (
    id    INTEGER PRIMARY KEY,
    hash  BLOB NOT NULL UNIQUE, -- of `files`
    path  TEXT NOT NULL,        -- the script's, such as protocols/measure.lua
    files TEXT NOT NULL         -- a JSON object that maps paths to text
) STRICT;

-- Which vehicle has run which bundle for a mission, and since when.
CREATE TABLE flown_script (
    mission_id  INTEGER NOT NULL REFERENCES mission ON DELETE CASCADE,
    bundle_id   INTEGER NOT NULL REFERENCES script_bundle,
    is_fallback INTEGER NOT NULL,
    drone_id    INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    PRIMARY KEY (mission_id, bundle_id, is_fallback, drone_id)
) STRICT, WITHOUT ROWID;

CREATE INDEX flown_script_by_bundle ON flown_script (bundle_id);

-- Where a vehicle has landed away from its pad. See struct landing_site.
CREATE TABLE landing_site (
    drone_id             INTEGER PRIMARY KEY REFERENCES vehicle ON DELETE CASCADE,
    latitude             REAL NOT NULL,
    longitude            REAL NOT NULL,
    former_pad_latitude  REAL,
    former_pad_longitude REAL,
    rise                 REAL,
    pad_height           REAL
) STRICT;

-- Where the crew put the vehicle. Landings are aimed back towards it, so that pads do not wander.
ALTER TABLE vehicle ADD COLUMN centre_latitude REAL;
ALTER TABLE vehicle ADD COLUMN centre_longitude REAL;

-- The vehicle has flown, and the ground has yet to learn where it came down.
ALTER TABLE vehicle ADD COLUMN is_landing_due INTEGER NOT NULL DEFAULT 0;

-- The space of the vehicle's order, unless that is only a point: a JSON list of the radius, the two
-- heights, and the latitude and longitude of each place on the path. See struct work_space.
ALTER TABLE vehicle ADD COLUMN space TEXT;

-- What a vehicle carries. The report's format is in docs/mesh.md; it is NULL until the first report.
ALTER TABLE vehicle ADD COLUMN equipment TEXT;
ALTER TABLE vehicle ADD COLUMN camera_id INTEGER REFERENCES camera ON DELETE SET NULL;

-- A vehicle's sensors other than its first, which is vehicle.sensor_id.
CREATE TABLE vehicle_sensor (
    drone_id  INTEGER NOT NULL REFERENCES vehicle ON DELETE CASCADE,
    name      TEXT NOT NULL,
    sensor_id INTEGER NOT NULL REFERENCES sensor ON DELETE CASCADE,
    is_fitted INTEGER NOT NULL, -- it is in the vehicle's latest report
    PRIMARY KEY (drone_id, name)
) STRICT, WITHOUT ROWID;

-- A policy's world.memory, as the text of a Lua table. It lasts only as long as its mission flies.
CREATE TABLE policy_memory (
    mission_id INTEGER PRIMARY KEY REFERENCES mission ON DELETE CASCADE,
    memory     TEXT NOT NULL
) STRICT;

CREATE TRIGGER mission_ended AFTER UPDATE OF state ON mission WHEN new.state <> 'running' BEGIN
    DELETE FROM policy_memory WHERE mission_id = new.id;
END;

-- A fixed sensor's place. See struct sensor_place.
ALTER TABLE sensor ADD COLUMN latitude REAL;
ALTER TABLE sensor ADD COLUMN longitude REAL;
ALTER TABLE sensor ADD COLUMN height REAL;
ALTER TABLE sensor ADD COLUMN former_places TEXT; -- a JSON list, as in the API

CREATE INDEX sensor_with_place ON sensor (id) WHERE latitude NOTNULL OR former_places NOTNULL;

-- The place that a sensor had in an imported task, if this server's sensor of that id has another.
CREATE TABLE imported_sensor_place (
    task_id       INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    sensor_id     INTEGER NOT NULL,
    latitude      REAL,
    longitude     REAL,
    height        REAL,
    former_places TEXT,
    PRIMARY KEY (task_id, sensor_id)
) STRICT, WITHOUT ROWID;
