#include "fcgi/routes.h"

#include "core/gdal/elevation_model.h"
#include "core/script/files.h"
#include "core/site/site.h"
#include "fcgi/api/handlers.h"
#include "fcgi/openapi.h"
#include "sql/registry/devices.h"

enum { REQUEST_BODY = 1 << 20, TRIAL_BODY = 4 << 20 };

#define LIST "limit cursor "
#define SAMPLES "format points spaced limit cursor "
#define WINDOW "start end"
#define ANY_FILE "application/octet-stream"
#define LUA "text/plain"

static json_t *describe_routes(struct request *request, struct error *err)
{
    return openapi_describe(ROUTES, request_variable(request, "SCRIPT_NAME"), err);
}

// clang-format off
#define CREATE(path, noun, Schema, handler, kind)                                                  \
    { "POST", path, ROLE_OPERATOR, "Add " noun, Schema "Fields", Schema, handler,                  \
      .variant = (kind), .status = HTTP_CREATED }

#define READ(path, noun, Schema, handler, kind)                                                    \
    { "GET", path "/:id", ROLE_VIEWER, "Read " noun, NULL, Schema, handler, .variant = (kind) }

#define CHANGE(path, noun, Schema, prefix, kind)                                                   \
    { "PATCH", path "/:id", ROLE_OPERATOR, "Change " noun, Schema "Fields", Schema,                \
      prefix##_change, .variant = (kind) },                                                        \
    { "PUT", path "/:id", ROLE_OPERATOR, "The same as PATCH", Schema "Fields", Schema,             \
      prefix##_change, .variant = (kind) },                                                        \
    { "DELETE", path "/:id", ROLE_OPERATOR, "Delete " noun, .answer = prefix##_delete,             \
      .variant = (kind) }

#define REGISTER(path, noun, plural, Schema, prefix, kind, filters)                                \
    { "GET", path, ROLE_VIEWER, "List " plural, NULL, Schema "List", prefix##_list,                \
      .variant = (kind), .query = (filters) },                                                     \
    CREATE(path, noun, Schema, prefix##_create, kind),                                             \
    CHANGE(path, noun, Schema, prefix, kind)

#define HISTORY(path, summary, names, kind)                                                        \
    { "GET", "/telemetry" path, ROLE_VIEWER, summary, NULL, "History", .write = telemetry_read,    \
      .variant = (kind), .query = (names), .is_public_read = true }

#define HISTORY_AND_LAST(path, whose)                                                              \
    HISTORY(path, "The samples of " whose, SAMPLES WINDOW, 0),                                     \
    HISTORY(path "/last", "The newest sample of each stream of " whose, SAMPLES WINDOW,            \
            TELEMETRY_LAST)

const struct route ROUTES[] = {
    HISTORY_AND_LAST("/mission/:missionId", "a mission"),
    HISTORY_AND_LAST("/task/:taskId", "a task"),
    HISTORY_AND_LAST("/task/:taskId/drone/:droneId", "a task's drone"),
    HISTORY_AND_LAST("/task/:taskId/sensor/:sensorId", "a task's sensor"),
    HISTORY("/drone/:droneId/start/:start/end/:end", "A drone's samples in a range", SAMPLES, 0),
    HISTORY("/sensor/:sensorId/start/:start/end/:end", "A sensor's samples in a range", SAMPLES, 0),
    { "GET", "/events", ROLE_VIEWER, "Stream new samples and mission events", NULL,
      "text/event-stream", .write = events_open, .query = "missionId taskId droneId cursor" },

    { "GET", "/drone", ROLE_VIEWER, "List drones", NULL, "DroneList", device_list,
      .variant = DEVICE_DRONE, .query = LIST "q", .lane = LANE_FLEET },
    CREATE("/drone", "a drone", "Drone", device_create, DEVICE_DRONE),
    CHANGE("/drone", "a drone", "Drone", device, DEVICE_DRONE),
    { "GET", "/drone/:id", ROLE_VIEWER, "Read a drone", NULL, "Drone", device_read,
      .variant = DEVICE_DRONE, .lane = LANE_FLEET },
    REGISTER("/sensor", "a sensor", "sensors", "Sensor", device, DEVICE_SENSOR, LIST "q"),
    READ("/sensor", "a sensor", "Sensor", device_read, DEVICE_SENSOR),
    REGISTER("/camera", "a camera", "cameras", "Camera", device, DEVICE_CAMERA, LIST "q"),
    READ("/camera", "a camera", "Camera", device_read, DEVICE_CAMERA),
    { "GET", "/task", ROLE_VIEWER, "List tasks", NULL, "TaskList", .write = task_list,
      .query = LIST "missionId droneId sensorId noDrone" },
    CREATE("/task", "a task", "Task", task_create, 0),
    CHANGE("/task", "a task", "Task", task, 0),
    { "GET", "/task/:id", ROLE_VIEWER, "Read a task", NULL, "Task", task_read,
      .is_public_read = true },

    { "GET", "/mission", ROLE_VIEWER, "List missions, newest first", NULL, "MissionList",
      .write = mission_list, .query = LIST "q state droneId" },
    { "POST", "/mission", ROLE_OPERATOR, "Request a mission, or register an external mission",
      "Request", "Mission", mission_create, .query = "wait dryRun",
      .dry_run_gives = "RequestPreview", .max_body = REQUEST_BODY,
      .status = HTTP_CREATED },
    { "POST", "/mission/import", ROLE_OPERATOR, "Import a flight log, or a mission's export",
      ANY_FILE, "MissionImport", mission_import, .query = "name droneId start",
      .max_body = 1 << 30, .is_upload = true, .status = HTTP_CREATED, .audit = AUDIT_NO_BODY },
    { "GET", "/mission/:id", ROLE_VIEWER, "Read a mission", NULL, "Mission", .write = mission_read,
      .query = "wait latest texts" },
    { "PATCH", "/mission/:id", ROLE_OPERATOR, "Change a mission", "MissionFields", "Mission",
      .write = mission_change },
    { "PUT", "/mission/:id", ROLE_OPERATOR, "The same as PATCH", "MissionFields", "Mission",
      .write = mission_change },
    { "DELETE", "/mission/:id", ROLE_OPERATOR, "Delete a mission", .answer = mission_delete },
    { "GET", "/mission/:missionId/export", ROLE_VIEWER, "Export a mission with its samples",
      NULL, "Export", .write = telemetry_export_mission },
    { "GET", "/mission/:missionId/shots", ROLE_VIEWER, "List a mission's shots, or export geotags",
      NULL, "ShotList", .write = shot_list, .query = "format droneId first" },
    { "GET", "/measurement", ROLE_VIEWER, "List measurements", NULL, "MeasurementList",
      .write = measurement_list, .query = "format missionId pointId magnitude " WINDOW },
    { "GET", "/field", ROLE_VIEWER, "Estimate the field at every point, or on a grid", NULL, "Field",
      .write = field_read, .query = "magnitude ahead time grid readings points model format",
      .lane = LANE_FIELD },

    { "POST", "/mission/:missionId/:missionCommand", ROLE_OPERATOR,
      "Pause, resume or abort a mission", NULL, "Mission", .answer = command_send, .lane = LANE_STOP },
    { "POST", "/drone/:droneId/move", ROLE_OPERATOR,
      "Fly a vehicle manually; send ten times a second", "Move", "Driving", .answer = command_move,
      .lane = LANE_MOVE },
    { "POST", "/drone/:droneId/:command", ROLE_OPERATOR, "Hold, recall, land or release a vehicle",
      NULL, "Drone", .answer = command_send, .lane = LANE_STOP },
    { "POST", "/fleet/:command", ROLE_OPERATOR, "Hold, recall, land or release every vehicle", NULL,
      "DroneList", .answer = command_send, .lane = LANE_STOP },

    { "GET", "/site", ROLE_VIEWER, "Read the site", NULL, "Site", .answer = site_get },
    { "PATCH", "/site", ROLE_OPERATOR, "Set the site's elevation, or declare it flat",
      "SiteFields", "Site", .answer = site_patch },
    { "PUT", "/site", ROLE_OPERATOR, "The same as PATCH", "SiteFields", "Site",
      .answer = site_patch },
    { "GET", "/terrain", ROLE_VIEWER, "Read the ground's altitude at a place, or everywhere", NULL,
      "Terrain", .answer = terrain_get, .query = "latitude longitude" },
    { "POST", "/terrain", ROLE_OPERATOR, "Import an elevation model", ANY_FILE, "TerrainImport",
      .answer = terrain_post, .query = "name crs altitudeUnit dryRun", .is_upload = true,
      .max_body = ELEVATION_MODEL_MAX_BYTES, .status = HTTP_CREATED, .audit = AUDIT_NO_BODY },
    { "DELETE", "/terrain", ROLE_OPERATOR, "Remove the elevation model", .answer = terrain_delete },
    { "GET", "/sky", ROLE_VIEWER, "Read the true sky of a simulation", NULL, "Sky",
      .answer = sky_get, .query = "time grid" },
    { "GET", "/site/export", ROLE_VIEWER, "Export the site as a file", NULL, "*/*",
      .write = site_export, .query = "format" },
    { "GET", "/point", ROLE_VIEWER, "List points", NULL, "PointList", .write = point_list, .query = "magnitude" },
    READ("/point", "a point", "Point", point_read, KIND_POINT),
    { "POST", "/point/import", ROLE_OPERATOR, "Import a site file", ANY_FILE, "Import",
      .write = point_import, .query = "name as crs dryRun", .max_body = SITE_MAX_FILE_BYTES,
      .status = HTTP_CREATED, .audit = AUDIT_NO_BODY },
    { "POST", "/point/grid", ROLE_OPERATOR, "Cover an area with a grid of points", "Grid", "Import",
      .write = point_grid, .query = "dryRun", .status = HTTP_CREATED },
    CREATE("/point", "a point", "Point", part_create, KIND_POINT),
    CHANGE("/point", "a point", "Point", part, KIND_POINT),
    { "DELETE", "/point", ROLE_OPERATOR, "Delete every point", .answer = part_delete,
      .variant = KIND_POINT, .query = "all" },
    REGISTER("/pad", "a pad", "pads", "Pad", part, KIND_PAD, NULL),
    READ("/pad", "a pad", "Pad", part_read, KIND_PAD),
    REGISTER("/area", "an area", "areas", "Area", part, KIND_AREA, NULL),
    READ("/area", "an area", "Area", part_read, KIND_AREA),
    { "GET", "/map", ROLE_VIEWER, "Describe the map's tiles", NULL, "Map", .answer = map_read },
    { "GET", "/tile/:z/:x/:y", ROLE_VIEWER, "Read a map tile", NULL, "image/*", .write = map_tile },

    { "GET", "/protocol", ROLE_VIEWER, "List the protocols that a request may name", NULL,
      "ProtocolList", .answer = protocol_list },
    { "GET", "/script", ROLE_VIEWER, "List scripts", NULL, "ScriptList", .answer = script_list },
    { "GET", "/script/:kind/:name", ROLE_VIEWER, "Read a script", NULL, "Script",
      .answer = script_get },
    { "GET", "/script/:kind/:name/version", ROLE_VIEWER, "List a script's versions", NULL,
      "ScriptVersions", .answer = script_versions },
    { "PUT", "/script/:kind/:name", ROLE_ADMIN, "Save a script", LUA, "Script", script_save,
      .max_body = SCRIPT_MAX_BYTES, .audit = AUDIT_NO_BODY },
    { "DELETE", "/script/:kind/:name", ROLE_ADMIN, "Delete a script", .answer = script_delete },
    { "POST", "/script/:kind/:name/check", ROLE_ADMIN, "Check a draft", LUA, "ScriptCheck",
      script_check, .max_body = SCRIPT_MAX_BYTES, .audit = AUDIT_NONE },
    { "POST", "/trial", ROLE_OPERATOR, "Compare policies or models offline; a draft needs an admin",
      "Scenario", "Trials", trial_post, .max_body = TRIAL_BODY, .audit = AUDIT_NONE },
    { "POST", "/dry-run", ROLE_OPERATOR, "Fly a protocol on the simulator; a draft needs an admin",
      "DryRunRequest", "DryRun", dry_run_post, .max_body = REQUEST_BODY, .audit = AUDIT_NONE },

    { "GET", "/reject", ROLE_VIEWER, "List the messages that were not stored", NULL, "RejectList",
      .write = reject_list, .query = LIST "q" },
    { "POST", "/reject/replay", ROLE_OPERATOR, "Try again to store every reject", NULL, "Tally",
      .answer = reject_replay },
    { "POST", "/reject/:id/replay", ROLE_OPERATOR, "Try again to store one reject", NULL, "Tally",
      .answer = reject_replay },
    { "DELETE", "/reject", ROLE_OPERATOR, "Delete every reject", .answer = reject_delete,
      .query = "all" },
    { "DELETE", "/reject/:id", ROLE_OPERATOR, "Delete one reject", .answer = reject_delete },

    { "GET", "/session", ROLE_ANYBODY, "Identify the caller", NULL, "Session",
      .answer = session_read },
    { "POST", "/session", ROLE_ANYBODY, "Sign in, or create an admin with an invitation code",
      "SignIn", "Session", session_open, .audit = AUDIT_SECRET, .lane = LANE_PASSWORD },
    { "DELETE", "/session", ROLE_ANYBODY, "Sign out", .answer = session_close },
    { "PUT", "/session/password", ROLE_VIEWER, "Change your own password", "PasswordChange", NULL,
      session_change_password, .audit = AUDIT_SECRET, .lane = LANE_PASSWORD },
    { "GET", "/user", ROLE_ADMIN, "List users", NULL, "UserList", .answer = user_list },
    { "POST", "/user", ROLE_ADMIN, "Add a user", "UserFields", "User", user_store,
      .status = HTTP_CREATED, .audit = AUDIT_SECRET, .lane = LANE_PASSWORD },
    { "PATCH", "/user/:id", ROLE_ADMIN, "Change a user", "UserFields", "User", user_store,
      .audit = AUDIT_SECRET, .lane = LANE_PASSWORD },
    { "DELETE", "/user/:id", ROLE_ADMIN, "Delete a user", .answer = user_delete },
    { "GET", "/token", ROLE_ADMIN, "List tokens", NULL, "TokenList", .answer = token_list },
    { "POST", "/token", ROLE_ADMIN, "Issue a token", "TokenFields", "Token", token_create,
      .status = HTTP_CREATED },
    { "DELETE", "/token/:id", ROLE_ADMIN, "Revoke a token", .answer = token_revoke },
    { "GET", "/audit", ROLE_ADMIN, "List who changed or commanded what", NULL, "AuditList",
      .write = audit_read, .query = LIST "q" },

    { "GET", "/health", ROLE_ANYBODY, "Whether each program works", NULL, "Health",
      .answer = health_read, .lane = LANE_HEALTH },
    { "GET", "/metrics", ROLE_VIEWER, "Counters and gauges for Prometheus", NULL, "text/plain",
      .write = metrics_read },
    { "GET", "/openapi.json", ROLE_ANYBODY, "This OpenAPI description", NULL, "Description",
      .answer = describe_routes },
    { 0 },
};
// clang-format on
