/* mosquitto's configuration. The functions that write do so in the data folder that we have
 * entered. */
#pragma once

#include "core/base/json.h"
#include "core/config/data_folder.h"
#include "core/settings/settings.h"

#define BROKER_CONF DATA_RUN "/mosquitto.conf"
#define BROKER_EXTRAS "broker.d" /* the user's own additions, such as a bridge */

/* What keeps messages for ingest while it is away. */
extern const char BROKER_QUEUE_SETTINGS[];

/* `tokens` are those of tokens_list, for the broker. */
void broker_files_append_rules(struct buffer *text, const char *prefix, const char *own_user,
                               const json_t *tokens);
void broker_files_append_passwords(struct buffer *text, const json_t *tokens);

bool broker_files_write_all(const struct settings *settings, struct error *err);

/* The passwords and the rules alone, which mosquitto reads again on SIGHUP. */
bool broker_files_write_access(const struct settings *settings, struct error *err);
