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

-- When each mission last measured a point, with the place that the point had then.
DROP VIEW visit;
CREATE VIEW visit AS
SELECT point_id, last_time AS time, latitude, longitude FROM mission_point WHERE last_time IS NOT NULL;

DROP VIEW mission_point_state;
CREATE VIEW mission_point_state AS SELECT *, last_time AS measured_at FROM mission_point;

-- Points that were given by coordinates or measured by hand have ids above 1,000,000,000.
CREATE INDEX measurement_off_site ON measurement (time) WHERE point_id > 1000000000;

-- Ids that the server has picked, which an outside program may pick too. See sql/missions/reserved.h.

ALTER TABLE mission ADD COLUMN id_was_picked INTEGER NOT NULL DEFAULT FALSE;

CREATE TABLE reserved_stream (
    task_id   INTEGER NOT NULL REFERENCES task ON DELETE CASCADE,
    kind      INTEGER NOT NULL, -- 0 a drone, 1 a sensor
    source_id INTEGER NOT NULL,
    PRIMARY KEY (task_id, kind, source_id)
) STRICT, WITHOUT ROWID;

-- The flights of the last day are left out. The broker may still hold messages of theirs, which the
-- ground sent without its mark.
WITH flown AS (
    SELECT DISTINCT task.id, vehicle.drone_id, vehicle.sensor_id
    FROM vehicle_stint JOIN vehicle USING (drone_id) JOIN task ON task.id = vehicle_stint.task_id
    JOIN mission ON mission.id = task.mission_id
    WHERE iif(by_hand, requested_at, finished_at) < 1000 * unixepoch('now', '-1 day')
)
INSERT INTO reserved_stream SELECT id, 0, drone_id FROM flown UNION ALL SELECT id, 1, sensor_id FROM flown;
