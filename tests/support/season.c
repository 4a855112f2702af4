#include "tests/support/season.h"

#include <string.h>

#include "core/base/memory.h"
#include "sql/db/internal.h"
#include "sql/db/query.h"
#include "sql/telemetry/packing.h"

/* In the statements below, ?1 is the number of finished missions, and ?2 is when the season began.
 * The standing request measures every 6 s. */
#define COUNT_TO(last)                                                                             \
    "WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < " last  \
    ")"
#define START_OF(mission) "(?2 + 60000 * (" mission " - 1))"
#define VEHICLE_OF(n) "(1 + (" n " - 1) % 4)"

/* clang-format off */
static const char *const FLEET[] = {
    COUNT_TO("100") " INSERT INTO edition_point SELECT 0, n, 'H' || n, 37.09 + n / 10 * 2e-4,"
                    " -2.36 + n % 10 * 2e-4, NULL, NULL FROM counted",
    COUNT_TO("4") " INSERT INTO drone SELECT n, 'Vehicle ' || n FROM counted"
                  " UNION ALL VALUES (25, 'Visitor')",
    "INSERT INTO sensor (id, name) SELECT id, 'Sensor of ' || name FROM drone",
    "INSERT INTO vehicle (drone_id, sensor_id) SELECT id, id FROM drone WHERE id <= 4",

    COUNT_TO("?1") " INSERT INTO mission (id, uid, name, state, requested_at, policy, priority)"
                   " SELECT n, printf('%032x', n), 'Survey ' || n, 'done', " START_OF("n") ","
                   " 'fastest', 0 FROM counted",
    "UPDATE mission SET queued_at = requested_at, started_at = requested_at, dwell_s = 10,"
    " measured_at = requested_at + 20000, finished_at = requested_at + 50000",
    "INSERT INTO mission (id, name, state, paused, requested_at, queued_at, started_at, policy,"
    " priority, dwell_s, every_s)"
    " VALUES (?1 + 1, 'Watch', 'running', TRUE, ?2, ?2, ?2, 'fastest', 0, 10, 600)",

    "INSERT INTO task SELECT id, id, " VEHICLE_OF("id") " FROM mission WHERE id <= ?1",
    "INSERT INTO task SELECT ?1 + drone_id, ?1 + 1, drone_id FROM vehicle"
    " UNION ALL SELECT ?1 + 5, 1, 25",
    "INSERT INTO task_sensor SELECT id, drone_id FROM task",
    "INSERT INTO vehicle_stint SELECT drone_id, " START_OF("id") ", id FROM task WHERE id <= ?1",

    COUNT_TO("2") " INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude,"
                  " longitude) SELECT mission.id, point.id, n - 1, point.name, latitude, longitude"
                  " FROM mission CROSS JOIN counted CROSS JOIN point"
                  " ON point.id = 2 * mission.id % 100 + n WHERE mission.id <= ?1",
    "INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude, longitude, due_at)"
    " SELECT ?1 + 1, id, id - 1, name, latitude, longitude, " START_OF("?1 + 1") " FROM point",

#define MEASURE                                                                                    \
    " INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit,"      \
    " latitude, longitude, height) SELECT mission_id, point_id, "
    MEASURE VEHICLE_OF("mission_id") ", " START_OF("mission_id") " + 10000 * ordinal + 10001,"
    " 'dni', 850.5, 'W/m2', latitude, longitude, 20 FROM mission_point WHERE mission_id <= ?1",
    COUNT_TO("?1 / 10") MEASURE VEHICLE_OF("point_id") ", ?2 + 6000 * (100 * (n - 1) + ordinal),"
    " 'dni', 800.5 + n % 97, 'W/m2', latitude, longitude, 20"
    " FROM mission_point CROSS JOIN counted WHERE mission_id = ?1 + 1",

    "INSERT INTO mission_event (mission_id, time, code, message)"
    " SELECT id, requested_at, 'queued', 'Queued.' FROM mission",
    "INSERT INTO mission_event (mission_id, time, drone_id, point_id, code, message)"
    " SELECT mission_id, time, drone_id, point_id, 'measured', 'Measured.' FROM measurement"
    " ORDER BY time",
    "INSERT INTO mission_script (mission_id, time, policy, files, conditions)"
    " SELECT id, requested_at, policy, '{}', '{}' FROM mission",
    "UPDATE edition_point SET latitude = latitude + 1e-4 WHERE id = 100",
};

/* Here ?3 and ?4 are a drone's sample and a sensor's. */
static const char *const TELEMETRY[] = {
#define ADD_STREAMS                                                                                \
    ", kinds (kind) AS (VALUES (0), (1)) INSERT INTO stream (mission_id, task_id, kind,"           \
    " source_id, drone_id, not_before, not_after) SELECT "
    COUNT_TO("?1") ADD_STREAMS "n, n, kind, " VEHICLE_OF("n") ", " VEHICLE_OF("n") ", "
    START_OF("n") ", " START_OF("n") " + 59999 FROM counted CROSS JOIN kinds",
    COUNT_TO("4") ADD_STREAMS "?1 + 1, ?1 + n, kind, n, n, ?2, " START_OF("?1 + 1") " - 1"
    " FROM counted CROSS JOIN kinds",
    COUNT_TO("2") " INSERT INTO sample SELECT id, not_before + 10000 * n + 1, 0, iif(kind, ?4, ?3)"
    " FROM stream CROSS JOIN counted WHERE mission_id <= ?1",
    COUNT_TO("?1 * 10 / 4") " INSERT INTO sample"
    " SELECT id, ?2 + 6000 * (4 * (n - 1) + source_id - 1), 0, iif(kind, ?4, ?3)"
    " FROM stream CROSS JOIN counted WHERE mission_id = ?1 + 1",
    "INSERT INTO arrival SELECT NULL, stream_id, time, rank FROM sample"
    " WHERE time >= ?2 + 36000 * ?1 ORDER BY time",
};
/* clang-format on */

/* Binds only as many values as the statement uses. */
static bool run(struct db *db, const char *sql, const struct db_value *values, struct error *err)
{
    struct db_value used[5] = { 0 };

    memcpy(used, values,
           (size_t)sqlite3_bind_parameter_count(db_statement(db, sql)) * sizeof *values);
    return db_execute(db, sql, used, err);
}

static bool run_all(struct db *db, const char *const *statements, size_t count,
                    const struct db_value *values, struct error *err)
{
    if (!db_execute(db, "PRAGMA cache_size = -200000", NULL, err) || !db_begin(db, err)) {
        return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = run(db, statements[i], values, err);
    }
    return db_end(db, ok, err);
}

static struct db_value pack(const char *members, struct buffer *packed)
{
    packing_pack(members, strlen(members), packed);
    return db_blob(packed->data, packed->length);
}

bool season_fill(struct db *fleet, struct db *telemetry, int64_t missions, struct error *err)
{
    const struct db_value count = db_integer(missions);
    const struct db_value start = db_integer(SEASON_END_MS - 60000 * missions);
    struct buffer packed[2] = { 0 };
    const struct db_value position =
        pack(",\"battery\":90,\"position\":{\"latitude\":37.0912345,\"longitude\":-2.3598765}",
             &packed[0]);
    const struct db_value reading =
        pack(",\"values\":[{\"magnitude\":\"dni\",\"value\":850.5,\"unit\":\"W/m2\"}]", &packed[1]);
    bool ok = run_all(fleet, FLEET, COUNT_OF(FLEET), DB_VALUES(count, start), err) &&
              run_all(telemetry, TELEMETRY, COUNT_OF(TELEMETRY),
                      DB_VALUES(count, start, position, reading), err);

    buffer_free(&packed[0]);
    buffer_free(&packed[1]);
    return ok;
}
