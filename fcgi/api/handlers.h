/* The handlers that the route table in fcgi/routes.c points to. Each is in the file of this folder
 * that is named for its prefix. struct route says what a handler returns. */
#pragma once

#include "fcgi/http/request.h"

json_t *device_list(struct request *request, struct error *err);
json_t *device_create(struct request *request, struct error *err);
json_t *device_read(struct request *request, struct error *err);
json_t *device_change(struct request *request, struct error *err);
json_t *device_delete(struct request *request, struct error *err);

bool task_list(struct request *request, struct error *err);
json_t *task_create(struct request *request, struct error *err);
json_t *task_read(struct request *request, struct error *err);
json_t *task_change(struct request *request, struct error *err);
json_t *task_delete(struct request *request, struct error *err);

bool mission_list(struct request *request, struct error *err);
json_t *mission_create(struct request *request, struct error *err);
json_t *mission_import(struct request *request, struct error *err);
bool mission_read(struct request *request, struct error *err);
bool mission_change(struct request *request, struct error *err);
json_t *mission_delete(struct request *request, struct error *err);

bool command_is_release(const struct request *request); /* or resume, as opposed to a stop */
json_t *command_send(struct request *request, struct error *err);
json_t *command_move(struct request *request, struct error *err);

bool field_read(struct request *request, struct error *err);

bool point_list(struct request *request, struct error *err);
json_t *point_read(struct request *request, struct error *err);
bool point_import(struct request *request, struct error *err);
bool point_grid(struct request *request, struct error *err);

json_t *sky_get(struct request *request, struct error *err);
json_t *site_get(struct request *request, struct error *err);
json_t *site_patch(struct request *request, struct error *err);
bool site_export(struct request *request, struct error *err);

json_t *terrain_get(struct request *request, struct error *err);
json_t *terrain_post(struct request *request, struct error *err);
json_t *terrain_delete(struct request *request, struct error *err);

json_t *part_list(struct request *request, struct error *err);
json_t *part_read(struct request *request, struct error *err);
json_t *part_create(struct request *request, struct error *err);
json_t *part_change(struct request *request, struct error *err);
json_t *part_delete(struct request *request, struct error *err);

json_t *map_read(struct request *request, struct error *err);
bool map_tile(struct request *request, struct error *err);

json_t *protocol_list(struct request *request, struct error *err);

json_t *script_list(struct request *request, struct error *err);
json_t *script_get(struct request *request, struct error *err);
json_t *script_versions(struct request *request, struct error *err);
json_t *script_save(struct request *request, struct error *err);
json_t *script_delete(struct request *request, struct error *err);
json_t *script_check(struct request *request, struct error *err);

json_t *trial_post(struct request *request, struct error *err);
json_t *dry_run_post(struct request *request, struct error *err);

enum { TELEMETRY_LAST = 1 }; /* the variant of the /last routes */
bool telemetry_read(struct request *request, struct error *err);
bool telemetry_export_mission(struct request *request, struct error *err);

bool measurement_list(struct request *request, struct error *err);
bool shot_list(struct request *request, struct error *err);

bool events_open(struct request *request, struct error *err);

bool reject_list(struct request *request, struct error *err);
json_t *reject_replay(struct request *request, struct error *err);
json_t *reject_delete(struct request *request, struct error *err);

json_t *health_read(struct request *request, struct error *err);
bool metrics_read(struct request *request, struct error *err);

json_t *session_read(struct request *request, struct error *err);
json_t *session_open(struct request *request, struct error *err);
json_t *session_close(struct request *request, struct error *err);
json_t *session_change_password(struct request *request, struct error *err);

json_t *user_list(struct request *request, struct error *err);
json_t *user_store(struct request *request, struct error *err);
json_t *user_delete(struct request *request, struct error *err);

json_t *token_list(struct request *request, struct error *err);
json_t *token_create(struct request *request, struct error *err);
json_t *token_revoke(struct request *request, struct error *err);

bool audit_read(struct request *request, struct error *err);
