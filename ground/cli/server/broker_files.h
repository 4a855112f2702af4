/* Generates mosquitto's configuration. The functions that write files need the data folder to be
 * the working directory. */
#pragma once

#include "core/base/json.h"
#include "core/config/data_folder.h"
#include "core/settings/settings.h"

#define BROKER_CONF DATA_RUN "/mosquitto.conf"
#define BROKER_QUEUE_FOLDER "broker"
#define BROKER_EXTRAS "broker.d" /* the user's own additions, such as a bridge */

/* The lines that make the broker queue messages while ingest is disconnected. */
extern const char BROKER_QUEUE_SETTINGS[];

/* These append the lines of an acl_file and of a password_file. `tokens` comes from tokens_list
 * with `for_broker`. */
void broker_files_append_rules(struct buffer *text, const char *prefix, const char *own_user,
                               const json_t *tokens);
void broker_files_append_passwords(struct buffer *text, const json_t *tokens);

bool broker_files_write_all(const struct settings *settings, struct error *err);

/* Writes only the passwords and the access rules, which mosquitto reloads on SIGHUP. */
bool broker_files_write_access(const struct settings *settings, struct error *err);
