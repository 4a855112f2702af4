-- fleet.db, format 2.

-- Lists and lookups whose cost must not grow with the number of missions or measurements.

DROP INDEX mission_by_state;
CREATE INDEX mission_by_state ON mission (state, requested_at, id);

-- The time of the point's latest measurement in this mission.
ALTER TABLE mission_point ADD COLUMN last_time INTEGER;

UPDATE mission_point SET last_time = (
    SELECT max(time) FROM measurement
    WHERE mission_id = mission_point.mission_id AND point_id = mission_point.point_id
);

CREATE INDEX mission_point_by_place ON mission_point (point_id, latitude, longitude, last_time)
WHERE last_time IS NOT NULL;

CREATE TRIGGER measurement_added AFTER INSERT ON measurement BEGIN
    UPDATE mission_point SET last_time = new.time
    WHERE mission_id = new.mission_id AND point_id = new.point_id
        AND (last_time IS NULL OR last_time < new.time);
END;

CREATE TRIGGER measurement_deleted AFTER DELETE ON measurement BEGIN
    UPDATE mission_point SET last_time = (
        SELECT max(time) FROM measurement WHERE mission_id = old.mission_id AND point_id = old.point_id
    ) WHERE mission_id = old.mission_id AND point_id = old.point_id AND last_time = old.time;
END;

-- A big mission is imported and deleted in many short transactions, and is hidden meanwhile.
ALTER TABLE mission ADD COLUMN hidden TEXT CHECK (hidden IN ('importing', 'deleted'));

CREATE INDEX mission_hidden ON mission (hidden) WHERE hidden IS NOT NULL;
CREATE VIEW hidden_mission AS SELECT id FROM mission WHERE hidden IS NOT NULL;

-- When each mission last measured a point, with the place that the point had then.
DROP VIEW visit;
CREATE VIEW visit AS
SELECT mission_id, point_id, last_time AS time, latitude, longitude FROM mission_point
WHERE last_time IS NOT NULL AND mission_id NOT IN hidden_mission;

DROP INDEX measurement_by_point;

DROP VIEW mission_point_state;
CREATE VIEW mission_point_state AS SELECT *, last_time AS measured_at FROM mission_point;

-- Points that were given by coordinates or measured by hand have ids above 1,000,000,000.
CREATE INDEX measurement_off_site ON measurement (time) WHERE point_id > 1000000000;

-- A long report is read in pages. It leaves out the measurements that were stored after it began,
-- which it tells by their serial numbers, because a measurement may arrive long after its time.
ALTER TABLE measurement ADD COLUMN serial INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mission ADD COLUMN last_serial INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER measurement_numbered AFTER INSERT ON measurement WHEN new.serial > 0 BEGIN
    UPDATE mission SET last_serial = new.serial WHERE id = new.mission_id;
END;

CREATE INDEX mission_point_in_order ON mission_point (mission_id, ordinal);

-- What a mission's vehicles do at its points. The protocol is NULL unless the mission was requested.
ALTER TABLE mission ADD COLUMN protocol TEXT;
ALTER TABLE mission ADD COLUMN params TEXT CHECK (params ISNULL OR json_type(params) = 'object');
ALTER TABLE mission ADD COLUMN order_params TEXT; -- the part of params that is sent to the vehicles
ALTER TABLE mission ADD COLUMN needs TEXT NOT NULL DEFAULT '{"sensor":true}';
ALTER TABLE mission ADD COLUMN space_radius REAL NOT NULL DEFAULT 0; -- see struct work_space
ALTER TABLE mission ADD COLUMN space_low REAL NOT NULL DEFAULT 0;
ALTER TABLE mission ADD COLUMN space_high REAL NOT NULL DEFAULT 0;

UPDATE mission SET protocol = 'measure' WHERE policy IS NOT NULL;

-- A piece of a path or an area has a JSON list of places, which begins at the point.
ALTER TABLE mission_point ADD COLUMN path TEXT CHECK (path ISNULL OR json_type(path) = 'array');
ALTER TABLE mission_point ADD COLUMN seconds REAL; -- on the job; NULL for the mission's dwell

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
    PRIMARY KEY (edition, id)
) STRICT, WITHOUT ROWID;

INSERT INTO edition_point SELECT 0, * FROM point;
DROP TABLE point;

CREATE INDEX point_by_place ON edition_point (edition, latitude, longitude);

CREATE VIEW point AS
SELECT id, name, latitude, longitude, height FROM edition_point
WHERE edition = (SELECT edition FROM site WHERE site.id = 1);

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
