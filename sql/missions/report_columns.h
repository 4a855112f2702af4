/* The columns of the lists in a mission's report, for reports.c and report_writer.c. */
#pragma once

/* How many of its latest measurements, shots and events a standing request's report has. */
enum { STANDING_ROWS = 1000 };

#define MEASUREMENT_COLUMNS                                                                        \
    "point_id AS pointId, drone_id AS droneId, sensor_id AS sensorId, time,"                       \
    " nullif(sequence, 0) AS sequence, magnitude, value, unit,"                                    \
    " samples AS sampleCount, spread, tilt,"                                                       \
    " latitude AS 'position.latitude', longitude AS 'position.longitude',"                         \
    " altitude AS 'position.altitude', height AS 'position.height'"

#define SHOT_COLUMNS                                                                               \
    "point_id AS pointId, drone_id AS droneId, camera_id AS cameraId, image_index AS imageIndex,"  \
    " file, time, latitude AS 'position.latitude', longitude AS 'position.longitude',"             \
    " altitude AS 'position.altitude', height AS 'position.height',"                               \
    " roll AS 'attitude.roll', pitch AS 'attitude.pitch', yaw AS 'attitude.yaw'"

#define EVENT_COLUMNS "time, code, message, drone_id AS droneId, point_id AS pointId"

/* The macros below need the point as `wanted`, the mission as ?1, and as ?2 the last serial number
 * that counts. */
#define DONE_TIME                                                                                  \
    "iif(done_serial <= ?2, last_time, (SELECT max(time) FROM measurement WHERE mission_id = ?1"   \
    " AND point_id = wanted.point_id AND sequence = 0 AND serial <= ?2))"

/* The magnitude that an order reported first stands for the point. Any reading that is later than
 * the point's value was taken on the way to the point. */
#define JOIN_LATEST_MEASUREMENT                                                                    \
    " LEFT JOIN measurement AS latest ON last_time NOTNULL AND wanted.path ISNULL"                 \
    "   AND (latest.mission_id, latest.point_id, time, sequence) = ("                              \
    "     SELECT mission_id, point_id, time, sequence FROM measurement WHERE mission_id = ?1"      \
    "       AND point_id = wanted.point_id AND serial <= ?2 AND (sequence <= 1 OR magnitude IN ("  \
    "         SELECT magnitude FROM point_value"                                                   \
    "         WHERE mission_id = ?1 AND point_id = wanted.point_id AND is_first))"                 \
    "       AND time <= (SELECT max(time) FROM point_value"                                        \
    "         WHERE mission_id = ?1 AND point_id = wanted.point_id AND is_first)"                  \
    "     ORDER BY time DESC, sequence LIMIT 1)"

/* These need both joins. */
#define POINT_COLUMNS                                                                              \
    "wanted.point_id AS pointId, wanted.name, wanted.latitude, wanted.longitude, wanted.height,"   \
    " CAST(wanted.path AS BLOB) AS path, wanted.seconds,"                                          \
    " wanted.height_above_ground AS heightAboveGround,"                                            \
    " CASE WHEN failure NOTNULL THEN 'failed'"                                                     \
    "      WHEN vehicle.drone_id AND due_at NOTNULL THEN 'assigned'"                               \
    "      WHEN " DONE_TIME " THEN 'measured' ELSE 'waiting' END AS state,"                        \
    " coalesce(iif(due_at NOTNULL, vehicle.drone_id, NULL),"                                       \
    "   iif(done_serial <= ?2, done_by, latest.drone_id)) AS droneId,"                             \
    " failure_code AS code, failure AS reason, " DONE_TIME " AS time, magnitude, value, unit"

#define JOIN_ASSIGNED_VEHICLE                                                                      \
    " LEFT JOIN vehicle ON vehicle.point_id = wanted.point_id"                                     \
    "   AND vehicle.task_id IN (SELECT id FROM task WHERE mission_id = ?1)"
