/* The columns of the lists in a mission's report, for reports.c and report_writer.c. */
#pragma once

/* How many of its latest measurements and events a standing request's report has. */
enum { STANDING_ROWS = 1000 };

#define MEASUREMENT_COLUMNS                                                                        \
    "point_id AS pointId, drone_id AS droneId, time, magnitude, value, unit,"                      \
    " samples AS sampleCount, spread, tilt,"                                                       \
    " latitude AS 'position.latitude', longitude AS 'position.longitude',"                         \
    " altitude AS 'position.altitude', height AS 'position.height'"

#define EVENT_COLUMNS "time, code, message, drone_id AS droneId, point_id AS pointId"

/* These need the point as `wanted`, its latest measurement as `latest`, and the join below. */
#define POINT_COLUMNS                                                                              \
    "wanted.point_id AS pointId, wanted.name, wanted.latitude, wanted.longitude, wanted.height,"   \
    " CASE WHEN failure NOTNULL THEN 'failed'"                                                     \
    "      WHEN vehicle.drone_id AND due_at NOTNULL THEN 'assigned'"                               \
    "      WHEN time THEN 'measured' ELSE 'waiting' END AS state,"                                 \
    " coalesce(iif(due_at NOTNULL, vehicle.drone_id, NULL), latest.drone_id) AS droneId,"          \
    " failure_code AS code, failure AS reason, time, value, unit"

/* ?1 is the mission. */
#define JOIN_ASSIGNED_VEHICLE                                                                      \
    " LEFT JOIN vehicle ON vehicle.point_id = wanted.point_id"                                     \
    "   AND vehicle.task_id IN (SELECT id FROM task WHERE mission_id = ?1)"
